// The places that an answer on a name would change, and the choice of which to leave out.

import { on } from "./feedback.js";

const PLACES_AT_A_TIME = 20;

const dialog = document.getElementById("preview");
const form = dialog.querySelector("form");
const fresh = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
const counted = (count) => `${count.toLocaleString("en")} place${count === 1 ? "" : "s"}`;
let shown;

function placeRow(place) {
  const row = fresh("preview-place");
  const texts = [place.before, place.text, place.new_text, place.after, place.recording];
  row.querySelectorAll("label > span > *").forEach((part, index) => (part.textContent = texts[index]));
  row.querySelector("input").value = place.id;
  const button = row.querySelector("button");
  button.setAttribute("aria-label", `Play: ${place.text}`);
  button.hidden = !place.has_audio;
  const audio = `${document.getElementById("names").dataset.api}/recordings/${place.recording_id}/audio`;
  Object.assign(row.dataset, { audio, from: place.start, to: place.end });
  return row;
}

function spellingSet(spelling, places) {
  const set = fresh("preview-spelling");
  const [list, more] = [set.querySelector("ul"), set.querySelector("button")];
  set.querySelector("input").value = set.querySelector("b").textContent = spelling;
  set.querySelector(".quiet").textContent = places.length ? counted(places.length) : "nothing to change";
  const extend = (count) => {
    const rows = places.slice(list.children.length, list.children.length + count).map(placeRow);
    list.append(...rows);
    more.hidden = list.children.length === places.length;
    return rows;
  };
  more.onclick = () => extend(5 * PLACES_AT_A_TIME)[0].querySelector("input").focus();
  extend(PLACES_AT_A_TIME);
  return set;
}

function choice() {
  const unticked = (kind) => [...form.querySelectorAll(`[data-${kind}]:not(:checked)`)].map((box) => box.value);
  const apart = unticked("spelling");
  const spellings = shown.spellings.filter((spelling) => !apart.includes(spelling));
  return { text: shown.text, spellings, apart, left_out: unticked("place") };
}

function tally() {
  const { spellings, left_out } = choice();
  const count = shown.places.filter((place) => spellings.includes(place.spelling) && !left_out.includes(place.id)).length;
  form.elements.replace.textContent = count ? `Replace in ${counted(count)}` : "Confirm the spelling";
  form.elements.replace.disabled = !spellings.length;
}

/** `save` is given the answer. The preview stays open, with the cause, if that fails. */
export function showPreview(text, spellings, places, save) {
  shown = { text, spellings, places, save };
  dialog.querySelector("h2 bdi").textContent = text;
  dialog.querySelector(".problem").replaceChildren();
  const sets = spellings.map((spelling) => spellingSet(spelling, places.filter((place) => place.spelling === spelling)));
  document.getElementById("preview-places").replaceChildren(...sets);
  tally();
  dialog.showModal();
}

export const closePreview = () => dialog.close();

on("change", "#preview input", tally);
on("click", "#preview [name=cancel]", closePreview);
// Enter, held down, must not replace what nobody has seen.
on("keydown", "#preview", (_, event) => event.key === "Enter" && event.repeat && event.preventDefault());

on("submit", "#preview form", async () => {
  try {
    await shown.save(choice());
  } catch (error) {
    dialog.querySelector(".problem").textContent = error.message;
  }
});
