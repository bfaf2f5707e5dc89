"""Cookies and tokens that have ended stay ended, and a backup lets nobody in."""

import re
import shutil
from contextlib import closing

import pytest
from click.testing import CliRunner

from api.app import create_app
from api.cli import main
from dispatcher.errors import NotFound, Unauthorized
from dispatcher.services import access, backups, crowd, sign_ins
from dispatcher.services.context import Context
from tests.api.test_dashboard_pages import TOKEN, csrf_token, sign_in
from tests.cast import ready_project


@pytest.fixture
def app(context):
    access.set_up_admin(context, TOKEN)
    return create_app(context)


def signed_in(app, token=TOKEN):
    sign_in(browser := app.test_client(), token)
    return browser


def copy_of(browser, app):
    copy = app.test_client()
    copy.set_cookie("earmark", browser.get_cookie("earmark").value)
    return copy


def statuses(browser):
    return browser.get("/").status_code, browser.get("/api/v1/projects").status_code


def restored(tmp_path, *options, **settings):
    """The store that the command makes of the backup, and the tokens that it prints."""
    env = {"EARMARK_DATA": str(tmp_path / "restored"), "EARMARK_ADMIN_TOKEN": None, **settings}
    done = CliRunner().invoke(main, ["restore", *options, str(tmp_path / "backup")], env=env, catch_exceptions=False)
    return Context.open(tmp_path / "restored"), dict(re.findall(r"new token of (\w+).*: (\w+)", done.output))


def test_signing_out_ends_every_copy_of_the_cookie_and_no_other_browsers_sign_in(app, context):
    browser, other = signed_in(app), signed_in(app)
    copy = copy_of(browser, create_app(context))
    assert statuses(copy) == (200, 200)
    browser.post("/sign-out", data={"csrf_token": csrf_token(browser)})
    assert statuses(copy) == (303, 401)
    assert statuses(other) == (200, 200)


def test_signing_in_again_ends_the_browsers_earlier_cookie(app, context):
    browser = signed_in(app)
    earlier = copy_of(browser, app)
    sign_in(browser, access.add_requester(context, "ana"))
    assert (statuses(earlier), statuses(browser)) == ((303, 401), (200, 200))


def test_a_sign_in_outlasts_a_restart_but_not_its_lifetime(app, context):
    browser = signed_in(app)
    access.set_up_admin(context, TOKEN)
    assert statuses(browser) == (200, 200)
    context.clock.now += sign_ins.LIFETIME_SECONDS
    assert statuses(browser) == (303, 401)


def test_a_token_that_comes_back_does_not_bring_its_sign_ins_back(app, context):
    browser = signed_in(app)
    access.rotate_token(context, access.ADMIN)
    access.set_up_admin(context, TOKEN)
    assert statuses(browser) == (303, 401)


def test_a_backup_holds_no_key_to_cookies_and_nothing_to_guess_the_admins_token_by(app, context, tmp_path):
    with signed_in(app).session_transaction() as session:
        key = session["sign_in"]
    backups.back_up(context, tmp_path / "backup")
    stored = b"".join(path.read_bytes() for path in (tmp_path / "backup").glob("earmark.db*"))
    assert b"requesters" in stored
    for secret in (app.secret_key, key, access.hashed(key), access.hashed(TOKEN)):
        assert secret.encode() not in stored


@pytest.mark.parametrize("database_url", [None])
@pytest.mark.parametrize("made_by", ["backup", "copying the data folder"])
def test_a_restore_revives_nothing_that_was_rotated_or_revoked(app, context, tmp_path, made_by):
    old, project = access.add_requester(context, "ana"), ready_project(context)
    worker, link = crowd.invite(context, project.id, "ben")
    (_, workers_token), browser = crowd.join(context, link), signed_in(app, old)
    if made_by == "backup":
        backups.back_up(context, tmp_path / "backup")
    else:
        shutil.copytree(tmp_path / "data", tmp_path / "backup")
    access.rotate_token(context, "ana")
    crowd.revoke(context, worker)

    store, printed = restored(tmp_path)
    with closing(store.database):
        store.clock = context.clock
        assert statuses(copy_of(browser, create_app(store))) == (303, 401)
        for token in (old, TOKEN):
            with pytest.raises(Unauthorized):
                access.requester_for(store, token)
        with pytest.raises(Unauthorized):
            access.worker_for(store, workers_token)
        with pytest.raises(NotFound):
            crowd.join(store, link)
        assert [access.requester_for(store, token).name for token in printed.values()] == ["admin", "ana"]
        assert crowd.join(store, crowd.new_link(store, worker)[1])[0].id == worker.id


def test_a_worker_comes_back_by_the_open_link_after_a_restore(context, tmp_path):
    project = ready_project(context)
    worker, _ = crowd.join(context, project.join_code, "ben", "his secret")
    backups.back_up(context, tmp_path / "backup")
    store, _ = restored(tmp_path)
    with closing(store.database):
        assert crowd.join(store, project.join_code, "ben", "his secret")[0].id == worker.id


def test_a_store_that_is_only_moved_can_keep_its_tokens(app, context, tmp_path):
    token, (worker, link) = access.add_requester(context, "ana"), crowd.invite(context, ready_project(context).id, "b")
    _, workers_token = crowd.join(context, link)
    backups.back_up(context, tmp_path / "backup")
    store, printed = restored(tmp_path, "--keep-tokens", EARMARK_ADMIN_TOKEN=TOKEN)
    with closing(store.database):
        assert not printed
        assert access.requester_for(store, token).name == "ana"
        assert access.worker_for(store, workers_token).id == crowd.join(store, link)[0].id == worker.id
