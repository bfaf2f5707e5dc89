// Adding and releasing ranges that no worker may hear or read.

import { call } from "./api.js";
import { attempt, on } from "./feedback.js";
import { secondsIn } from "./times.js";

// The list is replaced whole, so it is read afresh: a range that was added in another tab must stay.
async function revise(url, revised) {
  const { withheld } = await call("GET", url);
  await call("PATCH", url, { withheld: revised(withheld) });
}

on("submit", "#withhold", (form) => {
  const change = () => {
    const [start, end] = [form.elements.start, form.elements.end].map(secondsIn);
    if (end <= start) throw new Error("The range must end after it starts.");
    return revise(form.dataset.url, (ranges) => [...ranges, [start, end]]);
  };
  attempt(form, change, "Withheld.");
});

on("submit", "[data-release]", (form) => {
  const [start, end] = JSON.parse(form.dataset.release);
  const others = (ranges) => ranges.filter((range) => range[0] !== start || range[1] !== end);
  attempt(form, () => revise(form.dataset.url, others), "Released to workers.");
});
