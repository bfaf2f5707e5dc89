"""The requester's edit of a stretch of the transcript, as its least difference from the current text."""

from collections.abc import Callable, Sequence

from dispatcher.transcripts import splicing, tokens
from dispatcher.transcripts.alignment import align
from dispatcher.transcripts.applying import apply, around
from dispatcher.transcripts.changes import Change, in_order, overlap
from dispatcher.transcripts.difference import difference, kept_with
from dispatcher.transcripts.transcript import Transcript


def changes_of(draft: Transcript, applied: Sequence[Change], edit: Change, shown: str | None = None) -> list[Change]:
    """What makes the slots of `edit` read as its text, in a transcript that has the `applied` changes.

    With `shown`, the text that the edit started from, only what differs from that is changed. So whatever else has
    been corrected there since then stays.
    """
    current = around(draft, applied, edit.first_word, edit.end_word)
    first, end = current.draft_words.start, current.draft_words.stop

    def is_outside(change: Change) -> bool:
        """Words that were added at an edge of the range, and are no part of it."""
        is_at_edge = first < end and change.first_word == change.end_word and change.first_word in (first, end)
        return is_at_edge and (shown is None or not first <= splicing.goes_with(draft, change) < end)

    there = [change for change, _, _ in current.spans if not is_outside(change)]
    taken = {change.first_slot for change, _, _ in current.spans if is_outside(change)}
    words = tokens.pieces(apply(draft, there, current.draft_words).transcript.text())
    if shown is None:
        since, until = (_words_before(draft, there, first, slot) for slot in (edit.first_slot, edit.end_slot))
        words[since:until] = tokens.pieces(edit.text)
    else:
        words = _merged(words, tokens.split(shown), tokens.pieces(edit.text))
    return kept_with(edit, difference(draft, first, end, "".join(words), there, taken=taken))


def made_to_hold(
    draft: Transcript,
    applied: Sequence[Change],
    new: Sequence[Change],
    applied_with: Callable[[list[Change]], list[Change]],
) -> list[Change]:
    """The `new` changes, and whatever else it takes for them to alter nothing but their own slots.

    Overruling a change can bring back another that it had outweighed. `applied_with` says what would then be applied.
    """
    found = list(new)
    expected = in_order([*new, *(change for change in applied if not any(overlap(change, own) for own in new))])
    while surprises := set(map(_plain, applied_with(found))) ^ set(map(_plain, expected)):
        first = min(surprises, key=lambda change: (change.first_slot, change.end_slot, change.text))
        if not (more := [change for change in confirmed(draft, expected, first) if change not in found]):
            break
        found += more
        expected = in_order(expected + [change for change in more if change not in expected])
    return in_order(found)


def _plain(change: Change) -> Change:
    return Change(change.first_slot, change.end_slot, change.text, change.start, change.end)


def confirmed(draft: Transcript, applied: Sequence[Change], edit: Change) -> list[Change]:
    """Changes that keep the slots of `edit` as they read now: each that is applied there, and the draft between."""
    found, at = [], edit.first_slot
    for change in [*(change for change in applied if overlap(change, edit)), None]:
        until = change.first_slot if change else edit.end_slot
        if at < until:
            found.append(Change(at, until, draft.text(at // 2, until // 2)))
        if change:
            found.append(change)
            at = change.end_slot
    return found


def _words_before(draft: Transcript, applied: Sequence[Change], first_word: int, slot: int) -> int:
    """How many words of the current text, from `first_word` of the draft on, stand before a slot."""
    count, at = 0, first_word
    for change in applied:
        if change.first_slot >= slot:
            break
        count += _length(draft, at, change.first_word)
        new, at = tokens.split(change.text), min(change.end_word, slot // 2)
        if change.end_slot <= slot:
            count += len(new)
            continue
        # The slot lies inside the change. Where its words are unlike the draft's, each side has its share of them.
        cut = _length(draft, change.first_word, at)
        for i, end_i, j, end_j in align(tokens.split(draft.text(change.first_word, change.end_word)), new):
            if i < cut or (i == end_i == cut and slot % 2):
                count += end_j - j if end_i <= cut else round((end_j - j) * (cut - i) / (end_i - i))
    return count + _length(draft, at, slot // 2)


def _length(draft: Transcript, first_word: int, end_word: int) -> int:
    return sum(len(tokens.split(word)) for word in draft.words[first_word:end_word])


def _merged(current: list[str], shown: list[str], typed: list[str]) -> list[str]:
    """The `current` words with what was done to make `typed` of `shown`. Both of those keep their spaces."""
    # For each boundary between shown words: where in the current ones the next begins, and where the last ends.
    begins, ends = [len(current)] * (len(shown) + 1), [0] * (len(shown) + 1)
    for i, end_i, j, end_j in align(shown, [word.strip() for word in current]):
        step = end_i - i == end_j - j
        for k in range(end_i - i):
            begins[i + k], ends[i + k + 1] = (j + k, j + k + 1) if step else (j, end_j)
    words, at = [], 0
    for i, end_i, j, end_j in align(shown, plain := [word.strip() for word in typed]):
        if shown[i:end_i] != plain[j:end_j]:
            since = begins[i] if i < end_i or not i else ends[i]
            until = ends[end_i]
            added_since = [word.strip() for word in current[ends[i] : begins[i]]]
            if i == end_i and tokens.comparable(added_since) == tokens.comparable(plain[j:end_j]):
                since, until = ends[i], begins[i]
            words += current[at:since] + typed[j:end_j]
            at = max(at, since, until)
    return words + current[at:]
