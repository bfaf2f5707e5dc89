"""The names page: what its first answers remove, and how long it takes. python -m tests.bench.names"""

import tempfile
import time
from collections import Counter
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from rapidfuzz import fuzz, process
from sqlalchemy import update

from dispatcher.adaptation.names.concordance import key_of
from dispatcher.services import access, corrections, projects, recordings
from dispatcher.services.context import Context
from dispatcher.services.names import answering, asking
from dispatcher.simulation.reference import Reference
from dispatcher.store.tables import Recording, RecordingState
from tests import corpus, servers

ANSWERS = 25
WORDS = 10_000, 1_000_000


def project_of(context, drafts):
    """Ready without being imported or planned, which the page does not need."""
    project = projects.create(context, access.admin(context), "names", 0)
    added = recordings.add_transcripts(context, project.id, drafts)
    with context.write() as session:
        own = update(Recording).where(Recording.project_id == project.id)
        session.execute(own.values(state=RecordingState.READY, language="en"))
    return projects.find(context, access.admin(context), project.id), added


def removed(context, truths):
    """By somebody who answers with the reference's likest word, and unticks the spellings that it has too."""
    project, added = project_of(context, [truth.draft for truth in truths])
    words = {row.id: [key_of(word) for word in truth.words] for row, truth in zip(added, truths, strict=True)}
    for question in asking.questions(context, project, per_page=ANSWERS).items:
        said = Counter(word for key in question.spellings[0].found for word in words[key])
        name = process.extractOne(question.spellings[0].key, list(said), scorer=fuzz.ratio)[0]
        apart = [found.text for found in question.spellings[1:] if found.key in said and found.key != name]
        answering.answer(context, project, name, [s.text for s in question.spellings if s.text not in apart], apart)
    after = (
        Reference.of(corrections.transcript(context, row), " ".join(truth.words)).draft_errors
        for row, truth in zip(added, truths, strict=True)
    )
    return sum(truth.draft_errors for truth in truths) - sum(after)


def repeated(drafts, words):
    for number, draft in enumerate(cycle(drafts)):
        if words <= 0:
            return
        words -= len(draft)
        yield replace(draft, name=str(number))


def timings(api, project):
    def timed(method, path, **options):
        began = time.perf_counter()
        reply = api.request(method, path, timeout=120, **options).raise_for_status()
        took.append(f"{time.perf_counter() - began:6.2f}")
        return reply

    took, url = [], f"/projects/{project.id}/names"
    questions = timed("GET", f"{url}/questions").json()["questions"]
    timed("GET", api.site + url)
    body, second = ({"text": "Answer", "spellings": [s["text"] for s in q["spellings"]]} for q in questions[:2])
    timed("POST", f"{url}/preview", json=body)
    name = timed("POST", url, json=body).json()
    timed("POST", f"{url}/preview", json=second)
    timed("GET", api.site + url)
    timed("DELETE", f"{url}/{name['id']}")
    return *took, f"({name['places']} places)"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        context = Context.open(Path(folder, "gains"), durable=False)
        for source in ("audiobooks", "earnings"):
            truths = corpus.references(source, corpus.HELD_OUT)
            errors = sum(truth.draft_errors for truth in truths)
            print(f"{source}: {ANSWERS} answers remove {removed(context, truths)} of {errors:,} errors", flush=True)
        calls = [
            corpus.other_draft("earnings", path.stem) for half in (0, 1) for path in corpus.paths("earnings", half)
        ]
        context = Context.open(Path(folder, "times"), durable=False)
        built = [project_of(context, list(repeated(calls, words)))[0] for words in WORDS]
        print("seconds for: the first list, the page, a preview, replacing, the next preview, the page again, undoing")
        with servers.earmark(Path(folder, "times")) as api:
            for words, project in zip(WORDS, built, strict=True):
                print(f"{words:9,} words", *timings(api, project), flush=True)
