// The sound of the segment on the desk: fetching it, playing it, and saying why there is none.

import { clipOf } from "./clips.js";
import { byId, write } from "./page.js";
import { Player } from "./player.js";
import * as timeline from "./timeline.js";

const CLIPS_AHEAD = 4;
const SLOW_LOAD_MS = 400;

export class Listening {
  #player = new Player(() => this.#draw());
  #onTime;
  #segment = null;
  #wide = false;
  #loaded = false;
  #turn = 0;
  #frame;

  /** `onTime` is given the time in the recording that is being heard, or null in silence. */
  constructor(onTime) {
    this.#onTime = onTime;
    this.changeSpeed(0);
    timeline.onSeek((time) => this.replay(time));
  }

  async begin(segment, upcoming) {
    this.#segment = segment;
    // Until the sound has begun, other clips would only compete with it.
    await this.#load(false);
    if (this.#segment !== segment) return;
    try {
      const ahead = upcoming.slice(0, CLIPS_AHEAD).filter((next) => next.clip_url);
      for (const [index, next] of ahead.entries()) {
        const url = await clipOf(next);
        if (this.#segment !== segment) return;
        if (index === 0) this.#player.prepare(url);
      }
    } catch {
      // A clip that is refused says so when its turn comes.
    }
  }

  end() {
    this.#turn += 1;
    this.#segment = null;
    this.#player.stop();
  }

  async replay(time) {
    if (!this.#loaded) return this.#load(this.#wide);
    write("sound-note", "");
    try {
      await this.#player.play(time);
    } catch ({ name }) {
      if (name === "NotAllowedError") write("sound-note", "Press Replay to hear the clip.");
      else if (name !== "AbortError") write("sound-note", "This browser could not play the clip.");
    }
  }

  back() {
    this.replay(this.#player.time - 1);
  }

  /** To the wide clip, or back to the usual one. */
  widen() {
    this.#load(!this.#wide);
  }

  changeSpeed(step) {
    this.#player.changeSpeed(step);
    write("speed", `${this.#player.speed}×`);
    if (step && !this.#player.playing) this.replay();
  }

  async #load(wide) {
    const segment = this.#segment;
    const turn = ++this.#turn;
    const say = (text) => turn === this.#turn && write("sound-note", text);
    this.#wide = wide;
    this.#loaded = false;
    this.#player.stop();
    this.#draw();
    byId("desk").querySelector("[data-command=widen]").setAttribute("aria-pressed", wide);
    if (!segment.clip_url) return say("This project's audio is not played here.");
    say("");
    const slow = setTimeout(say, SLOW_LOAD_MS, "Loading the clip…");
    try {
      const url = await clipOf(segment, wide);
      if (turn !== this.#turn) return;
      this.#player.load(url, wide ? segment.wide_clip_start : segment.clip_start);
      this.#loaded = true;
      return this.replay();
    } catch (error) {
      say(`The clip could not be loaded: ${error.message}`);
    } finally {
      clearTimeout(slow);
    }
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    const segment = this.#segment;
    if (!segment) return;
    const { span, time, playing } = this.#player;
    if (this.#loaded && Number.isFinite(span.end)) timeline.draw(span, segment, time);
    else timeline.draw({ start: segment.clip_start, end: segment.clip_end }, segment, segment.clip_start);
    this.#onTime(playing ? time : null);
    if (playing) this.#frame = requestAnimationFrame(() => this.#draw());
  }
}
