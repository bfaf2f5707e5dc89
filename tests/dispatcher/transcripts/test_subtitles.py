"""Reading and writing SRT and WebVTT."""

import shutil
import subprocess
from itertools import pairwise

import pysubs2
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from dispatcher.transcripts import layout, tokens
from dispatcher.transcripts.applying import apply_changes
from dispatcher.transcripts.changes import Change
from dispatcher.transcripts.codec import pack, unpack
from dispatcher.transcripts.writing import write
from tests.dispatcher.transcripts.drafts import read_one, said_by, spoken, timed

SRT = """1
00:00:01,000 --> 00:00:03,500
[Ann]: <i>We left at
nine,</i> I think.

2
00:00:10,000 --> 00:00:12,000 X1:10 X2:90 Y1:5 Y2:20
{\\an8}Fish & chips in C:\\New

"""
VTT = """WEBVTT

00:00:01.000 --> 00:00:03.500 align:start
<v Ann>Fish &amp; chips?
<v Bo>Yes.

"""
ROLLING = """WEBVTT
Kind: captions
Language: en

00:00:00.000 --> 00:00:01.990 align:start position:0%
\x20
no<00:00:00.500><c> way</c>

00:00:01.990 --> 00:00:02.000 align:start position:0%
no way
\x20

00:00:02.000 --> 00:00:04.000 align:start position:0%
no way
no<00:00:03.000><c> way</c>
"""
TYPED = "<b>bold</b> a --> b &amp; {\\an8} \\N 00:00:01,000"


def srt(*cues):
    return "".join(f"{i}\n00:00:{a:02},000 --> 00:00:{b:02},000\n{text}\n\n" for i, (a, b, text) in enumerate(cues, 1))


def lines(t, format="srt", **options):
    return [cue.markup for cue in read_one(write(t, format, **options)).cues]


def test_tags_and_labels_are_not_words():
    assert read_one(SRT).text() == "We left at nine, I think. Fish & chips in C:\\New"
    assert (read_one(VTT).text(), said_by(read_one(VTT))) == ("Fish & chips? Yes.", ["Ann"] * 3 + ["Bo"])


def test_notes_identifiers_and_loose_times_are_understood():
    t = read_one("WEBVTT\n\nintro\n0.500 --> 1:02\nthe year\n1984\n\nNOTE not\nsaid\n\n7\n1:01:03,5-->1:01:04\n42")
    assert (t.text(), [(cue.start, cue.end) for cue in t.cues]) == ("the year 1984 42", [(0.5, 62), (3663.5, 3664)])


def test_names_are_speakers_only_when_they_label_the_file():
    meeting = read_one(srt((0, 1, "Ann Lee: Hi"), (1, 2, "Bo: Hey"), (2, 3, "Ann Lee: So")))
    assert (meeting.text(), meeting.speakers) == ("Hi Hey So", ["Ann Lee", "Bo"])
    assert read_one(srt((0, 1, "Remember: go"), (1, 2, "now"))).text() == "Remember: go now"


def test_rolling_captions_give_each_word_once_at_its_time():
    t = read_one(ROLLING)
    assert (t.text(), t.start.tolist(), t.language) == ("no way no way", [0, 0.5, 2, 3], "en")
    assert lines(t) == ["no way", "no way"]


def test_highlighted_words_are_read_once():
    assert timed(read_one(srt((0, 1, "<u>go</u> on"), (1, 2, "go <u>on</u>")))) == [("go", 0, 1), ("on", 1, 2)]


def test_a_line_that_is_really_said_twice_stays():
    assert read_one(srt((0, 1, "No."), (1, 2, "No."), (2, 3, "No.\nStop."))).text() == "No. No. No. Stop."


def test_line_and_cue_breaks_add_no_spaces_to_japanese():
    assert read_one(srt((0, 1, "今日は\n晴れ。"), (1, 2, "明日も"))).text() == "今日は晴れ。明日も"


@pytest.mark.parametrize(("text", "format"), [(SRT, "srt"), (VTT, "vtt")])
def test_untouched_subtitles_come_out_as_they_went_in(text, format):
    assert write(read_one(text), format) == text


def test_a_corrected_cue_keeps_its_times_tags_and_line_break():
    t = apply_changes(read_one(SRT), [Change(1, 2, "They all"), Change(7, 8, "ten,")])
    assert write(t, "srt") == SRT.replace("We", "They all").replace("nine", "ten")


def test_an_emptied_cue_goes_and_a_missed_phrase_gets_its_own():
    draft = read_one(srt((0, 1, "One."), (8, 9, "Two."), (9, 10, "Three.")))
    t = apply_changes(draft, [Change(2, 3, "And then we waited."), Change(5, 6, "")])
    assert write(t, "srt") == srt((0, 1, "One."), (1, 3, "And then we waited."), (8, 9, "Two."))


def test_the_other_format_keeps_only_the_tags_that_it_knows():
    assert lines(read_one(SRT), "vtt") == ["[Ann]: <i>We left at\nnine,</i> I think.", "Fish &amp; chips in C:\\New"]
    assert lines(read_one(VTT), "srt") == ["[Ann]: Fish & chips?\n[Bo]: Yes."]


def test_a_reflow_replaces_the_drafts_cues():
    assert lines(read_one(srt((0, 1, "We left"), (1, 2, "at nine."))), reflow=True) == ["We left at nine."]


def test_a_label_holds_until_the_next_and_survives_a_reflow():
    t = read_one(srt((0, 1, "[Ann]: We left"), (1, 2, "at nine."), (2, 3, "[Bo]: No.")))
    assert said_by(t) == ["Ann"] * 4 + ["Bo"]
    assert lines(t, reflow=True) == ["[Ann]: We left at nine.", "[Bo]: No."]


ANNOTATED = """WEBVTT - Lunch
X-TIMESTAMP-MAP=LOCAL:00:00:00.000,MPEGTS:900000

NOTE by Ann

intro
00:00:01.000 --> 00:00:02.000 align:start
<c.loud>Fish</c>

NOTE check
this one

2
00:00:03.000 --> 00:00:04.000
chips

"""


def test_a_webvtt_file_keeps_its_header_comments_and_identifiers():
    t = read_one(ANNOTATED)
    assert t.words == ["Fish", "chips"]
    assert write(unpack(pack(t)), "vtt") == write(read_one(write(t, "json")), "vtt") == ANNOTATED
    assert write(t, "srt") == srt((1, 2, "Fish"), (3, 4, "chips"))
    assert write(apply_changes(t, [Change(1, 2, "")]), "vtt").startswith(ANNOTATED.partition("intro")[0])


def test_no_break_spaces_do_not_turn_comments_or_times_into_speech():
    assert read_one(ANNOTATED.replace(" ", "\xa0")).words == ["Fish", "chips"]


def test_what_whisper_prints_is_read_without_its_other_messages():
    t = read_one("Detecting language\n[00:00.000 --> 00:02.000]  Hi\n[00:02.000 --> 00:04.000]  Bye\ntotal 3 s")
    assert timed(t) == [("Hi", 0, 2), ("Bye", 2, 4)]


@pytest.mark.parametrize(
    ("text", "second_line"),
    [
        ("昨日の会議で新型のスーパーコンピューターを見た", "スーパー"),
        ("วันนี้อากาศดีมากพวกเราจึงชวนกันออกไปเดินเล่นที่สวนสาธารณะใกล้บ้านของฉัน", "ไป"),
    ],
)
def test_lines_of_unspaced_scripts_break_where_the_letters_show_an_edge(text, second_line):
    words, joined = tokens.split_with_joins(text)
    assert "".join(words[layout.line_break(words, joined) :]).startswith(second_line)


def test_new_cues_break_at_sentences_and_lines_at_commas():
    t = spoken("It rained all week. When it finally stopped, we walked down to the harbour.", every=0.4)
    assert lines(t) == ["It rained all week.", "When it finally stopped,\nwe walked down to the harbour."]


def test_new_cues_break_at_pauses_and_name_speakers_in_vtt():
    t = read_one("t 1 0 1 so\nt 1 3 1 then\nt 2 4 1 yes")
    assert lines(t, "vtt") == ["<v Speaker 1>so", "<v Speaker 1>then", "<v Speaker 2>yes"]


@pytest.mark.parametrize("format", ["srt", "vtt"])
@pytest.mark.parametrize("draft", [SRT, "t A 0 5 one\nt A 6 1 two"])
def test_typed_markup_stays_text(format, draft):
    t = apply_changes(read_one(draft), [Change(1, 2, TYPED)])
    written = write(t, format)
    assert "<b>" not in written
    assert written.count("-->") == len(read_one(written).cues)
    assert read_one(written).words == t.words


WORD = st.sampled_from(["a", "word,", "Stop.", "1984", "<i>", "-->", "extraordinarily", "日本語", "?!"])
ROWS = st.lists(st.tuples(st.sampled_from("AAAB"), st.floats(0, 20), st.floats(0, 2), WORD), min_size=1, max_size=80)


@given(ROWS, st.sampled_from(["srt", "vtt"]))
def test_new_cues_fit_never_overlap_and_hold_every_word(rows, format):
    t = read_one("".join(f"t {who} {start:.2f} {length:.2f} {word}\n" for who, start, length, word in rows))
    # A line that is shown again for an instant cannot be told from a rolling caption, and is read once.
    written = pysubs2.SSAFile.from_string(write(t, "srt"))
    assume(
        not any(b.duration <= 50 and set(a.text.split("\\N")) & set(b.text.split("\\N")) for a, b in pairwise(written))
    )
    back = read_one(write(t, format))
    assert sorted("".join(back.words)) == sorted("".join(t.words))
    assert all(cue.start < cue.end for cue in back.cues)
    assert all(a.end <= b.start for a, b in pairwise(back.cues))
    for cue in lines(t):
        shown = cue.replace("\u2060", "").split("\n")
        assert len(shown) <= 2
        assert all(layout.width(line) <= 42 or line in t.words for line in shown)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_ffmpeg_reads_every_cue_and_takes_typed_markup_for_text(format, tmp_path):
    t = spoken("Say <b>this</b> --> now. 日本語 です。 The year 1984", every=0.5)
    path = tmp_path / f"talk.{format}"
    path.write_text(write(t, format), encoding="utf-8")
    done = subprocess.run(["ffmpeg", "-v", "warning", "-i", path, "-f", "ass", "-"], capture_output=True, check=True)
    events = [line.split(",", 9) for line in done.stdout.decode().splitlines() if line.startswith("Dialogue:")]
    assert done.stderr == b""
    assert [(event[1], event[9].replace("\u2060", "")) for event in events] == [
        ("0:00:00.00", "Say <b>this</b> --> now."),
        ("0:00:02.00", "日本語です。"),
        ("0:00:03.00", "The year 1984"),
    ]


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
def test_ffmpeg_reads_the_kept_cues_of_a_file_that_had_styles():
    styled = ANNOTATED.replace("intro", "STYLE\n::cue { color: red }\n\nREGION\nid:top\n\nintro")
    done = subprocess.run(
        ["ffmpeg", "-v", "warning", "-f", "webvtt", "-i", "-", "-f", "srt", "-"],
        input=write(read_one(styled), "vtt").encode(),
        capture_output=True,
        check=True,
    )
    assert read_one(done.stdout).words == ["Fish", "chips"]


def test_a_cue_that_ends_in_a_number_keeps_it_where_cues_have_no_identifiers():
    cues = "00:00.000 --> 00:01.000\n1984\n\n00:05.000 --> 00:06.000\nthen\n1985\n\n00:07.000 --> 00:08.000\nend\n"
    assert read_one(f"WEBVTT\n\n{cues}").words == ["1984", "then", "1985", "end"]
