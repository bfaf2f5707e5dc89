"""Writing a name in place of its other spellings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dispatcher.adaptation import spelling
from dispatcher.adaptation.names.concordance import Concordance, key_of, parted
from dispatcher.adaptation.names.wording import Wording
from dispatcher.transcripts import tokens
from dispatcher.transcripts.changes import Change

SHOUTED_WORDS = 3


class Respelling(NamedTuple):
    """Of a range of the transcript's words."""

    first: int
    end: int
    key: str
    text: str


def everywhere(concordance: Concordance, spellings: Sequence[str], name: str) -> list[Respelling]:
    """In order and apart, with the places that have the name already. Of two that overlap, the longer stands."""
    taken: set[int] = set()
    found = []
    for written in sorted(spellings, key=lambda written: -written.count(" ")):
        key = key_of(written)
        for first in concordance.places(written):
            place = _at(concordance.wording, first, first + len(key.split()), key, name)
            if taken.isdisjoint(range(place.first, place.end)):
                taken.update(range(place.first, place.end))
                found.append(place)
    return sorted(found)


def as_changes(wording: Wording, places: Sequence[Respelling]) -> Iterator[Change]:
    """A place inside another change takes the rest of that change's words with it, since it will overrule it."""
    runs: list[tuple[int, int, list[Respelling]]] = []
    for place in places:
        first, end = wording.whole_changes(place.first, place.end)
        if runs and first < runs[-1][1]:
            runs[-1] = runs[-1][0], end, [*runs[-1][2], place]
        else:
            runs.append((first, end, [place]))
    for first, end, own in runs:
        words, joined = wording.words(first, end), wording.joined[first:end].tolist()
        for place in reversed(own):
            words[place.first - first : place.end - first] = [place.text]
            del joined[place.first - first + 1 : place.end - first]
        first_slot, end_slot = int(wording.slots[first, 0]), int(wording.slots[end - 1, 1])
        part = wording.parts.get(first_slot, ()) if end_slot == first_slot + 1 else ()
        yield Change(first_slot, end_slot, tokens.join(words, joined), *part)


def _at(wording: Wording, first: int, end: int, key: str, name: str) -> Respelling:
    # The other words of a longer name may stand here already.
    others = key_of(name).split()
    for count in range(1, len(others)):
        if key_of(wording.text(first - count, first)) == " ".join(others[:count]) != key:
            first -= count
            break
    for count in range(1, len(others)):
        if key_of(wording.text(end, end + count)) == " ".join(others[-count:]) != key:
            end += count
            break
    before, old, after = parted(wording.text(first, end))
    opens = not first or bool(before) or tokens.ends_sentence(wording.words(first - 1, first)[0])
    if wording.text(first - SHOUTED_WORDS, end + SHOUTED_WORDS).isupper() and len(wording) > end - first:
        name = name.upper()
    elif opens and old[:1].isupper() and name.split()[0].islower():
        name = name[0].upper() + name[1:]
    # The name's own marks, as in Yahoo! or Macy's, are not written twice.
    own = parted(name)
    after = after.removeprefix(own.after) if spelling.letters(own.after) == spelling.letters(after) else after
    return Respelling(first, end, key, before.removesuffix(own.before) + name + after)
