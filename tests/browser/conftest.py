"""A real Chromium against a real `earmark serve`."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests import servers


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not path:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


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
