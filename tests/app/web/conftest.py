from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from support.needs import chromium
from support.pages import Analyst, served

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


@pytest.fixture
def start(desk):
    """Starts the pages on the desk's workspace, and stops them after the test."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(served(desk.workspace))


@pytest.fixture
def analyst(start):
    """Call it once there is a run: it starts the pages and opens their address."""
    return lambda: Analyst(start())


@pytest.fixture(scope="module")
def browser():
    path = chromium()
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def tab(browser):
    """Opens an address. A dialog, an error, or a request to anywhere else fails the test."""
    context, faults = browser.new_context(viewport={"width": 1366, "height": 768}), []

    def opened(address, within=None):
        page, own = context.new_page(), within or address.partition("?")[0]
        page.set_default_timeout(60_000)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(address)
        return page

    yield opened
    context.close()
    assert faults == []


@pytest.fixture
def visit(tab, start):
    """Call it once there is a run: it starts the pages and opens them in the browser."""
    return lambda: tab(start().address)
