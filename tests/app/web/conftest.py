from contextlib import ExitStack
from functools import cache
from itertools import filterfalse

import pytest
from starlette.staticfiles import StaticFiles

from support import browser
from support.pages import Analyst, served, signed

# A tab that stays open at this address keeps the process that draws the pages, which starts slowly.
_IDLE = "/static/mark.svg"
_running = ExitStack()


def _idle(page):
    return page.url.endswith(_IDLE)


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
    return _running.enter_context(browser.context())


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(nextitem):
    """Browser tests in a row share Chromium. Its event loop would be in the way of any other."""
    if not (nextitem and nextitem.path.name.startswith("test_browser")):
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
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(address)
        if not any(map(_idle, context.pages)):
            context.new_page().goto(f"{own.rstrip('/')}{_IDLE}")
        return page

    yield opened
    for page in filterfalse(_idle, context.pages):
        page.close()
    context.clear_cookies()
    assert faults == []


@pytest.fixture
def visit(tab, start):
    """Call it once there is a run: it starts the pages and opens one in the browser."""
    return lambda path="/": tab(*signed(start(), path))
