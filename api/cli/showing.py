"""What the `project` commands print about a project."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from api.cli import terminal
from api.settings import DEFAULT_HOST, DEFAULT_PORT, Settings
from dispatcher.clock import clock

if TYPE_CHECKING:
    from dispatcher.services.context import Context
    from dispatcher.store.tables import Project

RECORDING_FACTS = (
    *("id", "name", "state", "failure", "warnings", "offset_seconds", "checked_share"),
    *("error_rate", "error_rate_low", "error_rate_high"),
)


def tally(states: Iterable[str]) -> str:
    return ", ".join(f"{count} {state.replace('_', ' ')}" for state, count in Counter(states).items()) or "none"


def facts_of(context: "Context", found: "Project") -> dict[str, Any]:
    from dispatcher.services import crowd, jobs, recordings, reviewing, unresolved

    base = Settings.from_environment().public_url or f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"
    own = ("id", "name", "state", "budget_seconds", "spent_seconds", "reserved_seconds", "join_code")
    return {name: getattr(found, name) for name in own} | {
        "join_url": f"{base}/join/{found.join_code}",
        "currency": found.currency,
        "budget_amount": None if found.budget_amount is None else str(found.budget_amount),
        "spent_amount": str(found.spent_amount),
        "outcome": found.outcome,
        "pending_jobs": len(jobs.pending_of(context, found.id)),
        "error_rate": found.error_rate,
        "free_errors_removed": found.free_errors_removed,
        "held_changes": reviewing.review_queue(context, found, per_page=1).total,
        "unresolved": dict(unresolved.totals(context, found.id)),
        "poor_crowd": found.poor_crowd,
        "workers": crowd.listing(context, found.id, per_page=1).total,
        "recordings": [
            {name: getattr(row, name) for name in RECORDING_FACTS} for row in recordings.every(context, found.id)
        ],
    }


def show(context: "Context", found: "Project", as_json: bool) -> None:
    facts = facts_of(context, found)
    if as_json:
        click.echo(json.dumps(facts))
        return
    times = (clock(facts[f"{name}_seconds"]) for name in ("budget", "spent", "reserved"))
    lines = [
        ("name", f"{found.name} ({found.state})"),
        ("join link", facts["join_url"]),
        ("budget", "{}, with {} spent and {} reserved".format(*times)),
        ("cost", f"{found.spent_amount} of {found.most_cost} {found.currency}, fees included"),
        ("recordings", tally(row["state"] for row in facts["recordings"])),
        *((row["state"], row["failure"]) for row in facts["recordings"] if row["failure"]),
        ("workers", f"{facts['workers']}{', most of them of little help so far' * found.poor_crowd}"),
        ("error rate", "not known" if found.error_rate is None else f"{found.error_rate:.1%}, estimated"),
        ("for free", f"{found.free_errors_removed:.0f} errors removed by machine changes, estimated"),
        ("held back", f"{facts['held_changes']} changes, which the dashboard lets you review"),
        *(("not settled", f"{name}: {count:,}") for name, count in facts["unresolved"].items()),
        ("pending jobs", facts["pending_jobs"]),
    ]
    terminal.table(("id", found.id), lines, left=(0, 1))
