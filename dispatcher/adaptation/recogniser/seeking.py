"""Hearing doubtful stretches again, with the terms that could be in them as hotwords.

Hotwords make Whisper drop whole passages, so all that is taken from this pass is where it heard a term.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from dispatcher.adaptation import matching, spelling, terms
from dispatcher.adaptation.recogniser import Audio, Step
from dispatcher.adaptation.recogniser.model import WINDOW_SECONDS, language_of
from dispatcher.transcripts import tokens
from dispatcher.transcripts.alignment import align
from dispatcher.transcripts.transcript import Transcript

if TYPE_CHECKING:
    from faster_whisper import WhisperModel

MOST_WORDS = 3
LEAST_DOUBT = 0.2
LEAST_LIKENESS = 60
SHORTEST_SOUNDS = 3
# faster-whisper cuts hotwords at 223 tokens without a word, and they share Whisper's 448 places with what it hears.
MOST_HOTWORD_TOKENS = 100
CONTEXT_SECONDS = 2.5
MARGIN_SECONDS = 0.2


class Stretch(NamedTuple):
    first_word: int
    end_word: int
    terms: list[str]
    """The likeliest first."""


def stretches(
    draft: Transcript, doubt: NDArray[np.floating], known: Sequence[str], language: str | None
) -> Iterator[Stretch]:
    """Each fits a window and has words that sound something like a term. `doubt` has a value per slot."""
    places = sorted(_places(draft, doubt[1::2], known, language))
    started, ended = np.maximum.accumulate(draft.audible_start), np.maximum.accumulate(draft.audible_end)
    while places:
        first = min(int(np.searchsorted(started, draft.start[places[0][0]] - CONTEXT_SECONDS)), places[0][0])
        limit = draft.audible_start[first] + WINDOW_SECONDS - 2 * MARGIN_SECONDS
        count = next((i for i, place in enumerate(places) if i and ended[place[1] - 1] > limit - 1), len(places))
        own, places = places[:count], places[count:]
        last = max(place[1] for place in own)
        end = max(last, int(np.searchsorted(ended, min(limit, ended[last - 1] + CONTEXT_SECONDS), "right")))
        yield Stretch(first, end, list(dict.fromkeys(term for *_, term in sorted(own, key=lambda place: -place[2]))))


def steps(
    model: "WhisperModel",
    audio: Audio,
    draft: Transcript,
    wanted: Sequence[Stretch],
    language: str | None,
    done: Sequence[Step],
) -> Iterator[Step]:
    """A step for each stretch, which finds its first word, its end word and the text that was heard."""
    for first, end, offered in wanted:
        if done and first <= done[-1].found[0]:
            continue
        since = draft.start[first] - MARGIN_SECONDS
        until = min(draft.end[first:end].max() + MARGIN_SECONDS, since + WINDOW_SECONDS)
        language = language_of(model, language, audio, since)
        used = np.cumsum([len(model.hf_tokenizer.encode(f" {term},", add_special_tokens=False)) for term in offered])
        phrases, _ = model.transcribe(
            audio.between(max(since, 0), until),
            language,
            hotwords=", ".join(offered[: np.searchsorted(used, MOST_HOTWORD_TOKENS, "right")]),
            temperature=0,
            without_timestamps=True,
        )
        yield Step(float(until), [first, end, "".join(phrase.text for phrase in phrases)])


def heard(draft: Transcript, known: Sequence[str], done: Sequence[Step]) -> list[tuple[int, int, str]]:
    """The first and end word that each term was heard in place of, and the term."""
    by_letters, found = {spelling.letters(term): term for term in known}, set()
    for first, end, text in (step.found for step in done):
        old, new = draft.words[first:end], tokens.split(text.replace("-", " ").replace("—", " "))
        blocks = align(old, new)
        for at, until, term in _spelled(new, by_letters):
            around = [block for block in blocks if block[2] < until and block[3] > at]
            # More than this is a passage that was dropped or made up.
            if all(max(b[1] - b[0], b[3] - b[2]) <= MOST_WORDS + 1 for b in around):
                since, stop = around[0][0], around[-1][1]
                whole = (around[0][2], around[-1][3]) == (at, until)
                options = [(since, stop)] if whole else _ranges(since, stop, until - at + MOST_WORDS - 1)
                if options := [(a, b) for a, b in options if 0 < b - a <= MOST_WORDS + until - at - 1]:
                    a, b = max(options, key=lambda span: _likeness(old[slice(*span)], term))
                    if spelling.letters(term) not in (spelling.letters("".join(old[a:b])), _unowned(old[a:b])):
                        found.add((first + a, first + b, term))
    return sorted(found)


def _places(
    draft: Transcript, doubt: NDArray[np.floating], known: Sequence[str], language: str | None
) -> Iterator[tuple[int, int, float, str]]:
    """The first and end word of each, what it promises, and the term."""
    spelled, sounds = set(map(spelling.letters, known)), [spelling.sound(word) for word in draft.words]
    odd = [
        spelling.letters(word) not in spelled and (own >= LEAST_DOUBT or terms.is_rare(word, language))
        for word, own in zip(draft.words, doubt.tolist(), strict=True)
    ]
    by_sound = defaultdict(list)
    for first, end in _ranges(0, len(draft), MOST_WORDS):
        if any(odd[first:end]) and len(sound := "".join(sounds[first:end])) >= SHORTEST_SOUNDS:
            by_sound[sound].append((first, end))
    for sound, term, likeness in matching.alike(list(by_sound), known, LEAST_LIKENESS):
        for first, end in by_sound[sound]:
            if spelling.letters(term) not in spelling.letters("".join(draft.words[first:end])):
                yield first, end, float(likeness) * (1 + float(doubt[first:end].max())), term


def _spelled(words: list[str], by_letters: dict[str, str]) -> Iterator[tuple[int, int, str]]:
    for first, end in _ranges(0, len(words), terms.LONGEST_WORDS):
        own = words[first:end]
        if term := by_letters.get(spelling.letters("".join(own))) or by_letters.get(_unowned(own)):
            yield first, end, term


def _unowned(words: list[str]) -> str:
    """Their letters without a possessive ending."""
    text = spelling.bare("".join(words))
    return spelling.letters(text.removesuffix(spelling.possessive(text)))


def _ranges(first: int, end: int, longest: int) -> list[tuple[int, int]]:
    return [(at, until) for at in range(first, end) for until in range(at + 1, min(at + longest, end) + 1)]


def _likeness(words: list[str], term: str) -> float:
    return fuzz.ratio(spelling.sounds(words), spelling.sounds(tokens.split(term)))
