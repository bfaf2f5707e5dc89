"""Real browsers against a real `earmark serve`: Chromium, or those that `EARMARK_TEST_BROWSERS` names."""

import os
import shutil

import pytest
from playwright.sync_api import Locator, sync_playwright

from tests import servers

PROGRAMS = {"chromium": ["chromium", "chromium-browser", "google-chrome"], "firefox": ["firefox-esr", "firefox"]}
# This channel drives a stock Firefox over WebDriver BiDi.
OPTIONS = {"chromium": {}, "firefox": {"channel": "moz-firefox"}}


def pytest_collection_modifyitems(config, items):
    """Deselected and not skipped, since a skip says that the machine lacks something."""
    impossible = [item for item in items if item.get_closest_marker("chromium_only") and "firefox" in item.name]
    items[:] = [item for item in items if item not in impossible]
    config.hook.pytest_deselected(items=impossible)


def _fill_numbers_by_keys(field, value, fill=Locator.fill):
    """The driver of Firefox adds to what a number field holds, instead of replacing it."""
    if field.get_attribute("type") != "number":
        return fill(field, value)
    fill(field, "")
    return field.press_sequentially(value)


@pytest.fixture(scope="package", params=os.environ.get("EARMARK_TEST_BROWSERS", "chromium").split(","))
def browser(request):
    name = request.param
    path = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
    if not path:
        pytest.skip(f"{name} is not installed")
    with sync_playwright() as playwright, pytest.MonkeyPatch.context() as patch:
        if name == "firefox":
            patch.setattr(Locator, "fill", _fill_numbers_by_keys)
        yield playwright[name].launch(executable_path=path, **OPTIONS[name])


@pytest.fixture(scope="package")
def api(browser, tmp_path_factory):
    """The admin's client of the API. `api.site` is the server's address."""
    with servers.earmark(tmp_path_factory.mktemp("data")) as api:
        yield api


@pytest.fixture
def page(browser):
    """A page in a profile of its own. A script error or a breach of the content policy fails the test."""
    with browser.new_context() as profile:
        page, faults = profile.new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
        assert not faults
