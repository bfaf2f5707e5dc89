"""A place where a name is said, with enough around it to judge it by."""

from dataclasses import dataclass

from dispatcher.services.names.standing import Standing
from dispatcher.services.overview.review import CONTEXT_WORDS, LEAD_SECONDS, TRAIL_SECONDS


@dataclass(frozen=True)
class Place:
    id: str
    recording_id: str
    recording: str
    has_audio: bool
    start: float
    end: float
    """The seconds to play."""
    before: str
    text: str
    after: str
    spelling: str
    new_text: str | None = None


def id_of(standing: Standing, first: int) -> str:
    """It goes by the draft, so that changes elsewhere do not move it."""
    wording = standing.concordance.wording
    return f"{standing.recording.id}-{wording.slots[first, 0]}-{first - wording.whole_changes(first, first + 1)[0]}"


def at(standing: Standing, first: int, end: int, spelling: str, new_text: str | None = None) -> Place:
    recording, wording = standing.recording, standing.concordance.wording
    return Place(
        id=id_of(standing, first),
        recording_id=recording.id,
        recording=recording.name,
        has_audio=recording.has_audio,
        start=round(max(0.0, float(wording.times[first, 0]) - LEAD_SECONDS), 2),
        end=round(float(wording.times[end - 1, 1]) + TRAIL_SECONDS, 2),
        before=wording.text(first - CONTEXT_WORDS, first),
        text=wording.text(first, end),
        after=wording.text(end, end + CONTEXT_WORDS),
        spelling=spelling,
        new_text=new_text,
    )
