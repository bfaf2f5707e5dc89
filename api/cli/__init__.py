"""The `earmark` command. Each command imports what it needs as it runs, so that all start quickly."""

import logging
import sys
from typing import Any

import click

from api.cli import demo, files, fix, operate, project, serve, simulate
from dispatcher.errors import EarmarkError


class Earmark(click.Group):
    """Shows what a user can put right as one line, and not as a traceback."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except EarmarkError as error:
            raise click.ClickException(str(error)) from None
        except (BrokenPipeError, click.ClickException, click.exceptions.Exit):
            raise
        except OSError as error:
            raise click.ClickException(
                f"{error.filename}: {error.strerror}" if error.filename else str(error)
            ) from None
        except Exception as error:
            from dispatcher.store.outages import is_outage

            if not is_outage(error):
                raise
            raise click.ClickException(
                f"the database failed: {str(error.__cause__ or error).splitlines()[0]}"
            ) from None


@click.group(cls=Earmark, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="earmark")
def main() -> None:
    """Spend a fixed budget of listening where it removes the most errors from machine transcripts."""
    logging.basicConfig(stream=sys.stderr, format="%(asctime)s %(levelname)s %(name)s: %(message)s")


for command in (
    demo.demo,
    fix.fix,
    serve.serve,
    serve.jobs,
    serve.sweep,
    operate.add_requester,
    operate.list_requesters,
    operate.rotate_token,
    operate.backup,
    operate.restore,
    project.project,
    files.plan,
    files.convert,
    simulate.simulate,
):
    main.add_command(command)
