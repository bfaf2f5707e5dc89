"""Fit the error model's priors on the tuning half of the public data: python -m tools.fit_error_priors

Run it after any change to the features. The data is Earnings-21 and LibriSpeech; see docs/method.md.
"""

import json
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dispatcher.audio import decoding, detector
from dispatcher.audio.speech import Speech
from dispatcher.planning import error_model, features
from dispatcher.services import describing
from dispatcher.simulation.reference import Reference
from tests import corpus

WHISPER_FORMS = (corpus.as_it_is, corpus.as_subtitles, corpus.without_words, corpus.without_scores)
# (folder, form, weight). The weak recogniser is rare in practice, and has four times the errors.
SOURCES = [
    ("earnings", corpus.as_it_is, 1.0),
    ("earnings-weak", corpus.as_it_is, 0.1),
    ("earnings-google", corpus.as_it_is, 0.5),
    ("earnings-speechmatics", corpus.as_it_is, 0.5),
    *((folder, form, 0.5) for folder in ("audiobooks", "audiobooks-tiny") for form in WHISPER_FORMS),
    *(("audiobooks-turbo", form, 1.0) for form in WHISPER_FORMS),
]
# Faults that are plain enough, but too rare in this data to be learned from it: (for a gap, for a word).
BELIEFS = {
    "long pause": (1.5, 0),
    "in a loop": (0, 3),
    "heard speech in the gap": (1, 0),
    "heard speech beyond the word": (0, 1),
}
SCATTER, LEVEL_SCATTER, BELIEF_SCATTER = 0.7, 5.0, 0.2
POOLED_ROWS_PER_KIND = 20_000

Rows = tuple[NDArray, NDArray, NDArray]


def examples(truth: Reference, weight: float, speech: Speech | None) -> tuple[str, list[str], list[Rows]]:
    draft = truth.draft
    words = describing.words_of(draft, "en", 0.0, speech)
    room, table = (error_model.room_in(words.slot_seconds), {"level": np.ones(len(draft) + 1)} | features.table(words))
    share = np.minimum(truth.slot_errors / room, 1)
    x = np.array(list(table.values()), np.float32).T
    rows = [(x[: len(room[kind::2])], share[kind::2], weight * room[kind::2]) for kind in (0, 1)]
    return error_model.kind_of(words), list(table), rows


def fit(rows: Rows, mean: NDArray, scatter: NDArray) -> NDArray:
    (x, share, trials), offset = rows, np.zeros(len(mean))
    for _ in range(15):
        offset += error_model.newton_step(x, x @ (mean + offset), share, trials, offset, scatter)
    return mean + offset


def joined(parts: list[Rows]) -> Rows:
    x, share, trials = map(np.concatenate, zip(*parts, strict=True))
    return x, share, trials


def main() -> None:
    by_kind, heard = defaultdict(list), {}
    for folder, form, weight in SOURCES:
        for truth in corpus.references(folder, corpus.TUNING, form):
            if truth.audio and truth.audio not in heard:
                with tempfile.TemporaryDirectory() as scratch:
                    decoding.decode(truth.audio, Path(scratch, "audio.wav"))
                    heard[truth.audio] = detector.detect(Path(scratch, "audio.wav"))
            # With and without the audio, since a project may keep its audio elsewhere.
            for speech in {None, heard.get(truth.audio)}:
                kind, names, rows = examples(truth, weight, speech)
                by_kind[kind].append(rows)

    scatter = np.array([BELIEF_SCATTER if name in BELIEFS else SCATTER for name in names])
    scatter[0] = LEVEL_SCATTER
    weights = defaultdict(list)
    for slot in (error_model.GAP, error_model.WORD):
        own = {kind: joined([rows[slot] for rows in every]) for kind, every in by_kind.items()}
        # Each kind starts from a fit to all, which gives it weights for features that its own data lacks.
        pooled = joined([(x, y, n * min(1, POOLED_ROWS_PER_KIND / len(n))) for x, y, n in own.values()])
        shared = fit(pooled, np.array([BELIEFS.get(name, (0, 0))[slot] for name in names], float), scatter)
        for kind, rows in own.items():
            weights[kind].append(fit(rows, shared, scatter))
    lines = (
        f' "{kind}": {{\n'
        + ",\n".join(
            f"  {json.dumps(name)}: {pair}" for name, pair in zip(names, np.round(pairs, 3).T.tolist(), strict=True)
        )
        + "\n }"
        for kind, pairs in sorted(weights.items())
    )
    error_model.PRIORS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
