"""Commands that run the service."""

import click

from api.settings import DEFAULT_HOST, DEFAULT_PORT, Settings

PORT = click.IntRange(0, 65535)


@click.command()
@click.option("--host", default=DEFAULT_HOST, help="The address to listen on.")
@click.option("--port", default=DEFAULT_PORT, type=PORT, help="0 takes any free port.")
def serve(host: str, port: int) -> None:
    """Serve the API, the editor and the dashboard.

    Jobs run here too, unless EARMARK_REDIS_URL is set.
    """
    from api import server
    from api.app import create_app
    from dispatcher.services import access

    settings = Settings.from_environment()
    context = settings.open()
    if token := access.set_up_admin(context, settings.admin_token):
        click.echo(f"Your requester token, shown only this once: {token}")
    with server.serving(create_app(context, settings.public_url), context, host, port, settings.redis_url) as url:
        click.echo(f"Earmark is serving at {url} with its data in {settings.data}")
        server.wait_until_stopped()


@click.command()
@click.option(
    "--queue",
    "queues",
    multiple=True,
    type=click.Choice(["plans", "models", "slow", "outside"]),
    help="Only this queue.",
)
def jobs(queues: tuple[str, ...]) -> None:
    """Run background jobs from Redis."""
    settings = Settings.from_environment()
    if not settings.redis_url:
        raise click.ClickException("set EARMARK_REDIS_URL; without Redis, `earmark serve` runs the jobs itself")
    from api import server
    from workers import runners, tasks

    queues = queues or tasks.QUEUES
    with runners.started(settings.open(), settings.redis_url, queues):
        click.echo(f"Running jobs from: {', '.join(queues)}")
        server.wait_until_stopped()


@click.command()
@click.argument("name")
def add_requester(name: str) -> None:
    """Add a requester and print their token."""
    from dispatcher.services import access

    click.echo(access.add_requester(Settings.from_environment().open(), name))
