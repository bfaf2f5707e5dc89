"""Which time counts. The page's clock is moved by the tests, and also runs on by itself."""

import pytest
from playwright.sync_api import expect

from tests.browser.editing import Editor, at_work, create_project, made_up, seconds_by_kind, workers


@pytest.fixture(autouse=True)
def movable_clock(page):
    page.clock.install()


def accepted_seconds(editor):
    count = len(editor.sent)
    editor.hear("Enter")
    return editor.until(lambda: editor.sent[count:])[0]["seconds"]


def test_a_short_look_at_another_tab_counts(api, page):
    editor, _ = at_work(api, page)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    editor.let_pass(35)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    editor.let_pass(35)
    assert 70 <= accepted_seconds(editor) < 100
    expect(page.locator("#totals")).to_contain_text("1 done")
    expect(page.locator("#worked")).to_contain_text("1:")


def test_long_idleness_does_not_count_but_the_work_before_it_does(api, page):
    editor, _ = at_work(api, page)
    editor.keep_busy(10)
    editor.let_pass(600)
    editor.sees("Still there?")
    editor.hear("Enter")
    assert 10 <= accepted_seconds(editor) < 40


def test_a_pause_hides_the_text_and_does_not_count(api, page):
    editor, _ = at_work(api, page)
    editor.retype("half typed")
    editor.press("Escape")
    editor.sees("Paused")
    expect(editor.text).to_be_hidden()
    assert page.evaluate("sound.paused")
    editor.let_pass(40)
    editor.hear("Enter")
    expect(editor.marked).to_have_text("half typed")
    assert accepted_seconds(editor) < 40


def test_no_new_segment_is_offered_once_the_batch_has_had_its_time(api, page):
    editor, project = at_work(api, page, batch_seconds=30)
    first = editor.offer
    assert len(first["segments"]) > 1
    editor.keep_busy(30)
    editor.hear("Enter")
    assert editor.offer["id"] != first["id"]
    assert workers(api, project)[0]["answers"] == 1


def test_a_worker_is_warned_before_the_paid_time_ends_and_told_when_it_has(api, page):
    editor, project = at_work(api, page, batch_seconds=30)
    warning = page.locator("#overtime")
    editor.keep_busy(35)
    expect(warning).to_be_hidden()
    editor.keep_busy(35)
    expect(warning).to_contain_text("nearly used up")
    editor.keep_busy(25)
    expect(warning).to_contain_text("is not paid")
    expect(page.locator("#worked")).to_have_text("1:30")
    editor.hear("Enter")
    expect(warning).to_be_hidden()
    assert seconds_by_kind(api, project)["work"] == 90


def test_a_reload_keeps_the_place_the_text_and_the_time(api, page):
    editor, _ = at_work(api, page)
    editor.hear("Enter")
    editor.keep_busy(20)
    editor.retype("half typed")
    page.reload()
    editor.sees("Welcome back")
    editor.hear("Enter")
    expect(page.get_by_text("Segment 2")).to_be_visible()
    expect(editor.marked).to_have_text("half typed")
    assert 20 <= accepted_seconds(editor) < 40


def test_only_one_tab_runs_the_clock(api, page):
    editor, project = at_work(api, page)
    other = page.context.new_page()
    other.goto(project["join_url"])
    other.get_by_role("button", name="Carry on").click()
    expect(other.get_by_label("Words to correct")).to_be_visible()
    editor.sees("Open in another tab")


def test_reading_and_practising_are_paid_but_idling_over_them_is_not(api, page):
    project = create_project(api, made_up(), trust_reported_time=True, hourly_rate="360", batch_seconds=5)
    editor = Editor(page)
    page.goto(project["join_url"])
    editor.sees("Listen, and correct")
    for seconds in (40, 41, 200):
        page.clock.fast_forward(1000 * seconds)
        page.mouse.move(seconds, 50)
    page.get_by_label("I agree").check()
    page.get_by_label("Your name").fill("reader")
    editor.press("Enter")
    editor.sees("One marked word is wrong")
    page.clock.fast_forward(30_000)
    editor.practise()
    editor.hear("Enter")
    editor.keep_busy(5)
    editor.hear("Enter")
    paid = seconds_by_kind(api, project)
    assert 80 <= paid["instructions"] < 110
    assert 30 <= paid["practice"] < 60
    assert float(page.locator("#earned").text_content()) >= round(paid.total() / 10, 2)


def test_reloading_the_instructions_or_the_practice_keeps_their_time(api, page):
    project, editor = create_project(api, made_up(), trust_reported_time=True), Editor(page)
    page.goto(project["join_url"])
    editor.sees("Listen, and correct")
    editor.let_pass(40)
    editor.join(project["join_url"])
    editor.sees("One marked word is wrong")
    editor.let_pass(30)
    page.reload()
    editor.tap("Carry on")
    editor.practise()
    editor.begin().hear("Enter")
    paid = editor.until(lambda: (paid := seconds_by_kind(api, project))["work"] and paid)
    assert 40 <= paid["instructions"] < 70
    assert 30 <= paid["practice"] < 60


def test_the_server_counts_reading_from_the_first_opening_of_the_page(api, page):
    project, editor = create_project(api, made_up()), Editor(page)
    page.goto(project["join_url"])
    editor.sees("Listen, and correct")
    editor.let_pass(40)
    page.wait_for_timeout(4000)
    editor.start(project["join_url"])
    assert editor.offer["me"]["extra_time"]["instructions"] >= 4
