// The requester's own edits, a paragraph at a time.

import { call } from "./api.js";
import { attempt, on } from "./feedback.js";

const dialog = document.getElementById("edit");
const box = dialog.querySelector("textarea");
let offered;

on("click", "[data-edit]", (button) => {
  const { edit: shown, first, end } = button.dataset;
  const words = [...button.closest(".paragraph").querySelectorAll("[data-words]")];
  offered = { first_word: Number(first), end_word: Number(end), shown };
  box.value = shown;
  box.dir = words[0].parentElement.dir;
  dialog.querySelector(".problem").replaceChildren();
  document.getElementById("audio")?.pause();
  dialog.showModal();
  const heard = words.slice(0, words.findIndex((word) => word.hasAttribute("data-playing")) + 1);
  const texts = heard.map((word) => word.dataset.text ?? word.textContent);
  const caret = texts.reduce((at, text) => shown.indexOf(text, at) + text.length, 0);
  box.setSelectionRange(caret, caret);
});

on("click", "#edit [name=cancel]", () => dialog.close());

on("submit", "#edit form", (form) => {
  const text = box.value.trim().replace(/\s+/g, " ");
  if (text === offered.shown) return dialog.close();
  const { url } = document.getElementById("transcript").dataset;
  attempt(form, async () => void (await call("POST", `${url}/changes`, { ...offered, text })), "Edit saved.");
});

// The form is reset once the page shows the edit, so the next one cannot start from old text.
on("reset", "#edit form", () => dialog.close());
