// One segment on the screen, until the worker leaves it.

import { AID_COMMANDS, offerAids } from "./aids.js";
import { buttonFor, onCommand } from "./commands.js";
import { Field } from "./field.js";
import { Listening } from "./listening.js";
import { byId, show, write } from "./page.js";

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const PROMPT = "Correct the marked words";
const WORDLESS_PROMPT = "Is speech missing at the mark? Type it, or accept if there is none";

const desk = byId("desk");
const field = new Field(byId("text"));
let open = null;

const listening = new Listening((time) => {
  const { segment, onSound } = open;
  field.follow(time);
  const inside = time !== null && segment.start <= time && time < segment.end;
  field.box.parentElement.classList.toggle("sounding", inside);
  if (time !== null) onSound?.();
});

const SOUND_COMMANDS = {
  replay: () => listening.replay(),
  back: () => listening.back(),
  slower: () => listening.changeSpeed(-1),
  faster: () => listening.changeSpeed(+1),
  widen: () => listening.widen(),
};

onCommand((command) => open && (SOUND_COMMANDS[command] ?? AID_COMMANDS[command] ?? leave)(command));
// Not `readonly`, which would put a phone's keyboard away between batches.
desk.addEventListener("beforeinput", (event) => open || event.preventDefault());

/**
 * Play a segment, and show the `line` that the worker has so far made of its `words`. Resolves to why it was left:
 * "accept", "unclear", "previous", "pause", or what was given to `leave`.
 */
export function present(segment, { words, line, place, prompt, upcoming = [], canGoBack = false, onSound }) {
  const wordless = !words.some((word) => word.part === "text");
  field.fill(words, line);
  offerAids(segment);
  field.box.placeholder = wordless ? "No words here" : "Nothing is said";
  field.box.parentElement.dir = direction(line);
  write("asked", field.askedText ? `Marked: ${field.askedText}` : "The mark is at the cursor.");
  write("place", place);
  write("prompt", prompt ?? (wordless ? WORDLESS_PROMPT : PROMPT));
  desk.classList.toggle("wordless", wordless);
  desk.classList.toggle("silent", !segment.clip_url);
  desk.setAttribute("aria-busy", false);
  buttonFor("previous").disabled = !canGoBack;
  show("desk");
  field.focus();
  return new Promise((resolve) => {
    open = { segment, onSound, resolve };
    listening.begin(segment, upcoming);
  });
}

export function leave(why) {
  if (!open) return;
  listening.end();
  desk.setAttribute("aria-busy", true);
  open.resolve(why);
  open = null;
}

export const segment = () => open?.segment;

export const typed = () => field.box.value;

/** By most letters, where `dir="auto"` would go by the first, which may belong to a foreign name. */
function direction(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  return 2 * letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length ? "rtl" : "ltr";
}
