// Answers are stored on the device first, and removed once the server has them.

import * as api from "./api.js";
import { tell } from "./page.js";
import { load, save } from "./storage.js";

export class Outbox {
  #key;
  #onLost;
  #sending = Promise.resolve();

  /** `onLost` is given the id of a segment whose batch turns out to be no longer open. */
  constructor(workerId, onLost) {
    this.#key = `outbox:${workerId}`;
    this.#onLost = onLost;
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
      try {
        const batch = await api.answer(next.segmentId, next.answer);
        if (batch.state !== "open") this.#onLost(next.segmentId);
      } catch (error) {
        // After a 401 the answers stay, for the worker's next link to send.
        if (!(error instanceof api.Refusal) || error.status === 401) throw error;
        tell(`An answer was not saved: ${error.message}.`);
        if (error.status === 409) this.#onLost(next.segmentId);
      }
      // By value, since another tab may have sent and removed it meanwhile.
      const sent = JSON.stringify(next);
      save(this.#key, this.#waiting.filter((entry) => JSON.stringify(entry) !== sent));
    }
  }
}
