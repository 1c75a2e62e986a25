"""A real Chromium for the tests of pages."""

import os
import shutil
from urllib.parse import urlsplit

import pytest

_LOOPBACK = {"127.0.0.1", "localhost", "::1"}


def _leaves_the_machine(url):
    parts = urlsplit(url)
    return parts.scheme not in ("file", "data", "blob", "about") and parts.hostname not in _LOOPBACK


# Not for the whole session: Playwright keeps an event loop running, which other modules' asyncio code trips over.
@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page_faults():
    """What went wrong in `page`. A test that provokes a console error on purpose checks this list and clears it."""
    return []


@pytest.fixture
def page(browser, page_faults):
    """A tab that fails the test on a console error, a dialog, or a request beyond loopback, which is never sent."""

    def block(route):
        page_faults.append(f"request to {route.request.url}")
        route.abort()

    def dismiss(dialog):
        page_faults.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(15_000)
    context.route(_leaves_the_machine, block)
    tab = context.new_page()
    tab.on("console", lambda message: message.type == "error" and page_faults.append(f"console: {message.text}"))
    tab.on("pageerror", lambda error: page_faults.append(f"script: {error}"))
    tab.on("dialog", dismiss)
    yield tab
    context.close()
    assert page_faults == []
