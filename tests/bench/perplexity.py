"""The language model on corrected text that it has not seen: python -m tests.bench.perplexity"""

from dataclasses import replace

import numpy as np

from dispatcher.adaptation import language
from dispatcher.adaptation.language import Passage, Texts
from tests import corpus

PASSAGE_WORDS, CONFIRMED_SHARE = 8, 0.15


def perplexities(truths, materials):
    """A random part of each recording is confirmed. The rest is the test."""
    random, texts, unseen = np.random.default_rng(0), {}, {}
    for truth in truths:
        starts = np.arange(2, len(truth.words), PASSAGE_WORDS)
        heard = random.random(len(starts)) < CONFIRMED_SHARE
        confirmed, unseen[truth.draft.name] = (
            language.read([Passage(truth.words[at - 2 : at + PASSAGE_WORDS], 2) for at in starts[which]], "en")
            for which in (heard, ~heard)
        )
        counts = [language.count_lines(own, "en") for own in ([materials(truth)], [])]
        texts[truth.draft.name] = Texts("en", counts, confirmed)
    models = language.adapted(texts)
    ways = {"general": {"weights": (1, 0, 0, 0)}, "fixed weights": {"weights": language.FIXED_WEIGHTS}, "fitted": {}}
    return {
        name: np.exp(
            -np.concatenate([replace(models[key], **way).log_probabilities(unseen[key]) for key in models]).mean()
        )
        for name, way in ways.items()
    }


if __name__ == "__main__":
    calls, chapters = (corpus.references(source, corpus.HELD_OUT) for source in ("earnings", "audiobooks"))
    for name, found in (
        ("earnings", perplexities(calls, lambda truth: corpus.earnings_glossary())),
        ("audiobooks", perplexities(chapters, lambda truth: corpus.chapter_glossary(truth, chapters))),
    ):
        print(name, ", ".join(f"{way} {value:.0f}" for way, value in found.items()))
