"""Words that have all the letters of a term but not its spaces, as "cap ex" has of "CapEx"."""

from collections.abc import Iterator

from dispatcher.adaptation import guesses, spelling, terms
from dispatcher.adaptation.guesses import Guess
from dispatcher.adaptation.scene import Scene
from dispatcher.transcripts import normalising, tokens

EVERYDAY_ZIPF = 6.0
"""Words as common as this seldom make up a term: "a very" is not "Avery"."""
NO_WORD_ZIPF = 2.0
DOUBTED_FROM = 0.1
SURE, DOUBTFUL = 0.9, 0.35


def find(scene: Scene) -> Iterator[tuple[Guess, float]]:
    """Each with the chance that the term is meant."""
    draft, by_letters = scene.draft, {spelling.letters(term): term for term in scene.terms}
    for first in range(len(draft) if scene.model.language else 0):
        for end in range(first + 1, min(first + terms.LONGEST_WORDS, len(draft)) + 1):
            term = by_letters.get("".join(scene.keys[first:end]))
            if term and differs(draft.text(first, end), term):
                guess = guesses.trimmed(draft, Guess(first, end, term))
                if chance := _chance(scene, guess):
                    yield guess, chance


def differs(one: str, other: str) -> bool:
    """In spaces alone. A hyphen counts as one."""
    left, right = normalising.spoken(one)[1], normalising.spoken(other)[1]
    return left != right and "".join(left) == "".join(right)


def _chance(scene: Scene, guess: Guess) -> float:
    """Slides also space words wrongly: in addresses, in code, and where a PDF or OCR has lost or added a space."""
    words, term, language = scene.draft.words[guess.first_word : guess.end_word], guess.text, scene.model.language
    if any(spelling.bare(word) != word for word in words[:-1]) or tokens.has_unspaced("".join(words)):
        return 0.0
    if spelling.is_code(term):
        return 0.0
    if len(words) == 1:
        return DOUBTFUL * (scene.zipf(words[0]) < NO_WORD_ZIPF and "-" not in words[0])
    if any(len(spelling.letters(word)) < 2 or scene.zipf(word) >= EVERYDAY_ZIPF for word in words):
        return 0.0
    if scene.zipf(term) < NO_WORD_ZIPF:
        # It may be "cellmembrane" or "LinkedList", so the draft stands unless that is no words either.
        odd = (spelling.letters(word) for word in words if scene.zipf(word) < NO_WORD_ZIPF)
        return SURE if any(key not in scene.term_words for key in odd) else DOUBTFUL * (not term.islower())
    is_styled = not term[1:].islower() and scene.doubt[slice(*guess.slots)].max() >= DOUBTED_FROM
    if is_styled or any(terms.is_rare(word, language) for word in words):
        return SURE
    # A "sales force" is more often that than "Salesforce", and "every day" is not "Everyday".
    return DOUBTFUL * terms.is_rare(term, language)
