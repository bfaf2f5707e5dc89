"""What the commands share: budgets as people write them, progress bars, tables and safe printing."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
import pytimeparse2

if TYPE_CHECKING:
    from dispatcher.store.tables import Material, Recording

Item = TypeVar("Item")

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
MAX_BUDGET_HOURS = 1_000_000


class Duration(click.ParamType):
    name = "duration"

    def convert(self, value: str, param: click.Parameter | None, context: click.Context | None) -> float:
        # A bare 100 or 1:30 could be in any unit, and "1,5h" would be read as a list.
        plain = value.strip()[-1:].isalpha() and "," not in value
        seconds = pytimeparse2.parse(value) if plain else None
        if not isinstance(seconds, int | float) or not 0 < seconds <= MAX_BUDGET_HOURS * 3600:
            self.fail(f"{value!r} is not a length of time such as 100m, 1.5h or 90s", param, context)
        return float(seconds)


DURATION = Duration()


def progress(items: Sequence[Item], label: str) -> Iterable[Item]:
    """The items, with a bar on standard error if a person is watching."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, label, console=Console(stderr=True), transient=True)


@contextmanager
def reporting() -> Iterator[Callable[[str, float | None], None]]:
    """Shows what slow jobs are doing on standard error: a bar if a person is watching, or else a line per tenth."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    said = set()
    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        tasks: dict[str, Any] = {}

        def report(doing: str, share: float | None) -> None:
            if doing not in tasks:
                for task in tasks.values():
                    bar.remove_task(task)
                tasks.clear()
                tasks[doing] = bar.add_task(escape(doing), total=None if share is None else 1)
            bar.update(tasks[doing], completed=share)
            if bar.disable and share is not None and (line := f"{doing}: {int(10 * share) * 10}%") not in said:
                said.add(line)
                click.echo(line, err=True)

        yield report


def notes(recordings: Sequence["Recording"], materials: Iterable["Material"]) -> None:
    """What was found in some files, or left undone. Those with the same cause share a line."""
    names: dict[str | None, list[str]] = defaultdict(list)
    for name, cause in (
        *((row.name, row.listening_failure) for row in recordings),
        *((row.name, note) for row in recordings if not row.failure for note in row.warnings),
        *((row.name, row.failure) for row in materials),
    ):
        names[cause] += [name]
    for cause, (first, *others) in names.items():
        if cause:
            click.echo(f"Note: {first}{f' and {len(others)} more' if others else ''}: {cause}", err=True)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)) -> None:
    """Columns are aligned right, but for those in `left`."""
    from rich.cells import cell_len

    lines = [list(headers), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (cell + pad if i in left else pad + cell for i, (cell, pad) in enumerate(zip(line, pads, strict=True)))
        click.echo("  ".join(cells).rstrip())


def write_out(text: str) -> None:
    """To standard output as UTF-8, whatever the locale."""
    click.echo(text.encode(), nl=False)
