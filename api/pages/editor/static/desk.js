// One segment on the screen, until the worker leaves it.

import { AID_COMMANDS, offerAids } from "./aids.js";
import { buttonFor, onCommand } from "./commands.js";
import { Field } from "./field.js";
import { Listening } from "./listening.js";
import { byId, show, write } from "./page.js";

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const PROMPT = "Correct the words in the box";
const WORDLESS_PROMPT = "Is speech missing here? Type it, or accept if there is none";

const desk = byId("desk");
const fields = Object.fromEntries(["before", "text", "after"].map((part) => [part, new Field(byId(part))]));
let open = null;

const listening = new Listening((time) => {
  const { segment, onSound } = open;
  for (const field of Object.values(fields)) field.follow(time);
  const inside = time !== null && segment.start <= time && time < segment.end;
  fields.text.box.parentElement.classList.toggle("sounding", inside);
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
 * Show and play a segment. Resolves to why it was left: "accept", "unclear", "previous", "pause",
 * or what was given to `leave`.
 */
export function present(segment, { place, prompt, typed, upcoming = [], canGoBack = false, onSound }) {
  const wordless = !segment.text;
  for (const [part, field] of Object.entries(fields)) {
    const words = segment.words.filter((word) => word.part === part);
    field.fill(segment[part], words, typed?.[part] ?? segment[part]);
    field.box.parentElement.hidden = part !== "text" && !segment[part];
  }
  offerAids(segment);
  fields.text.box.placeholder = wordless ? "No words here" : "Nothing is said";
  byId("fields").dir = direction(segment.before + segment.text + segment.after);
  write("place", place);
  write("prompt", prompt ?? (wordless ? WORDLESS_PROMPT : PROMPT));
  desk.classList.toggle("wordless", wordless);
  desk.classList.toggle("silent", !segment.clip_url);
  desk.setAttribute("aria-busy", false);
  buttonFor("previous").disabled = !canGoBack;
  show("desk");
  fields.text.focus();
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

export const segmentId = () => open?.segment.id;

export function typed() {
  return Object.fromEntries(Object.entries(fields).map(([part, field]) => [part, field.box.value]));
}

/** By most letters, where `dir="auto"` would go by the first, which may belong to a foreign name. */
function direction(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  return 2 * letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length ? "rtl" : "ltr";
}
