"""The second round of a run: a verdict on each case."""

import signal
from collections import Counter

import pytest

from sourcemark.testing import Accepted, Disconnect, Error, Reply
from support.clients import (
    FIELDS,
    VERDICT,
    asks_for,
    check,
    file,
    two_clients,
)

RUN = ("run", "inbox", "--spec", "spec.toml", "--engine", "batch", "--poll", 0.01)


@pytest.fixture(autouse=True)
def clients(desk):
    two_clients(desk, VERDICT)


def asked(server):
    return [call for call in server.calls if asks_for(call, "verdict")]


def about_torn(outcome):
    return lambda call: outcome if asks_for(call, "verdict") and "Torn" in call.text else None


def judged(text, *ids, verdict="refer"):
    return Reply({"reasons": [{"text": text, "source_ids": ids}], "verdict": verdict})


def given(desk):
    return {each["case"]: each["verdict"] for each in desk.json("report")["verdicts"]}


def test_each_case_gets_a_verdict_whose_citations_lead_to_findings(desk, server):
    summary = desk.run(engine="batch")
    assert (summary.status, summary.requests["sent"]) == ("complete", 5)
    assert summary["verdicts"]["given"] == {"accept": 1, "refer": 1}
    assert [len(batch.calls) for batch in server.batches] == [3, 2]
    one, other = (call.params | {"messages": None} for call in asked(server))
    assert one == other
    assert not any(word in call.text for call in asked(server) for word in ("torn", "briefing"))
    [reason] = desk.json("report", "torn", "--engine", "rules")["verdict"]["reasons"]
    revenues = [f["id"] for f in desk.findings() if (f["case"], f["field"]) == ("torn", "revenue")]
    assert sorted(reason["finding_ids"]) == sorted(revenues)


def test_only_a_case_whose_findings_changed_is_asked_about_again(desk, server):
    desk.run(engine="batch")
    assert desk.run(engine="batch").requests == {"sent": 0, "reused": 5, "retried": 0}
    (desk.inbox / "calm/report.txt").rename(desk.inbox / "calm/accounts.txt")
    rules = 'prefer = "latest"\nlabels = ["turnover"]\n' + check("revenue > 0")
    desk.write("spec.toml", FIELDS + rules + VERDICT)
    summary = desk.run(engine="batch")
    assert (summary.requests["sent"], summary["conflicts"]["settled"]) == (0, 1)

    file(desk, "torn/briefing", "Company: Torn SA\nRevenue: EUR 4.2 billion")
    assert desk.run(engine="batch").requests["sent"] == 2
    verdict = desk.json("diff")["changes"][-1]
    assert (verdict["case"], verdict["after"]["value"]) == ("torn", "accept")
    assert verdict["causes"] == ["file"]


def test_the_rules_engine_says_that_it_gives_none(desk):
    shown = desk.cli("run", "inbox", "--spec", "spec.toml")
    assert shown.exit_code == 0
    assert "only a model gives verdicts" in shown.stdout
    assert "only a model gives verdicts" in desk.cli("report", "torn").stdout


# By case: the reply about it, and the category and attempts of its failure.
FAILURES = {
    "errs": (Error(), "transient", 3),
    "figure": (judged("Revenue is EUR 4 billion.", "C1"), "validation", 2),
    "maybe": (judged("It conflicts.", "C1", verdict="maybe"), "validation", 2),
    "prose": (Reply("Refer it."), "validation", 2),
    "refusal": (Reply("", stop_reason="refusal"), "business", 1),
    "uncited": (judged("It conflicts."), "validation", 2),
    "unknown": (judged("It conflicts.", "C1", "F99"), "validation", 2),
}


def test_a_failed_verdict_makes_the_run_partial_until_it_is_sent_again(desk, server):
    def case_of(call):
        about = (case for case in FAILURES if f"Torn {case} SA" in call.text)
        return next(about, None) if asks_for(call, "verdict") else None

    for case in FAILURES:
        file(desk, f"{case}/briefing", f"Company: Torn {case} SA\nRevenue: EUR 3.8 billion")
        file(desk, f"{case}/report", f"Company: Torn {case} SA\nRevenue: EUR 4,200,000,000")
    server.respond = lambda call: FAILURES[case][0] if (case := case_of(call)) else None
    summary = desk.run(engine="batch")
    assert (summary.status, summary.documents["succeeded"]) == ("partial", 17)
    last = {case_of(call): call.custom_id for call in server.calls}
    assert [
        (m["source"], m["category"], m["attempts"], m["custom_id"]) for m in summary.missing
    ] == [(case, *failure[1:], last[case]) for case, failure in FAILURES.items()]
    assert given(desk) == {"calm": "accept", "torn": "refer"} | dict.fromkeys(FAILURES)

    server.respond, sent = None, len(server.calls)
    assert len(desk.json("rerun", last["errs"], last["refusal"])["missing"]) == 5
    again = desk.json("rerun", "--failed")
    assert (again["status"], again["revision"], len(server.calls)) == ("complete", 3, sent + 7)
    assert given(desk) == {"calm": "accept"} | dict.fromkeys(["torn", *FAILURES], "refer")
    assert desk.run(engine="batch").requests["sent"] == 0


def test_a_bad_citation_is_pointed_out_and_a_figure_may_be_the_policys(desk, server):
    mended = judged("Both €3.8 billion and €4.2 billion are above EUR 1,000 (see C1).", "C1")
    server.respond = lambda call: about_torn(
        mended if "there is no id F99" in call.text else judged("It conflicts.", "F99")
    )(call)
    summary = desk.run(engine="direct")
    assert (summary.status, summary.requests["retried"]) == ("complete", 1)


def test_the_fallback_model_takes_a_verdict_that_the_first_refuses(desk, server):
    refuse = about_torn(Reply("", stop_reason="refusal"))
    server.respond = lambda call: refuse(call) if "sonnet" in call.params["model"] else None
    assert desk.run(engine="batch", fallback_model="claude-opus-5-5").status == "complete"
    assert desk.json("report")["verdicts"][1]["model"] == "claude-opus-5-5"


def test_a_mended_document_brings_a_new_verdict(desk, server):
    server.respond = lambda call: Error() if "Calm Ltd" in call.text else None
    assert desk.run(engine="batch").status == "partial"
    assert given(desk)["calm"] == "refer"
    server.respond = None
    assert desk.json("rerun", "--failed")["status"] == "complete"
    assert given(desk)["calm"] == "accept"


def test_without_waiting_each_command_takes_a_step_and_tries_still_run_out(desk, server):
    server.respond = about_torn(Error())
    for _ in range(50):
        server.hold()
        summary = desk.run(engine="batch", no_wait=True, poll=0)
        if summary.status != "waiting":
            break
        assert summary["verdicts"]["pending"]
        assert desk.cli("report", "--strict").exit_code == 1
        server.release()
    assert (summary.status, summary.requests["sent"]) == ("partial", 7)


def test_the_cap_pauses_verdicts_and_a_higher_one_carries_on(desk, server):
    desk.write("spec.toml", FIELDS)
    desk.run(engine="batch")
    desk.write("spec.toml", FIELDS + VERDICT)
    paused = desk.run(engine="batch", max_cost="0.001")
    assert (paused.status, paused["verdicts"]["pending"], asked(server)) == ("paused", 2, [])
    carried = desk.run(engine="batch", max_cost=1)
    assert (carried.run, carried.status) == (paused.run, "complete")


def test_a_canceled_run_lacks_its_verdicts_and_says_so(desk, server):
    server.hold()
    desk.run(engine="batch", no_wait=True)
    server.release()
    summary = desk.json("cancel")
    assert (summary["status"], summary["verdicts"]["failed"]) == ("partial", 2)
    assert asked(server) == []


def test_a_case_too_large_to_show_whole_is_never_judged_on_a_part(desk, server):
    desk.settings("[run]\nmax_request_characters = 600")
    [missing] = desk.run(engine="batch").missing
    assert (missing["source"], missing["custom_id"], len(asked(server))) == ("torn", None, 1)


@pytest.mark.xdist_group("forked")
def test_neither_a_kill_nor_a_lost_reply_pays_for_a_verdict_twice(desk, server):
    process = desk.start(*RUN, workers=False)
    server.fail("create", Accepted(Disconnect()), skip=1)
    server.after = lambda _: len(server.batches) == 2 and process.kill()
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    assert desk.run(engine="batch").status == "complete"
    assert list(Counter(call.text for call in asked(server)).values()) == [1, 1]


def test_a_verdict_kept_from_the_night_before_can_be_sent_again(desk, server, database):
    desk.run(engine="batch")
    second = desk.run(engine="batch")
    server.respond = about_torn(judged("It is explained.", "C1", verdict="accept"))
    again = desk.json("rerun", desk.json("report")["verdicts"][1]["custom_id"])
    assert (again["run"], again["requests"]["sent"]) == (second.run, 1)
    assert [each["causes"] for each in desk.json("diff")["changes"]] == [["model"]]
    (desk.inbox / "calm/report.txt").unlink()
    assert desk.run(engine="batch").requests["sent"] == 0
    assert given(desk) == {"torn": "accept"}
