// The desk's buttons and their shortcuts, which each button names in `aria-keyshortcuts`.

import { byId } from "./page.js";

const desk = byId("desk");
const buttons = [...desk.querySelectorAll("[data-command]")];
const IME_KEY_CODE = 229;

export const buttonFor = (command) => buttons.find((button) => button.dataset.command === command);

export function onCommand(run) {
  for (const button of buttons) button.addEventListener("click", () => run(button.dataset.command));

  // The caret stays in the text, and a phone's keyboard stays up.
  desk.addEventListener("mousedown", (event) => {
    if (event.target.closest("button, #timeline")) event.preventDefault();
  });

  document.addEventListener("keydown", (event) => {
    // A held Enter must not run through segments, or through the notice after them.
    if (event.repeat && event.key === "Enter") return event.preventDefault();
    // Safari ends a composition before it reports the key that did so; only the key code shows it.
    if (desk.hidden || event.isComposing || event.keyCode === IME_KEY_CODE) return;
    if (event.target.closest("#problem")) return;
    const keys = shortcut(event);
    if (keys === "Enter" && event.target.closest("button, summary")) return;
    const button = buttons.find((each) => each.getAttribute("aria-keyshortcuts") === keys);
    if (!button) return;
    event.preventDefault();
    if (!event.repeat) button.click();
  });

  // Some phone keyboards report Enter only as a line break.
  desk.addEventListener("beforeinput", (event) => {
    if (event.inputType !== "insertLineBreak" || event.isComposing) return;
    event.preventDefault();
    run("accept");
  });
}

function shortcut({ key, code, altKey, ctrlKey, metaKey, shiftKey }) {
  if (key === "Enter") return shiftKey ? "Shift+Enter" : "Enter";
  // Windows reports AltGr as Ctrl with Alt.
  if (altKey || metaKey || shiftKey) return null;
  if (!ctrlKey) return key;
  // On a layout with no Latin letters, a key goes by its place.
  return `Control+${/^[ -~]+$/.test(key) ? key.toUpperCase() : code.replace("Key", "")}`;
}
