// A worker's place in a batch, with what they have typed and the time spent. It survives a reload, and its lease.

import { carried, editsIn, wordsOf } from "./line.js";
import { load, save } from "./storage.js";

// Once a lease has ended, a segment may be somebody else's. It is still finished if it has had this much time.
const WORTH_FINISHING_SECONDS = 5;

const keyFor = (workerId) => `batch:${workerId}`;

/**
 * Each segment has an entry, with its `seconds`, the line that was `shown` and the `line` made of it. An entry is
 * `edited` while it has typing that is not accepted. Once answered, it has what was `sent`, and the `edits` in that.
 */
export class Batch {
  #key;
  #index;
  #entries = {};
  #words;
  /** The lease ended while this page was at work on it. */
  lost = false;

  /** Of the batch that this browser was last at work on, in any tab. */
  static storedId = (workerId) => load(keyFor(workerId))?.id;

  constructor(workerId, offer) {
    this.offer = offer;
    this.#key = keyFor(workerId);
    const stored = load(this.#key);
    const kept = stored?.id === offer.id ? stored : null;
    // By id, since a segment that the requester withholds drops out of a batch.
    for (const segment of offer.segments) this.#entries[segment.id] = entryFor(segment, kept?.entries[segment.id]);
    const place = offer.segments.findIndex(({ id }) => id === kept?.at);
    this.#index = place >= 0 ? place : this.#firstUnanswered;
    this.answeredAtFirst = offer.segments.filter(({ answer }) => answer).length;
  }

  get index() {
    return this.#index;
  }

  get entry() {
    return this.#entries[this.offer.segments[this.#index]?.id];
  }

  get isOpen() {
    return (this.offer.state ?? "open") === "open";
  }

  /** The segment to work on, or null at the end. Once the time or the lease is up, only one already begun is offered. */
  get segment() {
    if (!this.entry) return null;
    const { seconds, sent, edited } = this.entry;
    const inTime = this.seconds < this.offer.seconds || seconds > 0;
    const offered = this.isOpen ? inTime : sent || edited || seconds >= WORTH_FINISHING_SECONDS;
    return offered ? this.offer.segments[this.#index] : null;
  }

  get upcoming() {
    return this.offer.segments.slice(this.#index + 1);
  }

  get seconds() {
    return Object.values(this.#entries).reduce((sum, entry) => sum + entry.seconds, 0);
  }

  get answered() {
    return Object.values(this.#entries).filter((entry) => entry.sent).length;
  }

  /** From 0 to 1. A batch ends with its time or its segments, whichever comes first. */
  get progress() {
    return Math.max(this.seconds / this.offer.seconds, this.answered / this.offer.segments.length);
  }

  get #firstUnanswered() {
    return this.offer.segments.findIndex(({ id }) => !this.#entries[id].sent);
  }

  /** This segment's words and line, with the worker's other answers in them. Of two to one word, the later holds. */
  open() {
    const others = Object.values(this.#entries).filter((entry) => entry.edits && entry !== this.entry);
    const edits = Object.assign({}, ...others.sort((a, b) => a.sent.at - b.sent.at).map((entry) => entry.edits));
    const { words, shown, line } = carried(this.segment.words, edits, this.entry);
    Object.assign(this.entry, { shown, line });
    this.#words = words;
    return { words, line };
  }

  note(entry, line, seconds) {
    entry.edited ||= line !== entry.line;
    Object.assign(entry, { line, seconds: Math.round(1000 * seconds) / 1000 });
    this.#save();
  }

  /** Mark the open segment as answered, and give what to send. */
  answer(unclear) {
    return this.#answer(this.entry, this.#words, unclear);
  }

  /** The ids and answers of segments that have had more typing or time since they were answered. */
  takeRevisions() {
    const revisions = this.offer.segments.flatMap(({ id, words }) => {
      const entry = this.#entries[id];
      if (!entry.sent || !(entry.edited || entry.seconds > entry.sent.seconds)) return [];
      return [[id, this.#answer(entry, wordsOf(words, entry.shown), entry.sent.unclear && !entry.edited)]];
    });
    this.move(this.#firstUnanswered - this.#index);
    return revisions;
  }

  move(step) {
    this.#index += step;
    this.#save();
  }

  /** Take the server's word on the lease, and on the segments that are left and their lines, if it gives them. */
  follow({ state, segments = this.offer.segments }) {
    if (this.isOpen && state !== "open") [this.offer.state, this.lost] = [state, true];
    const left = this.offer.segments.map((old) => {
      const now = segments.find(({ id }) => id === old.id);
      return now && (now.line === old.line ? old : { ...now, answer: old.answer });
    });
    this.#index -= left.filter((segment, index) => index < this.#index && !segment).length;
    this.offer.segments = left.filter(Boolean);
  }

  forget() {
    save(this.#key, null);
  }

  #answer(entry, words, unclear) {
    const { line, shown, seconds } = entry;
    const edits = unclear ? {} : editsIn(words, line);
    Object.assign(entry, { edited: false, sent: { seconds, unclear, at: this.seconds }, edits });
    return unclear ? { seconds, unclear } : { line, shown, seconds };
  }

  #save() {
    const { id, segments } = this.offer;
    save(this.#key, { id, at: segments[this.#index]?.id, entries: this.#entries });
  }
}

/** The server is ahead of what is stored `here` if the worker has been on another device. */
function entryFor({ answer, words }, here = { seconds: 0 }) {
  if (!answer) return here;
  const { line, shown, seconds, unclear } = answer;
  const sent = { seconds, unclear, at: 0 };
  if (here.shown !== undefined && here.seconds >= seconds) return { sent, ...here };
  return unclear ? { seconds, sent } : { line, shown, seconds, sent, edits: editsIn(wordsOf(words, shown), line) };
}
