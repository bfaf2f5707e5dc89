"""The first requester's work from a shell, straight on the store. A server may be running or not."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from api.cli import files, showing, terminal
from api.settings import Settings
from dispatcher.clock import clock
from dispatcher.pairing import DRAFT_SUFFIXES

if TYPE_CHECKING:
    from dispatcher.services.context import Context
    from dispatcher.store.tables import Project

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group()
def project() -> None:
    """Create projects, add recordings and fetch the results. PROJECT is an id or a name."""


@project.command()
@click.argument("name")
@click.option("--budget", "budget_seconds", type=terminal.DURATION, help="Such as 100m, 2h or 90s.")
@click.option("--budget-amount", help="The budget as money instead, such as 250.00. It covers all pay and fees.")
@click.option("--batch", "batch_seconds", type=terminal.DURATION, help="Active time per batch.  [default: 150s]")
@click.option("--hourly-rate", help="[default: 12.00]")
@click.option("--currency", help="[default: USD]")
@click.option("--fee-percent", help="What the platform adds to each payment.  [default: 0]")
@click.option("--max-workers", type=int, help="The open link takes no more than this many.")
@click.option("--external-audio", is_flag=True, help="Hand out recordings that have no audio here.")
@click.option("--trust-reported-time", is_flag=True, help="Pay reported time even if the server saw less pass.")
@click.option("--quality-checks/--no-quality-checks", default=True, help="Without them, every answer is believed.")
@json_option
def create(as_json: bool, **options: Any) -> None:
    """Create a project, and print its id and join link."""
    from marshmallow import ValidationError

    from api.rest.fields import by_field
    from api.rest.projects import NewProjectSchema
    from dispatcher.services import access, projects

    if options["budget_seconds"] is None and options["budget_amount"] is None:
        raise click.UsageError("Missing option '--budget' or '--budget-amount'.")
    try:
        settings = NewProjectSchema().load({key: value for key, value in options.items() if value is not None})
    except ValidationError as error:
        raise click.ClickException(" ".join(f"{field}: {cause}" for field, cause in by_field(error.messages))) from None
    context = Settings.from_environment().open()
    showing.show(context, projects.create(context, access.admin(context), **settings), as_json)


@project.command()
@click.argument("reference", metavar="PROJECT")
@click.argument("paths", nargs=-1, type=terminal.FILE_OR_FOLDER)
@files.materials_option
@click.option(
    "--further-drafts",
    "further",
    multiple=True,
    type=terminal.FILE_OR_FOLDER,
    help="Another recogniser's drafts, named like the recordings. Repeatable.",
)
def add(reference: str, paths: tuple[Path, ...], materials: tuple[Path, ...], further: tuple[Path, ...]) -> None:
    """Add drafts and audio, from files or folders, paired by folder and name.

    Audio with no draft is transcribed. Materials that are named like a recording serve it alone, and others the
    whole project.
    """
    from api.cli import adding
    from dispatcher.services import further_drafts

    context, found = _open(reference)
    upload, others = files.find_files(paths), files.find_files(further)
    slides = files.find_materials(materials)
    used = {*upload.drafts, *upload.audio, *others.drafts, *map(files.file_at, slides)}
    unused = upload.skipped | others.skipped | dict.fromkeys(others.audio, "it is not a draft")
    unused |= dict.fromkeys(files.passed_over(materials), "it is not a material")
    for file, reason in unused.items():
        if file not in used:
            click.echo(f"Skipped {files.shown(file)}: {reason}", err=True)
    if not upload.drafts and not upload.audio and (paths or not (materials or further)):
        raise click.ClickException(f"found no audio and no drafts ({', '.join(DRAFT_SUFFIXES)})")
    if further and not others.drafts:
        raise click.ClickException(f"found no further drafts ({', '.join(DRAFT_SUFFIXES)})")
    added = adding.add(context, found.id, upload, slides, others.drafts)
    if paths:
        click.echo(f"Recordings added: {showing.tally(row.state for row in added.recordings)}")
    if materials:
        served = ("for one recording" if row.recording_id else "for every recording" for row in added.materials)
        click.echo(f"Materials added: {showing.tally(served)}")
    if further:
        click.echo(f"Further drafts added: {len(added.further)}")
    for draft in added.further:
        if warning := further_drafts.warning(draft):
            click.echo(f"{draft.name}: {warning}", err=True)
    terminal.notes(added.recordings, added.materials)
    for problem in added.problems:
        click.echo(f"Error: {problem}", err=True)
    raise SystemExit(bool(added.problems))


@project.command()
@click.argument("reference", metavar="[PROJECT]", required=False)
@json_option
def status(reference: str | None, as_json: bool) -> None:
    """Show a project, or list them all."""
    from dispatcher.services import access, projects

    if reference:
        showing.show(*_open(reference), as_json)
        return
    context = Settings.from_environment().open()
    every = projects.listing(context, access.admin(context), per_page=10**9).items
    if as_json:
        click.echo(json.dumps({"projects": [showing.facts_of(context, found) for found in every]}))
    else:
        rows = ((p.id, p.name, p.state, clock(p.spent_seconds), clock(p.budget_seconds)) for p in every)
        terminal.table(("id", "name", "state", "spent", "budget"), rows, left=(0, 1, 2))


@project.command()
@click.argument("reference", metavar="PROJECT")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--format",
    "formats",
    multiple=True,
    default=["txt"],
    type=click.Choice([*files.TRANSCRIPT_FORMATS, "csv", "jsonl"], case_sensitive=False),
    help="Repeatable. csv is the table of changes, and jsonl the manifest of checked phrases.",
)
@click.option("--overwrite", is_flag=True, help="Replace files that are already there.")
@click.option("--include-withheld", is_flag=True, help="Write withheld speech, and not a marker in its place.")
@files.reflow_option
def export(reference: str, folder: Path, formats: tuple[str, ...], overwrite: bool, **options: bool) -> None:
    """Write the corrected transcripts into a folder."""
    from dispatcher.services import exports

    context, found = _open(reference)
    wanted = exports.of_project(context, found.id, formats, **options)
    # An export has the same name as its draft, and must not replace it by accident.
    if not overwrite and (there := next((name for name, _ in wanted if (folder / name).exists()), None)):
        raise click.ClickException(f"{folder / there} is already there; choose another folder or give --overwrite")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in terminal.progress(wanted, "Writing"):
        (folder / name).write_bytes(content().encode())
    click.echo(f"Files written to {folder}: {len(wanted)}")


@project.command()
@click.argument("reference", metavar="PROJECT")
@click.option("--format", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True)
def payments(reference: str, format: str) -> None:
    """Show what each worker has earned, been paid and is owed."""
    from dispatcher.services import pay_sheets

    rows = pay_sheets.rows(*_open(reference))
    if format == "table":
        columns = "external_id", "amount", "paid", "owed", "currency"
        terminal.table(("worker", "earned", *columns[2:]), ([row[name] for name in columns] for row in rows), left=(0,))
    elif format == "json":
        click.echo(json.dumps(rows))
    else:
        terminal.write_out(pay_sheets.as_csv(rows))


def _open(reference: str) -> tuple["Context", "Project"]:
    from dispatcher.services import access, projects

    context = Settings.from_environment().open()
    return context, projects.find(context, access.admin(context), reference)
