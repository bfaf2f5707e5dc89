"""Changing the settings of a recording that has been added."""

import math
from collections.abc import Sequence
from datetime import timedelta

from dispatcher.errors import Invalid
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
    skipped: Sequence[tuple[float, float]] | None = None,
    offset_seconds: float | None = None,
) -> Recording:
    ranges = {name: given for name, given in (("withheld", withheld), ("skipped", skipped)) if given is not None}
    for name, given in ranges.items():
        for start, end in given:
            if start >= recording.seconds > 0 and [start, end] not in getattr(recording, name):
                length = timedelta(seconds=math.ceil(recording.seconds))
                raise Invalid(f"the recording ends at {length}, before the range starts", name)
    if offset_seconds is not None:
        screening.set_offset(context, recording, offset_seconds)
    with context.read() as session:
        # Unpacked now, so that under the lock it is in the cache.
        if ranges:
            drafts.load(session, recording.id)
    with context.locked(recording.project_id) as (session, project):
        recording = existing(session, Recording, recording.id)
        if priority is not None:
            recording.priority = priority
        if check_all is not None:
            recording.check_all = check_all
        if ranges:
            draft = drafts.load(session, recording.id)
            withholding.release(session, project, recording, draft)
            for name, given in ranges.items():
                setattr(recording, name, sorted(map(list, given)))
            withholding.take(session, project, recording, draft)
        jobs.outdate_plans(session, project, context.clock())
    return recording
