"""The requester's decisions. Each is a yes or a no to some words at some place, whoever proposes them, now or later.

A decision is stored on the change that it was made about, and an edit is a yes to its own words.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from dispatcher.transcripts import normalising
from dispatcher.transcripts.changes import HELD, MACHINES, OVERRULED, UNDONE, Change, Nearby, Source, overlap
from dispatcher.transcripts.transcript import Transcript

REACH_SLOTS = 16
"""A word that is added or dropped among its repetitions can be found this far from where somebody else put it."""
_POSSESSIVE = re.compile(r"['’]s\b")


def decided(draft: Transcript, changes: Sequence[Change]) -> Iterator[tuple[Change, bool]]:
    """Each change as the latest decision on its words has it, and whether it holds words that were rejected.

    Of the changes with accepted words, the one that was decided on stands for all, and the rest are overruled.
    """
    decisions = Nearby(change for change in changes if change.decision is not None)
    for change in changes:
        near = list(decisions.over(Change(change.first_slot - REACH_SLOTS, change.end_slot + REACH_SLOTS, "")))
        if latest := max((other for other in near if are_same(draft, change, other)), key=_order, default=None):
            status = UNDONE if latest.undone else HELD if latest.id == change.id else OVERRULED
            yield replace(change, approved=not latest.undone, undone=latest.undone, status=status), False
        else:
            yield change, any(_holds_rejected(draft, change, other) for other in near if _still_no(draft, other, near))


def are_same(draft: Transcript, one: Change, other: Change) -> bool:
    """Whether a change makes the same words as the `other`, which has been decided on.

    Case and punctuation count where one of them changes nothing else, and in what the requester has typed.
    """
    if one.id == other.id:
        return True
    if not (overlap(one, other) or _may_be_shifted(one, other)):
        return False
    first, end = min(one.first_word, other.first_word), max(one.end_word, other.end_word)
    old = draft.text(first, end).split()
    a, b = (f"{draft.text(first, c.first_word)} {c.text} {draft.text(c.end_word, end)}" for c in (one, other))
    if a.split() == b.split():
        # Two edits that each bring back the draft's words are about their own places.
        return a.split() != old or (one.first_slot, one.end_slot) == (other.first_slot, other.end_slot)
    is_loose = other.source != Source.REQUESTER and all(_rewords(draft, change) for change in (one, other))
    return is_loose and not normalising.errors_between(a, b)


def builds_on(draft: Transcript, later: Change, earlier: Change) -> bool:
    """Whether the requester made a change inside an earlier one, whose words it so keeps in the transcript."""
    if later.source != Source.REQUESTER or later.id <= earlier.id or not overlap(later, earlier):
        return False
    old, first, second = (set(_said(text)) for text in (_draft_text(draft, later), earlier.text, later.text))
    # A name only respells what stood there. An edit of somebody else's words makes them the requester's own.
    return bool(later.name_id or (earlier.source == Source.REQUESTER and first & second - old))


def _may_be_shifted(change: Change, decided_on: Change) -> bool:
    """Whether two changes may add or drop the same one of some repeated words, each at another place among them."""
    # The requester had the transcript before them, so an edit that repeats a change there is meant as one more.
    is_one_more = change.source == Source.REQUESTER or (
        decided_on.source == Source.REQUESTER and change.id < decided_on.id
    )
    return not (is_one_more or change.is_part or decided_on.is_part) and _growth(change) == _growth(decided_on) != 0


def _order(change: Change) -> tuple[int, int]:
    return change.decision or 0, change.id


def _still_no(draft: Transcript, decision: Change, near: Sequence[Change]) -> bool:
    later = (other for other in near if _order(other) > _order(decision))
    return decision.undone and not any(are_same(draft, decision, other) for other in later)


def _holds_rejected(draft: Transcript, change: Change, rejected: Change) -> bool:
    """Whether a change has the rejected words at their place, among others."""
    # Taking one's own words back brings back what people had typed there before.
    if rejected.source == Source.REQUESTER and change.source not in MACHINES:
        return False
    # An added word can also come as part of a change to its neighbour.
    touches = change.first_word <= rejected.end_word and rejected.first_word <= change.end_word and not change.is_part
    if not (overlap(change, rejected) or (touches and min(_growth(change), _growth(rejected)) > 0)):
        return False
    refused, words = (" ".join(_said(_POSSESSIVE.sub("", c.text))) for c in (rejected, change))
    return _rewords(draft, rejected) and f" {refused} " in f" {words} "


def _rewords(draft: Transcript, change: Change) -> bool:
    return bool(normalising.errors_between(_draft_text(draft, change), change.text))


def _growth(change: Change) -> int:
    return len(change.text.split()) - (change.end_word - change.first_word)


def _draft_text(draft: Transcript, change: Change) -> str:
    return draft.text(change.first_word, change.end_word)


def _said(text: str) -> list[str]:
    return normalising.spoken(text)[1]
