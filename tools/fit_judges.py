"""Fit the judges of machine changes on the tuning half of the public data: python -m tools.fit_judges

Run it after any change to their clues or to the error model's priors. See docs/adapting.md.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation

from dispatcher.adaptation import carrying, judges, language, proposing, spelling, terms, voting
from dispatcher.adaptation.clues import slots
from dispatcher.adaptation.guesses import Guess
from dispatcher.adaptation.scene import Scene
from dispatcher.planning import error_model
from dispatcher.services import describing
from dispatcher.simulation.reference import Reference
from dispatcher.transcripts import normalising
from dispatcher.transcripts.transcript import Transcript
from tests import corpus
from tools.networks import Examples, fit

GOOGLE, SPEECHMATICS, WEAK = "earnings-google", "earnings-speechmatics", "earnings-weak"
DECAY = defaultdict(lambda: 10.0, terms=4.0)
"""By judge, as cross-validation within the tuning half chose it."""
AROUND_WORDS = 3
HEARD_SHARES = 0.02, 0.06, 0.15
KEPT_OF_SURE_SLOTS = 0.08

random = np.random.default_rng(0)


class Trial(NamedTuple):
    truth: Reference
    weight: float
    materials: str = ""
    others: Sequence[Transcript | None] = ()


def trials() -> Iterator[Trial]:
    """Good, useless and bad evidence, for drafts with and without confidences."""
    calls, glossary = corpus.references("earnings", corpus.TUNING), corpus.earnings_glossary()
    for number, truth in enumerate(calls):
        google, speechmatics, weak = (corpus.other_draft(s, truth.draft.name) for s in (GOOGLE, SPEECHMATICS, WEAK))
        good = (google, speechmatics)[number % 2]
        yield from (Trial(truth, 0.5), Trial(truth, 1, glossary), Trial(truth, 1, "", [good]))
        yield Trial(truth, 1, glossary * (number % 2), [google, speechmatics])
        yield Trial(truth, 0.5, " ".join(calls[number - 1].words[:3000]), [weak or garbled(good)])
        if weak:
            yield from (Trial(truth, 1.5, "", [weak]), Trial(truth, 1, "", [patched(good, weak)]))
        if number % 3 == 0 or weak:
            yield from (Trial(truth, 0.3, "", [one, weak or garbled(google)]) for one in (good, garbled(speechmatics)))
    for source, other in ((GOOGLE, SPEECHMATICS), (SPEECHMATICS, GOOGLE), (WEAK, GOOGLE)):
        for truth in corpus.references(source, corpus.TUNING, words=25_000):
            others = [corpus.other_draft(name, truth.draft.name) for name in ("earnings", other)]
            yield from (Trial(truth, 0.2, glossary), Trial(truth, 0.2, "", others), Trial(truth, 0.2, "", others[:1]))
    for source, other in (("audiobooks", "audiobooks-tiny"), ("audiobooks-tiny", "audiobooks")):
        for form, weight in ((corpus.as_it_is, 1.5), (corpus.as_subtitles, 0.5)):
            chapters = corpus.references(source, corpus.TUNING, form)
            whole = "\n".join(word for truth in chapters for word in corpus.rare_words(truth))
            for truth in chapters:
                second = corpus.other_draft(other, truth.draft.name)
                yield from (Trial(truth, weight), Trial(truth, weight, "", [second]), Trial(truth, weight / 2, whole))
                yield Trial(truth, weight, corpus.chapter_glossary(truth, chapters, own=False), [garbled(second)])
                yield Trial(truth, weight / 2, "", [second, garbled(truth.draft)])
                for zipf in (2.5, 3.5):
                    yield Trial(truth, weight / 2, corpus.chapter_glossary(truth, chapters, zipf))


def garbled(draft: Transcript) -> Transcript:
    """With a third of its words swapped for others."""
    places = np.where(random.random(len(draft)) < 1 / 3, random.permutation(len(draft)), np.arange(len(draft)))
    return replace(draft, words=[draft.words[place] for place in places])


def patched(good: Transcript, bad: Transcript) -> Transcript:
    """Five seconds of each in turn: a recogniser between the two."""
    own = [np.flatnonzero(draft.start // 5 % 2 == turn) for turn, draft in enumerate((good, bad))]
    start, end = (np.r_[getattr(good, name)[own[0]], getattr(bad, name)[own[1]]] for name in ("start", "end"))
    words, order = np.r_[np.array(good.words)[own[0]], np.array(bad.words)[own[1]]], np.argsort(start, kind="stable")
    unknown = np.full(len(order), np.nan)
    return Transcript(
        good.name, words[order].tolist(), start[order], end[order], unknown, np.zeros(len(order), int), []
    )


def staged(trial: Trial) -> tuple[Scene, error_model.Described]:
    draft, texts = trial.truth.draft, [trial.materials]
    described = error_model.describe(describing.words_of(draft, "en"))
    model = language.Model("en", [language.count_lines(own, "en") for own in ([], texts, [])])
    ballots = voting.ballots(draft, described.prior_errors(), list(filter(None, trial.others)))
    return Scene(draft, described.prior_errors(), model, terms.of(texts, "en"), ballots), described


def outcome(truth: Reference, guess: Guess) -> int:
    draft = truth.draft
    first, end = max(guess.first_word - AROUND_WORDS, 0), min(guess.end_word + AROUND_WORDS, len(draft))
    said = " ".join(truth.heard(draft.start[first], draft.end[end - 1] + 1e-6))
    changed = " ".join([draft.text(first, guess.first_word), guess.text, draft.text(guess.end_word, end)])
    gain = normalising.errors_between(draft.text(first, end), said) - normalising.errors_between(changed, said)
    # Two wrong words made into one wrong word are an error less, but the guess is not right.
    if gain > 0 and spelling.letters(guess.text) in spelling.letters(said):
        return judges.GUESS_IS_RIGHT
    return judges.DRAFT_IS_RIGHT if gain < 0 else judges.NEITHER


def guess_examples(truth: Reference, case: proposing.Case, weight: float) -> Examples:
    outcomes = np.eye(3)[[outcome(truth, guess) for guess in case.guesses]]
    return Examples(case.clues, outcomes, np.full(len(outcomes), weight), case.offsets)


def carried_examples(source: str, form: Callable[[bytes], bytes], weight: float) -> Iterator[Examples]:
    """As if a perfect worker had heard the most doubtful places."""
    truths = {truth.draft.name: truth for truth in corpus.references(source, corpus.TUNING, form, 50_000)}
    scenes = {name: staged(Trial(truth, 1))[0] for name, truth in truths.items()}
    for share in HEARD_SHARES:
        heard, corrections = {}, []
        for name, scene in scenes.items():
            doubt = scene.doubt[1::2] * random.lognormal(0, 0.5, len(scene.draft))
            heard[name] = binary_dilation(doubt > np.quantile(doubt, 1 - share))
            for change, errors in truths[name].mends:
                guess = Guess(change.first_slot // 2, change.end_slot // 2, change.text)
                if errors and heard[name][guess.first_word : guess.end_word].all():
                    corrections.append(carrying.Correction(name, guess, 1.0))
        for name, carried in carrying.cases(scenes, heard, corrections):
            yield guess_examples(truths[name], carried.case, weight)


def slot_examples(
    trial: Trial, scene: Scene, described: error_model.Described, cases: list[proposing.Case]
) -> Examples:
    judged = proposing.best_of(scene, (item for case in cases for item in proposing.judge(case)))
    share = np.minimum(trial.truth.slot_errors / described.room, 1)
    kept = np.where(share > 0, 1, np.clip(10 * scene.doubt, KEPT_OF_SURE_SLOTS, 1))
    for ballot in scene.ballots:
        kept = np.maximum(kept, (ballot.dissent > 0) / 2)
    clues, weights = slots.of(scene, judged, described.prior_score), trial.weight * described.room / kept
    examples = Examples(clues, np.c_[share, 1 - share], weights, described.prior_score[:, None])
    return examples.where(random.random(len(kept)) < kept)


def save(fitted: dict[str, judges.Judge]) -> None:
    parts = {f"{name}.{part}": array for name, judge in fitted.items() for part, array in judge._asdict().items()}
    np.savez_compressed(judges.FILE, **parts)
    judges.named.cache_clear()


def main() -> None:
    examples, played = defaultdict(list), []
    for trial in trials():
        scene, described = staged(trial)
        played.append((trial, scene, described, cases := list(proposing.cases(scene))))
        for case in cases:
            examples[case.judge].append(guess_examples(trial.truth, case, trial.weight))
    for source, weight in (("earnings", 1), (GOOGLE, 0.3), (WEAK, 0.2), ("audiobooks", 2), ("audiobooks-tiny", 2)):
        for form in (corpus.as_it_is, corpus.as_subtitles)[: 1 + source.startswith("audiobooks")]:
            examples["carried"] += carried_examples(source, form, weight)
    save(fitted := {name: fit(parts, DECAY[name]) for name, parts in examples.items()})

    examples.clear()
    for trial, scene, described, cases in played:
        examples[proposing.slot_judge(scene)].append(slot_examples(trial, scene, described, cases))
    save(fitted | {name: fit(parts, DECAY[name]) for name, parts in examples.items()})


if __name__ == "__main__":
    main()
