"""Webhooks and Prolific, from the dashboard and the editor."""

import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests import servers
from tests.browser.editing import Editor, create_project, made_up
from tests.browser.test_dashboard import page, press  # noqa: F401
from tests.prolific.fake import DETAIL, TOKEN, prolific
from tests.receiver import receiver


@pytest.fixture(scope="module")
def fake():
    with prolific(time.time) as fake:
        yield fake


@pytest.fixture(scope="module")
def api(browser, fake, tmp_path_factory):
    with servers.earmark(tmp_path_factory.mktemp("data"), prolific_url=fake.url, webhook_networks="127.0.0.1") as api:
        yield api


def confirm(page, button):  # noqa: F811
    press(page, button)
    page.locator("#question-yes").click()


def check_page(page):  # noqa: F811
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.set_viewport_size({"width": 1280, "height": 720})
    found = Axe().run(page)
    assert not found.violations_count, found.generate_report()


def test_a_webhook_is_added_tested_and_resent(page):  # noqa: F811
    with receiver() as box:
        page.get_by_role("link", name="Webhooks").click()
        page.get_by_label("URL").fill(box.url)
        page.get_by_label("worker.stopped").uncheck()
        press(page, "Add webhook")
        expect(page.locator("#secret")).to_be_visible()
        secret = page.locator("#secret-text").input_value()
        press(page, "Done")
        check_page(page)
        page.get_by_role("link", name=box.url).click()
        expect(page.get_by_label("worker.stopped")).not_to_be_checked()
        box.status = 410
        press(page, "Send a test")
        expect(page.locator("#deliveries")).to_contain_text("HTTP 410")
        check_page(page)
        box.status = 200
        press(page, "Resend 1 undelivered")
        expect(page.locator("#deliveries")).to_contain_text("Delivered")
        assert Webhook(secret).verify(box.calls[1].body, box.calls[1].headers)["type"] == "webhook.test"
        confirm(page, "Delete webhook")
        expect(page.get_by_role("heading", name="0 webhooks")).to_be_visible()


def test_a_study_is_published_worked_and_paid(page, api, fake):  # noqa: F811
    project = create_project(api, made_up())
    page.goto(f"{api.site}/projects/{project['id']}/platform")
    page.get_by_role("link", name="With your API token").click()
    page.get_by_label("API token").fill(TOKEN)
    press(page, "Connect")
    page.get_by_label("Places").fill("3")
    check_page(page)
    press(page, "Draft study")
    expect(page.locator("#cost")).to_contain_text("10.11 USD")
    assert (fake.study["status"], TOKEN in page.content()) == ("UNPUBLISHED", False)
    check_page(page)
    confirm(page, "Publish")
    expect(page.locator("#study-state")).to_have_text("Recruiting")

    real, absent = fake.accept(), fake.accept()
    link = fake.study["external_study_url"].replace("{{%PROLIFIC_PID%}}", real["participant"])
    editor = Editor(page.context.new_page())
    fake.fail(DETAIL, 503, after=False)
    editor.page.goto(link.replace("{{%SESSION_ID%}}", real["id"]))
    editor.sees("Listen, and correct")
    assert fake.faults[DETAIL] == []
    api.post(f"/projects/{project['id']}/close")
    editor.page.get_by_role("checkbox").check()
    editor.press("Enter")
    editor.practise()
    editor.press("Enter")
    expect(editor.page.get_by_label("Your completion code")).to_have_value(fake.study["completion_codes"][0]["code"])
    editor.page.close()

    real["status"] = absent["status"] = "AWAITING REVIEW"
    press(page, "Check now")
    expect(page.locator(f"#submission-{real['id']}")).to_contain_text("Approved")
    expect(page.locator(f"#submission-{absent['id']}")).to_contain_text("never came here")
    check_page(page)
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("link", name="See the study").click()
    confirm(page, "Approve")
    expect(page.locator("#tally")).to_contain_text("2 approved")
    assert (fake.study["status"], fake.received(real), fake.received(absent)) == ("COMPLETED", 2, 2)
