// Nothing is sent twice: not by a double click, nor while its request is under way, nor while its page is being left.

const busy = new Set();

function mark(element, isBusy) {
  if (isBusy) busy.add(element);
  else busy.delete(element);
  element.toggleAttribute("data-busy", isBusy);
}

/**
 * Run `work`, unless the element's last work is still running. If it resolves to an address, the browser goes there.
 * The element then stays busy, since the old page takes clicks until the new one arrives.
 */
export async function once(element, work) {
  if (busy.has(element)) return;
  mark(element, true);
  let next;
  try {
    next = await work();
  } finally {
    if (next) location.assign(next);
    else mark(element, false);
  }
}

// The first click may be answered before the second comes, and by then Pause has become Resume.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest?.("button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// The browser sends these forms itself, and leaves the page.
addEventListener(
  "submit",
  (event) => {
    if (event.target.getAttribute("method") !== "post") return;
    if (busy.has(event.target)) event.preventDefault();
    else mark(event.target, true);
  },
  { capture: true },
);

// Back can bring a page back as it was left.
addEventListener("pageshow", (event) => event.persisted && busy.forEach((element) => mark(element, false)));
