// Choosing a budget or topping it up, with a quote for what is typed.

import { call } from "./api.js";
import { attempt, on } from "./feedback.js";

const quote = () => document.getElementById("quote");
let latest = 0;

function totalSeconds(form, budgetSeconds) {
  const { how, amount, unit } = form.elements;
  return amount.valueAsNumber * unit.value + (how.value === "add" ? budgetSeconds : 0);
}

async function showQuote(form) {
  const own = ++latest;
  const seconds = totalSeconds(form, Number(form.dataset.budgetSeconds));
  const url = `${form.dataset.quoteUrl}?budget_seconds=${seconds}`;
  const response = seconds >= 0 ? await fetch(url).catch(() => null) : null;
  const text = response?.ok && !response.redirected ? await response.text() : "";
  if (own === latest) quote().textContent = text;
}

on("input", "#budget", showQuote);

on("reset", "#budget", () => {
  latest++;
  quote().textContent = "";
});

on("click", "[data-further-seconds]", (button) => {
  const form = document.getElementById("budget");
  const { how, amount, unit } = form.elements;
  how.value = "total";
  unit.value = "60";
  amount.value = Math.ceil((Number(form.dataset.committedSeconds) + Number(button.dataset.furtherSeconds)) / 60);
  amount.focus();
  showQuote(form);
});

on("submit", "#budget", (form) => {
  const change = async () => {
    // A top-up adds to the budget as it stands, which may have changed since the page was drawn.
    const project = await call("GET", form.dataset.url);
    await call("PATCH", form.dataset.url, { budget_seconds: totalSeconds(form, project.budget_seconds) });
  };
  attempt(form, change, "Budget saved.");
});
