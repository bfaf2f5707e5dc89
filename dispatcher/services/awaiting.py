"""Seeing a project's files through their slow jobs from the command line, with or without a server beside it."""

import threading
import time
from collections.abc import Callable

from sqlalchemy import select

from dispatcher.services import jobs, listening, running
from dispatcher.services.context import Context
from dispatcher.store.tables import JobKind, Listening, Material, MaterialState, Recording, RecordingState

SLOW = (JobKind.IMPORT, JobKind.READ_SCANS, JobKind.LISTEN)
TICK_SECONDS = 0.5
DOING = {
    Listening.TRANSCRIBING: "Transcribing {}",
    Listening.SCORING: "Scoring the draft of {} against its audio",
    Listening.SEEKING_TERMS: "Listening for terms in {}",
}

Report = Callable[[str, float | None], None]
"""Told what is being done, and the share of it that is done if that is known."""


def run_slow_jobs(context: Context, project_id: str, report: Report = lambda *_: None) -> None:
    """Run all pending jobs, and wait for those slow ones that another runner has."""
    ended = threading.Event()

    def tick() -> None:
        while not ended.wait(TICK_SECONDS):
            running.keep_holds(context)
            report(*_under_way(context, project_id))

    ticker = threading.Thread(target=tick, name="progress", daemon=True)
    ticker.start()
    try:
        running.run_pending(context, project_id)
        while any(job.kind in SLOW for job in jobs.pending_of(context, project_id)):
            time.sleep(TICK_SECONDS)
            running.run_pending(context, project_id)
    finally:
        ended.set()
        ticker.join()


def _under_way(context: Context, project_id: str) -> tuple[str, float | None]:
    recordings = select(Recording).where(Recording.project_id == project_id).order_by(Recording.first_slot)
    scans = select(Material).where(Material.project_id == project_id, Material.state == MaterialState.READING)
    with context.read() as session:
        if importing := session.scalars(recordings.where(Recording.state == RecordingState.IMPORTING)).all():
            return f"Importing, {len(importing)} to go", None
        if heard := listening.waiting(session, project_id).first():
            return DOING[Listening(heard.listening or "")].format(heard.name), heard.listened
        if scan := session.scalars(scans).first():
            return f"Reading {scan.name}, {scan.pages_left} pages to go", None
    return "Planning", None
