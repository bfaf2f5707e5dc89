"""Folders of files, and replacing or deleting what they gave, from the pages."""

import pytest
from playwright.sync_api import expect

from tests.api.test_pairing import content
from tests.browser.editing import at_work, seconds_by_kind
from tests.browser.test_dashboard import correct_one, file, new_project, page, press, tab, worker  # noqa: F401
from tests.cast import ctm, wav


def recordings_page(page, api):  # noqa: F811
    project = api.post("/projects", json={"name": "Term", "budget_seconds": 0}).json()
    page.goto(f"{api.site}/projects/{project['id']}/recordings")
    return f"/projects/{project['id']}/recordings"


@pytest.mark.chromium_only("chooses a folder")
def test_folders_are_paired_within_themselves_and_audio_that_fails_is_not_green(page, api, tmp_path):  # noqa: F811
    names = [f"{week}/lecture.{kind}" for week in ("week1", "week2") for kind in ("json", "wav")]
    for name in (*names, "broken/talk.json", "broken/talk.wav", "broken/talk.part2.json", "noisy.json", "noisy.mp3"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content(name))
    listing = recordings_page(page, api)
    page.get_by_label("Choose a folder").set_input_files(tmp_path)

    expect(page.locator("#upload-summary")).to_have_text("Upload finished: 6 added, 3 failed.")
    expect(page.locator(".files .failed .name")).to_contain_text(["noisy.mp3", "talk.wav", "talk.json"])
    rows = api.get(listing).json()["recordings"]
    assert {row["name"]: (row["words"], row["has_audio"] and row["seconds"]) for row in rows} == {
        "week1/lecture": (11, 11),
        "week2/lecture": (12, 12),
        "talk.part2": (13, False),
        "noisy": (10, False),
    }


def test_a_recording_that_workers_have_had_gets_other_audio_and_is_deleted(page, api):  # noqa: F811
    project, recording = new_project(api, audio=True)
    correct_one(api, worker(api, project))
    page.goto(f"{api.site}/recordings/{recording['id']}")
    page.get_by_label("Replace audio").set_input_files(file("junk.mp3", b"not audio"))
    expect(page.locator("#warnings .problem")).to_contain_text("junk.mp3")
    page.get_by_label("Replace audio").set_input_files(file("longer.wav", wav(130)))
    expect(page.locator(".heading").first).to_contain_text("2 min 10 s")

    spent = api.get(f"/projects/{project['id']}").json()["spent_seconds"]
    press(page, "Delete recording")
    expect(page.get_by_role("dialog")).to_contain_text("Workers keep what they have earned")
    press(page.get_by_role("dialog"), "Delete recording")
    page.wait_for_url("**/recordings")
    assert api.get(f"/recordings/{recording['id']}").status_code == 404
    assert api.get(f"/projects/{project['id']}").json()["spent_seconds"] == spent > 0
    for name in ("Overview", "Names", "Review", "Pay", "Workers"):
        with page.expect_navigation() as loaded:
            tab(page, name)
        assert loaded.value.ok
    page.get_by_role("link", name="first").click()
    expect(page.get_by_role("heading", name="first")).to_be_visible()


def test_a_worker_whose_recording_is_deleted_is_paid_and_goes_on_to_another(page, api):  # noqa: F811
    editor, project = at_work(api, page)
    files = {"draft": ("other.ctm", ctm("other", 100)), "audio": ("other.wav", wav(60))}
    api.post(f"/projects/{project['id']}/recordings", files=files).raise_for_status()
    api.delete(f"/recordings/{project['recording']}").raise_for_status()
    editor.retype("typed all the same")
    editor.press("Enter")
    editor.until(lambda: {segment["recording"] for segment in editor.offer.get("segments", ())} == {"other"})
    assert seconds_by_kind(api, project)["work"] > 0
    expect(page.get_by_text("not saved")).to_be_hidden()
