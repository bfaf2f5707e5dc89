// A page is shown before its modules have arrived. A form that is submitted meanwhile waits for them, since the
// browser would otherwise put its fields in the address and save nothing. This is no module, so it runs first.

{
  const waiting = new Map();
  const hold = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
    waiting.set(event.target, event.submitter ?? event.target.querySelector("button"));
  };
  addEventListener("submit", hold, { capture: true });
  addEventListener("DOMContentLoaded", () => {
    removeEventListener("submit", hold, { capture: true });
    waiting.forEach((button) => button.click());
  });
}
