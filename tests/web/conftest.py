import shutil
from contextlib import ExitStack

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from stepwatch.runtime.web.app import serving
from tests.commands.harness import PATIENCE

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    """For one module at a time, since Playwright keeps an event loop running in this thread."""
    chromium = shutil.which("chromium")
    assert chromium, "these tests need Chromium; `make test` installs it"
    expect.set_options(timeout=PATIENCE * 1000 / 3)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A script's error fails the test, as does whatever the content security policy had to block."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}, locale="en-GB", timezone_id="UTC") as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE * 1000 / 3)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield page
    assert faults == []


@pytest.fixture
def serve():
    """Serves the pages on a database, and gives a client whose `base_url` is their address."""
    with ExitStack() as stack:

        def serve(database, token=None, **options):
            server = stack.enter_context(serving(database, "0", token, **options))
            return stack.enter_context(httpx2.Client(base_url=server.address, timeout=PATIENCE, trust_env=False))

        yield serve
