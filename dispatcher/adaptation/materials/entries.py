"""From a document's paragraphs to its entries, the same however a list was typed."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from dispatcher.transcripts import tokens

WORDS_PER_LISTED_TERM = 3.5
# Fewer pieces than this, before a full stop, are the clauses of a sentence.
PIECES_OF_A_SURE_LIST = 6
WRAPPED_LINE_LETTERS = 50
HEADING_ROWS = 4
MOST_COLUMNS = 12

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060]")
# Office fonts keep their bullets in the private use area.
_BULLET = re.compile(r"\s*(?:[•◦▪■□●○‣⁃·➢►✓\ue000-\uf8ff]\s*|(?:[-–—*>]|#+|\d{1,4}[.)])\s+)")
_SEPARATOR = re.compile(r"[;，；、]|,(?!\d{3}\b)|(?<!\d),")
_CELL_BORDER = re.compile(r"[\t|]")
_SENTENCE_END = re.compile(r"[.?!。？！][\"'”’)]*$")
_COLUMN_NAME = re.compile(
    r"(?i)(?:key ?)?(?:term|word|name|phrase|entry|entries|glossary|vocabulary|definition|description|meaning)s?:?"
)


def of(paragraphs: Iterable[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        for cell in _CELL_BORDER.split(paragraph):
            line = _tidy(cell)
            for entry in _listed(line) or [line]:
                if any(map(str.isalnum, entry)):
                    yield entry


def cells(rows: Iterable[Sequence[str]]) -> list[str]:
    filled = [row for row in ([cell for cell in row if cell.strip()] for row in rows) if row]
    return [line for row in filled[heading_rows(filled) :] for cell in row for line in unwrapped(cell.splitlines())]


def heading_rows(rows: Sequence[Sequence[str]]) -> int:
    """How many rows at the top only name the columns, or stand above the row that does."""
    count = 0
    for index, row in enumerate(rows[: min(HEADING_ROWS, len(rows) - 1)]):
        names_columns = any(_COLUMN_NAME.fullmatch(_tidy(cell).strip('"')) for cell in row)
        # In a plain list, a "Name" that follows other entries is one of them.
        if names_columns and len(row) <= MOST_COLUMNS and (index == count or len(row) > len(rows[0])):
            count = index + 1
    return count


def unwrapped(lines: Iterable[str]) -> Iterator[str]:
    """Paragraphs, from lines that were broken at a margin. Otherwise their short last lines would pass for terms."""
    held: list[str] = []
    for line in lines:
        if held and not _runs_on(held[-1], line):
            yield " ".join(held)
            held = []
        held.append(line.rstrip())
    yield " ".join(held)


def _runs_on(line: str, following: str) -> bool:
    if len(line) < WRAPPED_LINE_LETTERS or not following.strip() or _BULLET.match(following):
        return False
    if _CELL_BORDER.search(line) or _SENTENCE_END.search(line) or _listed(line):
        return False
    # A long name in a list has capitals throughout, and is followed by another.
    return following.lstrip()[0].islower() or 2 * sum(word.islower() for word in line.split()) > len(line.split())


def _listed(line: str) -> list[str]:
    """The terms of a line such as "Kaldi, Viterbi; Baum-Welch", or none if it reads as prose."""
    pieces = [piece.strip(' "') for piece in _SEPARATOR.split(line)]
    terms = [piece for piece in pieces if piece]
    if len(pieces) < 2 or len(line.split()) > WORDS_PER_LISTED_TERM * len(terms):
        return []
    is_sentence = _SENTENCE_END.search(line) and len(terms) < PIECES_OF_A_SURE_LIST
    return [] if is_sentence else terms


def _tidy(text: str) -> str:
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), tokens.clean(text))
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    if bullet := _BULLET.match(text):
        text = text[bullet.end() :]
    return " ".join(text.split())
