import io
import wave

import numpy as np
import pytest

from dispatcher.services import running
from tests.cast import ctm, wav


def state(owner, recording):
    return owner("GET", f"/recordings/{recording['id']}").json


def test_a_file_of_several_recordings_is_stored_whole_or_not_at_all(owner):
    project = owner.project()
    owner.upload(project, draft=ctm("two"))
    assert "two" in owner.upload(project, 409, ctm("one") + ctm("two"))["errors"]["name"]
    assert "2 recordings" in owner.upload(project, 422, ctm("a") + ctm("b"), name="both")["message"]
    owner.upload(project, draft=ctm("two"), name="the same words")
    listed = owner("GET", f"/projects/{project['id']}/recordings").json["recordings"]
    assert [(row["name"], row["state"]) for row in listed] == [("two", "ready"), ("the same words", "ready")]


@pytest.mark.parametrize("content", [b"", b'{"segments": [', b"\x89PNG\0\0\0"])
def test_a_bad_draft_is_refused_by_name_and_its_audio_is_not_kept(owner, context, content):
    project = owner.project()
    assert "bad.json" in owner.upload(project, 422, content, "bad.json", audio=wav(1))["errors"]["draft"]
    assert owner("GET", f"/projects/{project['id']}/recordings").json["total"] == 0
    assert not context.media.names()


@pytest.mark.parametrize(
    ("audio", "expected", "reason"),
    [(b"not audio", "failed", "talk.wav"), (wav(20), "mismatched", "lasts 0:00:20")],
    ids=["junk", "short"],
)
def test_bad_audio_stops_its_recording_until_better_comes(owner, context, audio, expected, reason):
    project = owner.project(external_audio=False)
    recording = owner.upload(project, audio=audio)
    assert state(owner, recording)["state"] == expected
    assert reason in state(owner, recording)["failure"]
    assert bool(context.media.names()) == (expected == "mismatched")
    owner("PUT", f"/recordings/{recording['id']}/audio", data={"audio": (io.BytesIO(wav(300)), "again.wav")})
    running.run_pending(context, project["id"])
    assert (state(owner, recording)["state"], state(owner, recording)["failure"]) == ("ready", None)


@pytest.mark.parametrize(
    ("draft_name", "audio_name"), [("x.ctm", "TALK.mp3"), ("call.ctm", "call.wav"), ("call.mp3.ctm", "call.mp3")]
)
def test_a_recording_waits_for_audio_that_is_named_like_it(owner, context, draft_name, audio_name):
    project = owner.project(external_audio=False)
    recording, worker = owner.upload(project, filename=draft_name), owner.join(project)
    assert recording["state"] == "waiting_for_audio"
    assert worker("POST", "/batches").json["status"] == "done"
    path = f"/projects/{project['id']}/audio"
    owner("POST", path, 422, data={"audio": (io.BytesIO(wav(1)), "other.wav")})
    owner("POST", path, data={"audio": (io.BytesIO(wav(300)), audio_name)})
    assert worker("POST", "/batches").json["status"] == "wait"
    running.run_pending(context, project["id"])
    assert worker("POST", "/batches").json["status"] == "work"


def samples(worker, segment, query=""):
    with wave.open(io.BytesIO(worker("GET", f"/segments/{segment['id']}/clip{query}").data)) as clip:
        return np.frombuffer(clip.readframes(clip.getnframes()), np.int16)


def test_a_clip_is_padded_and_more_context_stops_at_ten_seconds(owner):
    project = owner.project()
    owner.upload(project, audio=wav(300))
    worker = owner.join(project)
    for segment in worker("POST", "/batches").json["segments"]:
        length = segment["end"] - segment["start"]
        assert 0 <= segment["start"] - segment["clip_start"] <= 2.001
        assert length <= len(samples(worker, segment)) / 16_000 <= length + 4.001
        assert length + 10 <= len(samples(worker, segment, "?wide=true")) / 16_000 <= length + 20.001


def test_a_withheld_range_is_neither_asked_nor_shown_nor_heard(owner, context):
    project = owner.project(batch_seconds=3000, budget_seconds=100_000)
    recording, worker = owner.upload(project, draft=ctm(words=200), audio=wav(100)), owner.join(project)
    # No job runs, so the plan in force still has these words.
    owner("PATCH", f"/recordings/{recording['id']}", json={"withheld": [[30, 40]]})
    words = owner("GET", f"/recordings/{recording['id']}/transcript").json["words"]
    secret = {word["text"] for word in words if word["end"] > 30 and word["start"] < 40}
    silenced = 0
    for segment in worker("POST", "/batches").json["segments"]:
        assert not secret & set(f"{segment['before']} {segment['text']} {segment['after']}".split())
        heard = samples(worker, segment, "?wide=true")
        times = segment["wide_clip_start"] + np.arange(len(heard)) / 16_000
        inside = heard[(times > 30.001) & (times < 39.999)]
        assert not inside.any()
        silenced += len(inside)
    assert silenced


def test_check_all_hands_out_a_whole_recording_in_phrases_first(owner, context):
    project = owner.project(batch_seconds=400)
    owner.upload(project, draft=ctm("other"))
    recording = owner.upload(project, draft=ctm("whole", 150))
    owner("PATCH", f"/recordings/{recording['id']}", json={"check_all": True})
    running.run_pending(context, project["id"])
    segments = owner.join(project)("POST", "/batches").json["segments"]
    whole = [segment for segment in segments if segment["recording"] == "whole"]
    assert segments[: len(whole)] == whole
    assert " ".join(segment["text"] for segment in whole) == " ".join(f"w{i}" for i in range(150))
    words = owner("GET", f"/recordings/{recording['id']}/transcript").json["words"]
    pauses = {i for i in range(1, 150) if words[i]["start"] - words[i - 1]["end"] >= 0.5}
    assert pauses <= {segment["first_word"] for segment in whole}


def test_a_priority_draws_the_budget_to_its_recording(owner, context):
    project = owner.project(budget_seconds=600)
    owner.upload(project, name="plain")
    owner("PATCH", f"/recordings/{owner.upload(project, name='urgent')['id']}", json={"priority": 10})
    running.run_pending(context, project["id"])
    assert [s["recording"] for s in owner.join(project)("POST", "/batches").json["segments"]].count("plain") <= 1


def test_withholding_takes_the_text_out_of_an_open_batch(owner):
    project = owner.project()
    recording, worker = owner.upload(project), owner.join(project)
    before = worker("POST", "/batches").json["segments"]
    gone = before[len(before) // 2]
    owner("PATCH", f"/recordings/{recording['id']}", json={"withheld": [[gone["start"], gone["end"]]]})
    after = worker("POST", "/batches").json["segments"]
    assert 0 < len(after) < len(before)
    assert not set(gone["text"].split()) & {w for s in after for w in f"{s['before']} {s['text']} {s['after']}".split()}
