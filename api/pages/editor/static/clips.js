// Clips need the worker's token, so they are fetched and played from memory.

import * as api from "./api.js";

const MOST_KEPT = 24;

const fetched = new Map();

/** Resolves to an address that an audio element can play. */
export function clipOf(segment, wide = false) {
  // Only the path: the server may know itself by another name than the browser does.
  const path = new URL(segment.clip_url).pathname + (wide ? "?wide=true" : "");
  const clip = fetched.get(path) ?? api.audio(path).then(URL.createObjectURL);
  fetched.delete(path);
  fetched.set(path, clip);
  clip.catch(() => fetched.delete(path));
  if (fetched.size > MOST_KEPT) {
    const [[oldestPath, oldest]] = fetched;
    fetched.delete(oldestPath);
    oldest.then(URL.revokeObjectURL, () => {});
  }
  return clip;
}
