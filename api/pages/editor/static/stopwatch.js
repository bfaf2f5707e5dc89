// Active time. A gap between two signs of life counts in full if it is short, and not at all if it is long.
// So a quick look at another tab is work, and lunch is not.

const LONGEST_GAP_MS = 45_000;
const TICK_MS = 250;
const SIGNS_OF_LIFE = ["keydown", "input", "pointerdown", "visibilitychange"];
export const SIGNS_OF_READING = [...SIGNS_OF_LIFE, "scroll", "pointermove"];

export class Stopwatch {
  #countedMs = 0;
  #lastSign = performance.now();
  #listening = new AbortController();

  constructor(signs = SIGNS_OF_LIFE) {
    const options = { capture: true, signal: this.#listening.signal };
    for (const type of signs) document.addEventListener(type, () => this.touch(), options);
  }

  get idle() {
    return performance.now() - this.#lastSign > LONGEST_GAP_MS;
  }

  get seconds() {
    return (this.#countedMs + (this.idle ? 0 : performance.now() - this.#lastSign)) / 1000;
  }

  touch() {
    this.#countedMs = 1000 * this.seconds;
    this.#lastSign = performance.now();
  }

  stop() {
    this.#listening.abort();
  }
}

/** Resolves to what `task` does. Until then it calls `note` at every tick and edit, and as the page is left. */
export async function keepNoting(note, task) {
  const ticks = setInterval(note, TICK_MS);
  for (const type of ["input", "pagehide"]) addEventListener(type, note);
  try {
    return await task;
  } finally {
    for (const type of ["input", "pagehide"]) removeEventListener(type, note);
    clearInterval(ticks);
  }
}
