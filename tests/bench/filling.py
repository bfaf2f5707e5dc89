"""A project as it is after much work, made in a moment."""

from itertools import cycle, islice

import numpy as np
from sqlalchemy import insert, text

from dispatcher.quality import evidence
from dispatcher.quality.kinds import Kind
from dispatcher.services import access, projects, recordings, running
from dispatcher.store.columns import new_id
from dispatcher.store.tables import Answer, Batch, ChangeRow, Segment, Worker
from tests.bench.measuring import earnings_ctm
from tests.cast import upload

WORDS_PER_ANSWER = 20
WORD_SECONDS = 0.36


def drafts(lengths):
    """A CTM file of each length, with the words and confidences of real calls at an even pace."""
    said = cycle(line.split()[4:6] for file in earnings_ctm(sum(lengths)) for line in file.decode().splitlines())
    for index, length in enumerate(lengths):
        words = enumerate(islice(said, length))
        yield "".join(f"talk{index} A {WORD_SECONDS * at:.2f} 0.3 {' '.join(word)}\n" for at, word in words).encode()


def build(context, lengths, crowd_size):
    project = projects.create(context, access.admin(context), "project", 10**6, external_audio=True)
    added = [recordings.add(context, project.id, upload("draft.ctm", draft))[0] for draft in drafts(lengths)]
    running.run_pending(context, project.id)
    write_answers(context, project, added, [new_id() for _ in range(crowd_size)])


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
        session.execute(insert(ChangeRow), linked[::2])
        if not context.database.is_sqlite:
            # Autovacuum would have done this as the rows came in.
            session.execute(text("ANALYZE"))
