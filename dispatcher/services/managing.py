"""Changing the settings of a recording that has been added."""

from collections.abc import Sequence

from dispatcher.services import drafts, jobs, screening, withholding
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.store.tables import Recording


def update(
    context: Context,
    recording: Recording,
    priority: float | None = None,
    check_all: bool | None = None,
    withheld: Sequence[tuple[float, float]] | None = None,
    offset_seconds: float | None = None,
) -> Recording:
    if offset_seconds is not None:
        screening.set_offset(context, recording, offset_seconds)
    with context.read() as session:
        # Unpacked now, so that under the lock it is in the cache.
        if withheld is not None:
            drafts.load(session, recording.id)
    with context.locked(recording.project_id) as (session, project):
        recording = existing(session, Recording, recording.id)
        if priority is not None:
            recording.priority = priority
        if check_all is not None:
            recording.check_all = check_all
        if withheld is not None:
            draft = drafts.load(session, recording.id)
            withholding.release(session, project, recording, draft)
            recording.withheld = sorted([start, end] for start, end in withheld)
            withholding.take(session, project, recording, draft)
        jobs.outdate_plans(session, project, context.clock())
    return recording
