"""Carrying a confirmed correction to the same mistake elsewhere."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dispatcher.adaptation import annotations, caution, guesses, matching, proposing, spelling, terms
from dispatcher.adaptation.clues import local, table
from dispatcher.adaptation.guesses import Guess, Judged
from dispatcher.adaptation.scene import Scene
from dispatcher.transcripts import tokens
from dispatcher.transcripts.changes import Source

LONGEST_WORDS = 3
LEAST_LIKENESS = 70
HEARINGS_PER_CONFIRMATION, PLACES_PER_CONFIRMATION = 3, 200
COMMON_NEEDS = 2
"""So many confirmations, before a change from common words to common words is carried."""

Old = tuple[str, ...]


class Correction(NamedTuple):
    recording: str
    guess: Guess
    chance: float


@dataclass
class Lesson:
    """Some words, and what people have confirmed in their place."""

    text: str
    rare: bool
    chance: float = 0.0
    times: Counter[str] = field(default_factory=Counter)
    """By recording."""
    before: set[str] = field(default_factory=set)
    after: set[str] = field(default_factory=set)


class Carried(NamedTuple):
    case: proposing.Case
    chances: NDArray[np.float64]
    """That the correction behind each guess is right."""


def propose(
    scenes: Mapping[str, Scene], heard: Mapping[str, NDArray[np.bool_]], corrections: Iterable[Correction]
) -> dict[str, list[Judged]]:
    found = {}
    for key, (case, chances) in cases(scenes, heard, corrections):
        judged = caution.with_carried(scenes[key], proposing.judge(case, np.log(chances)))
        found[key] = proposing.best_of(scenes[key], judged)
    return found


def cases(
    scenes: Mapping[str, Scene], heard: Mapping[str, NDArray[np.bool_]], corrections: Iterable[Correction]
) -> Iterator[tuple[str, Carried]]:
    """By recording. `heard` has a flag per word; places where somebody has listened get no guess, but have a say."""
    lessons = _lessons(scenes, corrections)
    by_first: dict[str, dict[int, set[Old]]] = defaultdict(lambda: defaultdict(set))
    for old in lessons:
        by_first[old[0]][len(old)].add(old)
    places = {key: _places(scene, by_first) for key, scene in scenes.items()}
    listened = Counter(old for key, found in places.items() for first, old in found if heard[key][first])
    everywhere = Counter(old for found in places.values() for _, old in found)
    promising = {
        old: [lesson for lesson in own.values() if _is_promising(lesson, listened[old], everywhere[old])]
        for old, own in lessons.items()
    }
    for key, scene in scenes.items():
        rows, occurs = {}, Counter(old for _, old in places[key])
        exact = [(first, old, lesson) for first, old in places[key] for lesson in promising[old]]
        for first, old, lesson in [*_variants(key, scene, lessons), *exact]:
            end, times = first + len(old), lesson.times.total()
            if heard[key][first:end].any():
                continue
            clues = {
                "the same words": any(lesson is other for other in lessons.get(old, {}).values()),
                "times confirmed": math.log(times),
                "times confirmed in this recording": math.log1p(lesson.times[key]),
                "times heard otherwise": math.log1p(max(listened[old] - times, 0)),
                "times in this recording": math.log1p(occurs[old]) / 2,
                "same word before": scene.keys[first - 1] in lesson.before,
                "same word after": scene.keys[end % len(scene.keys)] in lesson.after,
            }
            rows[Guess(first, end, lesson.text)] = lesson.chance, clues
        if rows:
            chances, own = zip(*rows.values(), strict=True)
            case = proposing.Case(Source.CARRIED, "carried", list(rows), local.of(scene, list(rows)) | table(own))
            yield key, Carried(case, np.array(chances))


def _is_promising(lesson: Lesson, listened: int, places: int) -> bool:
    """That one "the" was Thea is no reason to judge ten thousand others."""
    times = lesson.times.total()
    return listened < HEARINGS_PER_CONFIRMATION * times and places <= PLACES_PER_CONFIRMATION * times


def _lessons(scenes: Mapping[str, Scene], corrections: Iterable[Correction]) -> dict[Old, dict[str, Lesson]]:
    found: dict[Old, dict[str, Lesson]] = defaultdict(dict)
    for key, guess, chance in corrections:
        scene = scenes[key]
        first, end, text = guesses.trimmed(scene.draft, guess)
        old, new = scene.draft.words[first:end], tokens.split(text)
        is_speech = spelling.letters(text) and not annotations.has_any(" ".join(old))
        if is_speech and 0 < len(old) <= LONGEST_WORDS and len(new) <= LONGEST_WORDS:
            rare = any(terms.is_rare(word, scene.model.language) for word in (*old, *new))
            text = spelling.bare(text) if rare else spelling.bare(text).lower()
            lesson = found[tuple(scene.keys[first:end])].setdefault(spelling.letters(text), Lesson(text, rare))
            lesson.chance = max(lesson.chance, chance)
            lesson.times[key] += 1
            lesson.before.update(scene.keys[max(first - 1, 0) : first])
            lesson.after.update(scene.keys[end : end + 1])
    kept = {
        old: {new: x for new, x in own.items() if x.rare or x.times.total() >= COMMON_NEEDS}
        for old, own in found.items()
    }
    return {old: own for old, own in kept.items() if own}


def _places(scene: Scene, wanted: Mapping[str, Mapping[int, set[Old]]]) -> list[tuple[int, Old]]:
    """`wanted` goes by first word and by length."""
    keys = scene.keys
    return [
        (first, old)
        for key in wanted.keys() & scene.places.keys()
        for first in scene.places[key]
        for length, olds in wanted[key].items()
        if (old := tuple(keys[first : first + length])) in olds
    ]


def _variants(key: str, scene: Scene, lessons: Mapping[Old, Mapping[str, Lesson]]) -> Iterator[tuple[int, Old, Lesson]]:
    """A name is seldom misheard in one way only: the recording's other rare words that sound like a confirmed one."""
    language = scene.model.language
    names = {
        lesson.text: lesson
        for own in lessons.values()
        for lesson in own.values()
        if lesson.times[key] and " " not in lesson.text and terms.is_rare(lesson.text, language)
    }
    rare = defaultdict(list)
    for word, places in scene.places.items() if names else ():
        if terms.is_rare(scene.draft.words[places[0]], language):
            rare[spelling.sound(word)].append(word)
    for sound, name, _ in matching.alike(list(rare), list(names), LEAST_LIKENESS):
        stem = name.removesuffix(spelling.possessive(name))
        for word in rare[sound]:
            for first in scene.places[word]:
                text = stem + spelling.possessive(scene.draft.words[first])
                if word not in (spelling.letters(text), spelling.letters(name)):
                    yield first, (word,), replace(names[name], text=text)
