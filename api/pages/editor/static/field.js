// A plain text box over a copy of its text, in which the asked part, the doubtful words and the playing one are marked.

import { aligned } from "./line.js";

export class Field {
  #marks;
  #words = [];
  #placed = [];
  #asked;

  constructor(box) {
    this.box = box;
    this.#marks = box.previousElementSibling;
    box.addEventListener("input", () => this.#update());
    box.addEventListener("compositionstart", () => this.#spareContext());
    // A text that is pasted or dictated whole may well be the whole line.
    box.addEventListener("beforeinput", ({ data }) => /\S\s/.test(data ?? "") || this.#spareContext());
  }

  /** `value` is what the worker has made of `words` so far. */
  fill(words, value) {
    this.#words = words;
    this.box.value = value;
    this.#update();
  }

  /** With the caret where the first correction is likeliest. */
  focus() {
    const caret = this.#placed.find((word) => word.doubtful)?.to ?? this.#asked.to;
    this.box.focus();
    this.box.setSelectionRange(caret, caret);
  }

  get askedText() {
    return this.box.value.slice(this.#asked.from, this.#asked.to);
  }

  follow(time) {
    for (const { span, start, end } of this.#placed) {
      span.classList.toggle("playing", time !== null && start <= time && time < end);
    }
  }

  /** A worker who selects everything and types is typing what they heard, which is the marked words. */
  #spareContext() {
    const { selectionStart, selectionEnd, value } = this.box;
    const isAll = selectionStart === 0 && selectionEnd === value.length;
    if (isAll) this.box.setSelectionRange(this.#asked.from, this.#asked.to);
  }

  #update() {
    const text = this.box.value;
    this.#placed = placed(this.#words, text);
    const { from, to } = (this.#asked = askedRange(this.#placed, text));
    const mark = document.createElement("mark");
    mark.append(...this.#pieces("text", from, to));
    this.#marks.replaceChildren(...this.#pieces("before", 0, from), mark, ...this.#pieces("after", to, text.length));
  }

  #pieces(part, done, end) {
    const text = this.box.value;
    const pieces = this.#placed.flatMap((word) => {
      if (word.part !== part) return [];
      const gap = text.slice(done, word.from);
      word.span = document.createElement("span");
      word.span.textContent = text.slice(word.from, word.to);
      word.span.classList.toggle("doubtful", word.doubtful);
      done = word.to;
      return [gap, word.span];
    });
    return [...pieces, text.slice(done, end)].filter(Boolean);
  }
}

/** The words that are left in `text`, with their places. What is typed in a word's place takes over its times. */
function placed(words, text) {
  const tokens = aligned(words, text).filter((token) => !token.added);
  return words.flatMap((word) => {
    const own = tokens.filter((token) => token.word === word);
    if (!own.length) return [];
    const [{ from }, { to }] = [own[0], own.at(-1)];
    return { ...word, from, to, doubtful: Boolean(word.doubtful) && text.slice(from, to) === word.text };
  });
}

/** All that lies between the grey words. If that is only spaces, it is the place after the first. */
function askedRange(words, text) {
  const from = words.filter((word) => word.part === "before").at(-1)?.to ?? 0;
  const between = text.slice(from, words.find((word) => word.part === "after")?.from);
  const start = from + (between.trim() ? between.search(/\S/) : Math.min(from, between.length, 1));
  return { from: start, to: start + between.trim().length };
}
