"""The terms in slides, notes and glossaries: what a recogniser is unlikely to know."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from dispatcher.adaptation import spelling
from dispatcher.transcripts import tokens, vocabulary

LONGEST_WORDS = 4
LONGEST_LETTERS = 40
SHORTEST_LETTERS = 2
RARE_BELOW_ZIPF = 4.0
RARE_FROM_LETTERS = 6
MOST_TERMS = 10_000
ACRONYM_LETTERS, LONGEST_ACRONYM = 3, 6


def of(texts: Iterable[str], language: str | None) -> list[str]:
    """Short lines, runs of capitalised words, and rare words: each once, in its commonest spelling.

    Past MOST_TERMS, those that are written least often are left out.
    """
    written: Counter[str] = Counter()
    in_prose: set[str] = set()
    for text in texts:
        lines = [words for line in text.splitlines() if (words := tokens.split(line.replace("/", " ")))]
        # In a list that is typed in capitals throughout, they say nothing.
        shouted = 2 * sum(" ".join(words).isupper() for words in lines) > len(lines)
        for words in lines:
            calm = list(map(_calmed, words)) if shouted or _is_shouted_heading(words) else words
            if not shouted and calm != words:
                # Whether any of a heading's words is a name is left to the draft.
                calm = [word if word.isupper() else word.lower() for word in calm]
            written.update(set(_in_line(calm, language)))
            in_prose.update(map(spelling.bare, words) if len(words) > LONGEST_WORDS and words[0].istitle() else ())
    # A capital that a word does not have in prose is only a heading's.
    found = sorted(written, key=lambda term: (-written[term], term))
    return distinct(term.lower() if term.istitle() and term.lower() in in_prose else term for term in found)


def distinct(terms: Iterable[str]) -> list[str]:
    found: dict[str, str] = {}
    for term in terms:
        key = spelling.letters(term)
        if SHORTEST_LETTERS <= len(key) <= LONGEST_LETTERS and any(map(str.isalpha, key)):
            found.setdefault(key, term)
    return list(found.values())[:MOST_TERMS]


def is_rare(word: str, language: str | None) -> bool:
    """With no word list for the language, it goes by the word's length. Figures are never rare."""
    if language is None:
        return len(key := spelling.letters(word)) >= RARE_FROM_LETTERS and not any(map(str.isdigit, key))
    return vocabulary.zipf(word, language) < RARE_BELOW_ZIPF


def _in_line(words: list[str], language: str | None) -> Iterator[str]:
    bare = [spelling.bare(word) for word in words]
    if tokens.has_unspaced("".join(words)):
        # One word is one character here, so only a whole line can be a term.
        yield from [spelling.bare(tokens.join(words, tokens.usual_joins(words)))] * (len(words) <= 2 * LONGEST_WORDS)
        return
    if len(words) <= LONGEST_WORDS:
        yield spelling.bare(" ".join(words))
    else:
        for capitalised, run in groupby(words, lambda word: spelling.bare(word)[:1].isupper()):
            name = list(run)
            if capitalised and 1 < len(name) <= LONGEST_WORDS and not any(map(tokens.ends_clause, name[:-1])):
                yield spelling.bare(" ".join(name))
    yield from (word for word in bare if is_rare(word, language))


def _is_shouted_heading(words: list[str]) -> bool:
    return " ".join(words).isupper() and any(len(spelling.bare(word)) > LONGEST_ACRONYM for word in words)


def _calmed(word: str) -> str:
    key = spelling.letters(word)
    spelled_out = len(key) <= ACRONYM_LETTERS and not vocabulary.zipf(key, "en") > RARE_BELOW_ZIPF
    return word if spelled_out or not set(key) & set("aeiouy") else word.capitalize()
