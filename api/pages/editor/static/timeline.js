// The clip as a line, with the segment as a band on it.

import { byId } from "./page.js";

const line = byId("timeline");
const [band, playhead] = line.children;
let shown = { start: 0, end: 1 };

const percent = (time) => 100 * Math.min(1, Math.max(0, (time - shown.start) / (shown.end - shown.start)));

export function draw(clip, segment, time) {
  shown = clip;
  band.style.left = `${percent(segment.start)}%`;
  band.style.right = `${100 - percent(segment.end)}%`;
  playhead.style.left = `${percent(time)}%`;
}

export function onSeek(seek) {
  line.addEventListener("click", ({ clientX }) => {
    const { left, width } = line.getBoundingClientRect();
    seek(shown.start + ((clientX - left) / width) * (shown.end - shown.start));
  });
}
