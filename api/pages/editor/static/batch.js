// A worker's place in a batch, with what they have typed and the time spent. It survives a reload.

import { load, save } from "./storage.js";

export class Batch {
  #key;
  #index;
  #entries;

  constructor(workerId, offer) {
    this.offer = offer;
    this.#key = `batch:${workerId}`;
    const stored = load(this.#key);
    const kept = stored?.id === offer.id ? stored : null;
    // By id, since a segment that the requester withholds drops out of an open batch.
    this.#entries = offer.segments.map(({ id, answer }) => {
      const here = kept?.entries[id] ?? { seconds: 0 };
      if (!answer) return { ...here, answered: false };
      // The server is ahead if the worker has been on another device.
      const { typed, seconds } = here.seconds >= answer.seconds ? here : { ...answer, typed: answer };
      return { typed, seconds, answered: true };
    });
    const place = offer.segments.findIndex(({ id }) => id === kept?.at);
    this.#index = place >= 0 ? place : this.#entries.findIndex((entry) => !entry.answered);
    this.answeredAtFirst = this.answered;
  }

  get index() {
    return this.#index;
  }

  get entry() {
    return this.#entries[this.#index];
  }

  /** The segment to work on, or null at the end. Once the time is up, only one already begun is offered. */
  get segment() {
    const offered = this.entry && (this.seconds < this.offer.seconds || this.entry.seconds > 0);
    return offered ? this.offer.segments[this.#index] : null;
  }

  get upcoming() {
    return this.offer.segments.slice(this.#index + 1);
  }

  get seconds() {
    return this.#entries.reduce((sum, entry) => sum + entry.seconds, 0);
  }

  get answered() {
    return this.#entries.filter((entry) => entry.answered).length;
  }

  /** From 0 to 1. A batch ends with its time or its segments, whichever comes first. */
  get progress() {
    return Math.max(this.seconds / this.offer.seconds, this.answered / this.#entries.length);
  }

  note(typed, seconds) {
    Object.assign(this.entry, { typed, seconds: Math.round(1000 * seconds) / 1000 });
    this.#save();
  }

  /** Mark this segment as answered, and give what to send. */
  answer(unclear) {
    const segment = this.offer.segments[this.#index];
    const { typed, seconds } = Object.assign(this.entry, { answered: true });
    if (unclear) return { text: segment.text, seconds, unclear };
    const corrected = ["before", "after"].filter((part) => typed[part] !== segment[part]);
    return { text: typed.text, seconds, ...Object.fromEntries(corrected.map((part) => [part, typed[part]])) };
  }

  move(step) {
    this.#index += step;
    this.#save();
  }

  #save() {
    const { id, segments } = this.offer;
    const entries = Object.fromEntries(segments.map((segment, index) => [segment.id, this.#entries[index]]));
    save(this.#key, { id, at: segments[this.#index]?.id, entries });
  }
}
