"""Storing what adapting has found. The caller holds the project's lock."""

import math
from collections.abc import Collection, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.adaptation import spacing
from dispatcher.adaptation.guesses import Guess, Judged
from dispatcher.quality import weighing
from dispatcher.services import jobs
from dispatcher.services.access import existing
from dispatcher.store.tables import Adaptation, ChangeRow, Project, Recording
from dispatcher.transcripts import normalising
from dispatcher.transcripts.changes import Source
from dispatcher.transcripts.transcript import Transcript

SAME_ODDS_WITHIN = 0.2


def as_changes(recording: Recording, draft: Transcript, judged: Sequence[Judged], now: float) -> list[ChangeRow]:
    found = [
        ChangeRow(
            recording_id=recording.id,
            first_slot=guess.slots[0],
            end_slot=guess.slots[1],
            text=guess.text,
            source=source,
            errors=normalising.errors_between(draft.text(guess.first_word, guess.end_word), guess.text),
            doubt=doubt,
            both_wrong=doubt - right,
            plausibility=weighing.of_machine(right, doubt),
            created_at=now,
        )
        for guess, source, right, doubt in judged
    ]
    return [
        change
        for change, (guess, source, _, _) in zip(found, judged, strict=True)
        if change.errors or (source == Source.GLOSSARY and spacing.differs(draft.text(*guess[:2]), guess.text))
    ]


def replace_changes(session: Session, recording_id: str, sources: Collection[str], new: Sequence[ChangeRow]) -> bool:
    """Make these the sources' changes to a recording, and say whether any differ.

    A row is never deleted and a guess keeps its row, since the requester's ruling and workers' verdicts hang on it.
    """
    query = select(ChangeRow).where(ChangeRow.recording_id == recording_id, ChangeRow.source.in_(sources))
    old = {_identity(row): row for row in session.scalars(query)}
    for change in new:
        row = old.pop(_identity(change), None)
        if row is None:
            session.add(change)
        elif _differs(row, change):
            row.withdrawn = False
            for name in ("text", "source", "doubt", "both_wrong", "plausibility"):
                setattr(row, name, getattr(change, name))
    for row in old.values():
        if not row.withdrawn:
            row.withdrawn = True
    changed = bool(session.new or session.dirty)
    session.flush()
    return changed


def adaptation(session: Session, recording_id: str) -> Adaptation:
    existing(session, Recording, recording_id)
    session.add(row := session.get(Adaptation, recording_id) or Adaptation(recording_id=recording_id))
    return row


def take_heard(
    session: Session, project: Project, recording_id: str, heard: Sequence[tuple[int, int, str]], now: float
) -> None:
    """All the places where the recogniser heard a term: the first and end word that it stands for, and the term."""
    adaptation(session, recording_id).heard = sorted(map(list, heard))
    jobs.replan_project(session, project, now)


def _identity(change: ChangeRow) -> tuple[int, int, str]:
    return Guess(change.first_slot // 2, change.end_slot // 2, change.text).identity


def _differs(row: ChangeRow, change: ChangeRow) -> bool:
    same_odds = math.isclose(row.plausibility, change.plausibility, abs_tol=SAME_ODDS_WITHIN)
    return row.withdrawn or not same_odds or (row.text, row.source) != (change.text, change.source)
