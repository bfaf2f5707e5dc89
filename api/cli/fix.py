"""One person, their own recording, and the editor."""

import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from api.cli import files, terminal
from api.cli.serve import PORT
from api.settings import DEFAULT_HOST, Settings
from dispatcher import pairing
from dispatcher.clock import clock
from dispatcher.errors import Invalid

if TYPE_CHECKING:
    from flask import Flask

    from dispatcher.services.alone import Sitting
    from dispatcher.transcripts.transcript import Transcript

SAVE_EVERY_SECONDS = 2.0


@click.command()
@click.argument("audio", type=terminal.FILE)
@click.argument("draft", type=terminal.FILE, required=False)
@click.option(
    "--budget",
    type=terminal.DURATION,
    help="All the time to spend, such as 1h or 20m, with earlier runs included. Needed the first time.",
)
@click.option(
    "--offset",
    type=click.FloatRange(-3_600_000, 3_600_000),
    metavar="SECONDS",
    help="How much later the speech comes in the audio than the draft says.  [default: detected]",
)
@files.materials_option
@click.option("--port", type=PORT, help="[default: the same as last time, or any free one]")
@click.option("--browser/--no-browser", default=True, help="Open the editor in a browser.")
def fix(
    audio: Path,
    draft: Path | None,
    budget: float | None,
    offset: float | None,
    materials: tuple[Path, ...],
    port: int | None,
    browser: bool,
) -> None:
    """Correct your own recording in the editor, and save the result beside it.

    Without DRAFT, it is looked for beside AUDIO by name, and failing that AUDIO is transcribed.
    Ctrl-C stops, and the same command carries on.
    """
    from dispatcher.services import alone
    from dispatcher.services import materials as stored

    draft = draft or find_draft(audio)
    transcript = transcript_of(audio, draft) if draft else None
    click.echo(
        f"Preparing {audio.name}{f' with the draft {draft.name}' if draft else ', which has no draft'}.", err=True
    )
    settings, given = Settings.from_environment(), files.find_materials(materials)
    with terminal.reporting() as report:
        sitting = alone.begin(
            settings.data / "fix", audio, draft, transcript, budget, settings.tools, given, report, offset
        )
    terminal.notes([sitting.recording], stored.every(sitting.context, sitting.project.id))
    if sitting.files_changed:
        click.echo("The audio or the draft has changed since the last run, so this starts afresh.")
    if sitting.resumed:
        click.echo(f"Carrying on, with {_time_used(sitting)}.")
    # Saving first finds a folder that cannot be written before any work is done.
    paths = alone.save(sitting)
    if sitting.has_time_left:
        _edit(sitting, paths, port, browser)
        paths = alone.save(sitting)
        for concern in alone.as_left(sitting).concerns:
            click.echo(f"Still not settled: {concern}", err=True)
    click.echo(f"Saved, with {_time_used(sitting)}:\n" + "\n".join(f"  {path}" for path in paths))
    if not sitting.has_time_left:
        click.echo("The budget has no room for more. To go on, give a larger --budget.")


def find_draft(audio: Path) -> Path | None:
    """talk.json for talk.mp3, or else one with more suffixes, such as talk.mp3.json or talk.en.vtt."""
    from dispatcher.services.saving import CORRECTED

    own = files.file_at(audio)
    beside = (files.file_at(path) for path in audio.parent.iterdir() if path.is_file())
    found = pairing.sort_out(file for file in beside if f".{CORRECTED}" not in file.name.removeprefix(own.stem))
    # The same recording in another format is no rival.
    rivals = [file for file in found.audio if file.key != own.key]
    pairs = pairing.pair([own, *rivals], [pairing.Target(file, file.stem) for file in found.drafts])
    if 0 in pairs.refusals:
        raise Invalid(f"{pairs.refusals[0]}; give one as DRAFT")
    return audio.with_name(found.drafts[pairs.partners[0]].name) if 0 in pairs.partners else None


def transcript_of(audio: Path, draft: Path) -> "Transcript":
    held = files.read_drafts(draft)
    named = held if len(held) == 1 else [one for one in held if one.name in (audio.stem, audio.name)]
    if not named:
        raise Invalid(f"{draft.name} holds {len(held)} recordings, and none is called {audio.stem!r}")
    return named[0]


def _edit(sitting: "Sitting", paths: list[Path], port: int | None, browser: bool) -> None:
    """Serve the editor until it runs out of work, or Ctrl-C."""
    from api import server
    from dispatcher.services import alone

    answered, finished = threading.Event(), threading.Event()
    app = _watched_app(sitting, answered, finished)
    with ExitStack() as stack:
        try:
            # On its last port, a page that was left open reconnects and sends the answers that it holds.
            wanted = sitting.notes.port if port is None else port
            url = stack.enter_context(server.serving(app, sitting.context, DEFAULT_HOST, wanted))
        except Invalid:
            if port is not None:
                raise
            url = stack.enter_context(server.serving(app, sitting.context, DEFAULT_HOST, 0))
        alone.remember_port(sitting, urlsplit(url).port or 0)
        stack.enter_context(_saving(sitting, paths, answered))
        link = f"{url}/join/{sitting.notes.link_code}"
        click.echo(
            f"\n  Editor:    {link}\n  Saving to: {_named(paths)}\n  Progress:  {sitting.folder}\n\n"
            "Ctrl-C stops, and the same command carries on."
        )
        if browser:
            # Some browsers keep the call until they are closed.
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        server.wait_until_stopped(finished)


def _watched_app(sitting: "Sitting", answered: threading.Event, finished: threading.Event) -> "Flask":
    from flask import Response, request

    from api.app import create_app
    from api.pages import editor

    app = create_app(sitting.context)
    app.config[editor.ALONE] = True

    @app.after_request
    def watch(response: Response) -> Response:
        if request.endpoint == "work.answer":
            answered.set()
        elif request.endpoint == "work.lease" and response.get_json().get("status") == "done":
            response.call_on_close(finished.set)
        return response

    return app


@contextmanager
def _saving(sitting: "Sitting", paths: list[Path], answered: threading.Event) -> Iterator[None]:
    """Keep the corrected files up to date for the length of the block."""
    from dispatcher.services import alone

    stopping = threading.Event()

    def keep_saving(paths: list[Path]) -> None:
        while not stopping.wait(SAVE_EVERY_SECONDS):
            if not answered.is_set():
                continue
            answered.clear()
            try:
                earlier, paths = paths, alone.save(sitting)
            except OSError as error:
                click.echo(f"Could not save, and will try again after the next answer: {error}", err=True)
                continue
            if paths != earlier:
                click.echo(f"Files that you have edited are left alone. Saving to: {_named(paths)}")

    thread = threading.Thread(target=keep_saving, args=(paths,), name="save", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def _named(paths: list[Path]) -> str:
    return ", ".join([str(paths[0]), *(path.suffix for path in paths[1:])])


def _time_used(sitting: "Sitting") -> str:
    project = sitting.project
    return f"{clock(project.spent_seconds)} of {clock(project.budget_seconds)} used"
