"""Adding a shell's files to a project. A bad file fails alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from api.cli import files, terminal
from dispatcher import pairing
from dispatcher.errors import EarmarkError, Invalid
from dispatcher.pairing import File
from dispatcher.services import awaiting, further_drafts, materials, placing, recordings
from dispatcher.services.context import Context
from dispatcher.store.tables import FurtherDraft, Material, MaterialState, Recording


class Added(NamedTuple):
    recordings: list[Recording]
    materials: list[Material]
    further: list[FurtherDraft]
    problems: list[str]


def add(
    context: Context, project_id: str, upload: pairing.Sorted, slides: Sequence[Path], others: Sequence[File]
) -> Added:
    """Slides that are named like a recording serve it alone, and others the whole project."""
    problems: list[str] = []
    ids: set[str] = set()
    for file, place in terminal.progress(list(placing.of_drafts(context, project_id, upload).items()), "Adding drafts"):
        with _noting(problems, file), _opened(file) as draft:
            ids.update(row.id for row in recordings.add(context, project_id, draft, place=place))
    for file, to in terminal.progress(list(placing.of_audio(context, project_id, upload).items()), "Adding audio"):
        with _noting(problems, file), _opened(file) as audio:
            if to.refusal:
                raise Invalid(to.refusal)
            ids.add(recordings.pair_audio(context, project_id, audio, to.name).id)
    held = list(recordings.every(context, project_id))
    for path in terminal.progress(slides, "Reading"):
        with _noting(problems, file := files.file_at(path)):
            owner = placing.named_like(held, file, pairing.EXACT)
            ids.add(materials.add_file(context, project_id, path, owner.id if owner else None).id)
    if ids:
        with terminal.reporting() as report:
            awaiting.run_slow_jobs(context, project_id, report)
    further = _add_further(context, project_id, others, problems)
    rows = [row for row in recordings.every(context, project_id) if row.id in ids]
    read = [row for row in materials.every(context, project_id) if row.id in ids]
    problems += [row.failure for row in rows if row.failure]
    problems += [f"{row.name}: {row.failure}" for row in read if row.state == MaterialState.FAILED]
    return Added(rows, [row for row in read if row.state != MaterialState.FAILED], further, problems)


def _add_further(context: Context, project_id: str, others: Sequence[File], problems: list[str]) -> list[FurtherDraft]:
    """After the slow jobs, since audio that came without a draft has none until then."""
    added, every = [], list(recordings.every(context, project_id))
    for file in terminal.progress(others, "Aligning"):
        with _noting(problems, file):
            held = files.read_drafts(path := Path(file.path))
            for other in held:
                with _noting(problems, file):
                    owner = further_drafts.owner(every, other.name, file if len(held) == 1 else None)
                    added.append(
                        further_drafts.add_transcript(context, owner, other, f"{path.parent.name}/{path.name}")
                    )
    if added:
        with terminal.reporting() as report:
            awaiting.run_slow_jobs(context, project_id, report)
    return added


@contextmanager
def _opened(file: File) -> Iterator[recordings.Upload]:
    with Path(file.path).open("rb") as stream:
        yield recordings.Upload(file.name, stream, file.folder)


@contextmanager
def _noting(problems: list[str], file: File) -> Iterator[None]:
    try:
        yield
    except (EarmarkError, OSError) as error:
        problems.append(f"{files.shown(file)}: {str(error).removeprefix(f'{file.name}: ')}")
