"""What the other people who heard a place made of a change there."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from dispatcher.quality import weighing
from dispatcher.quality.answers import Heard
from dispatcher.transcripts import normalising
from dispatcher.transcripts.changes import MACHINES, Change, Nearby, Opinion, Source, Way, overlap

SoundsLike = Callable[[str, str], bool]
"""Whether the first text is a way to misspell the second."""


def gather(
    changes: Sequence[Change], answers: Sequence[Heard], checked: bool, sounds_like: SoundsLike
) -> Iterator[tuple[Opinion, ...]]:
    """For each of a recording's changes. Where answers are not `checked`, a worker's is judged only by who saw it."""
    near, made_by, in_grey, retyped_by = Nearby(answers), defaultdict(list), defaultdict(list), defaultdict(list)
    for change in changes:
        made_by[change.answer_id].append(change)
        if change.in_context:
            in_grey[change.first_slot, change.end_slot].append(change.answer_id)
    by_id = {answer.id: answer for answer in answers}
    for answer in answers:
        for key, kept, first, _ in answer.verdicts:
            if not kept:
                # With its place, since the id of a deleted change can be given again.
                retyped_by[key, first].append(answer)

    for change in changes:
        first, end = change.first_slot, change.end_slot
        # A worker has heard the asked words. Of the grey ones, only what they changed shows an opinion.
        asked = {a.id: a for a in near.over(change) if a.first_slot <= first and end <= a.end_slot}
        asked |= {answer.id: answer for answer in retyped_by.get((change.id, first), ())}
        grey = {key: by_id[key] for key in in_grey.get((first, end), ()) if key in by_id}
        is_put_to_all = change.source in MACHINES or (change.errors and checked)
        yield tuple(
            opinion
            for answer in (asked | grey).values()
            if answer.worker_id != change.worker_id
            for opinion in [_opinion(change, answer, made_by[answer.id], checked, sounds_like)]
            if opinion.way == Way.BY_EAR or (answer.id in asked and (is_put_to_all or opinion.way == Way.GIVEN))
        )


def say_the_same(change: Change, other: Change) -> bool:
    """Whether another change has this one's words. Spacing is only style, except to a change that is nothing else."""
    if (other.first_slot, other.end_slot) != (change.first_slot, change.end_slot):
        return False
    if not change.errors:
        return normalising.said(other.text) == normalising.said(change.text)
    return other.text == change.text or not normalising.errors_between(other.text, change.text)


def _opinion(change: Change, answer: Heard, made: Sequence[Change], checked: bool, sounds_like: SoundsLike) -> Opinion:
    theirs = [other for other in made if (other.errors or not change.errors) and overlap(other, change)]
    same = any(say_the_same(change, other) for other in theirs)
    if checked and change.errors and change.source == Source.GLOSSARY and not same:
        # A worker who saw a doubtful term suggested, and typed something else, has chosen.
        binding = change.plausibility > weighing.OPEN_TO or change.created_at > answer.created_at
        place = change.first_slot, change.end_slot
        if binding and any((o.first_slot, o.end_slot) == place and sounds_like(o.text, change.text) for o in theirs):
            return Opinion(answer.worker_id, True, Way.BY_EAR)
    for key, kept, _, _ in answer.verdicts:
        if key == change.id:
            return Opinion(answer.worker_id, kept, Way.GIVEN)
    # Whoever left another change standing here has not kept the draft.
    kept_other = any(
        kept and first < change.end_slot and change.first_slot < end for _, kept, first, end in answer.verdicts
    )
    return Opinion(answer.worker_id, same if same or not (theirs or kept_other) else None)
