import threading
from contextlib import closing

import pytest
from click.testing import CliRunner
from sqlalchemy import select

from api.cli import main
from dispatcher.errors import Conflict, Invalid
from dispatcher.services import backups, claims, erasing, exports, media, projects, recordings, running
from dispatcher.services.context import Context
from dispatcher.store.tables import Base
from tests.cast import audit, ctm, fresh, joined, ready_project, upload, wav, work_batch


@pytest.fixture
def elsewhere(tmp_path, context):
    """An empty store on one machine."""
    other = Context.open(tmp_path / "elsewhere", durable=False)
    other.clock = context.clock
    with closing(other.database):
        yield other


def add_with_audio(context, project, name="heard"):
    return recordings.add(context, project.id, upload("a.ctm", ctm(name, 50)), upload("a.wav", wav(40)))[0]


def contents(context):
    with context.read() as session:
        tables = [table for table in Base.metadata.sorted_tables if table.name != "requesters"]
        return {t.name: repr(session.execute(select(t).order_by(*t.primary_key)).all()) for t in tables}


def test_a_store_moves_through_backups_to_any_database_and_audio_store_and_back(
    elsewhere, context, tmp_path, database_url, media_url
):
    project = ready_project(elsewhere, words=3000)
    recording, worker = add_with_audio(elsewhere, project), joined(elsewhere, project)
    running.run_pending(elsewhere, project.id)
    work_batch(elsewhere, worker)
    backups.back_up(elsewhere, tmp_path / "first")

    def earmark(*arguments):
        env = {"EARMARK_DATA": str(tmp_path / "data"), "EARMARK_DATABASE_URL": database_url}
        env |= {"EARMARK_MEDIA_URL": media_url}
        return CliRunner().invoke(main, [str(a) for a in arguments], env=env, catch_exceptions=False).output

    assert "Projects: 1. Files: 1." in earmark("restore", "--keep-tokens", tmp_path / "first")
    assert contents(context) == contents(elsewhere)
    assert "in use" in earmark("restore", tmp_path / "first")
    # New rows take numbers after the restored ones.
    work_batch(context, worker)
    assert "Projects: 1. Files: 1." in earmark("backup", tmp_path / "second")
    assert "not empty" in earmark("backup", tmp_path / "second")

    copy = Context.open(tmp_path / "second")
    with closing(copy.database):
        assert contents(copy) == contents(context)
        assert audit(copy, project.id).spent_ms > fresh(elsewhere, project).spent_ms
        assert media.clip(copy, fresh(copy, recording), 0, 40) == wav(40)
        assert exports.of_recording(copy, recording, "json") == exports.of_recording(context, recording, "json")


def test_a_backup_made_while_workers_work_is_of_one_moment(context, tmp_path):
    project, stopping = ready_project(context, budget=10**6, words=20_000), threading.Event()

    def work(worker):
        while not stopping.is_set():
            work_batch(context, worker)

    crowd = [threading.Thread(target=work, args=(joined(context, project, name),)) for name in "ab"]
    for thread in crowd:
        thread.start()
    try:
        for n in range(2):
            backups.back_up(context, tmp_path / f"backup-{n}")
    finally:
        stopping.set()
        for thread in crowd:
            thread.join()
    # What this process remembers is newer than the backups.
    claims._counts.cache_clear()
    spent = []
    for n in range(2):
        copy = Context.open(tmp_path / f"backup-{n}")
        with closing(copy.database):
            spent.append(audit(copy, project.id).spent_ms)
    assert 0 < spent[0] < spent[1]


def test_files_that_go_during_a_backup_are_in_it_and_are_erased_afterwards(context, elsewhere, tmp_path, monkeypatch):
    project = ready_project(context, count=0)
    recording, names = add_with_audio(context, project), context.media.names

    def after_the_rows_are_copied(folder):
        running.run_pending(context, project.id)
        projects.delete(context, project.id)
        return names(folder)

    monkeypatch.setattr(context.media, "names", after_the_rows_are_copied)
    backups.back_up(context, tmp_path / "backup")
    context.clock.now += erasing.RETRY_SECONDS
    erasing.erase_overdue(context)
    assert names() == []
    backups.restore(elsewhere, tmp_path / "backup")
    running.run_pending(elsewhere, project.id)
    assert media.clip(elsewhere, fresh(elsewhere, recording), 0, 40) == wav(40)


def test_a_backup_that_broke_off_or_is_damaged_is_refused(context, elsewhere, tmp_path, monkeypatch):
    add_with_audio(context, ready_project(context, count=0))
    monkeypatch.setattr(backups, "HOLD_SECONDS", 0)
    with pytest.raises(Conflict, match="stalled"):
        backups.back_up(context, tmp_path / "backup")
    with pytest.raises(Invalid, match="not a finished backup"):
        backups.restore(elsewhere, tmp_path / "backup")
    (tmp_path / "backup" / "earmark.db").write_bytes(b"junk" * 1000)
    with pytest.raises(Invalid, match="cannot be read"):
        backups.restore(elsewhere, tmp_path / "backup")


@pytest.mark.parametrize("database_url", [None])
def test_a_backup_that_finds_no_audio_fails_and_a_restore_counts_what_it_lacks(context, elsewhere, tmp_path):
    project = ready_project(context, count=0)
    add_with_audio(context, project)
    running.run_pending(context, project.id)
    add_with_audio(context, project, "importing")
    env = {"EARMARK_DATA": str(tmp_path / "data"), "EARMARK_MEDIA_URL": str(tmp_path / "the wrong place")}
    done = CliRunner().invoke(main, ["backup", str(tmp_path / "backup")], env=env)
    assert (done.exit_code, "lacks audio files (2)" in done.stderr) == (1, True)
    assert backups.restore(elsewhere, tmp_path / "backup") == (1, 0, 2)
    assert backups.back_up(context, tmp_path / "whole") == (1, 2, 0)
    assert not backups.back_up(context, tmp_path / "rows", audio=False).missing
