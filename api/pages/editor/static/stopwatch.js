// Active time. A gap between two signs of life counts in full if it is short, and not at all if it is long.
// So a quick look at another tab is work, and lunch is not.

const LONGEST_GAP_MS = 45_000;
const SIGNS_OF_LIFE = ["keydown", "input", "pointerdown", "visibilitychange"];
const SIGNS_OF_READING = [...SIGNS_OF_LIFE, "scroll", "pointermove"];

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

/** Resolves to what `task` does, and the active seconds that it took. */
export async function timed(task) {
  const stopwatch = new Stopwatch(SIGNS_OF_READING);
  try {
    return [await task, stopwatch.seconds];
  } finally {
    stopwatch.stop();
  }
}
