"""Which of the believed changes stand where they overlap, and which belong together."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from msgspec.structs import replace

from dispatcher.quality import opinions, weighing
from dispatcher.quality.kinds import Kind
from dispatcher.transcripts import changes, retyping, tokens
from dispatcher.transcripts.changes import APPLIED, HELD, MACHINES, OVERRULED, Change, Nearby, Source, Way

Seen = Collection[tuple[int | None, int]]
"""The ids of an answer and of a change that was in its line."""


def settle(weighed: Sequence[Change], seen: Seen) -> list[Change]:
    """The changes with their statuses. No two that are applied overlap."""
    # Neighbouring changes of one answer are believed together, or the transcript could read as nobody typed it.
    together = runs(change for change in weighed if change.status == HELD and not change.is_accepted)
    believed = [change for run in together if _is_believed(run) for change in run]
    believed += [change for change in weighed if change.status == HELD and change.is_accepted]
    ids = {change.id for change in believed}
    near, shown = Nearby(believed), {key for _, key in seen}
    retyped = {c.id for c in believed if c.id in shown and any((o.answer_id, c.id) in seen for o in near.over(c))}
    standing: Nearby[Change] = Nearby()
    winners, outvoted = {}, set()
    for change in sorted(believed, key=lambda change: _rank(change, change.id in retyped), reverse=True):
        if rivals := list(standing.over(change)):
            if change.id not in retyped and any(_contradicts(rival, change) for rival in rivals):
                outvoted.add(change.id)
        else:
            standing.add(change)
            winners[change.id] = change
    # What a worker typed in one go does not stand in part beside what another heard instead.
    for run in runs([change for change in believed if not change.is_accepted]) if outvoted else ():
        if any(change.id in outvoted for change in run):
            for change in run:
                winners.pop(change.id, None)
    applied = {change.id: change for change in _said_once(changes.in_order(winners.values()), seen)}

    def settled(change: Change) -> Change:
        if change.id in applied:
            return replace(applied[change.id], status=APPLIED)
        lost = change.id in ids or change.misheard or any(standing.over(change))
        return replace(change, status=OVERRULED) if change.status == HELD and lost else change

    return list(map(settled, weighed))


def runs(among: Iterable[Change]) -> Iterator[list[Change]]:
    """The changes in groups that stand or fall together: those of one answer or edit, with one status, that touch.

    A corrected word takes along the case and punctuation of the word on each side of it, and no more.
    """
    for _, group in groupby(sorted(changes.in_order(among), key=_made_with), _made_with):
        own = list(group)
        has_errors = any(change.errors for change in own)
        run = own[:1]
        for left, right in pairwise(own):
            if left.end_word != right.first_word or (has_errors and not left.errors and not right.errors):
                yield run
                run = []
            run.append(right)
        yield run


def places(weighed: Iterable[Change]) -> list[list[Change]]:
    """The rival texts among some changes, for each place. Those likely to remove the most errors come first."""
    found: dict[int, list[Change]] = {}
    first: Nearby[Change] = Nearby()
    for change in sorted(map(changes.joined, runs(weighed)), key=lambda c: (-c.chance * c.errors, c.first_slot, c.id)):
        if leader := next(first.over(change), None):
            if not any(repeats(rival, change) for rival in found[leader.id]):
                found[leader.id].append(change)
        else:
            first.add(change)
            found[change.id] = [change]
    return list(found.values())


def repeats(change: Change, other: Change) -> bool:
    """Whether there is nothing to choose between two changes."""
    is_same = other.text == change.text or bool(change.errors and other.errors)
    return is_same and changes.overlap(change, other) and opinions.say_the_same(change, other)


def _is_believed(run: Sequence[Change]) -> bool:
    """By its mean odds. But a word that is clearly wrong does not get in on its neighbours' strength."""
    is_spoiled = any(change.errors and change.log_odds <= weighing.OPEN_FROM for change in run)
    return changes.joined(run).log_odds > weighing.MARGIN and not is_spoiled


def _made_with(change: Change) -> tuple[str, int, str]:
    together = change.decision if change.source == Source.REQUESTER else change.answer_id
    return change.source, together or -change.id, change.status


def _rank(change: Change, is_retyped: bool) -> tuple[object, ...]:
    """The requester's latest decision wins, then a term that a worker misspelled, then a person's words, then a
    change that nobody has seen and retyped, then a rewrite, then one made inside its own segment, then a mended
    error, then the likelier, then the newer."""
    return (
        (change.is_accepted and change.decision) or 0,
        any(opinion.agrees and opinion.way == Way.BY_EAR for opinion in change.opinions),
        change.source not in MACHINES and change.errors > 0,
        not is_retyped,
        change.kind == Kind.REWRITE,
        not change.in_context,
        change.errors > 0,
        change.log_odds,
        change.id,
    )


def _contradicts(winner: Change, loser: Change) -> bool:
    by_worker = winner.source == Source.WORKER and not winner.is_accepted
    return by_worker and bool(winner.errors and loser.errors) and not opinions.say_the_same(loser, winner)


def _said_once(standing: list[Change], seen: Seen) -> list[Change]:
    """A word that two neighbouring changes both add, each made without sight of the other, is left in one."""
    for index in range(1, len(standing)):
        left, right = standing[index - 1 : index + 1]
        if (count := _repeated(left, right)) and not _saw(left, right, seen) and not _saw(right, left, seen):
            from_right = min(count, _surplus(right))
            standing[index - 1] = _keeping(left, slice(len(tokens.split(left.text)) - count + from_right))
            standing[index] = _keeping(right, slice(from_right, None))
    return [change for change in standing if change.text or change.is_accepted or change.first_word < change.end_word]


def _saw(change: Change, other: Change, seen: Seen) -> bool:
    """Whether the author of a change had the other before them."""
    if change.source == Source.REQUESTER:
        return other.id < change.id
    return change.answer_id is not None and (
        change.answer_id == other.answer_id or (change.answer_id, other.id) in seen
    )


def _surplus(change: Change) -> int:
    """How many more words the change has than it replaces. The requester's words are never spare."""
    spare = len(tokens.split(change.text)) - (change.end_word - change.first_word)
    return 0 if change.is_accepted else max(spare, 0)


def _repeated(left: Change, right: Change) -> int:
    """How many added words end one change and also begin the next, with no draft word between the two."""
    # The parts of a gap are cut at pauses and their clips do not overlap, so what both have was said twice.
    if left.end_word != right.first_word or (left.is_part and right.is_part):
        return 0
    ending, beginning = (tokens.comparable(tokens.split(change.text)) for change in (left, right))
    most = min(_surplus(left) + _surplus(right), len(ending), len(beginning), retyping.MAX_RETYPED_WORDS)
    return next((count for count in range(most, 0, -1) if ending[-count:] == beginning[:count]), 0)


def _keeping(change: Change, part: slice) -> Change:
    return replace(change, text="".join(tokens.pieces(change.text)[part]).lstrip())
