"""The least difference between a stretch of transcript and the text that somebody made of it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from msgspec.structs import replace

from dispatcher.transcripts import splicing, tokens
from dispatcher.transcripts.alignment import Block, align
from dispatcher.transcripts.changes import Change
from dispatcher.transcripts.transcript import Transcript

MANY_WORDS = 3


class _Span(NamedTuple):
    """A half-open range of the pieces that were shown, and the range of typed words that stands for it."""

    first: int
    end: int
    first_typed: int
    end_typed: int
    differs: bool


def difference(
    draft: Transcript,
    first_word: int,
    end_word: int,
    text: str,
    applied: Sequence[Change] = (),
    asked: tuple[int, int] | None = None,
    taken: Collection[int] = (),
) -> list[Change]:
    """The smallest changes, in order and apart, that turn a range of the draft into `text`.

    The range was shown with the `applied` changes, which lie within it in order. A new change takes in the whole of
    any that it touches, and so can overrule it. Where words repeat, a change goes among the `asked` slots if it can.
    Words that are added in a gap at the range's edge that is `taken` become part of a change to their neighbour.
    """
    pieces = shown_pieces(draft, first_word, end_word, applied)
    typed, joins = tokens.split_with_joins(text)
    if not _spaces_unspaced_words(draft.text(first_word, end_word)):
        # Where the draft has no spaces between such words, a typist's habit must not add any.
        pairs = zip(joins[1:], pairwise(typed), strict=True)
        joins[1:] = [tight or tokens.unspaced_sides(*pair) == 2 for tight, pair in pairs]
    # The slots between each piece and the one before it: a gap, none, or words that have been deleted.
    first_slot, end_slot = 2 * first_word + (2 * first_word in taken), 2 * end_word + (2 * end_word not in taken)
    ends = [first_slot, *(piece.end_slot for piece in pieces)]
    between = list(zip(ends, [*(piece.first_slot for piece in pieces), end_slot], strict=True))

    found = []
    for span in _with_places(list(_spans(draft, pieces, between, typed, asked)), between):
        if span.differs:
            own = slice(span.first_typed, span.end_typed)
            new = tokens.join(typed[own], joins[own])
            covered = pieces[span.first : span.end]
            found += _replacing(covered, new) if covered else [Change(*between[span.first], new)]
    return found


def against_draft(draft: Transcript, change: Change) -> list[Change]:
    """A change without the words in which it agrees with the draft."""
    if change.first_word == change.end_word:
        return [change] if change.text else []
    return kept_with(change, difference(draft, change.first_word, change.end_word, change.text))


def kept_with(words: Change, found: Sequence[Change]) -> list[Change]:
    """What is added at an end of some words stays with them, whoever speaks on the other side."""
    leads = {2 * words.first_word: True, 2 * words.end_word: False} if words.first_word < words.end_word else {}
    return [replace(c, leads=leads.get(c.first_slot)) if c.leads is None and not c.is_part else c for c in found]


def shown_pieces(draft: Transcript, first_word: int, end_word: int, applied: Sequence[Change]) -> list[Change]:
    """The text of a range, as its changes that have words and a change for each draft word that they leave."""
    pieces, at = [], first_word
    for change in [*applied, Change(2 * end_word, 2 * end_word, "")]:
        pieces += [Change(2 * word + 1, 2 * word + 2, draft.words[word]) for word in range(at, change.first_word)]
        pieces += [change] * bool(change.text)
        at = change.end_word
    return pieces


def _spans(
    draft: Transcript,
    pieces: Sequence[Change],
    between: Sequence[tuple[int, int]],
    typed: list[str],
    asked: tuple[int, int] | None,
) -> Iterator[_Span]:
    """The pieces and the typed words, cut into spans that correspond. A piece changes whole or not at all."""
    shown: list[str] = []
    piece_at = {0: 0}
    before = after = 0
    for index, piece in enumerate(pieces, 1):
        shown += (words := tokens.split(piece.text))
        piece_at[len(shown)] = index
        before += len(words) if asked and piece.end_slot <= asked[0] else 0
        after += len(words) if asked and piece.first_slot >= asked[1] else 0

    def room(at: int) -> float:
        return splicing.room(draft, between[piece_at[at]][0] // 2) if at in piece_at else 0

    head = _same_start(shown[:before], typed)
    tail = _same_start(shown[::-1][:after], typed[head:][::-1])
    old, new = shown[head : len(shown) - tail], typed[head : len(typed) - tail]
    middle = _with_room(align(old, new), new, lambda at: room(head + at))
    if asked:
        middle = [part for block in middle for part in _cut_at(block, before - head, len(shown) - after - head)]
    blocks = [
        (0, head, 0, head),
        *((i + head, end_i + head, j + head, end_j + head) for i, end_i, j, end_j in middle),
        (len(shown) - tail, len(shown), len(typed) - tail, len(typed)),
    ]
    i = j = 0
    for first_i, end_i, first_j, end_j in blocks:
        word_for_word = end_i - first_i == end_j - first_j
        for back in reversed(range(end_i - first_i if word_for_word else 1)):
            next_i, next_j = end_i - back, end_j - back
            if next_i in piece_at:
                yield _Span(piece_at[i], piece_at[next_i], j, next_j, shown[i:next_i] != typed[j:next_j])
                i, j = next_i, next_j


def _cut_at(block: Block, first: int, end: int) -> Iterator[Block]:
    """Cut a long insertion or deletion at the edges of the asked words, so that it counts as made among them."""
    i, end_i, j, end_j = block
    left, right = max(first - i, 0), max(end_i - end, 0)
    if i > end or end_i < first or abs(end_i - i - (end_j - j)) < MANY_WORDS or end_j - j < left + right:
        yield block
        return
    yield i, i + left, j, j + left
    yield i + left, end_i - right, j + left, end_j - right
    yield end_i - right, end_i, end_j - right, end_j


def _with_places(spans: list[_Span], between: Sequence[tuple[int, int]]) -> list[_Span]:
    """A gap holds one insertion, so words that are added beside one join it."""
    for at in reversed(range(len(spans))):
        first_slot, end_slot = between[spans[at].first]
        if spans[at].first == spans[at].end and first_slot >= end_slot:
            # A piece that ends on an odd slot has the gap after it.
            left = min(max(at - first_slot % 2, 0), len(spans) - 2)
            one, other = spans[left : left + 2]
            spans[left : left + 2] = [_Span(one.first, other.end, one.first_typed, other.end_typed, True)]
    return spans


def _replacing(pieces: Sequence[Change], text: str) -> list[Change]:
    """The changes that put a text in place of some pieces. A part of a gap gets its own, to spare the other parts."""
    found = []
    for _, group in groupby(pieces, lambda piece: piece.is_part and piece.end_slot):
        first, last = (own := list(group))[0], own[-1]
        found.append(Change(first.first_slot, last.end_slot, "", first.start, last.end, first.leads))
    at = next((index for index, change in enumerate(found) if change.is_part), 0)
    found[at] = replace(found[at], text=text)
    return found


def _same_start(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((count for count, (a, b) in pairs if a != b), min(len(one), len(other)))


def _with_room(blocks: list[Block], typed: list[str], room: Callable[[int], float]) -> list[Block]:
    """Added words that begin or end like their neighbours fit in several gaps. Put them in the longest."""
    keys = tokens.comparable(typed)

    def is_match(at: int) -> bool:
        if not 0 <= at < len(blocks):
            return False
        i, end_i, j, end_j = blocks[at]
        return end_i - i == end_j - j == 1

    for at, (i, end_i, j, end_j) in enumerate(blocks):
        if i < end_i or end_j - j < 2:
            continue
        back = on = 0
        while is_match(at - back - 1) and keys[j - back - 1] == keys[end_j - back - 1]:
            back += 1
        while is_match(at + on + 1) and keys[j + on] == keys[end_j + on]:
            on += 1
        move = max(range(-back, on + 1), key=lambda move: (round(room(i + move), 1), -abs(move)))
        if move:
            before = [(i + k, i + k + 1, j + k, j + k + 1) for k in range(-back, move)]
            after = [(i + k, i + k + 1, end_j + k, end_j + k + 1) for k in range(move, on)]
            blocks[at - back : at + on + 1] = [*before, (i + move, i + move, j + move, end_j + move), *after]
    return blocks


def _spaces_unspaced_words(text: str) -> bool:
    return any(tokens.unspaced_sides(*pair) == 2 for pair in pairwise(text.split()))
