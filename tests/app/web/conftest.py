from contextlib import ExitStack
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright
from starlette.staticfiles import StaticFiles

from support.needs import chromium
from support.pages import Analyst, served

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--disable-software-rasterizer"),
    # Fewer processes and threads, and no compiling of scripts that run once.
    *("--in-process-gpu", "--enable-features=NetworkServiceInProcess2", "--process-per-site"),
    *("--disable-site-isolation-trials", "--num-raster-threads=1", "--js-flags=--jitless"),
]
_running = ExitStack()


@pytest.fixture
def start(desk):
    """Starts the pages on the desk's workspace, and stops them after the test."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(served(desk.workspace))


@pytest.fixture
def analyst(start):
    """Call it once there is a run: it starts the pages and opens their address."""
    return lambda: Analyst(start())


@cache
def browser_context():
    path = chromium()
    expect.set_options(timeout=60_000)
    playwright = _running.enter_context(sync_playwright())
    browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
    return browser.new_context(viewport={"width": 1366, "height": 768})


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(nextitem):
    """Browser tests in a row share Chromium. Its event loop would be in the way of any other."""
    if not (nextitem and "tab" in nextitem.fixturenames):
        browser_context.cache_clear()
        _running.close()


def cacheable(*arguments, respond=StaticFiles.file_response):
    """Fetching the styles and scripts anew would be a third of each page's cost."""
    response = respond(*arguments)
    response.headers["Cache-Control"] = "max-age=600"
    return response


@pytest.fixture
def tab(monkeypatch):
    """Opens an address. A dialog, an error, or a request to anywhere else fails the test."""
    monkeypatch.setattr(StaticFiles, "file_response", cacheable)
    context, faults = browser_context(), []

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
    for page in context.pages:
        page.close()
    context.clear_cookies()
    assert faults == []


@pytest.fixture
def visit(tab, start):
    """Call it once there is a run: it starts the pages and opens them in the browser."""
    return lambda: tab(start().address)
