import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from api.cli import main
from dispatcher.simulation.showcase import SAMPLE
from tests import servers
from tests.cast import ctm, wav
from tests.recogniser import MODEL, lecture, needs_whisper


@pytest.fixture
def earmark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "talk.ctm").write_bytes(ctm())

    def run(*arguments, code=0):
        env = {"EARMARK_DATA": str(tmp_path / "data"), "EARMARK_DATABASE_URL": None}
        result = CliRunner().invoke(main, [str(a) for a in arguments], env=env, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.stderr if code else result.stdout

    return run


@pytest.mark.parametrize("arguments", [["--help"], ["convert", str(SAMPLE / "lecture.json"), "--to", "txt"]])
def test_light_commands_load_no_models(arguments):
    script = "import sys, api.cli; api.cli.main(standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    assert "click" in loaded.stderr.split()
    assert not {"GPy", "numba", "sqlalchemy"} & set(loaded.stderr.split())


def test_gpy_is_not_loaded_until_there_are_answers_to_fit():
    script = "import sys, dispatcher.services.running; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "dispatcher.planning.cost_model" in loaded
    assert "GPy" not in loaded


@pytest.mark.parametrize(("budget", "seconds"), [("90s", 90), ("5m", 300), ("0.1h", 360), ("1m30s", 90)])
def test_a_plan_fills_its_budget(earmark, budget, seconds):
    segments = json.loads(earmark("plan", "talk.ctm", "--budget", budget, "--json"))["segments"]
    assert 0.98 * seconds <= sum(segment["predicted_seconds"] for segment in segments) <= seconds
    assert all(s["text"].split() == [f"w{i}" for i in range(s["first_word"], s["end_word"])] for s in segments)


@pytest.mark.parametrize("budget", ["100", "1:30", "1,5h", "-2h", "0s", "soon"])
def test_an_unclear_budget_is_refused(earmark, budget):
    assert "such as 100m" in earmark("plan", "talk.ctm", f"--budget={budget}", code=2)


def test_a_bad_file_gets_one_line(earmark, tmp_path):
    (tmp_path / "cut.json").write_text('{"segments": [{"te')
    [line] = earmark("convert", "cut.json", "--to", "txt", code=1).splitlines()
    assert "cut.json" in line


def test_a_project_from_folder_to_export(earmark, tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    for name, content in {
        "a.ctm": ctm("a", 20),
        "A.WAV": wav(20),
        "b.ctm": ctm("b", 20),
        "c.json": b"{",
        "x.txt": b"",
    }.items():
        (folder / name).write_bytes(content)
    created = json.loads(earmark("project", "create", "calls", "--budget", "2h", "--json"))
    assert "c.json" in earmark("project", "add", "calls", folder, code=1)
    status = json.loads(earmark("project", "status", created["id"], "--json"))
    assert [(row["name"], row["state"]) for row in status["recordings"]] == [("a", "ready"), ("b", "waiting_for_audio")]
    assert (status["budget_seconds"], status["pending_jobs"]) == (7200, 0)
    assert "1 ready, 1 waiting for audio" in earmark("project", "status", "calls")
    earmark("project", "export", "calls", "out")
    assert (tmp_path / "out" / "a.txt").read_text().split() == [f"w{i}" for i in range(20)]
    assert "already there" in earmark("project", "export", "calls", folder, "--format", "ctm", code=1)


@needs_whisper
def test_a_project_takes_audio_alone_and_materials(earmark, tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_RECOGNISER_MODEL", MODEL)
    (tmp_path / "slides").mkdir()
    for name, content in {
        "a.wav": lecture(2)[0],
        "slides/A.txt": b"Symi",
        "slides/~$all.docx": b"",
        "all.csv": b"Cicero",
    }.items():
        (tmp_path / name).write_bytes(content)
    earmark("project", "create", "calls", "--budget", "2h")
    assert earmark(
        "project", "add", "calls", "a.wav", "--materials", "slides", "--materials", "all.csv"
    ).splitlines() == [
        "Recordings added: 1 ready",
        "Materials added: 1 for every recording, 1 for one recording",
    ]
    assert "a.wav: it is of an unknown kind" in earmark("project", "add", "calls", "--materials", "a.wav", code=1)
    earmark("project", "export", "calls", "out")
    assert "Good morning" in (tmp_path / "out" / "a.txt").read_text()


def test_a_project_can_have_a_budget_in_money_and_list_its_payments(earmark):
    terms = "--budget-amount", "5000", "--currency", "jpy", "--hourly-rate", "1500", "--fee-percent", "20"
    assert "0 of 5000 JPY" in earmark("project", "create", "calls", *terms)
    assert "external_id,seconds,amount,currency" in earmark("project", "payments", "calls", "--format", "csv")
    assert "--budget-amount" in earmark("project", "create", "no budget", code=2)


def test_simulate_compares_every_policy_and_plots_them(earmark, tmp_path):
    result = json.loads(earmark("simulate", SAMPLE, "--budget", "4m", "--json"))
    removed = {row["policy"]: row["errors_removed"] for row in result["policies"]}
    assert result["errors"] >= removed["earmark"] > removed["linear"] > 0
    assert {"paper", "confidence", "enrolment", "fixed-model", "naive-prior"} < set(removed)
    assert all(row["spent_seconds"] <= 240 for row in result["policies"])
    assert (tmp_path / "simulation.png").read_bytes().startswith(b"\x89PNG")


def test_a_database_that_cannot_be_opened_gets_one_line(tmp_path):
    env = {"EARMARK_DATA": str(tmp_path), "EARMARK_DATABASE_URL": f"sqlite:///{tmp_path}/no/such/folder.db"}
    [line] = CliRunner().invoke(main, ["project", "status"], env=env, catch_exceptions=False).stderr.splitlines()
    assert "cannot open the database" in line


def test_making_a_project_does_not_load_the_planner(tmp_path):
    # GPy and numba take seconds to import.
    command = [sys.executable, "-X", "importtime", servers.EARMARK, "project", "create", "p", "--budget", "1h"]
    done = subprocess.run(command, env=servers.environment(data=tmp_path), capture_output=True, text=True, check=True)
    assert {"GPy", "numba", "sqlalchemy"} & set(done.stderr.split()) == {"sqlalchemy"}
