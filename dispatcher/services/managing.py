"""What the requester can do to a recording that has been added: change its settings, or delete it."""

from collections.abc import Sequence

from dispatcher.errors import Conflict
from dispatcher.services import drafts, jobs, media, screening, withholding
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.store.tables import JobKind, Recording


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


def delete(context: Context, recording: Recording) -> None:
    """Remove a recording that was added by mistake. One that has been handed out stays, with its answers."""
    with context.locked(recording.project_id) as (session, project):
        recording = existing(session, Recording, recording.id)
        if drafts.is_handed_out(session, recording):
            raise Conflict(f"{recording.name!r} has been handed to workers; withhold it instead")
        drafts.retire_slots(session, project, recording)
        jobs.forget(session, JobKind.IMPORT, recording.id)
        session.delete(recording)
        jobs.outdate_plans(session, project, context.clock())
        media.discard_recording(context, session, recording)
