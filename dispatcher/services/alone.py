"""One person correcting their own recording: a private project, and corrected files beside the audio."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path

from dispatcher.adaptation.tools import Tools
from dispatcher.errors import Invalid
from dispatcher.services import (
    access,
    awaiting,
    batches,
    crowd,
    exports,
    listening,
    materials,
    projects,
    recordings,
    time_box,
)
from dispatcher.services.context import Context
from dispatcher.store.tables import Project, Recording
from dispatcher.transcripts.transcript import Transcript

FORMATS = ("txt", "srt", "vtt", "json")
CORRECTED = "corrected"
NOTES = "notes.json"
WRITTEN = "written.sha256"


@dataclass(frozen=True)
class Notes:
    """What the store does not keep. They are written last, so a folder that has them can be resumed."""

    audio: str
    link_code: str
    port: int = 0


@dataclass
class Sitting:
    context: Context
    folder: Path
    audio: Path
    draft: Path | None
    notes: Notes
    resumed: bool
    files_changed: bool = False
    """There is earlier work on an audio file of this name, but its content or its draft's was different."""

    @property
    def project(self) -> Project:
        return crowd.behind_link(self.context, self.notes.link_code)[0]

    @property
    def recording(self) -> Recording:
        return next(recordings.every(self.context, self.project.id))

    @property
    def has_time_left(self) -> bool:
        project = self.project
        return bool(project.reserved_ms or time_box.next_box(project))


def begin(
    home: Path,
    audio: Path,
    draft: Path | None,
    transcript: Transcript | None,
    budget_seconds: float | None,
    tools: Tools | None = None,
    material_paths: Sequence[Path] = (),
    report: awaiting.Report = lambda *_: None,
) -> Sitting:
    """Resume the work on these very files, or start it. The budget includes time that is already spent.

    With no draft the audio is transcribed. Materials, if any are given, take the place of the last run's.
    """
    folder = home / _digest("".join(_file_digest(path) for path in (audio, draft) if path).encode())[:24]
    tools = tools or Tools()
    if (folder / NOTES).exists():
        sitting = Sitting(Context.open(folder), folder, audio, draft, _read_notes(folder), resumed=True)
        _set_budget(sitting, budget_seconds)
    elif not draft and tools.no_recogniser:
        raise Invalid(f"found no draft beside {audio.name}, and none can be made: {tools.no_recogniser}", "draft")
    elif budget_seconds is None:
        raise Invalid("say how long you want to work, such as --budget 1h", "budget")
    else:
        sitting = _start(folder, audio, draft, transcript, budget_seconds, tools)
    sitting.context.tools = tools
    try:
        _prepare(sitting, material_paths, report)
    except Invalid:
        holds_no_work = not sitting.resumed or sitting.recording.failure
        sitting.context.database.close()
        if holds_no_work:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    return sitting


def remember_port(sitting: Sitting, port: int) -> None:
    sitting.notes = replace(sitting.notes, port=port)
    _write_notes(sitting.folder, sitting.notes)


def save(sitting: Sitting) -> list[Path]:
    """Write the corrected files under the first name at which no file but our own would be replaced."""
    log = sitting.folder / WRITTEN
    written = set(log.read_text(encoding="utf-8").splitlines()) if log.exists() else set()

    def replaceable(path: Path) -> bool:
        if not path.exists():
            return True
        is_draft = sitting.draft and path.samefile(sitting.draft)
        return path.is_file() and not is_draft and _entry(path, path.read_bytes()) in written

    files = exports.of_project(sitting.context, sitting.project.id, FORMATS)
    contents = [content().encode() for _, content in files]
    paths = next(paths for paths in _namings(sitting.audio) if all(map(replaceable, paths)))
    for path, content in zip(paths, contents, strict=True):
        if path.exists() and path.read_bytes() == content:
            continue
        # Logged first: after a crash in between, the old content and the new are both known to be ours.
        with log.open("a", encoding="utf-8") as file:
            file.write(_entry(path, content) + "\n")
        _write_whole(path, content)
    return paths


def _start(
    folder: Path, audio: Path, draft: Path | None, transcript: Transcript | None, budget_seconds: float, tools: Tools
) -> Sitting:
    place = str(audio.absolute())
    files_changed = any(_read_notes(path.parent).audio == place for path in folder.parent.glob(f"*/{NOTES}"))
    shutil.rmtree(folder, ignore_errors=True)
    context = Context.open(folder)
    context.tools = tools
    project = projects.create(
        context,
        access.admin(context),
        audio.name,
        budget_seconds,
        quality_checks=False,
        trust_reported_time=True,
        invitation_only=True,
        hourly_rate="0.00",
    )
    with audio.open("rb") as stream:
        if transcript:
            recordings.add_transcripts(context, project.id, [transcript], recordings.Upload(audio.name, stream))
        else:
            recordings.pair_audio(context, project.id, recordings.Upload(audio.name, stream))
    notes = Notes(place, crowd.invite(context, project.id, "you")[1])
    _write_notes(folder, notes)
    return Sitting(context, folder, audio, draft, notes, resumed=False, files_changed=files_changed)


def _prepare(sitting: Sitting, material_paths: Sequence[Path], report: awaiting.Report) -> None:
    """If this is cut short, the next run carries on from there."""
    context, project_id = sitting.context, sitting.project.id
    if sitting.recording.listening_failure and not context.tools.no_recogniser:
        listening.try_again(context, sitting.recording)
    if material_paths:
        given = {materials.add_file(context, project_id, path).id for path in material_paths}
        for earlier in materials.every(context, project_id):
            if earlier.id not in given:
                materials.delete(context, earlier)
    awaiting.run_slow_jobs(context, project_id, report)
    if failure := sitting.recording.failure:
        raise Invalid(failure, "audio")


def _set_budget(sitting: Sitting, budget_seconds: float | None) -> None:
    context = sitting.context
    project, worker = crowd.behind_link(context, sitting.notes.link_code)
    project = projects.update(context, project.id, budget_seconds)
    # A cut would honour the batch that the last run left open, and so run past the new budget.
    if worker and project.spent_ms + project.reserved_ms > project.budget_ms:
        offer = batches.lease(context, worker)
        if isinstance(offer, batches.Work):
            batches.give_back(context, worker, offer.batch.id)


def _namings(audio: Path) -> Iterator[list[Path]]:
    for number in count(1):
        label = CORRECTED if number == 1 else f"{CORRECTED}-{number}"
        yield [audio.with_name(f"{audio.stem}.{label}.{format}") for format in FORMATS]


def _entry(path: Path, content: bytes) -> str:
    return f"{_digest(content)}  {path.name!a}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_notes(folder: Path) -> Notes:
    return Notes(**json.loads((folder / NOTES).read_bytes()))


def _write_notes(folder: Path, notes: Notes) -> None:
    _write_whole(folder / NOTES, json.dumps(asdict(notes)).encode())


def _write_whole(path: Path, content: bytes) -> None:
    """A reader, or a crash, finds the old file or the new one and never a part."""
    partial = path.with_name(f".{path.name}.part")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
