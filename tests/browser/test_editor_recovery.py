"""Dropped connections, replaced links and withheld segments."""

from playwright.sync_api import expect

from tests.browser.editing import at_work, made_up, transcript, workers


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


def test_a_refused_answer_is_reported_and_does_not_hold_up_the_next(api, page):
    editor, project = at_work(api, page, trusted=True)
    page.route("**/answer", lambda route: route.fulfill(status=409, json={"message": "it cannot be"}), times=1)
    editor.hear("Enter")
    expect(page.get_by_text("An answer was not saved: it cannot be.")).to_be_visible()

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
    expect(editor.marked).to_have_text(editor.segments[0]["text"])
    withhold_and_reload(batch["segments"])
    assert editor.offer["id"] != batch["id"]


def test_a_segment_that_is_withheld_during_a_pause_is_taken_off_the_desk(api, page):
    editor, project = at_work(api, page, made_up([f"w{index}" for index in range(600)]))
    first = editor.segments[0]
    editor.retype("private")
    editor.press("Escape")
    withheld = {"withheld": [[first["start"], first["end"]]]}
    api.patch(f"/recordings/{project['recording']}", json=withheld).raise_for_status()
    editor.tap("Carry on")
    expect(editor.marked).not_to_have_text("private")
    expect(editor.text).to_be_visible()


def test_carrying_on_works_offline_and_stopping_says_what_it_waits_for(api, page):
    editor, project = at_work(api, page, trusted=True)
    page.context.set_offline(True)
    editor.retype("offline")
    editor.press("Escape")
    editor.hear("Enter")
    expect(editor.marked).to_have_text("offline")
    for button in ("Accept", "Pause", "Stop for now"):
        editor.tap(button)
    editor.sees("Waiting for the server")
    page.context.set_offline(False)
    editor.sees("Stopped for now")
    assert "offline" in transcript(api, project)


def test_above_a_phones_keyboard_the_offline_banner_covers_nothing_on_the_desk(api, page):
    editor, _ = at_work(api, page)
    page.set_viewport_size({"width": 360, "height": 340})
    page.context.set_offline(True)
    editor.press("Enter")
    expect(page.get_by_text("No connection")).to_be_in_viewport(ratio=1)
    banner = page.get_by_text("No connection").bounding_box()
    assert banner["y"] + banner["height"] <= page.locator("#prompt").bounding_box()["y"]


# Safari 15 has no AbortSignal.timeout. On iOS an audio element is silent until it has been played within a gesture.
AS_ON_AN_OLD_IPHONE = """{
  delete AbortSignal.timeout;
  const play = HTMLMediaElement.prototype.play, allowed = new WeakSet();
  let gesture;
  addEventListener("click", (event) => (gesture = event), true);
  HTMLMediaElement.prototype.play = function () {
    if (gesture?.eventPhase && !gesture.target.closest("#desk")) allowed.add(this);
    return allowed.has(this) ? play.call(this) : Promise.reject(new DOMException("", "NotAllowedError"));
  };
}"""


def test_with_the_limits_of_an_old_iphone_each_clip_plays_by_itself(api, page):
    page.add_init_script(AS_ON_AN_OLD_IPHONE)
    editor, project = at_work(api, page)
    page.reload()
    editor.sees("Welcome back")
    for _ in range(3):
        editor.hear("Enter")
    editor.until(lambda: workers(api, project)[0]["answers"] == 2)
