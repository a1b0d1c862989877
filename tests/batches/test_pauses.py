"""A fault of the account or the service pauses the run, and costs no document an attempt."""

import time

import pytest

from sourcemark.testing import Error, Hang

ENGINES = pytest.mark.parametrize("engine", ["batch", "direct"])


@ENGINES
def test_each_error_that_is_no_documents_fault_pauses_the_run(desk, server, engine):
    def pause():
        summary = desk.run(engine=engine, max_attempts=1)
        assert (summary.status, summary.documents["pending"], summary.missing) == ("paused", 3, [])
        return summary

    desk.bills(3)
    server.api_key, right = "another", server.api_key
    first = pause()
    assert "ANTHROPIC_API_KEY" in first.reason and desk.cli("status").exit_code == 1
    server.api_key = right
    for error, words in [
        (Error("invalid_request_error", "Your credit balance is too low"), "credit"),
        (Error("rate_limit_error", error_code="enforced_spend_limit_reached"), "spend_limit"),
        (Error("invalid_request_error", "Too many new schemas"), "failed alike"),
        # A request with no document is rejected too, which shows that this is not theirs.
        (Error("invalid_request_error", "Not in this region"), "Not in this region"),
    ]:
        server.respond = lambda call, error=error: error
        assert words in pause().reason
    server.respond = None
    last = desk.run(engine=engine, max_attempts=1)
    assert (last.run, last.status) == (first.run, "complete")


def test_a_refused_schema_is_not_the_fault_of_even_a_lone_document(desk, server):
    desk.bills(1)
    server.respond = lambda call: Error("invalid_request_error", "Schema is too complex")
    assert (desk.run(engine="batch").status, len(server.calls)) == ("paused", 1)


@pytest.mark.parametrize(("engine", "route"), [("batch", "create"), ("direct", "messages")])
def test_retry_after_is_respected(desk, server, engine, route):
    desk.bills(1)
    times = []
    server.before = lambda each: each.route == route and times.append(time.monotonic())
    for kind in ("rate_limit_error", "overloaded_error"):
        server.fail(route, Error(kind, retry_after=1))
    assert desk.run(engine=engine, poll=0.3).status == "complete"
    assert min(times[1] - times[0], times[2] - times[1]) >= 1


def test_a_direct_call_that_hangs_times_out_and_is_sent_again(desk, server):
    desk.bills(1)
    desk.settings("[batches]\ntimeout = 2")
    server.fail("messages", Hang())
    assert desk.run(engine="direct").requests == {"sent": 2, "reused": 0, "retried": 1}


@ENGINES
def test_an_endpoint_that_is_not_there_pauses_the_run(desk, server, monkeypatch, engine):
    with type(server)() as gone:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", gone.url)
    desk.bills(2)
    summary = desk.run(engine=engine, poll=0.001)
    assert (summary.status, summary.requests["sent"]) == ("paused", 0)
    assert gone.url in summary.reason


def test_a_fault_of_the_account_that_has_passed_by_collection_fails_no_document(desk, server):
    desk.bills(3)
    fault = Error("invalid_request_error", "Not in this region")
    server.respond = lambda call: fault if call.custom_id and not call.seen else None
    assert desk.run(engine="batch", max_attempts=1).status == "complete"


@ENGINES
@pytest.mark.parametrize("good", [0, 2])
def test_documents_that_are_always_rejected_fail_and_every_night_goes_on(
    desk, server, engine, good
):
    desk.bills(good)
    for n in range(3):
        desk.write(f"inbox/acme/odd-{n}.txt", f"Odd one {n}")
    rejection = Error("invalid_request_error", "The content could not be processed")
    server.respond = lambda call: rejection if "Odd one" in call.text else None
    summary = desk.run(engine=engine)
    assert (summary.status, summary.documents["succeeded"]) == ("partial", good)
    assert [each["category"] for each in summary.missing] == ["validation"] * 3
    desk.bills(good + 1)
    summary = desk.run(engine=engine)
    assert (summary.status, summary.requests["sent"], len(summary.missing)) == ("partial", 1, 3)
    assert desk.cli("verify", "--workers", 1).exit_code == 0


def test_rejected_documents_fail_at_an_endpoint_that_takes_only_batches(desk, server):
    desk.bills(1)
    for n in range(3):
        desk.write(f"inbox/acme/odd-{n}.txt", f"Odd one {n}")
    rejection = Error("invalid_request_error", "The content could not be processed")
    server.respond = lambda call: rejection if "Odd one" in call.text else None
    server.fail("messages", Error("not_found_error"), times=None)
    summary = desk.run(engine="batch")
    assert (summary.status, len(summary.missing)) == ("partial", 3)
