// Two audio elements take turns, so that the next clip is decoded before it is wanted.
// They are reused because Safari allows sound per element, once a gesture has played it.

const SPEEDS = [0.5, 0.65, 0.8, 1, 1.25, 1.5, 2];
const EVENTS = ["durationchange", "playing", "timeupdate", "pause"];

export class Player {
  #active = new Audio();
  #standby = new Audio();
  #clipStart = 0;
  speed = 1;

  /** `onChange` is called as the sound starts, goes on and stops, in a hidden tab too. */
  constructor(onChange) {
    for (const audio of [this.#active, this.#standby]) {
      audio.preload = "auto";
      audio.preservesPitch = true;
      for (const type of EVENTS) audio.addEventListener(type, onChange);
      // The first clip comes too long after the press of Start for Safari to allow it.
      addEventListener("click", () => audio.src || unlock(audio), true);
    }
  }

  /** Times are the recording's seconds. */
  get time() {
    return this.#clipStart + this.#active.currentTime;
  }

  get span() {
    return { start: this.#clipStart, end: this.#clipStart + this.#active.duration };
  }

  get playing() {
    return !this.#active.paused;
  }

  prepare(url) {
    if (this.#standby.src !== url) this.#standby.src = url;
  }

  load(url, clipStart) {
    this.stop();
    this.#clipStart = clipStart;
    if (this.#active.src === url) return;
    if (this.#standby.src === url) [this.#active, this.#standby] = [this.#standby, this.#active];
    else this.#active.src = url;
  }

  /** Rejects if the browser will not play. */
  play(time = this.#clipStart) {
    const offset = Math.max(0, time - this.#clipStart);
    // Even a seek to where it already is delays the sound.
    if (this.#active.currentTime !== offset) this.#active.currentTime = offset;
    this.#active.playbackRate = this.speed;
    return this.#active.play();
  }

  stop() {
    this.#active.pause();
  }

  changeSpeed(step) {
    this.speed = SPEEDS[SPEEDS.indexOf(this.speed) + step] ?? this.speed;
    this.#active.playbackRate = this.speed;
  }
}

function unlock(audio) {
  audio.play().catch(() => {});
  audio.pause();
}
