import re
import shutil
import zipfile
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.cast import ctm, wav
from tests.servers import ADMIN_TOKEN, bearer, settled, trust

BOOKS = ("260-123440", "2830-3979")
POLL_MS = 3000

expect.set_options(timeout=20_000)


@pytest.fixture
def page(page, api):
    """Signed in, with timers that a test can run ahead."""
    page.clock.install()
    page.goto(f"{api.site}/sign-in#{ADMIN_TOKEN}")
    page.wait_for_url(f"{api.site}/")
    return page


def new_project(api, words=200, audio=False, **settings):
    """A project with one recording, `talk`. Gives both."""
    settings = {"name": "Talks", "budget_seconds": 3600, "external_audio": True} | settings
    project = api.post("/projects", json={"trust_reported_time": True} | settings).json()
    files = {"draft": ("talk.ctm", ctm(words=words))} | ({"audio": ("talk.wav", wav(words / 2))} if audio else {})
    [recording] = api.post(f"/projects/{project['id']}/recordings", files=files).json()["recordings"]
    return settled(api, project["id"]), recording


def join(api, url, name="first"):
    return api.post(f"/join/{url.rpartition('/')[2]}", json={"external_id": name})


def worker(api, project, name="first"):
    return bearer(join(api, project["join_url"], name).json()["token"])


def offer(api, headers):
    return api.post("/batches", headers=headers).json()


def correct_one(api, headers, text="zebra"):
    segment = next(s for s in offer(api, headers)["segments"] if s["text"] and not s["answer"])
    answer = {"text": " ".join([text, *segment["text"].split()[1:]]), "seconds": 6}
    api.put(f"/segments/{segment['id']}/answer", json=answer, headers=headers).raise_for_status()
    return segment


def propose_unlikely(api, headers):
    """Three changes, to grey words that nothing casts doubt on."""
    segment = next(s for s in offer(api, headers)["segments"] if len(s["after"].split()) == 8)
    after = segment["after"].split()
    after[2:7:2] = "zebra", "quagga", "okapi"
    answer = {"text": segment["text"], "after": " ".join(after), "seconds": 6}
    api.put(f"/segments/{segment['id']}/answer", json=answer, headers=headers).raise_for_status()


def transcript(api, recording):
    return " ".join(api.get(f"/recordings/{recording['id']}/transcript?format=txt").text.split())


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def press(within, name):
    within.get_by_role("button", name=re.compile(f"^{name}")).first.click()


def tab(page, name):
    page.locator("#tabs").get_by_text(name).click()
    page.wait_for_load_state()


def poll(page):
    with page.expect_response(page.url):
        page.clock.run_for(POLL_MS)


@contextmanager
def saying(page, message):
    """What is done in the block ends with this message."""
    page.locator("#toast").evaluate("toast => toast.replaceChildren()")
    yield
    expect(page.locator("#toast")).to_contain_text(message)


def edit(page, old, new, paragraph=0):
    page.locator("[data-edit]").nth(paragraph).click()
    box = page.locator("#edit textarea")
    assert old in box.input_value()
    box.fill(box.input_value().replace(old, new, 1))
    with saying(page, "Edit saved"):
        press(page, "Save edit")


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path()


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    serious = [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")]
    assert not serious, page.url


@pytest.mark.chromium_only("it chooses a folder")
def test_from_upload_to_download(page, api, shared_data, tmp_path):
    for book in BOOKS:
        for path in (shared_data / "audiobooks").glob(f"{book}.*"):
            shutil.copy(path, tmp_path)
    page.get_by_label("Name", exact=True).fill("Audiobooks")
    page.get_by_label("Hourly rate").fill("30")
    press(page, "Create project")
    page.wait_for_url("**/recordings")
    project_id = page.url.split("/")[-2]

    page.get_by_label("Choose a folder").set_input_files(tmp_path)
    expect(page.locator("#upload-summary")).to_have_text("Upload finished: 4 added, 4 skipped.")
    assert settled(api, project_id)["budget_seconds"] == 0

    tab(page, "Overview")
    expect(page.locator("#forecast")).to_contain_text("Estimate")
    assert page.locator("#forecast img").evaluate("image => image.decode().then(() => image.naturalWidth)")
    press(page, "Use")
    expect(page.locator("#quote")).to_contain_text("It would remove an estimated")
    page.get_by_label("Amount of work").fill("10")
    expect(page.locator("#quote")).to_contain_text("10 min costs at most 5.00 USD")
    with saying(page, "Budget saved"):
        press(page, "Save budget")
    assert settled(api, project_id)["budget_seconds"] == 600

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    with saying(page, "Link copied"):
        press(page, "Copy")
    me = trust(api, worker(api, {"join_url": page.evaluate("navigator.clipboard.readText()")}))
    settled(api, project_id)
    segment = correct_one(api, me)
    expect(page.locator("#workers")).to_contain_text("first")
    expect(page.locator("#progress")).to_contain_text("1 change in")
    expect(page.locator("#timings img")).to_be_visible()

    page.get_by_role("link", name=segment["recording"]).click()
    change = page.locator(".changes li")
    expect(change).to_contain_text(f"{segment['text'].split()[0]} zebra by first")
    word = page.locator("[data-start]").nth(150)
    word.click()
    start = float(word.get_attribute("data-start"))
    expect(page.locator("audio")).to_have_js_property("seeking", False)
    expect(page.locator("audio")).to_have_js_property("paused", False)
    # The mark moves on with the speech.
    expect(word).not_to_have_attribute("data-playing", "")
    assert page.locator("audio").evaluate("audio => audio.played.start(0)") == pytest.approx(start, abs=0.2)

    paragraph = change.evaluate(
        "item => [...document.querySelectorAll('.paragraph')].findIndex(one => one.contains(item))"
    )
    edit(page, "zebra", "quagga", paragraph)
    expect(change).to_contain_text(["by first, overruled", "quagga by you"])
    page.get_by_text("Download", exact=True).click()
    assert "quagga" in downloaded(page, "Download file").read_text()
    with saying(page, "Undone"):
        press(page, "Undo: quagga")

    page.get_by_role("link", name="Recordings").click()
    with zipfile.ZipFile(downloaded(page, "Download zip")) as archive:
        each = {f"{book}.{format}" for book in BOOKS for format in ("json", "txt", "srt", "vtt", "ctm")}
        assert set(archive.namelist()) >= each
        assert not {"changes.csv", "manifest.jsonl"} & set(archive.namelist())
        text = archive.read(f"{segment['recording']}.txt").decode()
    assert "zebra" in text and "quagga" not in text


def test_an_audiobook_goes_from_upload_through_the_editor_to_download_by_the_pages_alone(page, browser, shared_data):
    book = shared_data / "audiobooks" / BOOKS[0]
    page.get_by_label("Name", exact=True).fill("One book")
    press(page, "Create project")
    page.wait_for_url("**/recordings")
    page.get_by_label("Choose files").set_input_files([book.with_suffix(".json"), book.with_suffix(".opus")])
    expect(page.locator("#recordings .badge")).to_have_text("Ready")
    tab(page, "Overview")
    page.get_by_label("Amount of work").fill("10")
    with saying(page, "Budget saved"):
        press(page, "Save budget")
    expect(page.locator("#forecast")).not_to_contain_text("being brought up to date")

    added = ["zebra", "quagga", "okapi"]
    with browser.new_context() as profile:
        editor = Editor(profile.new_page())
        editor.join(page.get_by_label("Open join link").input_value())
        editor.practise()
        tab(page, "Workers")
        page.get_by_role("link", name="worker-1").click()
        with saying(page, "Trusted"):
            press(page, "Trust")
        editor.begin()
        for word in added:
            editor.press("ControlOrMeta+End")
            editor.type(f" {word}")
            editor.hear("Enter")
        for key in ("Escape", "Tab", "Enter"):
            editor.press(key)
        editor.sees("Stopped for now")

    page.get_by_role("link", name="One book").click()
    tab(page, "Recordings")
    page.get_by_role("link", name=BOOKS[0]).click()
    page.get_by_text("Download", exact=True).click()
    words = re.findall(r"\w+", downloaded(page, "Download file").read_text().lower())
    assert sorted(word for word in words if word in added) == sorted(added)


def test_a_target_is_typed_as_a_percentage_and_can_be_cleared(page, api):
    project, _ = new_project(api)
    url = f"/projects/{project['id']}"
    page.goto(api.site + url)
    expect(page.locator("#error-rate")).to_contain_text("90% interval")
    page.get_by_label("Target, in percent").fill("0.7")
    with saying(page, "Target saved"):
        page.keyboard.press("Enter")
    assert api.get(url).json()["target_error_rate"] == 0.007
    expect(page.get_by_label("Target, in percent")).to_have_value("0.7")
    with saying(page, "Target cleared"):
        press(page, "Clear target")
    assert api.get(url).json()["target_error_rate"] is None
    expect(page.get_by_label("Target, in percent")).to_be_empty()


@pytest.mark.parametrize("in_house", [False, True])
def test_a_new_project_checks_its_workers_unless_told_not_to(page, api, in_house):
    page.get_by_label("Name", exact=True).fill("Strangers")
    if in_house:
        page.get_by_label("In-house staff").check()
    press(page, "Create project")
    page.wait_for_url("**/recordings")
    assert api.get(f"/projects/{page.url.split('/')[-2]}").json()["quality_checks"] is not in_house


def test_a_worker_is_trusted_stopped_reinstated_and_checked_again(page, api):
    project, recording = new_project(api)
    propose_unlikely(api, worker(api, project))
    page.goto(f"{api.site}/projects/{project['id']}/workers")
    page.get_by_role("link", name="first").click()
    for button, badge, believed in [
        ("Trust", "Trusted by you", True),
        ("Stop", "Stopped by you", False),
        ("Reinstate", "Reinstated", False),
        ("Go back to checking", "Checked", False),
    ]:
        press(page, button)
        if button == "Stop":
            expect(page.get_by_role("dialog")).to_contain_text("held back, earlier ones too")
            press(page.get_by_role("dialog"), button)
        expect(page.locator("h1 .badge")).to_have_text(badge)
        assert ("zebra" in transcript(api, recording)) == believed


def test_held_changes_are_heard_and_decided_by_keyboard_or_applied_in_the_transcript(page, api):
    project, recording = new_project(api, audio=True)
    propose_unlikely(api, worker(api, project))
    page.goto(f"{api.site}/projects/{project['id']}/review")
    cases, audio = page.locator(".case"), page.locator("audio")
    expect(cases.first).to_contain_text(re.compile(r"By first ·\s+estimated chance of being right: \d+%"))
    accepted, rejected, left = cases.locator("ins").all_text_contents()

    expect(cases.first.get_by_role("button", name="Play")).to_be_focused()
    audio.evaluate("audio => { window.times = []; audio.ontimeupdate = () => times.push(audio.currentTime) }")
    page.keyboard.press("Space")
    expect(audio).to_have_js_property("paused", False)
    expect(audio).to_have_js_property("paused", True)
    start, end = (float(cases.first.get_attribute(f"data-{edge}")) for edge in ("from", "to"))
    heard = page.evaluate("times")
    assert heard[0] >= start - 0.01 and end <= heard[-1] < audio.evaluate("audio => audio.duration")

    for key in ("r", "ArrowUp", "a", "r", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("[aria-pressed=true]")).to_have_text(["Accept", "Reject"])
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(cases.locator("ins")).to_have_text([left])
    assert {accepted, rejected, left} & set(transcript(api, recording).split()) == {accepted}

    cases.get_by_role("link").click()
    expect(page.locator(".changes .held")).to_contain_text(f"{left} by first, held back")
    page.locator(".changes .held").get_by_role("button", name="Show the change").click()
    expect(page.locator("#audio")).to_have_js_property("paused", False)
    with saying(page, "Applied"):
        press(page, "Apply")
    assert left in transcript(api, recording)


def test_rival_texts_share_a_row_whose_buttons_say_what_the_download_has(page, api):
    project, recording = new_project(api, words=8)
    api.patch(f"/recordings/{recording['id']}", json={"check_all": True})
    for name, word in (("first", "zebra"), ("second", "quagga")):
        settled(api, project["id"])
        me = worker(api, project, name)
        batch = offer(api, me)
        segment = next(s for s in batch["segments"] if s["first_word"] == 0 and s["text"])
        answer = {"line": segment["line"].replace("w0", word), "seconds": 6}
        api.put(f"/segments/{segment['id']}/answer", json=answer, headers=me).raise_for_status()
        api.post(f"/batches/{batch['id']}/return", headers=me)
        api.patch(f"/workers/{api.get('/me', headers=me).json()['worker_id']}", json={"standing": "stopped"})
    page.goto(f"{api.site}/projects/{project['id']}/review")
    expect(page.locator(".case")).to_have_count(1)
    assert_accessible(page)
    for button, word in (("Accept: zebra", "zebra"), ("Accept: quagga", "quagga"), ("Reject all", "w0")):
        press(page, button)
        expect(page.locator("[aria-pressed=true]")).to_have_accessible_name(re.compile(button))
        assert transcript(api, recording).split()[0] == word


def test_a_decision_that_is_not_saved_says_so(page, api):
    project, _ = new_project(api)
    propose_unlikely(api, worker(api, project))
    page.goto(f"{api.site}/projects/{project['id']}/review")
    page.context.set_offline(True)
    with saying(page, "not saved"):
        press(page, "Accept")
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)


def test_the_token_in_a_link_is_not_left_in_the_address(page, api):
    press(page, "Sign out")
    page.wait_for_url("**/sign-in")
    page.goto(f"{api.site}/sign-in#wrong")
    expect(page.get_by_role("alert")).to_contain_text("not a requester’s token")
    assert page.url == f"{api.site}/sign-in"
    assert_accessible(page)
    page.get_by_label("token").fill(ADMIN_TOKEN)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="New project")).to_be_visible()


def test_bad_files_fail_alone_and_can_be_put_right(page, api):
    project, _ = new_project(api, external_audio=False)
    page.goto(f"{api.site}/projects/{project['id']}/recordings")
    drafts = [file(f"{name}.ctm", ctm(name, 20)) for name in ("good", "noisy")]
    others = [file("good.srt", b""), file("<b>bad.json", b"{"), file("stray.wav", wav(1)), file("good.a.txt", b"")]
    audio = [file("good.wav", wav(60)), file("noisy.mp3", b"not audio")]
    page.get_by_label("Choose files").set_input_files([*audio, *others, *drafts])

    expect(page.locator("#upload-summary")).to_have_text("Upload finished: 3 added, 3 failed, 2 skipped.")
    expect(page.locator(".files .failed .name")).to_have_text(["noisy.mp3", "stray.wav", "<b>bad.json"])
    expect(page.locator(".files .failed").nth(1)).to_contain_text("no draft is named like it")
    expect(page.locator(".files .skipped")).to_contain_text(["neither a draft nor audio", "good.ctm is used instead"])
    states = page.locator("#recordings .badge")
    expect(states).to_have_text(["Waiting for audio", "Failed", "Ready"])
    expect(page.locator("#recordings .problem")).to_contain_text("noisy.mp3")
    assert_accessible(page)

    page.get_by_label("Add audio to noisy").set_input_files(file("anything.wav", wav(20)))
    press(page, "Delete: talk")
    press(page.get_by_role("dialog"), "Delete")
    expect(states).to_have_text(["Ready", "Ready"])


@pytest.mark.chromium_only("it drops a folder")
def test_a_dropped_folder_is_walked(page, api, tmp_path):
    project, _ = new_project(api)
    folder = tmp_path / "term"
    (folder / "week").mkdir(parents=True)
    for index in range(110):
        (folder / f"note{index}.txt").touch()
    (folder / "week" / "one.ctm").write_bytes(ctm("one", 20))
    (folder / "week" / "._one.ctm").touch()
    (tmp_path / "one.wav").write_bytes(wav(20))
    page.goto(f"{api.site}/projects/{project['id']}/recordings")

    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(folder), str(tmp_path / "one.wav")], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 400, "y": 300, "data": data})

    expect(page.locator("#upload-summary")).to_have_text("Upload finished: 2 added, 110 skipped.")


def test_pause_resume_top_up_close_and_delete(page, api):
    project, _ = new_project(api)
    headers, url = worker(api, project), f"/projects/{project['id']}"
    page.goto(api.site + url)
    with saying(page, "Paused"):
        press(page, "Pause")
    assert offer(api, headers)["reason"] == "paused"
    with saying(page, "Resumed"):
        page.keyboard.press("Enter")
    assert offer(api, headers)["status"] == "work"

    page.get_by_label("Amount of work").fill("0.5")
    page.get_by_label("Unit").select_option("hours")
    with saying(page, "Budget saved"):
        press(page, "Save budget")
    assert api.get(url).json()["budget_seconds"] == 5400
    expect(page.locator("#tiles")).to_contain_text("of 1 h 30 min")

    tab(page, "Settings")
    dialog = page.get_by_role("dialog")
    press(page, "Close project")
    expect(dialog).to_contain_text("cannot be opened again")
    with saying(page, "Closed"):
        press(dialog, "Close project")
    press(page, "Delete project")
    expect(dialog).to_contain_text("This removes 1 recording")
    page.keyboard.press("Escape")
    assert api.get(url).json()["state"] == "closed"
    press(page, "Delete project")
    press(dialog, "Delete project")
    page.wait_for_url(f"{api.site}/")
    assert api.get(url).status_code == 404


def test_invitations_can_replace_the_open_link_and_be_renewed_or_revoked(page, api):
    project, _ = new_project(api)
    page.goto(f"{api.site}/projects/{project['id']}/workers")
    with saying(page, "open link is off"):
        press(page, "Allow invited workers only")
    assert join(api, project["join_url"]).status_code == 404

    def shown_link():
        expect(page.get_by_role("dialog")).to_contain_text("Link for guest")
        link = page.get_by_label("Personal link").input_value()
        press(page, "Done")
        return link

    page.get_by_label("Worker’s name").fill("guest")
    press(page, "Invite")
    lost = shown_link()
    identity = join(api, lost).json()["worker_id"]
    expect(page.get_by_label("Worker’s name")).to_be_empty()
    page.get_by_label("Worker’s name").fill("guest")
    press(page, "Invite")
    expect(page.locator("#invite .problem")).to_contain_text("already has a worker called 'guest'")

    press(page, "New link")
    press(page.get_by_role("dialog"), "New link")
    renewed = shown_link()
    assert join(api, lost).status_code == 404
    assert join(api, renewed).json()["worker_id"] == identity

    press(page, "Revoke")
    press(page.get_by_role("dialog"), "Revoke")
    expect(page.locator("#workers .badge")).to_have_text("Revoked")
    assert join(api, renewed).status_code == 404


def test_wording_reaches_workers_and_an_empty_box_restores_the_default(page, api):
    project, _ = new_project(api)
    page.goto(f"{api.site}/projects/{project['id']}/settings")
    guide = page.get_by_label("Style guide")
    default = guide.input_value()
    guide.fill("Spell out every number.")
    page.get_by_label("How to contact you").fill("Room 12")
    with saying(page, "Saved"):
        press(page, "Save wording")
    welcome = api.get(project["join_url"]).text
    assert "Spell out every number." in welcome and "Room 12" in welcome
    assert api.get(f"/projects/{project['id']}").json()["consent"] is None

    guide.fill("")
    press(page, "Save wording")
    expect(guide).to_have_value(default)


def test_priority_check_all_and_withheld_ranges(page, api):
    project, recording = new_project(api)
    url = f"/recordings/{recording['id']}"
    page.goto(api.site + url)
    page.locator("summary", has_text="Priority").click()
    page.get_by_label("Priority").fill("2.5")
    page.get_by_label("Check all of this one").check()
    with saying(page, "Saved"):
        press(page, "Save priority")

    def withhold(start, end):
        page.get_by_label("From", exact=True).fill(start)
        page.get_by_label("To", exact=True).fill(end)
        press(page, "Withhold")

    page.locator("summary", has_text="Withheld").click()
    withhold("soon", "5")
    expect(page.locator("#withhold .problem")).to_contain_text("“soon” is not a time")
    withhold("1.55", "2.20")
    expect(page.locator("#withhold .problem")).to_contain_text("Write 1:55 for minutes")
    withhold("10:00", "11:00")
    expect(page.locator("#withhold .problem")).to_contain_text("the recording ends at", ignore_case=True)
    api.patch(url, json={"withheld": [[80, 85]]})
    with saying(page, "words: “w"):
        withhold("10", "1:00.5")
    found = api.get(url).json()
    assert (found["priority"], found["check_all"], found["withheld"]) == (2.5, True, [[10, 60.5], [80, 85]])

    settled(api, project["id"])
    shaded = set(page.locator(".words .withheld").all_text_contents())
    offered = {word for segment in offer(api, worker(api, project))["segments"] for word in segment["text"].split()}
    assert shaded and offered and not shaded & offered
    with saying(page, "Released"):
        press(page, "Release 0:00:10 to 0:01:00.5")
    assert api.get(url).json()["withheld"] == [[80, 85]]


def test_an_edit_covers_whole_changes_and_no_more_than_it_must(page, api):
    _, recording = new_project(api, words=20)
    changes = f"/recordings/{recording['id']}/changes"
    for first, end, text in [(0, 0, "well"), (2, 4, "one two three"), (7, 7, "extra"), (10, 11, "")]:
        api.post(changes, json={"first_word": first, "end_word": end, "text": text})
    page.goto(f"{api.site}/recordings/{recording['id']}")
    expected = transcript(api, recording)

    for old, new, words in [
        ("two", "too", (2, 4)),
        ("extra", "extra more", (7, 7)),
        ("more w7", "less seven", (7, 8)),
        ("w13", "w13 added", (14, 14)),
        ("w15 w16 ", "", (15, 17)),
        ("w18", "w180", (18, 19)),
        ("w19", "w19 end", (20, 20)),
        ("well w0", "so zero", (0, 1)),
    ]:
        edit(page, old, new)
        expected = expected.replace(old, new, 1)
        assert transcript(api, recording) == expected
        newest = max(api.get(changes).json()["changes"], key=lambda change: change["id"])
        assert (newest["first_word"], newest["end_word"]) == words


def test_an_edit_adds_no_spaces_to_a_script_that_has_none(page, api):
    project, _ = new_project(api)
    draft = "".join(f"zh A {start} 0.5 {word} 0.9\n" for start, word in enumerate(["今天", "天汽", "很好"]))
    added = api.post(f"/projects/{project['id']}/recordings", files={"draft": ("zh.ctm", draft.encode())})
    [recording] = added.json()["recordings"]
    page.goto(f"{api.site}/recordings/{recording['id']}")
    edit(page, "汽", "气")
    assert transcript(api, recording) == "今天天气很好"
    expect(page.locator(".changes li")).to_contain_text("天汽 天气 by you")


def test_a_long_transcript_is_paged_and_plays_by_keyboard(page, api):
    _, recording = new_project(api, words=2500, audio=True)
    page.goto(f"{api.site}/recordings/{recording['id']}")
    page.get_by_label("Time to go to").fill("10:00")
    press(page, "Go to")
    expect(page.locator(".pager").first).to_contain_text("Page 2 of 3")
    expect(page.locator("[data-playing]")).to_be_in_viewport()
    expect(page.locator("audio")).to_have_js_property("currentTime", 600)

    # With no speed, the mark stays on the word that was chosen.
    page.locator("audio").evaluate("audio => { audio.playbackRate = 0 }")
    page.locator("[data-play]").first.press("Enter")
    page.keyboard.press("ArrowRight")
    expect(page.locator("[data-playing]")).to_have_text(page.locator("[data-start]").nth(1).text_content())


def test_a_refresh_disturbs_nothing_and_stops_while_the_tab_is_hidden(page, api):
    project, _ = new_project(api)
    correct_one(api, worker(api, project))
    settled(api, project["id"])
    page.goto(f"{api.site}/projects/{project['id']}")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    amount, chart = page.get_by_label("Amount of work"), page.locator("#progress img").element_handle()
    amount.fill("42")

    # This also adds a notice above the form.
    api.post(f"/projects/{project['id']}/pause")
    poll(page)
    expect(page.locator("#next-step")).to_contain_text("until you resume")
    expect(amount).to_be_focused()
    expect(amount).to_have_value("42")

    page.locator("#workers a").select_text()
    worker(api, project, "second")
    poll(page)
    expect(page.locator("#workers")).to_contain_text("second")
    assert page.evaluate("getSelection().toString()") == "first"
    assert chart.evaluate("image => image.isConnected")
    assert not [url for url in requests if "/charts/" in url]

    set_hidden = """hidden => {
        Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    page.evaluate(set_hidden, True)
    requests.clear()
    page.clock.run_for(10 * POLL_MS)
    assert not requests
    page.context.set_offline(True)
    page.evaluate(set_hidden, False)
    expect(page.locator("#offline")).to_contain_text("not answering")
    page.context.set_offline(False)
    poll(page)
    expect(page.locator("#offline")).to_be_empty()


@pytest.mark.parametrize("width", [1280, 1000, 360])
def test_every_page_is_accessible_and_fits_the_screen(page, api, width):
    project, recording = new_project(api, audio=True, name="Unbroken" * 20, target_error_rate=0.01)
    headers = worker(api, project, "w" * 100)
    propose_unlikely(api, headers)
    correct_one(api, headers)
    api.patch(f"/recordings/{recording['id']}", json={"withheld": [[1, 4]], "priority": 2})
    [person] = api.get(f"/projects/{project['id']}/workers").json()["workers"]
    tabs = [f"/projects/{project['id']}{tab}" for tab in ("", "/recordings", "/workers", "/review", "/settings")]
    page.set_viewport_size({"width": width, "height": 800})

    for path in ["/", "/nowhere", *tabs, f"/workers/{person['id']}", f"/recordings/{recording['id']}"]:
        page.goto(api.site + path)
        for summary in page.locator("summary").all():
            summary.click()
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert_accessible(page)
    press(page, "Edit the text")
    assert_accessible(page)
