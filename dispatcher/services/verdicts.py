"""What a worker did with the machines' changes that a segment's text came with."""

from typing import Any, NamedTuple

from dispatcher.store.tables import Segment
from dispatcher.transcripts import changes, normalising
from dispatcher.transcripts.changes import Change
from dispatcher.transcripts.transcript import Transcript


class Sorted(NamedTuple):
    own: list[Change]
    """The changes that owe nothing to a machine."""
    restyled: list[Change]
    """A machine's words, in the worker's case or punctuation."""
    verdicts: list[list[Any]]
    """For each given change: its id, whether it was kept (None if a third thing was typed), and its slots."""


def sort(draft: Transcript, segment: Segment, found: list[Change]) -> Sorted:
    """`found` is all that an answer changes in the draft."""
    if not segment.applied:
        return Sorted(found, [], [])

    def worded(among: list[Change]) -> list[Change]:
        return [c for c in among if _said(c.text) != _said(draft.text(c.first_slot // 2, c.end_slot // 2))]

    # Read as an answer, so that it is cut into changes in the same way.
    words = segment.first_word, segment.end_word
    given = changes.changes_from_answer(draft, segment.first_slot, segment.end_slot, segment.text, context=words)
    kept = [change for change in found if _plain(change) in given and not worded([change])]
    verdicts = []
    for key, first, end, _ in segment.applied:
        # A word that is added or dropped beside its twin may be found on the other side of that.
        theirs = worded(_over(given, first, end)) or worded(_over(given, first - 2, end + 2))
        first, end = min([first, *(c.first_slot for c in theirs)]), max([end, *(c.end_slot for c in theirs)])
        typed = worded(_over(found, first, end))
        same = list(map(_identity, typed)) == list(map(_identity, theirs))
        kept += typed * same
        verdicts.append([key, same if same or not typed else None, first, end])
    restyled = [change for change in found if change in kept and _plain(change) not in given]
    return Sorted([change for change in found if change not in kept], restyled, verdicts)


def _plain(change: Change) -> Change:
    return Change(change.first_slot, change.end_slot, change.text)


def _said(text: str) -> list[str]:
    return normalising.spoken(text)[1]


def _identity(change: Change) -> tuple[int, int, list[str]]:
    return change.first_slot, change.end_slot, _said(change.text)


def _over(among: list[Change], first_slot: int, end_slot: int) -> list[Change]:
    return [change for change in among if change.first_slot < end_slot and first_slot < change.end_slot]
