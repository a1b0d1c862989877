from unittest.mock import Mock

import pytest

import sourcemark
from sourcemark.pipeline.stages import loop
from sourcemark.testing import Canceled, Error, Expired, Reply
from support.proving import reply


def totals(desk):
    found = (each for each in desk.findings() if each["field"] == "total")
    return {each["document"]: each["value"] and each["value"]["amount"] for each in found}


@pytest.mark.parametrize("engine", ["batch", "direct"])
def test_each_document_gets_its_own_answer_whatever_the_order(desk, server, engine):
    desk.bills(12)
    summary = desk.run(engine=engine, workers=2)
    assert summary.status == "complete"
    assert summary.requests == {"sent": 12, "reused": 0, "retried": 0}
    assert totals(desk) == {f"acme/bill-{n:04}.txt": f"{100 + n}.50" for n in range(12)}
    assert {call.params["model"] for call in server.calls} == {"claude-sonnet-5-5"}
    assert len({str(call.params["system"]) for call in server.calls}) == 1
    assert server.calls[0].params["system"][-1]["cache_control"]["ttl"] == "5m"


def test_only_what_failed_is_sent_again(desk, server):
    desk.bills(5)
    faults = {"INV-0001": Error("overloaded_error"), "INV-0002": Expired(), "INV-0004": Canceled()}
    server.respond = lambda call: next(
        (fault for name, fault in faults.items() if name in call.text and not call.seen), None
    )
    summary = desk.run(engine="batch")
    assert summary.status == "complete"
    assert [len(batch.calls) for batch in server.batches] == [5, 3]
    assert summary.requests == {"sent": 8, "reused": 0, "retried": 3}
    assert len({call.custom_id for call in server.calls}) == 8


def test_a_large_direct_run_does_not_look_at_all_its_documents_after_each_sending(
    desk, server, monkeypatch
):
    monkeypatch.setattr("sourcemark.batches.direct._CALLS_A_TURN", 1)
    monkeypatch.setattr(loop, "_DOCUMENTS_A_SENDING", 2)
    monkeypatch.setattr(loop, "extract", extract := Mock(wraps=loop.extract))
    desk.settings("[batches]\nconcurrency = 1")
    desk.bills(10)
    assert desk.run(engine="direct").status == "complete"
    assert (len(server.calls), extract.call_count) == (10, 3)


def test_what_still_fails_is_missing_and_any_of_its_ids_reruns_it(desk, server):
    desk.bills(3)
    server.respond = lambda call: Error("api_error") if "INV-0001" in call.text else None
    summary = desk.run(engine="batch")
    failed = [call for call in server.calls if not call.billed]
    assert summary.status == "partial"
    assert summary.documents == dict(total=3, succeeded=2, unreadable=0, failed=1, pending=0)
    [missing] = summary.missing
    assert missing | {"reason": None} == {
        "source": "acme/bill-0001.txt",
        "custom_id": failed[-1].custom_id,
        "category": "transient",
        "reason": None,
        "attempts": 3,
        "retryable": True,
        "new": True,
    }

    server.respond = None
    again = sourcemark.rerun(failed[0].custom_id)
    assert (again.run, again.revision, again.status) == (summary.run, 2, "complete")
    assert len(server.calls) == 6
    assert server.calls[-1].params == failed[0].params
    assert totals(desk)["acme/bill-0001.txt"] == "101.50"


def test_a_runs_report_keeps_other_cases_conflicts_while_a_rerun_is_pending(desk, server):
    desk.write("spec.toml", (desk.folder / "spec.toml").read_text() + 'scope = "case"')
    desk.bills(2)
    desk.write("inbox/brun/bill.txt", "Total: EUR 7.00")
    desk.run(engine="batch")
    server.hold()
    desk.cli("rerun", desk.findings()[-1]["custom_id"], "--no-wait")
    report, text = desk.json("report"), desk.cli("report").stdout
    assert (report["pending"], [each["case"] for each in report["conflicts"]]) == (1, ["acme"])
    assert "not all drawn up" in text and "101.50" in text


def test_an_invalid_request_is_not_retried_until_asked(desk, server):
    desk.bills(3)
    server.respond = lambda call: Error("invalid_request_error") if "0001" in call.text else None
    [missing] = desk.run(engine="batch").missing
    assert (missing["category"], missing["retryable"], missing["attempts"]) == (
        "validation",
        False,
        1,
    )
    assert desk.run(engine="batch").missing[0]["new"] is False
    assert len(server.calls) == 3

    server.respond = None
    assert sourcemark.rerun(failed=True, engine="direct").status == "complete"
    assert server.calls[-1].custom_id is None


def test_the_next_run_retries_a_transient_failure(desk, server):
    desk.bills(2)
    server.respond = lambda call: Expired() if "0001" in call.text and not call.seen else None
    assert desk.run(engine="batch", max_attempts=1).status == "partial"
    summary = desk.run(engine="batch", max_attempts=1)
    assert (summary.status, summary.requests) == ("complete", dict(sent=1, reused=1, retried=1))


def test_rerunning_an_answered_request_takes_the_new_answer(desk, server):
    desk.bills(1)
    server.respond = lambda call: None if call.seen else Reply(reply(invoice_number=[], total=[]))
    assert desk.run(engine="batch")["findings"] == {"not_stated": 2}
    assert sourcemark.rerun(server.calls[0].custom_id)["findings"] == {"found": 2}
    assert desk.run(engine="batch")["findings"] == {"found": 2}


def test_a_value_that_the_document_does_not_state_is_never_exported(desk, server):
    def respond(call):
        quote = "Total: EUR 100.50" if "INV-0000" in call.text else "Total: EUR 999.00"
        pointer = {"page": 1, "quote": quote, "value": "EUR 999.00"}
        return Reply(reply(invoice_number=[], total=[pointer]))

    desk.bills(2)
    server.respond = respond
    summary = desk.run(engine="batch")
    assert summary.status == "partial"
    assert [each["category"] for each in summary.missing] == ["validation"] * 2
    assert [(e["status"], e["value"]) for e in desk.findings()[1::2]] == [("unverified", None)] * 2
