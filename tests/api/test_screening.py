"""Drafts and audio that do not line up, as a requester and a worker meet them."""

import io
import json

import numpy as np
import pytest

from dispatcher.audio import SAMPLE_RATE, detector
from dispatcher.services import running
from dispatcher.simulation import damage
from dispatcher.simulation.showcase import SAMPLE
from tests import damaged

LECTURE = (SAMPLE / "lecture.json").read_bytes()


@pytest.fixture
def reports(shared_data):
    return shared_data / "reports"


@pytest.fixture
def project(owner):
    return owner.project(external_audio=False)


@pytest.fixture
def added(owner, project):
    def added(draft, audio, name="lecture.json"):
        row = owner.upload(project, draft=draft, filename=name, audio=audio.read_bytes())
        return owner("GET", f"/recordings/{row['id']}").json

    return added


def transcript(owner, recording, format):
    return owner("GET", f"/recordings/{recording['id']}/transcript?format={format}").text


@pytest.mark.parametrize(
    ("draft", "audio", "warning"),
    [
        ("audio-starts-late.srt", "audio-starts-late.mkv", "earlier in the audio"),
        ("six.srt", "second-track.mkv", "audio track 2"),
        ("six.srt", "offset-intro.opus", "later in the audio"),
        ("six.srt", "container.ts", ""),
        ("hour-offset.srt", "six.opus", "1:00:00 earlier"),
    ],
)
def test_the_clip_holds_the_speech_and_the_export_keeps_its_clock(
    owner, project, added, reports, context, tmp_path, draft, audio, warning
):
    recording = added((reports / draft).read_bytes(), reports / audio, draft)
    assert recording["state"] == "ready"
    assert warning in " ".join(recording["warnings"])
    assert transcript(owner, recording, "srt").split()[:4] == (reports / draft).read_text().split()[:4]

    owner("PATCH", f"/recordings/{recording['id']}", json={"check_all": True})
    running.run_pending(context, project["id"])
    worker = owner.join(project)
    [segment] = (s for s in worker("POST", "/batches").json["segments"] if s["text"])
    (clip := tmp_path / "clip.wav").write_bytes(worker("GET", f"/segments/{segment['id']}/clip").data)
    # The cue is the first 2.3 s of this file.
    expected = damage.read_audio(reports / "six.opus")[: int(2.3 * SAMPLE_RATE)]
    samples = np.pad(damage.read_audio(clip), SAMPLE_RATE // 2)
    assert np.correlate(samples, expected[SAMPLE_RATE:]).max() > 0.7 * (expected[SAMPLE_RATE:] ** 2).sum()
    assert detector.detect(clip).seconds_in(0, 10) > 1.5


def test_words_past_the_end_are_removed_by_a_change_that_can_be_undone(owner, added, reports):
    recording = added((reports / "past-end.json").read_bytes(), reports / "six.opus")
    assert recording["state"] == "ready"
    assert transcript(owner, recording, "txt").split()[-1] == "work"
    [change] = owner("GET", f"/recordings/{recording['id']}/changes").json["changes"]
    assert (change["source"], change["status"]) == ("audio", "applied")
    owner("PATCH", f"/recordings/{recording['id']}/changes/{change['id']}", json={"undone": True})
    assert "Thanks for watching!" in transcript(owner, recording, "txt")


def test_the_requester_can_change_an_offset(owner, project, added, context, tmp_path):
    late = damaged.late(damaged.lecture(), 17, np.random.default_rng(0), tmp_path)
    recording, worker = added(LECTURE, late.audio), owner.join(project)
    path, as_drafted = f"/recordings/{recording['id']}", transcript(owner, recording, "json")
    assert recording["offset_seconds"] == pytest.approx(17, abs=0.2)
    assert json.loads(as_drafted)["words"][0]["start"] == late.draft.start[0]

    assert owner("PATCH", path, json={"offset_seconds": 17.25}).json["offset_seconds"] == 17.25
    running.run_pending(context, project["id"])
    segment = next(s for s in worker("POST", "/batches").json["segments"] if s["end_word"] - s["first_word"] > 1)
    assert segment["start"] <= late.draft.start[segment["first_word"]] + 17.25 < segment["end"]
    assert transcript(owner, recording, "json") == as_drafted
    assert "none of the draft's words" in owner("PATCH", path, 409, json={"offset_seconds": 5000}).json["message"]


@pytest.mark.parametrize("way_out", ["replace", "override"])
def test_nobody_is_paid_for_another_recordings_audio_until_the_requester_acts(
    owner, project, added, shared_data, context, way_out
):
    recording, worker = added(LECTURE, shared_data / "audiobooks/1995-1826.opus"), owner.join(project)
    path = f"/recordings/{recording['id']}"
    assert (recording["state"], recording["error_rate"]) == ("mismatched", None)
    assert "another recording's" in recording["warnings"][0]
    assert worker("POST", "/batches").json["reason"] == "incomplete"
    [item] = owner("GET", f"/projects/{project['id']}/unresolved").json["unresolved"]
    assert (item["kind"], item["description"]) == ("not_ready", recording["failure"])

    if way_out == "replace":
        owner(
            "PUT", f"{path}/audio", data={"audio": (io.BytesIO((SAMPLE / "lecture.opus").read_bytes()), "right.opus")}
        )
    else:
        owner("PATCH", path, json={"offset_seconds": 0})
    running.run_pending(context, project["id"])
    recording = owner("GET", path).json
    assert (recording["state"], recording["failure"]) == ("ready", None)
    assert any("in use although" in warning for warning in recording["warnings"]) == (way_out == "override")
    assert worker("POST", "/batches").json["status"] == "work"


def test_recordings_are_listed_worst_first_with_their_estimates(owner, project, added, shared_data):
    books, reports = shared_data / "audiobooks", shared_data / "reports"
    added(LECTURE, SAMPLE / "lecture.opus")
    added((reports / "long-gap.json").read_bytes(), books / "4446-2271.opus", "gap.json")
    added(LECTURE, books / "4446-2271.opus", "swapped.json")
    path = f"/projects/{project['id']}/recordings"
    swapped, gap, lecture = owner("GET", path).json["recordings"]
    assert [swapped["name"], gap["name"], lecture["name"]] == ["swapped", "gap", "lecture"]
    assert lecture["error_rate"] < gap["error_rate_low"] < 0.3 < gap["error_rate_high"]
    assert "speech that has no words" in gap["warnings"][0]
    assert owner("GET", f"{path}?order=added").json["recordings"][0]["name"] == "lecture"


def test_audio_that_was_cut_short_can_be_replaced_but_not_by_another_recordings(
    owner, project, added, shared_data, context, tmp_path
):
    def replaced(audio):
        owner("PUT", f"{path}/audio", data={"audio": (io.BytesIO(audio.read_bytes()), audio.name)})
        running.run_pending(context, project["id"])
        return owner("GET", path).json

    short = damage.write_audio(damage.read_audio(SAMPLE / "lecture.opus")[: 110 * SAMPLE_RATE], tmp_path / "short.wav")
    recording, worker = added(LECTURE, short), owner.join(project)
    path = f"/recordings/{recording['id']}"
    assert recording["state"] == "ready" and "the audio lacks" in " ".join(recording["warnings"])
    segment = next(s for s in worker("POST", "/batches").json["segments"] if s["text"])
    worker("PUT", f"/segments/{segment['id']}/answer", json={"text": f"zebra {segment['text']}", "seconds": 9})
    [joined] = owner("GET", f"/projects/{project['id']}/workers").json["workers"]
    owner("PATCH", f"/workers/{joined['id']}", json={"standing": "trusted"})

    kept = replaced(shared_data / "audiobooks/1995-1826.opus")
    assert (kept["state"], kept["seconds"]) == ("ready", 110) and "earlier audio is kept" in kept["failure"]
    whole = replaced(SAMPLE / "lecture.opus")
    assert (whole["state"], whole["failure"], whole["warnings"]) == ("ready", None, [])
    assert "zebra" in transcript(owner, recording, "txt")
    assert replaced(SAMPLE / "lecture.opus")["failure"] is None
    assert "zebra" in transcript(owner, recording, "txt")
