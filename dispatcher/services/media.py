"""Where audio is kept: a folder per project, with uploads until they are decoded and then one WAV each."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from dispatcher.errors import NotFound
from dispatcher.services.context import Context
from dispatcher.store.columns import new_id
from dispatcher.store.tables import Recording


def folder(context: Context, project_id: str) -> Path:
    return context.media / project_id


def decoded(context: Context, recording: Recording) -> Path:
    return folder(context, recording.project_id) / f"{recording.id}.wav"


def playable(context: Context, recording: Recording) -> Path:
    if not recording.has_audio:
        raise NotFound("Earmark has no audio for this recording")
    return decoded(context, recording)


@contextmanager
def stored_upload(context: Context, project_id: str, stream: IO[bytes]) -> Iterator[str]:
    """Save an upload and give its name. It is removed again if the block raises."""
    path = folder(context, project_id) / f"{new_id()}.upload"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("wb") as file:
            shutil.copyfileobj(stream, file, 1 << 20)
            file.flush()
            os.fsync(file)
        yield path.name
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def discard_upload(context: Context, project_id: str, upload: str | None) -> None:
    if upload:
        (folder(context, project_id) / upload).unlink(missing_ok=True)
