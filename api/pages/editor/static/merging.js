// Where a suggestion or a term goes in a text that the worker may have edited. An edit is { from, to, text }.

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const LETTER = `(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])`;
const TOKEN = new RegExp(`${LETTER}+(?:['’]${LETTER}+)*|\\S`, "gu");
const SPACED = new RegExp(LETTER, "u");

export const tokensOf = (text) => [...text.matchAll(TOKEN)].map((found) => ({ text: found[0], from: found.index, to: found.index + found[0].length }));
export const keysOf = (tokens) => tokens.map((token) => token.text.toLowerCase());

/** For each item of `old`, its index in `now` along their longest common subsequence, or undefined. */
export function matched(old, now) {
  const longest = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      longest[i][j] = old[i] === now[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const found = [];
  for (let i = 0, j = 0; i < old.length && j < now.length; ) {
    if (old[i] === now[j]) found[i++] = j++;
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return found;
}

/** What turns `draft` into `suggested`, made in `typed`. Null once the worker has changed those very words. */
export function suggestedEdit(draft, suggested, typed) {
  const [old, wanted, now] = [draft, suggested, typed].map(tokensOf);
  const shorter = Math.min(old.length, wanted.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head].text === wanted[head].text) head++;
  while (head + tail < shorter && old.at(-1 - tail).text === wanted.at(-1 - tail).text) tail++;
  const added = wanted.slice(head, wanted.length - tail);
  const text = added.length ? suggested.slice(added[0].from, added.at(-1).to) : "";
  const where = matched(keysOf(old), keysOf(now));
  const removed = old.slice(head, old.length - tail).map((_, index) => where[head + index]);

  if (removed.length) {
    if (!removed.every((index, count) => index === removed[0] + count)) return null;
    const [first, last] = [removed[0], removed.at(-1)];
    if (text) return { from: now[first].from, to: now[last].to, text };
    return first ? { from: now[first - 1].to, to: now[last].to, text } : { from: 0, to: now[last + 1]?.from ?? typed.length, text };
  }
  if (!text) return null;
  // An insertion goes by whichever of its neighbours is still there.
  const [left, right] = [head ? where[head - 1] : -1, tail ? where[head] : now.length];
  if (left === undefined && right === undefined) return null;
  const between = now.slice(left === undefined ? Math.max(right - added.length, 0) : left + 1, right ?? left + 1 + added.length);
  if (left !== undefined && right !== undefined ? between.length : `${keysOf(between)}` === `${keysOf(added)}`) return null;
  if (left >= 0) return inserted(now[left].to, suggested.slice(wanted[head - 1].to, added.at(-1).to));
  return inserted(now[left === -1 ? 0 : right]?.from ?? 0, suggested.slice(added[0].from, wanted[wanted.length - tail]?.from));
}

const inserted = (at, text) => ({ from: at, to: at, text });

/** In place of the selection, or of the word at the caret if that is like the term or begins it, or else after it. */
export function termEdit(term, typed, from, to) {
  if (from === to) {
    const word = tokensOf(typed).find((token) => token.from <= from && from <= token.to && SPACED.test(token.text));
    const [stem, wanted] = [word?.text.replace(/['’]s$/i, "") ?? "", term].map((text) => text.toLowerCase());
    const shared = Object.keys(matched([...stem], [...wanted])).length;
    if (word && (wanted.startsWith(stem) || 2 * shared >= Math.max(stem.length, wanted.length))) {
      return { from: word.from, to: word.from + stem.length, text: term };
    }
    if (word && from > word.from) from = to = word.to;
  } else {
    // A double click on Windows selects the space after a word too.
    to = from + typed.slice(from, to).trimEnd().length;
  }
  const space = (needed) => (needed && SPACED.test(term) ? " " : "");
  const [before, after] = [typed[from - 1] ?? "", typed[to] ?? ""];
  return { from, to, text: space(SPACED.test(before) || /[,.;:?!]/.test(before)) + term + space(SPACED.test(after)) };
}
