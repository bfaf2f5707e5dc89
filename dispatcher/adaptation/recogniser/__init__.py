"""The optional recogniser, on faster-whisper. Only `model.load` imports that, so the rest works without it.

Each task is a generator of steps. Given the steps that it has made so far, it carries on after them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Audio(NamedTuple):
    seconds: float
    between: Callable[[float, float], NDArray[np.float32]]
    """The 16 kHz samples from one time to another."""


class Step(NamedTuple):
    reached: float
    """How many seconds of the recording are done."""
    found: Any
    """Plain data, which JSON can hold."""
