"""Files as people save them, and files that cannot be read."""

import copy
import csv
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dispatcher.errors import Invalid, TooLarge
from dispatcher.transcripts import reading, tokens, writing
from dispatcher.transcripts.reading import read
from tests.dispatcher.transcripts.drafts import assert_same, assert_sound, read_one
from tests.dispatcher.transcripts.test_readers import LAYOUTS

SENTENCE = "Schöne Grüße aus München, für alle Gäste"
ROWS = [(word, i + 0.25) for i, word in enumerate(SENTENCE.split())]
FILES = {
    "ctm": "".join(f"talk A {start} 0.5 {word} 0.{len(word)}\n" for word, start in ROWS),
    "srt": f"1\n00:00:01,000 --> 00:00:04,500\n{SENTENCE}\n\n2\n00:00:05,000 --> 00:00:06,000\nim\n1984\n",
    "vtt": f"WEBVTT\n\n00:01.000 --> 00:04.500\n{SENTENCE}\n\n00:05.000 --> 00:06.000\nim Jahr\n1984\n",
    "json": json.dumps({"segments": [{"start": 1, "end": 4.5, "text": SENTENCE}]}, indent=1, ensure_ascii=False),
}
SAVED = {
    "utf-8 with a BOM": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a BOM": lambda text: text.encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n\n" + text.replace("\n", "\n\n"),
    "stray spaces": lambda text: " " + text.replace("\n", " \t\n "),
    "a title": lambda text: "Interview with Ann, part 2\n\n" + text,
}


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "we met Señor Muñoz at the office that day " + "and then we went on to talk of other things " * 9),
        ("cp1252", "the paper by Møller is the one that I mean"),
        ("cp1252", "il a dit que ce film est très bien et que nous devons le voir"),
        ("cp1250", "powiedział że będzie już późno więc się spieszyła"),
        ("cp1251", "он сказал что будет уже поздно"),
    ],
)
def test_a_few_accents_among_many_digits_are_read_in_their_code_page(encoding, words):
    lines = "".join(f"talk A {index / 2:.2f} 0.30 {word} 0.9\n" for index, word in enumerate(words.split()))
    assert read_one(lines.encode(encoding)).words == words.split()


def refusal(content, kind=Invalid):
    with pytest.raises(kind) as caught:
        read_one(content, "uploads/talk.dat")
    return str(caught.value)


@pytest.mark.parametrize("format", FILES)
@pytest.mark.parametrize("way", SAVED)
def test_the_way_a_file_was_saved_changes_nothing(format, way):
    assert_same(read_one(FILES[format]), read_one(SAVED[way](FILES[format])))


def test_ctm_may_have_tabs_decimal_commas_and_column_names():
    typed = "file channel start duration word score\n" + FILES["ctm"].replace(" ", "\t").replace(".", ",")
    assert_same(read_one(FILES["ctm"]), read_one(typed))


def whisper_word(**fields):
    return {"segments": [{"words": [{"word": " hi", "start": 1, "end": 2} | fields]}]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        (bytes(range(256)) * 4, "it is not text"),
        ("\nDear all,\nthanks", "line 2: unknown format, beginning 'Dear all,'"),
        ({"colour": 1}, "its keys are 'colour'"),
        ({"segments": []}, "it holds no words"),
        ("WEBVTT\n", "it holds no words"),
        ({"text": "only text"}, "its words have no times"),
        ('{"segments": [\n{"text": "hel', "line 2, column 10: the JSON is cut short"),
        ('{"segments": [1 2]}', "line 1, column 17: not valid JSON"),
        ('{"segments": []}\nDone.', "line 2, column 1: not valid JSON"),
        ({"segments": [{"text": "a"}, {"words": [7]}]}, "at segments[1].words[0]: 7 does not belong there"),
        ({"results": {"items": [{"type": "word"}]}}, "at results.items[0]: 'alternatives' is missing"),
        (whisper_word(start="soon"), "word 1 (' hi'): 'soon' is not a number"),
        (whisper_word(start=-30), "word 1 (' hi'): the time -30 s is not between 0 and 1,000 hours"),
        (whisper_word(end=float("inf")), "the time inf s"),
        (whisper_word(word=None), "word 1: its text is missing"),
        ("a A 1.0 0.5 one\na A 2.0", "line 2, read as CTM: 3 of the 5 columns"),
        ("a A 1.0 x one\na A 2.0 1 two", "line 1, read as CTM: 'x' is not a number"),
        ("a A nan 0.5 one", "line 1, read as CTM: start 'nan'"),
        ("a A 1.0 -0.5 one", "duration '-0.5' must be seconds"),
        (FILES["srt"] + "\n3\n00:00:07,000 --> 00:0x", "line 11: the times"),
        (FILES["srt"] + "\n3\n00:00:0", "line 11: the file is cut short"),
    ],
)
def test_a_refusal_names_the_file_the_place_and_the_cause(content, message):
    assert refusal(content).startswith("talk.dat: ")
    assert message in refusal(content)


def test_limits_are_refused_as_too_large(monkeypatch):
    assert "100 levels" in refusal("[" * 100_000, TooLarge)
    assert "1,000 characters" in refusal(whisper_word(word="a" * 1001), TooLarge)
    assert "1,000 speakers" in refusal("".join(f"a {i} 1 1 hi\n" for i in range(1001)), TooLarge)
    monkeypatch.setattr(reading, "MAX_DRAFT_BYTES", 2**20)
    assert "larger than 1 MiB" in refusal(" " * (2**20 + 1), TooLarge)


def test_brackets_in_speech_are_not_nesting():
    assert read_one(whisper_word(word='\\"' + "[" * 200)).words == ['\\"' + "[" * 200]


def test_characters_that_cannot_be_stored_are_removed():
    assert read_one(json.dumps(whisper_word(word=" a\0b\ud800"))).words == ["ab\ufffd"]


def read_or_refuse(data):
    try:
        found = read(data, "talk")
    except Invalid as error:
        assert len(str(error).encode().splitlines()) == 1
        return
    for t in found:
        assert_sound(t)
        for format in writing.FORMATS:
            writing.write(t, format).encode()


ODD_VALUES = [None, True, -1, 0, 1e308, 10**400, float("nan"), float("inf"), "", " ", "1,5", "\ud800\0", "語 ,"]


@settings(max_examples=400)
@given(st.sampled_from(list(LAYOUTS.values())), st.sampled_from([*ODD_VALUES, [], [[]], {}, [{}]]), st.randoms())
def test_any_wrong_value_is_read_or_refused(document, value, rng):
    document = node = copy.deepcopy(document)
    while True:
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (isinstance(node[key], dict | list) and node[key] and rng.random() < 0.9):
            break
        node = node[key]
    node[key] = value
    read_or_refuse(json.dumps(document).encode())


@settings(max_examples=300)
@given(st.sampled_from(list(FILES.values())), st.integers(0, 200), st.integers(0, 20), st.binary(max_size=4))
def test_any_damaged_bytes_are_read_or_refused(text, at, lost, noise):
    read_or_refuse(text.encode()[:at] + noise + text.encode()[at + lost :])


# The manifest counts items: pieces of one word (l'eau, co-founder), and Google's repeated last result.
OWN_COUNTS = {
    "whisper-words/gossos-ca.json": 62,
    "stable-ts/vietnamese-aligned.json": 318,
    "google/v1-operation-it.json": 114,
    "revai/lecture.json": 403,
}


def test_the_public_samples_match_their_manifest_and_survive_a_round_trip(shared_data):
    folder = shared_data / "formats"
    for row in csv.DictReader((folder / "MANIFEST.tsv").read_text("utf-8").splitlines(), delimiter="\t"):
        path = row["path"]
        found = read((folder / path).read_bytes(), path)
        keys = [key for t in found for key in tokens.comparable(t.words) if key]
        assert keys[0] == tokens.comparable([row["first_word"]])[0], path
        assert not row["words"] or len(keys) == OWN_COUNTS.get(path, int(row["words"])), path
        assert max(t.end.max() for t in found) == pytest.approx(float(row["last_end_seconds"]), abs=0.2), path
        assert row["has_confidence"] == "yes" or np.isnan(found[0].confidence).all(), path
        for t in found:
            assert_sound(t)
            assert_same(t, read_one(writing.write(t, "json")))
