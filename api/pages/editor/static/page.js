// What the server put in the page, and which of its screens is showing.

const MESSAGE_MS = 8000;
const SLOW_ANSWER_MS = 2000;

export const byId = (id) => document.getElementById(id);

const { dataset } = byId("editor");
export const settings = {
  ...dataset,
  alone: "alone" in dataset,
  budgetSeconds: Number(dataset.budgetSeconds),
};

let slowAnswer;

export function show(id) {
  clearTimeout(slowAnswer);
  const wanted = byId(id);
  if (!wanted.hidden) return;
  for (const screen of document.querySelectorAll(".screen")) screen.hidden = screen !== wanted;
  scrollTo(0, 0);
  (wanted.querySelector("button[value=go]") ?? wanted.querySelector("h2")).focus();
}

/** Show a notice, and resolve to the value of the button that is pressed: "go" or "other". */
export async function ask(id) {
  show(id);
  const pressed = await new Promise((resolve) => {
    for (const button of byId(id).querySelectorAll("button")) button.onclick = () => resolve(button.value);
  });
  // If the next screen needs the server, the button must not seem to have done nothing.
  slowAnswer = setTimeout(show, SLOW_ANSWER_MS, "connecting");
  return pressed;
}

/** Screen readers announce a live region whenever it is written, even with the same words. */
export function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function tell(text) {
  const message = Object.assign(document.createElement("p"), { className: "banner", textContent: text });
  byId("alerts").append(message);
  setTimeout(() => message.remove(), MESSAGE_MS);
}
