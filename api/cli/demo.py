"""A ready sample to look at and work on."""

import tempfile
from pathlib import Path
from urllib.parse import quote

import click

from api.cli.serve import PORT
from api.settings import DEFAULT_HOST, Settings
from dispatcher.clock import clock


@click.command()
@click.option("--port", default=0, type=PORT, help="0 takes any free port.")
def demo(port: int) -> None:
    """Serve a sample project, and print links for its worker and its requester. Nothing is kept."""
    click.echo("Setting up the sample. The first run compiles the planner, and takes longer.", err=True)
    from api import server
    from api.app import create_app
    from dispatcher.services import access
    from dispatcher.services.context import Context
    from dispatcher.simulation import showcase

    with tempfile.TemporaryDirectory(prefix="earmark-demo-", ignore_cleanup_errors=True) as folder:
        context = Context.open(Path(folder), durable=False)
        token = Settings.from_environment().admin_token or access.new_token()
        access.set_up_admin(context, token)
        shown = showcase.set_up(context)
        with server.serving(create_app(context), context, DEFAULT_HOST, port) as url:
            click.echo(
                f"Simulated workers spent {clock(shown.finished.spent_seconds)} on the sample, and "
                f"removed {shown.errors_before - shown.errors_after} of its {shown.errors_before} errors.\n\n"
                f"  Worker:     {url}/join/{shown.to_try.join_code}\n"
                f"  Requester:  {url}/sign-in#{quote(token)}\n\n"
                "Ctrl-C stops the demo."
            )
            server.wait_until_stopped()
