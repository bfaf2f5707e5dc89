// Working through batches until there are no more.

import * as api from "./api.js";
import { Batch } from "./batch.js";
import * as desk from "./desk.js";
import { Outbox } from "./outbox.js";
import { ask, settings, show, tell } from "./page.js";
import { Stopwatch } from "./stopwatch.js";
import * as totals from "./totals.js";

const TICK_MS = 250;
// A plan is usually ready within moments, so the first looks come sooner than the server suggests.
const QUICK_LOOKS_MS = [100, 200, 400, 800];
const PAUSED_LOOK_SECONDS = 10;

export class Shift {
  #workerId;
  #outbox;
  #batch = null;

  constructor(workerId) {
    this.#workerId = workerId;
    this.#outbox = new Outbox(workerId, (segmentId) => {
      if (this.#batch?.offer.segments.some(({ id }) => id === segmentId)) desk.leave("lost");
    });
  }

  /** Send what is waiting, and then fetch and show the worker's totals. */
  async standing() {
    await this.#outbox.flush();
    const standing = await api.me();
    totals.showStanding(standing);
    return standing;
  }

  async run() {
    const tabs = new BroadcastChannel(`earmark:${this.#workerId}`);
    tabs.onmessage = () => desk.leave("elsewhere");
    let carried = null;
    for (;;) {
      const [offer, standing] = await this.#nextOffer(carried);
      carried = null;
      // The screen called "stopped" is for a worker who has chosen to stop.
      if (offer.status === "done") return show(offer.reason === "stopped" ? "no-more" : offer.reason);
      if (this.#batch && this.#batch.offer.id !== offer.id) {
        tell("Your last batch is no longer open, so here is a new one.");
      }
      tabs.postMessage("working");
      this.#batch = new Batch(this.#workerId, offer);
      const why = await this.#workThrough(this.#batch, standing);
      if (why === "end") carried = totals.carryOver(standing, this.#batch, await this.#giveBack());
      else if (why !== "lost") await this.#rest(why);
    }
  }

  /** An offer, and the worker's totals. Those `carried` over from the last batch save a request. */
  async #look(carried) {
    if (!carried) return Promise.all([api.lease(), this.standing()]);
    const offer = await api.lease();
    // A notice shows the earnings, but not in `earmark fix`, whose server has gone once it has said "done".
    return [offer, offer.status === "work" || settings.alone ? carried : await this.standing()];
  }

  /** Work, or the final word that there is none. */
  async #nextOffer(carried) {
    for (let looks = 0; ; looks += 1) {
      await this.#outbox.flush();
      const [offer, standing] = await this.#look(looks === 0 && carried);
      const paused = offer.reason === "paused";
      if (offer.status === "wait" && looks < QUICK_LOOKS_MS.length) {
        await api.sleep(QUICK_LOOKS_MS[looks]);
      } else if (offer.status === "wait" || paused) {
        show(paused ? "paused" : "wait");
        looks = QUICK_LOOKS_MS.length;
        await api.sleep(1000 * (offer.retry_after ?? PAUSED_LOOK_SECONDS));
      } else if (offer.status === "work" && looks > QUICK_LOOKS_MS.length) {
        // The worker may have walked away, and by the time they answer the lease may be gone.
        await ask("ready");
        [looks, carried] = [-1, null];
      } else {
        return [offer, standing];
      }
    }
  }

  /** Resolves to "end", or to why the worker left the batch before that. */
  async #workThrough(batch, standing) {
    while (batch.segment) {
      const { id } = batch.segment;
      const why = await this.#timeSegment(batch, standing);
      if (why === "previous") {
        batch.move(-1);
      } else if (why === "accept" || why === "unclear") {
        // The next flush fails in the same way, and reports it.
        this.#outbox.add(id, batch.answer(why === "unclear")).catch(() => desk.leave("lost"));
        batch.move(+1);
      } else {
        return why;
      }
    }
    return "end";
  }

  async #timeSegment(batch, standing) {
    const earlier = batch.entry.seconds;
    const stopwatch = new Stopwatch();
    const note = () => {
      batch.note(desk.typed(), earlier + stopwatch.seconds);
      totals.showBatch(standing, batch);
    };
    const left = desk.present(batch.segment, {
      place: settings.alone ? `at ${totals.clock(batch.segment.start)}` : `Segment ${batch.index + 1}`,
      typed: batch.entry.typed,
      upcoming: batch.upcoming,
      canGoBack: batch.index > 0,
      onSound: () => stopwatch.touch(),
    });
    note();
    const ticks = setInterval(() => (stopwatch.idle ? desk.leave("idle") : note()), TICK_MS);
    addEventListener("pagehide", note);
    const why = await left;
    removeEventListener("pagehide", note);
    clearInterval(ticks);
    stopwatch.stop();
    // The other tab has taken over what is stored.
    if (why !== "elsewhere") note();
    return why;
  }

  async #rest(why) {
    // Only to refresh the earnings. A failure shows when the worker carries on.
    api.me().then(totals.showEarnings, () => {});
    if ((await ask(why === "pause" ? "break" : why)) === "go") return;
    await this.#giveBack();
    await this.standing();
    await ask("stopped");
  }

  async #giveBack() {
    await this.#outbox.flush();
    const returned = await api.giveBack(this.#batch.offer.id);
    this.#batch = null;
    return returned;
  }
}
