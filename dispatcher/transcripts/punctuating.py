"""Some recognisers time bare words, and put case, punctuation and spacing only in the running text."""

from collections import defaultdict

from dispatcher.transcripts import tokens, values
from dispatcher.transcripts.alignment import align
from dispatcher.transcripts.raw import Item, Passage

_MAX_EDGE_WORDS = 3


def follow_texts(passages: list[Passage]) -> None:
    """Give passages the spelling, and any missing words, of their texts where their items differ."""
    both = [passage for passage in passages if passage.items and isinstance(passage.text, str)]
    spoken = ["".join([str(item[0]) for item in passage.items]).strip() for passage in both]
    # A word may be timed in one passage and written in the next, so only the whole can be compared.
    differs = "".join(spoken).replace(" ", "") != "".join([own.text for own in both]).replace(" ", "")
    for passage, run in zip(both, spoken, strict=True):
        if run == passage.text.strip():
            passage.pieces = True
        elif tokens.has_unspaced(passage.text) or (differs and run.replace(" ", "") != passage.text.replace(" ", "")):
            passage.items, passage.pieces = as_written(passage.items, passage.text, restore=differs), True


def as_written(items: list[Item], text: str, *, restore: bool = False) -> list[Item]:
    """The items spelled as in the text wherever the two agree, and carrying their own spaces.

    With `restore`, words that only the text has become items without times. A long run of them at either
    end does not: the list of words was cut, and nothing says when the rest was said.
    """
    spoken: list[str] = []
    owners: list[int] = []
    for index, item_text in enumerate(values.texts([item[0] for item in items])):
        words = tokens.split(item_text)
        spoken += words
        owners += [index] * len(words)
    written = tokens.pieces(text)
    joins = tokens.usual_joins(spoken)
    spelled = [word if tight else " " + word for word, tight in zip(spoken, joins, strict=True)]
    missing: dict[int, str] = defaultdict(str)
    for first, end, first_written, end_written in align(spoken, [piece.lstrip() for piece in written]):
        stretch = "".join(written[first_written:end_written])
        keys = tokens.comparable(spoken[first:end])
        if "".join(keys) == tokens.comparable([stretch])[0]:
            if keys:
                spelled[first:end] = _cut(stretch, keys)
            elif first:
                spelled[first - 1] += stretch
        elif not keys:
            if restore and (0 < first < len(spoken) or end_written - first_written <= _MAX_EDGE_WORDS):
                missing[owners[first - 1] + 1 if first else 0] += stretch
        elif spoken[end - 1][-1] not in tokens.CLOSING_MARKS and not tokens.is_title(stretch.split(" ")[-1]):
            # "twenty five" for "25." keeps its own words and gains the full stop.
            spelled[end - 1] += stretch[len(stretch.rstrip(tokens.CLOSING_MARKS)) :].lstrip("%")
    texts = [""] * len(items)
    for owner, piece in zip(owners, spelled, strict=True):
        texts[owner] += piece
    result: list[Item] = []
    for index in range(len(items) + 1):
        if index in missing:
            result.append((missing[index], None, None, None, None))
        if index < len(items):
            result.append((texts[index], *items[index][1:]))
    return result


def _cut(stretch: str, keys: list[str]) -> list[str]:
    """A stretch such as "well-known" in one piece per key, each with that key's letters."""
    if len(keys) == 1:
        return [stretch]
    lengths = [len(key) for key in tokens.comparable(list(stretch))]
    pieces = []
    first = end = 0
    for key in keys[:-1]:
        letters = 0
        while end < len(stretch) and (letters < len(key) or not (lengths[end] or stretch[end].isspace())):
            letters += lengths[end]
            end += 1
        pieces.append(stretch[first:end])
        first = end
    return [*pieces, stretch[first:]]
