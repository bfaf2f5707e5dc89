"""Where the requester has left a name out, no machine may put it in."""

from collections import defaultdict
from collections.abc import Sequence

from dispatcher.adaptation.names.concordance import key_of
from dispatcher.services.opinions import AnyRow
from dispatcher.store.tables import MACHINES


def among(changes: Sequence[AnyRow]) -> set[int]:
    """Of a recording's changes, the ids of those that are refused, and of the rows that only say so."""
    refusing = [change for change in changes if change.name_id and change.undone]
    by_slot = defaultdict(set)
    for change in refusing:
        for slot in range(change.first_slot, change.end_slot):
            by_slot[slot].add(_words(change.text))
    return {change.id for change in refusing if change.withdrawn} | {
        change.id
        for change in (changes if refusing else ())
        if change.source in MACHINES and not change.approved
        for slot in range(change.first_slot, change.end_slot)
        if any(name in _words(change.text) for name in by_slot.get(slot, ()))
    }


def _words(text: str) -> str:
    return f" {' '.join(map(key_of, text.split()))} "
