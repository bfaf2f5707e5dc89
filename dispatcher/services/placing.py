"""Where each file of an upload goes, given what the project holds already. The rule itself is `pairing`.

Drafts are placed and added first. Audio is placed after that, since only then is it known which drafts could be read
and which recordings they hold.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher import pairing
from dispatcher.pairing import File, Target
from dispatcher.services.context import Context
from dispatcher.store.tables import Recording


class DraftPlace(NamedTuple):
    prefix: str = ""
    """Goes before the names of the draft's recordings."""
    joins: str | None = None
    """The id of the recording that its audio began."""


class AudioPlace(NamedTuple):
    name: str | None
    """Of its recording. If there is none of that name, the audio is transcribed."""
    refusal: str | None = None


def of_drafts(context: Context, project_id: str, upload: pairing.Sorted) -> dict[File, DraftPlace]:
    with context.read() as session:
        return drafts_among(held(session, project_id), upload.drafts, upload.audio)


def of_audio(context: Context, project_id: str, upload: pairing.Sorted) -> dict[File, AudioPlace]:
    with context.read() as session:
        return audio_among(held(session, project_id), upload.drafts, upload.audio)


def held(session: Session, project_id: str) -> Sequence[Recording]:
    return session.scalars(select(Recording).filter_by(project_id=project_id).order_by(Recording.first_slot)).all()


def drafts_among(
    recordings: Sequence[Recording], drafts: Sequence[File], audio: Sequence[File]
) -> dict[File, DraftPlace]:
    drafted, bare = ([row for row in recordings if row.came_without_draft == flag] for flag in (False, True))
    earlier, heard = _sent_before(drafts, drafted), _sent_before(audio, bare)
    new, unheard = [file for file in drafts if file not in earlier], [file for file in audio if file not in heard]
    # Audio that came in an earlier upload competes for the drafts with the audio in this one.
    waiting = [_source(row) for row in bare]
    pairs = pairing.pair([*waiting, *unheard], [*map(_of_draft, new), *map(_of_recording, drafted)])
    joins = {new[to]: bare[one] for one, to in pairs.partners.items() if one < len(bare) and to < len(new)}
    matched = {*pairs.partners, *pairs.refusals}
    alone = [file for one, file in enumerate(unheard, len(bare)) if one not in matched]
    prefixes = _prefixes([*(file for file in new if file not in joins), *alone], recordings)
    return (
        {file: DraftPlace(prefixes.get(file, "")) for file in drafts}
        | {file: DraftPlace(_prefix_of(row)) for file, row in earlier.items()}
        | {file: DraftPlace(_prefix_of(row), row.id) for file, row in joins.items()}
    )


def audio_among(
    recordings: Sequence[Recording], drafts: Sequence[File], audio: Sequence[File]
) -> dict[File, AudioPlace]:
    added = _sent_before(drafts, [row for row in recordings if not row.came_without_draft])
    # A draft that failed still keeps its audio from the next best.
    failed = [file for file in drafts if file not in added]
    pairs = pairing.pair(audio, [*map(_of_recording, recordings), *map(_of_draft, failed)])
    places = {audio[one]: AudioPlace(None, refusal) for one, refusal in pairs.refusals.items()}
    for one, to in pairs.partners.items():
        if to < len(recordings):
            places[audio[one]] = AudioPlace(recordings[to].name)
        else:
            places[audio[one]] = AudioPlace(None, f"its draft {failed[to - len(recordings)].name} was not added")
    taken = {row.name for row in recordings}
    for file, prefix in _prefixes([file for file in audio if file not in places], recordings).items():
        name = prefix + (file.stem or "audio")
        places[file] = AudioPlace(name, f"{name!r} already has audio" if name in taken else None)
        taken.add(name)
    return {file: places[file] for file in audio}


def named_like(recordings: Sequence[Recording], file: File, least_fit: int = pairing.BY_PREFIX) -> Recording | None:
    """The one recording that a further draft or a material is named after."""
    found = pairing.pair([file], [Target(_source(row), _own_name(row), least_fit) for row in recordings]).partners
    return recordings[found[0]] if found else None


def _of_draft(file: File) -> Target:
    return Target(file, file.stem)


def _of_recording(recording: Recording) -> Target:
    name = _own_name(recording)
    if recording.upload or not recording.wants_audio:
        # Only its own audio, sent again, is meant for it. That is then refused, and begins no second recording.
        own = File(recording.audio_folder, recording.audio_name or "")
        return Target(own, own.stem, pairing.EXACT, is_elsewhere_too=False)
    # talk.mp3 is not the audio of a recording that talk.2.mp3 began.
    return Target(_source(recording), name, pairing.EXACT if recording.came_without_draft else pairing.BY_PREFIX)


def _source(recording: Recording) -> File:
    """The file that a recording is named after."""
    if recording.came_without_draft:
        return File(recording.audio_folder, recording.audio_name or "")
    return File(recording.draft_folder, recording.draft_name)


def _own_name(recording: Recording) -> str:
    return recording.name.removeprefix(_prefix_of(recording))


def _prefix_of(recording: Recording) -> str:
    return "".join(recording.name.rpartition("/")[:2])


def _sent_before(files: Sequence[File], recordings: Sequence[Recording]) -> dict[File, Recording]:
    """For the files that the project has already, a recording that each gave. An unknown folder could be any."""
    by_key, counts, found = defaultdict(list), Counter(file.key for file in files), {}
    for row in recordings:
        by_key[_source(row).key].append((_source(row), row))
    for file in files:
        alike = by_key[file.key]
        same = [row for source, row in alike if file.is_beside(source)]
        if not same and counts[file.key] == 1:
            same = [row for source, row in alike if not (source.folder and file.folder)]
        if same:
            found[file] = same[0]
    return found


def _prefixes(new: Sequence[File], recordings: Sequence[Recording]) -> dict[File, str]:
    found = pairing.prefixes([*new, *map(_source, recordings)])
    return {file: found[file] for file in new}
