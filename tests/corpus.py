"""The public recordings, split once: priors and settings come from one half, and figures from the other."""

import csv
import json
from collections import defaultdict

import numpy as np
import pysubs2
import wordfreq

from dispatcher.simulation.reference import Reference
from dispatcher.transcripts import reading
from tests.servers import SHARED_DATA

TUNING, HELD_OUT = 0, 1


def paths(source, half):
    """Every other call or reader, so that no voice is in both halves."""
    found = sorted(path for path in (SHARED_DATA / source).iterdir() if path.suffix in (".ctm", ".json"))
    # Turbo's drafts are of some of the recordings in the folder that they are named after.
    everybody = (SHARED_DATA / source.removesuffix("-turbo")).glob("*.ref.txt") if "turbo" in source else found
    voices = sorted({path.name.partition(".")[0].partition("-")[0] for path in everybody})
    return [path for path in found if voices.index(path.stem.partition("-")[0]) % 2 == half]


def as_it_is(content):
    return content


def as_subtitles(content):
    return pysubs2.load_from_whisper(json.loads(content)).to_string("srt").encode()


def without_words(content):
    """Whisper's default output."""
    return json.dumps({"segments": [segment | {"words": None} for segment in json.loads(content)["segments"]]}).encode()


def without_scores(content):
    """Word times alone, as OpenAI's service gives them."""
    words = [word | {"probability": 1} for segment in json.loads(content)["segments"] for word in segment["words"]]
    return json.dumps({"segments": [{"start": 0, "end": words[-1]["end"], "text": "", "words": words}]}).encode()


def references(source, half, reduced=as_it_is, words=None):
    """Whole recordings, until there are at least so many words."""
    found = []
    for path in paths(source, half):
        if words is None or sum(len(truth.draft) for truth in found) < words:
            [draft] = reading.read(reduced(path.read_bytes()), path.name)
            audio = SHARED_DATA / source.partition("-")[0] / f"{path.stem}.opus"
            text = (SHARED_DATA / source.removesuffix("-turbo") / f"{path.stem}.ref.txt").read_text()
            found.append(Reference.of(draft, text, audio if audio.exists() else None))
    return found


def other_draft(source, name):
    """Another recogniser's draft of the same recording, if that source has one."""
    found = [path for path in (SHARED_DATA / source).glob(f"{name}.*") if path.suffix in (".ctm", ".json")]
    return reading.read(found[0].read_bytes(), found[0].name)[0] if found else None


def earnings_glossary():
    return (SHARED_DATA / "earnings-glossary.txt").read_text()


def rare_words(truth, below_zipf=3.0):
    return sorted({word for word in truth.words if wordfreq.zipf_frequency(word, "en") < below_zipf})


def chapter_glossary(truth, references, below_zipf=3.0, own=True):
    """A chapter's rare words and as many from other books: an optimistic stand-in for slides.

    Without `own` they all come from other books, like another lecture's slides.
    """
    mine, reader = rare_words(truth, below_zipf), truth.draft.name.partition("-")[0]
    others = [other for other in references if other.draft.name.partition("-")[0] != reader]
    theirs = sorted({word for other in others for word in rare_words(other, below_zipf)} - set(mine))
    strangers = np.random.default_rng(len(mine)).permutation(theirs)[: len(mine) * (1 if own else 2)]
    return "\n".join(sorted([*mine * own, *strangers]))


def as_the_crowd_heard(references):
    """Seven versions of each audiobook: for each utterance, what one of seven real people typed."""
    typed = defaultdict(lambda: defaultdict(list))
    with (SHARED_DATA / "audiobooks-crowd-answers.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            typed[row["utterance"].rpartition("-")[0]][row["utterance"]].append(row["text"])

    def version(draft, person):
        texts = (answers[person % len(answers)] for _, answers in sorted(typed[draft.name].items()))
        return Reference.of(draft, " ".join(texts))

    return [{truth.draft.name: version(truth.draft, person) for truth in references} for person in range(7)]
