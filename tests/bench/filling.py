"""How long the dashboard's pages take from `earmark serve`: python -m tests.bench.dashboard [DATABASE_URL]"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sqlalchemy import insert, text

from api.pages.dashboard import drawing
from dispatcher.quality import evidence
from dispatcher.quality.kinds import Kind
from dispatcher.services import access, corrections, projects, recordings, running
from dispatcher.services.context import Context
from dispatcher.services.overview import series
from dispatcher.store.columns import new_id
from dispatcher.store.tables import Answer, Batch, Change, Segment, Worker
from tests import servers
from tests.bench.measuring import median_seconds
from tests.cast import ctm, fresh, upload

REPEATS = 15
WORDS = 1000
TEN_HOURS_OF_WORDS = 82_000
WORDS_PER_ANSWER = 20
# Each project's recordings, by their words, and its workers.
SIZES = {"small": ([WORDS] * 3, 5), "large": ([TEN_HOURS_OF_WORDS] + [WORDS] * 999, 1000)}


def build(context, name, lengths, crowd_size):
    """Gives the project, its first recording and its first worker's id."""
    project = projects.create(context, access.admin(context), name, 10**6, external_audio=True)
    added = [
        recordings.add(context, project.id, upload("draft.ctm", ctm(f"talk{index}", words, index)))[0]
        for index, words in enumerate(lengths)
    ]
    running.run_pending(context, project.id)
    crowd = [new_id() for _ in range(crowd_size)]
    count = write_answers(context, project, added, crowd)
    held = corrections.review_queue(context, fresh(context, project)).total
    print(f"{name}: {len(added):,} recordings, {crowd_size:,} workers, {count:,} answers, {held:,} changes held back")
    return fresh(context, project), added[0], crowd[0]


def write_answers(context, project, added, crowd):
    """An answer for every 20 words, and a change for every other answer. Rows go straight into the store."""
    random = np.random.default_rng(0)
    places = [(row.id, word) for row in added for word in range(0, row.words, WORDS_PER_ANSWER)]
    began = context.clock() - len(places)
    own = {"project_id": project.id, "created_at": began}
    returned = {"state": "returned", "seconds": 150, "reservation_ms": 0, "expires_at": began}
    unused = dict.fromkeys(("position", "context_first_word", "context_end_word", "start", "end"), 0)
    unused |= dict.fromkeys(("clip_start", "clip_end", "expected_errors"), 0)
    doubt = dict.fromkeys(("doubt", "prior_doubt"), np.full(11, 0.1))
    findings = {"slot_errors": np.zeros(11), "evidence": evidence.empty()}
    segments, answers, changes = [], [], []
    for index, place in enumerate(random.permutation(len(places))):
        (recording_id, word), worker_id = places[place], crowd[index % len(crowd)]
        slots = {"recording_id": recording_id, "first_slot": 2 * word + 1, "end_slot": 2 * word + 12}
        made, predicted = {"text": "fixed", "created_at": began + index}, random.uniform(3, 20)
        segment = {"id": new_id(), "batch_id": worker_id, "reason": "planned", "predicted_seconds": predicted}
        took_ms = int(1000 * predicted * random.lognormal(0, 0.4))
        segments.append(segment | slots | unused | doubt | {"text": "draft"})
        answers.append(made | findings | {"segment_id": segment["id"], "worker_id": worker_id, "reported_ms": took_ms})
        claim = {"errors": 1, "kind": Kind.ALIKE, "doubt": random.beta(1, 2)}
        changes.append(made | slots | claim | {"end_slot": 2 * word + 2, "source": "worker"})
    each = {"answers": len(places) // len(crowd), "seen_at": began}
    with context.write() as session:
        session.execute(insert(Worker), [own | each | {"id": key, "external_id": key} for key in crowd])
        session.execute(insert(Batch), [own | returned | {"id": key, "worker_id": key} for key in crowd])
        session.execute(insert(Segment), segments)
        ids = session.scalars(insert(Answer).returning(Answer.id, sort_by_parameter_order=True), answers)
        linked = [change | {"answer_id": key} for change, key in zip(changes, ids, strict=True)]
        session.execute(insert(Change), linked[::2])
        if not context.database.is_sqlite:
            # Autovacuum would have done this as the rows came in.
            session.execute(text("ANALYZE"))
    return len(places)


def paths(project, recording, worker_id):
    return {
        "projects": "/",
        "overview": f"/projects/{project.id}",
        "recordings": f"/projects/{project.id}/recordings",
        "recordings, searched": f"/projects/{project.id}/recordings?q=talk2",
        "workers, last page": f"/projects/{project.id}/workers?page=40",
        "one worker": f"/workers/{worker_id}",
        "review queue": f"/projects/{project.id}/review",
        "transcript": f"/recordings/{recording.id}?at=18000",
    }


def main(database_url=None):
    with tempfile.TemporaryDirectory() as folder:
        context = Context.open(Path(folder), database_url, durable=False)
        built = [build(context, name, *size) for name, size in SIZES.items()]
        rows = {}
        with servers.earmark(folder, database_url=database_url) as api:
            for subjects in built:
                for name, path in paths(*subjects).items():
                    seconds = median_seconds(lambda p=path: api.get(api.site + p).raise_for_status(), REPEATS)
                    rows.setdefault(name, []).append(seconds)
        for project, _, _ in built:
            for query in (series.forecast, series.progress, series.project_timings):
                uncached = partial(drawing.svg.__wrapped__, query(context, project), False)
                rows.setdefault(f"drawing {query.__name__}", []).append(median_seconds(uncached, REPEATS))
        context.database.close()
    print(f"{'median ms':26}", *(f"{name:>7}" for name in SIZES))
    for name, times in rows.items():
        print(f"{name:26}", *(f"{1000 * seconds:7.0f}" for seconds in times))


if __name__ == "__main__":
    main(*sys.argv[1:])
