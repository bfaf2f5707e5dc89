// Working through the changes that were held back: listen, decide, and move on.

import { call } from "./api.js";
import { on, toast } from "./feedback.js";
import { play, stop } from "./stretches.js";

const OUTCOMES = {
  applied: "Accepted.",
  undone: "Rejected.",
  overruled: "Accepted, but another change to the same words overrules it.",
};
const KEYS = {
  a: (row) => decide(row, "accept"),
  r: (row) => decide(row, "reject"),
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

function decide(row, decision) {
  // What is decided leaves the queue, so the next page would now skip some.
  document.querySelector("#review .pager")?.remove();
  moveTo(row.nextElementSibling);
  unsent += 1;
  sending = sending.then(() => send(row, decision)).then(() => (unsent -= 1));
}

async function send(row, decision) {
  try {
    const { status } = await call("PATCH", row.dataset.url, { undone: decision === "reject" });
    for (const button of row.querySelectorAll("[data-decide]")) {
      button.setAttribute("aria-pressed", button.dataset.decide === decision);
    }
    toast(OUTCOMES[status]);
  } catch (error) {
    toast(`That decision was not saved: ${error.message}`, { bad: true });
  }
}

addEventListener("beforeunload", (event) => unsent && event.preventDefault());

on("click", "[data-decide]", (button) => decide(button.closest(".case"), button.dataset.decide));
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
