"""Small drafts for tests, and what must hold of every transcript."""

import json

import numpy as np

from dispatcher.transcripts.changes import in_order, overlap
from dispatcher.transcripts.reading import read


def read_one(content, filename="talk"):
    """The only recording of some text, bytes or JSON value."""
    if not isinstance(content, str | bytes):
        content = json.dumps(content, ensure_ascii=False)
    (transcript,) = read(content.encode() if isinstance(content, str) else content, filename)
    return transcript


def spoken(text, *, every=1.0, lasting=0.5):
    """A draft whose word i starts at i × `every` seconds."""
    rows = [f"talk A {i * every:.3f} {lasting} {word} 0.{i % 9 + 1}" for i, word in enumerate(text.split())]
    return read_one("\n".join(rows))


def apart(changes):
    """In order, without those that overlap an earlier one."""
    kept = []
    for change in changes:
        kept += [change] * (not any(overlap(change, other) for other in kept))
    return in_order(kept)


def timed(t):
    return list(zip(t.words, t.start.tolist(), t.end.tolist(), strict=True))


def said_by(t):
    return [t.speakers[index] if index >= 0 else None for index in t.speaker]


def assert_sound(t):
    assert all(word.split() == [word] and "\0" not in word for word in t.words)
    " ".join([t.name, *t.words, *t.speakers]).encode()
    assert np.isfinite([t.start, t.end, t.audible_start, t.audible_end]).all()
    assert (t.audible_start >= 0).all() and (t.audible_start <= t.start).all()
    assert (t.start < t.end).all() and (t.end <= t.audible_end).all()
    for speaker in set(t.speaker.tolist()):
        own = t.speaker == speaker
        assert (t.end[own][:-1] <= t.start[own][1:]).all()
    for scores in (t.confidence, t.segment_confidence):
        assert not ((scores < 0) | (scores > 1)).any()


def assert_same(a, b):
    for name, value in vars(a).items():
        np.testing.assert_equal(getattr(b, name), value, err_msg=name)
