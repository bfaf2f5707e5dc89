"""Weighing again only those recordings in which something has changed."""

from collections.abc import Hashable, Sequence

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from dispatcher.services import believing
from dispatcher.store.tables import Answer, Change, Project, Recording, Segment, Worker

# More ids than this make a longer query than weighing the whole project.
MOST_NAMED = 500


def stamps(session: Session, project: Project, recordings: Sequence[Recording]) -> dict[str, Hashable]:
    """By recording, a summary of all that its changes are weighed by. Ask for it before `hear`."""
    own = Recording.project_id == project.id
    flagged = (func.sum(case((flag, Change.id))) for flag in (Change.undone, Change.approved, Change.withdrawn))
    sums = select(
        *(Change.recording_id, func.count(), func.max(Change.created_at), func.max(Change.name_id), *flagged),
        *(func.count(Change.fluency), func.sum(Change.plausibility), func.sum(func.length(Change.text))),
    )
    changes = {
        row[0]: tuple(row) for row in session.execute(sums.join(Recording).where(own).group_by(Change.recording_id))
    }
    answered = select(Segment.recording_id, func.max(Answer.id)).join_from(Segment, Answer).join(Recording).where(own)
    latest = dict(session.execute(answered.group_by(Segment.recording_id)).all())
    workers = select(Worker.standing, Worker.reviews).where(Worker.project_id == project.id).order_by(Worker.id)
    crowd = hash(
        repr((list(map(tuple, session.execute(workers))), project.trust_settings, max(latest.values(), default=0)))
    )
    return {r.id: (changes.get(r.id), r.id in latest and crowd, project.quality_checks, r.state) for r in recordings}


def hear(session: Session, project: Project, stale: Sequence[Recording]) -> believing.Hearing:
    named = len(stale) <= MOST_NAMED
    which = Recording.id.in_([recording.id for recording in stale]) if named else Recording.project_id == project.id
    return believing.hear(session, which, only_to_weigh=True)
