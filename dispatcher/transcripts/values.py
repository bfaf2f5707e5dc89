"""Columns of a file's values as times, scores and labels, or a refusal that says where they are wrong."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dispatcher.errors import Invalid
from dispatcher.transcripts import tokens
from dispatcher.transcripts.raw import MAX_HOURS, number, quoted

Place = Callable[[int], str]

# Aligners put a first word slightly before zero. Anything earlier is not a time in this recording.
_EARLIEST_SECONDS = -1
_MAX_LABEL_CHARACTERS = 200


def texts(values: list[Any]) -> list[str]:
    if set(map(type, values)) <= {str}:
        return values
    for index, value in enumerate(values):
        if type(value) not in (str, int, float):
            raise Invalid(f"word {index + 1}: its text is {'missing' if value is None else quoted(value)}")
    return [str(value) for value in values]


def seconds(values: Sequence[Any], ticks_per_second: float, place: Place) -> NDArray[np.float64]:
    """NaN where there is no time."""
    times = _numbers(values, place) / ticks_per_second
    wrong = np.flatnonzero((times < _EARLIEST_SECONDS) | (times > MAX_HOURS * 3600))
    if len(wrong):
        time = times[wrong[0]]
        raise Invalid(f"{place(int(wrong[0]))}: the time {time:g} s is not between 0 and {MAX_HOURS:,} hours")
    return np.maximum(times, 0)


def probabilities(values: Sequence[Any], place: Place) -> NDArray[np.float64]:
    """Scores from 0 to 1, whether they came as that, as logarithms or as percentages. All zero is unset."""
    scores = _numbers(values, place)
    known = scores[np.isfinite(scores)]
    if not known.any():
        return np.full(len(scores), np.nan)
    if np.count_nonzero(known < 0) > np.count_nonzero(known > 0):
        return np.exp(np.minimum(scores, 0))
    if 2 * np.count_nonzero(known > 1.5) > len(known):
        scores /= 100
    return np.where(scores < 0, np.nan, np.minimum(scores, 1))


def label(value: Any) -> str | None:
    """A name on one line, or None."""
    if not isinstance(value, str | int | float):
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return " ".join(tokens.clean(str(value)).split())[:_MAX_LABEL_CHARACTERS].strip() or None


def _numbers(values: Sequence[Any], place: Place) -> NDArray[np.float64]:
    try:
        return np.fromiter(values, dtype=np.float64, count=len(values))
    except (TypeError, ValueError, OverflowError):
        numbers = np.empty(len(values))
    for index, value in enumerate(values):
        try:
            numbers[index] = number(value)
        except Invalid as error:
            raise Invalid(f"{place(index)}: {error}") from None
    return numbers
