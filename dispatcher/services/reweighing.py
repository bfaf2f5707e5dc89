"""Weighing again only those recordings in which something has changed."""

from collections.abc import Hashable, Sequence

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from dispatcher.services import change_sets
from dispatcher.services.change_sets import ChangeSet
from dispatcher.store.tables import Answer, ChangeRow, Project, Recording, Segment, Worker

# More ids than this make a longer query than weighing the whole project.
MOST_NAMED = 500


def stamps(session: Session, project: Project, recordings: Sequence[Recording]) -> dict[str, Hashable]:
    """By recording, a summary of all that its changes are weighed by. Ask for it before `load`."""
    own = Recording.project_id == project.id
    flagged = (
        func.sum(case((flag, ChangeRow.id))) for flag in (ChangeRow.undone, ChangeRow.approved, ChangeRow.withdrawn)
    )
    sums = select(
        *(ChangeRow.recording_id, func.count(), func.max(ChangeRow.created_at), func.max(ChangeRow.name_id), *flagged),
        *(
            func.sum(ChangeRow.decision),
            func.count(ChangeRow.fluency),
            func.sum(ChangeRow.plausibility),
            func.sum(func.length(ChangeRow.text)),
        ),
    )
    changes = {
        row[0]: tuple(row) for row in session.execute(sums.join(Recording).where(own).group_by(ChangeRow.recording_id))
    }
    answered = select(Segment.recording_id, func.max(Answer.id)).join_from(Segment, Answer).join(Recording).where(own)
    latest = dict(session.execute(answered.group_by(Segment.recording_id)).all())
    workers = select(Worker.standing, Worker.reviews).where(Worker.project_id == project.id).order_by(Worker.id)
    crowd = hash(
        repr(
            (
                list(map(tuple, session.execute(workers))),
                project.trust_settings,
                project.answers,
                max(latest.values(), default=0),
            )
        )
    )
    return {r.id: (changes.get(r.id), r.id in latest and crowd, project.quality_checks, r.state) for r in recordings}


def load(session: Session, project: Project, stale: Sequence[Recording]) -> ChangeSet:
    named = len(stale) <= MOST_NAMED
    which = Recording.id.in_([recording.id for recording in stale]) if named else Recording.project_id == project.id
    return change_sets.load(session, which)
