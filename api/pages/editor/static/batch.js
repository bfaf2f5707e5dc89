// A worker's place in a batch, with what they have typed and the time spent. It survives a reload, and its lease.

import { editsOf, lineOf, withEdits } from "./line.js";
import { load, save } from "./storage.js";

// Once a lease has ended, a segment may be somebody else's. It is still finished if it has had this much time.
const WORTH_FINISHING_SECONDS = 5;

const keyFor = (workerId) => `batch:${workerId}`;

/** A line with no words still needs one for its typing to belong to. */
const wordsOf = ({ id, words }) => (words.length ? words : [{ key: id, text: "", part: "text", start: 0, end: 0 }]);
const isEdited = (entry) => Object.keys(entry?.typing ?? {}).length > 0;

/**
 * Lines overlap, so the batch has one set of accepted edits, each `by` the segment in which it was last typed. Every
 * line and every answer is a view of those, and an answer is sent again whenever its view changes.
 *
 * Each segment has an entry with its `seconds`, any `typing` that is not accepted yet, and the answer that was `sent`.
 */
export class Batch {
  #key;
  #index;
  #entries;
  #edits;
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
    this.#entries = kept?.entries ?? {};
    this.#edits = kept?.edits ?? {};
    for (const segment of offer.segments) this.#take(segment);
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

  /** Whether the segment in hand has typing that is not accepted. */
  get isEdited() {
    return isEdited(this.entry);
  }

  get isOpen() {
    return (this.offer.state ?? "open") === "open";
  }

  /** The segment to work on, or null at the end. Once the time or the lease is up, only one already begun is offered. */
  get segment() {
    if (!this.entry) return null;
    const { seconds, sent } = this.entry;
    const inTime = this.seconds < this.offer.seconds || seconds > 0;
    const offered = this.isOpen ? inTime : sent || this.isEdited || seconds >= WORTH_FINISHING_SECONDS;
    return offered ? this.offer.segments[this.#index] : null;
  }

  get upcoming() {
    return this.offer.segments.slice(this.#index + 1);
  }

  get seconds() {
    return Object.values(this.#entries).reduce((sum, entry) => sum + entry.seconds, 0);
  }

  get answered() {
    return this.offer.segments.filter(({ id }) => this.#entries[id].sent).length;
  }

  /** From 0 to 1. A batch ends with its time or its segments, whichever comes first. */
  get progress() {
    return Math.max(this.seconds / this.offer.seconds, this.answered / (this.offer.segments.length || 1));
  }

  get #firstUnanswered() {
    return this.offer.segments.findIndex(({ id }) => !this.#entries[id].sent);
  }

  /** This segment's words with the worker's other answers in them, and the line that they have made of those. */
  open() {
    const { segment, entry } = this;
    const line = lineOf(withEdits(wordsOf(segment), { ...this.#edits, ...entry.typing }));
    return { words: this.#shown(segment), line };
  }

  note(segment, line, seconds) {
    const typing = editsOf(wordsOf(segment), this.#edits, line);
    Object.assign(this.#entries[segment.id], { typing, seconds: Math.round(1000 * seconds) / 1000 });
    this.#save();
  }

  /** Accept the typing of the segment in hand, or give it up as `unclear`. */
  answer(unclear) {
    this.#accept(this.segment, unclear);
  }

  /** Accept the typing in segments that were answered before, and move on to the first that is not. */
  acceptRevisions() {
    for (const segment of this.offer.segments) {
      const entry = this.#entries[segment.id];
      if (entry.sent && isEdited(entry)) this.#accept(segment, false);
    }
    this.move(this.#firstUnanswered - this.#index);
  }

  /** The ids and answers that differ from what was last sent, beginning with the one that was just accepted. */
  takeAnswers() {
    const isResent = ([, entry]) => entry.sent?.seconds !== undefined;
    const entries = Object.entries(this.#entries).sort((one, other) => isResent(one) - isResent(other));
    const due = entries.flatMap(([id, entry]) => {
      const answer = this.#answerOf(this.offer.segments.find((segment) => segment.id === id), entry);
      if (!answer || Object.entries(answer).every(([field, value]) => entry.sent?.[field] === value)) return [];
      return [[id, (entry.sent = answer)]];
    });
    this.#save();
    return due;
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

  /** The server is ahead of what is stored here if the worker has been on another device. */
  #take(segment) {
    const { id, answer } = segment;
    const entry = (this.#entries[id] ??= { seconds: 0 });
    if (!answer || (entry.sent && entry.seconds >= answer.seconds)) return;
    const [words, { line, shown, seconds, unclear }] = [wordsOf(segment), answer];
    entry.typing = editsOf(words, editsOf(words, {}, shown), line);
    this.#accept(segment, unclear);
    Object.assign(entry, { seconds, sent: { line, shown, seconds, unclear } });
  }

  #accept(segment, unclear) {
    const { id } = segment;
    const entry = this.#entries[id];
    if (unclear) this.#edits = this.#editsBeside(id);
    else {
      Object.assign(this.#edits, entry.typing);
      // Edits that touch go into one answer, so that the server finds the same changes in every line that has them.
      const keys = wordsOf(segment).map(({ key }) => key);
      for (const key of Object.keys(entry.typing ?? {})) {
        let [first, last] = [keys.indexOf(key), keys.indexOf(key)];
        while (keys[first - 1] in this.#edits) first -= 1;
        while (keys[last + 1] in this.#edits) last += 1;
        // One that reaches the end of the line may go on beyond it.
        const own = first > 0 && last < keys.length - 1 ? keys.slice(first, last + 1) : [key];
        for (const each of own) this.#edits[each] = { ...this.#edits[each], by: id };
      }
    }
    Object.assign(entry, { typing: {}, sent: { unclear } });
  }

  #answerOf(segment, { sent, seconds }) {
    // The time on a segment that has been withheld or deleted is still to be paid.
    if (!segment) return seconds > (sent?.seconds ?? 0) && (sent?.line === undefined ? { seconds, unclear: true } : { ...sent, seconds });
    if (!sent || sent.unclear) return sent && { seconds, unclear: true };
    return { line: lineOf(withEdits(wordsOf(segment), this.#edits)), shown: lineOf(this.#shown(segment)), seconds };
  }

  #shown(segment) {
    return withEdits(wordsOf(segment), this.#editsBeside(segment.id));
  }

  #editsBeside(id) {
    return Object.fromEntries(Object.entries(this.#edits).filter(([, edit]) => edit.by !== id));
  }

  #save() {
    const { id, segments } = this.offer;
    save(this.#key, { id, at: segments[this.#index]?.id, entries: this.#entries, edits: this.#edits });
  }
}
