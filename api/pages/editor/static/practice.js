// One segment that is neither timed nor sent.

import * as desk from "./desk.js";
import { lineOf } from "./line.js";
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

const ASKED = WORDS.filter((word) => word.part === "text");

const SEGMENT = {
  start: ASKED[0].start,
  end: ASKED.at(-1).end,
  clip_url: PRACTICE_CLIP,
  clip_start: 0,
  wide_clip_start: 0,
  clip_end: WORDS.at(-1).end,
};

const PROMPT = "One marked word is wrong. Correct it, and accept";
const HINT = "Not quite: the voice says “ferry”. Change “fairy”, and accept";

export async function practise() {
  let prompt = PROMPT;
  for (let line = lineOf(WORDS); ; line = desk.typed()) {
    const why = await desk.present(SEGMENT, { words: WORDS, line, place: "Practice", prompt });
    if (why === "pause") await ask("practice-break");
    else if (prompt === HINT || /\bferry\b/i.test(desk.typed())) return;
    else prompt = HINT;
  }
}
