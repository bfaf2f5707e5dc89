// Asking before a change, and telling what came of it.

import { refresh } from "./live.js";
import { once } from "./once.js";

const TOAST_MS = 5000;

const byId = (id) => document.getElementById(id);
let toastTimer;

/** Bad news stays until it is clicked or replaced. */
export function toast(message, { bad = false } = {}) {
  const element = byId("toast");
  element.textContent = message;
  element.classList.toggle("bad", bad);
  element.onclick = () => toast("");
  clearTimeout(toastTimer);
  if (message && !bad) toastTimer = setTimeout(toast, TOAST_MS, "");
}

export function confirmed(question, loses, yes) {
  const dialog = byId("question");
  byId("question-title").textContent = question;
  byId("question-loses").textContent = loses;
  byId("question-yes").textContent = yes;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

export function showPersonalLink({ worker, join_url }) {
  byId("personal-link-owner").textContent = worker.external_id;
  byId("personal-link-url").value = join_url;
  byId("personal-link").showModal();
}

/** Make a form's change, once at a time. The page then shows the result, or the form why it failed. */
export function attempt(form, change, done = "") {
  return once(form, async () => {
    const problem = form.querySelector(".problem");
    problem?.replaceChildren();
    try {
      const next = await change();
      if (next) return next;
      await refresh();
      form.reset();
      toast(typeof done === "function" ? done() : done);
    } catch (error) {
      const message = error.messageFor?.(form) ?? error.message;
      if (problem) problem.textContent = message;
      else toast(message, { bad: true });
    }
  });
}

/** Listen on the document, so that elements which a refresh brings in are served too. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (!element) return;
    if (type === "submit") event.preventDefault();
    handle(element, event);
  });
}
