// A plain text box over a copy of its text, in which the doubtful words and the playing one are marked.

export class Field {
  #marks;
  #marked = "";
  #words = [];

  constructor(box) {
    this.box = box;
    this.#marks = box.previousElementSibling;
    box.addEventListener("input", () => this.#update());
  }

  /** `words` are those of `draft`, and `value` is what the worker has made of it so far. */
  fill(draft, words, value) {
    let to = 0;
    this.#words = words.flatMap((word) => {
      const from = draft.indexOf(word.text, to);
      if (from < 0) return [];
      to = from + word.text.length;
      return { ...word, from, to };
    });
    this.#marked = draft;
    this.box.value = value;
    this.#update();
  }

  /** With the caret where the first correction is likeliest. */
  focus() {
    const caret = this.#words.find((word) => this.#doubtful(word))?.to ?? this.box.value.length;
    this.box.focus();
    this.box.setSelectionRange(caret, caret);
  }

  follow(time) {
    for (const { span, start, end } of this.#words) {
      span.classList.toggle("playing", time !== null && start <= time && time < end);
    }
  }

  #doubtful({ doubtful, text, from, to }) {
    return doubtful && this.#marked.slice(from, to) === text;
  }

  #update() {
    const text = this.box.value;
    this.#words = moved(this.#words, this.#marked, text);
    this.#marked = text;
    let done = 0;
    const pieces = this.#words.flatMap((word) => {
      const gap = text.slice(done, word.from);
      word.span = document.createElement("span");
      word.span.textContent = text.slice(word.from, word.to);
      word.span.classList.toggle("doubtful", this.#doubtful(word));
      done = word.to;
      return [gap, word.span];
    });
    this.#marks.replaceChildren(...pieces, text.slice(done));
  }
}

/** The words' places after an edit. What is typed into a word, or in its place, takes over its times. */
function moved(words, before, after) {
  if (before === after) return words;
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head += 1;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  const [oldEnd, newEnd] = [before.length - tail, after.length - tail];
  const apart = (text, index) => head === oldEnd && /\s/.test(text[index]);

  let done = 0;
  return words.map((word) => {
    let { from, to } = word;
    if (to < head || (to === head && from < to && apart(after, head))) return word;
    const follows = from > oldEnd || (from === oldEnd && from < to && apart(after, newEnd - 1));
    from = Math.max(done, follows ? from + newEnd - oldEnd : Math.min(from, head));
    done = to = Math.max(to, oldEnd) + newEnd - oldEnd;
    return { ...word, from, to };
  });
}
