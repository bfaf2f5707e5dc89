"""An answer as its difference from the line that was shown: the worker's changes, and what they did with others'."""

from collections.abc import Sequence
from typing import NamedTuple

from dispatcher.quality.answers import Verdict
from dispatcher.transcripts import changes, normalising, tokens
from dispatcher.transcripts.changes import Change, Nearby, overlap
from dispatcher.transcripts.difference import against_draft, difference, shown_pieces
from dispatcher.transcripts.transcript import Transcript


class Line(NamedTuple):
    words: range
    """Of the draft."""
    asked: Change
    given: Sequence[Change]
    """The changes in it that are not the worker's own. One with no id is a planted word."""


class Comparison(NamedTuple):
    """Its changes are to the draft."""

    own: list[Change]
    """Those that owe nothing to a given change."""
    restyled: list[Change]
    """A given change's words, in the worker's case or punctuation."""
    left: list[Change]
    """The given changes, plants too, that the worker did not touch."""
    verdicts: list[Verdict]
    text: str
    """What the asked words have become."""


def compare(draft: Transcript, line: Line, shown: str, typed: str) -> Comparison:
    """`shown` is the line with the worker's own earlier answers in it, and `typed` what they made of that.

    A change that they made earlier in the grey is proposed again if it lies among the asked words, since they have
    now heard it. A change of the requester's is never split, so that no part of a text typed over it gets in.
    """
    earlier = _edits(draft, line, shown)
    # An earlier change may go on beyond the line, so a new one beside it must not swallow it.
    now = earlier if shown == typed else _edits(draft, line, typed, earlier)
    others = Nearby(given for given in line.given if given.id)
    # One that runs on into the grey would be proposed only in part, as a rival to the whole.
    grey = {word for e in earlier if not is_within(line.asked, e) for word in (e.first_word, e.end_word)}
    heard = [e for e in earlier if overlap(e, line.asked) and grey.isdisjoint((e.first_word, e.end_word))]
    edits = [edit for edit in now if edit not in earlier or (edit in heard and not any(others.over(edit)))]
    left = [given for given in line.given if not any(overlap(given, edit) for edit in now)]

    verdicts = [Verdict(None, False, edit.first_slot, edit.end_slot) for edit in earlier if edit not in now]
    verdicts += [Verdict(given.id, True, given.first_slot, given.end_slot) for given in left if given.id]
    own: list[Change] = []
    restyled: list[Change] = []
    for edit in edits:
        found, theirs = against_draft(draft, edit), []
        if found and any(given.approved for given in others.over(edit)):
            found = [edit]
        for given in others.over(edit):
            there = [change for change in found if overlap(change, given)]
            is_kept = bool(there) and _identity(given) in map(_identity, [edit, *there])
            is_third = any(
                normalising.said(c.text) != normalising.said(draft.text(c.first_word, c.end_word)) for c in there
            )
            kept = True if is_kept else None if is_third else False
            verdicts.append(Verdict(given.id, kept, given.first_slot, given.end_slot))
            theirs += there * is_kept
        restyled += [change for change in found if change in theirs]
        own += [change for change in found if change not in theirs]

    pieces = shown_pieces(draft, line.words.start, line.words.stop, changes.in_order(left + edits))
    words = [
        word
        for piece in pieces
        if overlap(piece, line.asked) or (piece in edits and is_within(line.asked, piece))
        for word in tokens.split(piece.text)
    ]
    return Comparison(own, restyled, left, verdicts, tokens.join(words, tokens.usual_joins(words)))


def _edits(draft: Transcript, line: Line, text: str, made: Sequence[Change] = ()) -> list[Change]:
    """What turns the line into `text`. Those that are `made` already stay as they are, unless `text` touches them."""
    applied = changes.in_order([*made, *(given for given in line.given if not any(overlap(given, e) for e in made))])
    slots = line.asked.first_slot, line.asked.end_slot
    found = difference(draft, line.words.start, line.words.stop, text, applied, slots)
    return changes.in_order([*found, *(edit for edit in made if not any(overlap(edit, new) for new in found))])


def is_within(asked: Change, change: Change) -> bool:
    """Words that are added at the edges of the asked ones are too."""
    return asked.first_word <= change.first_word and change.end_word <= asked.end_word


def _identity(change: Change) -> tuple[int, int, list[str]]:
    return change.first_slot, change.end_slot, normalising.said(change.text)
