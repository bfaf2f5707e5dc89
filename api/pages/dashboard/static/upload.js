// Sending many files. The server says where each goes: first the drafts, and once those are in, the audio.

import { call } from "./api.js";
import { dropped, picked } from "./choosing.js";
import { on, toast } from "./feedback.js";
import { refresh } from "./live.js";

const AUDIO_AT_ONCE = 2;
const PAUSE_MS = 1500;

const part = (name) => document.getElementById(`upload-${name}`);
const section = document.getElementById("upload");
const url = section?.dataset.url;
const counts = { waiting: 0, added: 0, importing: 0, failed: 0, skipped: 0 };
const bytes = { all: 0, sent: 0 };
let queue = Promise.resolve();

const pause = () => new Promise((resolve) => setTimeout(resolve, PAUSE_MS));

function add(chosen) {
  const items = chosen
    .filter(({ path }) => !/\/(\.|~\$)/.test(path))
    .sort((a, b) => a.path.localeCompare(b.path, undefined, { numeric: true }));
  if (!items.length) return toast("There were no files in that.");
  if (!counts.waiting && !counts.importing) startAfresh();
  const byPath = new Map();
  for (const item of items) {
    item.row = part("files").appendChild(part("file").content.firstChild.cloneNode(true));
    item.row.firstChild.textContent = item.path;
    if (!item.file) mark(item, "skipped", "Skipped: it could not be read");
    else if (byPath.has(item.path)) mark(item, "skipped", "Skipped: another file has its name; drop their folders instead");
    else {
      byPath.set(item.path, item);
      bytes.all += item.file.size;
      mark(item, "waiting", "Waiting");
    }
  }
  queue = queue.then(() => upload(byPath));
}

async function upload(byPath) {
  const plan = async () => {
    const { files } = await patiently("POST", `${url}/upload-plan`, { paths: [...byPath.keys()] });
    return files.map((planned) => Object.assign(byPath.get(planned.path), planned));
  };
  const ofKind = (items, kind) => items.filter((item) => item.kind === kind);
  try {
    const first = await plan();
    for (const item of ofKind(first, "skipped")) leaveOut(item, "skipped", `Skipped: ${item.reason}`);
    // One at a time, so that recordings are listed in the order of their names.
    await sendAll(ofKind(first, "draft"), sendDraft);
    await sendAll(ofKind(first, "material"), sendMaterial);
    const audio = ofKind(await plan(), "audio");
    await Promise.all(Array.from({ length: AUDIO_AT_ONCE }, () => sendAll(audio, sendAudio)));
  } catch (error) {
    for (const item of byPath.values()) if (item.state === "waiting") leaveOut(item, "failed", error.message);
  }
  refresh();
  followImports([...byPath.values()]);
}

function startAfresh() {
  for (const tally of [counts, bytes]) for (const key in tally) tally[key] = 0;
  part("files").replaceChildren();
  part("report").hidden = false;
}

async function sendAll(items, send) {
  for (let item; (item = items.shift()); ) {
    await send(item).catch((error) => leaveOut(item, "failed", error.message.replace(`${item.file.name}: `, "")));
  }
}

async function sendDraft(item) {
  const { path, prefix, joins } = item;
  const { recordings } = await post(item, "recordings", "draft", { path, prefix, joins });
  mark(item, "added", recordings.length === 1 ? `Draft of ${recordings[0].name}` : `Drafts of ${recordings.length} recordings`);
}

async function sendMaterial(item) {
  await post(item, "materials", "file");
  mark(item, "added", "Material for every recording");
}

async function sendAudio(item) {
  if (item.reason) throw new Error(item.reason);
  const { recordings } = await post(item, "recordings", "audio", { path: item.path, name: item.name });
  [item.recording] = recordings;
  mark(item, "importing", `Importing for ${item.recording.name}`);
}

/** Audio counts as added only once the server has decoded it, and has a draft that fits it. */
async function followImports(items) {
  while ((items = items.filter((item) => item.state === "importing")).length) {
    await pause();
    const now = await allRecordings().catch(() => null);
    for (const item of now ? items : []) {
      const recording = now.get(item.recording.id);
      if (!recording) mark(item, "skipped", "Its recording has been deleted");
      else if (recording.audio_pending) continue;
      else if (recording.failure) mark(item, "failed", recording.failure.replace(`${item.file.name}: `, ""));
      else if (recording.state === "ready") mark(item, "added", `Audio for ${recording.name}`);
      else if (!recording.words) mark(item, "importing", `Transcribing as ${recording.name}`);
    }
    if (items.some((item) => item.state !== "importing")) refresh();
  }
}

async function allRecordings() {
  const found = new Map();
  for (let page = 1; page; ) {
    const reply = await call("GET", `${url}/recordings?order=added&per_page=1000&page=${page}`);
    for (const recording of reply.recordings) found.set(recording.id, recording);
    page = reply.next_page;
  }
  return found;
}

async function post(item, route, field, fields = {}) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) form.append(name, value);
  form.append(field, item.file, item.file.name);
  const reply = await patiently("POST", `${url}/${route}`, form, (share) => {
    advance(item, share);
    item.row.lastChild.textContent = `Sending, ${Math.round(100 * share)}%`;
  });
  advance(item, 1);
  return reply;
}

/** Waits out the rate limit, which a folder of many small files can reach. */
async function patiently(...request) {
  for (;;) {
    try {
      return await call(...request);
    } catch (error) {
      if (error.cause !== 429) throw error;
      await pause();
    }
  }
}

function advance(item, share) {
  bytes.sent += (share - (item.share ?? 0)) * item.file.size;
  item.share = share;
  part("progress").value = bytes.sent / (bytes.all || 1);
}

function leaveOut(item, state, outcome) {
  advance(item, 1);
  mark(item, state, outcome);
}

function mark(item, state, outcome) {
  if (item.state) counts[item.state]--;
  counts[state]++;
  item.state = item.row.className = state;
  item.row.lastChild.textContent = outcome;
  if (state === "failed") part("files").prepend(item.row);
  summarise();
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
