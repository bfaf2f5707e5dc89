"""Making one line of an answer that came as `text`, `before` and `after`.

Clips are padded, so a worker who has only the segment's own words in a box often types the words around them too.
"""

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from dispatcher.transcripts import tokens

MAX_RETYPED_WORDS = 30
_MIN_SIMILARITY = 90


def as_line(shown: tuple[str, str, str], before: str | None, text: str, after: str | None) -> str:
    """`shown` has the same three parts. Context that is not given stays as it was shown."""
    if all(part is not None and not part.strip() for part in (before, after)):
        # The client sends every field, blank where nothing was corrected.
        before = after = None
    # A side that is given had its own box, so the text is taken as it is there.
    grey = [old if new is None else "" for old, new in ((shown[0], before), (shown[2], after))]
    own = _own_words(*map(tokens.split, (text, shown[1], *grey)))
    return f"{before or grey[0]} {''.join(tokens.pieces(text)[own])} {after or grey[1]}"


def _own_words(typed: list[str], shown: list[str], before: list[str], after: list[str]) -> slice:
    """The part of an answer that is about its segment.

    Words at an edge that repeat the context are left out when the rest is then closer to what was shown.
    So a repetition that the draft has stays, and so does one word that replaces the segment's edge word.
    """
    typed, shown, before, after = map(tokens.comparable, (typed, shown, before, after))

    heads, tails = _echoes(typed, before), _echoes(typed[::-1], after[::-1])

    def cost(cut: tuple[int, int]) -> tuple[int, ...]:
        rest = typed[cut[0] : len(typed) - cut[1]]
        distance = Levenshtein.distance(rest, shown)
        if len(heads) > 1 and len(tails) > 1:
            # This worker types the context on both sides, so only a similar word is taken for a correction.
            return distance, Levenshtein.distance("".join(rest), "".join(shown)), -sum(cut)
        # At equal distance one repeated word is a correction, but a repeated phrase is the context.
        return distance, 1 if sum(cut) == 1 else -sum(cut)

    cuts = [(head, tail) for head in heads for tail in tails if head + tail <= len(typed)]
    head, tail = min(cuts, key=cost) if len(cuts) > 1 else cuts[0]
    return slice(head, len(typed) - tail)


def _echoes(typed: list[str], context: list[str]) -> list[int]:
    """Each number of first typed words that repeats the end of the context, but for a slip in a phrase."""
    counts = [0]
    for count in range(1, min(len(typed), len(context), MAX_RETYPED_WORDS) + 1):
        again, grey = "".join(typed[:count]), "".join(context[-count:])
        near = count > 1 and typed[count - 1] == context[-1] and fuzz.ratio(again, grey) >= _MIN_SIMILARITY
        if again and (again == grey or near):
            counts.append(count)
    return counts
