"""Correcting segments: the keys, the sound and the text."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.editing import Editor, at_work, create_project, made_up, pair, sample, transcript, workers

HEBREW = ["שלום", "עולם", "ספר", "בית", "מים", "אור"]


def marked(editor, kind):
    return editor.page.locator(f"#field mark .{kind}")


def test_an_audiobook_is_corrected_by_keyboard_alone_across_batches(api, page, shared_data):
    book = shared_data / "audiobooks" / "1284-134647"
    files = pair(book.with_suffix(".json"), book.with_suffix(".opus"))
    editor, project = at_work(api, page, files, batch_seconds=15, trusted=True)
    first_batch, corrected = editor.offer["id"], []
    while editor.offer["id"] == first_batch or len(corrected) < 4:
        corrected.append(f"zebra{len(corrected)}")
        editor.append(f" {corrected[-1]}")
        editor.hear("Enter")
    editor.until(lambda: workers(api, project)[0]["answers"] == len(corrected))

    downloaded = transcript(api, project).split()
    assert sorted(word for word in downloaded if "zebra" in word) == sorted(corrected)
    draft = transcript(api, project, version="draft").split()
    assert [word for word in downloaded if word not in corrected] == draft


def test_the_sound_keys_work_while_typing(api, page):
    editor, _ = at_work(api, page, sample())
    segment = editor.segments[0]
    editor.retype("half typed")

    page.evaluate("sound.currentTime = 2.5, sound.pause()")
    assert editor.hear("Control+j")["from"] == pytest.approx(1.5, abs=0.1)
    usual = editor.hear("Shift+Enter")
    assert usual["from"] == 0
    assert usual["seconds"] == pytest.approx(segment["clip_end"] - segment["clip_start"], abs=0.01)
    assert editor.hear("Control+m")["seconds"] > usual["seconds"] + 5
    assert editor.hear("Control+m")["seconds"] == usual["seconds"]
    editor.press("Control+s")
    assert page.evaluate("[sound.playbackRate, sound.preservesPitch]") == [0.8, True]
    editor.press("Control+i")
    editor.press("Control+i")

    expect(editor.text).to_be_focused()
    expect(editor.marked).to_have_text("half typed")
    assert editor.hear("Enter")["speed"] == 1.25


def test_the_marks_follow_the_sound_and_the_edits(api, page):
    editor, _ = at_work(api, page, sample())
    # A random sample may come first, and need have no doubtful word.
    for segment in editor.segments:
        if any(word["doubtful"] for word in segment["words"]):
            break
        editor.hear("Enter")
    words = [word for word in segment["words"] if word["part"] == "text"]
    doubtful = [word for word in words if word["doubtful"]]
    expect(marked(editor, "doubtful")).to_have_text([word["text"] for word in doubtful])

    def hold_at(word):
        middle = (word["start"] + word["end"]) / 2 - segment["clip_start"]
        page.evaluate("time => { sound.playbackRate = 0; sound.currentTime = time; sound.play() }", middle)

    editor.type("xy")
    expect(marked(editor, "doubtful")).to_have_text([word["text"] for word in doubtful[1:]])
    hold_at(doubtful[0])
    expect(marked(editor, "playing")).to_have_text(doubtful[0]["text"] + "xy")
    editor.press("ControlOrMeta+Home")
    editor.type("well ")
    hold_at(words[-1])
    expect(marked(editor, "playing")).to_have_text(re.compile(re.escape(words[-1]["text"])))

    line, band = (page.locator(part).bounding_box() for part in ("#timeline", "#timeline .band"))
    scale = line["width"] / (segment["clip_end"] - segment["clip_start"])
    assert band["x"] - line["x"] == pytest.approx(scale * (segment["start"] - segment["clip_start"]), abs=2)
    assert band["width"] == pytest.approx(scale * (segment["end"] - segment["start"]), abs=2)


def test_going_back_revises_an_answer_and_keeps_what_was_being_typed(api, page):
    editor, project = at_work(api, page, trusted=True)
    expect(page.get_by_role("button", name="Previous")).to_be_disabled()
    editor.retype("mistaken")
    editor.hear("Enter")
    editor.retype("unfinished")
    editor.hear("Control+g")
    expect(editor.marked).to_have_text("mistaken")
    editor.retype("revised")
    editor.hear("Enter")

    expect(editor.marked).to_have_text("unfinished")
    editor.until(lambda: "revised" in transcript(api, project))
    assert "mistaken" not in transcript(api, project)
    assert editor.sent[1]["seconds"] > editor.sent[0]["seconds"]


def test_cannot_make_this_out_leaves_the_draft_alone(api, page):
    editor, project = at_work(api, page, trusted=True)
    editor.retype("a wild guess")
    editor.hear("Control+u")
    editor.until(lambda: workers(api, project)[0]["answers"] == 1)
    assert editor.sent[0]["unclear"]
    assert transcript(api, project) == transcript(api, project, version="draft")


@pytest.mark.chromium_only("composes text through the DevTools protocol")
def test_keys_that_belong_to_typing_are_left_alone(api, page):
    editor, _ = at_work(api, page)
    editor.replace(editor.text.input_value(), "")
    keyboard = page.context.new_cdp_session(page)

    def key_down(**event):
        keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown"} | event)

    keyboard.send("Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3})
    key_down(key="Enter", windowsVirtualKeyCode=13)
    key_down(key="Escape", windowsVirtualKeyCode=229)
    keyboard.send("Input.insertText", {"text": "日本"})
    key_down(key="Enter", windowsVirtualKeyCode=229)  # Safari's comes after the composition has ended.
    key_down(key="u", code="KeyU", modifiers=3)  # AltGr on Windows.
    key_down(key="Enter", windowsVirtualKeyCode=13, autoRepeat=True)
    expect(editor.marked).to_have_text("日本")
    editor.hear("Enter")
    editor.until(lambda: editor.sent)
    assert [answer["line"].split()[0] for answer in editor.sent] == ["日本"]

    key_down(key="п", code="KeyG", modifiers=2)  # Ctrl+G on a Russian layout.
    expect(editor.marked).to_have_text("日本")
    for _ in range(12):
        editor.press("Tab")
        if page.evaluate("document.activeElement.matches('summary')"):
            break
    editor.press("Enter")
    expect(page.locator("#desk details")).to_have_attribute("open", "")
    expect(editor.marked).to_have_text("日本")


def test_right_to_left_text_reads_from_the_right_even_after_a_latin_name(api, page):
    def name_first(route):
        """Whichever segment is planned first."""
        offer = route.fetch().json()
        for first in offer.get("segments", [])[:1]:
            texts = enumerate(("NASA", *HEBREW))
            first["words"] = [first["words"][0] | {"text": text, "part": "text", "key": key} for key, text in texts]
        route.fulfill(json=offer)

    page.route("**/batches?*", name_first)
    editor, _ = at_work(api, page, made_up(HEBREW * 10))
    assert editor.text.input_value().startswith("NASA")
    expect(editor.text).to_have_css("direction", "rtl")
    first, second = (page.locator("#field span").nth(index).bounding_box() for index in (0, 1))
    assert first["x"] > second["x"]
    editor.append(" תודה")
    editor.press("Enter")
    assert editor.until(lambda: editor.sent)[0]["line"] == " ".join(["NASA", *HEBREW, "תודה"])


def test_markup_in_a_draft_stays_text(api, page):
    editor, _ = at_work(api, page)
    editor.retype("<img src=x> &amp;")
    expect(page.locator("#field mark")).to_have_text("<img src=x> &amp;")
    expect(page.locator("img")).to_have_count(0)


def test_a_pause_with_no_words_asks_whether_speech_is_missing(api, page):
    def without_words(route):
        offer = route.fetch().json()
        first = offer["segments"][0]
        first.update(text="", words=[word for word in first["words"] if word["part"] != "text"])
        route.fulfill(json=offer)

    page.route("**/batches?*", without_words)
    editor, _ = at_work(api, page)
    editor.sees("Is speech missing")
    expect(editor.marked).to_be_empty()
    editor.check_accessibility()
    editor.type("and so")
    expect(editor.marked).to_have_text("and so")
    editor.hear("Enter")
    editor.sees("Correct the marked words")
    editor.until(lambda: editor.sent)
    [before, after] = (editor.segments[0][part].split() for part in ("before", "after"))
    assert editor.sent[0]["shown"].split() == before + after
    assert editor.sent[0]["line"].split() == [*before, "and", "so", *after]


def test_a_project_with_external_audio_says_that_it_has_no_sound(api, page):
    project = create_project(api, {"draft": made_up()["draft"]}, external_audio=True)
    editor = Editor(page)
    editor.join(project["join_url"])
    editor.practise()
    editor.press("Enter")
    expect(page.get_by_text("audio is not played here")).to_be_visible()
    expect(page.get_by_role("button", name="Replay")).to_be_hidden()
    editor.press("Enter")
    editor.until(lambda: workers(api, project)[0]["answers"] == 1)


@pytest.mark.chromium_only("emulates a touch screen")
def test_a_phone_fits_the_desk_and_works_by_its_buttons(api, browser):
    phone = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
    with browser.new_context(**phone, color_scheme="dark") as profile:
        page = profile.new_page()
        editor, project = at_work(api, page, sample(), trusted=True)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        for button in page.get_by_role("button").all():
            expect(button).to_be_in_viewport(ratio=1)
            assert min(button.bounding_box()[side] for side in ("width", "height")) >= 44
        assert editor.text.evaluate("box => box.scrollHeight <= box.clientHeight")
        editor.check_accessibility()

        editor.retype("tapped")
        page.get_by_role("button", name="Replay").tap()
        expect(editor.text).to_be_focused()
        page.get_by_role("button", name="Accept").tap()
        editor.until(lambda: "tapped" in transcript(api, project))
