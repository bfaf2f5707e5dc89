"""An operator's commands: requesters and backups. They work straight on the store, with or without a server."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from api.cli import terminal
from api.settings import Settings

if TYPE_CHECKING:
    from dispatcher.services.context import Context


@click.command()
@click.argument("name")
def add_requester(name: str) -> None:
    """Add a requester and print their token."""
    from dispatcher.services import access

    click.echo(access.add_requester(_store(), name))


@click.command()
def list_requesters() -> None:
    """List the requesters."""
    from dispatcher.services import access

    terminal.table(["Name", "Projects"], access.requesters(_existing_store()))


@click.command()
@click.argument("name")
def rotate_token(name: str) -> None:
    """Print a new token for a requester. The old one stops working, and they are signed out."""
    from dispatcher.services import access

    settings = Settings.from_environment()
    if name == access.ADMIN and settings.admin_token:
        raise click.ClickException("change EARMARK_ADMIN_TOKEN and restart; each start would bring the old token back")
    click.echo(access.rotate_token(_existing_store(), name))


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--no-audio", is_flag=True, help="Only the database, for audio that is backed up some other way.")
def backup(folder: Path, no_audio: bool) -> None:
    """Copy the database and the audio to a new folder. Earmark can go on serving."""
    from dispatcher.services import backups

    context = _existing_store()
    copied = backups.back_up(context, folder, audio=not no_audio)
    click.echo(f"Backed up to {folder}. Projects: {copied.projects}. Files: {copied.files}.")
    if (key := context.outside.key_file) and key.exists():
        click.echo(f"Keep a copy of {key} somewhere else. It unlocks the Prolific tokens and webhook secrets.")
    if copied.missing:
        raise click.ClickException(
            f"the backup lacks audio files ({copied.missing}); set EARMARK_MEDIA_URL and EARMARK_DATA as for the server"
        )


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--keep-tokens",
    is_flag=True,
    help="Tokens and personal links work again, even any that were rotated or revoked since. For moving a store.",
)
def restore(folder: Path, keep_tokens: bool) -> None:
    """Fill an empty store from a backup, and print the requesters' new tokens. Start Earmark only afterwards."""
    from dispatcher.services import access, backups

    context = _store()
    copied = backups.restore(context, folder, keep_tokens)
    click.echo(f"Restored from {folder}. Projects: {copied.projects}. Files: {copied.files}.")
    if not keep_tokens:
        click.echo("Earlier tokens and personal links have ended. Give invited workers a new link on their page.")
    for name in access.without_token(context):
        if not (name == access.ADMIN and Settings.from_environment().admin_token):
            click.echo(f"The new token of {name}, shown only this once: {access.rotate_token(context, name)}")
    if copied.missing:
        click.echo(f"Audio files that are in neither the backup nor the store: {copied.missing}.", err=True)


def _existing_store() -> "Context":
    """Without the server's settings, a command would make an empty store and seem to succeed on that."""
    from dispatcher.services.context import DATABASE_FILE

    settings = Settings.from_environment()
    if not settings.database_url and not (settings.data / DATABASE_FILE).exists():
        raise click.ClickException(f"there is no store in {settings.data}; set EARMARK_DATA as for the server")
    return _store()


def _store() -> "Context":
    context = Settings.from_environment().open()
    click.get_current_context().call_on_close(context.database.close)
    return context
