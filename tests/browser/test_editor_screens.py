"""Joining, coming back, and the ways in which work ends."""

from playwright.sync_api import expect

from tests.browser.editing import Editor, at_work, create_project, made_up, sample, transcript, trust_all, workers
from tests.servers import bearer

ONE_SEGMENT = [f"w{index}" for index in range(12)]


def test_a_newcomer_checks_the_sound_agrees_and_practises_unscored(api, page):
    project = create_project(api, made_up(), contact="help@example.org")
    editor = Editor(page)
    page.goto(project["join_url"] + "?external_id=worker-7")
    expect(page.get_by_label("Your name")).to_have_value("worker-7")
    page.get_by_role("button", name="Play a test sound").click()
    expect(page.get_by_text("You should hear a voice")).to_be_visible()
    editor.check_accessibility()
    page.get_by_role("button", name="Continue").click()
    assert workers(api, project) == []

    page.get_by_label("I agree").check()
    page.get_by_role("button", name="Continue").click()
    editor.sees("One marked word is wrong")
    editor.check_accessibility()
    editor.hear("Enter")
    editor.sees("Not quite")
    editor.press("Enter")
    editor.sees("That is all there is to it")
    editor.check_accessibility()
    [worker] = workers(api, project)
    assert (worker["external_id"], worker["answers"]) == ("worker-7", 0)
    assert worker["consented_at"]
    assert api.get(f"/projects/{project['id']}").json()["reserved_seconds"] == 0


def test_a_name_that_is_taken_is_explained(api, page):
    project = create_project(api, made_up())
    api.post(f"/join/{project['join_code']}", json={"external_id": "worker-1"})
    Editor(page).join(project["join_url"])
    expect(page.get_by_text("already joined with that name")).to_be_visible()


def test_a_worker_who_stops_frees_their_batch_and_comes_back_as_themselves(api, page):
    editor, project = at_work(api, page)
    editor.hear("Enter")
    editor.press("Escape")
    page.get_by_role("button", name="Stop for now").click()
    editor.sees("Stopped for now")
    assert api.get(f"/projects/{project['id']}").json()["reserved_seconds"] == 0

    page.goto(project["join_url"])
    editor.sees("Welcome back")
    editor.hear("Enter")
    editor.hear("Enter")
    editor.until(lambda: [worker["answers"] for worker in workers(api, project)] == [2])

    page.goto(project["join_url"] + "?worker=worker-2")
    expect(page.get_by_label("Your name")).to_have_value("worker-2")


def test_a_shared_browser_can_change_hands_and_back(api, page):
    editor, project = at_work(api, page)
    editor.hear("Enter")
    for name in ("worker-2", "worker-1"):
        page.reload()
        page.get_by_role("button", name="I am somebody else").click()
        page.get_by_label("I agree").check()
        page.get_by_label("Your name").fill(name)
        editor.press("Enter")
        expect(editor.text).to_be_visible()
    expect(page.get_by_text("Segment 2")).to_be_visible()
    assert [worker["external_id"] for worker in workers(api, project)] == ["worker-1", "worker-2"]


def test_a_new_personal_link_ends_the_old_one_and_sends_what_it_could_not(api, page):
    project = create_project(api, made_up(), invitation_only=True)
    invitation = api.post(f"/projects/{project['id']}/invitations", json={"external_id": "invited"}).json()
    trust_all(api, project)
    editor = Editor(page).start(invitation["join_url"], name=None)
    renewed = api.post(f"/workers/{invitation['worker']['id']}/link").json()
    editor.retype("stranded")
    editor.press("Enter")
    editor.sees("Your access has ended")
    page.reload()
    editor.sees("This link does not work")
    editor.check_accessibility()

    editor.join(renewed["join_url"], name=None)
    expect(page.get_by_text("Segment 2")).to_be_visible()
    assert "stranded" in transcript(api, project)


def test_a_worker_waits_for_what_another_holds_and_then_finishes(api, page):
    page.clock.install()
    project = create_project(api, made_up(ONE_SEGMENT))
    other = bearer(api.post(f"/join/{project['join_code']}", json={"external_id": "other"}).json()["token"])
    held = api.post("/batches", headers=other).json()
    editor = Editor(page)
    editor.join(project["join_url"])
    editor.practise()
    editor.press("Enter")
    editor.sees("Waiting for more work")

    api.post(f"/batches/{held['id']}/return", headers=other)
    editor.until(lambda: editor.let_pass(5) or page.get_by_text("There is more work").is_visible())
    editor.hear("Enter")
    editor.accept_all()
    editor.sees("All finished")


def test_a_spent_budget_is_told_apart_and_shows_the_earnings(api, page):
    page.clock.install()
    editor, project = at_work(api, page, budget_seconds=70, hourly_rate="36.00")
    editor.keep_busy(70)
    editor.press("Enter")
    editor.sees("The budget is spent")
    # The batch leaves room for however long the instructions were on the screen.
    [row] = api.get(f"/projects/{project['id']}/payments").json()
    assert 0.5 < float(row["amount"]) <= 0.7
    expect(page.locator("#budget_spent")).to_contain_text(f"You have earned {row['amount']} USD")


def test_a_paused_project_resumes_by_itself_and_a_closed_one_ends(api, page):
    page.clock.install()
    editor, project = at_work(api, page, batch_seconds=5)
    api.post(f"/projects/{project['id']}/pause")
    editor.keep_busy(5)
    editor.press("Enter")
    editor.sees("The project is paused")

    api.post(f"/projects/{project['id']}/resume")
    editor.until(lambda: editor.let_pass(10) or page.get_by_text("There is more work").is_visible())
    editor.hear("Enter")
    api.post(f"/projects/{project['id']}/close")
    editor.keep_busy(5)
    editor.press("Enter")
    editor.sees("The project is closed")


def test_a_stopped_worker_is_thanked_and_paid(api, page):
    page.clock.install()
    editor, project = at_work(api, page, batch_seconds=5, hourly_rate="36.00")
    api.patch(f"/workers/{workers(api, project)[0]['id']}", json={"standing": "stopped"})
    editor.keep_busy(5)
    editor.press("Enter")
    editor.sees("Thank you for your work")
    expect(page.locator("#no-more")).to_contain_text("your time is paid")
    expect(page.locator("#no-more")).to_contain_text("You have earned")
    editor.check_accessibility()


def test_a_reached_target_ends_the_work(api, page):
    editor, _ = at_work(api, page)
    done = {"status": "done", "reason": "target_reached", "me": editor.offer["me"]}
    page.route("**/batches?*", lambda route: route.fulfill(json=done))
    editor.accept_all()
    editor.sees("The work is complete")
    editor.check_accessibility()


def test_the_totals_carry_over_to_the_next_batch(api, page):
    page.clock.install()
    editor, project = at_work(api, page, batch_seconds=10)
    for answers in (1, 2):
        editor.keep_busy(10)
        editor.hear("Enter")
        expect(page.locator("#answered")).to_have_text(str(answers))
    editor.press("Escape")
    minutes, seconds = map(int, page.locator("#worked").text_content().split(":"))
    assert 60 * minutes + seconds >= int(workers(api, project)[0]["paid_seconds"]) >= 20


def test_a_planted_word_looks_like_any_other_doubtful_word(api, page):
    editor, project = at_work(api, page, sample())
    draft = api.get(f"/recordings/{project['recording']}/transcript?version=draft").json()["words"]
    markup, fields = {True: set(), False: set()}, set()
    for index, segment in enumerate(editor.segments):
        expect(page.locator("#place")).to_have_text(f"Segment {index + 1}")
        words = [word for word in segment["words"] if word["part"] == "text"]
        spans = editor.text.evaluate(
            """box => [...box.previousElementSibling.querySelectorAll("mark span")].map(span => {
                const bare = span.cloneNode();
                bare.classList.remove("playing");
                return bare.outerHTML;
            })"""
        )
        for word, span, drafted in zip(words, spans, draft[segment["first_word"] : segment["end_word"]], strict=True):
            planted = word["text"] != drafted["text"]
            fields.add((*segment, *word))
            if planted or word["doubtful"]:
                markup[planted].add(span)
        if markup[True] and markup[False]:
            break
        editor.hear("Control+u")
    assert markup[True] == markup[False] == {'<span class="doubtful"></span>'}
    assert len(fields) == 1
