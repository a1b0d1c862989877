"""A test server, and the real SDK pointed at it."""

import anthropic
import pytest

from sourcemark.testing import Server


@pytest.fixture(scope="session")
def sdk():
    """Made once, since each new client loads the system's certificates."""
    with anthropic.Anthropic(api_key="rehearsal", max_retries=0, timeout=30) as client:
        yield client


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture
def client(sdk, server):
    return sdk.with_options(base_url=server.url)


@pytest.fixture
def params():
    def params(text="Hello", **more):
        messages = [{"role": "user", "content": text}]
        return {"model": "claude-sonnet-5-5", "max_tokens": 1000, "messages": messages} | more

    return params


@pytest.fixture
def create(client, params):
    """Creates a batch of `count` requests, with the ids r0, r1, …"""

    def create(count=4, **more):
        requests = [
            {"custom_id": f"r{n}", "params": params(f"Text {n}", **more)} for n in range(count)
        ]
        return client.messages.batches.create(requests=requests)

    return create


@pytest.fixture
def results(client):
    return lambda batch: {r.custom_id: r.result for r in client.messages.batches.results(batch.id)}
