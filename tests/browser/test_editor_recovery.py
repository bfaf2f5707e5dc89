"""Dropped connections and lost leases."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.editing import at_work, made_up, transcript, workers


@pytest.fixture
def expire(api, tmp_path_factory):
    """Ends a lease now, and waits for the server's sweep to notice."""

    def expire(editor, project):
        for path in tmp_path_factory.getbasetemp().glob("data*/earmark.db"):
            with closing(sqlite3.connect(path)) as store, store:
                store.execute("UPDATE batches SET expires_at = 0 WHERE id = ?", [editor.offer["id"]])
        editor.until(lambda: api.get(f"/projects/{project['id']}").json()["reserved_seconds"] == 0)

    return expire


def test_work_goes_on_through_a_dropped_connection_and_is_sent_after_it(api, page):
    clips = []
    page.on("requestfinished", lambda call: call.url.endswith("/clip") and clips.append(call))
    editor, project = at_work(api, page, trusted=True)
    editor.until(lambda: len(clips) >= 4)
    page.context.set_offline(True)
    for word in ("first", "second"):
        editor.retype(word)
        editor.hear("Enter")
    expect(page.get_by_text("No connection")).to_be_visible()
    assert workers(api, project)[0]["answers"] == 0

    page.context.set_offline(False)
    editor.until(lambda: {"first", "second"} <= set(transcript(api, project).split()))
    expect(page.get_by_text("No connection")).to_be_hidden()


def test_an_unsent_answer_survives_a_reload(api, page):
    editor, project = at_work(api, page, trusted=True)
    page.route("**/answer", lambda route: route.fulfill(status=503))
    editor.retype("kept")
    editor.hear("Enter")
    expect(page.get_by_text("No connection")).to_be_visible()
    page.goto("about:blank")
    page.unroute("**/answer")
    assert "kept" not in transcript(api, project)

    page.goto(project["join_url"])
    editor.sees("Welcome back")
    assert "kept" in transcript(api, project)


def test_turning_the_open_link_off_strands_neither_a_worker_nor_their_unsent_answer(api, page):
    editor, project = at_work(api, page, trusted=True)
    page.route("**/answer", lambda route: route.fulfill(status=503))
    editor.retype("kept")
    editor.hear("Enter")
    page.goto("about:blank")
    page.unroute("**/answer")
    api.patch(f"/projects/{project['id']}", json={"invitation_only": True}).raise_for_status()

    page.goto(project["join_url"])
    editor.sees("Welcome back")
    assert "kept" in transcript(api, project)
    expect(page.get_by_role("button")).to_have_count(1)
    expect(page.get_by_text("needs JavaScript")).to_be_hidden()
    editor.hear("Enter")
    expect(page.get_by_text("Segment 2")).to_be_visible()
    editor.check_accessibility()

    api.delete(f"/workers/{workers(api, project)[0]['id']}/link").raise_for_status()
    page.reload()
    editor.sees("This link does not work")


def test_an_answer_after_a_lost_lease_is_kept_and_a_new_batch_follows(api, page, expire):
    editor, project = at_work(api, page, trusted=True)
    lost = editor.offer["id"]
    expire(editor, project)
    editor.retype("late")
    editor.press("Enter")

    expect(page.get_by_text("no longer open")).to_be_visible()
    assert editor.offer["id"] != lost
    expect(editor.text).to_have_value(editor.segments[0]["text"])
    assert "late" in transcript(api, project)


def test_a_refused_answer_is_reported_and_does_not_hold_up_the_next(api, page, expire):
    editor, project = at_work(api, page, trusted=True)
    editor.hear("Enter")
    editor.until(lambda: workers(api, project)[0]["answers"] == 1)
    expire(editor, project)
    editor.hear("Control+g")
    editor.retype("too late to revise")
    editor.press("Enter")
    expect(page.get_by_text("An answer was not saved")).to_be_visible()
    expect(page.get_by_text("no longer open")).to_be_visible()

    editor.retype("onwards")
    editor.press("Enter")
    editor.until(lambda: "onwards" in transcript(api, project))


def test_a_clip_that_is_refused_says_so_and_can_be_tried_again(api, page):
    editor, _ = at_work(api, page)
    page.route("**/clip?wide=true", lambda route: route.fulfill(status=404, json={"message": "gone"}), times=1)
    editor.press("Control+m")
    expect(page.get_by_text("The clip could not be loaded: gone")).to_be_visible()
    assert editor.hear("Shift+Enter")["seconds"] > 10


def test_an_open_batch_that_is_withheld_in_part_or_whole_is_carried_on_from_what_is_left(api, page):
    editor, project = at_work(api, page, made_up([f"w{index}" for index in range(600)]), batch_seconds=30)
    batch = editor.offer

    def withhold_and_reload(segments):
        ranges = [[segment["start"], segment["end"]] for segment in segments]
        api.patch(f"/recordings/{project['recording']}", json={"withheld": ranges}).raise_for_status()
        page.reload()
        editor.sees("Welcome back")
        editor.hear("Enter")

    editor.retype("typed over the first")
    withhold_and_reload(batch["segments"][:1])
    assert editor.offer["id"] == batch["id"]
    expect(editor.text).to_have_value(editor.segments[0]["text"])
    withhold_and_reload(batch["segments"])
    assert editor.offer["id"] != batch["id"]
