// Working through batches until there are no more.

import * as api from "./api.js";
import { Batch } from "./batch.js";
import * as desk from "./desk.js";
import { addTime, reportTime } from "./extra-time.js";
import { Outbox } from "./outbox.js";
import { ask, settings, show, tell } from "./page.js";
import { showCompletion } from "./stint.js";
import { Stopwatch, keepNoting } from "./stopwatch.js";
import * as totals from "./totals.js";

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
    this.#outbox = new Outbox(workerId, (batch) => this.#follow(batch));
  }

  /** Send what is waiting, and then fetch and show the worker's totals. */
  async standing() {
    await this.#outbox.flush();
    return this.#take(await api.me());
  }

  /** Send the time that was spent outside batches. */
  async report() {
    this.#take(await reportTime(this.#standing));
  }

  /** Resolves when the last screen is showing, or to "lapsed" if the worker's stint was abandoned. */
  async run() {
    const tabs = new BroadcastChannel(`earmark:${this.#workerId}`);
    tabs.onmessage = () => desk.leave("elsewhere");
    for (let ended; ; ) {
      const offer = (await this.#begunOffer()) ?? (await this.#nextOffer(ended));
      if (offer.status === "done") {
        tabs.close();
        return this.#end(offer.reason);
      }
      if (this.#batch?.lost && this.#batch.offer.id !== offer.id) {
        tell("Your last batch is no longer open, so here is a new one.");
      }
      tabs.postMessage("working");
      this.#batch = new Batch(this.#workerId, offer);
      const why = await this.#workThrough(this.#batch);
      ended = why === "end" ? offer.id : undefined;
      if (ended) this.#batch.forget();
      else if (why === "failed") await this.#outbox.flush();
      else await this.#rest(why);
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

  /** The batch that this browser has begun, if any. It comes before a new one, even if its lease has ended. */
  async #begunOffer() {
    const id = Batch.storedId(this.#workerId);
    if (!id) return null;
    if (id === this.#batch?.offer.id) {
      // The worker does not wait for this, since they may be offline. A failure shows at their next answer.
      api.batch(id).then((batch) => this.#follow(batch), () => {});
      return this.#batch.offer;
    }
    try {
      return await api.batch(id);
    } catch (error) {
      if (error.status !== 404) throw error;
      return null;
    }
  }

  /** News of a batch. The segment on the desk stays, unless it has changed or is no longer offered. */
  #follow(news) {
    if (news.id !== this.#batch?.offer.id) return;
    this.#batch.follow(news);
    if (this.#batch.segment !== desk.segment()) desk.leave("dropped");
  }

  /** Work, or the final word that there is none. The batch that has `ended` is returned in the same call. */
  async #nextOffer(ended) {
    for (let looks = 0, waited = 0; ; looks += 1) {
      await this.#outbox.flush();
      const offer = await api.lease(looks ? undefined : ended);
      this.#take(offer.me);
      if (waited >= LEAST_REPORTED_SECONDS) {
        addTime("waiting", waited);
        await this.report();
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
  async #workThrough(batch) {
    for (this.#send(batch); batch.segment; this.#send(batch)) {
      const why = await this.#timeSegment(batch);
      if (why === "previous") {
        batch.move(-1);
      } else if (why === "accept" || why === "unclear") {
        batch.answer(why === "unclear");
        batch.move(+1);
      } else if (why !== "dropped") {
        return why;
      }
    }
    return "end";
  }

  #send(batch) {
    for (const [segmentId, answer] of batch.takeAnswers()) {
      // The next flush fails in the same way, and reports it.
      this.#outbox.add(segmentId, answer).catch(() => desk.leave("failed"));
    }
  }

  async #timeSegment(batch) {
    const { segment, entry } = batch;
    const earlier = entry.seconds;
    const stopwatch = new Stopwatch();
    const note = () => {
      batch.note(segment, desk.typed(), earlier + stopwatch.seconds);
      totals.showBatch(batch);
    };
    const left = desk.present(segment, {
      ...batch.open(),
      place: settings.alone ? `at ${totals.clock(segment.start)}` : `Segment ${batch.index + 1}`,
      upcoming: batch.upcoming,
      canGoBack: batch.index > 0,
      onSound: () => stopwatch.touch(),
    });
    note();
    const why = await keepNoting(() => (stopwatch.idle ? desk.leave("idle") : note()), left);
    stopwatch.stop();
    // The other tab has taken over what is stored.
    if (why !== "elsewhere") note();
    return why;
  }

  async #rest(why) {
    // Only to refresh the earnings. A failure shows when the worker carries on.
    api.me().then(totals.showEarnings, () => {});
    if ((await ask(why === "pause" ? "break" : why)) === "other") await this.#stop();
  }

  /** Send every revision and give the batch back. A segment that is begun but not answered stays on the device. */
  async #stop() {
    // Read afresh, since another tab may have gone on from here.
    const offer = await this.#begunOffer();
    const batch = offer && new Batch(this.#workerId, offer);
    this.#batch = null;
    batch?.acceptRevisions();
    if (batch) this.#send(batch);
    await this.#outbox.flush();
    if (batch) await api.giveBack(offer.id);
    const { stint } = await this.standing();
    for (const note of document.querySelectorAll(".unfinished")) note.hidden = !batch?.isEdited;
    if ((await ask(stint ? "stint-break" : "stopped")) === "go") return;
    batch?.forget();
    await api.leaveStint();
  }
}
