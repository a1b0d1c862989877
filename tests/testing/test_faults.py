"""Each fault does to the SDK what it says."""

import json
from datetime import UTC, datetime

import anthropic
import pytest

from sourcemark.testing import (
    Accepted,
    Archived,
    BadLine,
    CutResults,
    Disconnect,
    Error,
    Hang,
    Redirect,
    ResultsAt,
    Server,
    Stuck,
    Unlisted,
)


def download(client, batch):
    path = f"/v1/messages/batches/{batch.id}/results"
    return client.get(path, cast_to=bytes).splitlines(keepends=True)


@pytest.mark.parametrize(
    ("fault", "raised", "batches"),
    [
        (Error("overloaded_error"), anthropic.OverloadedError, 0),
        (Error("billing_error"), anthropic.PaymentRequiredError, 0),
        (Disconnect(), anthropic.APIConnectionError, 0),
        (Accepted(Error(status=502)), anthropic.InternalServerError, 1),
        (Accepted(Disconnect()), anthropic.APIConnectionError, 1),
    ],
)
def test_a_create_fails_once_before_or_after_acceptance(server, create, fault, raised, batches):
    server.fail("create", fault)
    with pytest.raises(raised):
        create()
    assert len(server.batches) == batches
    create()
    assert len(server.batches) == batches + 1


def test_an_error_carries_its_code_and_retry_after(server, create):
    code = "enforced_spend_limit_reached"
    server.fail("create", Error("rate_limit_error", error_code=code, retry_after=7))
    with pytest.raises(anthropic.RateLimitError) as raised:
        create()
    assert (raised.value.error_code, raised.value.response.headers["retry-after"]) == (code, "7")


def test_the_sdks_own_retries_pay_for_a_batch_three_times(server, client, params):
    server.fail("create", Accepted(Error(retry_after=0.001)), times=2)
    batches = client.with_options(max_retries=2).messages.batches
    batches.create(requests=[{"custom_id": "a", "params": params()}])
    assert [call.billed for call in server.calls] == [True] * 3


def test_a_hang_outlasts_the_timeout_and_a_short_one_is_only_a_delay(server, client, params):
    server.fail("messages", Hang())
    server.fail("messages", Hang(0.01))
    with pytest.raises(anthropic.APITimeoutError):
        client.with_options(timeout=0.2).messages.create(**params())
    assert server.calls == []
    assert client.messages.create(**params()).stop_reason == "end_turn"


def test_a_fault_can_wait_its_turn_and_last_until_healed(server, client):
    server.fail("list", Error(), times=None, skip=1)
    client.messages.batches.list()
    for _ in range(2):
        with pytest.raises(anthropic.InternalServerError):
            client.messages.batches.list()
    server.heal()
    client.messages.batches.list()
    assert [exchange.status for exchange in server.exchanges] == [200, 500, 500, 200]


def test_a_download_stops_early_without_an_error(server, client, create, results):
    batch = create(6)
    server.fail("results", CutResults())
    assert len(results(batch)) == 3
    server.fail("results", CutResults(lines=1, mid_line=True))
    first, torn = download(client, batch)
    whole = download(client, batch)
    assert (len(whole), whole[0]) == (6, first)
    assert whole[1].startswith(torn) and torn != whole[1]


@pytest.mark.parametrize(
    ("kind", "lines", "unreadable", "ids"),
    [("duplicate", 5, 0, 4), ("unknown", 5, 0, 5), ("malformed", 5, 1, 4), ("garbled", 4, 1, 3)],
)
def test_a_download_holds_a_bad_line(server, client, create, kind, lines, unreadable, ids):
    def custom_id(line):
        try:
            return json.loads(line)["custom_id"]
        except ValueError:
            return None

    server.fail("results", BadLine(kind))
    got = [custom_id(line) for line in download(client, create())]
    assert (len(got), got.count(None), len(set(got) - {None})) == (lines, unreadable, ids)


def test_the_sdk_takes_its_key_to_whatever_results_url_names(server, create, results):
    with Server() as elsewhere:
        server.fail("create", ResultsAt(elsewhere.url))
        with pytest.raises(anthropic.NotFoundError):
            results(create())
    assert elsewhere.exchanges[0].headers["authorization"] == "Bearer rehearsal"


def test_a_redirect_leads_to_the_same_path_on_another_server(server, create, results):
    batch = create()
    with Server() as elsewhere:
        server.fail("results", Redirect(elsewhere.url))
        with pytest.raises(anthropic.APIStatusError):
            results(batch)
    assert [(e.route, e.batch_id) for e in elsewhere.exchanges] == [("results", batch.id)]


def test_archived_results_are_gone_though_billed(server, client, create, results):
    server.fail("create", Archived())
    batch = create()
    assert client.messages.batches.retrieve(batch.id).archived_at
    with pytest.raises(anthropic.NotFoundError):
        results(batch)
    assert all(call.billed for call in server.calls)


def test_a_stuck_batch_outlives_its_expiry_and_even_a_cancel(server, client, create):
    server.fail("create", Stuck())
    batch = client.messages.batches.retrieve(create().id)
    assert batch.processing_status == "in_progress"
    assert batch.expires_at < datetime.now(UTC)
    client.messages.batches.cancel(batch.id)
    assert server.batches[0].status == "canceling"
    server.release()
    assert client.messages.batches.retrieve(batch.id).request_counts.canceled == 4


def test_a_batch_whose_reply_was_lost_shows_up_late(server, client, create):
    server.fail("create", [Accepted(Disconnect()), Unlisted(lists=2)])
    with pytest.raises(anthropic.APIConnectionError):
        create()
    assert [len(client.messages.batches.list().data) for _ in range(3)] == [0, 0, 1]


def test_callbacks_run_on_either_side_of_the_work(server, create):
    seen = []
    server.before = server.after = lambda e: seen.append(
        (e.route, e.status, e.batch_id, len(server.batches))
    )
    batch = create()
    assert seen == [("create", None, None, 0), ("create", 200, batch.id, 1)]


def test_a_mistake_in_respond_is_raised_at_the_end_of_the_block(sdk, params):
    with (
        pytest.raises(TypeError, match="respond returned a str"),
        Server(lambda call: "text") as server,
        pytest.raises(anthropic.InternalServerError),
    ):
        sdk.with_options(base_url=server.url).messages.create(**params())


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Server().fail("created", Disconnect()), "choose from messages"),
        (lambda: Server().fail("create", Disconnect), "not a fault"),
        (lambda: Server().fail("create", CutResults()), 'route "results"'),
        (lambda: Server().fail("list", Stuck()), "about one batch"),
        (lambda: Server().hold(finished=2), "from 0 to 1"),
        (lambda: Error("overloaded"), "overloaded_error"),
        (lambda: BadLine("twice"), "duplicate"),
        (lambda: Redirect("/results"), "not on loopback"),
    ],
)
def test_a_fault_that_could_not_work_is_refused_at_once(mistake, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mistake()
