// Time outside batches. It is stored as it passes, so that a reload loses none, until the server has it.

import * as api from "./api.js";
import { settings } from "./page.js";
import { SIGNS_OF_READING, Stopwatch, keepNoting } from "./stopwatch.js";
import { load, save } from "./storage.js";

const KEY = `unreported:${settings.code}`;

export function addTime(kind, seconds) {
  const unreported = load(KEY) ?? {};
  save(KEY, { ...unreported, [kind]: Math.max((unreported[kind] ?? 0) + seconds, 0) });
}

/** Resolves to what `task` does, and adds the active seconds that it takes. */
export async function timed(kind, task) {
  const stopwatch = new Stopwatch(SIGNS_OF_READING);
  let added = 0;
  const note = () => {
    const { seconds } = stopwatch;
    addTime(kind, seconds - added);
    added = seconds;
  };
  try {
    return await keepNoting(note, task);
  } finally {
    stopwatch.stop();
    note();
  }
}

/** Resolves to the worker's standing with the stored time in it. */
export async function reportTime(standing) {
  const unreported = Object.entries(load(KEY) ?? {});
  if (!unreported.length || settings.alone) return standing;
  const totals = unreported.map(([kind, seconds]) => [kind, standing.extra_time[kind] + seconds]);
  const reported = await api.reportTime(Object.fromEntries(totals));
  save(KEY, null);
  return reported;
}
