"""Commands that work on files alone, with no server and no store."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from api.cli import terminal
from dispatcher.adaptation.materials import MATERIAL_SUFFIXES
from dispatcher.audio import AUDIO_SUFFIXES
from dispatcher.clock import clock

if TYPE_CHECKING:
    from dispatcher.transcripts.transcript import Transcript

# Best first: Whisper saves one transcript in several of these, and only its JSON has scores.
DRAFT_SUFFIXES = (".json", ".jsonl", ".ctm", ".vtt", ".srt")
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


def find_files(paths: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """Drafts and audio. A file that is named is always taken; in a folder, suffixes decide."""
    drafts: list[Path] = []
    audio: list[Path] = []
    for path in paths:
        if not path.is_dir():
            (audio if path.suffix.lower() in AUDIO_SUFFIXES else drafts).append(path)
            continue
        inside = _visible_files(path)
        audio += [file for file in inside if file.suffix.lower() in AUDIO_SUFFIXES]
        best = {
            file.with_suffix(""): file
            for suffix in DRAFT_SUFFIXES[::-1]
            for file in inside
            if file.suffix.lower() == suffix
        }
        drafts += sorted(best.values())
    return list(dict.fromkeys(drafts)), list(dict.fromkeys(audio))


def find_materials(paths: Iterable[Path]) -> list[Path]:
    found: list[Path] = []
    for path in paths:
        inside = [file for file in _visible_files(path) if file.suffix.lower() in MATERIAL_SUFFIXES]
        if path.is_dir() and not inside:
            raise click.ClickException(f"found no materials in {path} ({', '.join(MATERIAL_SUFFIXES)})")
        found += inside or [path]
    return found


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
    drafts = [draft for path in terminal.progress(find_files(files)[0], "Reading") for draft in read_drafts(path)]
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
