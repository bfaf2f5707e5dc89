"""Rules for what the judges were not trained on: real slides, another lecture's, short drafts, withheld words."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Hamming, Postfix

from dispatcher.adaptation import endings, spelling, terms
from dispatcher.adaptation.guesses import Guess, Judged
from dispatcher.adaptation.scene import Scene
from dispatcher.transcripts import tokens

LONG_LIST = 12
WORDS_TO_KNOW_A_DRAFT = 300
SURE_BELOW = 0.15
LISTED_ZIPF, TECHNICAL_BELOW_ZIPF, TWINS_SHARE_LETTERS = 1.5, 3.3, 5
SUGGESTED_RIGHT, SUGGESTED_DOUBT = 0.35, 0.5


def with_terms(scene: Scene, judged: Sequence[Judged]) -> list[Judged]:
    """A term never takes the place of a common word before a person has listened."""
    return [
        _suggested(item) if _replaces_a_common_word(scene, item.guess) else item for item in _by_sound(scene, judged)
    ]


def with_drafts(scene: Scene, judged: Sequence[Judged]) -> list[Judged]:
    """A short draft cannot show how good it is. Alone against a sure word, it only suggests."""
    unproven = len(scene.ballots) == 1 and min(len(scene.draft), len(scene.ballots[0].other)) < WORDS_TO_KNOW_A_DRAFT
    return [
        _suggested(item) if unproven and scene.doubt[slice(*item.guess.slots)].max() < SURE_BELOW else item
        for item in judged
    ]


def with_carried(scene: Scene, judged: Sequence[Judged]) -> list[Judged]:
    """Nor does a name: that one "mark" was Marck says little of the next. It does say much of the next "Mark"."""

    def is_risky(guess: Guess) -> bool:
        if scene.model.language and all(_may_be_common(scene, word) for word in tokens.split(guess.text)):
            return False
        is_a_name = all(_is_written_as_a_name(scene, at) for at in range(guess.first_word, guess.end_word))
        return not is_a_name and _replaces_a_common_word(scene, guess)

    return [_suggested(item) if is_risky(item.guess) else item for item in _by_sound(scene, judged)]


def keeping_secret(scene: Scene, judged: Sequence[Judged], hidden: NDArray[np.bool_]) -> list[Judged]:
    """Without those that could bring what was said in `hidden` words to a place that workers see."""

    def leaks(first: int, end: int) -> bool:
        # Where drafts differ, it is a guess which of the other's words stands for which of this one's.
        around = [ballot.around(first, end) or (first, end) for ballot in scene.ballots]
        touches = any(hidden[place[0] : place[1]].any() for place in [(first, end), *around])
        return touches and not (first < end and hidden[first:end].all())

    return [item for item in judged if not (hidden.any() and leaks(item.guess.first_word, item.guess.end_word))]


def is_alone(scene: Scene, judged: Sequence[Judged]) -> bool:
    """One likely term, from a long list of which no other is said, is probably another lecture's."""
    likely = {word for item in judged if item.right > 0.5 for word in item.guess.identity[2].split()}
    return len(scene.telling_terms) >= LONG_LIST and len(likely) + scene.telling_terms_found <= 1


def _by_sound(scene: Scene, judged: Sequence[Judged]) -> list[Judged]:
    """For guesses that go by a word's sound or spelling, with no other recogniser behind them."""
    forms = {at for item in judged for at in _forms(scene, item.guess)}

    def is_risky(guess: Guess) -> bool:
        # Whoever says "John Smith" or "arg max" seldom means the address or the code on the slide.
        return spelling.is_code(guess.text) or _swaps_twins(scene, guess) or _adds_a_prefix(scene, guess)

    return [
        _suggested(item) if is_risky(item.guess) else item
        for item in judged
        if forms.isdisjoint(range(item.guess.first_word, item.guess.end_word))
        if not _repeats_a_neighbour(scene, item.guess)
    ]


def _may_be_common(scene: Scene, word: str) -> bool:
    """With no word list for the language, any word may be."""
    return scene.model.language is None or not terms.is_rare(word, scene.model.language)


def _is_written_as_a_name(scene: Scene, at: int) -> bool:
    """German has a capital on every noun, and so may a language that is not known."""
    capitals_tell = scene.model.language not in ("de", None) and scene.style.has_capitals
    return capitals_tell and spelling.bare(scene.draft.words[at]).istitle() and not scene.style.opens(at)


def _replaces_a_common_word(scene: Scene, guess: Guess) -> bool:
    """One that is only a piece of a garbled term, as "had" is in "had algo" for Hidalgo, does not count."""
    common = [_may_be_common(scene, word) for word in scene.draft.words[guess.first_word : guess.end_word]]
    joins_pieces = len(common) > len(tokens.split(guess.text))
    return all(common) if joins_pieces else any(common)


def _suggested(item: Judged) -> Judged:
    return item._replace(right=min(item.right, SUGGESTED_RIGHT), doubt=min(item.doubt, SUGGESTED_DOUBT))


def _forms(scene: Scene, guess: Guess) -> Iterator[int]:
    """The draft's words that it would only put in another form, as from "ribosomes" to "ribosome"."""
    words, own, language = scene.draft.words, range(guess.first_word, guess.end_word), scene.model.language
    for new in tokens.split(guess.text):
        yield from (at for at in own if endings.are_forms(words[at], new, language))
        yield from (at for at in own if endings.is_built_on(words[at], new) and _is_lost(words[at], guess))
        if endings.are_forms("".join(words[at] for at in own), new, language):
            yield from own


def _is_lost(word: str, guess: Guess) -> bool:
    """Whether the guess has less than all of it. A hyphen may join two words of a longer term."""
    return len(spelling.letters(guess.text)) < len(spelling.letters(word)) or " " not in guess.text


def _repeats_a_neighbour(scene: Scene, guess: Guess) -> bool:
    """As "Salesforce" for the first word of "sales force"."""
    first, end, key = guess.first_word, guess.end_word, spelling.letters(guess.text)
    wider = scene.keys[max(first - 1, 0) : end], scene.keys[first : end + 1]
    return key != "".join(scene.keys[first:end]) and key in map("".join, wider)


def _adds_a_prefix(scene: Scene, guess: Guess) -> bool:
    """As "realignment" for "alignment". Where the prefix was heard as a word of its own, it is not added."""
    return guess.end_word == guess.first_word + 1 and endings.is_built_on(
        guess.text, scene.draft.words[guess.first_word]
    )


def _swaps_twins(scene: Scene, guess: Guess) -> bool:
    """As "afferent" for "efferent": two real technical words, of which a lecture may well say both."""

    def technical(words: Sequence[str]) -> list[str]:
        return [spelling.letters(word) for word in words if LISTED_ZIPF <= scene.zipf(word) < TECHNICAL_BELOW_ZIPF]

    # Only capitals tell these from names, which a recogniser spells in any way that it has seen.
    old = [word for word in scene.draft.words[guess.first_word : guess.end_word] if not spelling.bare(word).istitle()]
    return scene.style.has_capitals and any(
        Postfix.similarity(*pair) >= TWINS_SHARE_LETTERS or Hamming.distance(*pair) == 1
        for pair in product(technical(old), technical(tokens.split(guess.text)))
    )
