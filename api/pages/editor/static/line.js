// A line of words, what a worker has made of it, and how that shows in another line with some of the same words.
// Edits are an object that gives, by the key of each changed word, what that word `was` and the `words` in its place.

import { keysOf, matched, tokensOf } from "./merging.js";

const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;

const textOf = (words) => words.map(({ text, joined }, index) => (joined || !index ? text : ` ${text}`)).join("");

/** The line for the screen. Where no word is asked about, it has a gap with a space on each side to type in. */
export function lineOf(words) {
  const [before, after] = ["before", "after"].map((part) => words.filter((word) => word.part === part));
  if (before.length + after.length < words.length || after[0]?.joined) return textOf(words);
  return (before.length ? `${textOf(before)} ` : "") + (after.length ? ` ${textOf(after)}` : "");
}

/**
 * The tokens of `typed`, each with the `word` that it belongs to. What replaces some words is shared out among them.
 * What replaces nothing is `added`, and belongs to the word before it.
 */
export function aligned(words, typed) {
  const old = words.flatMap((word) => tokensOf(word.text).map(({ text }) => ({ text, word })));
  const now = tokensOf(typed);
  const where = matched(keysOf(old), keysOf(now));
  where[old.length] = now.length;
  let [oldFrom, nowFrom] = [0, 0];
  // This visits the matches alone, and between two of them lies one difference.
  where.forEach((nowTo, oldTo) => {
    const share = (oldTo - oldFrom) / (nowTo - nowFrom);
    now.slice(nowFrom, nowTo).forEach((token, index) => {
      const punctuates = !index && token.from === now[nowFrom - 1]?.to && !LETTER_OR_DIGIT.test(token.text);
      token.word = old[share ? oldFrom + Math.floor(index * share) : Math.max(oldTo - 1, 0)]?.word ?? words[0];
      token.added = !share && !punctuates;
    });
    if (now[nowTo]) now[nowTo].word = old[oldTo].word;
    [oldFrom, nowFrom] = [oldTo + 1, nowTo + 1];
  });
  return now;
}

/** New words share the key, part and time of the one that they replace. An edit lapses if that has since been changed. */
export function withEdits(words, edits) {
  return words.flatMap((word) => {
    const made = edits[word.key]?.was === word.text ? edits[word.key].words : [word].filter(({ text }) => text);
    return made.map(({ text, joined }, index) => {
      const timeAt = (place) => word.start + ((word.end - word.start) * place) / made.length;
      const doubtful = word.doubtful && text === word.text;
      return { ...word, text, joined, doubtful, start: timeAt(index), end: timeAt(index + 1) };
    });
  });
}

/** The further edits that make `typed` of a line which has these `words` and `edits`. */
export function editsOf(words, edits, typed) {
  const current = withEdits(words, edits);
  const tokens = aligned(current.length ? current : [{ ...words[0], text: "" }], typed);
  const spelled = (some) => some.map(({ text, joined }) => (joined ? text : ` ${text}`)).join("");
  const further = {};
  for (const word of words) {
    const old = current.filter(({ key }) => key === word.key);
    const own = tokens.filter((token) => token.word.key === word.key);
    const joined = own[0]?.from ? /\S/.test(typed[own[0].from - 1]) : Boolean(old[0]?.joined);
    const pieces = own.length ? typed.slice(own[0].from, own.at(-1).to).match(/\S+/g) : [];
    const made = pieces.map((text, index) => ({ text, joined: joined && !index }));
    if (spelled(made) !== spelled(old)) further[word.key] = { was: word.text, words: made };
  }
  return further;
}
