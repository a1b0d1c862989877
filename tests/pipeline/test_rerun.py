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
    assert result.exit_code == 3
    [missing] = sourcemark.rerun(server.calls[0].custom_id).missing
    assert missing["source"] == "acme/bill-0000.txt"
    assert missing["custom_id"] == server.calls[-1].custom_id
    assert sourcemark.status().status == "complete"


def test_a_paused_run_leaves_out_as_it_was(desk, server):
    desk.bills(1)
    out = desk.write("out.jsonl", "good")
    words = ("run", "inbox", "--spec", "spec.toml", "--engine", "batch", "--max-cost", 0)
    assert "Nothing was written" in desk.cli(*words, "--out", out).stdout
    assert out.read_text() == "good"


def test_a_rerun_refreshes_its_runs_out_until_a_later_run_takes_the_file(desk, server):
    desk.bills(1)
    out = desk.folder / "out.jsonl"
    server.respond = lambda call: Error()
    first = desk.run(engine="batch", max_attempts=1, out="out.jsonl")
    server.respond = None
    sourcemark.rerun(failed=True)
    assert "INV-0000" in out.read_text()

    desk.bills(2)
    desk.run(out=out)
    assert sourcemark.rerun(first.missing[0]["custom_id"]).run == first.run
    assert "INV-0001" in out.read_text()


def test_a_later_run_does_not_change_what_an_earlier_one_counts_as_reused(desk, server):
    first = fail_all(desk, server, 1)
    assert desk.run(engine="batch").status == "complete"
    assert desk.json("status", first.run)["requests"] == first.requests
