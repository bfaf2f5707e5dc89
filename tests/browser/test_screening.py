"""A recording that does not fit its audio, and speech with no words, on the dashboard."""

import json

from playwright.sync_api import expect

from dispatcher.simulation.showcase import SAMPLE
from tests.browser.editing import create_project
from tests.browser.test_dashboard import assert_accessible, file, page  # noqa: F401
from tests.cast import wav


def test_wrong_audio_is_replaced_and_then_the_gap_in_the_draft_is_shown(page, api):  # noqa: F811
    draft = json.loads((SAMPLE / "lecture.json").read_text())
    draft["segments"] = [segment for segment in draft["segments"] if not 60 < segment["start"] < 85]
    project = create_project(api, {"draft": ("lecture.json", json.dumps(draft)), "audio": ("short.wav", wav(20))})
    page.goto(f"{api.site}/recordings/{project['recording']}")
    expect(page.locator("#mismatch")).to_contain_text("short.wav: the audio lasts 0:00:20")
    assert_accessible(page)

    page.get_by_label("Replace audio").set_input_files(file("right.opus", (SAMPLE / "lecture.opus").read_bytes()))
    expect(page.locator("#warnings")).to_contain_text("speech that has no words", timeout=60_000)
    page.get_by_role("link", name="See where").click()
    expect(page.locator("#unresolved tbody tr").first).to_contain_text("Speech that has no words")
    assert_accessible(page)
