"""The words of one recording, as parallel arrays."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dispatcher.transcripts import tokens


@dataclass(frozen=True)
class Cue:
    """A subtitle as it came in."""

    start: float
    end: float
    markup: str
    """Its lines, with their tags and speaker labels, in the dialect of its file."""
    dialect: str
    """`srt` or `vtt`."""
    settings: str = ""
    """What followed the times, such as a position on the screen."""
    lead: str = ""
    """The WebVTT comments and identifier before the times, with their line breaks."""
    header: str = ""
    """In the first cue of a WebVTT file: the file's header and opening comments."""


def _unset() -> NDArray[Any]:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class Transcript:
    """A draft, or a draft with changes applied.

    n words make 2n + 1 slots: slot 2i is the gap before word i, and slot 2i + 1 is word i.
    No word is empty or holds a space. One speaker's words are in order and do not overlap; two speakers' may.
    Every array has one value per word, and those left out get their defaults.
    """

    name: str
    words: list[str]
    start: NDArray[np.float64]
    end: NDArray[np.float64]
    confidence: NDArray[np.float64]
    """NaN where the recogniser gave none."""
    speaker: NDArray[np.int32]
    """An index into `speakers`, or -1."""
    speakers: list[str]
    segment_confidence: NDArray[np.float64] = field(default_factory=_unset)
    """The score of the recogniser's segment or phrase around the word, from 0 to 1, or NaN."""
    audible_start: NDArray[np.float64] = field(default_factory=_unset)
    audible_end: NDArray[np.float64] = field(default_factory=_unset)
    """The span that surely holds the word: wider than `start` to `end` where those are estimates."""
    joined: NDArray[np.bool_] = field(default_factory=_unset)
    """True where no space is written before the word."""
    cue: NDArray[np.int32] = field(default_factory=_unset)
    """An index into `cues`, or -1."""
    cues: list[Cue] = field(default_factory=list)
    language: str | None = None
    """As the recogniser named it: "en", "en-US" and "english" all occur."""

    def __post_init__(self) -> None:
        count = len(self.words)
        defaults = {
            "segment_confidence": lambda: np.full(count, np.nan),
            "audible_start": lambda: self.start,
            "audible_end": lambda: self.end,
            "joined": lambda: np.array(tokens.usual_joins(self.words), dtype=bool),
            "cue": lambda: np.full(count, -1, dtype=np.int32),
        }
        for name, make in defaults.items():
            if not len(getattr(self, name)):
                object.__setattr__(self, name, make())

    def __len__(self) -> int:
        return len(self.words)

    @property
    def is_timed(self) -> NDArray[np.bool_]:
        """For each word, whether its times are its own, and not a share of a cue's or a segment's."""
        return np.asarray((self.audible_start == self.start) & (self.audible_end == self.end))

    def text(self, first_word: int = 0, end_word: int | None = None) -> str:
        """The words of a half-open range, as they are written."""
        return tokens.join(self.words[first_word:end_word], self.joined[first_word:end_word].tolist())

    def speaker_name(self, word: int) -> str | None:
        """Who said a word, for people to read: "Speaker 2" where the recogniser wrote only "2"."""
        if self.speaker[word] < 0:
            return None
        label = self.speakers[self.speaker[word]]
        return f"Speaker {label}" if label.isdigit() else label


WORD_ARRAYS = (
    "start",
    "end",
    "confidence",
    "speaker",
    "segment_confidence",
    "audible_start",
    "audible_end",
    "joined",
    "cue",
)


def arrays_at(transcript: Transcript, indices: NDArray[np.intp]) -> dict[str, Any]:
    """Copies of all the per-word arrays, holding the words at `indices`."""
    return {name: getattr(transcript, name)[indices] for name in WORD_ARRAYS}


def shifted(transcript: Transcript, seconds: float) -> Transcript:
    """The words on another clock, on which they can lie before 0. Cues keep their own times."""
    if not seconds:
        return transcript
    names = "start", "end", "audible_start", "audible_end"
    return replace(transcript, **{name: (getattr(transcript, name) + seconds).round(3) for name in names})
