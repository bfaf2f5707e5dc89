// Active time. A gap between two signs of life counts in full if it is short, and not at all if it is long.
// So a quick look at another tab is work, and lunch is not.

const LONGEST_GAP_MS = 45_000;
const SIGNS_OF_LIFE = ["keydown", "input", "pointerdown", "visibilitychange"];

export class Stopwatch {
  #countedMs = 0;
  #lastSign = performance.now();
  #listening = new AbortController();

  constructor() {
    const options = { capture: true, signal: this.#listening.signal };
    for (const type of SIGNS_OF_LIFE) document.addEventListener(type, () => this.touch(), options);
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
