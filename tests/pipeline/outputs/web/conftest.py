import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    """Not kept for the session: Playwright holds an event loop, which other tests must not find running."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the page's tests need chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def tab(browser):
    """One tab serves every test, since opening one takes longer than most of them."""
    tab = browser.new_page(viewport={"width": 1400, "height": 900})
    tab.set_default_timeout(20_000)
    tab.on("dialog", lambda dialog: dialog.accept())
    return tab


@pytest.fixture
def visit(tab):
    """Opens a file. The test fails if the page meets an error, breaks its own policy or asks for anything else."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error.stack),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.is_navigation_request() or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def visit(path):
        tab.goto(path.as_uri())
        return tab

    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []
