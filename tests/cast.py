"""Made-up drafts, and the steps that most tests of the services begin with."""

import io
import wave

import numpy as np
import pytest

from dispatcher.services import access, answers, batches, crowd, projects, recordings, running
from tests.auditing import audit as audit

one_database = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


class Clock:
    now = 1_800_000_000.0

    def __call__(self):
        return self.now


def ctm(name="talk", words=600, seed=0):
    """Words w0, w1, ... with some pauses, a fifth of them doubtful."""
    random = np.random.default_rng(seed)
    start = np.cumsum(0.35 + (random.random(words) < 0.1) * random.uniform(0.3, 1.5, words))
    confidence = np.where(random.random(words) < 0.2, random.uniform(0.1, 0.9, words), 1)
    return "".join(f"{name} A {start[i]:.2f} 0.30 w{i} {confidence[i]:.2f}\n" for i in range(words)).encode()


def spoken(text, name="talk", doubted=()):
    """A CTM of a text."""
    words = enumerate(text.split())
    return "".join(f"{name} A {0.4 * i:.1f} 0.3 {w} {0.3 if w in doubted else 0.99}\n" for i, w in words).encode()


def upload(name, content):
    return recordings.Upload(name, io.BytesIO(content))


def ready_project(context, budget=3600, words=600, count=1, **settings):
    settings = {"external_audio": True, "trust_reported_time": True} | settings
    project = projects.create(context, access.admin(context), "project", budget, **settings)
    for index in range(count):
        recordings.add(context, project.id, upload("draft.ctm", ctm(f"talk{index}", words, index)))
    running.run_pending(context, project.id)
    return fresh(context, project)


def joined(context, project, name="worker"):
    return crowd.join(context, project.join_code, name)[0]


def fresh(context, row):
    with context.read() as session:
        return session.get(type(row), row.id)


def work_batch(context, worker, seconds=lambda segment: 5.0):
    """Take a batch, accept its drafts until the time is up, and return it. Gives the offer."""
    offer = batches.lease(context, worker)
    if isinstance(offer, batches.Work):
        active = 0
        for shown in offer.segments:
            if active < offer.batch.seconds:
                active += (took := seconds(shown.segment))
                answers.submit(context, worker, shown.segment.id, shown.segment.text, took)
        batches.give_back(context, worker, offer.batch.id)
    return offer


def wav(seconds):
    """A steady level, so that silenced stretches stand out."""
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, 16_000, 0, "NONE", ""))
        writer.writeframes(np.full(int(seconds * 16_000), 1000, np.int16).tobytes())
    return file.getvalue()
