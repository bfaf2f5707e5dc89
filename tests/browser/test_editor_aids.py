"""Suggestions and terms in the editor."""

import re

import pytest
from playwright.sync_api import expect

from dispatcher.services.context import Context
from dispatcher.store.tables import ChangeRow
from dispatcher.transcripts.changes import Source
from tests import servers
from tests.browser.editing import Editor, create_project, transcript, trust_all
from tests.cast import spoken, wav

HEARD = "then we met Zelenka and he told us of a sheep"


@pytest.fixture
def merging(page, api):
    page.goto(f"{api.site}/sign-in")

    def run(function, *arguments):
        script = """async ([name, values, typed]) => {
          const edit = (await import("/editor/merging.js"))[name](...values);
          return edit && typed.slice(0, edit.from) + edit.text + typed.slice(edit.to);
        }"""
        return page.evaluate(script, [function, arguments, arguments[1 if function == "termEdit" else 2]])

    return run


def test_a_suggestion_finds_its_place_in_edited_text(merging):
    for draft, suggested, typed, expected in [
        ("a cat sat", "a hat sat", "Oh, the cat, sat down", "Oh, the hat, sat down"),
        ("to be to be", "to be to me", "two be to be", "two be to me"),
        ("a cat sat", "a hat sat", "a bat sat", None),
        ("a cat sat", "a cat had sat", "a dog sat", "a dog had sat"),
        ("a cat sat", "a cat had sat", "a cat had sat", None),
        ("a cat sat", "a cat had sat", "a dog had sat", None),
        ("cat sat", "a cat sat", "cat sits", "a cat sits"),
        ("the the cat", "the cat", "the the cats", "the cats"),
        ("the the cat", "the cat", "the cat", None),
        ("um a cat", "a cat", "um a dog", "a dog"),
        ("", "and so", "", "and so"),
        ("我们去北经", "我们去北京", "你们去北经", "你们去北京"),
    ]:
        assert merging("suggestedEdit", draft, suggested, typed) == expected


def test_a_term_replaces_the_selection_or_a_word_like_it_and_nothing_else(merging):
    for typed, selection, expected in [
        ("met Salinka's son", (13, 13), "met Zelenka's son"),
        ("met Ze", (6, 6), "met Zelenka"),
        ("met his son", (6, 6), "met his Zelenka son"),
        ("met his son", (4, 4), "met Zelenka his son"),
        ("met the lanky son", (4, 14), "met Zelenka son"),
    ]:
        assert merging("termEdit", "Zelenka", typed, *selection) == expected


@pytest.fixture
def served(tmp_path):
    """A project with a term, and a machine change at even odds that is put straight into the store."""
    with servers.earmark(tmp_path) as api:
        files = {"draft": ("talk.ctm", spoken(HEARD, doubted=["sheep"])), "audio": ("talk.wav", wav(6))}
        project = create_project(api, files, trust_reported_time=True)
        recording = f"/recordings/{project['recording']}"
        api.post(f"{recording}/materials", files={"file": ("terms.txt", b"Zelenka")}).raise_for_status()
        servers.settled(api, project["id"])
        context, place = (
            Context.open(tmp_path),
            {"recording_id": project["recording"], "first_slot": 21, "end_slot": 22},
        )
        with context.write() as session:
            session.add(ChangeRow(**place, text="ship", source=Source.DRAFTS, errors=1, doubt=0.5, created_at=0))
        context.database.close()
        api.patch(recording, json={"check_all": True}).raise_for_status()
        servers.settled(api, project["id"])
        yield api, project


def test_a_worker_takes_a_suggestion_with_one_key_and_a_term_with_a_click(served, page):
    api, project = served
    editor, suggested = Editor(page), HEARD.replace("sheep", "ship")
    editor.join(project["join_url"])
    editor.practise()
    trust_all(api, project)
    editor.begin()
    assert editor.segments[0]["suggestions"] == [{"old": "sheep", "new": "ship", "text": suggested, "line": suggested}]
    expect(editor.text).to_have_accessible_description(re.compile(r"Replace “sheep” with “ship”, F2 .* Zelenka$"))
    editor.check_accessibility()
    editor.press("ControlOrMeta+End")
    editor.type(" of ")
    for key, text in (("F2", suggested), ("F2", suggested), ("ControlOrMeta+Z", HEARD), ("F2", suggested)):
        editor.press(key)
        expect(editor.text).to_have_value(f"{text} of ")
    editor.press("ControlOrMeta+End")
    page.get_by_role("button", name="Zelenka").click()
    expect(editor.text).to_be_focused()
    editor.press("Enter")
    editor.until(lambda: transcript(api, project).strip() == f"{suggested} of Zelenka")
