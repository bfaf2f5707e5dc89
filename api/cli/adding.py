"""Adding a shell's files to a project. A bad file fails alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from api.cli import files, terminal
from dispatcher.errors import EarmarkError
from dispatcher.services import awaiting, further_drafts, materials, recordings
from dispatcher.services.context import Context
from dispatcher.store.tables import FurtherDraft, Material, MaterialState, Recording


class Added(NamedTuple):
    recordings: list[Recording]
    materials: list[Material]
    further: list[FurtherDraft]
    problems: list[str]


def add(
    context: Context,
    project_id: str,
    drafts: Sequence[Path],
    audio: Sequence[Path],
    slides: Sequence[Path],
    others: Sequence[Path],
) -> Added:
    """Slides that are named like a recording serve it alone, and others the whole project."""
    problems: list[str] = []
    ids, is_audio = set(), set(audio)
    for path in terminal.progress([*drafts, *audio], "Adding"):
        with _noting(problems, path), path.open("rb") as stream:
            upload = recordings.Upload(path.name, stream)
            if path in is_audio:
                ids.add(recordings.pair_audio(context, project_id, upload).id)
            else:
                ids.update(row.id for row in recordings.add(context, project_id, upload))
    named = {row.name.casefold(): row.id for row in recordings.every(context, project_id)}
    for path in terminal.progress(slides, "Reading"):
        with _noting(problems, path):
            ids.add(materials.add_file(context, project_id, path, named.get(path.stem.casefold())).id)
    if ids:
        with terminal.reporting() as report:
            awaiting.run_slow_jobs(context, project_id, report)
    further = _add_further(context, project_id, others, problems)
    rows = [row for row in recordings.every(context, project_id) if row.id in ids]
    read = [row for row in materials.every(context, project_id) if row.id in ids]
    problems += [row.failure for row in rows if row.failure]
    problems += [f"{row.name}: {row.failure}" for row in read if row.state == MaterialState.FAILED]
    return Added(rows, [row for row in read if row.state != MaterialState.FAILED], further, problems)


def _add_further(context: Context, project_id: str, paths: Sequence[Path], problems: list[str]) -> list[FurtherDraft]:
    """After the slow jobs, since audio that came without a draft has none until then."""
    added = []
    for path in terminal.progress(paths, "Aligning"):
        with _noting(problems, path):
            held = files.read_drafts(path)
            for other in held:
                with _noting(problems, path):
                    recording = further_drafts.owner(
                        context, project_id, other.name, path.name if len(held) == 1 else None
                    )
                    added.append(
                        further_drafts.add_transcript(
                            context, recording, other, f"{path.absolute().parent.name}/{path.name}"
                        )
                    )
    if added:
        with terminal.reporting() as report:
            awaiting.run_slow_jobs(context, project_id, report)
    return added


@contextmanager
def _noting(problems: list[str], path: Path) -> Iterator[None]:
    try:
        yield
    except (EarmarkError, OSError) as error:
        problems.append(str(error) if path.name in str(error) else f"{path.name}: {error}")
