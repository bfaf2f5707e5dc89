"""Clues in a guess's own words and place."""

import math
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel, Levenshtein

from dispatcher.adaptation import language, spelling
from dispatcher.adaptation.clues import Table, logit, table
from dispatcher.adaptation.guesses import Guess
from dispatcher.adaptation.language import Swap
from dispatcher.adaptation.scene import Scene
from dispatcher.transcripts import tokens

SECONDS_PER_SOUND = 0.07


def of(scene: Scene, guesses: Sequence[Guess]) -> Table:
    swaps = [Swap.of(scene.draft.words, *guess) for guess in guesses]
    fluency = scene.model.fluency(swaps)
    whole = fluency - language.COST_OF_A_WORD * language.added(swaps)
    return (
        table([_place(scene, guess, swap) | _wording(scene, swap) for guess, swap in zip(guesses, swaps, strict=True)])
        | _doubt(scene, guesses)
        | {"fluency": np.arcsinh(whole / 3), "fluency per word": np.arcsinh(fluency / 3)}
    )


def _doubt(scene: Scene, guesses: Sequence[Guess]) -> Table:
    first, end = np.array([guess.slots for guess in guesses]).T
    own = [scene.doubt[slice(*guess.slots, 2)].tolist() for guess in guesses]
    total = np.r_[0, np.cumsum(scene.doubt, dtype=np.float64)]
    beside = total[first] - total[np.maximum(first - 2, 0)] + total[np.minimum(end + 2, len(total) - 1)] - total[end]
    return {
        "doubt": logit([sum(part) / len(part) for part in own]) / 2,
        "least doubt": logit(list(map(min, own))) / 2,
        "doubt beside it": np.log(beside + 0.05) / 2,
    }


def _place(scene: Scene, guess: Guess, swap: Swap) -> dict[str, float]:
    draft, (first, end, _) = scene.draft, guess
    seconds = max(float(draft.end[end - 1] - draft.start[first]), 0) if first < end else 0.0
    room = float(draft.start[end] if end < len(draft) else draft.end[-1]) - (draft.end[first - 1] if first else 0)
    doubt = max((1 - sure for sure in draft.confidence[first:end].tolist() if sure < 1), default=0)

    def pace(seconds: float, words: Sequence[str]) -> float:
        return min(math.log((max(seconds, 0) + 0.04) / (SECONDS_PER_SOUND * (len(spelling.sounds(words)) + 1))), 2)

    return {
        "seconds": math.log(min(seconds, 3) + 0.05),
        "old pace": pace(seconds, swap.old),
        "new pace": pace(seconds, swap.new),
        "room for the new": pace(room, swap.new),
        "pause": math.log(min(max(room - seconds, 0), 3) + 0.05) / 2,
        "recogniser's doubt": math.log1p(100 * doubt) / 4,
    }


def _wording(scene: Scene, swap: Swap) -> dict[str, float]:
    before, old, new, after = ([spelling.letters(word) for word in part] for part in swap)
    was, now, heard, said = "".join(old), "".join(new), spelling.sounds(swap.old), spelling.sounds(swap.new)
    old_zipf, new_zipf = (min(map(scene.zipf, part), default=5.0) for part in (swap.old, swap.new))
    (shorter, longer), beside, both = sorted((was, now), key=len), {*before, *after}, bool(was and now)
    mid_sentence = bool(swap.before) and not tokens.ends_sentence(swap.before[-1])
    return {
        "inserts": not old,
        "deletes": not new,
        "more words": both * min(max(len(new) - len(old), 0), 3),
        "fewer words": both * min(max(len(old) - len(new), 0), 3),
        "words": math.log(max(len(old), len(new), 1)),
        "sounds alike": both * 3 * (Indel.normalized_similarity(heard, said) - 0.7),
        "sounds the same": heard == said,
        "sounds that differ": both * math.log1p(Levenshtein.distance(heard, said)),
        "consonants alike": both * 2 * (Indel.normalized_similarity(*map(spelling.skeleton, (heard, said))) - 0.7),
        "letters alike": both * 3 * (Indel.normalized_similarity(was, now) - 0.7),
        "same first sound": heard[:1] == said[:1],
        "longer": both * math.log((len(said) + 1) / (len(heard) + 1)) * 2,
        "other ending": both and longer.startswith(shorter) and len(longer) - len(shorter) <= 3,
        "other beginning": both and longer.endswith(shorter),
        "was rare": (4 - old_zipf) / 2,
        "was no word": old_zipf < 1.5,
        "was very common": max(old_zipf - 6, 0),
        "was short": len(was) <= 2,
        "was a name": bool(old) and swap.old[0][:1].isupper() and mid_sentence,
        "is rare": (4 - new_zipf) / 2,
        "is very common": max(new_zipf - 6, 0),
        "was a term": not scene.term_words.keys().isdisjoint(old),
        "is a term": not scene.term_words.keys().isdisjoint(new),
        "was a filler": not spelling.FILLERS.isdisjoint(old),
        "filler beside it": not spelling.FILLERS.isdisjoint(beside),
        "was a stumble": len(old) > len(new) and not beside.isdisjoint(old),
        "is a stumble": len(new) > len(old) and not beside.isdisjoint(new),
        "was repeated": bool(old) and (before[-1:] == old[:1] or after[:1] == old[-1:]),
        "was a number": any(map(str.isdigit, was)),
        "was contracted": "'" in "".join(swap.old),
        "is contracted": "'" in "".join(swap.new),
    }
