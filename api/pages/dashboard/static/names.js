// Working through the names: listen, type the spelling, look at the preview, and move on.

import { call } from "./api.js";
import { on, toast } from "./feedback.js";
import { closePreview, showPreview } from "./name-preview.js";
import { once } from "./once.js";
import { play, stop } from "./stretches.js";

const { url } = document.getElementById("names").dataset;
const STEPS = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" };
const rowOf = (element) => element.closest(".question");
const spellingsOf = (row) => JSON.parse(row.dataset.spellings);
const complain = (error) => toast(error.message, { bad: true });
let lastPlayed;

/** One call at a time for the whole list. */
const alone = (step) => once(document.getElementById("names"), step);

function playNext(row) {
  const places = [...row.querySelectorAll("[data-audio]")];
  play((lastPlayed = places[(places.indexOf(lastPlayed) + 1) % places.length]));
}

function moveTo(row) {
  stop();
  if (!row) return document.getElementById("more").focus();
  const field = row.querySelector("form:not([hidden]) input");
  (field ?? row.querySelector("[data-undo]")).focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
  field?.select();
  if (field) playNext(row);
}

function showOutcome(row, outcome) {
  row.querySelector("form").hidden = Boolean(outcome);
  row.querySelector(".outcome").hidden = !outcome;
  row.querySelector(".outcome p").textContent = outcome;
  toast(outcome || "Undone.");
}

async function save(row, answer) {
  const { id, text, places } = await call("POST", url, answer);
  closePreview();
  row.dataset.id = id;
  // What is answered leaves the list, so the next page would now skip some.
  document.querySelector("#names .pager")?.remove();
  showOutcome(row, text ? `${text}: ${places ? `${places.toLocaleString("en")} replaced` : "confirmed"}.` : "Left as it is.");
  moveTo(row.nextElementSibling);
}

on("submit", "[data-name]", (form) =>
  alone(async () => {
    const [row, text] = [rowOf(form), form.elements.text.value.trim()];
    const spellings = spellingsOf(row);
    const { places } = await call("POST", `${url}/preview`, { text, spellings });
    showPreview(text, spellings, places, (answer) => alone(() => save(row, answer)));
  }).catch(complain),
);

on("click", "[data-leave]", (button) =>
  alone(() => save(rowOf(button), { text: null, spellings: spellingsOf(rowOf(button)) })).catch(complain),
);

on("click", "[data-undo]", (button) =>
  alone(async () => {
    await call("DELETE", `${url}/${rowOf(button).dataset.id}`);
    showOutcome(rowOf(button), "");
    moveTo(rowOf(button));
  }).catch(complain),
);

on("click", "#more", () => location.assign(location.pathname + location.search));

on("keydown", ".question", (row, event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in STEPS && !event.shiftKey) moveTo(row[STEPS[event.key]] ?? (event.key === "ArrowUp" ? row : null));
  else if (event.key === "Enter" && event.shiftKey) playNext(row);
  else if (event.key !== "Enter" || !event.repeat) return;
  event.preventDefault();
});

on("keydown", "#more", (_, event) => event.key === "ArrowUp" && moveTo(document.querySelector(".question:last-child")));
