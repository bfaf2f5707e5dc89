"""Rules for what the judges' training did not show them: real slides, another lecture's, and very short drafts."""

from collections.abc import Iterator, Sequence

from dispatcher.adaptation import endings, spelling
from dispatcher.adaptation.guesses import Guess, Judged
from dispatcher.adaptation.scene import Scene
from dispatcher.transcripts import tokens

LONG_LIST = 12
WORDS_TO_KNOW_A_DRAFT, SURE_BELOW = 300, 0.15
LISTED_ZIPF, LEARNED_ZIPF, LEARNED_LETTERS = 1.5, 3.3, 6
DOUBTED_BELOW = 0.5
SUGGESTED_RIGHT, SUGGESTED_DOUBT = 0.35, 0.5


def with_terms(scene: Scene, judged: Sequence[Judged]) -> list[Judged]:
    """For guesses that go by a word's sound or spelling, with no other recogniser behind them."""
    forms = {at for item in judged for at in _forms(scene, item.guess)}
    return [
        _suggested(item) if _swaps_learned_words(scene, item.guess) else item
        for item in judged
        if forms.isdisjoint(range(item.guess.first_word, item.guess.end_word))
    ]


def with_drafts(scene: Scene, judged: Sequence[Judged]) -> list[Judged]:
    """A short recording cannot show how good its one other draft is. Against a sure word, that only suggests."""
    unproven = len(scene.ballots) == 1 and len(scene.draft) < WORDS_TO_KNOW_A_DRAFT
    return [
        _suggested(item) if unproven and scene.doubt[slice(*item.guess.slots)].max() < SURE_BELOW else item
        for item in judged
    ]


def is_alone(scene: Scene, judged: Sequence[Judged]) -> bool:
    """One likely term, from a long list of which no other is said, is probably another lecture's."""
    likely = {word for item in judged if item.right > 0.5 for word in item.guess.identity[2].split()}
    return len(scene.telling_terms) >= LONG_LIST and len(likely) + scene.telling_terms_found <= 1


def _suggested(item: Judged) -> Judged:
    return item._replace(right=min(item.right, SUGGESTED_RIGHT), doubt=min(item.doubt, SUGGESTED_DOUBT))


def _forms(scene: Scene, guess: Guess) -> Iterator[int]:
    """The draft's words that it would only put in another form, as from "ribosomes" to "ribosome"."""
    words, own, language = scene.draft.words, range(guess.first_word, guess.end_word), scene.model.language
    for new in tokens.split(guess.text):
        yield from (at for at in own if endings.are_forms(words[at], new, language))
        if endings.are_forms("".join(words[at] for at in own), new, language):
            yield from own


def _swaps_learned_words(scene: Scene, guess: Guess) -> bool:
    """As "afferent" for "efferent". A recogniser that writes such a word without doubt has probably heard it."""
    draft = scene.draft

    def is_learned(word: str) -> bool:
        return len(spelling.letters(word)) >= LEARNED_LETTERS and LISTED_ZIPF <= scene.zipf(word) < LEARNED_ZIPF

    # Only capitals tell these from names, which are misspelled with every confidence.
    return (
        scene.style.has_capitals
        and any(map(is_learned, tokens.split(guess.text)))
        and any(
            draft.words[at].islower() and is_learned(draft.words[at]) and not draft.confidence[at] < DOUBTED_BELOW
            for at in range(guess.first_word, guess.end_word)
        )
    )
