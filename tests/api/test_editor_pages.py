"""What the server puts in the editor's page."""

import re

import pytest

from api.app import create_app
from api.pages import editor
from api.pages.editor.wording import DEFAULT_CONSENT
from dispatcher.services import access, crowd, projects
from dispatcher.services.context import Context


@pytest.fixture
def store(tmp_path):
    context = Context.open(tmp_path, durable=False)
    yield context
    context.database.close()


@pytest.fixture
def site(store):
    return create_app(store).test_client()


def new_project(store, name="Lectures", **settings):
    return projects.create(store, access.admin(store), name, 600, **settings)


def test_the_default_style_guide_and_consent_are_shown(store, site):
    page = site.get(f"/join/{new_project(store).join_code}").text
    assert all(topic in page for topic in ("Numbers:", "Fillers:", "Spelling:", DEFAULT_CONSENT))


def test_the_requesters_wording_replaces_the_default_and_stays_text(store, site):
    project = new_project(
        store, "<b>name", style_guide="<b>guide\n\nsecond", consent="<b>consent", contact="<b>contact"
    )
    page = site.get(f"/join/{project.join_code}").text
    for part in ("name", "guide", "consent", "contact"):
        assert f"&lt;b&gt;{part}" in page
        assert f"<b>{part}" not in page
    assert ">second</li>" in page
    assert "Fillers:" not in page
    assert DEFAULT_CONSENT not in page


@pytest.mark.parametrize("checks", [True, False])
def test_checks_are_announced_where_there_may_be_some(store, site, checks):
    page = site.get(f"/join/{new_project(store, quality_checks=checks).join_code}").text
    assert ("altered on purpose" in page) == checks


def test_a_personal_link_asks_for_no_name(store, site):
    project = new_project(store)
    _, code = crowd.invite(store, project.id, "worker-9")
    assert 'id="name"' in site.get(f"/join/{project.join_code}").text
    page = site.get(f"/join/{code}").text
    assert "worker-9" in page
    assert 'id="name"' not in page


@pytest.mark.parametrize("code", ["unknown", "cut.off", "a/b", "%00", ""])
def test_a_bad_link_gets_a_page_that_says_what_to_do(site, code):
    reply = site.get(f"/join/{code}")
    assert (reply.status_code, reply.mimetype) == (404, "text/html")
    assert "ask whoever sent it" in reply.text


def test_the_open_link_of_a_project_by_invitation_shows_nothing_of_it(store, site):
    reply = site.get(f"/join/{new_project(store, invitation_only=True).join_code}")
    assert reply.status_code == 404
    assert "Lectures" not in reply.text


def test_an_open_link_that_is_turned_off_still_serves_the_projects_own_workers(store, site):
    project, other = new_project(store), new_project(store, "Other")
    worker, token = crowd.join(store, project.join_code, "early")
    _, outsider = crowd.join(store, other.join_code, "outsider")
    projects.update(store, project.id, invitation_only=True)

    def shown(token, code=project.join_code):
        reply = site.get(f"/join/{code}", headers={"Authorization": f"Bearer {token}"})
        assert reply.status_code == (200 if "Lectures" in reply.text else 404)
        return reply.status_code == 200

    assert shown(token)
    assert not any((shown(outsider), shown("wrong"), shown(token, "unknown")))
    crowd.revoke(store, worker)
    assert not shown(token)


def test_alone_there_is_no_name_consent_practice_or_money(store, site):
    site.application.config[editor.ALONE] = True
    page = site.get(f"/join/{new_project(store).join_code}").text
    assert "Words to correct" in page
    assert not re.search(r"worker ID|Consent|practi[cs]e|checks|USD|\bpay", page)
