// One segment that is neither timed nor sent.

import * as desk from "./desk.js";
import { ask } from "./page.js";

export const PRACTICE_CLIP = new URL("practice.mp3", import.meta.url).href;

const WORDS = [
  ["before", "The", 0.3, 0.4],
  ["before", "quick", 0.4, 0.75],
  ["text", "fairy", 0.75, 1.08],
  ["text", "leaves", 1.08, 1.45],
  ["text", "the", 1.45, 1.56],
  ["text", "harbour", 1.56, 2.04],
  ["after", "at", 2.04, 2.15],
  ["after", "seven", 2.15, 2.58],
  ["after", "every", 2.58, 2.92],
  ["after", "morning.", 2.92, 3.5],
].map(([part, text, start, end]) => ({ part, text, start, end, doubtful: text === "fairy" }));

const wordsOf = (part) => WORDS.filter((word) => word.part === part);
const textOf = (part) => wordsOf(part).map((word) => word.text).join(" ");

const SEGMENT = {
  before: textOf("before"),
  text: textOf("text"),
  after: textOf("after"),
  words: WORDS,
  start: wordsOf("text")[0].start,
  end: wordsOf("text").at(-1).end,
  clip_url: PRACTICE_CLIP,
  clip_start: 0,
  wide_clip_start: 0,
  clip_end: WORDS.at(-1).end,
};

const PROMPT = "One word in the box is wrong. Correct it, and accept";
const HINT = "Not quite: the voice says “ferry”. Change “fairy”, and accept";

export async function practise() {
  let prompt = PROMPT;
  for (let typed; ; typed = desk.typed()) {
    const why = await desk.present(SEGMENT, { place: "Practice", prompt, typed });
    if (why === "pause") await ask("practice-break");
    else if (prompt === HINT || /\bferry\b/i.test(desk.typed().text)) return;
    else prompt = HINT;
  }
}
