"""A project's files: uploads, and one decoded WAV for each recording. They may be on another machine."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.audio import SAMPLE_RATE, clips
from dispatcher.errors import NotFound, Unavailable
from dispatcher.services import erasing
from dispatcher.services.context import Context
from dispatcher.store.columns import new_id
from dispatcher.store.outages import may_have_committed
from dispatcher.store.tables import Recording

STRAGGLER_SECONDS = 3600


@contextmanager
def stored_upload(context: Context, project_id: str, stream: IO[bytes]) -> Iterator[str]:
    """Save an upload and give its name, for the block to commit. It is removed again if the block raises."""
    name = f"{new_id()}.upload"
    context.media.put(f"{project_id}/{name}", stream)
    try:
        yield name
    except BaseException as error:
        # What is left behind goes with the project.
        if not may_have_committed(error):
            with suppress(Unavailable):
                context.media.delete(f"{project_id}/{name}")
        raise


def local_upload(context: Context, project_id: str, upload: str) -> AbstractContextManager[Path]:
    """A stored upload as a file on this machine, to be read within the block. It has no telling suffix."""
    return context.media.local(f"{project_id}/{upload}")


def discard_upload(context: Context, session: Session, project_id: str, upload: str | None) -> None:
    """The upload goes once this transaction has committed."""
    if upload:
        erasing.ask(context, session, f"{project_id}/{upload}")


def store_decoded(context: Context, recording: Recording, wav: Path) -> None:
    with wav.open("rb") as file:
        context.media.put(_decoded(recording), file)


def local_decoded(context: Context, recording: Recording) -> AbstractContextManager[Path]:
    return context.media.local(_playable(recording))


def open_decoded(context: Context, recording: Recording) -> IO[bytes]:
    with _present():
        return context.media.open(_playable(recording))


def clip(context: Context, recording: Recording, start: float, end: float) -> bytes:
    """A WAV of a stretch, from one ranged read, with what is withheld silenced."""
    read = partial(context.media.read, _playable(recording))
    with _present():
        return clips.cut(read, recording.seconds, start, end, recording.withheld)


def samples(context: Context, recording: Recording, start: float, end: float) -> NDArray[np.float32]:
    """A stretch for the recogniser, from which nothing is withheld."""
    read = partial(context.media.read, _playable(recording))
    return clips.samples_between(read, recording.seconds, start, end)[1].astype(np.float32) / np.float32(2**15)


def samples_by_draft(context: Context, recording: Recording, start: float, end: float) -> NDArray[np.float32]:
    """The same on the draft's clock, with silence where the audio has nothing."""
    start, end = start + recording.offset_seconds, end + recording.offset_seconds
    early, late = (
        round(max(seconds, 0) * SAMPLE_RATE) for seconds in (min(end, 0) - start, end - max(start, recording.seconds))
    )
    return np.pad(samples(context, recording, start, end), (early, late))


def named_by_rows(session: Session) -> set[str]:
    """Every file that a recording relies on."""
    rows = session.scalars(select(Recording)).all()
    uploads = {f"{row.project_id}/{row.upload}" for row in rows if row.upload}
    return uploads | {_decoded(row) for row in rows if row.has_audio}


def discard_recording(context: Context, session: Session, recording: Recording) -> None:
    erasing.ask(context, session, _decoded(recording))
    discard_upload(context, session, recording.project_id, recording.upload)
    if recording.upload:
        # Its import may yet store the decoded audio, and die before it can take it back.
        erasing.ask_later(context, session, _decoded(recording), STRAGGLER_SECONDS)


def discard_project(context: Context, session: Session, project_id: str) -> None:
    erasing.ask(context, session, project_id)
    erasing.ask_for_rows(context, session)
    # An upload or an import that is under way may yet add a file, and die before it can take it back.
    erasing.ask_later(context, session, project_id, STRAGGLER_SECONDS)


def _decoded(recording: Recording) -> str:
    return f"{recording.project_id}/{recording.id}.wav"


def _playable(recording: Recording) -> str:
    if not recording.has_audio:
        raise NotFound("Earmark has no audio for this recording")
    return _decoded(recording)


@contextmanager
def _present() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise NotFound("this recording's audio is missing from the store") from None
