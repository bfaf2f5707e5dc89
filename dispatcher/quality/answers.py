"""What weighing and learning know of the answers about a recording."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Verdict(NamedTuple):
    """What a worker did with a change that was in the line that they were shown."""

    change_id: int | None
    """None for the worker's own earlier words."""
    kept: bool | None
    """False if they typed the draft's words again, and None if they typed a third thing."""
    first_slot: int
    end_slot: int


class Heard(NamedTuple):
    """An answer, with the segment that it is about."""

    recording_id: str
    first_slot: int
    end_slot: int
    start: float | None
    end: float | None
    """If it is about a part of a gap: which, as a change gives it."""
    id: int
    worker_id: str
    unclear: bool
    implausible: bool
    misheard: bool
    falls_short: bool
    verdicts: Sequence[Sequence[Any]]
    """Each has the fields of a Verdict."""
    created_at: float
    reason: str

    # Only the project's job reads the rest.
    reopened: bool = False
    doubt: NDArray[np.float64] = np.zeros(0)
    prior_doubt: NDArray[np.float64] = np.zeros(0)
    first_claimed: int = 0
    end_claimed: int = 0
    segment_id: str = ""
    slot_errors: NDArray[np.float64] = np.zeros(0)
    coherence: float = 0.0
    state: str = ""
    """Its batch's."""

    @property
    def is_void(self) -> bool:
        """Whether it says nothing of what its slots hold."""
        return self.unclear or self.implausible or self.misheard
