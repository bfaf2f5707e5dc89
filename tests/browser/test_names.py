"""The names page, further drafts and machine changes on the dashboard."""

from playwright.sync_api import expect

from tests.api.test_further_drafts import HEARD, SAID
from tests.api.test_names import FIRST
from tests.browser.test_dashboard import assert_accessible, file, page, press, saying, tab, transcript  # noqa: F401
from tests.cast import spoken, wav
from tests.servers import settled


def project_of(api, text, doubted=()):
    project = api.post("/projects", json={"name": "Talks", "budget_seconds": 600}).json()
    files = {"draft": ("talk.ctm", spoken(text, doubted=doubted)), "audio": ("talk.wav", wav(40))}
    [recording] = api.post(f"/projects/{project['id']}/recordings", files=files).json()["recordings"]
    return settled(api, project["id"]), recording


def test_names_are_heard_previewed_replaced_and_undone_by_keyboard(page, api):  # noqa: F811
    text = f"{FIRST} He lived in Dresdun, and he died in Dresdun."
    project, recording = project_of(api, text)
    page.goto(f"{api.site}/projects/{project['id']}")
    tab(page, "Names")
    first, second = page.get_by_label("Right spelling").all()
    expect(first).to_be_focused()
    assert_accessible(page)
    page.keyboard.press("Shift+Enter")
    expect(page.locator("[data-sounding]")).to_contain_text("work of Zelenka.")

    first.fill("Zelenka <b>")
    page.keyboard.press("Enter")
    expect(page.locator("#preview ins").first).to_have_text("Zelenka <b>.")
    page.keyboard.press("Escape")
    first.fill("Zelenka")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Replace in 3 places")).to_be_focused()
    assert_accessible(page)
    page.locator("#preview [data-spelling][value='Zell Enka']").uncheck()
    page.locator("#preview [data-place]").first.uncheck()
    expect(page.get_by_role("button", name="Replace in 1 place")).to_be_visible()
    page.keyboard.press("Enter")
    expect(second).to_be_focused()
    page.keyboard.type("Dresden\n")
    expect(page.locator("#preview")).to_be_visible()
    with saying(page, "Dresden: 2 replaced"):
        page.keyboard.press("Enter")
    assert transcript(api, recording) == text.replace("Zelinka was", "Zelenka was").replace("Dresdun", "Dresden")

    page.keyboard.press("ArrowUp")
    with saying(page, "Undone"):
        page.keyboard.press("Enter")
    page.get_by_role("link", name="Answered").click()
    assert_accessible(page)
    with saying(page, "Undone"):
        press(page, "Undo: Zelenka")
    settled(api, project["id"])
    assert transcript(api, recording) == text


def test_further_drafts_are_added_and_their_changes_are_named_and_undone(page, api):  # noqa: F811
    heard = HEARD.replace("stores", "scores").replace("improve", "approve")
    project, recording = project_of(api, heard, ["merging", "scores", "approve"])
    page.goto(f"{api.site}/recordings/{recording['id']}")
    for number, text in enumerate((SAID, SAID.replace("region", "regions"), "once upon a time"), 1):
        page.get_by_label("Add a draft").set_input_files(file(f"{number}.ctm", spoken(text)))
        expect(page.locator("#drafts tbody tr")).to_have_count(number)
    expect(page.locator("#drafts [data-label=Agreement]")).to_have_text(["86%", "81%", "0.0%"])
    expect(page.locator("#drafts .problem")).to_contain_text("another recording")
    press(page, "Remove: 3")
    with saying(page, "Removed"):
        press(page.get_by_role("dialog"), "Remove")

    settled(api, project["id"])
    page.goto(f"{api.site}/projects/{project['id']}")
    expect(page.locator("#machines")).to_contain_text("have removed an estimated")
    page.goto(f"{api.site}/recordings/{recording['id']}")
    expect(page.locator(".changes .applied").first).to_contain_text("by Earmark, from the other drafts")
    assert_accessible(page)
    with saying(page, "Undone"):
        press(page, "Undo: margin")
    assert transcript(api, recording) == HEARD
