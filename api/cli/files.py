"""Commands that work on files alone, with no server and no store."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from api.cli import terminal
from dispatcher import pairing
from dispatcher.adaptation.materials import MATERIAL_SUFFIXES
from dispatcher.clock import clock
from dispatcher.pairing import DRAFT_SUFFIXES, File

if TYPE_CHECKING:
    from dispatcher.transcripts.transcript import Transcript

TRANSCRIPT_FORMATS = ("json", "txt", "srt", "vtt", "ctm")

reflow_option = click.option("--reflow", is_flag=True, help="Make new subtitle cues even if the draft has its own.")
materials_option = click.option(
    "--materials",
    multiple=True,
    type=terminal.FILE_OR_FOLDER,
    help="Slides, notes or a glossary, or a folder of them. Repeatable.",
)


def read_drafts(path: Path) -> list["Transcript"]:
    from dispatcher.transcripts import reading

    with path.open("rb") as file:
        return reading.read(file.read(reading.MAX_DRAFT_BYTES + 1), path.name)


def find_files(paths: Iterable[Path]) -> pairing.Sorted:
    """The drafts and the audio among some files and folders."""
    inside: list[Path] = []
    picked = set()
    for path in paths:
        if path.is_dir():
            inside += _visible_files(path)
        else:
            picked.add(file_at(path))
    return pairing.sort_out([*picked, *map(file_at, inside)], picked)


def find_drafts(paths: Iterable[Path]) -> list[Path]:
    """In the order in which they were given."""
    return list(dict.fromkeys(Path(file.path) for path in paths for file in find_files([path]).drafts))


def file_at(path: Path) -> File:
    """With its whole folder, so that it is known again from any working directory."""
    return File(Path(os.path.abspath(path)).parent.as_posix(), path.name)  # noqa: PTH100 - a link keeps its own name


def shown(file: File) -> Path:
    path = Path(file.path)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def find_materials(paths: Iterable[Path]) -> list[Path]:
    found: list[Path] = []
    for path in paths:
        inside = [file for file in _visible_files(path) if file.suffix.lower() in MATERIAL_SUFFIXES]
        if path.is_dir() and not inside:
            raise click.ClickException(f"found no materials in {path} ({', '.join(MATERIAL_SUFFIXES)})")
        found += inside or [path]
    return found


def passed_over(folders: Iterable[Path]) -> list[File]:
    """What `find_materials` leaves out."""
    inside = (file_at(file) for folder in folders for file in _visible_files(folder))
    return [file for file in inside if file.suffix not in MATERIAL_SUFFIXES]


def _visible_files(folder: Path) -> list[Path]:
    """Office keeps a lock file such as ~$slides.pptx beside a document that is open."""
    return sorted(
        file
        for file in folder.rglob("*")
        if file.is_file() and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    )


@click.command()
@click.argument("file", type=terminal.FILE)
@click.option("--to", "format", required=True, type=click.Choice(TRANSCRIPT_FORMATS, case_sensitive=False))
@click.option("--recording", help="Only the recording of this name, from a file that holds several.")
@reflow_option
def convert(file: Path, format: str, recording: str | None, reflow: bool) -> None:
    """Write a recogniser's file in another format, to standard output."""
    from dispatcher.transcripts import writing

    chosen = [draft for draft in read_drafts(file) if recording in (None, draft.name)]
    if not chosen:
        raise click.ClickException(f"{file.name} has no recording called {recording!r}")
    terminal.write_out(writing.write_many(chosen, format, reflow=reflow))


@click.command()
@click.argument("files", nargs=-1, required=True, type=terminal.FILE_OR_FOLDER)
@click.option("--budget", required=True, type=terminal.DURATION, help="Such as 100m, 2h or 90s.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of a table.")
def plan(files: tuple[Path, ...], budget: float, as_json: bool) -> None:
    """Show which segments of some drafts a budget is best spent on, in reading order."""
    drafts = [draft for path in terminal.progress(find_drafts(files), "Reading") for draft in read_drafts(path)]
    if not drafts:
        raise click.ClickException(f"found no drafts ({', '.join(DRAFT_SUFFIXES)})")
    from dispatcher.services import preview

    segments = preview.plan(drafts, budget)
    if as_json:
        terminal.write_out(json.dumps({"segments": [s._asdict() for s in segments]}, ensure_ascii=False) + "\n")
        return
    terminal.table(
        ("recording", "at", "seconds", "errors", "text"),
        (
            (
                s.recording,
                clock(s.start),
                f"{s.predicted_seconds:.0f}",
                f"{s.expected_errors:.2f}",
                s.text or "(a pause)",
            )
            for s in segments
        ),
        left=(0, 4),
    )
    seconds, errors = sum(s.predicted_seconds for s in segments), sum(s.expected_errors for s in segments)
    click.echo(
        f"{len(segments)} segments. Estimated at 2 + n seconds each: {clock(seconds)} of the "
        f"{clock(budget)} budget, to remove {errors:.0f} errors."
    )
