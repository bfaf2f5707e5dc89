"""The less usual ways in which recognisers' output is laid out and saved."""

import json

import pytest

from dispatcher.errors import Invalid
from dispatcher.transcripts.reading import read
from tests.dispatcher.transcripts.drafts import assert_sound, read_one, said_by, timed

HI = [("Hi", 1, 1.5), ("there.", 2, 2.5)]


def words(text, key="word", *, at=1, scale=1, **more):
    return [
        {key: word, "start": (at + i) * scale, "end": (at + i + 0.5) * scale, **more}
        for i, word in enumerate(text.split("|"))
    ]


def segment(text, items, start=0, end=9):
    return {"start": start, "end": end, "text": text, "words": items}


def utterance(text, at):
    return {"result": words(text, at=at, conf=0.5), "text": text}


def azure_fast(offset, duration):
    items = [{"text": text, offset: 1000 * start, duration: 500} for text, start, _ in HI]
    phrase = {offset: 1000, duration: 1500, "text": "Hi there.", "words": items, "speaker": 1}
    return {"combinedPhrases": [{"text": "Hi there."}], "phrases": [phrase]}


def azure_result(display, word, second):
    span = {"Offset": second * 10**7, "Duration": 5 * 10**6}
    return {**span, "NBest": [{"Display": display, "Words": [{"Word": word, **span}]}]}


AZURE_RESULTS = [azure_result("Hi", "hi", 1), azure_result("there.", "there", 2)]
GOOGLE_WORDS = [
    {"word": "hi", "startTime": "1s", "endTime": "1.5s"},
    {"word": "there", "startTime": "2s", "endTime": "2.5s"},
]
EDITOR_WORDS = [{"text": text, "start_time": start, "end_time": end} for text, start, end in HI]
LAYOUTS = {
    "Azure fast": azure_fast("offsetMilliseconds", "durationMilliseconds"),
    "Azure fast preview": azure_fast("offset", "duration"),
    "Azure SDK": AZURE_RESULTS,
    "Azure batch v2": {"AudioFileResults": [{"SegmentResults": AZURE_RESULTS}]},
    "AssemblyAI sentences": {"sentences": [segment("Hi there.", words("Hi|there.", "text", scale=1000))]},
    "AssemblyAI words": {"words": words("Hi|there.", "text", scale=1000.0)},
    "ElevenLabs editor": {"segments": [{"text": "Hi there.", "start_time": 1, "end_time": 3, "words": EDITOR_WORDS}]},
    "Google results alone": [{"alternatives": [{"transcript": "Hi there.", "words": GOOGLE_WORDS}]}],
    "bare words in segments": {"segments": [segment(" Hi there.", words("hi|there"))]},
    "named tuples": {"segments": [segment(" Hi there.", [[1, 1.5, " Hi", 0.5], [2, 2.5, " there.", 0.6]])]},
    "stable-ts 1": {"segments": [{"text": "Hi there.", "whole_word_timestamps": words("Hi|there.")}]},
    "chunks alone": [{"text": text, "timestamp": [start, end]} for text, start, end in HI],
    "Vosk strings": [json.dumps(one) for one in ({"text": ""}, utterance("Hi", 1), utterance("there.", 2))],
    "Vosk word lists": [utterance("Hi", 1)["result"], utterance("there.", 2)["result"]],
    "Vosk by number": {"0": utterance("Hi", 1), "1": utterance("there.", 2)},
    "Vosk wrapped": [{"data": utterance("Hi", 1)}, {"data": utterance("there.", 2)}],
    "Vosk with commas": '{"result" : [{"end" : 1,500000, "start" : 1,000000, "word" : "Hi"},'
    '{"conf" : 0,500000, "end" : 2,500000, "start" : 2,000000, "word" : "there."}]}',
    "beside a status": {"status": {"text": "ok"}, "data": {"segments": words("Hi|there.", "text")}},
    "twice in one wrapper": {"data": {name: words("Hi|there.", "text") for name in ("lines", "sentences")}},
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_word_is_read_once_at_its_time(name):
    assert timed(read_one(LAYOUTS[name])) == HI


def test_a_long_wrapped_stream_is_read_to_its_end():
    assert len(read_one([{"data": utterance("word", second)} for second in range(2500)])) == 2500


@pytest.mark.parametrize(
    "document",
    [
        {"a.wav": {"segments": words("a|b", "text")}, "b.wav": {"segments": words("c|d", "text")}},
        [utterance("a|b", 1), utterance("c|d", 1)],
    ],
)
def test_documents_of_several_recordings_are_neither_dropped_nor_mixed(document):
    assert [t.text() for t in read(json.dumps(document).encode(), "all")] == ["a b", "c d"]


def test_a_speaker_saved_as_a_decimal_is_the_same_speaker():
    segments = words("a", "text", speaker=1) + words("b", "text", at=2, speaker=1.0)
    assert read_one({"segments": segments}).speakers == ["1"]


def test_text_alone_is_refused_for_having_no_times():
    with pytest.raises(Invalid, match="no times"):
        read_one({"text": "Hi there.", "usage": {"seconds": 3}})


def test_whisperx_keeps_a_first_segment_that_it_could_not_align():
    aligned = words("Hi|there.")
    segments = [segment("2020.", [], 0, 1), segment("Hi there.", aligned, 1, 3)]
    assert read_one({"segments": segments, "word_segments": aligned}).text() == "2020. Hi there."


@pytest.mark.parametrize("nested", [False, True])
def test_a_word_that_only_the_text_has_is_kept(nested):
    document = segment("It cost 25 dollars.", words("It|cost|dollars"))
    t = read_one({"segments": [document]} if nested else document)
    assert timed(t)[1:] == [("cost", 2, 2.5), ("25", 2.5, 3), ("dollars.", 3, 3.5)]
    assert_sound(t)


def test_a_word_timed_in_one_segment_and_written_in_the_next_is_not_doubled():
    segments = [segment("a", words("a|b"), 0, 3), segment("b c", words("c", at=3), 3, 4)]
    assert read_one({"segments": segments}).text() == "a b c"


def test_transformers_times_that_restart_keep_the_order_and_the_speakers():
    spans = {"a": [0, 10], "b": [10, 28], "c": [0, 5], "d": [5, None]}
    chunks = [{"text": text, "timestamp": span} for text, span in spans.items()]
    t = read_one({"chunks": chunks, "speakers": [{**chunk, "speaker": "S0"} for chunk in chunks]})
    assert (t.text(), t.start.tolist(), t.speakers) == ("a b c d", [0, 10, 28, 33], ["S0"])


def test_the_tokens_of_whisper_cpps_server_become_words():
    pieces = [" Ин|ст|и|тут| ра", "бо|та|ет|.", "Да|."]
    segments = [segment(own.replace("|", ""), words(own, at=9 * i, t_dtw=-1)) for i, own in enumerate(pieces)]
    assert read_one({"segments": segments}).words == ["Институт", "работает.", "Да."]


def test_whisper_cpps_mark_for_silence_is_not_a_word():
    spoken = [{"offsets": {"from": 0, "to": 900}, "text": text} for text in (" Hi there.", " [BLANK_AUDIO]")]
    assert read_one({"transcription": spoken}).text() == "Hi there."


def test_rev_ai_has_spaces_only_where_it_wrote_them():
    elements = [
        {"type": "text", "value": value, "ts": i, "end_ts": i + 1}
        if value.isalpha()
        else {"type": "punct", "value": value}
        for i, value in enumerate(["A", " ", '"', "co", "-", "op", '."'])
    ]
    assert read_one({"monologues": [{"elements": [*elements, {"type": "unknown"}]}]}).text() == 'A "co-op."'


def test_speechmatics_punctuation_attaches_where_it_says():
    parts = [("A", None), ('"', "next"), ("co", None), ("-", "both"), ("op", None), ('"', "previous")]
    results = [
        {"start_time": i, "end_time": i + 1, "alternatives": [{"content": content}]}
        | ({"type": "punctuation", "attaches_to": side} if side else {"type": "word"})
        for i, (content, side) in enumerate(parts)
    ]
    assert read_one({"format": "2.9", "results": results}).text() == 'A "co-op"'


def test_elevenlabs_speakers_are_kept_in_camel_case():
    items = words("Hi", "text", type="word", speakerId="a") + words("Ho", "text", at=2, type="word", speakerId="b")
    assert said_by(read_one({"words": items})) == ["a", "b"]


def test_an_elevenlabs_item_of_an_unknown_type_is_kept():
    items = words("Hi", "text", type="word") + words("there.", "text", at=2, type="Word")
    assert timed(read_one({"words": items})) == HI
