"""Which files of an upload are drafts and audio, which go together, and how equal names are told apart.

It goes by paths alone. A path has forward slashes, and a file that came by itself has no folder.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from dispatcher.audio import AUDIO_SUFFIXES

# Best first: Whisper saves one transcript in several of these, and only its JSON has scores.
DRAFT_SUFFIXES = (".json", ".jsonl", ".ctm", ".vtt", ".srt")
EXACT, BY_FILE, BY_PREFIX = 3, 2, 1


class File(NamedTuple):
    folder: str
    name: str

    @classmethod
    def at(cls, path: str) -> "File":
        folder, _, name = path.rpartition("/")
        return cls(folder, name)

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}" if self.folder else self.name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def key(self) -> str:
        """Files with the same key are named alike."""
        return folded(self.stem)

    @property
    def folders(self) -> tuple[str, ...]:
        return tuple(filter(None, self.folder.split("/")))

    def is_beside(self, other: "File") -> bool:
        """week1 is taken for term/week1, since a folder may be sent by itself once and inside its parent later."""
        short, long = sorted((self.folder, other.folder), key=len)
        return short == long or (bool(short) and long.endswith(f"/{short}"))


class Sorted(NamedTuple):
    drafts: list[File]
    audio: list[File]
    skipped: dict[File, str]
    """With the reason for each."""


class Target(NamedTuple):
    """A draft or a recording that audio could go to."""

    file: File
    name: str
    least_fit: int = BY_PREFIX
    is_elsewhere_too: bool = True
    """Whether audio from another folder may go to it."""


class Pairs(NamedTuple):
    partners: dict[int, int]
    """The index of each audio file's target."""
    refusals: dict[int, str]
    """Why an audio file that is named like a target is not given to it."""


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def sort_out(files: Iterable[File], picked: Collection[File] = ()) -> Sorted:
    """A file of an unknown kind is tried as a draft if it was `picked` by itself, and is not named after a draft."""
    ordered = sorted(set(files), key=_natural_order)
    best = {_subject(file): file for suffix in DRAFT_SUFFIXES[::-1] for file in ordered if file.suffix == suffix}
    found = Sorted([], [], {})
    for file in ordered:
        used, is_side_file = best.get(_subject(file)), _subject(File(file.folder, file.stem)) in best
        if file.suffix in AUDIO_SUFFIXES:
            found.audio.append(file)
        elif used and used.suffix != file.suffix:
            found.skipped[file] = f"{used.name} is used instead"
        elif used or (file in picked and not is_side_file):
            found.drafts.append(file)
        else:
            found.skipped[file] = "neither a draft nor audio"
    return found


def pair(audio: Sequence[File], targets: Sequence[Target]) -> Pairs:
    """The best pairs are made first, and each file is in one pair. Where two are equally good, neither is made."""
    found, taken = Pairs({}, {}), set[int]()
    for _, level in sorted(_possible_pairs(audio, targets).items(), reverse=True):
        wanted, suitors = defaultdict(list), defaultdict(list)
        for one, target in level:
            if one not in found.partners and one not in found.refusals and target not in taken:
                wanted[one].append(target)
                suitors[target].append(one)
        taken.update(suitors)
        for one, (target, *others) in wanted.items():
            first, *rivals = (audio[index] for index in suitors[target])
            if others:
                names = " and ".join(_shown([targets[index].file for index in (target, others[0])]))
                found.refusals[one] = f"{names} could each be the draft"
            elif rival := next((r for r in rivals if (r.folder, r.key) != (first.folder, first.key)), None):
                names = " and ".join(_shown([first, rival]))
                found.refusals[one] = f"{names} could each be the audio of {targets[target].file.name}"
            elif one == suitors[target][0]:
                found.partners[one] = target
            else:
                found.refusals[one] = f"{first.name} is used instead"
    return found


def prefixes(files: Collection[File]) -> dict[File, str]:
    """For files that are named alike, as much of the end of each one's folder as tells it from the others."""
    places = {(file.key, file.folders) for file in files}
    tails = Counter((key, folders[depth:]) for key, folders in places for depth in range(len(folders) + 1))
    found = {}
    for file in files:
        own = (file.folders[depth:] for depth in range(len(file.folders), -1, -1))
        tail = next((tail for tail in own if tails[file.key, tail] == 1), file.folders)
        found[file] = "".join(f"{folder}/" for folder in tail)
    return found


def _possible_pairs(
    audio: Sequence[File], targets: Sequence[Target]
) -> dict[tuple[bool, int, int], list[tuple[int, int]]]:
    """By merit: being in one folder, then the names' fit, then the names of folders that the paths share."""
    by_start, found = defaultdict(list), defaultdict(list)
    for index, target in enumerate(targets):
        entry = index, target, folded(target.name), folded(target.file.name), set(target.file.folders)
        for start in {name.partition(".")[0] for name in entry[2:4]}:
            by_start[start].append(entry)
    for one, file in enumerate(audio):
        stem, whole, folders = file.key, folded(file.name), set(file.folders)
        for index, target, name, file_name, its_folders in by_start[stem.partition(".")[0]]:
            fit, is_beside = _fit(stem, whole, name, file_name), file.is_beside(target.file)
            is_apart = folders and its_folders and not is_beside
            if fit >= target.least_fit and (target.is_elsewhere_too or not is_apart):
                found[is_beside, fit, len(folders & its_folders)].append((one, index))
    return found


def _fit(audio_stem: str, audio_name: str, name: str, draft_name: str) -> int:
    """A draft or a recording is often named with more suffixes than its audio: talk.mp3.json, talk.en.vtt."""
    if name in (audio_stem, audio_name):
        return EXACT
    if draft_name.rpartition(".")[0] == audio_stem:
        return BY_FILE
    return BY_PREFIX * (name.startswith(f"{audio_stem}.") or draft_name.startswith(f"{audio_stem}."))


def _subject(file: File) -> tuple[str, str]:
    """The same for talk.srt and talk.mp3.json."""
    inner = File(file.folder, file.stem)
    return file.folder, inner.stem if inner.suffix in AUDIO_SUFFIXES else file.stem


def _shown(files: Sequence[File]) -> list[str]:
    before = prefixes(files)
    return [before[file] + file.name for file in files]


def _natural_order(file: File) -> tuple[list[str], File]:
    """talk2 comes before talk10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", folded(file.path))], file
