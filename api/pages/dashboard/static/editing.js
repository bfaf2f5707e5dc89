// The requester's own edits, a paragraph at a time.

import { call } from "./api.js";
import { attempt, on } from "./feedback.js";
import { editsFor, textOf } from "./narrowing.js";

const dialog = document.getElementById("edit");
const box = dialog.querySelector("textarea");
let offered;

function pieceOf({ dataset, textContent }) {
  const [first, end] = dataset.words.split(" ").map(Number);
  return { first, end, text: dataset.text ?? textContent, joined: "joined" in dataset };
}

on("click", "[data-edit]", (button) => {
  const elements = [...document.querySelectorAll("[data-words]")];
  const own = [...button.closest(".paragraph").querySelectorAll("[data-words]")];
  const [pieces, from] = [elements.map(pieceOf), elements.indexOf(own[0])];
  offered = [pieces, from, from + own.length];
  box.value = textOf(pieces.slice(from, from + own.length));
  box.dir = own[0].parentElement.dir;
  dialog.querySelector(".problem").replaceChildren();
  document.getElementById("audio")?.pause();
  dialog.showModal();
  const heard = own.findIndex((word) => word.hasAttribute("data-playing"));
  const caret = textOf(pieces.slice(from, from + heard + 1)).length;
  box.setSelectionRange(caret, caret);
});

on("click", "#edit [name=cancel]", () => dialog.close());

on("submit", "#edit form", (form) => {
  const edits = editsFor(...offered, box.value);
  if (!edits.length) return dialog.close();
  const { url } = document.getElementById("transcript").dataset;
  const change = async () => {
    for (const edit of edits) await call("POST", `${url}/changes`, edit);
  };
  attempt(form, change, "Edit saved.");
});

// The form is reset once the page shows the edit, so the next one cannot start from old text.
on("reset", "#edit form", () => dialog.close());
