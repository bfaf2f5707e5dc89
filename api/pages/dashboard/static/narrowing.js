// From a paragraph's new text to the edits that make it. An edit overrules every change that it overlaps,
// so it covers whole pieces, and as few as it can. A piece is a draft word or an applied change:
// {first, end, text, joined}, where first and end count the draft's words.

const isInsertion = (piece) => piece?.first === piece?.end && piece !== undefined;

export function textOf(pieces) {
  return pieces.map(({ text, joined }) => (joined || !text ? text : ` ${text}`)).join("").trim();
}

/** `pieces` are those of the whole page, and `from` to `to` those that were offered for editing. */
export function editsFor(pieces, from, to, typed) {
  let text = typed.trim().replace(/\s+/g, " ");
  if (text === textOf(pieces.slice(from, to))) return [];

  const apart = (letter, joined) => !letter || letter === " " || joined;
  for (; from < to; from++) {
    const old = pieces[from].text;
    if (old && !(text.startsWith(old) && apart(text[old.length], pieces[from + 1]?.joined))) break;
    text = text.slice(old.length).trimStart();
  }
  for (; from < to; to--) {
    const { text: old, joined } = pieces[to - 1];
    if (old && !(text.endsWith(old) && apart(text.at(-old.length - 1), joined))) break;
    text = text.slice(0, text.length - old.length).trimEnd();
  }

  const takeBefore = () => (text = textOf([pieces[--from], { text, joined: pieces[from + 1]?.joined }]));
  const takeAfter = () => (text = textOf([{ text }, pieces[to++]]));
  // A gap holds one insertion, so new words beside one join it.
  if (from === to && isInsertion(pieces[from - 1])) takeBefore();
  else if (from === to && isInsertion(pieces[to])) takeAfter();
  if (from === to) {
    const at = pieces[from]?.first ?? pieces[from - 1].end;
    return [{ first_word: at, end_word: at, text }];
  }

  // A range of words leaves out the gaps at its edges. An insertion there is enclosed by taking one more
  // piece, or emptied if the page has no more.
  const emptied = [];
  if (to - from > 1) {
    if (isInsertion(pieces[from])) from > 0 ? takeBefore() : emptied.push(pieces[from].first);
    if (isInsertion(pieces[to - 1])) to < pieces.length ? takeAfter() : emptied.push(pieces[to - 1].first);
  }
  return [
    { first_word: pieces[from].first, end_word: pieces[to - 1].end, text },
    ...emptied.map((at) => ({ first_word: at, end_word: at, text: "" })),
  ];
}
