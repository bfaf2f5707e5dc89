"""Comparing policies on drafts whose true text is known."""

import json
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import click

from api.cli import files, terminal
from dispatcher.audio import AUDIO_SUFFIXES
from dispatcher.clock import clock

if TYPE_CHECKING:
    from dispatcher.simulation.reference import Reference


@click.command()
@click.argument("paths", metavar="DIR...", nargs=-1, required=True, type=terminal.FILE_OR_FOLDER)
@click.option("--budget", required=True, type=terminal.DURATION, help="Such as 100m, 2h or 90s.")
@click.option("--seeds", default=1, type=click.IntRange(1, 1000), help="Runs to average over.")
@click.option("--workers", default=1, type=click.IntRange(1, 1000), help="People working side by side.")
@click.option(
    "--crowd", "mix", default="perfect", type=click.Choice(["perfect", "mixed", "poor"]), help="How well they work."
)
@click.option("--habit", type=click.Choice(["editing", "retyping"]), help="[default: some of each]")
@click.option("--noise", default=0.01, type=click.FloatRange(1e-6, 10), help="Variance of the gamma noise on times.")
@click.option("--policy", "policies", multiple=True, help="Only this policy. Repeatable.")
@click.option(
    "--plot", default="simulation.png", type=click.Path(dir_okay=False, path_type=Path), help="png, svg or pdf."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of a table.")
def simulate(
    paths: tuple[Path, ...],
    budget: float,
    seeds: int,
    workers: int,
    mix: str,
    habit: str | None,
    noise: float,
    policies: tuple[str, ...],
    plot: Path,
    as_json: bool,
) -> None:
    """Compare Earmark with the paper's policies, on drafts that have a NAME.ref.txt beside them."""
    if plot.suffix.lower() not in (".png", ".svg", ".pdf") or not plot.parent.is_dir():
        raise click.BadParameter("must be a .png, .svg or .pdf file in a folder that exists", param_hint="--plot")
    references = read_references(paths)
    from dispatcher.simulation import comparison, report

    if unknown := set(policies) - set(comparison.POLICIES):
        raise click.BadParameter(
            f"{unknown.pop()!r} is not one of {', '.join(comparison.POLICIES)}", param_hint="--policy"
        )
    trial = comparison.Trial(references, budget, workers, habit, noise, mix)
    runs: dict[str, list[list[tuple[float, int]]]] = {policy: [] for policy in policies or comparison.POLICIES}
    for policy, seed in terminal.progress(list(product(runs, range(seeds))), "Simulating"):
        runs[policy].append(trial.run(policy, seed))
    report.plot(runs, budget, plot)

    rows = report.summarise(runs)
    words, errors = (sum(len(truth.draft) for truth in references), sum(truth.draft_errors for truth in references))
    if as_json:
        click.echo(json.dumps({"words": words, "errors": errors, "policies": [row._asdict() for row in rows]}))
        return
    paper = next((row.errors_removed for row in rows if row.policy == comparison.PAPER), 0)
    click.echo(
        f"{words:,} words with {errors:,} errors, and a budget of {clock(budget)}. Working times are simulated.\n"
    )
    terminal.table(
        ("policy", "errors removed", "against paper", "budget spent"),
        (
            (
                row.policy,
                f"{row.errors_removed:.0f}" + (f" ± {row.standard_error:.0f}" if seeds > 1 else ""),
                f"{row.errors_removed / paper:.2f}x" if paper > 0 else "",
                f"{row.spent_seconds / budget:.1%}",
            )
            for row in rows
        ),
    )
    click.echo(f"\nErrors removed against time: {plot}")


def read_references(paths: tuple[Path, ...]) -> list["Reference"]:
    from dispatcher.simulation.reference import Reference
    from dispatcher.transcripts.reading import decode

    references = []
    for path in terminal.progress(files.find_drafts(paths), "Reading"):
        drafts = files.read_drafts(path)
        for draft in drafts:
            names = [draft.name] if len(drafts) > 1 else [path.stem, draft.name]
            if truth := next((file for name in names if (file := path.parent / f"{name}.ref.txt").is_file()), None):
                beside = (
                    truth.with_name(truth.name.removesuffix(".ref.txt") + suffix) for suffix in sorted(AUDIO_SUFFIXES)
                )
                references.append(
                    Reference.of(draft, decode(truth.read_bytes()), next(filter(Path.is_file, beside), None))
                )
            else:
                click.echo(f"Left out: {path.name} has no {names[0]}.ref.txt", err=True)
    if not references:
        raise click.ClickException("found no draft with a NAME.ref.txt beside it")
    return references
