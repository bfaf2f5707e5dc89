"""The utility of a slot: how many errors a careful listener would remove there."""

import numpy as np
from numpy.typing import NDArray

UNKNOWN_CONFIDENCE = 0.9
# Recognisers are wrong about some of the words that they are sure of, and drop words beside them.
SURE_WORD_ERRORS = 0.04
MISSED_WORDS_PER_SECOND = 0.15
# Past this length a pause is far more often silence or music than missed speech.
LONGEST_SUSPECT_PAUSE_SECONDS = 3.0


def known_confidence(word: NDArray[np.float64], segment: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each word's own confidence, else that of the recogniser's segment, else a constant."""
    return np.nan_to_num(np.where(np.isnan(word), segment, word), nan=UNKNOWN_CONFIDENCE)


def in_words(confidence: NDArray[np.float64]) -> NDArray[np.float64]:
    return SURE_WORD_ERRORS + (1 - SURE_WORD_ERRORS) * (1 - confidence)


def in_gaps(seconds: NDArray[np.float64]) -> NDArray[np.float64]:
    return MISSED_WORDS_PER_SECOND * np.minimum(seconds, LONGEST_SUSPECT_PAUSE_SECONDS)
