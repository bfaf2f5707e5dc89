"""Which audio goes with which draft, by name, whichever of them came first."""

import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import Invalid
from dispatcher.store.tables import Recording

EXACT, BY_FILE, BY_PREFIX = 3, 2, 1


def recording_for(session: Session, project_id: str, audio_name: str, name: str | None) -> Recording | None:
    """The recording that some audio belongs to. A `name` that the requester gave is matched exactly."""
    query = select(Recording.id, Recording.name, Recording.draft_name, Recording.came_without_draft)
    rows = session.execute(query.where(Recording.project_id == project_id)).all()
    if name:
        fits = [EXACT * (row.name == name) for row in rows]
    else:
        fits = [_fit(audio_name, row.name, row.draft_name) for row in rows]
        # talk.mp3 is not the audio of a recording that talk.2.mp3 began.
        fits = [fit * (fit == EXACT or not row.came_without_draft) for fit, row in zip(fits, rows, strict=True)]
    best = _best(fits)
    if len(best) > 1:
        raise Invalid(f"{audio_name}: {len(best)} recordings are named like it", "audio")
    return session.get(Recording, rows[best[0]].id) if best else None


def awaiting(session: Session, project_id: str, names: Sequence[str], draft_name: str | None) -> dict[str, Recording]:
    """For those of a file's drafts whose audio came first, its recording. With no `draft_name`, names are exact."""
    query = select(Recording).where(Recording.project_id == project_id, Recording.came_without_draft)
    free = {_folded(row.name): row for row in session.scalars(query)}
    found = {name: free.pop(_folded(name)) for name in names if _folded(name) in free}
    if draft_name is not None and len(names) == 1 and not found:
        rows = list(free.values())
        best = _best(_fit(row.audio_name or "", names[0], draft_name) for row in rows)
        return {names[0]: rows[best[0]]} if len(best) == 1 else {}
    return found


def _fit(audio_name: str, name: str, draft_name: str) -> int:
    """A draft or a recording is often named with more suffixes than its audio: talk.mp3.json, talk.en.vtt."""
    stem, name, draft_name = _folded(PurePath(audio_name).stem), _folded(name), _folded(draft_name)
    if name in (stem, _folded(audio_name)):
        return EXACT
    if draft_name.rpartition(".")[0] == stem:
        return BY_FILE
    return BY_PREFIX * (name.startswith(f"{stem}.") or draft_name.startswith(f"{stem}."))


def _best(fits: Iterable[int]) -> list[int]:
    fits = list(fits)
    most = max(fits, default=0)
    return [index for index, fit in enumerate(fits) if fit == most > 0]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
