"""The first half of repair: from a recogniser's items to whole words."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from dispatcher.errors import TooLarge
from dispatcher.transcripts import tokens
from dispatcher.transcripts.raw import quoted

_MAX_WORD_CHARACTERS = 1000
_MAX_UNSPACED_WORD_CHARACTERS = 24
_MARK = regex.compile(r"\p{M}")


@dataclass
class Words:
    texts: list[str] = field(default_factory=list)
    joined: list[bool] = field(default_factory=list)
    first_items: list[int] = field(default_factory=list)
    """The item that each word begins in. Words that were one item share it."""
    last_items: list[int] = field(default_factory=list)
    """The last spoken item of each word: punctuation has no say in times or confidence."""

    def spans(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return np.array(self.first_items, dtype=np.intp), np.array(self.last_items, dtype=np.intp)


def assemble(texts: list[str], spaced: list[bool], apart: set[int]) -> Words:
    """Join pieces of words, hang punctuation on its word, and split items that hold several words.

    `spaced` says of each item whether it carries its own spaces. No word continues into an item in `apart`.
    """
    whole = "".join(texts)
    if tokens.clean(whole) != whole:
        texts = [tokens.clean(text) for text in texts]
    unspaced = tokens.has_unspaced(whole)
    marks = tokens.CLOSING_MARKS + tokens.OPENING_MARKS
    result = Words()
    words, first_items, last_items = result.texts, result.first_items, result.last_items
    known_joins: dict[int, bool] = {}
    space_before = True
    opening = False
    for index, text in enumerate(texts):
        parts = text.split()
        # Nearly every item is one whole word.
        whole_word = len(parts) == 1 and (text[0] == " " if spaced[index] else not opening)
        if whole_word and not unspaced and parts[0][0] not in marks:
            words += parts
            first_items.append(index)
            last_items.append(index)
            space_before, opening = text[-1].isspace(), False
            continue
        if not parts:
            space_before = space_before or bool(text)
            if index in apart:
                apart.add(index + 1)
            continue
        head = parts[0]
        tight = spaced[index] and not space_before and not text[0].isspace()
        space_before = text[-1].isspace()
        if (tight or opening or head[0] in marks) and words and index not in apart:
            closing = not head.strip(tokens.CLOSING_MARKS)
            if _continues(words[-1], head, tight, closing) if spaced[index] else opening or closing:
                words[-1] += parts.pop(0)
                if len(words[-1]) > _MAX_WORD_CHARACTERS:
                    break
                if opening:
                    first_items[-1] = last_items[-1] = index
                elif any(map(str.isalnum, head)):
                    last_items[-1] = index
                tight = False
        opening = head[0] in marks and len(parts) == 1 and not head.strip(tokens.OPENING_MARKS)
        if unspaced and parts:
            joins = [False] * len(parts)
            if len(text) > _MAX_UNSPACED_WORD_CHARACTERS:
                parts, joins = tokens.split_with_joins(" ".join(parts))
            known_joins.update(enumerate(joins[1:], len(words) + 1))
            if spaced[index]:
                known_joins[len(words)] = tight
        for part in parts:
            words.append(part)
            first_items.append(index)
            last_items.append(index)
    longest = max(words, key=len, default="")
    if len(longest) > _MAX_WORD_CHARACTERS:
        place = f"word {words.index(longest) + 1} ({quoted(longest)})"
        raise TooLarge(f"{place}: it is longer than {_MAX_WORD_CHARACTERS:,} characters")
    result.joined = tokens.usual_joins(words)
    for index, tight in known_joins.items():
        result.joined[index] = tight and tokens.unspaced_sides(words[index - 1], words[index]) > 0
    return result


def _continues(word: str, piece: str, tight: bool, closing: bool) -> bool:
    """In an unspaced script every piece is a word, unless it cannot stand alone."""
    if not tight:
        return False
    lone_bracket = not word.strip(tokens.OPENING_MARKS)
    return closing or lone_bracket or not tokens.unspaced_sides(word, piece) or bool(_MARK.match(piece))
