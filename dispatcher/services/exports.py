"""What a requester takes away: transcripts, the table of changes, and a manifest for training recognisers."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import IO, NamedTuple

import numpy as np
from pathvalidate import sanitize_filename

from dispatcher.quality.trust import Record
from dispatcher.services import change_sets, checked, corrections, drafts, recordings, records, withholding
from dispatcher.services.access import existing
from dispatcher.services.change_sets import ChangeSet
from dispatcher.services.context import Context
from dispatcher.store.tables import Project, Recording
from dispatcher.transcripts import applying, changes, phrases, redacting, writing
from dispatcher.transcripts.changes import Change
from dispatcher.transcripts.transcript import Transcript, shifted

CHANGES, MANIFEST = "csv", "jsonl"
FORMATS = writing.FORMATS | {CHANGES: "text/csv", MANIFEST: "application/jsonl"}
TRANSCRIPTS = list(writing.FORMATS)
"""What a zip holds by default. The other two name workers, and the changes have every word that was replaced."""
PROJECT_FILES = {CHANGES: "changes.csv", MANIFEST: "manifest.jsonl"}
CHANGE_COLUMNS = ("recording", "start", "end", "draft", "text", "source", "worker", "status", "time")
LONGEST_PHRASE_WORDS = 60
LONGEST_STEM_BYTES = 200
# Where the list separator is a semicolon, a spreadsheet starts a new cell at each one.
FORMULA_START = re.compile(r'^(?=\s*[-=+@])|(?<=[;\t])(?="*[-=+@])')

File = tuple[str, Callable[[], str]]
"""A name, and how to make the content."""


class _Weighed(NamedTuple):
    change_set: ChangeSet
    by_worker: Mapping[str, Record]
    changes: list[Change]


class _Export:
    """Each recording's changes are weighed once, so that one export's files agree while answers arrive."""

    def __init__(self, context: Context, include_withheld: bool) -> None:
        self.context, self.include_withheld = context, include_withheld
        self.weighed = cache(self._weighed)
        # One recording's formats follow each other.
        self.transcript = lru_cache(1)(self._transcript)

    def hidden(self, recording: Recording) -> redacting.Ranges:
        return [] if self.include_withheld else withholding.on_own_clock(recording)

    def corrected(self, recording: Recording, as_draft: bool = False) -> tuple[Transcript, applying.Corrected]:
        draft = corrections.draft_of(self.context, recording)
        return draft, applying.apply(draft, [] if as_draft else changes.applied(self.weighed(recording).changes))

    def _transcript(self, recording: Recording, as_draft: bool = False) -> Transcript:
        return redacting.redacted(self.hidden(recording), *self.corrected(recording, as_draft))

    def _weighed(self, recording: Recording) -> _Weighed:
        with self.context.read() as session:
            project = existing(session, Project, recording.project_id)
            found = change_sets.load(session, Recording.id == recording.id)
        by_worker = records.in_force(project, list(found.workers.values()))
        return _Weighed(found, by_worker, change_sets.weigh(project, found, by_worker).get(recording.id, []))


def of_recording(
    context: Context,
    recording: Recording,
    format: str,
    draft: bool = False,
    reflow: bool = False,
    include_withheld: bool = False,
) -> str:
    export = _Export(context, include_withheld)
    if format in PROJECT_FILES:
        return _of_many(export, [recording], format)
    return writing.write(export.transcript(recording, draft), format, reflow=reflow)


def of_project(
    context: Context, project_id: str, formats: Sequence[str], reflow: bool = False, include_withheld: bool = False
) -> list[File]:
    """A file per recording and transcript format, and one each for the changes and the manifest."""
    every = [recording for recording in recordings.every(context, project_id) if recording.has_draft]
    formats = list(dict.fromkeys(formats))
    export = _Export(context, include_withheld)

    def written(recording: Recording, format: str) -> str:
        return writing.write(export.transcript(recording), format, reflow=reflow)

    each = [
        (f"{stem}.{format}", partial(written, recording, format))
        for recording, stem in zip(every, _distinct_stems(every), strict=True)
        for format in formats
        if format not in PROJECT_FILES
    ]
    whole = [
        (name, partial(_of_many, export, every, format)) for format, name in PROJECT_FILES.items() if format in formats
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


def _of_many(export: _Export, every: Sequence[Recording], format: str) -> str:
    if format == MANIFEST:
        lines = (phrase for recording in every for phrase in _checked_phrases(export, recording))
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    return spreadsheet([CHANGE_COLUMNS, *(row for recording in every for row in _change_rows(export, recording))])


def _change_rows(export: _Export, recording: Recording) -> Iterator[Sequence[object]]:
    with export.context.read() as session:
        draft = drafts.load(session, recording.id)
    weighed, hidden = export.weighed(recording), export.hidden(recording)
    for change in corrections.listed(recording, draft, weighed.changes, weighed.change_set.authors):
        if change.is_suggestion:
            continue
        when = datetime.fromtimestamp(change.created_at, UTC).isoformat(timespec="seconds")
        start, end = (round(at - recording.offset_seconds, 3) for at in (change.audio_start, change.audio_end))
        texts = [change.draft_text, change.text]
        if hidden and withholding.hides(recording, draft, change):
            texts = [redacting.marker(hidden, start, end)] * 2
        yield recording.name, start, end, *texts, change.source, change.worker, change.status, when


def _checked_phrases(export: _Export, recording: Recording) -> Iterator[dict[str, object]]:
    """The phrases of the transcript whose every word is checked. Their times are the audio's.

    A phrase with withheld speech is left out, since a line says where in the audio its words are to be heard.
    """
    with export.context.read() as session:
        draft = drafts.load(session, recording.id)
    weighed = export.weighed(recording)
    spans = list(checked.of(recording, *weighed).spans(draft, recording.offset_seconds))
    if not spans:
        return
    own_draft, corrected = export.corrected(recording)
    words = shifted(corrected.transcript, recording.offset_seconds)
    middle = (words.start + words.end) / 2
    by_time = np.argsort(middle, kind="stable")
    middle = middle[by_time]
    checked_by = np.full(len(words), -1)
    for index, span in enumerate(spans):
        heard = by_time[slice(*np.searchsorted(middle, (span.start, span.end)))]
        checked_by[heard[np.isin(words.speaker[heard], span.speakers)]] = index
    checked_by[redacting.hidden_in(export.hidden(recording), own_draft, corrected)] = -1
    names = weighed.change_set.authors | {checked.REQUESTER: checked.REQUESTER}

    # Where words are timed only by their cue, a phrase that ends inside a cue has no known end.
    same_voice = words.speaker[1:] == words.speaker[:-1]
    vague = np.pad(same_voice & (words.audible_end[:-1] > words.audible_start[1:] + 0.001), 1)
    bounds = phrases.phrase_bounds(words, LONGEST_PHRASE_WORDS)
    for first, end in pairwise(bounds[~vague[bounds]].tolist()):
        offset, until = max(float(words.audible_start[first]), 0.0), float(words.audible_end[end - 1])
        if checked_by[first:end].min() >= 0 and (export.include_withheld or not recording.withholds(offset, until)):
            yield {
                "audio": recording.audio_name or recording.name,
                "offset": round(offset, 3),
                "duration": round(until - offset, 3),
                "text": words.text(first, end),
                "worker": ", ".join(dict.fromkeys(names[spans[index].by] for index in checked_by[first:end])),
            }
