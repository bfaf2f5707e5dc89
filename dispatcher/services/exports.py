"""What a requester takes away: transcripts, the table of changes, and a manifest for training recognisers."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import IO

import numpy as np
from pathvalidate import sanitize_filename

from dispatcher.services import believing, checked, corrections, drafts, recordings, records
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.store.tables import Project, Recording
from dispatcher.transcripts import phrases, writing
from dispatcher.transcripts.transcript import shifted

CHANGES, MANIFEST = "csv", "jsonl"
FORMATS = writing.FORMATS | {CHANGES: "text/csv", MANIFEST: "application/jsonl"}
PROJECT_FILES = {CHANGES: "changes.csv", MANIFEST: "manifest.jsonl"}
CHANGE_COLUMNS = ("recording", "start", "end", "draft", "text", "source", "worker", "status", "time")
LONGEST_PHRASE_WORDS = 60
LONGEST_STEM_BYTES = 200
# Where the list separator is a semicolon, a spreadsheet starts a new cell at each one.
FORMULA_START = re.compile(r'^(?=\s*[-=+@])|(?<=[;\t])(?="*[-=+@])')

File = tuple[str, Callable[[], str]]
"""A name, and how to make the content."""


class _Derived:
    """One export's changes, each weighed once, so that its files also agree while answers arrive."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.proposals = proposals = cache(partial(corrections.proposals, context))
        # One recording's formats follow each other.
        self.transcript = lru_cache(1)(lambda r: corrections.corrected(corrections.draft_of(context, r), proposals(r)))


def of_recording(context: Context, recording: Recording, format: str, draft: bool = False, reflow: bool = False) -> str:
    if format in PROJECT_FILES:
        return _of_many(_Derived(context), [recording], format)
    words = (corrections.draft_of if draft else corrections.transcript)(context, recording)
    return writing.write(words, format, reflow=reflow)


def of_project(context: Context, project_id: str, formats: Sequence[str], reflow: bool = False) -> list[File]:
    """A file per recording and transcript format, and one each for the changes and the manifest."""
    every = [recording for recording in recordings.every(context, project_id) if recording.has_draft]
    formats = list(dict.fromkeys(formats))
    derived = _Derived(context)

    def written(recording: Recording, format: str) -> str:
        return writing.write(derived.transcript(recording), format, reflow=reflow)

    each = [
        (f"{stem}.{format}", partial(written, recording, format))
        for recording, stem in zip(every, _distinct_stems(every), strict=True)
        for format in formats
        if format not in PROJECT_FILES
    ]
    whole = [
        (name, partial(_of_many, derived, every, format)) for format, name in PROJECT_FILES.items() if format in formats
    ]
    return [*each, *whole]


def write_zip(files: Iterable[File], target: IO[bytes]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files:
            archive.writestr(name, content())


def file_stem(name: str) -> str:
    """A name as a file can have it on any system."""
    return sanitize_filename(name, "_", max_len=LONGEST_STEM_BYTES).lstrip(".") or "_"


def spreadsheet(rows: Iterable[Sequence[object]]) -> str:
    """CSV with the byte-order mark that Excel needs to read UTF-8, in which no text can be a formula."""
    table = io.StringIO()
    csv.writer(table).writerows([_inert(cell) for cell in row] for row in rows)
    return "\ufeff" + table.getvalue()


def _inert(cell: object) -> object:
    return FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell


def _distinct_stems(every: Sequence[Recording]) -> Iterator[str]:
    used = set()
    for recording in every:
        stem = file_stem(recording.name)
        # Some file systems ignore case.
        yield f"{stem}-{recording.id}" if stem.casefold() in used else stem
        used.add(stem.casefold())


def _of_many(derived: _Derived, every: Sequence[Recording], format: str) -> str:
    if format == MANIFEST:
        lines = (phrase for recording in every for phrase in _checked_phrases(derived, recording))
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    return spreadsheet([CHANGE_COLUMNS, *(row for recording in every for row in _change_rows(derived, recording))])


def _change_rows(derived: _Derived, recording: Recording) -> Iterator[Sequence[object]]:
    for change in derived.proposals(recording):
        if change.is_suggestion:
            continue
        when = datetime.fromtimestamp(change.created_at, UTC).isoformat(timespec="seconds")
        place = (
            recording.name,
            *(round(seconds - recording.offset_seconds, 3) for seconds in (change.start, change.end)),
        )
        yield *place, change.draft_text, change.text, change.source, change.worker, change.status, when


def _checked_phrases(derived: _Derived, recording: Recording) -> Iterator[dict[str, object]]:
    """The phrases of the transcript whose every word is checked. Their times are the audio's."""
    with derived.context.read() as session:
        project = existing(session, Project, recording.project_id)
        hearing = believing.hear(session, Recording.id == recording.id, only_to_weigh=True)
        draft = drafts.load(session, recording.id)
    by_worker = records.in_force(project, list(hearing.workers.values()))
    weighed = believing.weigh(project, hearing, by_worker).get(recording.id, [])
    spans = list(checked.of(recording, hearing, by_worker, weighed).spans(draft, recording.offset_seconds))
    if not spans:
        return
    # From the very changes that were found to be checked.
    proposals = corrections.described(recording, draft, {}, weighed)
    words = corrections.corrected(corrections.draft_of(derived.context, recording), proposals)
    words = shifted(words, recording.offset_seconds)
    middle = (words.start + words.end) / 2
    by_time = np.argsort(middle, kind="stable")
    middle = middle[by_time]
    checked_by = np.full(len(words), -1)
    for index, span in enumerate(spans):
        heard = by_time[slice(*np.searchsorted(middle, (span.start, span.end)))]
        checked_by[heard[np.isin(words.speaker[heard], span.speakers)]] = index
    names = corrections.authors(hearing) | {checked.REQUESTER: checked.REQUESTER}

    # Where words are timed only by their cue, a phrase that ends inside a cue has no known end.
    same_voice = words.speaker[1:] == words.speaker[:-1]
    vague = np.pad(same_voice & (words.audible_end[:-1] > words.audible_start[1:] + 0.001), 1)
    bounds = phrases.phrase_bounds(words, LONGEST_PHRASE_WORDS)
    for first, end in pairwise(bounds[~vague[bounds]].tolist()):
        if checked_by[first:end].min() >= 0:
            offset = max(float(words.audible_start[first]), 0.0)
            yield {
                "audio": recording.audio_name or recording.name,
                "offset": round(offset, 3),
                "duration": round(float(words.audible_end[end - 1]) - offset, 3),
                "text": words.text(first, end),
                "worker": ", ".join(dict.fromkeys(names[spans[index].by] for index in checked_by[first:end])),
            }
