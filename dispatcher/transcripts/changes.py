"""Changes to a draft: finding them in an answer, and applying them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any, Self

from dispatcher.transcripts import retyping, splicing, tokens
from dispatcher.transcripts.alignment import Block, align
from dispatcher.transcripts.transcript import Transcript


@dataclass(frozen=True)
class Change:
    """New text for a half-open range of slots. An insertion covers one gap; an empty text deletes."""

    first_slot: int
    end_slot: int
    text: str
    start: float | None = None
    end: float | None = None
    """For an insertion that fills only a part of its gap: which, in the draft's seconds."""
    leads: bool | None = None
    """For an insertion: whether it goes with the word after it, where that is known."""

    @classmethod
    def of(cls, row: Any) -> Self:
        return cls(row.first_slot, row.end_slot, row.text, row.start, row.end, row.leads)


@dataclass(frozen=True)
class _Edit:
    """A half-open range of the draft's words, and the range of typed words that stands for it."""

    first_word: int
    end_word: int
    first_typed: int
    end_typed: int


def changes_from_answer(
    draft: Transcript,
    first_slot: int,
    end_slot: int,
    text: str,
    *,
    context: tuple[int, int],
    before: str | None = None,
    after: str | None = None,
) -> list[Change]:
    """The smallest changes, in order and apart, that turn what a worker was shown into what they typed.

    `context` is the range of words on the screen, and `before` and `after` are its grey parts where the
    worker corrected those too. Grey words that were typed again at the edges of `text` are left out.
    """
    first_word, end_word = first_slot // 2, end_slot // 2
    ranges = list(pairwise([min(context[0], first_word), first_word, end_word, max(context[1], end_word)]))
    shown = [draft.text(*words) for words in ranges]
    left, middle, right = (
        tokens.split_with_joins(old if new is None else new)
        for old, new in zip(shown, (before, text, after), strict=True)
    )
    own = retyping.own_words(middle[0], shown=tokens.split(shown[1]), before=left[0], after=right[0])
    middle = middle[0][own], middle[1][own]

    typed: list[str] = []
    joined: list[bool] = []
    edits: list[_Edit] = []
    for words, (part, part_joined) in zip(ranges, (left, middle, right), strict=True):
        edits += _edits(draft, *words, part, offset=len(typed))
        typed += part
        joined += part_joined
    if not any(map(_spaces_unspaced_words, shown)):
        # Where the draft has no spaces between such words, a typist's habit must not add any.
        joined[1:] = [
            tight or tokens.unspaced_sides(*pair) == 2 for tight, pair in zip(joined[1:], pairwise(typed), strict=True)
        ]

    changes: list[Change] = []
    for edit in edits:
        change = _as_change(edit, typed, joined)
        if change.text == draft.text(edit.first_word, edit.end_word):
            continue
        # Kept apart, these would be taken for two people's answers about the same place.
        while changes and (changes[-1].end_slot > change.first_slot or _repeated(changes[-1], change)):
            last = changes.pop()
            first_typed = edit.first_typed - len(tokens.split(last.text))
            edit = replace(edit, first_word=last.first_slot // 2, first_typed=first_typed)
            change = _as_change(edit, typed, joined)
        changes.append(change)
    return changes


def overlap(one: Any, other: Any) -> bool:
    """Of two changes or answers. Parts of one gap do only if they are mostly the same stretch of it."""
    if one.first_slot >= other.end_slot or other.first_slot >= one.end_slot:
        return False
    if one.start is None or other.start is None:
        return True
    shared = min(one.end, other.end) - max(one.start, other.start)
    return bool(shared > min(one.end - one.start, other.end - other.start) / 2)


def winners(changes: Sequence[Change]) -> list[int]:
    """The indices of the changes that stand, ascending. One that a later winner overlaps is dropped whole."""
    holders: dict[int, list[Change]] = defaultdict(list)
    standing = []
    for index, change in reversed(list(enumerate(changes))):
        slots = range(change.first_slot, change.end_slot)
        if not any(overlap(change, other) for slot in slots for other in holders.get(slot, ())):
            for slot in slots:
                holders[slot].append(change)
            standing.append(index)
    return standing[::-1]


def apply_changes(draft: Transcript, changes: Sequence[Change]) -> Transcript:
    """The draft with the changes that stand."""
    edits = [
        splicing.Edit(c.first_slot // 2, c.end_slot // 2, c.text, c.start, c.end, c.leads) for c in as_applied(changes)
    ]
    return splicing.splice(draft, edits)


def one_for_each_place(changes: Sequence[Change]) -> list[Change]:
    """Changes that do not overlap, in order, with the parts of each gap joined."""
    found = []
    for _, group in groupby(sorted(changes, key=_place), lambda change: change.first_slot):
        first, *others = parts = list(group)
        if others:
            words = [word for part in parts for word in tokens.split(part.text)]
            first = replace(first, text=tokens.join(words, tokens.usual_joins(words)), end=others[-1].end)
        found.append(first)
    return found


def _place(change: Change) -> tuple[int, float]:
    return change.first_slot, change.start or 0


def as_applied(changes: Sequence[Change]) -> list[Change]:
    """Those that stand, in order. A word that two neighbouring changes both add is left in one."""
    standing = sorted((changes[index] for index in winners(changes)), key=_place)
    for index in range(1, len(standing)):
        left, right = standing[index - 1 : index + 1]
        if count := _repeated(left, right):
            from_right = min(count, _surplus(right))
            standing[index - 1] = _keeping(left, slice(len(tokens.split(left.text)) - count + from_right))
            standing[index] = _keeping(right, slice(from_right, None))
    return standing


def _edits(draft: Transcript, first_word: int, end_word: int, typed: list[str], offset: int) -> Iterator[_Edit]:
    """The places where a range of the draft and the words typed for it differ."""
    # A draft word of an unspaced script may be several typed words; it changes whole or not at all.
    shown: list[str] = []
    word_at = {0: first_word}
    for index in range(first_word, end_word):
        shown += tokens.split(draft.words[index])
        word_at[len(shown)] = index + 1
    i = j = 0
    blocks = _with_room(align(shown, typed), typed, lambda i: splicing.room(draft, word_at[i]) if i in word_at else 0)
    for first_i, end_i, first_j, end_j in blocks:
        word_for_word = end_i - first_i == end_j - first_j
        ends = [(end_i - k, end_j - k) for k in reversed(range(end_i - first_i if word_for_word else 1))]
        for next_i, next_j in ends:
            if next_i in word_at:
                if shown[i:next_i] != typed[j:next_j]:
                    yield _Edit(word_at[i], word_at[next_i], offset + j, offset + next_j)
                i, j = next_i, next_j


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


def _as_change(edit: _Edit, typed: list[str], joined: list[bool]) -> Change:
    own = slice(edit.first_typed, edit.end_typed)
    text = tokens.join(typed[own], joined[own])
    if edit.first_word == edit.end_word:
        return Change(2 * edit.first_word, 2 * edit.first_word + 1, text)
    return Change(2 * edit.first_word + 1, 2 * edit.end_word, text)


def _spaces_unspaced_words(text: str) -> bool:
    return any(tokens.unspaced_sides(*pair) == 2 for pair in pairwise(text.split()))


def _surplus(change: Change) -> int:
    """How many more words the change has than it replaces."""
    return max(len(tokens.split(change.text)) - (change.end_slot // 2 - change.first_slot // 2), 0)


def _repeated(left: Change, right: Change) -> int:
    """How many added words end one change and also begin the next, with no draft word between the two."""
    # The parts of a gap are cut at pauses and their clips do not overlap, so what both have was said twice.
    if left.end_slot // 2 != right.first_slot // 2 or (left.start is not None and right.start is not None):
        return 0
    ending, beginning = (tokens.comparable(tokens.split(change.text)) for change in (left, right))
    most = min(_surplus(left) + _surplus(right), len(ending), len(beginning), retyping.MAX_RETYPED_WORDS)
    return next((count for count in range(most, 0, -1) if ending[-count:] == beginning[:count]), 0)


def _keeping(change: Change, part: slice) -> Change:
    words, joined = tokens.split_with_joins(change.text)
    return replace(change, text=tokens.join(words[part], joined[part]))
