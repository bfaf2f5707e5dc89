"""Finding the places in a draft that sound like a term."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from dispatcher.adaptation import guesses, spelling, terms
from dispatcher.adaptation.guesses import Guess, Judged
from dispatcher.adaptation.scene import Scene
from dispatcher.transcripts import tokens
from dispatcher.transcripts.transcript import Transcript

LEAST_DOUBT, ODD_DOUBT = 0.03, 0.2
LEAST_LIKENESS = 60, 70, 76, 80, 80
"""In percent, for stretches of one word, two words and so on. Longer ones resemble more by chance."""
MOST_PER_STRETCH = 3
SHORT_SOUNDS, SHORT_STEP = 7, 5
"""So do short ones: each sound under so many needs so much more."""
CLOSE = 85
"""What it takes where the words are common and little doubted."""
CHUNK = 4000


class Match(NamedTuple):
    guess: Guess
    """Without the words of the term that the draft already has."""
    term: str
    heard: str
    """All of the draft's words that stand for the term."""


def find(scene: Scene) -> list[Match]:
    """Words that spell a term already are left alone."""
    draft, doubt, found = scene.draft, scene.doubt[1::2], []
    sounds, spelled = [spelling.sound(word) for word in draft.words], set(map(spelling.letters, scene.terms))
    rare = np.array([terms.is_rare(word, scene.model.language) for word in draft.words])
    doubted, odd = (
        np.r_[0, np.cumsum(flags)] for flags in (rare | (doubt >= LEAST_DOUBT), rare | (doubt >= ODD_DOUBT))
    )
    ends = np.r_[0, np.cumsum([tokens.ends_sentence(word) for word in draft.words])]
    for length, least in enumerate(LEAST_LIKENESS, 1):
        stretches = defaultdict(list)
        for first in np.flatnonzero(doubted[length:] > doubted[:-length]).tolist():
            end = first + length
            if ends[end - 1] == ends[first] and "".join(scene.keys[first:end]) not in spelled:
                stretches["".join(sounds[first:end])].append(first)
        # One word may be heard as three, and a longer term as one word more or less.
        fitting = [term for term in scene.terms if -1 <= length - len(tokens.split(term)) <= 2]
        for heard, term, likeness in alike(list(stretches), fitting, least):
            if likeness >= least + max(SHORT_SOUNDS - len(heard), 0) * SHORT_STEP:
                places = [i for i in stretches[heard] if likeness >= CLOSE or odd[i + length] > odd[i]]
                whole = (i for i in places if not _swallows(sounds[i : i + length], term))
                found += [_at(draft, first, first + length, term) for first in whole]
    names = spelled & scene.term_words.keys()
    return [match for match in _replacements(found) if names.isdisjoint(scene.keys[slice(*match.guess[:2])])]


def of_heard(scene: Scene, heard: Iterable[tuple[int, int, str]]) -> list[Match]:
    """Places where a recogniser heard a term, as long as the materials still have it."""
    known = set(map(spelling.letters, scene.terms))
    return _replacements(
        _at(scene.draft, first, end, term)
        for first, end, term in heard
        if spelling.letters(term) in known
        and not _swallows(list(map(spelling.sound, scene.draft.words[first:end])), term)
    )


def terms_said(scene: Scene, judged: Iterable[Judged]) -> list[tuple[int, str]]:
    """The rare words of terms that the draft has or may have missed, each with the draft's word where."""
    if not scene.terms:
        return []
    guessed = [(item.guess.first_word, word) for item in judged for word in tokens.split(item.guess.text)]
    found = (
        (at, scene.term_words.get(spelling.letters(word))) for at, word in [*enumerate(scene.draft.words), *guessed]
    )
    return [(at, term) for at, term in found if term]


def alike(heard: Sequence[str], known: Sequence[str], least: float) -> Iterator[tuple[str, str, int]]:
    """For each of some sounds, the few terms that are most like it."""
    sounds = [spelling.sounds(tokens.split(term)) for term in known]
    lengths, heard = np.array([len(sound) for sound in sounds]), sorted(heard, key=len)
    stretch = 200 / least - 1
    for at in range(0, len(heard), CHUNK):
        chunk = heard[at : at + CHUNK]
        possible = np.flatnonzero((lengths * stretch >= len(chunk[0])) & (lengths <= stretch * len(chunk[-1])))
        scores = process.cdist(
            chunk, [sounds[i] for i in possible], scorer=fuzz.ratio, score_cutoff=least, dtype=np.uint8
        )
        rows, columns = np.nonzero(scores)
        order = np.lexsort((-scores[rows, columns].astype(int), rows))
        rows, columns = rows[order], columns[order]
        best = np.arange(len(rows)) - np.searchsorted(rows, rows) < MOST_PER_STRETCH
        for row, column in zip(rows[best].tolist(), columns[best].tolist(), strict=True):
            yield chunk[row], known[possible[column]], scores[row, column]


def _swallows(heard: Sequence[str], term: str) -> bool:
    """Whether a term would take a neighbour with it, as "Primemill" would the first word of "with prime mill"."""
    if len(heard) < 2:
        return False
    sound = spelling.sounds(tokens.split(term))
    whole, *parts = (fuzz.ratio("".join(part), sound) for part in (heard, heard[1:], heard[:-1]))
    return whole <= max(parts)


def _replacements(matches: Iterable[Match]) -> list[Match]:
    return [match for match in matches if match.guess.text and match.guess.first_word < match.guess.end_word]


def _at(draft: Transcript, first: int, end: int, term: str) -> Match:
    ending = "" if term.lower().endswith("s") else spelling.possessive(draft.words[end - 1])
    return Match(guesses.trimmed(draft, Guess(first, end, term + ending)), term, draft.text(first, end))
