// Working through the changes that were held back: listen, decide, and move on.

import { call } from "./api.js";
import { on, toast } from "./feedback.js";
import { play, stop } from "./stretches.js";

const choices = (row) => [...row.querySelectorAll("[data-decide=accept]")];
const accept = (index) => (row) => choices(row)[index] && decide(choices(row)[index]);
const KEYS = {
  ...Object.fromEntries([..."123456789"].map((key, index) => [key, accept(index)])),
  a: accept(0),
  r: (row) => decide(row.querySelector("[data-decide=reject]")),
  arrowdown: (row) => moveTo(row.nextElementSibling),
  arrowup: (row) => moveTo(row.previousElementSibling ?? row),
};

// Decisions go in order, so that a change of mind arrives last.
let sending = Promise.resolve();
let unsent = 0;

function moveTo(row) {
  stop();
  if (!row) return document.getElementById("more").focus();
  row.querySelector("[data-listen]").focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
  play(row);
}

function decide(button) {
  const row = button.closest(".case");
  // What is decided leaves the queue, so the next page would now skip some.
  document.querySelector("#review .pager")?.remove();
  moveTo(row.nextElementSibling);
  unsent += 1;
  sending = sending.then(() => send(row, button)).then(() => (unsent -= 1));
}

/** To choose one text for a place, or none, is to reject the others. */
async function send(row, chosen) {
  for (const button of row.querySelectorAll("[data-decide]")) button.setAttribute("aria-pressed", false);
  try {
    for (const other of choices(row).filter((button) => button !== chosen)) {
      await call("PATCH", other.dataset.url, { undone: true });
    }
    if (chosen.dataset.url) await call("PATCH", chosen.dataset.url, { undone: false });
    chosen.setAttribute("aria-pressed", true);
    toast(chosen.dataset.url ? "Accepted." : "Rejected.");
  } catch (error) {
    toast(`That decision was not saved: ${error.message}`, { bad: true });
  }
}

addEventListener("beforeunload", (event) => unsent && event.preventDefault());

on("click", "[data-decide]", (button) => decide(button));
on("click", "#more", () => sending.then(() => location.assign(location.pathname + location.search)));

on("keydown", ".case", (row, event) => {
  const act = KEYS[event.key.toLowerCase()];
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  // A key that is held down must not decide changes that nobody has heard.
  if (!event.repeat || event.key.startsWith("Arrow")) act(row);
});

on("keydown", "#more", (_, event) => {
  if (event.key !== "ArrowUp") return;
  event.preventDefault();
  moveTo(document.querySelector(".case:last-child"));
});
