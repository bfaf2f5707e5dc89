"""Deleting a recording or a project, on each database and each store of audio."""

import io
import shutil

import pytest
from sqlalchemy import select

from dispatcher.services import erasing, reading_answers, running
from dispatcher.services.context import Context
from dispatcher.store.copying import snapshot
from dispatcher.store.tables import Base, Erasure
from tests.api.test_names import FIRST, SECOND, UNRELATED, Names
from tests.cast import Clock, ctm, one_database, spoken, wav
from tests.receiver import LOOPBACK, receiver
from tests.recogniser import TOOLS, lecture, needs_whisper
from tests.spoken import LECTURE

SECRET = "Quibbleworth"


@pytest.fixture
def context(tmp_path, database_url, media_url, migrated_folder):
    if not database_url:
        shutil.copytree(migrated_folder, tmp_path / "data")
    context = Context.open(tmp_path / "data", database_url, media_url, durable=False)
    context.clock = Clock()
    yield context
    context.database.close()


on_disk = pytest.mark.parametrize("media_url", ["disk"], indirect=True)


def traces(context, tmp_path, text=SECRET):
    """The tables, and the files of SQLite, in which a text can be read."""
    with context.read() as session:
        rows = {name: repr(session.execute(select(table)).all()) for name, table in Base.metadata.tables.items()}
    files = {path.name: path.read_bytes().lower() for path in (tmp_path / "data").glob("earmark.db*")}
    return {name for name, held in rows.items() if text.lower() in held.lower()} | {
        name for name, held in files.items() for code in ("utf-8", "utf-32-le") if text.lower().encode(code) in held
    }


def answer(worker, segment, status=None, text=SECRET):
    body = {"text": f"{segment['text']} {text}", "seconds": 4}
    return worker("PUT", f"/segments/{segment['id']}/answer", status, json=body).json


def money(owner, project):
    now = owner("GET", f"/projects/{project['id']}").json
    rows = owner("GET", f"/projects/{project['id']}/payments").json
    return now["spent_seconds"], now["spent_amount"], [(row["seconds"], row["amount"]) for row in rows]


@pytest.fixture
def worked_on(owner, context):
    """A project with a recording that has a returned batch and an open one, and all that can hang on it."""
    context.outside.allowed_networks = LOOPBACK
    with receiver() as box:
        owner("POST", "/webhooks", json={"url": box.url})
    project = owner.project(external_audio=False, batch_seconds=60)
    recording = owner.upload(
        project, draft=ctm(words=220).replace(b" w7 ", f" {SECRET} ".encode()), audio=wav(120), name=SECRET
    )
    path, ann, bob = f"/recordings/{recording['id']}", owner.join(project, "ann"), owner.join(project, "bob")
    owner("POST", f"{path}/materials", data={"file": (io.BytesIO(SECRET.encode()), "notes.txt")})
    owner("POST", f"{path}/drafts", data={"draft": (io.BytesIO(spoken(f"w1 w2 {SECRET}")), f"{SECRET}.ctm")})
    running.run_pending(context, project["id"])
    batch = ann("POST", "/batches").json
    for segment in batch["segments"]:
        answer(ann, segment)
    ann("POST", "/me/problems", json={"text": f"I hear {SECRET}", "segment_id": segment["id"]})
    ann("POST", f"/batches/{batch['id']}/return")
    running.run_pending(context, project["id"])
    in_hand = bob("POST", "/batches").json
    answer(bob, in_hand["segments"][0])
    return project, path, bob, in_hand


def test_a_recording_is_erased_during_a_batch_and_the_pay_stays(owner, context, tmp_path, worked_on):
    project, path, bob, in_hand = worked_on
    kept = owner.upload(project, draft=ctm("kept", 220, 1), audio=wav(120))
    before = money(owner, project)
    assert {"answers", "changes", "problems", "deliveries", "materials"} < traces(context, tmp_path)

    owner("DELETE", path, 204)
    assert traces(context, tmp_path) == set()
    assert context.media.names() == [f"{project['id']}/{kept['id']}.wav"]
    assert money(owner, project) == before and before[0] > 4
    assert owner("GET", f"/projects/{project['id']}").json["reserved_seconds"] == 0
    for gone in (path, f"{path}/transcript", f"{path}/audio"):
        owner("GET", gone, 404)
    bob("GET", f"/segments/{in_hand['segments'][1]['id']}/clip", 404)
    owner("DELETE", path, 404)

    bob("POST", f"/batches/{in_hand['id']}/return")
    running.run_pending(context, project["id"])
    segments = bob("POST", "/batches").json["segments"]
    assert {segment["recording"] for segment in segments} == {"kept"}
    answer(bob, segments[0], text="more")
    assert money(owner, project)[0] == before[0] + 4
    assert traces(context, tmp_path) == set()


def test_a_project_is_erased(owner, context, tmp_path, worked_on):
    owner("DELETE", f"/projects/{worked_on[0]['id']}", 204)
    assert (traces(context, tmp_path), context.media.names()) == (set(), [])


@on_disk
def test_time_on_a_segment_that_was_deleted_on_screen_is_paid_once(owner, context, tmp_path, worked_on):
    project, path, bob, in_hand = worked_on
    spent, (answered, on_screen, *_) = money(owner, project)[0], in_hand["segments"]
    owner("DELETE", path, 204)
    for segment in (answered, on_screen, on_screen):
        assert answer(bob, segment)["state"] == "expired"
    answer(owner.join(project), on_screen, 404)
    assert money(owner, project)[0] == spent + 4
    assert traces(context, tmp_path) == set()


@on_disk
def test_an_answer_that_is_being_read_as_its_recording_goes_is_paid(owner, context, tmp_path, worked_on, monkeypatch):
    project, path, bob, in_hand = worked_on
    spent, read = money(owner, project)[0], reading_answers.read
    monkeypatch.setattr(reading_answers, "read", lambda *given: (read(*given), owner("DELETE", path))[0])
    answer(bob, in_hand["segments"][1])
    assert money(owner, project)[0] == spent + 4
    assert traces(context, tmp_path) == set()


@on_disk
@one_database
def test_what_a_reader_kept_in_the_log_goes_with_the_sweep(owner, context, tmp_path, worked_on):
    with snapshot(context.database) as reader:
        reader.execute(select(Erasure)).all()
        owner("DELETE", worked_on[1], 204)
    assert traces(context, tmp_path)
    context.clock.now += erasing.RETRY_SECONDS
    erasing.erase_overdue(context)
    assert traces(context, tmp_path) == set()
    with context.read() as session:
        assert not session.scalar(select(Erasure))


@on_disk
def test_what_was_carried_from_it_goes_and_what_was_carried_from_another_stays(owner, context, tmp_path):
    text, name = LECTURE.format("Barrentson", "Barrentson", "Barrentson", "profit"), "Barentszoon"
    talks = Names(owner, context)
    for _ in range(3):
        talks.add(text, ["Barrentson"])
    at = text.split().index("Barrentson")
    for path in talks.recordings[:2]:
        owner("POST", f"{path}/changes", json={"first_word": at, "end_word": at + 1, "text": name})
    for path, stays in zip(talks.recordings[:2], (True, False), strict=True):
        running.run_pending(context, talks.project["id"])
        assert name in talks.text(2)
        owner("DELETE", path, 204)
        running.run_pending(context, talks.project["id"])
        assert (name in talks.text(2)) == stays
    assert traces(context, tmp_path, name) == set()


@on_disk
def test_an_answer_on_a_name_goes_with_the_last_recording_that_has_it(owner, context, tmp_path):
    names = Names(owner, context, FIRST, SECOND, UNRELATED)
    names.answer("Zelenkova")
    owner("DELETE", names.recordings[0], 204)
    assert "Zelenkova" in names.text(1)
    assert owner("GET", names.url).json["total"] == 1
    owner("DELETE", names.recordings[1], 204)
    assert traces(context, tmp_path, "Zelenk") == set()


@needs_whisper
def test_audio_with_no_draft_is_transcribed_corrected_and_erased(owner, context, tmp_path):
    context.tools, project = TOOLS, owner.project(external_audio=False)
    form = {"audio": (io.BytesIO(lecture(2)[0]), "talk.wav")}
    [recording] = owner("POST", f"/projects/{project['id']}/recordings", 201, data=form).json["recordings"]
    running.run_pending(context, project["id"])
    path, worker = f"/recordings/{recording['id']}", owner.join(project)
    assert "Good morning" in owner("GET", f"{path}/transcript?format=txt").text
    assert context.media.names() == [f"{project['id']}/{recording['id']}.wav"]
    segment = worker("POST", "/batches").json["segments"][0]
    assert worker("GET", f"/segments/{segment['id']}/clip").data.startswith(b"RIFF")
    answer(worker, segment)
    owner("DELETE", path, 204)
    running.run_pending(context, project["id"])
    assert (traces(context, tmp_path), context.media.names()) == (set(), [])
    assert money(owner, project)[0] == 4
