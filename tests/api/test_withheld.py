"""Promise 10: withheld speech is in no download unless the requester asks for it."""

import pytest

from dispatcher.services.exports import FORMATS
from tests.cast import one_database
from tests.scenes import Scene

pytestmark = one_database
SUBTITLES = b"""WEBVTT

00:00.000 --> 00:02.400
good morning to you all here

NOTE she names her secret

00:04.400 --> 00:06.000
<v Secretary><i>my secret number is</i>

NOTE that number was private

00:08.000 --> 00:09.600
and now to work
"""
DRAFTS = [
    "good morning to you all here | my secret number is | and now to work",
    {"draft": SUBTITLES, "filename": "talk.vtt"},
]


@pytest.mark.parametrize("draft", DRAFTS, ids=["words", "subtitles"])
def test_speech_that_is_withheld_after_the_work_is_a_marker_in_every_download(owner, context, draft):
    scene = Scene(owner, context, draft)
    worker = scene.join("ann")
    for segment in scene.lease(worker):
        scene.answer(worker, segment, *("number", "hidden digit") if "number" in segment["text"] else ("", ""))
    scene.give_back(worker)
    scene.set(withheld=[[4.2, 6.5]])

    every = f"format={','.join(FORMATS)}"
    files = scene.zipped(every) | {"draft": scene.download("version=draft").text}
    files |= {format: scene.download(f"format={format}&reflow=true").text for format in FORMATS}
    for name, text in files.items():
        assert not any(word in text for word in ("ecret", "number", "digit")), name
        assert name.endswith("jsonl") or ("[withheld" in text and "0:00:04-0:00:07]" in text), name
        assert name.endswith("csv") or "morning" in text, name
    assert (
        " ".join(files["talk.txt"].split()) == "good morning to you all here [withheld 0:00:04-0:00:07] and now to work"
    )
    assert "digit" in scene.text()
    assert all("digit" in text for text in scene.zipped(f"{every}&include_withheld=true").values())


@pytest.mark.parametrize("draft", DRAFTS, ids=["words", "subtitles"])
def test_the_default_zip_names_no_worker_and_no_replaced_word(owner, context, draft):
    scene = Scene(owner, context, draft)
    worker = scene.join("worker-4711")
    scene.answer(worker, scene.lease(worker)[0], "morning", "evening")
    scene.edit(8, 9, "[removed]")
    files = scene.zipped()
    assert set(files) == {f"talk.{format}" for format in ("json", "txt", "srt", "vtt", "ctm")}
    assert not any(word in text for text in files.values() for word in ("4711", "number is", "morning"))
    scene.owner.upload(scene.project, draft=files["talk.json"].encode(), filename="again.json", name="again")


def test_words_that_were_added_to_a_withheld_pause_reach_no_line_and_no_download(owner, context):
    scene = Scene(owner, context, DRAFTS[0])
    scene.edit(6, 6, "whispered aside")
    scene.set(withheld=[[2.5, 4.3]])
    assert "whispered" not in str(scene.lease(scene.join("ann"))) + str(scene.zipped("format=txt,csv,json"))


def test_a_range_says_what_it_holds_and_one_past_the_end_is_refused(owner, context):
    scene = Scene(owner, context, DRAFTS[0])
    found = scene.set(withheld=[[4.2, 6.5], [2.5, 3]])["ranges"]
    assert [(held["words"], held["excerpt"]) for held in found] == [(0, ""), (4, "my secret number is")]
    assert "ends at 0:00:10" in scene.set(422, withheld=[[4.2, 6.5], [90, 100]])["message"]
    assert owner("GET", scene.path).json["withheld"] == [[2.5, 3], [4.2, 6.5]]


def test_nothing_is_spent_on_a_skipped_range_and_nothing_of_it_is_hidden(owner, context):
    scene = Scene(owner, context, DRAFTS[0])
    scene.set(skipped=[[4.5, 5.9]])
    worker = scene.join("ann")
    first, last = scene.lease(worker)
    assert (first["after"][:19], last["text"]) == ("my secret number is", "and now to work")
    assert "my secret number is" in scene.download("format=txt").text
    scene.give_back(worker)
    scene.set(skipped=[])
    assert len(scene.lease(worker)) == 3
