"""Collecting results loses nothing that was paid for, and sends nothing that was answered."""

import pytest

import sourcemark
from sourcemark.testing import (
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
)


@pytest.mark.parametrize(
    ("faults", "downloads"),
    [
        ([CutResults(0), Disconnect(), Error("api_error"), Hang(), CutResults()], 6),
        ([CutResults(mid_line=True), BadLine("duplicate")], 2),
        ([BadLine("garbled"), BadLine("unknown")], 2),
        ([BadLine("malformed")], 1),
    ],
)
def test_a_spoiled_download_is_made_again(desk, server, faults, downloads):
    desk.bills(6)
    desk.settings("[batches]\ntimeout = 2")
    for fault in faults:
        server.fail("results", fault)
    summary = desk.run(engine="batch")
    assert (summary.status, summary["findings"]) == ("complete", {"found": 12})
    assert sum(each.route == "results" for each in server.exchanges) >= downloads
    assert len(server.calls) == 6
    assert summary.cost["output_tokens"] == sum(c.usage["output_tokens"] for c in server.calls)


def test_a_result_that_never_downloads_is_missing_and_is_collected_later(desk, server):
    desk.bills(4)
    server.fail("results", CutResults(3), times=None)
    summary = desk.run(engine="batch")
    assert (summary.status, summary.documents["succeeded"]) == ("partial", 3)
    assert "missing from every download" in summary.missing[0]["reason"]
    server.heal()
    assert (desk.run(engine="batch").status, len(server.calls)) == ("complete", 4)


def test_the_key_goes_only_to_the_configured_host(desk, server):
    desk.bills(2)
    with Server() as elsewhere:
        server.fail("create", ResultsAt(elsewhere.url))
        server.fail("results", Redirect(elsewhere.url))
        assert desk.run(engine="batch").status == "paused"
        assert desk.run(engine="batch").status == "complete"
    assert (elsewhere.exchanges, len(server.calls)) == ([], 2)


def test_an_expired_batch_keeps_what_it_had_answered(desk, server):
    desk.bills(6)
    server.hold(finished=0.5)
    desk.run(engine="batch", no_wait=True)
    server.age(25 * 3600)
    server.release()
    assert desk.run(engine="batch").status == "complete"
    assert [len(batch.calls) for batch in server.batches] == [6, 3]


@pytest.mark.parametrize(("fault", "words"), [(Stuck(), "did not end"), (Archived(), "29 days")])
def test_a_stuck_or_archived_batch_ends_in_a_named_state(desk, server, fault, words):
    desk.bills(2)
    server.fail("create", fault)
    summary = desk.run(engine="batch")
    assert (summary.status, len(server.batches)) == ("partial", 1)
    assert all(words in each["reason"] and each["retryable"] for each in summary.missing)
    assert sourcemark.rerun(failed=True).status == "complete"


def test_a_batch_is_deleted_only_once_its_results_are_stored(desk, server):
    desk.bills(4)
    desk.settings("[batches]\ndelete_collected = true")
    server.fail("results", CutResults(), times=2)
    assert desk.run(engine="batch").status == "complete"
    routes = [each.route for each in server.exchanges if each.route in ("results", "delete")]
    assert routes == ["results"] * 3 + ["delete"]
    assert server.batches[0].deleted


def test_cancel_keeps_what_was_paid_for(desk, server):
    desk.bills(6)
    server.hold(finished=0.5)
    desk.run(engine="batch", no_wait=True)
    summary = desk.json("cancel")
    assert (summary["status"], summary["reason"]) == ("partial", "the run was canceled")
    assert (summary["documents"]["succeeded"], len(server.batches)) == (3, 1)
    server.release()
    summary = desk.run(engine="batch")
    assert (summary.status, summary.requests["sent"]) == ("complete", 3)
