import io

from dispatcher.services import further_drafts, running
from tests.cast import spoken

SAID = "we expect the operating margin to improve in the second half of the year as new stores open across the region"
HEARD = SAID.replace("margin", "merging")


def add(owner, recording, content, name="other.ctm", status=201):
    return owner("POST", f"{recording}/drafts", status, data={"draft": (io.BytesIO(content), name)}).json


def with_a_draft(owner):
    project = owner.project()
    return project["id"], f"/recordings/{owner.upload(project, draft=spoken(HEARD, doubted=['merging']))['id']}"


def test_further_drafts_outvote_the_first_until_they_are_deleted(owner, context):
    project_id, recording = with_a_draft(owner)
    added = [add(owner, recording, spoken(text)) for text in (SAID, SAID.replace("region", "regions"))]
    assert (added[0]["words"], round(added[0]["agreement"], 2), added[0]["warning"]) == (21, 0.95, None)
    running.run_pending(context, project_id)
    assert "operating margin to" in owner("GET", f"{recording}/transcript?format=txt").text

    for draft in added:
        owner("DELETE", f"{recording}/drafts/{draft['id']}", 204)
    owner("DELETE", f"{recording}/drafts/{added[0]['id']}", 404)
    running.run_pending(context, project_id)
    assert owner("GET", f"{recording}/drafts").json == {"drafts": []}
    assert "operating merging to" in owner("GET", f"{recording}/transcript?format=txt").text


def test_a_draft_that_cannot_help_says_why(owner):
    _, recording = with_a_draft(owner)
    assert "another recording" in add(owner, recording, spoken("once upon a time there was a king"))["warning"]
    assert "no vote" in add(owner, recording, spoken(HEARD))["warning"]


def test_of_a_file_with_several_recordings_the_one_of_the_same_name_is_taken(owner):
    _, recording = with_a_draft(owner)
    others = spoken("one two", "first") + spoken("three", "second")
    assert "none is called 'talk'" in add(owner, recording, others, status=422)["errors"]["draft"]
    assert add(owner, recording, others + spoken(SAID))["words"] == 21


def test_repeats_add_nothing_and_bad_or_too_many_drafts_are_refused(owner, monkeypatch):
    monkeypatch.setattr(further_drafts, "MOST_DRAFTS", 1)
    _, recording = with_a_draft(owner)
    assert "notes.json" in add(owner, recording, b"{", "notes.json", 422)["message"]
    assert add(owner, recording, spoken(SAID)) == add(owner, recording, spoken(SAID))
    add(owner, recording, spoken("more"), status=413)
    assert len(owner("GET", f"{recording}/drafts").json["drafts"]) == 1


def test_a_draft_that_loses_its_vote_in_adapting_says_so(owner, context):
    project_id, recording = with_a_draft(owner)
    for content in (spoken(SAID), spoken(SAID.upper())):
        add(owner, recording, content)
    running.run_pending(context, project_id)
    warnings = {draft["warning"] for draft in owner("GET", f"{recording}/drafts").json["drafts"]}
    assert [warning.startswith("It has no vote: it repeats") for warning in warnings - {None}] == [True]
    assert None in warnings
