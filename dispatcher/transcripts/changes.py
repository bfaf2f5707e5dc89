"""Changes to a draft: finding them in an answer, and applying them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from dispatcher.transcripts import retyping, splicing, tokens
from dispatcher.transcripts.alignment import align
from dispatcher.transcripts.transcript import Transcript


@dataclass(frozen=True)
class Change:
    """New text for a half-open range of slots. An insertion covers one gap; an empty text deletes."""

    first_slot: int
    end_slot: int
    text: str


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


def winners(changes: Sequence[Change]) -> list[int]:
    """The indices of the changes that stand, ascending. One that a later winner overlaps is dropped whole."""
    taken = bytearray(max((change.end_slot for change in changes), default=0))
    standing = []
    for index in reversed(range(len(changes))):
        first, end = changes[index].first_slot, changes[index].end_slot
        if taken.find(1, first, end) < 0:
            taken[first:end] = b"\1" * (end - first)
            standing.append(index)
    return standing[::-1]


def apply_changes(draft: Transcript, changes: Sequence[Change]) -> Transcript:
    """The draft with the changes that stand."""
    return splicing.splice(draft, [(c.first_slot // 2, c.end_slot // 2, c.text) for c in as_applied(changes)])


def as_applied(changes: Sequence[Change]) -> list[Change]:
    """Those that stand, in order. A word that two neighbouring changes both add is left in one."""
    standing = sorted((changes[index] for index in winners(changes)), key=lambda change: change.first_slot)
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
    for first_i, end_i, first_j, end_j in align(shown, typed):
        word_for_word = end_i - first_i == end_j - first_j
        ends = [(end_i - k, end_j - k) for k in reversed(range(end_i - first_i if word_for_word else 1))]
        for next_i, next_j in ends:
            if next_i in word_at:
                if shown[i:next_i] != typed[j:next_j]:
                    yield _Edit(word_at[i], word_at[next_i], offset + j, offset + next_j)
                i, j = next_i, next_j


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
    if left.end_slot // 2 != right.first_slot // 2:
        return 0
    ending, beginning = (tokens.comparable(tokens.split(change.text)) for change in (left, right))
    most = min(_surplus(left) + _surplus(right), len(ending), len(beginning), retyping.MAX_RETYPED_WORDS)
    return next((count for count in range(most, 0, -1) if ending[-count:] == beginning[:count]), 0)


def _keeping(change: Change, part: slice) -> Change:
    words, joined = tokens.split_with_joins(change.text)
    return replace(change, text=tokens.join(words[part], joined[part]))
