"""Errors removed with nobody paid, and with a worker too, on the held-out recordings.

python -m tests.bench.adapting [SEEDS]
"""

import sys
from dataclasses import replace
from statistics import geometric_mean

import wordfreq
from rapidfuzz.distance import Levenshtein
from threadpoolctl import threadpool_limits

from dispatcher.services import corrections, recordings
from dispatcher.simulation.comparison import Trial
from dispatcher.transcripts import normalising
from tests import corpus
from tests.bench import yields

GOOGLE, SPEECHMATICS = "earnings-google", "earnings-speechmatics"


def given(truths, materials=lambda truth: "", drafts=()):
    def others(truth):
        return [found for source in drafts if (found := corpus.other_draft(source, truth.draft.name))]

    return [replace(truth, materials=materials(truth), further_drafts=others(truth)) for truth in truths]


def unpaid(truths):
    with Trial(truths, 60).staged(0, 60) as (stage, _):
        stage.run_jobs()
        now = {
            r.name: corrections.transcript(stage.context, r) for r in recordings.every(stage.context, stage.project_id)
        }
        before, after = (
            sum(plain_errors(t, text(t)) for t in truths) for text in (lambda t: t.draft, lambda t: now[t.draft.name])
        )
        return stage.score() / sum(truth.draft_errors for truth in truths), 1 - after / before


def plain_errors(truth, transcript):
    """As in a word error rate: spacing and style count too."""
    keys = (normalising.spoken(text)[1] for text in (transcript.text(), " ".join(truth.words)))
    return Levenshtein.distance(*keys)


def in_other_forms(truth):
    """Its rare words, with singular and plural swapped where that makes a word."""
    swapped = (word.removesuffix("s") if word.endswith("s") else word + "s" for word in corpus.rare_words(truth, 3.5))
    return "\n".join(word for word in swapped if wordfreq.zipf_frequency(word, "en") > 1.5)


def cases(half):
    calls, chapters = (corpus.references(source, half) for source in ("earnings", "audiobooks"))
    others_calls, tiny = (corpus.references(source, half) for source in (SPEECHMATICS, "audiobooks-tiny"))
    before = dict(zip(calls, calls[-1:] + calls[:-1], strict=True))
    with_weak = [truth for truth in calls if corpus.other_draft("earnings-weak", truth.draft.name)]

    def glossary(_):
        return corpus.earnings_glossary()

    return {
        "earnings, glossary": given(calls, glossary),
        "earnings, Google's draft": given(calls, drafts=[GOOGLE]),
        "earnings, both other drafts": given(calls, drafts=[GOOGLE, SPEECHMATICS]),
        "earnings, glossary and both": given(calls, glossary, [GOOGLE, SPEECHMATICS]),
        "audiobooks, glossary": given(chapters, lambda truth: corpus.chapter_glossary(truth, chapters)),
        "audiobooks as SRT, glossary": given(
            corpus.references("audiobooks", half, corpus.as_subtitles),
            lambda truth: corpus.chapter_glossary(truth, chapters),
        ),
        "audiobooks, Whisper tiny's draft": given(chapters, drafts=["audiobooks-tiny"]),
        "audiobooks, other books' glossary": given(
            chapters, lambda truth: corpus.chapter_glossary(truth, chapters, own=False)
        ),
        "audiobooks, the earnings glossary": given(chapters, glossary),
        "earnings, another call's text": given(calls, lambda truth: " ".join(before[truth].words)),
        "earnings, the weak draft": given(with_weak, drafts=["earnings-weak"]),
        "earnings, another call's draft": [replace(truth, further_drafts=[before[truth].draft]) for truth in calls],
        "earnings, its terms in other forms": given(calls, in_other_forms),
        "audiobooks, its terms in other forms": given(chapters, in_other_forms),
        "Speechmatics' drafts, the books' rare words": given(
            others_calls, lambda _: "\n".join(word for truth in chapters for word in corpus.rare_words(truth))
        ),
        "Speechmatics' drafts, the weak draft": given(
            [truth for truth in others_calls if corpus.other_draft("earnings-weak", truth.draft.name)],
            drafts=["earnings-weak"],
        ),
        "Whisper tiny's drafts, other books' glossary": given(
            tiny, lambda truth: corpus.chapter_glossary(truth, tiny, own=False)
        ),
    }


def with_a_worker(seeds):
    ratios = []
    for case, drafts in (("earnings", [GOOGLE, SPEECHMATICS]), ("audiobooks", ["audiobooks-tiny"])):
        for habit, trial in yields.trials(case).items():
            chapters = trial.references

            def materials(truth, case=case, chapters=chapters):
                return corpus.earnings_glossary() if case == "earnings" else corpus.chapter_glossary(truth, chapters)

            ours = yields.removed(replace(trial, references=given(chapters, materials, drafts)), "earmark", seeds)
            theirs = yields.removed(trial, "paper", seeds)
            ratios.append(ours / theirs)
            print(f"{case}, {habit}: {ours:.0f}, paper {theirs:.0f}, {ours / theirs:.2f}x", flush=True)
    print(f"geometric mean: {geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    threadpool_limits(1)
    for name, truths in cases(corpus.HELD_OUT).items():
        errors, (removed, plainly) = sum(truth.draft_errors for truth in truths), unpaid(truths)
        print(f"{name}, {errors:,} errors: {removed:.1%}, and {plainly:.1%} of the word error rate", flush=True)
    if seeds := int(sys.argv[1]) if sys.argv[1:] else 3:
        with_a_worker(seeds)
