// A line of words, what a worker has made of it, and how that shows in another line with some of the same words.
// Edits are an object that gives, by the key of each changed word, the words that stand in its place.

import { keysOf, matched, tokensOf } from "./merging.js";

const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;
const [UNHEARD_WORDS, LONG_CONTEXT] = [4, 7];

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
      token.word = old[share ? oldFrom + Math.floor(index * share) : Math.max(oldTo - 1, 0)]?.word;
      token.added = !share && !punctuates;
    });
    if (now[nowTo]) now[nowTo].word = old[oldTo].word;
    [oldFrom, nowFrom] = [oldTo + 1, nowTo + 1];
  });
  return now;
}

/**
 * The words that `typed` stands for: all, or the asked ones if the worker has emptied the line and typed only what they
 * heard. That shows in the far grey words being gone. The server reads an answer so too, in `retyping.lacks_context`.
 */
export function covered(words, typed) {
  const [before, asked, after] = ["before", "text", "after"].map((part) => words.filter((word) => word.part === part));
  const keysIn = (text) => keysOf(tokensOf(text)).filter((key) => LETTER_OR_DIGIT.test(key));
  const now = keysIn(typed);
  const sides = [
    [keysIn(textOf(before)), now],
    [keysIn(textOf(after)).reverse(), [...now].reverse()],
  ].filter(([grey]) => grey.length >= LONG_CONTEXT);
  const isGone = (side) => Object.keys(matched(...side.map((keys) => keys.slice(0, UNHEARD_WORDS)))).length <= 1;
  const [lost, grey] = [keysIn(textOf(words)).length - now.length, sides.flatMap(([keys]) => keys).length];
  return sides.length && 2 * lost >= grey && sides.every(isGone) ? asked : words;
}

/** The edits that turn `words` into `typed`. */
export function editsOf(words, typed) {
  const tokens = aligned(words, typed);
  const edits = {};
  for (const word of words) {
    const own = tokens.filter((token) => token.word === word);
    const text = own.length ? typed.slice(own[0].from, own.at(-1).to) : "";
    const joined = own[0]?.from ? /\S/.test(typed[own[0].from - 1]) : Boolean(word.joined);
    if (text === word.text && joined === Boolean(word.joined)) continue;
    edits[word.key] = (text.match(/\S+/g) ?? []).map((piece, index) => ({ text: piece, joined: joined && !index }));
  }
  return edits;
}

/** New words share the old one's part and time. Their keys begin with its key, so they can be edited in turn. */
export function withEdits(words, edits) {
  return words.flatMap((word) => {
    const made = edits[word.key]?.map(({ text, joined }, index, { length }) => {
      const timeAt = (place) => word.start + ((word.end - word.start) * place) / length;
      const [key, doubtful] = [`${word.key}>${index}:${text}`, word.doubtful && text === word.text];
      return { ...word, text, joined, key, doubtful, start: timeAt(index), end: timeAt(index + 1) };
    });
    return made ? withEdits(made, edits) : word;
  });
}

/** The edits that a worker has made in typing over `words`. */
export const editsIn = (words, typed) => editsOf(covered(words, typed), typed);

/** The words of `shown`, which is `words` as they were on the screen at some time. */
export const wordsOf = (words, shown) => withEdits(words, editsOf(words, shown));

/**
 * A segment's `words` with the edits made in `others`, and its `shown` line and typed `line` brought up to date.
 * Where those edits touch what was typed here, both lines stay as they are.
 */
export function carried(words, others, { shown, line }) {
  const current = withEdits(words, others);
  if (line === shown) return { words: current, shown: lineOf(current), line: lineOf(current) };
  if (shown === lineOf(current)) return { words: current, shown, line };
  const earlier = wordsOf(words, shown);
  const own = editsIn(earlier, line);
  const isClear = (key) =>
    current.some((word) => `${word.key}` === key) && !Object.keys(others).some((other) => other.startsWith(`${key}>`));
  if (!earlier.length || !Object.keys(own).every(isClear)) return { words: earlier, shown, line };
  return { words: current, shown: lineOf(current), line: textOf(withEdits(current, own)) };
}
