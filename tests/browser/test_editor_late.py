"""Typed text and its time outlast the batch's lease, however that ends."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.editing import Editor, at_work, seconds_by_kind, transcript, workers


@pytest.fixture(autouse=True)
def movable_clock(page):
    page.clock.install()


@pytest.fixture
def expire(api, tmp_path_factory):
    """Ends a lease now, and waits for the server's sweep to notice."""

    def expire(editor, project):
        for path in tmp_path_factory.getbasetemp().glob("data*/earmark.db"):
            with closing(sqlite3.connect(path)) as store, store:
                store.execute("UPDATE batches SET expires_at = 0 WHERE project_id = ?", [project["id"]])
        editor.until(lambda: api.get(f"/projects/{project['id']}").json()["reserved_seconds"] == 0)

    return expire


def second_tab(editor, project):
    other = Editor(editor.page.context.new_page())
    other.page.goto(project["join_url"])
    other.sees("Welcome back")
    other.hear("Enter")
    return other


def test_answers_a_revision_and_the_text_in_hand_survive_a_long_time_offline(api, page, expire):
    editor, project = at_work(api, page, trusted=True)
    lost = editor.offer["id"]
    page.context.set_offline(True)
    for text, key in (("mistaken", "Enter"), ("unsent", "Control+g"), ("revised", "Enter")):
        editor.retype(text)
        editor.keep_busy(20)
        editor.press(key)
    expire(editor, project)
    page.context.set_offline(False)
    editor.until(lambda: "revised" in transcript(api, project))
    expect(editor.marked).to_have_text("unsent")
    editor.press("Enter")

    expect(page.get_by_text("no longer open")).to_be_visible()
    assert editor.offer["id"] != lost
    assert {"mistaken", "revised", "unsent"} & set(transcript(api, project).split()) == {"revised", "unsent"}
    assert seconds_by_kind(api, project)["work"] >= 60


@pytest.mark.parametrize("reloads", [False, True])
def test_a_long_pause_on_the_first_segment_keeps_its_text_and_its_time(api, page, expire, reloads):
    editor, project = at_work(api, page, trusted=True)
    editor.retype("patient")
    editor.keep_busy(60)
    editor.press("Escape")
    expire(editor, project)
    if reloads:
        page.reload()
    editor.tap("Carry on")
    expect(editor.marked).to_have_text("patient")
    editor.press("Enter")
    editor.until(lambda: "patient" in transcript(api, project))
    assert seconds_by_kind(api, project)["work"] >= 60


def test_stopping_sends_an_edit_to_an_earlier_answer_and_keeps_an_unfinished_segment(api, page):
    editor, project = at_work(api, page, trusted=True)
    for text, key in (("mistaken", "Enter"), ("unfinished", "Control+g"), ("revised", "Escape")):
        editor.retype(text)
        editor.keep_busy(10)
        editor.press(key)
    editor.tap("Stop for now")
    editor.sees("Stopped for now")
    expect(page.locator("#stopped .unfinished")).to_be_visible()
    assert {"mistaken", "revised", "unfinished"} & set(transcript(api, project).split()) == {"revised"}
    assert seconds_by_kind(api, project)["work"] >= 20

    page.reload()
    editor.tap("Carry on")
    expect(editor.marked).to_have_text("unfinished")
    editor.press("Enter")
    editor.until(lambda: "unfinished" in transcript(api, project))
    assert seconds_by_kind(api, project)["work"] >= 30


def test_stopping_in_one_tab_loses_no_answer_from_another(api, page):
    editor, project = at_work(api, page, trusted=True)
    editor.press("Escape")
    other = second_tab(editor, project)
    other.retype("elsewhere")
    editor.tap("Stop for now")
    editor.sees("Stopped for now")
    other.press("Enter")
    other.until(lambda: "elsewhere" in transcript(api, project))


def test_a_tab_carries_on_from_where_another_has_got_to(api, page):
    editor, project = at_work(api, page, trusted=True, batch_seconds=10)
    other = second_tab(editor, project)
    other.keep_busy(10)
    other.hear("Enter")
    assert other.offer["id"] != editor.offer["id"]
    other.retype("begun")
    editor.tap("Carry on here")
    expect(editor.marked).to_have_text("begun")
    other.sees("Open in another tab")


def test_a_tab_that_is_slow_to_reconnect_does_not_undo_a_revision(api, page):
    editor, project = at_work(api, page, trusted=True)
    page.route("**/answer", lambda route: route.fulfill(status=503))
    editor.retype("mistaken")
    editor.press("Enter")
    other = second_tab(editor, project)
    other.hear("Control+g")
    other.retype("revised")
    other.press("Enter")
    other.until(lambda: "revised" in transcript(api, project))

    page.unroute("**/answer")
    expect(page.get_by_text("No connection")).to_be_hidden(timeout=15_000)
    assert "revised" in transcript(api, project)
    assert workers(api, project)[0]["answers"] == 1
