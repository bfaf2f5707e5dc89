// Sending many files. Drafts go first, so that the server can pair each audio file with one by name.

import { sendFile } from "./api.js";
import { dropped, picked, sortOut } from "./choosing.js";
import { on, toast } from "./feedback.js";
import { refresh } from "./live.js";

const AUDIO_AT_ONCE = 2;

const part = (name) => document.getElementById(`upload-${name}`);
const section = document.getElementById("upload");
const counts = { waiting: 0, added: 0, failed: 0, skipped: 0 };
const bytes = { all: 0, sent: 0 };
let queue = Promise.resolve();

function add(chosen) {
  const { url, draftSuffixes, audioSuffixes } = section.dataset;
  const { drafts, audio, materials, skipped } = sortOut(chosen, draftSuffixes.split(" "), audioSuffixes.split(" "));
  if (!(drafts.length + audio.length + materials.length + skipped.length)) return toast("There were no files in that.");
  if (!counts.waiting) startAfresh();
  for (const item of [...drafts, ...audio, ...materials]) {
    item.row = newRow(item, "waiting", "Waiting");
    bytes.all += item.file.size;
  }
  for (const item of skipped) newRow(item, "skipped", `Skipped: ${item.why}`);
  summarise();
  queue = queue.then(async () => {
    // One at a time, so that recordings are listed in the order of their names.
    await sendAll(drafts, `${url}/recordings`, "draft");
    await sendAll(materials, `${url}/materials`, "file");
    await Promise.all(Array.from({ length: AUDIO_AT_ONCE }, () => sendAll(audio, `${url}/audio`, "audio")));
    refresh();
  });
}

function startAfresh() {
  for (const tally of [counts, bytes]) for (const key in tally) tally[key] = 0;
  part("files").replaceChildren();
  part("report").hidden = false;
}

async function sendAll(items, url, field) {
  for (let item; (item = items.shift()); ) await send(item, url, field);
}

async function send({ file, row }, url, field) {
  let sent = 0;
  const advance = (share) => {
    bytes.sent += share * file.size - sent;
    sent = share * file.size;
    row.lastChild.textContent = `Sending, ${Math.round(100 * share)}%`;
    part("progress").value = bytes.sent / (bytes.all || 1);
  };
  const [state, outcome] = await sendFile("POST", url, field, file, advance).then(
    (reply) => ["added", described(reply, field)],
    (error) => ["failed", error.message.replace(`${file.name}: `, "")],
  );
  advance(1);
  counts.waiting--;
  mark(row, state, outcome);
  if (state === "failed") part("files").prepend(row);
  summarise();
}

function described({ recordings, name, words }, field) {
  if (field === "file") return "Material for every recording";
  if (field === "audio") return words ? `Audio for ${name}` : "Audio with no draft, to be transcribed";
  return recordings.length === 1 ? `Draft of ${recordings[0].name}` : `Drafts of ${recordings.length} recordings`;
}

function newRow({ path }, state, outcome) {
  const row = part("file").content.firstChild.cloneNode(true);
  row.firstChild.textContent = path;
  mark(row, state, outcome);
  return part("files").appendChild(row);
}

function mark(row, state, outcome) {
  counts[state]++;
  row.className = state;
  row.lastChild.textContent = outcome;
}

function summarise() {
  const { waiting, ...ended } = counts;
  const outcomes = Object.entries(ended).filter(([, count]) => count).map(([state, count]) => `${count} ${state}`);
  const lead = waiting ? `Uploading, ${waiting} to go` : "Upload finished";
  part("summary").textContent = outcomes.length ? `${lead}: ${outcomes.join(", ")}.` : `${lead}.`;
  part("progress").hidden = !waiting;
}

if (section) {
  const take = (input) => {
    add(picked(input.files));
    input.value = "";
  };
  on("change", "#upload input", take);
  // On a slow connection, files can be chosen before this script has arrived.
  for (const input of section.querySelectorAll("input")) if (input.files?.length) take(input);
  // The whole page takes a drop, as a near miss would otherwise open the file and end the uploads.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, async (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      section.classList.toggle("ready", type === "dragover");
      if (type === "drop") add(await dropped(event.dataTransfer));
    });
  }
  addEventListener("beforeunload", (event) => counts.waiting && event.preventDefault());
}
