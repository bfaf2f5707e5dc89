"""Choose a clip's edges and cut it from a decoded recording. This runs in requests, so it needs no PyAV."""

import io
import math
import wave
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from dispatcher.audio import SAMPLE_RATE

HEADER_BYTES = 44
MIN_PAD_SECONDS = 0.3  # word times are loose
MAX_PAD_SECONDS = 2.0
USUAL_PAD_SECONDS = 1.0  # where nothing marks the end of the phrase
PAUSE_SECONDS = 0.25
# More than two voices say in MAX_PAD_SECONDS, with room for words that are out of order.
NEARBY_WORDS = 32


def cut(
    read: Callable[[int, int], bytes],
    duration: float,
    start: float,
    end: float,
    silenced: Sequence[tuple[float, float]] = (),
) -> bytes:
    """A WAV clip of a file that `decode` wrote, clamped to it. All times are the recording's seconds.

    `read` gives a range of the file's bytes, and is called once.
    """
    first, samples = samples_between(read, duration, start, end)
    last = first + len(samples)

    for since, until in silenced:
        # Rounded outwards, so that no part of a withheld range is heard.
        low = math.floor(_clamp(since * SAMPLE_RATE, first, last))
        high = math.ceil(_clamp(until * SAMPLE_RATE, first, last))
        samples[low - first : high - first] = 0

    clip = io.BytesIO()
    with wave.open(clip, "wb") as writer:
        writer.setparams((1, 2, SAMPLE_RATE, len(samples), "NONE", ""))
        writer.writeframes(samples.tobytes())
    return clip.getvalue()


def samples_between(
    read: Callable[[int, int], bytes], duration: float, start: float, end: float
) -> tuple[int, NDArray[np.int16]]:
    """The number of the first sample, and the samples."""
    length = round(duration * SAMPLE_RATE)
    first = round(_clamp(start * SAMPLE_RATE, 0, length))
    last = round(_clamp(end * SAMPLE_RATE, first, length))
    return first, np.frombuffer(read(HEADER_BYTES + 2 * first, HEADER_BYTES + 2 * last), "<i2").astype(np.int16)


def padded(word_start: NDArray, word_end: NDArray, start: float, end: float, duration: float) -> tuple[float, float]:
    """The span from `start` to `end`, padded out to its phrase and kept within the recording."""
    start, end = float(start), float(end)
    # Looking back from the start is looking forward with time reversed.
    before = _pad((start - until, start - since) for since, until in _near(word_start, word_end, start))
    after = _pad((since - end, until - end) for since, until in _near(word_start, word_end, end))
    return _clamp(start - before, 0.0, duration), _clamp(end + after, 0.0, duration)


def _near(word_start: NDArray, word_end: NDArray, time: float) -> Iterable[tuple[float, float]]:
    # np.searchsorted would first copy the whole array, unless it were contiguous float64.
    index = bisect_left(word_start, time)
    nearby = slice(max(index - NEARBY_WORDS, 0), index + NEARBY_WORDS)
    return zip(word_start[nearby].tolist(), word_end[nearby].tolist(), strict=True)


def _pad(words: Iterable[tuple[float, float]]) -> float:
    """How far to play past an edge, given the spans of the words around it in seconds from that edge."""
    boundaries = []
    quiet_from = -math.inf  # when every voice so far has stopped
    for since, until in [*sorted(word for word in words if word[1] > -PAUSE_SECONDS), (math.inf, math.inf)]:
        if quiet_from > MAX_PAD_SECONDS:
            break
        gap = since - quiet_from
        if gap >= PAUSE_SECONDS and since >= PAUSE_SECONDS:
            inside = quiet_from + min(gap / 2, MIN_PAD_SECONDS)
            return min(max(inside, MIN_PAD_SECONDS), since, MAX_PAD_SECONDS)
        if gap > -0.01 and quiet_from >= MIN_PAD_SECONDS:  # words that touch may overlap by rounding
            boundaries.append((round(gap, 1), min(quiet_from + gap / 2, MAX_PAD_SECONDS)))
        quiet_from = max(quiet_from, until)
    if not boundaries:
        return USUAL_PAD_SECONDS
    _, pad = max(boundaries, key=lambda boundary: (boundary[0], -abs(boundary[1] - USUAL_PAD_SECONDS)))
    return pad


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
