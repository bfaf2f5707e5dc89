"""Materials and the recogniser on the dashboard."""

from playwright.sync_api import expect

from tests import servers
from tests.browser.editing import create_project, made_up
from tests.browser.test_dashboard import assert_accessible, file, new_project, page, press  # noqa: F401
from tests.dispatcher.adaptation import documents
from tests.recogniser import MODEL, lecture, needs_whisper


@documents.needs_tesseract
def test_materials_are_added_read_and_removed(page, api):  # noqa: F811
    project, recording = new_project(api)
    page.goto(f"{api.site}/projects/{project['id']}/recordings")
    page.get_by_label("Choose files").set_input_files(file("slides.pptx", documents.slides()))
    expect(page.locator(".files .added")).to_contain_text("Material for every recording")

    page.goto(f"{api.site}/recordings/{recording['id']}")
    scan = documents.saved(documents.picture("Andrey Markov"), format="png")
    page.get_by_label("Add materials").set_input_files([file("<b>.png", scan), file("old.doc", b"\xd0\xcf\x11\xe0")])
    expect(page.locator("#materials-refused")).to_contain_text("old.doc: it is in an old Office format")
    expect(page.locator("#materials .badge")).to_have_text(["Ready", "Ready"])
    assert_accessible(page)

    page.goto(f"{api.site}/projects/{project['id']}/recordings")
    expect(page.locator("#materials [data-label=Serves]")).to_have_text(["Every recording", "talk"])
    press(page, "Remove: slides")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.locator("#materials tbody th")).to_have_text(["<b>.png"])


def test_a_suggested_spacing_is_listed_and_can_be_applied(page, api):  # noqa: F811
    files = made_up(["We", "all", "know", "that", "the", "sales", "force", "grew", "this", "year"])
    recording = f"/recordings/{(project := create_project(api, files))['recording']}"
    api.post(f"{recording}/materials", files={"file": ("terms.txt", b"Salesforce")})
    servers.settled(api, project["id"])
    page.goto(api.site + recording)
    page.get_by_text("1 suggestion").click()
    expect(page.locator("li.held")).to_contain_text("35% likely")
    press(page, "Apply: Salesforce")
    expect(page.locator(".words ins")).to_have_text("Salesforce")


def test_what_a_glossary_mends_shows_without_a_reload(page, api):  # noqa: F811
    project = create_project(
        api, made_up(["We", "all", "know", "that", "the", "mito", "chondria", "make", "most", "of", "the", "energy"])
    )
    page.goto(f"{api.site}/recordings/{project['recording']}")
    page.get_by_label("Add materials").set_input_files(file("terms.txt", b"mitochondria"))
    expect(page.locator(".words ins")).to_have_text("mitochondria", timeout=60_000)
    expect(page.locator("main[data-live]")).to_have_count(0, timeout=60_000)


@needs_whisper
def test_audio_with_no_draft_is_followed_until_it_has_words(page, tmp_path):  # noqa: F811
    with servers.earmark(tmp_path, recogniser_model=MODEL) as api:
        project = api.post("/projects", json={"name": "Talks", "budget_seconds": 60}).json()
        page.goto(f"{api.site}/sign-in#{servers.ADMIN_TOKEN}")
        page.wait_for_url(f"{api.site}/")
        page.goto(f"{api.site}/projects/{project['id']}/recordings")
        page.get_by_label("Choose files").set_input_files(file("talk.wav", lecture(2)[0]))
        expect(page.locator(".files .added")).to_contain_text("Audio for talk", timeout=120_000)
        page.get_by_role("link", name="talk", exact=True).click()
        page.get_by_text("morning").click()
        assert_accessible(page)
        page.goto("about:blank")
