// Answers are stored on the device first, and removed once the server has them.

import * as api from "./api.js";
import { tell } from "./page.js";
import { load, save } from "./storage.js";

export class Outbox {
  #key;
  #onSaved;
  #sending = Promise.resolve();

  /** `onSaved` is given the batch of each answer that the server takes. */
  constructor(workerId, onSaved) {
    this.#key = `outbox:${workerId}`;
    this.#onSaved = onSaved;
  }

  get #waiting() {
    return load(this.#key) ?? [];
  }

  add(segmentId, answer) {
    save(this.#key, [...this.#waiting, { segmentId, answer }]);
    return this.flush();
  }

  /** Resolves when nothing is left to send. Answers go in order, so that a revision arrives last. */
  flush() {
    this.#sending = this.#sending.then(() => this.#sendAll());
    return this.#sending;
  }

  async #sendAll() {
    for (let next; (next = this.#waiting[0]); ) {
      // By value, since another tab may send and remove it meanwhile. Sent again after that, it could undo a revision.
      const isNext = (entry) => JSON.stringify(entry) === JSON.stringify(next);
      try {
        const batch = await api.answer(next.segmentId, next.answer, () => this.#waiting.some(isNext));
        if (batch) this.#onSaved(batch);
      } catch (error) {
        // After a 401 the answers stay, for the worker's next link to send.
        if (!(error instanceof api.Refusal) || error.status === 401) throw error;
        tell(`An answer was not saved: ${error.message}.`);
      }
      save(this.#key, this.#waiting.filter((entry) => !isNext(entry)));
    }
  }
}
