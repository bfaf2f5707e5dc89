// What every page does. A form with data-call="METHOD URL" sends its fields to the REST interface as JSON:
//   data-body             more fields, as JSON
//   data-ask, data-loses  a question to confirm first, and what would be lost
//   data-done             what to say afterwards
//   data-then             where to go afterwards; ID stands for the id in the reply
// A checkbox with data-opposite sends false when ticked, and a field with data-percent sends a fraction.
// One with data-minutes sends seconds.

import { call, sendFile } from "./api.js";
import { attempt, confirmed, on, showPersonalLink, toast } from "./feedback.js";
import { refresh } from "./live.js";

function valueOf(field) {
  if (field.type === "checkbox") return "opposite" in field.dataset ? !field.checked : field.checked;
  if ("percent" in field.dataset) return Number(`${field.valueAsNumber.toFixed(6)}e-2`);
  if ("minutes" in field.dataset) return Math.round(60 * field.valueAsNumber);
  if (field.type === "number") return field.valueAsNumber;
  // Text that is empty or the default is stored as null, so that it follows the default.
  const usual = field.dataset.default;
  return usual !== undefined && ["", usual.trim()].includes(field.value.trim()) ? null : field.value;
}

on("submit", "form[data-call]", async (form) => {
  const { ask, loses, then, done, body = "{}" } = form.dataset;
  const [method, url] = form.dataset.call.split(" ");
  const fields = [...form.querySelectorAll("[name]")].map((field) => [field.name, valueOf(field)]);
  if (ask && !(await confirmed(ask, loses, form.querySelector("button").textContent))) return;
  const change = async () => {
    const reply = await call(method, url, { ...JSON.parse(body), ...Object.fromEntries(fields) });
    if (reply?.worker && reply.join_url) showPersonalLink(reply);
    return then?.replace("/ID/", `/${reply?.id}/`);
  };
  attempt(form, change, done);
});

on("click", "[data-copy]", async (button) => {
  const field = document.getElementById(button.dataset.copy);
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    // Browsers offer the clipboard only on HTTPS and localhost.
    if (!document.execCommand("copy")) return toast("The link is selected: copy it from there.");
  }
  toast("Link copied.");
});

async function sendChosen(input, method, url, field) {
  const [file] = input.files;
  if (!file) return;
  input.value = "";
  const report = (share) => toast(`Sending ${file.name}: ${Math.round(100 * share)}%`);
  try {
    const reply = await sendFile(method, url, field, file, report);
    toast(reply.audio_pending ? `Importing ${file.name}.` : `Added ${file.name}.`);
  } catch (error) {
    toast(error.message, { bad: true });
  }
  refresh();
}

on("change", "[data-audio-for]", (input) => sendChosen(input, "PUT", input.dataset.audioFor, "audio"));
on("change", "[data-draft-for]", (input) => sendChosen(input, "POST", input.dataset.draftFor, "draft"));
