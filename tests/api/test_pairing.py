"""Files go to their own recording, from the shell and by the plan that the dashboard follows."""

import io
import json

import pytest
from click.testing import CliRunner

from api.cli import main
from api.cli.fix import find_draft
from dispatcher.adaptation.tools import Tools
from dispatcher.services import access, further_drafts, materials, projects, recordings, running
from dispatcher.services.context import Context
from tests.cast import wav

SECONDS = {"week1": 11, "week2": 12, "part2": 13}


def content(path):
    """The length of audio, and the number of a draft's words, tell which week or part a file is."""
    size = next((size for mark, size in SECONDS.items() if mark in path), 10)
    if path.endswith(".wav"):
        return wav(size)
    words = [{"word": f" w{i}", "start": 0.8 * i, "end": 0.8 * i + 0.7, "probability": 0.9} for i in range(size)]
    whole = {"segments": [{"start": 0, "end": 0.8 * size, "text": "", "words": words}]}
    return b"{" if path.endswith("broken/talk.json") else json.dumps(whole).encode()


class Shell:
    def __init__(self, folder):
        self.folder, self.context = folder, Context.open(folder / "data")
        self.project_id = projects.create(self.context, access.admin(self.context), "p", 60).id

    def add(self, paths):
        for path in paths:
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_bytes(content(path))
        # An empty folder is a model that cannot be loaded, so audio with no draft is kept and not transcribed.
        (self.folder / "model").mkdir(exist_ok=True)
        env = {
            "EARMARK_DATA": "data",
            "EARMARK_DATABASE_URL": None,
            "EARMARK_RECOGNISER_MODEL": str(self.folder / "model"),
        }
        return CliRunner().invoke(main, ["project", "add", "p", *paths], env=env, catch_exceptions=False).stderr


class Client:
    def __init__(self, owner, context, folder):
        self.owner, self.context, self.project_id = owner, context, owner.project(external_audio=False)["id"]
        context.tools = Tools(recogniser_model=str(folder))

    def add(self, paths):
        url, said = f"/projects/{self.project_id}", []
        for kind in ("draft", "audio"):
            for file in self.owner("POST", f"{url}/upload-plan", json={"paths": paths}).json["files"]:
                if file["kind"] == kind and not file.get("reason"):
                    form = {key: file[key] for key in ("path", "prefix", "joins", "name") if file.get(key)}
                    form[kind] = io.BytesIO(content(file["path"])), "file"
                    client, headers = self.owner.app.test_client(), self.owner.headers
                    file["reason"] = client.post(f"/api/v1{url}/recordings", data=form, headers=headers).json.get(
                        "message"
                    )
                if file["kind"] == kind and file["reason"]:
                    said.append(f"{file['path']}: {file['reason']}")
        running.run_pending(self.context, self.project_id)
        return "\n".join(said)


@pytest.fixture
def database_url():
    return None


@pytest.fixture(params=["shell", "plan"])
def way(request, owner, context, tmp_path, monkeypatch):
    (folder := tmp_path / "own").mkdir()
    monkeypatch.chdir(folder)
    way = Shell(folder) if request.param == "shell" else Client(owner, context, folder)
    yield way
    way.context.database.close()


def held(way):
    """By recording, its draft's words and its audio's seconds."""
    rows = recordings.every(way.context, way.project_id)
    return {row.name: (row.words, row.seconds if row.has_audio else None) for row in rows}


BOTH_WEEKS = {"week1/lecture": (11, 11), "week2/lecture": (12, 12)}
UPLOADS = {
    "one week has no draft": (
        "week1/lecture.wav week2/lecture.wav week2/lecture.json",
        {"week1/lecture": (0, 11), "week2/lecture": (12, 12)},
    ),
    "one week has no audio": (
        "week1/lecture.json week2/lecture.wav week2/lecture.json",
        {"week1/lecture": (11, None), "week2/lecture": (12, 12)},
    ),
    "both have drafts": ("week1/lecture.wav week1/lecture.json week2/lecture.wav week2/lecture.json", BOTH_WEEKS),
    "two trees": ("a/week1/lecture.wav d/week1/lecture.json a/week2/lecture.wav d/week2/lecture.json", BOTH_WEEKS),
    "two folders": ("audio/talk.wav drafts/talk.en.json", {"talk.en": (10, 10)}),
    "its folder first": (
        "week1/talk.wav week1/talk.en.json week2/talk.json",
        {"talk.en": (11, 11), "talk": (12, None)},
    ),
    "a part with its own audio": (
        "in/talk.wav in/talk.part2.json in/talk.part2.wav",
        {"talk": (0, 10), "talk.part2": (13, 13)},
    ),
}


@pytest.mark.parametrize("case", UPLOADS)
def test_files_go_to_their_own_recording_and_sending_them_again_changes_nothing(way, case):
    paths, expected = UPLOADS[case]
    way.add(paths.split())
    assert held(way) == expected
    assert "already has" in way.add(paths.split())
    assert held(way) == expected


def test_the_audio_of_a_damaged_draft_waits_for_it(way):
    said = way.add(["broken/talk.json", "broken/talk.wav", "broken/talk.part2.json"])
    assert "broken/talk.wav: its draft talk.json was not added" in said
    assert held(way) == {"talk.part2": (13, None)}


def test_of_two_partners_that_are_equally_good_neither_is_guessed(way):
    said = way.add(["week1/lecture.wav", "week2/lecture.wav", "drafts/lecture.json"])
    assert said.count("week1/lecture.wav and week2/lecture.wav could each be the audio of lecture.json") == 2
    assert held(way) == {"lecture": (10, None)}


@pytest.mark.parametrize(("first", "words", "seconds"), [("json", 11, None), ("wav", 0, 11)])
def test_a_later_folder_leaves_an_earlier_one_alone_and_that_can_be_completed(way, first, words, seconds):
    way.add([f"week1/lecture.{first}"])
    way.add(["week2/lecture.wav", "week2/lecture.json"])
    assert held(way) == {"lecture": (words, seconds), "week2/lecture": (12, 12)}
    way.add(["week1/lecture.wav", "week1/lecture.json", "week2/lecture.wav", "week2/lecture.json"])
    assert held(way) == {"lecture": (11, 11), "week2/lecture": (12, 12)}


def test_a_draft_that_came_with_no_folder_is_known_again_in_one(way):
    recordings.add(way.context, way.project_id, recordings.Upload("talk.json", io.BytesIO(content("talk.json"))))
    way.add(["in/talk.json", "in/talk.wav"])
    assert held(way) == {"talk": (10, 10)}


def test_the_shell_names_every_file_that_it_skips(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shell = Shell(tmp_path)
    for name in ("in/talk.json", "in/talk.srt", "in/notes.txt", "slides/terms.txt", "slides/film.xyz"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content(name))
    env = {"EARMARK_DATA": "data", "EARMARK_DATABASE_URL": None}
    result = CliRunner().invoke(main, ["project", "add", "p", "in", "--materials", "slides"], env=env)
    shell.context.database.close()
    assert result.exit_code == 0
    assert [line for line in result.stderr.splitlines() if line.startswith("Skipped")] == [
        "Skipped in/notes.txt: neither a draft nor audio",
        "Skipped in/talk.srt: talk.json is used instead",
        "Skipped slides/film.xyz: it is not a material",
    ]


def test_fix_does_not_take_the_draft_of_the_audio_beside_it(tmp_path):
    for name in ("talk.wav", "talk.part2.wav", "talk.part2.json"):
        (tmp_path / name).touch()
    assert find_draft(tmp_path / "talk.wav") is None


def test_further_drafts_and_slides_find_their_week(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shell = Shell(tmp_path)
    shell.add(["week1/lecture.json", "week2/lecture.json"])
    (tmp_path / "other/week2").mkdir(parents=True)
    (tmp_path / "other/week2/lecture.json").write_bytes(content("week2"))
    (tmp_path / "week1/lecture.txt").write_text("Antikythera")
    more = ["project", "add", "p", "--further-drafts", "other", "--materials", "week1"]
    assert not CliRunner().invoke(main, more, env={"EARMARK_DATA": "data", "EARMARK_DATABASE_URL": None}).exit_code
    first, second = recordings.every(shell.context, shell.project_id)
    assert [len(further_drafts.listing(shell.context, row)) for row in (first, second)] == [0, 1]
    assert [row.recording_id for row in materials.every(shell.context, shell.project_id)] == [first.id]
    shell.context.database.close()
