// Adding and releasing ranges that are withheld, or on which nothing is spent.

import { call } from "./api.js";
import { attempt, on } from "./feedback.js";
import { secondsIn } from "./times.js";

// The list is replaced whole, so it is read afresh: a range that was added in another tab must stay.
async function revise(url, kind, revised) {
  const recording = await call("GET", url);
  return (await call("PATCH", url, { [kind]: revised(recording[kind]) })).ranges;
}

on("submit", "#withhold", (form, { submitter }) => {
  const kind = submitter?.value || "withheld";
  let added;
  const change = async () => {
    const [start, end] = [form.elements.start, form.elements.end].map(secondsIn);
    if (end <= start) throw new Error("The range must end after it starts.");
    const ranges = await revise(form.dataset.url, kind, (old) => [...old, [start, end]]);
    added = ranges.find((range) => range.kind === kind && range.start === start && range.end === end);
  };
  const done = () => {
    const what = kind === "withheld" ? "Withheld" : "Skipped";
    if (!added.words) return `${what}, but that range holds no words of the transcript.`;
    return `${what} ${added.words.toLocaleString("en")} ${added.words === 1 ? "word" : "words"}: “${added.excerpt}”`;
  };
  attempt(form, change, done);
});

on("submit", "[data-release]", (form) => {
  const [start, end] = JSON.parse(form.dataset.release);
  const others = (ranges) => ranges.filter((range) => range[0] !== start || range[1] !== end);
  attempt(form, async () => void (await revise(form.dataset.url, form.dataset.kind, others)), "Released.");
});
