"""How long a batch is, how much it reserves, and when its lease runs out."""

from typing import NamedTuple

from dispatcher.store.tables import Batch, Project

GRACE_SECONDS = 60.0
"""Reserved beyond a batch's length, for the segment that is under way when the time is up."""
SHARE_OF_FREE_BUDGET = 0.25
SHRINKS_TO_SECONDS = 20.0
SHORTEST_BATCH_SECONDS = 5.0
FULL_BATCHES_AT_FIRST = 8
CROWD_BATCH_SECONDS = 50.0
# A budget's last minute cannot give the full grace. It is used only where it is a real part of the budget.
LEFTOVER_SHARE = 0.02
LEFTOVER_SECONDS = 15.0

UNTOUCHED_SECONDS = 60.0
IDLE_SECONDS = 900.0
LONGEST_EXTENSION_SECONDS = 3600.0


class TimeBox(NamedTuple):
    seconds: float
    reservation_ms: int
    longest_segment_seconds: float = float("inf")

    def fits_in(self, other: "TimeBox") -> bool:
        return all(own <= most for own, most in zip(self, other, strict=True))


def next_box(project: Project, aside_ms: int = 0) -> TimeBox | None:
    """None when the free budget, less what must be left `aside`, allows no batch."""
    free_ms = project.free_ms - aside_ms
    free = free_ms / 1000
    if free >= GRACE_SECONDS + SHORTEST_BATCH_SECONDS:
        share = max(SHARE_OF_FREE_BUDGET * free, SHRINKS_TO_SECONDS)
        seconds = int(min(_longest_seconds(project), share, free - GRACE_SECONDS))
        return TimeBox(seconds, int(1000 * (seconds + GRACE_SECONDS)))
    if project.reserved_ms or free < max(LEFTOVER_SECONDS, LEFTOVER_SHARE * project.budget_seconds):
        return None
    return _last_box(project.batch_seconds, free_ms)


def stint_box(project: Project, held_ms: int, left_ms: int) -> TimeBox | None:
    """For a worker who has `left_ms` of a stint to go, and draws on what it holds before the free budget."""
    seconds, available_ms = min(_longest_seconds(project), left_ms / 1000), held_ms + project.free_ms
    with_grace = min(seconds, available_ms / 1000 - GRACE_SECONDS)
    if with_grace >= min(seconds, SHORTEST_BATCH_SECONDS):
        return TimeBox(with_grace, round(1000 * (with_grace + GRACE_SECONDS)))
    return _last_box(seconds, available_ms) if available_ms >= 1000 * LEFTOVER_SECONDS else None


def _longest_seconds(project: Project) -> float:
    """Shorter while a crowd holds more than has been done, since all that it holds was chosen before its answers."""
    allowed_ms = project.spent_ms + FULL_BATCHES_AT_FIRST * 1000 * (project.batch_seconds + GRACE_SECONDS)
    shrunk = int(project.batch_seconds * allowed_ms / max(project.leased_ms, 1))
    return min(project.batch_seconds, max(shrunk, CROWD_BATCH_SECONDS))


def _last_box(most_seconds: float, available_ms: int) -> TimeBox:
    available = available_ms / 1000
    seconds = int(min(most_seconds, SHARE_OF_FREE_BUDGET * available))
    # Only segments that would still fit if they took half as long again as predicted.
    return TimeBox(seconds, available_ms, (available - seconds) / 1.5)


def first_expiry(box: TimeBox, now: float) -> float:
    """A lease that gets no answer ends soon after its time could have been used up."""
    return now + box.reservation_ms / 1000 + UNTOUCHED_SECONDS


def expiry_after_answer(batch: Batch, now: float) -> float:
    latest = batch.created_at + batch.reserved_seconds + LONGEST_EXTENSION_SECONDS
    return max(batch.expires_at, min(now + IDLE_SECONDS, latest))
