// Working through batches until there are no more.

import * as api from "./api.js";
import { Batch } from "./batch.js";
import * as desk from "./desk.js";
import { Outbox } from "./outbox.js";
import { ask, settings, show, tell } from "./page.js";
import { showCompletion } from "./stint.js";
import { Stopwatch } from "./stopwatch.js";
import * as totals from "./totals.js";

const TICK_MS = 250;
// A plan is usually ready within moments, so the first looks come sooner than the server suggests.
const QUICK_LOOKS_MS = [100, 200, 400, 800];
const PAUSED_LOOK_SECONDS = 10;
const LEAST_REPORTED_SECONDS = 1;
const EMPTY_BATCH_MS = 250;

export class Shift {
  #workerId;
  #outbox;
  #standing;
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
    return this.#take(await api.me());
  }

  /** Add to the time that was spent outside batches. */
  async report(kind, seconds) {
    if (!seconds || settings.alone) return;
    this.#take(await api.reportTime({ [kind]: this.#standing.extra_time[kind] + seconds }));
  }

  /** Resolves when the last screen is showing, or to "lapsed" if the worker's stint was abandoned. */
  async run() {
    const tabs = new BroadcastChannel(`earmark:${this.#workerId}`);
    tabs.onmessage = () => desk.leave("elsewhere");
    for (let ended; ; ) {
      const offer = await this.#nextOffer(ended);
      if (offer.status === "done") {
        tabs.close();
        return this.#end(offer.reason);
      }
      if (this.#batch && this.#batch.offer.id !== offer.id) {
        tell("Your last batch is no longer open, so here is a new one.");
      }
      tabs.postMessage("working");
      this.#batch = new Batch(this.#workerId, offer);
      const why = await this.#workThrough(this.#batch, this.#standing);
      ended = why === "end" ? offer.id : undefined;
      if (ended) this.#batch = null;
      else if (why !== "lost") await this.#rest(why);
      // Everything in it had been withheld, and the next may be the same until the plans catch up.
      if (!offer.segments.length) await api.sleep(EMPTY_BATCH_MS);
    }
  }

  #take(standing) {
    totals.showStanding(standing);
    return (this.#standing = standing);
  }

  #end(reason) {
    const { stint } = this.#standing;
    if (stint) return stint.state === "finished" ? showCompletion(stint) : "lapsed";
    // The screen called "stopped" is for a worker who has chosen to stop.
    show(["stopped", "incomplete"].includes(reason) ? "no-more" : reason);
  }

  /** Work, or the final word that there is none. The batch that has `ended` is returned in the same call. */
  async #nextOffer(ended) {
    for (let looks = 0, waited = 0; ; looks += 1) {
      await this.#outbox.flush();
      const offer = await api.lease(looks ? undefined : ended);
      this.#take(offer.me);
      if (waited >= LEAST_REPORTED_SECONDS) {
        await this.report("waiting", waited);
        waited = 0;
      }
      const [paused, since] = [offer.reason === "paused", performance.now()];
      if (offer.status === "wait" && looks < QUICK_LOOKS_MS.length) {
        await api.sleep(QUICK_LOOKS_MS[looks]);
      } else if (offer.status === "wait" || paused) {
        show(paused ? "paused" : "wait");
        looks = QUICK_LOOKS_MS.length;
        await api.sleep(1000 * (offer.retry_after ?? PAUSED_LOOK_SECONDS));
      } else if (offer.status === "work" && looks > QUICK_LOOKS_MS.length) {
        // The worker may have walked away, and by the time they answer the lease may be gone.
        await ask("ready");
        [looks, ended] = [-1, undefined];
      } else {
        return offer;
      }
      if (offer.status === "wait") waited += (performance.now() - since) / 1000;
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
    await this.#outbox.flush();
    await api.giveBack(this.#batch.offer.id);
    this.#batch = null;
    const { stint } = await this.standing();
    if ((await ask(stint ? "stint-break" : "stopped")) === "other") await api.leaveStint();
  }
}
