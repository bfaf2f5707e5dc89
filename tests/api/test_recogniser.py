"""The recogniser through the API, with a real Whisper tiny."""

import io
import json
import sys
import threading

import numpy as np
import pytest
from sqlalchemy import select

from dispatcher.adaptation.recogniser import transcribing
from dispatcher.adaptation.tools import Tools
from dispatcher.services import claims, media, recognising, running
from dispatcher.services.context import JobRef
from dispatcher.store.tables import Adaptation, ListeningSteps, Project
from dispatcher.transcripts import reading
from dispatcher.transcripts.normalising import errors_between
from tests.cast import ctm, one_database, wav
from tests.recogniser import TOOLS, lecture, needs_whisper, subtitles


@pytest.fixture
def project(owner, context):
    context.tools = TOOLS
    return owner.project(external_audio=False)


@pytest.fixture
def no_model(project, context, tmp_path):
    context.tools = Tools(recogniser_model=str(tmp_path))


def send(owner, project, content, name="talk.wav", status=200):
    return owner("POST", f"/projects/{project['id']}/audio", status, data={"audio": (io.BytesIO(content), name)}).json


def run(context, project, *kinds):
    for kind in kinds:
        for job in running.pending_of(context, project["id"]):
            if job.kind == kind:
                running.run(context, job)


def shown(owner, recording, what=""):
    return owner("GET", f"/recordings/{recording['id']}{what}")


def listed(owner, project):
    rows = owner("GET", f"/projects/{project['id']}/recordings").json["recordings"]
    return {row["name"]: (row["state"], row["words"]) for row in rows}


@needs_whisper
def test_audio_alone_is_transcribed_in_turns_and_handed_out(owner, context, project, monkeypatch):
    monkeypatch.setattr(recognising, "TURN_SECONDS", 0)
    monkeypatch.setattr(transcribing, "STRETCH_SECONDS", 18)
    audio, document = lecture(6)
    path = f"/projects/{project['id']}"
    [recording] = owner("POST", f"{path}/recordings", data={"audio": (io.BytesIO(audio), "a.wav")}).json["recordings"]
    run(context, project, "import", "listen")
    now = shown(owner, recording).json
    assert (now["state"], now["listening"]) == ("transcribing", "transcribing")
    assert 0 < now["progress"] < 1
    owner("GET", f"/recordings/{recording['id']}/transcript", 409)
    owner("GET", f"{path}/export?format=txt")
    worker = owner.join(project)
    assert worker("POST", "/batches").json["status"] == "wait"

    monkeypatch.setattr(recognising, "TURN_SECONDS", 100)
    running.run_pending(context, project["id"])
    words = shown(owner, recording, "/transcript").json["words"]
    heard = " ".join(word["text"] for word in words)
    assert errors_between(heard, "".join(phrase["text"] for phrase in document["segments"])) < 0.3 * len(words)
    assert heard.count("bottom of the sea") == heard.count("canvas") == heard.count("dead horses") == 1
    assert 0 <= min(word["confidence"] for word in words) < 0.9 < max(word["confidence"] for word in words) <= 1
    assert worker("POST", "/batches").json["segments"][0]["recording"] == "a"
    assert "work on it has begun" in owner.upload(project, 409, draft=ctm("a", 9))["message"]
    with context.read() as session:
        assert not session.scalar(select(ListeningSteps))


@needs_whisper
@one_database
def test_silence_is_not_made_into_words(owner, context, project):
    recording = send(owner, project, wav(3))
    running.run_pending(context, project["id"])
    assert "no speech was heard" in shown(owner, recording).json["failure"]


@needs_whisper
@one_database
def test_a_draft_takes_the_place_of_a_transcription_that_nobody_has_worked_on(owner, context, project):
    recording = send(owner, project, lecture(2)[0])
    running.run_pending(context, project["id"])
    assert "Good morning" in shown(owner, recording, "/transcript?format=txt").text
    assert "talk.wav: " in owner.upload(project, 422)["message"]
    words = shown(owner, recording, "/transcript").json["words"]
    draft = "".join(f"talk A {w['start']} {w['end'] - w['start']:.2f} w{i} 0.9\n" for i, w in enumerate(words))
    assert owner.upload(project, draft=draft.encode())["id"] == recording["id"]
    assert shown(owner, recording, "/transcript?format=txt").text.split()[:2] == ["w0", "w1"]
    segments = owner.join(project)("POST", "/batches").json["segments"]
    assert all(word.startswith("w") for segment in segments for word in segment["text"].split())


@pytest.mark.usefixtures("no_model")
@pytest.mark.parametrize("done", [(), ("import",), ("import", "listen")])
def test_drafts_pair_with_audio_that_came_first(owner, context, project, done):
    for name in ("Talk.wav", "talk.2.wav", "third.wav", "alone.wav"):
        send(owner, project, wav(9), name)
    run(context, project, *done)
    owner.upload(project, draft=ctm("talk", 5) + ctm("talk.2", 6), filename="both.ctm")
    owner.upload(project, draft=ctm("x", 7), filename="third.en.ctm")
    assert listed(owner, project) == {
        "talk": ("ready", 5),
        "talk.2": ("ready", 6),
        "x": ("ready", 7),
        "alone": ("failed", 0),
    }
    assert owner.join(project)("POST", "/batches").json["status"] == "work"


@needs_whisper
def test_subtitles_are_handed_out_at_once_and_then_scored_with_their_words_and_cues_kept(owner, context, project):
    audio, document = lecture(7)
    srt = subtitles(document).replace("bottom", "pancake")
    form = {"draft": (io.BytesIO(srt.encode()), "talk.srt"), "audio": (io.BytesIO(audio), "talk.wav")}
    [recording] = owner("POST", f"/projects/{project['id']}/recordings", data=form).json["recordings"]
    run(context, project, "import", "plan_project")
    owner("PATCH", f"/recordings/{recording['id']}", json={"withheld": [[16, 17]]})
    assert (shown(owner, recording).json["state"], shown(owner, recording).json["listening"]) == ("ready", "scoring")
    before, cues = (
        shown(owner, recording, "/transcript?include_withheld=true").json["words"],
        shown(owner, recording, "/transcript?include_withheld=true&format=srt"),
    )
    with context.read() as session:
        withheld = claims.taken(session, session.get(Project, project["id"])).copy()

    running.run_pending(context, project["id"])
    words = shown(owner, recording, "/transcript?include_withheld=true").json["words"]
    assert [word["text"] for word in words] == [word["text"] for word in before]
    assert shown(owner, recording, "/transcript?include_withheld=true&format=srt").text == cues.text
    confidence = {word["text"]: word["confidence"] for word in words}
    assert confidence["pancake"] < 0.5 < np.median(list(confidence.values()))
    true = reading.read(json.dumps(document).encode(), "")[0].end
    assert np.median(np.abs([word["end"] for word in words] - true)) < 0.2
    assert [word["start"] for word in words] != [word["start"] for word in before]
    with context.read() as session:
        assert claims.taken(session, session.get(Project, project["id"]))[withheld][1::2].all()
    assert any("pancake" in s["text"] for s in owner.join(project)("POST", "/batches").json["segments"])


@needs_whisper
@one_database
@pytest.mark.parametrize("obstacle", ["pip install", "could not be fetched or loaded"])
def test_without_a_recogniser_subtitles_are_ready_and_say_why_they_are_not_scored(
    owner, context, project, no_model, monkeypatch, obstacle
):
    audio, document = lecture(2)
    with monkeypatch.context() as patch:
        if obstacle == "pip install":
            patch.setitem(sys.modules, "faster_whisper", None)
            assert obstacle in send(owner, project, audio, "other.wav", 422)["message"]
        recording = owner.upload(project, draft=subtitles(document).encode(), filename="talk.srt", audio=audio)
        owner("POST", f"/projects/{project['id']}/materials", data={"file": (io.BytesIO(b"Symi"), "terms.txt")})
        running.run_pending(context, project["id"])
    assert obstacle in shown(owner, recording).json["listening_failure"]
    assert "not scored" in shown(owner, recording).json["listening_failure"]
    assert owner("GET", f"/projects/{project['id']}").json["pending_jobs"] == 0
    assert owner.join(project)("POST", "/batches").json["status"] == "work"

    context.tools = TOOLS
    assert owner("POST", f"/recordings/{recording['id']}/listen").json["listening_failure"] is None
    running.run_pending(context, project["id"])
    assert shown(owner, recording, "/transcript").json["words"][0]["confidence"]


@pytest.mark.usefixtures("no_model")
def test_a_recording_that_keeps_killing_its_runner_fails_and_the_next_gets_its_turn(owner, context, project):
    first, second = (send(owner, project, wav(1), name) for name in ("a.wav", "b.wav"))
    run(context, project, "import")
    recognising.give_up(context, project["id"])
    assert "the recogniser failed" in shown(owner, first).json["failure"]
    assert shown(owner, second).json["state"] == "transcribing"
    owner("DELETE", f"/recordings/{second['id']}")
    running.run_pending(context, project["id"])
    assert JobRef("listen", project["id"]) not in running.pending_of(context, project["id"])


@needs_whisper
def test_terms_are_listened_for_and_only_they_are_taken_from_that_pass(owner, context, project):
    audio, document = lecture(7)
    recording = owner.upload(project, draft=json.dumps(document).encode(), filename="talk.json", audio=audio)
    glossary = {"file": (io.BytesIO(b"Symi, Antikythera, Cicero, Schopenhauer"), "terms.txt")}
    material = owner("POST", f"/projects/{project['id']}/materials", data=glossary).json
    assert shown(owner, recording).json["listening"] == "seeking_terms"
    running.run_pending(context, project["id"])
    with context.read() as session:
        heard = session.get(Adaptation, recording["id"]).heard
    # Which of the spoken terms Whisper tiny spells right depends on the processor's arithmetic.
    assert heard and {term for *_, term in heard} <= {"Symi", "Antikythera", "Cicero"}
    assert all(0 < end - first <= 3 for first, end, _ in heard)
    text = shown(owner, recording, "/transcript?format=txt").text
    assert "island of Symi" in text
    assert "bear rock" in text

    owner("DELETE", f"/materials/{material['id']}")
    running.run_pending(context, project["id"])
    assert "Symi" not in shown(owner, recording, "/transcript?format=txt").text


@needs_whisper
@one_database
def test_stopping_waits_for_the_step_under_way_and_keeps_it(owner, context, project, monkeypatch):
    recording, listening = send(owner, project, lecture(2)[0]), threading.Event()
    run(context, project, "import")
    samples = media.samples
    monkeypatch.setattr(media, "samples", lambda *span: listening.set() or samples(*span))
    runner = threading.Thread(target=run, args=(context, project, "listen"))
    runner.start()
    assert listening.wait(60)
    running.stop(context, 0)
    assert 0 < shown(owner, recording).json["progress"] < 1
    runner.join()
