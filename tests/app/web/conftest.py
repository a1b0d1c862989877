from contextlib import ExitStack

import pytest

from support.pages import Analyst, served


@pytest.fixture
def start(desk):
    """Starts the pages on the desk's workspace, and stops them after the test."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(served(desk.workspace))


@pytest.fixture
def analyst(start):
    """Call it once there is a run: it starts the pages and opens their address."""
    return lambda: Analyst(start())
