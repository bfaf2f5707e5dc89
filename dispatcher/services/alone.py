"""One person correcting their own recording, in a private project that the next run resumes."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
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
    running,
    saving,
    screening,
    time_box,
)
from dispatcher.services.context import Context
from dispatcher.store.tables import Project, Recording, RecordingState
from dispatcher.transcripts.transcript import Transcript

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
    offset_seconds: float | None = None,
) -> Sitting:
    """Resume the work on these very files, or start it. The budget includes time that is already spent.

    With no draft the audio is transcribed. Materials, if any are given, take the place of the last run's.
    """
    digests = "".join(_file_digest(path) for path in (audio, draft) if path)
    folder = home / hashlib.sha256(digests.encode()).hexdigest()[:24]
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
        _prepare(sitting, material_paths, report, offset_seconds)
    except Invalid:
        holds_no_work = not sitting.resumed or (sitting.recording.failure and not sitting.project.answers)
        sitting.context.database.close()
        if holds_no_work:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    return sitting


def remember_port(sitting: Sitting, port: int) -> None:
    sitting.notes = replace(sitting.notes, port=port)
    _write_notes(sitting.folder, sitting.notes)


def save(sitting: Sitting) -> list[Path]:
    files = exports.of_project(sitting.context, sitting.project.id, saving.FORMATS)
    contents = [content().encode() for _, content in files]
    return saving.save_beside(sitting.audio, sitting.draft, contents, sitting.folder / WRITTEN)


def as_left(sitting: Sitting) -> Recording:
    """With warnings that take in all of the work."""
    running.run_pending(sitting.context, sitting.project.id)
    return sitting.recording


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


def _prepare(
    sitting: Sitting, material_paths: Sequence[Path], report: awaiting.Report, offset_seconds: float | None
) -> None:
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
    if offset_seconds is not None and sitting.recording.state != RecordingState.FAILED:
        screening.set_offset(context, sitting.recording, offset_seconds)
        awaiting.run_slow_jobs(context, project_id, report)
    if sitting.recording.state == RecordingState.MISMATCHED:
        raise Invalid(f"{sitting.recording.failure}. To use it anyway, give --offset 0, or the right offset", "audio")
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


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_notes(folder: Path) -> Notes:
    return Notes(**json.loads((folder / NOTES).read_bytes()))


def _write_notes(folder: Path, notes: Notes) -> None:
    saving.write_whole(folder / NOTES, json.dumps(asdict(notes)).encode())
