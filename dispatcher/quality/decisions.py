"""The requester's decisions. Each is a yes or a no to some words at some place, whoever proposes them, now or later.

A decision is stored on the change that it was made about, and an edit is a yes to its own words.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from dispatcher.transcripts import normalising
from dispatcher.transcripts.changes import HELD, MACHINES, OVERRULED, UNDONE, Change, Nearby, Source, overlap
from dispatcher.transcripts.transcript import Transcript

REACH_SLOTS = 8
"""A word that is added beside its repetition can lie this far from where somebody else added it."""
_POSSESSIVE = re.compile(r"['’]s\b")


def decided(draft: Transcript, changes: Sequence[Change]) -> Iterator[tuple[Change, bool]]:
    """Each change as the latest decision on its words has it, and whether it holds a rejected change among others.

    Of the changes with accepted words, the one that was decided on stands for all, and the rest are overruled.
    """
    decisions = Nearby(change for change in changes if change.decision is not None)
    for change in changes:
        reach = Change(change.first_slot - REACH_SLOTS, change.end_slot + REACH_SLOTS, "")
        near = [other for other in decisions.over(reach) if _governs(other, change)]
        if latest := max((other for other in near if _are_same(draft, change, other)), key=_order, default=None):
            status = UNDONE if latest.undone else HELD if latest.id == change.id else OVERRULED
            yield replace(change, approved=not latest.undone, undone=latest.undone, status=status), False
        else:
            yield change, any(_holds(draft, change, other) for other in near if _is_still_rejected(draft, other, near))


def builds_on(draft: Transcript, later: Change, earlier: Change) -> bool:
    """Whether the requester made a change inside an earlier one, whose words it so keeps in the transcript."""
    if later.source != Source.REQUESTER or later.id <= earlier.id or not overlap(later, earlier):
        return False
    old, first, second = (set(normalising.said(text)) for text in (_draft_text(draft, later), earlier.text, later.text))
    # A name only respells what stood there. An edit of somebody else's words makes them the requester's own.
    return bool(later.name_id or (earlier.source == Source.REQUESTER and (first & second - old or first == second)))


def _governs(decided_on: Change, change: Change) -> bool:
    """Only the requester can take back their own edit, and that brings back whatever stood there before it."""
    if change.source == Source.REQUESTER:
        return decided_on.id == change.id
    is_taken_back = decided_on.source == Source.REQUESTER and decided_on.undone and not decided_on.withdrawn
    return not is_taken_back or change.id > decided_on.id


def _are_same(draft: Transcript, change: Change, decided_on: Change) -> bool:
    """Whether two changes make the same words. Case and punctuation count only if one of them changes nothing else."""
    if change.id == decided_on.id:
        return True
    if not (overlap(change, decided_on) or _is_added_again(change, decided_on)):
        return False
    first, end = min(change.first_word, decided_on.first_word), max(change.end_word, decided_on.end_word)
    one, other = (
        f"{draft.text(first, c.first_word)} {c.text} {draft.text(c.end_word, end)}" for c in (change, decided_on)
    )
    if one.split() == other.split():
        return True
    return _rewords(draft, change) and _rewords(draft, decided_on) and not normalising.errors_between(one, other)


def _is_added_again(change: Change, rejected: Change) -> bool:
    """Whether somebody else may have put a rejected repetition on the other side of the word that it repeats."""
    are_insertions = all(c.first_word == c.end_word and not c.is_part for c in (change, rejected))
    return are_insertions and rejected.undone and change.decision is None and change.answer_id != rejected.answer_id


def _order(change: Change) -> tuple[int, int]:
    return change.decision or 0, change.id


def _is_still_rejected(draft: Transcript, decided_on: Change, near: Sequence[Change]) -> bool:
    later = (other for other in near if _order(other) > _order(decided_on))
    return decided_on.undone and not any(_are_same(draft, decided_on, other) for other in later)


def _holds(draft: Transcript, change: Change, rejected: Change) -> bool:
    """Whether a change does, among other things, what a rejected one did."""
    # That a name is not the one at a place says nothing against a worker's longer change there.
    if rejected.name_id and change.source not in MACHINES:
        return False
    # An added word can also come as part of a change to its neighbour.
    touches = change.first_word <= rejected.end_word and rejected.first_word <= change.end_word and not change.is_part
    if not (overlap(change, rejected) or (touches and min(_growth(change), _growth(rejected)) > 0)):
        return False
    old = _draft_text(draft, rejected)
    if not _rewords(draft, rejected):
        return rejected.text in change.text and rejected.text not in old
    return _has(change.text, rejected.text) if rejected.text else not _has(change.text, old)


def _has(text: str, words: str) -> bool:
    whole, part = (" ".join(normalising.said(_POSSESSIVE.sub("", own))) for own in (text, words))
    return f" {part} " in f" {whole} "


def _rewords(draft: Transcript, change: Change) -> bool:
    return bool(normalising.errors_between(_draft_text(draft, change), change.text))


def _growth(change: Change) -> int:
    return len(change.text.split()) - (change.end_word - change.first_word)


def _draft_text(draft: Transcript, change: Change) -> str:
    return draft.text(change.first_word, change.end_word)
