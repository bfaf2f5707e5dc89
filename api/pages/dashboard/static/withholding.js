// Adding a range that no worker may hear or read.

import { call } from "./api.js";
import { attempt, on } from "./feedback.js";
import { secondsIn } from "./times.js";

on("submit", "#withhold", (form) => {
  const change = async () => {
    const [start, end] = [form.elements.start, form.elements.end].map(secondsIn);
    if (end <= start) throw new Error("The range must end after it starts.");
    // The list is replaced whole, so ranges that were added elsewhere meanwhile must be in it.
    const { withheld } = await call("GET", form.dataset.url);
    await call("PATCH", form.dataset.url, { withheld: [...withheld, [start, end]] });
  };
  attempt(form, change, "Withheld.");
});
