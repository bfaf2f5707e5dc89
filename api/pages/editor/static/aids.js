// What Earmark offers with a segment: suggestions to take, and terms to put in.

import { buttonFor } from "./commands.js";
import { suggestedEdit, termEdit } from "./merging.js";
import { byId } from "./page.js";

const LONGEST_NEIGHBOUR = 20;

const box = byId("text");
const slots = [0, 1, 2].map((number) => buttonFor(`suggestion${number}`));
let segment;

const editFor = (number) => {
  const suggestion = segment.suggestions?.[number];
  return suggestion && suggestedEdit(segment.line, suggestion.line, box.value);
};

export const AID_COMMANDS = Object.fromEntries(
  slots.map((button, number) => [button.dataset.command, () => make(editFor(number))]),
);

/** Once the segment's line is in its box. */
export function offerAids(shown) {
  segment = shown;
  const { suggestions = [], terms = [] } = segment;
  byId("suggestions").hidden = !suggestions.length;
  slots.forEach((button, number) => {
    button.hidden = number >= suggestions.length;
    if (button.hidden) return;
    const { old, new: text } = suggestions[number];
    // An insertion names no word of the text, so the one before it shows where it goes.
    const at = old ? 0 : (suggestedEdit(segment.line, suggestions[number].line, segment.line)?.from ?? 0);
    const after = segment.line.slice(Math.max(at - LONGEST_NEIGHBOUR, 0), at).split(" ").at(-1);
    button.querySelector("span").textContent = after;
    button.querySelector("del").textContent = old;
    button.querySelector("ins").textContent = text;
    const what = !old ? `Add “${text}” ${after ? `after “${after}”` : "at the start"}` : text ? `Replace “${old}” with “${text}”` : `Remove “${old}”`;
    button.setAttribute("aria-label", `${what}, ${button.getAttribute("aria-keyshortcuts")}`);
  });
  byId("terms").hidden = !terms.length;
  byId("term-buttons").replaceChildren(...terms.map(termButton));
  markSpent();
}

function termButton(term) {
  const button = Object.assign(document.createElement("button"), { type: "button", dir: "auto", textContent: term });
  button.onclick = () => make(termEdit(term, box.value, box.selectionStart, box.selectionEnd));
  return button;
}

function make(edit) {
  if (!edit || byId("desk").getAttribute("aria-busy") === "true") return;
  box.focus();
  box.setSelectionRange(edit.from, edit.to);
  // The only way to change a text box that Ctrl-Z can take back.
  document.execCommand(edit.text ? "insertText" : "delete", false, edit.text);
  byId("aid-result").textContent = box.value;
}

function markSpent() {
  slots.forEach((button, number) => (button.disabled = !editFor(number)));
}

box.addEventListener("input", markSpent);
