"""A segment's line: the current transcript around it, with the worker's own answers and any planted word.

The segment's row keeps the changes that its line has, so that an answer can be compared with what was shown.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy.orm import Session

from dispatcher.planning.pieces import Purpose
from dispatcher.services import change_sets, drafts, withholding
from dispatcher.services.access import existing
from dispatcher.store.tables import Project, Recording, Segment
from dispatcher.transcripts import applying, changes, tokens
from dispatcher.transcripts.changes import APPLIED, HELD, MACHINES, Change, Nearby, overlap
from dispatcher.transcripts.transcript import Transcript

DOUBTFUL_FROM = 0.25
SUGGESTED_FROM, MOST_SUGGESTIONS = 0.2, 3
MARGIN_SLOTS = 40
"""A change in a line is weighed against the answers and rival changes this far beyond the line."""
PARTS = "before", "text", "after"
FROM_THE_DRAFT = Purpose.SECOND_OPINION.label, Purpose.GROSS_ERROR.label
"""These are judged by whether people agree, so nobody sees what another worker made of them."""


class Word(NamedTuple):
    text: str
    start: float
    end: float
    doubtful: bool
    joined: bool
    """Written with no space before it."""
    part: str
    """One of PARTS."""
    key: str
    """The same for the same word in every line of a batch."""


def put_on(
    session: Session,
    project: Project,
    worker_id: str,
    segments: Sequence[Segment],
    known: Collection[int] | None = None,
) -> None:
    """Give a batch's segments the changes that stand now: all, or only the `known` ones and the requester's."""
    by_recording = defaultdict(list)
    for segment in segments:
        by_recording[segment.recording_id].append(segment)
    spans = {
        key: [(2 * s.context_first_word - MARGIN_SLOTS, 2 * s.context_end_word + MARGIN_SLOTS) for s in own]
        for key, own in by_recording.items()
    }
    weighed = change_sets.weigh(project, change_sets.load_near(session, spans))
    for key, own in by_recording.items():
        recording, draft = existing(session, Recording, key), drafts.load(session, key)
        proposed = [
            change for change in weighed.get(key, ()) if known is None or change.id in known or change.is_accepted
        ]
        shown = _shown_to(worker_id, proposed, own)
        for segment in own:
            there = _fitted(segment, recording, draft, shown)
            is_own = [change.worker_id == worker_id and not change.is_accepted for change in there]
            segment.applied = _rows(change for change, flag in zip(there, is_own, strict=True) if not flag)
            segment.own = _rows(change for change, flag in zip(there, is_own, strict=True) if flag)
            segment.suggested = _rows(_suggestions(segment, proposed, there))


def finish(session: Session, segments: Sequence[Segment]) -> None:
    """Set each segment's text, after planting. A neighbour's line has the plant too, or it would give it away."""
    for segment in segments:
        line = range(segment.context_first_word, segment.context_end_word)
        plants = [plant for other in segments if other.recording_id == segment.recording_id for plant in _plant(other)]
        segment.applied = segment.applied + _rows(plant for plant in plants if plant.first_word in line)
        segment.text = parts(words(segment, drafts.load(session, segment.recording_id)))[1]


def given(segment: Segment) -> list[Change]:
    """The changes that an answer is compared with: all in the line but the worker's own. A plant has no id."""
    found = stored(segment.applied)
    return changes.in_order(found + [plant for plant in _plant(segment) if plant not in found])


def stored(rows: Iterable[Sequence[Any]]) -> list[Change]:
    return [Change(row[1], row[2], row[3], id=row[0], approved=any(row[4:])) for row in rows]


def asked(segment: Segment) -> Change:
    return Change(segment.first_slot, segment.end_slot, "")


def words(segment: Segment, draft: Transcript, more: Sequence[Change] = (), first_slot: int = 0) -> list[Word]:
    """The line with some `more` changes. `first_slot` is the recording's, which makes the keys unique."""
    shown = changes.in_order([*given(segment), *stored(segment.own), *more])
    line = applying.apply(draft, shown, range(segment.context_first_word, segment.context_end_word))
    text, doubtful = line.transcript, (segment.doubt >= DOUBTFUL_FROM).tolist()
    start, end, joined = text.start.round(3).tolist(), text.end.round(3).tolist(), text.joined.tolist()
    since, until, planted = segment.first_slot, segment.end_slot, segment.planted_word
    found = []
    for piece in line.pieces():
        part = "before" if piece.end_slot <= since else "after" if piece.first_slot >= until else "text"
        flag = part == "text" and (doubtful[max(piece.first_slot - since, 0)] or piece.first_slot // 2 == planted)
        for at in range(piece.first, piece.end):
            key = f"{first_slot + piece.first_slot}.{at - piece.first}"
            found.append(Word(text.words[at], start[at], end[at], flag, joined[at], part, key))
    return found


def text_of(line: Sequence[Word]) -> str:
    return tokens.join([word.text for word in line], [word.joined for word in line])


def parts(line: Sequence[Word]) -> tuple[str, str, str]:
    before, text, after = (text_of([word for word in line if word.part == part]) for part in PARTS)
    return before, text, after


def _shown_to(worker_id: str, weighed: Sequence[Change], segments: Sequence[Segment]) -> list[Change]:
    """The believed changes, and the worker's own newest where none is believed. None lies over a planted word."""
    unseen = Nearby(asked(segment) for segment in segments if segment.reason in FROM_THE_DRAFT)
    shown = Nearby(plant for segment in segments for plant in _plant(segment))
    own = [c for c in reversed(weighed) if c.status == HELD and c.worker_id == worker_id and not c.implausible]
    found = []
    for change in [*(change for change in weighed if change.status == APPLIED), *own]:
        is_hidden = change.worker_id and not change.is_accepted and any(unseen.over(change))
        if not is_hidden and not any(shown.over(change)):
            shown.add(change)
            found.append(change)
    return changes.in_order(found)


def _fitted(segment: Segment, recording: Recording, draft: Transcript, shown: Sequence[Change]) -> list[Change]:
    """The changes of a segment's line. Its context ends before one that cannot be shown whole."""
    first, end = segment.context_first_word, segment.context_end_word
    fitting = []
    for change in shown:
        if change.end_slot <= 2 * first or change.first_slot > 2 * end:
            continue
        is_whole = first <= change.first_word and change.end_word <= end and not change.is_part
        is_in_part = segment.part_slot is not None and overlap(change, asked(segment))
        if is_whole and not is_in_part and not withholding.hides(recording, draft, change):
            fitting.append(change)
        elif change.end_slot <= segment.first_slot:
            segment.context_first_word = max(segment.context_first_word, change.end_word)
        elif change.first_slot >= segment.end_slot:
            segment.context_end_word = min(segment.context_end_word, change.first_word)
    return [c for c in fitting if segment.context_first_word <= c.first_word and c.end_word <= segment.context_end_word]


def _suggestions(segment: Segment, weighed: Sequence[Change], shown: Sequence[Change]) -> list[Change]:
    """The machines' doubtful changes among the asked words, the likeliest first."""
    taken = Nearby([*shown, *_plant(segment)])
    doubtful = [
        change
        for change in weighed
        if segment.first_slot <= change.first_slot and change.end_slot <= segment.end_slot and segment.part_slot is None
        if change.source in MACHINES and change.status == HELD and change.chance >= SUGGESTED_FROM
        if not any(taken.over(change))
    ]
    distinct: dict[tuple[int, int, str], Change] = {}
    for change in sorted(doubtful, key=lambda change: -change.chance):
        distinct.setdefault((change.first_slot, change.end_slot, change.text.lower()), change)
    return list(distinct.values())[:MOST_SUGGESTIONS]


def _plant(segment: Segment) -> list[Change]:
    word = segment.planted_word
    return [] if word is None else [changes.over_words(word, word + 1, segment.planted_text or "")]


def _rows(found: Iterable[Change]) -> list[list[Any]]:
    return [[change.id, change.first_slot, change.end_slot, change.text, change.is_accepted] for change in found]
