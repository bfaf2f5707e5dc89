"""What holds for every form of the dashboard: it is sent once, and a refusal is in the page's words."""

import ast
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import dispatcher
from tests.browser.test_dashboard import new_project, page, press  # noqa: F401
from tests.servers import ADMIN_TOKEN

# ruff: noqa: F811


def sent(page):
    """Fills with the requests that could change something."""
    requests = []
    page.on("request", lambda request: request.method != "GET" and requests.append(request))
    return requests


def held(page, pattern):
    """Fills with the requests for such an address, which wait there."""
    routes = []
    page.route(re.compile(pattern), lambda route: routes.append(route))
    return routes


def press_again_after(page, name, address):
    """By the mouse alone, since the driver's own click would wait for a page that never comes."""
    button = page.get_by_role("button", name=name)
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    with page.expect_response(address):
        page.mouse.click(box["x"] + 5, box["y"] + 5)
    page.mouse.click(box["x"] + 5, box["y"] + 5)


def test_a_form_is_not_sent_again_while_its_request_is_under_way(page, api):
    requests, waiting = sent(page), held(page, "/api/v1/projects$")
    page.get_by_label("Name", exact=True).fill("Only once")
    for _ in range(2):
        press(page, "Create project")
        page.get_by_label("Name", exact=True).press("Enter")
    waiting[0].continue_()
    page.wait_for_url("**/recordings")
    assert len(requests) == 1


def test_a_form_is_not_sent_again_after_its_reply_while_the_next_page_has_not_come(page, api):
    requests = sent(page)
    # A reply of 204 leaves the old page in place, as a slow one does.
    page.route("**/recordings", lambda route: route.fulfill(status=204))
    page.get_by_label("Name", exact=True).fill("Slow to open")
    press_again_after(page, "Create project", "**/recordings")
    page.goto(api.site)
    assert len(requests) == 1
    expect(page.get_by_role("link", name="Slow to open")).to_have_count(1)


def test_a_form_that_is_submitted_before_the_scripts_have_come_is_sent_once_when_they_have(page, api):
    requests, waiting = sent(page), held(page, "/page.js$")
    page.goto(api.site, wait_until="commit")
    page.get_by_label("Name", exact=True).fill("Early")
    for _ in range(2):
        press(page, "Create project")
    waiting[0].continue_()
    page.wait_for_url("**/recordings", wait_until="commit")
    assert len(requests) == 1
    assert api.get(f"/projects/{page.url.split('/')[-2]}").json()["name"] == "Early"


@pytest.mark.chromium_only("sets the count of a click")
def test_the_second_click_of_a_double_click_does_not_press_the_button_that_has_come_meanwhile(page, api):
    project, _ = new_project(api)
    page.goto(f"{api.site}/projects/{project['id']}")
    requests = sent(page)
    press(page, "Pause")
    expect(page.locator("#toast")).not_to_be_empty()
    page.get_by_role("button", name="Resume").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.reload()
    assert [request.url.rpartition("/")[2] for request in requests] == ["pause"]


def test_signing_out_and_in_are_sent_once(page, api):
    for button, path in (("Sign out", "/sign-out"), ("Sign in", "/sign-in")):
        if path == "/sign-in":
            page.goto(api.site + path)
            page.get_by_label("Requester’s token").fill(ADMIN_TOKEN)
        page.route(f"**{path}", lambda route: route.fulfill(status=204))
        requests = sent(page)
        press_again_after(page, button, f"**{path}")
        page.goto(api.site)
        assert len(requests) == 1


def test_a_refused_form_names_its_field_by_its_label_and_can_be_sent_again(page, api):
    page.get_by_label("Name", exact=True).fill("Dear")
    page.get_by_label("Hourly rate").fill("1e30")
    press(page, "Create project")
    expect(page.locator("form .problem")).to_have_text(re.compile("^Hourly rate[^_]+$"))
    page.get_by_label("Hourly rate").fill("12")
    press(page, "Create project")
    page.wait_for_url("**/recordings")


def test_a_field_with_no_control_of_its_own_has_a_plain_name(page, api):
    project, _ = new_project(api)
    page.goto(f"{api.site}/projects/{project['id']}")
    page.get_by_label("Amount of work").fill("1e12")
    press(page, "Save budget")
    expect(page.locator("#budget .problem")).to_have_text(re.compile("^Budget in seconds: .* 10,000,000,000.$"))


def test_limits_come_in_the_fields_own_unit(page, api):
    project, _ = new_project(api)
    page.goto(f"{api.site}/projects/{project['id']}/platform?platform=other")
    problem, minutes = page.locator("#connector .problem"), page.get_by_label("Minutes per stint")
    minutes.evaluate("field => field.removeAttribute('max')")
    minutes.fill("9000")
    press(page, "Save platform")
    expect(problem).to_have_text(re.compile("^Minutes per stint: .* 480.$"))


def shown_for(page, message, field=None):
    reply = {"code": 422, "message": message, "errors": {field: message} if field else {}}
    page.route("**/api/v1/projects", lambda route: route.fulfill(status=422, json=reply))
    page.get_by_label("Name", exact=True).fill("Any")
    with page.expect_response("**/api/v1/projects"):
        press(page, "Create project")
    expect(page.locator("form[data-busy]")).to_have_count(0)
    return page.locator("form .problem").text_content()


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        ("hourly_rate must be a rate", "Hourly rate must be a rate"),
        ("raise budget_seconds, or lower hourly_rate.", "raise “Budget in seconds”, or lower “Hourly rate”."),
        ("there is a name 'budget_seconds' in hourly_rate.csv, my_talk and <b>constructor</b>", None),
    ],
)
def test_other_fields_in_a_message_are_named_too_and_the_users_text_stays(page, message, wanted):
    assert shown_for(page, message, "name") == (wanted or message)


def test_every_field_that_a_service_mentions_has_a_name_on_the_pages(page):
    mentioned = {
        word
        for path in Path(dispatcher.__file__).with_name("services").rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text()))
        if isinstance(call, ast.Call) and ast.unparse(call.func) in ("Conflict", "Invalid", "TooLarge") and call.args
        for part in ast.walk(call.args[0])
        if isinstance(part, ast.Constant) and " " in str(part.value)
        for word in re.findall(r"\b[a-z]+(?:_[a-z]+)+\b", part.value)
    }
    assert "budget_seconds" in mentioned
    assert "_" not in shown_for(page, " ".join(sorted(mentioned)))
