"""Processor time of pages, routes and commands, small and large: python -m tests.bench.sweep [FOLDER]

The projects take minutes to make, and are kept for the next run if a folder is given. They have no materials or
webhooks, so those routes are listed with a 404 or with no time. Writes go to a copy, which also gets some audio.
"""

import gc
import io
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sqlalchemy import select

from api.app import create_app
from dispatcher.services import access, running
from dispatcher.services.context import Context
from dispatcher.store.tables import Project, Recording, Worker
from tests import servers
from tests.bench import filling
from tests.cast import ctm, wav

REPEATS = 3
# Each project's recordings, by their words, and its workers.
SIZES = {"small": ([1000] * 3, 5), "large": ([100_000] + [1000] * 900, 1000)}
SAMPLE = Path(__file__).parents[2] / "dispatcher" / "simulation" / "sample"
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
    # These two take the sample at either size. A budget too small for a batch ends `fix` once all is prepared.
    "fix {out}/sample/lecture.opus --budget 1s --no-browser",
    "simulate {out}/sample --budget 5m --plot {out}/plot.png",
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


def writes(folder):
    """Each once, without the jobs that it asks for."""
    with tempfile.TemporaryDirectory() as scratch:
        context = Context.open(shutil.copytree(folder, Path(scratch, "data")), durable=False)
        client, known, rows = create_app(context).test_client(), subjects(context), []

        def call(route, body=None, token=servers.ADMIN_TOKEN, **files):
            method, path = route.format(**known).split()
            sent = (
                {"data": {name: (io.BytesIO(file), name) for name, file in files.items()}} if files else {"json": body}
            )
            began = time.process_time()
            reply = client.open(f"/api/v1{path}", method=method, headers=servers.bearer(token), buffered=True, **sent)
            rows.append((route, reply.status_code, time.process_time() - began))
            return reply.get_json(silent=True)

        call("POST /projects", {"name": "other", "budget_seconds": 60})
        call("PATCH /projects/{project_id}", {"budget_seconds": 2 * 10**6})
        added = call("POST /projects/{project_id}/recordings", draft=ctm("heard", 7000), audio=wav(3600))
        known["heard_id"] = added["recordings"][0]["id"]
        call("PATCH /recordings/{heard_id}", {"priority": 10})
        running.run_pending(context, known["project_id"])
        call("GET /recordings/{heard_id}/audio")
        token = call("POST /join/{code}", {"external_id": "new"})["token"]
        batch = call("POST /batches", token=token)
        known["batch_id"] = batch["id"]
        known["segment_id"] = next(segment["id"] for segment in batch["segments"] if segment["recording"] == "heard")
        call("GET /segments/{segment_id}/clip", token=token)
        call("PUT /segments/{segment_id}/answer", {"text": "said", "seconds": 3}, token)
        call("POST /batches/{batch_id}/return", token=token)
        call("PATCH /recordings/{recording_id}", {"withheld": [[10, 20]]})
        edit = call("POST /recordings/{recording_id}/changes", {"first_word": 500, "end_word": 501, "text": "said"})
        known["change_id"] = edit["id"]
        call("PATCH /recordings/{recording_id}/changes/{change_id}", {"undone": True})
        call("POST /recordings/{recording_id}/drafts", draft=(folder / "drafts" / "0.ctm").read_bytes())
        call("POST /projects/{project_id}/materials", file=b"Sperber\nNeubig\n")
        call("PATCH /workers/{worker_id}", {"standing": "stopped"})
        for action in ("pause", "resume", "close"):
            call("POST /projects/{project_id}/" + action)
        call("DELETE /projects/{project_id}")
        context.database.close()
    return rows


def commands(folder):
    with tempfile.TemporaryDirectory() as out:
        shutil.copytree(SAMPLE, Path(out, "sample"))
        for command in COMMANDS + COMMANDS_ON_A_NEW_STORE:
            env = servers.environment(data=folder if command in COMMANDS else Path(out, "data"))
            words = [word.format(drafts=folder / "drafts", out=out) for word in command.split()]
            before = sum(os.times()[2:4])
            done = subprocess.run([servers.EARMARK, *words], env=env, capture_output=True)
            yield f"earmark {command}", done.returncode, sum(os.times()[2:4]) - before


def main(root):
    if sys.dont_write_bytecode:
        print("PYTHONDONTWRITEBYTECODE is set, so a command's time may be mostly that of compiling its libraries.")
    for size, shape in SIZES.items():
        if not (Path(root, size) / "drafts").exists():
            make(Path(root, size), *shape)
    print(f"{'ms, first and again':60} status", *(f"{size:>15}" for size in SIZES))
    for measure in (routes, writes, commands):
        for rows in zip(*(measure(Path(root, size)) for size in SIZES), strict=True):
            times = ("".join(f"{1000 * seconds:7.0f}" for seconds in row[2:]).ljust(15) for row in rows)
            print(f"{rows[0][0]:60} {rows[-1][1]:>6}", *times, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else scratch)
