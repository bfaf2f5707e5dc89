"""What counts as an error. Case, punctuation and style (15th, fifteenth; honor, honour) do not."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

import regex
from rapidfuzz.distance import Levenshtein
from whisper_normalizer.english import EnglishTextNormalizer

from dispatcher.transcripts import tokens
from dispatcher.transcripts.changes import Change
from dispatcher.transcripts.transcript import Transcript

# Differences this close are judged together: "$5 million" and "five million dollars" differ in two places.
NEARBY_WORDS = 2
_NO_BRACKETS = str.maketrans("()[]<>’", "      '")
_HYPHEN = regex.compile(r"(?<=[\w%])-+|-(?![\p{Sc}.]*\d)")
_MINUS = str.maketrans("−–", "--")
# Marks that are spoken: a number's sign, unit and point, and the apostrophe of a contraction (we're, were).
# A possessive's is not heard, and nor is a separator of thousands.
_SIGN, _DECIMAL_COMMA = r"(?<!\w)-(?=[\p{Sc}.]*\d)", r"(?<=\d),(?!\d{3}\b)(?=\d)"
_SPOKEN_MARKS = regex.compile(
    rf"{_SIGN}|{_DECIMAL_COMMA}|[\p{{Sc}}%‰°]|(?<![\p{{L}}.])\.(?=\d)|(?<=\d)[:/](?=\d)"
    r"|(?<=\p{L})'(?!s\b)(?=\p{L})|(?<=\b(?:it|let))'(?=s\b)|[\p{L}\p{N}\p{M}]+"
)


def spoken(text: str) -> tuple[list[str], list[str]]:
    """The words that are said, as written and as keys. A hyphenated word counts as its parts."""
    words = tokens.split(_HYPHEN.sub(" ", text) if "-" in text else text)
    pairs = [(word, found) for word in words if (found := key(word))]
    return [word for word, _ in pairs], [found for _, found in pairs]


def said(text: str) -> list[str]:
    """The keys of the words that are said."""
    return spoken(text)[1]


@lru_cache(200_000)
def key(word: str) -> str:
    """A word without its case and its punctuation, but with the marks that make it another word."""
    folded = unicodedata.normalize("NFKC", word).casefold().replace("’", "'").translate(_MINUS)
    return "".join(_SPOKEN_MARKS.findall(folded)).replace(",", ".")


def errors_between(one: str, other: str) -> int:
    """How many words differ in more than style."""
    (left, left_keys), (right, right_keys) = spoken(one), spoken(other)
    errors = 0
    for here, there in _differences(left_keys, right_keys):
        if _unspaced(left_keys[here]) != _unspaced(right_keys[there]):
            count = Levenshtein.distance(left_keys[here], right_keys[there])
            if any(map(_has_style, [*left[here], *right[there]])):
                # The rules of style are English. As the smaller count is taken, they add no errors elsewhere.
                plain = (_styleless(" ".join(words)) for words in (left[here], right[there]))
                count = min(count, Levenshtein.distance(*plain))
            errors += count
    return errors


def errors_mended(draft: Transcript, changes: Sequence[Change]) -> list[float]:
    """For each of one answer's changes, which are in order, the errors that it says the draft has."""
    runs: list[list[Change]] = []
    for change in changes:
        if runs and change.first_slot // 2 - runs[-1][-1].end_slot // 2 <= NEARBY_WORDS:
            runs[-1].append(change)
        else:
            runs.append([change])
    found = []
    for run in runs:
        alone = [errors_between(draft.text(c.first_slot // 2, c.end_slot // 2), c.text) for c in run]
        at, parts = run[0].first_slot // 2, []
        for change in run:
            parts += [draft.text(at, change.first_slot // 2), change.text]
            at = change.end_slot // 2
        together = errors_between(draft.text(run[0].first_slot // 2, at), " ".join(parts))
        found += [errors * min(1.0, together / max(sum(alone), 1)) for errors in alone]
    return found


def _unspaced(keys: list[str]) -> str:
    """Spacing is style, except between numbers: 5 6 is not 56, though 5 000 is 5000."""
    return regex.sub(r"(?<!\d) | (?!\d)| (?=\d{3}\b)", "", " ".join(keys))


def _differences(left: list[str], right: list[str]) -> Iterator[tuple[slice, slice]]:
    run = None
    for opcode in Levenshtein.opcodes(left, right, score_hint=len(left) // 8):
        if opcode.tag != "equal":
            first = run[0].start if run else opcode.src_start, run[1].start if run else opcode.dest_start
            run = slice(first[0], opcode.src_end), slice(first[1], opcode.dest_end)
        elif run and opcode.src_end - opcode.src_start > NEARBY_WORDS:
            yield run
            run = None
    if run:
        yield run


@lru_cache(100_000)
def _has_style(word: str) -> bool:
    """Whether the rules could touch it, alone or with its neighbours. Most words need not go through them."""
    own = key(word)
    return not word.strip(".,?!").isalpha() or own in _english().standardize_numbers.words or _styleless(word) != [own]


@lru_cache(20_000)
def _styleless(text: str) -> list[str]:
    # The rules would drop these marks.
    text = regex.sub(_DECIMAL_COMMA, ".", regex.sub(_SIGN, " minus ", text.translate(_MINUS))).replace("°", " degrees ")
    text = regex.sub(r"(?![$¢€£])[\p{Sc}‰]", lambda sign: f" {unicodedata.name(sign.group())} ", text)
    return spoken(_english()(text.translate(_NO_BRACKETS)))[1]


@cache
def _english() -> EnglishTextNormalizer:
    normaliser = EnglishTextNormalizer()
    # Whether fillers are written is for the style guide to say; one that a worker adds or drops counts.
    normaliser.ignore_patterns = r"(?!)"
    return normaliser
