"""Putting checks into a batch. A planted word lives only in the rows of that batch's segments."""

import threading
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np
from cachetools import LRUCache, cached
from sqlalchemy.orm import Session

from dispatcher.quality import checks, evidence
from dispatcher.services import drafts, lines, records
from dispatcher.services.access import existing
from dispatcher.store.tables import Project, Recording, Segment, Standing, Worker
from dispatcher.transcripts import redacting, tokens
from dispatcher.transcripts.transcript import Transcript

VOCABULARY_WORDS = 1500
CACHED_VOCABULARIES = 500


def plant(
    session: Session,
    project: Project,
    worker: Worker,
    segments: Sequence[Segment],
    seconds: float,
    random: np.random.Generator,
) -> None:
    if not project.quality_checks or worker.standing == Standing.TRUSTED:
        return
    wanted = checks.how_many(records.of(project, worker), records.checks_of(worker), seconds, random)
    # Among the segments that the worker is likely to reach and that have a sure word, if they allow it.
    begins = np.cumsum([0] + [segment.predicted_seconds for segment in segments[:-1]])
    surest = np.array([segment.prior_doubt[segment.word_slots].min(initial=1) for segment in segments])
    for index in np.argsort(
        2 * (begins > 0.4 * seconds) + (surest > evidence.SURE_BELOW) + random.random(len(segments))
    ):
        if wanted <= 0:
            return
        wanted -= _plant_in(session, segments[index], random)


def _plant_in(session: Session, segment: Segment, random: np.random.Generator) -> bool:
    draft, first, end = drafts.load(session, segment.recording_id), segment.first_word, segment.end_word
    # Words from a withheld range may not be shown in any form.
    withheld = existing(session, Recording, segment.recording_id).withheld
    vocabulary = _vocabulary(segment.recording_id, tuple(map(tuple, withheld)), draft)
    nearby = set(tokens.comparable(draft.words[segment.context_first_word : segment.context_end_word]))
    doubt = np.minimum(segment.doubt, segment.prior_doubt)[segment.word_slots].astype(np.float64)
    for change in lines.stored(segment.applied + segment.own + segment.suggested):
        # Nor beside a change, which a wrong word would be taken as part of.
        doubt[max(change.first_word - first - 1, 0) : max(change.end_word - first + 1, 0)] = 1
    planted = checks.plant(draft.words[first:end], doubt, vocabulary, nearby, random)
    if planted:
        segment.planted_word, segment.planted_text = first + planted[0], planted[1]
    return planted is not None


@cached(
    LRUCache(CACHED_VOCABULARIES), key=lambda recording_id, withheld, _: (recording_id, withheld), lock=threading.Lock()
)
def _vocabulary(recording_id: str, withheld: tuple[tuple[float, ...], ...], draft: Transcript) -> list[str]:
    common = Counter(compress(draft.words, ~redacting.hidden_words(withheld, draft))).most_common(VOCABULARY_WORDS)
    return list(dict.fromkeys(filter(checks.is_plantable, tokens.comparable([word for word, _ in common]))))
