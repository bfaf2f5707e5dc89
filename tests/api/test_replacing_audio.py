"""Any recording's audio can be replaced."""

import io
import json

import pytest

from dispatcher.adaptation.tools import Tools
from dispatcher.services import recordings, running
from tests.cast import ctm, one_database, wav
from tests.recogniser import lecture


@pytest.fixture
def replaced(owner, context):
    def replaced(project, recording, audio, name="other.wav"):
        path = f"/recordings/{recording['id']}"
        assert owner("PUT", f"{path}/audio", data={"audio": (io.BytesIO(audio), name)}).json["audio_pending"]
        running.run_pending(context, project["id"])
        return owner("GET", path).json

    return replaced


def test_audio_that_is_in_use_is_replaced_by_id_but_not_for_its_name_alone(owner, context, replaced):
    project = owner.project(external_audio=False)
    recording = owner.upload(project, draft=ctm(words=40), audio=wav(20))
    owner("POST", f"/projects/{project['id']}/audio", 409, data={"audio": (io.BytesIO(wav(25)), "talk.wav")})
    now = replaced(project, recording, wav(25))
    assert (now["state"], now["seconds"], now["audio_pending"]) == ("ready", 25, False)
    assert owner("GET", f"/recordings/{recording['id']}/audio").data == wav(25)
    assert len(context.media.names()) == 1


@one_database
def test_a_replacement_that_cannot_be_decoded_leaves_the_earlier_audio_and_says_so(owner, context, replaced):
    project = owner.project(external_audio=False)
    recording = owner.upload(project, draft=ctm(words=40), audio=wav(20))
    now = replaced(project, recording, b"not audio", "junk.mp3")
    assert (now["state"], now["seconds"]) == ("ready", 20)
    assert now["failure"].startswith("junk.mp3: ")
    assert [row.audio_name for row in recordings.every(context, project["id"])] == ["talk.wav"]


@one_database
def test_audio_that_has_no_draft_yet_can_be_replaced(owner, context, replaced, tmp_path):
    context.tools, project = Tools(recogniser_model=str(tmp_path)), owner.project()
    recording = owner("POST", f"/projects/{project['id']}/audio", data={"audio": (io.BytesIO(wav(3)), "a.wav")}).json
    running.run_pending(context, project["id"])
    assert replaced(project, recording, wav(5))["seconds"] == 5


@one_database
def test_answers_that_were_given_for_other_audio_stop_counting_when_the_right_audio_comes(owner, replaced):
    project = owner.project(external_audio=False, quality_checks=False)
    right, document = lecture(12)
    # Nothing in this can be held against the draft, so it is put to use.
    recording = owner.upload(project, None, json.dumps(document).encode(), "talk.json", wav(len(right) / 32_000))
    worker, text = owner.join(project), f"/recordings/{recording['id']}/transcript?format=txt"
    segment = next(s for s in worker("POST", "/batches").json["segments"] if s["text"])
    worker("PUT", f"/segments/{segment['id']}/answer", json={"text": f"zebra {segment['text']}", "seconds": 9})
    assert "zebra" in owner("GET", text).text.lower()
    assert replaced(project, recording, right)["failure"] is None
    assert "zebra" not in owner("GET", text).text.lower()
