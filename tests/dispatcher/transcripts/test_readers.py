"""Each recogniser's layout and its traps, on documents written for these tests."""

import json
import math

import numpy as np
import pytest

from dispatcher.transcripts.reading import read
from tests.dispatcher.transcripts.drafts import read_one, said_by, timed

HELLO = [("Hello,", 1.0, 1.5), ("world.", 2.0, 2.5)]


def words(text_key, confidence_key, *, space="", scale=1, start="start", end="end", **more):
    return [
        {text_key: space + text, start: round(a * scale, 3), end: round(b * scale, 3), confidence_key: p, **more}
        for (text, a, b), p in zip(HELLO, (0.9, 0.4), strict=True)
    ]


def aws_word(text, start, end, confidence="0.9"):
    best = {"content": text, "confidence": confidence}
    return {"type": "pronunciation", "start_time": str(start), "end_time": str(end), "alternatives": [best]}


def aws_mark(text):
    return {"type": "punctuation", "alternatives": [{"content": text, "confidence": "0.0"}]}


def speechmatics(kind, text, start, end, confidence=1.0):
    best = {"content": text, "confidence": confidence, "speaker": "UU"}
    return {"type": kind, "start_time": start, "end_time": end, "alternatives": [best]}


def google(words, **result):
    return {"alternatives": [{"transcript": "", "confidence": 0.8, "words": words}], **result}


def azure_phrase(channel, display, *spoken):
    items = [{"word": w, "offset": f"PT{a}S", "duration": "PT0.5S", "confidence": p} for w, a, p in spoken]
    return {"channel": channel, "nBest": [{"display": display, "confidence": 0.7, "words": items}]}


AZURE_HELLO = ("Hello, world.", ("hello", 1, 0.9), ("world", 2, 0.4))
LAYOUTS = {
    "whisper": {"segments": [{"words": words("word", "probability", space=" ")}]},
    "bare segments": [{"start": 1, "end": 3, "words": words("word", "probability", space=" ")}],
    "whisperx": {"segments": [{"words": words("word", "score")}], "word_segments": words("word", "score")},
    "whisper-timestamped": {"segments": [{"words": [{"text": "[*]"}, *words("text", "confidence")]}]},
    "vosk": {"result": words("word", "conf"), "text": "hello world"},
    "vosk command line": {"monologues": [{"speaker": {"id": "unknown"}, "terms": words("text", "confidence")}]},
    "aws": {
        "results": {
            "items": [aws_word("Hello", 1, 1.5), aws_mark(","), aws_word("world", 2, 2.5, "0.4"), aws_mark(".")]
        }
    },
    "google for python": {"results": [google(words("word", "confidence", start="start_time", end="end_time"))]},
    "azure": {"recognizedPhrases": [azure_phrase(0, *AZURE_HELLO)]},
    "azure, mono as stereo": {"recognizedPhrases": [azure_phrase(c, *AZURE_HELLO) for c in (0, 1)]},
    "deepgram": {"results": {"channels": [{"alternatives": [{"words": words("punctuated_word", "confidence")}]}]}},
    "deepgram stream": [
        {"is_final": final, "channel": {"alternatives": [{"words": words("word", "confidence")}]}}
        for final in (False, True)
    ],
    "assemblyai": {"audio_url": None, "words": words("text", "confidence", scale=1000)},
    "rev": {"monologues": [{"elements": words("value", "confidence", start="ts", end="end_ts")}]},
    "speechmatics": {
        "format": "2.9",
        "results": [
            speechmatics("word", "Hello", 1, 1.5, 0.9),
            speechmatics("punctuation", ",", 1.5, 1.5),
            {"type": "speaker_change"},
            speechmatics("word", "world", 2, 2.5, 0.4),
            speechmatics("punctuation", ".", 2.5, 2.9),
        ],
    },
    "earmark": {"name": "talk", "words": words("text", "confidence")},
    "wrapped": {"status": "ok", "data": {"output": {"segments": [{"words": words("word", "score")}]}}},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_words(layout):
    t = read_one(LAYOUTS[layout], "folder/talk.txt")
    assert (t.name, timed(t), t.confidence.tolist()) == ("talk", HELLO, [0.9, 0.4])
    assert said_by(t) == [None, None]


def test_whisper_pieces_become_one_word_as_doubtful_as_its_worst_piece():
    pieces = [(" l", 0.9), ("'eau", 0.3), (" est", 0.8)]
    items = [{"word": w, "start": i, "end": i + 1, "probability": p} for i, (w, p) in enumerate(pieces)]
    t = read_one({"segments": [{"words": items}]})
    assert (timed(t), t.confidence.tolist()) == ([("l'eau", 0, 2), ("est", 2, 3)], [0.3, 0.8])


def test_whisper_without_words_gives_segment_scores_and_audible_spans():
    t = read_one({"segments": [{"start": 4, "end": 6, "text": " One two", "avg_logprob": -0.5}]})
    assert timed(t) == [("One", 4, 5), ("two", 5, 6)]
    assert (t.audible_start.tolist(), t.audible_end.tolist()) == ([4, 4], [6, 6])
    assert np.isnan(t.confidence).all()
    assert t.segment_confidence == pytest.approx(math.exp(-0.5))


def test_transformers_chunks_may_lack_their_last_end():
    t = read_one({"chunks": [{"timestamp": [0, 1], "text": " One"}, {"timestamp": [1, None], "text": " two"}]})
    assert (t.words, t.start.tolist()) == (["One", "two"], [0, 1])


def test_whisperx_letters_take_their_spacing_from_the_segment():
    letters = [{"word": letter, "start": i, "end": i + 1, "score": 0.5} for i, letter in enumerate("これはAIです")]
    t = read_one({"segments": [{"text": "これはAIです", "words": letters}]})
    assert (t.text(), t.words[3]) == ("これはAIです", "AI")


def test_openai_words_take_punctuation_from_the_text_and_scores_from_the_segments():
    bare = ["It's", "well", "known", "3", "5", "times"]
    t = read_one(
        {
            "text": "It's well-known: 3.5 times!",
            "words": [{"word": word, "start": i, "end": i + 1} for i, word in enumerate(bare)],
            "segments": [{"start": 0, "avg_logprob": -1}, {"start": 3, "avg_logprob": -2}],
        }
    )
    assert timed(t) == [("It's", 0, 1), ("well-known:", 1, 3), ("3.5", 3, 5), ("times!", 5, 6)]
    assert np.log(t.segment_confidence) == pytest.approx([-1, -1, -2, -2])


def test_whisper_cpp_characters_cut_between_tokens_are_joined():
    def token(text, start):
        return b'{"text": "%s", "offsets": {"from": %d, "to": %d}, "p": 0.5}' % (text, start, start + 100)

    cut = "語".encode()
    tokens = [token(b"[_BEG_]", 0), token("日本".encode(), 0), token(cut[:2], 100), token(cut[2:], 200)]
    data = b'{"transcription": [{"offsets": {"from": 0, "to": 300}, "tokens": [%s]}]}' % b",".join(tokens)
    assert timed(read_one(data)) == [("日本", 0, 0.1), ("語", 0.1, 0.3)]


def test_whisper_cpp_with_one_token_per_segment_joins_words():
    texts = ["", " Ear", "mark", " works", "."]
    segments = [{"offsets": {"from": i * 100, "to": i * 100 + 100}, "text": text} for i, text in enumerate(texts)]
    assert timed(read_one({"transcription": segments})) == [("Earmark", 0.1, 0.3), ("works.", 0.3, 0.4)]


@pytest.mark.parametrize("layout", ["list", "lines", "printed after a log"])
def test_vosk_utterances_make_one_recording(layout):
    utterances = [{"text": ""}, {"partial": "hel"}, *({"result": [word]} for word in words("word", "conf"))]
    text = {
        "list": json.dumps(utterances),
        "lines": "\n".join(map(json.dumps, utterances)),
        "printed after a log": "LOG (VoskAPI) ready\n" + "".join(json.dumps(u, indent=2) for u in utterances),
    }[layout]
    assert timed(read_one(text)) == HELLO


def test_vosk_n_best_reads_only_the_best():
    alternatives = [{"confidence": 230.1, "result": words("word", "unused")}, {"result": [{"word": "no"}]}]
    assert timed(read_one({"alternatives": alternatives})) == HELLO


def test_aws_speakers_are_matched_by_time():
    turns = [{"start_time": "1", "speaker_label": "spk_0"}, {"start_time": "2", "speaker_label": "spk_1"}]
    t = read_one({"results": LAYOUTS["aws"]["results"] | {"speaker_labels": {"segments": turns}}})
    assert (t.text(), said_by(t)) == ("Hello, world.", ["spk_0", "spk_1"])


def test_googles_repeated_last_result_adds_speakers_and_no_words():
    def word(text, second, **more):
        times = {"startTime": {"seconds": str(second)}, "endTime": {"seconds": second, "nanos": 500_000_000}}
        return {"word": text, **times, **more}

    again = [word("Hello,", 1, speakerTag=1), word("world.", 2, speakerTag=2)]
    t = read_one({"response": {"results": [google([word("Hello,", 1)]), google([word("world.", 2)]), google(again)]}})
    assert (timed(t), said_by(t)) == (HELLO, ["1", "2"])


def test_a_google_batch_gives_a_recording_per_file_and_keeps_addresses_out():
    file = {"transcript": {"results": [google([{"word": "今日|キョウ", "endOffset": "0.5s"}])]}}
    document = {"results": {f"gs://secret/{name}.wav?sig=secret": file for name in "ab"}}
    found = read(json.dumps(document).encode(), "batch.json")
    assert [(t.name, timed(t)) for t in found] == [(name, [("今日", 0, 0.5)]) for name in "ab"]


def test_azure_display_words_are_read_when_there_are_no_others():
    shown = [{"displayText": w, "offsetInTicks": a * 1e7, "durationInTicks": 5e6} for w, a, _ in HELLO]
    assert timed(read_one({"recognizedPhrases": [{"nBest": [{"displayWords": shown}]}]})) == HELLO


def test_two_channels_are_two_speakers():
    t = read_one({"recognizedPhrases": [azure_phrase(0, *AZURE_HELLO), azure_phrase(1, "Hi.", ("hi", 0, 1))]})
    assert (t.text(), said_by(t)) == ("Hi. Hello, world.", ["Channel 1", "Channel 0", "Channel 0"])


def test_speechmatics_v1_keeps_a_full_stop_with_the_speaker_before_it():
    rows = [("Yes", "1.0", "1.0"), (".", "2.0", "0"), ("No", "2.0", "0.5")]
    t = read_one(
        {
            "speakers": [{"name": "F1", "time": "1.0"}, {"name": "M1", "time": "2.0"}],
            "words": [{"name": name, "time": time, "duration": length} for name, time, length in rows],
        }
    )
    assert (timed(t), said_by(t)) == ([("Yes.", 1, 2), ("No", 2, 2.5)], ["F1", "M1"])


def test_elevenlabs_skips_sounds_and_reads_log_probabilities():
    hello, world = words("text", "unused", type="word")
    items = [hello | {"logprob": 0}, {"text": "(laughs)", "type": "audio_event"}, world | {"logprob": -1}]
    t = read_one({"transcripts": [{"channel_index": 0, "words": items}]})
    assert timed(t) == HELLO
    assert t.confidence == pytest.approx([1, math.exp(-1)])


def test_ctm_holds_several_recordings_and_alternations():
    rows = [";; comment", "a 1 2 1 two", "a 1 1 1 one", "b 1 * * <ALT_BEGIN>", "b 1 1 1 first"]
    rows += ["b 1 * * <ALT>", "b 1 1 1 second", "b 1 * * <ALT_END>", "b 1 3 1 last NA lex Ann"]
    a, b = read("\n".join(rows).encode(), "x")
    assert (a.name, a.text(), b.name, b.text(), said_by(b)[1]) == ("a", "one two", "b", "first last", "Ann")
