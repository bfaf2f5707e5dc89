// Choosing a budget or topping it up, with a quote for what is typed.

import { call } from "./api.js";
import { attempt, on } from "./feedback.js";

const quote = () => document.getElementById("quote");
let latest = 0;

/** The setting to change, and its new value. */
function total(form, budgetSeconds, budgetAmount) {
  const { how, amount, unit } = form.elements;
  const adding = how.value === "add";
  if (unit.value !== "money") return ["budget_seconds", amount.valueAsNumber * unit.value + adding * budgetSeconds];
  // Four places hold every currency, and drop what adding floats leaves over.
  return ["budget_amount", (amount.valueAsNumber + adding * (budgetAmount ?? form.dataset.cost)).toFixed(4)];
}

async function showQuote(form) {
  const own = ++latest;
  const [name, value] = total(form, form.dataset.budgetSeconds);
  const url = `${form.dataset.quoteUrl}?${name}=${value}`;
  const response = value >= 0 ? await fetch(url).catch(() => null) : null;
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
    const [name, value] = total(form, project.budget_seconds, project.budget_amount);
    await call("PATCH", form.dataset.url, { [name]: value });
  };
  attempt(form, change, "Budget saved.");
});

// Somebody may have typed before this script arrived.
const typed = document.getElementById("budget");
if (typed?.elements.amount.value) showQuote(typed);
