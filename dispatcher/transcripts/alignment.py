"""Which words of two texts are the same words."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz.distance import LCSseq

from dispatcher.transcripts import tokens

_MAX_EXACT_WORDS = 4000
_ANCHOR_WORDS = 4

Block = tuple[int, int, int, int]


def align(old: list[str], new: list[str]) -> list[Block]:
    """Both texts cut into blocks (old_first, old_end, new_first, new_end) that correspond, in order.

    A block is one word that both have, ignoring case and punctuation, or a whole stretch where they differ.
    """
    blocks = []
    i = j = 0
    for next_i, next_j in [*_matches(_keys(old), _keys(new)), (len(old), len(new))]:
        if (i, j) != (next_i, next_j):
            blocks.append((i, next_i, j, next_j))
        i, j = next_i + 1, next_j + 1
        blocks.append((next_i, i, next_j, j))
    return blocks[:-1]


def longest_rising(values: Sequence[float]) -> list[int]:
    """The indices of a longest subsequence that never falls (patience sorting)."""
    tails: list[float] = []
    piles = []
    for value in values:
        pile = bisect_right(tails, value)
        tails[pile : pile + 1] = [value]
        piles.append(pile)
    kept: list[int] = []
    for index in reversed(range(len(values))):
        if piles[index] == len(tails) - 1 - len(kept):
            kept.append(index)
    return kept[::-1]


def _keys(words: list[str]) -> list[str]:
    return [key or word for key, word in zip(tokens.comparable(words), words, strict=True)]


def _matches(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """A longest common subsequence: exact for short texts, and piece by piece for long ones."""
    anchors = _anchors(old, new) if max(len(old), len(new)) > _MAX_EXACT_WORDS else []
    for (i, j), (end_i, end_j) in pairwise([(0, 0), *anchors, (len(old), len(new))]):
        while i < end_i and j < end_j:
            stop_i, stop_j = min(i + _MAX_EXACT_WORDS, end_i), min(j + _MAX_EXACT_WORDS, end_j)
            blocks = LCSseq.editops(old[i:stop_i], new[j:stop_j]).as_matching_blocks()
            pairs = [(i + b.a + k, j + b.b + k) for b in blocks for k in range(b.size)]
            if (stop_i, stop_j) != (end_i, end_j) and len(pairs) > _MAX_EXACT_WORDS // 10:
                # The window cut the texts at unrelated places, so only its first half is to be trusted.
                pairs = pairs[: len(pairs) // 2]
                stop_i, stop_j = pairs[-1][0] + 1, pairs[-1][1] + 1
            yield from pairs
            i, j = stop_i, stop_j


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Places, in order, where both texts have a phrase that neither has anywhere else."""
    in_new = _unique_phrases(new)
    shared = [(i, in_new[phrase]) for phrase, i in _unique_phrases(old).items() if phrase in in_new]
    rising = [shared[k] for k in longest_rising([j for _, j in shared])]
    # One in fifty is enough, with those on both sides of a long passage that only one text has.
    kept = set(rising[::50])
    for (i, j), (next_i, next_j) in pairwise(rising):
        if max(next_i - i, next_j - j) > 50:
            kept |= {(i, j), (next_i, next_j)}
    return sorted(kept)


def _unique_phrases(keys: list[str]) -> dict[str, int]:
    phrases = [" ".join(keys[i : i + _ANCHOR_WORDS]) for i in range(len(keys))]
    counts = Counter(phrases)
    return {phrase: i for i, phrase in enumerate(phrases) if counts[phrase] == 1}
