"""Processor time of every page, GET route and command, small and large: python -m tests.bench.sweep [FOLDER]

The projects take minutes to make, and are kept for the next run if a folder is given. They have no audio,
materials or webhooks, so those routes are listed with a 404 or with no time.
"""

import gc
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sqlalchemy import select

from api.app import create_app
from dispatcher.services import access
from dispatcher.services.context import Context
from dispatcher.store.tables import Project, Recording, Worker
from tests import servers
from tests.bench import filling

REPEATS = 3
# Each project's recordings, by their words, and its workers.
SIZES = {"small": ([1000] * 3, 5), "large": ([100_000] + [1000] * 900, 1000)}
CHARTS = "forecast", "progress", "timings"
COMMANDS = (
    "--help",
    "convert {drafts}/0.ctm --to srt",
    "plan {drafts} --budget 10h --json",
    "project status",
    "project status project",
    "project payments project",
    "project export project {out}/export",
    "list-requesters",
    "backup {out}/backup",
)
COMMANDS_ON_A_NEW_STORE = (
    "restore {out}/backup",
    "add-requester lab",
    "rotate-token lab",
    "project create new --budget 10h --external-audio",
    "project add new {drafts}",
)


def make(folder, lengths, crowd_size):
    context = Context.open(folder, durable=False)
    access.set_up_admin(context, servers.ADMIN_TOKEN)
    filling.build(context, lengths, crowd_size)
    context.database.close()
    (folder / "drafts").mkdir()
    for index, draft in enumerate(filling.drafts(lengths)):
        (folder / "drafts" / f"{index}.ctm").write_bytes(draft)


def subjects(context):
    """What to put in each part of a path. The recording is the longest."""
    with context.read() as session:
        project = session.scalars(select(Project)).one()
        return {
            "project_id": project.id,
            "code": project.join_code,
            "recording_id": session.scalar(select(Recording.id).order_by(Recording.first_slot)),
            "worker_id": session.scalar(select(Worker.id).order_by(Worker.answers.desc())),
        }


def routes(folder):
    """For each, the first call and the median of the next few. The first fills caches."""
    context = Context.open(folder, durable=False)
    app, known = create_app(context), subjects(context)
    client = app.test_client()
    gc.freeze()  # As a server does.

    def took(path):
        began = time.process_time()
        reply = client.get(path, headers=servers.bearer(servers.ADMIN_TOKEN), buffered=True)
        return time.process_time() - began, reply.status_code

    for rule in app.url_map.iter_rules():
        if "GET" in rule.methods and rule.arguments <= {*known, "name"}:
            for name in CHARTS if "name" in rule.arguments else [""]:
                path = rule.build({key: (known | {"name": name})[key] for key in rule.arguments})[1]
                first, status = took(path)
                again = statistics.median(took(path)[0] for _ in range(1 if first > 1 else REPEATS))
                yield rule.rule.replace("<name>", name), status, first, again
        elif "GET" in rule.methods:
            yield rule.rule, "none"


def commands(folder):
    with tempfile.TemporaryDirectory() as out:
        for command in COMMANDS + COMMANDS_ON_A_NEW_STORE:
            env = servers.environment(data=folder if command in COMMANDS else Path(out, "data"))
            words = [word.format(drafts=folder / "drafts", out=out) for word in command.split()]
            before = sum(os.times()[2:4])
            done = subprocess.run([servers.EARMARK, *words], env=env, capture_output=True)
            yield f"earmark {command}", done.returncode, sum(os.times()[2:4]) - before


def main(root):
    for size, shape in SIZES.items():
        if not (Path(root, size) / "drafts").exists():
            make(Path(root, size), *shape)
    print(f"{'ms, first and again':60} status", *(f"{size:>15}" for size in SIZES))
    for measure in (routes, commands):
        for rows in zip(*(measure(Path(root, size)) for size in SIZES), strict=True):
            times = ("".join(f"{1000 * seconds:7.0f}" for seconds in row[2:]).ljust(15) for row in rows)
            print(f"{rows[0][0]:60} {rows[-1][1]:>6}", *times, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else scratch)
