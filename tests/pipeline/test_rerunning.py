import pytest

import sourcemark
from sourcemark.testing import Error


@pytest.fixture(autouse=True)
def one_worker(desk):
    desk.settings("[run]\nworkers = 1\n")


def fail_all(desk, server, count):
    desk.bills(count)
    server.respond = lambda call: Error("api_error")
    summary = desk.run(engine="batch", max_attempts=1)
    server.respond = None
    return summary


def test_the_same_command_carries_on_a_paused_rerun_of_what_failed(desk, server):
    fail_all(desk, server, 2)
    server.respond = lambda call: Error("billing_error")
    assert sourcemark.rerun(failed=True).status == "paused"

    server.respond = None
    summary = sourcemark.rerun(failed=True)
    assert (summary.status, summary.revision) == ("complete", 2)


def test_a_rerun_that_is_carried_on_pays_for_nothing_twice(desk, server):
    ids = [each["custom_id"] for each in fail_all(desk, server, 2).missing]
    server.respond = lambda call: Error("billing_error") if "INV-0001" in call.text else None
    assert sourcemark.rerun(ids).status == "paused"

    server.respond = None
    assert sourcemark.rerun(ids).status == "complete"
    assert sum(call.billed for call in server.calls) == 2


def test_rerunning_what_failed_sends_what_a_cancel_left_unsent(desk, server):
    desk.bills(2)
    assert desk.run(engine="batch", max_cost=0).status == "paused"
    assert [each["custom_id"] for each in desk.json("cancel")["missing"]] == [None, None]
    assert sourcemark.rerun(failed=True, max_cost=10).status == "complete"


def test_a_rerun_that_gets_no_reply_says_that_the_old_one_stands(desk, server):
    desk.bills(1)
    desk.run(engine="batch", max_attempts=1)
    assert "earlier" not in desk.cli("rerun", server.calls[0].custom_id).stderr

    server.respond = lambda call: Error("api_error")
    result = desk.cli("rerun", server.calls[0].custom_id)
    assert "the earlier one stands" in " ".join(result.stderr.split())


def test_a_later_run_does_not_change_what_an_earlier_one_counts_as_reused(desk, server):
    first = fail_all(desk, server, 1)
    assert desk.run(engine="batch").status == "complete"
    assert desk.json("status", first.run)["requests"] == first.requests
