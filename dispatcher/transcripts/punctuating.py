"""Some recognisers time bare words, and put case, punctuation and spacing only in the running text."""

from dispatcher.transcripts import tokens, values
from dispatcher.transcripts.alignment import align
from dispatcher.transcripts.raw import Item


def as_written(items: list[Item], text: str) -> list[Item]:
    """The items spelled as in the text wherever the two agree, and carrying their own spaces."""
    spoken: list[str] = []
    owners: list[int] = []
    for index, item_text in enumerate(values.texts([item[0] for item in items])):
        words = tokens.split(item_text)
        spoken += words
        owners += [index] * len(words)
    written = tokens.pieces(text)
    joins = tokens.usual_joins(spoken)
    spelled = [word if tight else " " + word for word, tight in zip(spoken, joins, strict=True)]
    for first, end, first_written, end_written in align(spoken, [piece.lstrip() for piece in written]):
        stretch = "".join(written[first_written:end_written])
        keys = tokens.comparable(spoken[first:end])
        if "".join(keys) == tokens.comparable([stretch])[0]:
            if keys:
                spelled[first:end] = _cut(stretch, keys)
            elif first:
                spelled[first - 1] += stretch
        elif keys and spoken[end - 1][-1] not in tokens.CLOSING_MARKS:
            # "twenty five" for "25." keeps its own words and gains the full stop.
            spelled[end - 1] += stretch[len(stretch.rstrip(tokens.CLOSING_MARKS)) :].lstrip("%")
    texts = [""] * len(items)
    for owner, piece in zip(owners, spelled, strict=True):
        texts[owner] += piece
    return [(text, *item[1:]) for text, item in zip(texts, items, strict=True)]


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
