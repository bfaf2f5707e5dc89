import json
from dataclasses import replace

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dispatcher.errors import Invalid
from dispatcher.transcripts.applying import apply_changes
from dispatcher.transcripts.changes import Change
from dispatcher.transcripts.codec import pack, unpack
from dispatcher.transcripts.reading import read
from dispatcher.transcripts.writing import FORMATS, write, write_many
from tests.dispatcher.transcripts.drafts import assert_same, read_one, spoken, timed

TWO_RECORDINGS = b"a A 0 1 one\nb A 0 1 two\n"

TEXTS = st.text("ab.,é猫はก้ ", max_size=12)
SEGMENTS = st.fixed_dictionaries(
    {
        "text": TEXTS,
        "start": st.floats(0, 50),
        "end": st.floats(0, 50),
        "avg_logprob": st.floats(-2, -0.1),
        "speaker": st.sampled_from([None, "Ann", "Bo Li"]),
    }
)
DRAFTS = st.lists(SEGMENTS, max_size=5).map(
    lambda segments: read_one({"language": "xx", "segments": [{"text": "go", "start": 0, "end": 1}, *segments]})
)


def test_json_has_null_for_what_is_missing():
    word = {"text": "hi", "start": 1.0, "end": 2.0, "confidence": None, "speaker": None}
    t = read_one({"words": [{"word": "hi", "start": 1, "end": 2}]})
    assert json.loads(write(t, "json")) == {"name": "talk", "words": [word]}


@given(DRAFTS)
def test_json_round_trips(t):
    assert_same(t, read_one(write(t, "json")))


@given(DRAFTS)
def test_the_storage_format_round_trips(t):
    assert_same(t, unpack(pack(t)))


def test_cues_survive_storage_and_json():
    text = "1\n00:00:01,000 --> 00:00:02,000\n<i>Hello\nthere</i>\n\n"
    t = read_one(text)
    assert write(unpack(pack(t)), "srt") == write(read_one(write(t, "json")), "srt") == text


def test_storage_tolerates_fields_that_come_and_go():
    t = spoken("a b")
    stored = msgspec.msgpack.decode(pack(t))
    del stored["arrays"]["cue"]
    stored["later"] = 1
    stored["arrays"]["later"] = stored["arrays"]["start"]
    assert_same(t, unpack(msgspec.msgpack.encode(stored)))


def test_ctm_round_trips_even_with_spaces_in_names():
    t = replace(spoken("one two"), name="my talk", speakers=["Ann Lee"])
    assert write(t, "ctm") == "my_talk Ann_Lee 0.000 0.500 one 0.1\nmy_talk Ann_Lee 1.000 0.500 two 0.2\n"
    assert timed(read_one(write(t, "ctm"))) == timed(t)


def test_txt_has_paragraphs_and_speakers():
    t = read_one("t 1 0 1 Hi.\nt 1 5 1 Anyone\nt 1 9 1 there?\nt 2 10 1 Yes.")
    assert write(t, "txt") == "Speaker 1: Hi.\n\nAnyone there?\n\nSpeaker 2: Yes.\n"
    assert write(spoken("One voice."), "txt") == "One voice.\n"


def test_a_transcript_with_no_words_left_can_be_written_and_stored():
    t = unpack(pack(apply_changes(spoken("um"), [Change(1, 2, "")])))
    expected = ['{"name":"talk","words":[]}\n', "", "", "WEBVTT\n\n", ""]
    assert [write(t, format) for format in FORMATS] == expected


def test_several_recordings_share_a_document():
    both = read(TWO_RECORDINGS, "x")
    assert write_many(both, "txt") == "# a\n\none\n\n# b\n\ntwo\n"
    for format in ("json", "ctm"):
        back = read(write_many(both, format).encode(), "x")
        assert [(t.name, t.words) for t in back] == [("a", ["one"]), ("b", ["two"])]


def test_subtitles_of_several_recordings_and_unknown_formats_are_refused():
    with pytest.raises(Invalid, match=r"--recording \(a, b\)"):
        write_many(read(TWO_RECORDINGS, "x"), "srt")
    with pytest.raises(Invalid, match="unknown format 'doc'"):
        write(spoken("a"), "doc")
