"""Workers whom a platform sends, from the link to the code."""

from playwright.sync_api import expect

from tests.browser.editing import Editor, at_work, create_project, made_up, workers


def recruiting(api, connector=None, **settings):
    project = create_project(api, made_up(), trust_reported_time=True, **settings)
    connector = {"platform": "prolific", "stint_seconds": 30, "base_reward": "0.50", "code": "C0DE"} | (connector or {})
    api.put(f"/projects/{project['id']}/connector", json=connector).raise_for_status()
    return project


def begin(editor, link):
    editor.join(link, name=None)
    editor.practise()
    editor.hear("Enter")


def test_a_stint_runs_from_the_platforms_link_to_its_code(api, page):
    page.clock.install()
    project, editor = recruiting(api), Editor(page)
    link = project["join_url"] + "?PROLIFIC_PID=p1&SESSION_ID=s1"
    page.goto(link)
    expect(page.get_by_text("It pays 0.50 USD")).to_be_visible()
    assert api.get(f"/projects/{project['id']}").json()["reserved_seconds"] == 150
    assert workers(api, project)[0]["consented_at"] is None
    begin(editor, link)
    assert workers(api, project)[0]["consented_at"]
    expect(page.locator("#totals")).to_contain_text("of 0:30")
    assert "C0DE" not in page.content() + str(editor.offer)

    editor.keep_busy(30)
    editor.press("Enter")
    for _ in range(2):
        editor.sees("Your task is complete")
        expect(page.get_by_label("Your completion code")).to_have_value("C0DE")
        expect(page.locator("#complete")).to_contain_text("You have earned 0.50 USD")
        expect(page.locator("#back")).to_have_attribute("href", "https://app.prolific.com/submissions/complete?cc=C0DE")
        page.reload()
    editor.sees("Your task is complete")
    editor.check_accessibility()

    page.evaluate("localStorage.clear()")
    page.reload()
    editor.sees("This ID is already in use")


def test_the_bar_follows_the_stint_across_short_batches(api, page):
    page.clock.install()
    project, editor = recruiting(api, {"stint_seconds": 200}, batch_seconds=50), Editor(page)
    editor.start(project["join_url"] + "?PROLIFIC_PID=p1", name=None)
    first = editor.offer["id"]
    editor.keep_busy(50)
    editor.hear("Enter")
    assert editor.offer["id"] != first
    assert 0.25 <= page.locator("#progress").evaluate("bar => bar.value") < 0.5


def test_one_who_finds_the_work_gone_gets_the_code_and_one_who_cannot_be_paid_is_told_first(api, page):
    project, editor = recruiting(api, {"platform": "clickworker", "code": None}, budget_seconds=200), Editor(page)
    api.post(f"/projects/{project['id']}/close")
    page.goto(project["join_url"] + "?user_id=1")
    expect(page.get_by_text("ended the project. You still get the full reward")).to_be_visible()
    code = page.get_by_label("Your completion code").input_value()
    [stint] = api.get(f"/projects/{project['id']}/stints", params={"search": code}).json()["stints"]
    assert stint["external_id"] == "1"
    expect(page.locator("#back")).to_be_hidden()
    expect(page.get_by_text("Copy this code, go back to the platform")).to_be_visible()
    editor.tap("Copy the code")
    expect(page.get_by_text("Copied.")).to_be_visible()
    page.get_by_text("Report a problem").click()
    page.get_by_label("What is wrong?").press("ControlOrMeta+v")
    expect(page.get_by_label("What is wrong?")).to_have_value(code)

    page.goto(project["join_url"] + "?user_id=2")
    editor.sees("There is no place left")
    editor.check_accessibility()


def test_a_worker_reports_a_problem_gives_up_and_starts_again(api, page):
    project, editor = recruiting(api), Editor(page)
    begin(editor, project["join_url"] + "?PROLIFIC_PID=p1")
    page.get_by_text("Report a problem").click()
    page.get_by_label("What is wrong?").press_sequentially("No\nsound")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("Sent. Thank you.")).to_be_visible()
    [problem] = api.get(f"/projects/{project['id']}/problems").json()["problems"]
    assert (problem["text"], problem["start"], editor.sent) == ("No\nsound", editor.segments[0]["start"], [])

    for button in ("Pause", "Stop for now", "Give up the task"):
        page.get_by_role("button", name=button).click()
    editor.sees("Your place was given back")
    assert api.get(f"/projects/{project['id']}").json()["reserved_seconds"] == 0
    editor.press("Enter")
    editor.sees("Welcome back")
    editor.hear("Enter")

    api.patch(f"/workers/{workers(api, project)[0]['id']}", json={"standing": "stopped"}).raise_for_status()
    for button in ("Pause", "Stop for now", "Give up the task", "Start again"):
        page.get_by_role("button", name=button).click()
    editor.sees("This task cannot be started again")


def test_a_replaced_link_keeps_out_only_newcomers(api, page):
    editor, project = at_work(api, page)
    new = api.post(f"/projects/{project['id']}/join-link").json()
    page.reload()
    editor.sees("Welcome back")
    editor.join(new["join_url"])
    editor.sees("One marked word is wrong")
    assert len(workers(api, project)) == 1
    page.evaluate("localStorage.clear()")
    page.goto(project["join_url"])
    editor.sees("This link does not work")
