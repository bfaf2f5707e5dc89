// Forms with data-webhook="METHOD URL". They send their ticked events as a list, and show a new secret once.

import { call } from "./api.js";
import { attempt, confirmed, on } from "./feedback.js";

const secretText = document.getElementById("secret-text");
const secretDialog = document.getElementById("secret");

function settingsOf(form) {
  if (!form.elements.url) return {};
  const events = new FormData(form).getAll("events");
  if (!events.length) throw new Error("Choose at least one event.");
  return { url: form.elements.url.value, events: events.length === form.elements.events.length ? [] : events };
}

on("submit", "form[data-webhook]", async (form) => {
  const { webhook, ask, loses, done } = form.dataset;
  if (ask && !(await confirmed(ask, loses, form.querySelector("button").textContent))) return;
  const change = async () => {
    const { secret } = await call(...webhook.split(" "), settingsOf(form));
    if (!secret) return;
    secretText.value = secret;
    secretDialog.showModal();
  };
  attempt(form, change, done);
});

secretDialog.addEventListener("close", () => (secretText.value = ""));
