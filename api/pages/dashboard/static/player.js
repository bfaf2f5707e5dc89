// Playing from any word, and marking the word that is being spoken.

import { on, toast } from "./feedback.js";
import { secondsIn } from "./times.js";

// Word times are loose, so playing begins a little early.
const LEAD_SECONDS = 0.1;
const LONGEST_WORD_SECONDS = 5;
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

const audio = () => document.getElementById("audio");
const words = () => [...document.querySelectorAll("[data-start]")];
const marked = () => document.querySelector("[data-playing]");
const firstWordBy = (button) => button.closest(".paragraph").querySelector("[data-start]");
const wordAt = (seconds) => words().findLast((word) => Number(word.dataset.start) <= seconds);

function mark(word) {
  if (word === marked()) return;
  marked()?.removeAttribute("data-playing");
  word?.setAttribute("data-playing", "");
}

function playFrom(word) {
  mark(word);
  if (!audio()) return;
  audio().currentTime = Math.max(0, word.dataset.start - LEAD_SECONDS);
  audio().play().catch((error) => error.name === "AbortError" || toast("The audio could not be played.", { bad: true }));
}

function follow({ target }) {
  if (target.paused) return;
  const seconds = target.currentTime + LEAD_SECONDS + 0.001;
  const word = wordAt(seconds);
  mark(word && seconds - word.dataset.start < LONGEST_WORD_SECONDS ? word : null);
}

// Media events do not bubble.
document.addEventListener("timeupdate", follow, true);

on("click", "[data-start]", (word) => getSelection().isCollapsed && playFrom(word));

on("click", "[data-play]", (button) => {
  const playingHere = !audio().paused && button.closest(".paragraph").contains(marked());
  if (playingHere) audio().pause();
  else playFrom(firstWordBy(button));
});

// A change that is not applied has no mark in the text, so its time leads to the word before it.
on("click", "[data-word]", (button) => {
  const all = words();
  playFrom(all.findLast((word) => parseInt(word.dataset.words) < Number(button.dataset.word)) ?? all[0]);
});

on("keydown", "[data-play]", (button, event) => {
  if (!(event.key in STEPS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  const all = words();
  const word = all[all.indexOf(marked() ?? firstWordBy(button)) + STEPS[event.key]];
  if (word) playFrom(word);
});

on("submit", "#go-to", (form) => {
  try {
    location.assign(`?at=${secondsIn(form.elements.at)}`);
  } catch (error) {
    toast(error.message, { bad: true });
  }
});

const { at } = document.getElementById("transcript")?.dataset ?? {};
if (at) {
  mark(wordAt(Number(at)) ?? words()[0]);
  marked().scrollIntoView({ block: "center" });
  if (audio()) audio().currentTime = Number(at);
}
