// Keeping the page current. While <main> is marked data-live and the tab is in view, it follows the server.

import { morph } from "./morph.js";

const INTERVAL_MS = 3000;
const PATIENCE_MS = 30_000;

const main = document.querySelector("main");
const offline = document.getElementById("offline");
let timer;
let latest = 0;

export async function refresh() {
  clearTimeout(timer);
  const own = ++latest;
  const reply = await fetchPage();
  // An answer that was overtaken would bring back what has just been changed.
  if (own !== latest) return;
  if (reply?.gone) return location.reload();
  offline.textContent = reply ? "" : "The server is not answering, so this page may be out of date.";
  if (reply) {
    morph(main, reply.page.querySelector("main"));
    document.title = reply.page.title;
  }
  schedule();
}

async function fetchPage() {
  // Safari 15 has no `AbortSignal.timeout`.
  const patience = new AbortController();
  setTimeout(() => patience.abort(), PATIENCE_MS);
  try {
    const response = await fetch(location.href, { signal: patience.signal });
    if (response.redirected || response.status === 404) return { gone: true };
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return response.ok && page.querySelector("main") ? { page } : null;
  } catch {
    return null;
  }
}

const following = () => main.hasAttribute("data-live") && !document.hidden;

function schedule() {
  clearTimeout(timer);
  if (following()) timer = setTimeout(refresh, INTERVAL_MS);
}

document.addEventListener("visibilitychange", () => (following() ? refresh() : clearTimeout(timer)));
schedule();
