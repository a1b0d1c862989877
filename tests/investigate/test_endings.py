"""However the model behaves, an investigation ends and says how."""

import json
import time
from decimal import Decimal
from pathlib import Path

import pytest

from sourcemark.batches.client import Client
from sourcemark.testing import Disconnect, Error, Reply
from support.scripted import (
    AMOUNT,
    calls,
    claim,
    context_used,
    in_turn,
    reporting,
    source,
    statement_reader,
    use,
)

LOAN = use("read_pages", document="loan.txt")
REPORT = reporting(f"The principal is {AMOUNT}", "Principal")
COMMAND = ("investigate", "acme", "--question", "How much?")
INVENTED = claim("It was repaid", {"tool": "read_pages", "call_id": "c99", "record_id": "x:p1.1"})


def with_invention(call):
    real = claim(f"The principal is {AMOUNT}", source(call, "Principal"))
    return use("report", answer="It was repaid.", claims=[real, INVENTED])


def test_a_report_is_shown_with_its_sources_and_its_gaps(officer, server, desk):
    server.respond = in_turn(LOAN, REPORT)
    result = desk.cli(*COMMAND)
    assert result.exit_code == 0
    assert f"[established] The principal is {AMOUNT}" in result.stdout
    assert "acme/loan.txt, page 1, read_pages c1" in result.stdout
    assert "acme/broken.pdf could not be read" in result.stdout
    assert "1 of 6 looked into" in result.stdout


def test_an_invented_citation_is_rejected_where_the_officer_sees_it(officer, server, desk):
    server.respond = in_turn(LOAN, *[with_invention] * 3)
    result = desk.cli(*COMMAND)
    assert result.exit_code == 3
    claims, _, rejected = result.stdout.partition("Rejected")
    assert AMOUNT in claims and "repaid" not in claims
    assert "It was repaid\n      there was no call c99" in rejected
    assert "there was no call c99" in server.calls[-1].text


def test_a_mended_report_is_complete_and_still_shows_what_was_rejected(officer):
    outcome = officer.ask(LOAN, with_invention, REPORT)
    assert outcome["status"] == "complete"
    assert [(each["text"], each["withdrawn"]) for each in outcome["rejected"]] == [
        ("It was repaid", True)
    ]
    assert json.loads((Path(outcome["folder"]) / "report.json").read_text()) == outcome


def test_an_answer_with_a_figure_of_its_own_is_withheld(officer):
    def report(call):
        claims = [claim("There is a loan", source(call, "Principal"))]
        return use("report", answer="It is 48213.78 EUR.", claims=claims)

    outcome = officer.ask(LOAN, report, max_rounds=2)
    assert (outcome["status"], outcome["answer"]) == ("partial", None)
    assert "48213.78 EUR" in outcome["rejected"][0]["reason"]


def test_the_models_own_notes_and_queries_are_no_evidence(officer):
    def report(call):
        noted = {"tool": "scratchpad", "call_id": "c1", "record_id": "none"}
        claims = [claim("Paid 999 EUR", noted), claim("Owed 999 EUR", source(call, "not found"))]
        return use("report", answer="Yes.", claims=claims)

    steps = [use("scratchpad", so_far="999 EUR"), use("search_text", phrase="999 EUR"), report]
    outcome = officer.ask(*steps, max_rounds=3)
    assert (outcome["claims"], len(outcome["rejected"])) == ([], 2)


@pytest.mark.parametrize(
    "reply",
    [
        Reply(content=[]),
        Reply(content=[{"type": "text", "text": " "}]),
        Reply("Wait.", "pause_turn"),
        calls(use("no_such_tool\0")),
        calls(use("report", answer="All is well.")),
        Reply(content=[LOAN], stop_reason="tool_use", thinking_tokens=10**6),
        Reply("No.", "refusal"),
    ],
    ids=["empty", "blank", "paused", "unknown", "no claim", "cut off", "refusal"],
)
def test_a_model_that_gives_no_checked_report_ends_partial_and_soon(officer, server, reply):
    server.respond = lambda call: reply
    outcome = officer.ask(strategy="window")
    assert (outcome["status"], outcome["answer"], outcome["claims"]) == ("partial", None, [])
    assert outcome["reason"] and outcome["rounds"] <= 3
    assert {exchange.status for exchange in server.exchanges} == {200}


def test_plain_words_are_passed_on_as_unchecked(officer, server, desk):
    server.respond = lambda call: Reply("All is well.")
    result = desk.cli(*COMMAND, "--json")
    assert result.exit_code == 3
    outcome = json.loads(result.stdout)
    assert (outcome["unchecked_text"], outcome["rounds"]) == ("All is well.", 3)
    assert (outcome["status"], outcome["answer"], outcome["claims"]) == ("partial", None, [])


def test_bad_arguments_get_an_error_and_the_work_goes_on(officer):
    odd = [
        use("read_pages"),
        use("read_pages", document="loan.txt", colour="red"),
        use("findings", skip=-1),
        use("list_documents", skip=10**18 * 9),
        use("values_in_range", kind="date", low="soon"),
        use("recall", call_id="c\0"),
        {"type": "tool_use", "name": "memory", "input": "everything"},
    ]
    shown = officer.shown(odd, LOAN, REPORT)
    assert ["Error (validation)" in each for each in shown] == [True] * len(odd) + [False] * 2
    assert officer.outcome["answer"] and officer.outcome["claims"]


def test_a_server_that_repeats_a_calls_id_is_not_sent_it_twice(officer, server):
    same = LOAN | {"id": "toolu_1"}
    assert officer.ask(same, same, [same, same], REPORT)["status"] == "complete"
    assert {exchange.status for exchange in server.exchanges} == {200}


def test_calls_made_together_are_answered_together(officer, server):
    officer.ask([LOAN, use("memory"), use("conflicts")], REPORT)
    _, asked, answered = server.calls[1].params["messages"]
    ids = [block["id"] for block in asked["content"] if block["type"] == "tool_use"]
    assert [block["tool_use_id"] for block in answered["content"]] == ids


def test_running_out_of_rounds_reports_the_facts_so_far_and_resume_goes_on(officer, server, desk):
    server.respond = statement_reader(4)
    result = desk.cli(*COMMAND, "--max-rounds", 5, "--json")
    outcome = json.loads(result.stdout)
    assert (result.exit_code, outcome["reason"]) == (3, "the rounds ran out after 5")
    assert [each["text"] for each in outcome["claims"]] == [f"The principal is {AMOUNT}"]
    assert len(server.calls) == 5 and "This is your last round" in server.calls[-1].text

    assert desk.json(*COMMAND, "--resume") == outcome
    resumed = desk.json("investigate", "acme", "--resume", "--max-rounds", 50)
    assert (resumed["status"], resumed["rounds"]) == ("complete", 8)
    sent = len(server.calls)
    assert desk.json(*COMMAND, "--resume") == resumed
    assert len(server.calls) == sent


def test_a_report_that_was_cut_short_keeps_its_answer_and_is_partial(officer):
    hurried = officer.ask(LOAN, REPORT, max_rounds=2)
    assert (hurried["status"], hurried["reason"]) == ("partial", "the rounds ran out")
    assert hurried["answer"] and hurried["claims"]

    def unfinished(call):
        return use("report", **REPORT(call)["input"], finished=False)

    assert officer.ask(LOAN, unfinished)["status"] == "partial"
    assert officer.ask(REPORT, resume=True)["status"] == "complete"


def test_a_model_that_only_delegates_is_held_to_the_same_rounds(officer, server):
    outcome = officer.ask(*[use("delegate", task="Read")] * 9, reader=[LOAN] * 99, max_rounds=4)
    assert (outcome["status"], len(server.calls)) == ("partial", 4)


def test_the_cost_cap_is_never_passed(officer, server):
    server.respond = statement_reader(12)
    outcome = officer.ask(max_cost="0.11", context_budget=30_000)
    assert outcome["status"] == "partial" and "cost cap of $0.11" in outcome["reason"]
    assert Decimal("0.02") < Decimal(outcome["cost"]["usd"]) <= Decimal("0.11")
    assert AMOUNT in outcome["claims"][0]["text"]
    assert any("This is your last round" in call.text for call in server.calls)


def sent(server):
    """All but the question whether the endpoint is llama.cpp's server."""
    return [each for each in server.exchanges if each.route != "models"]


def test_transient_faults_are_tried_again_after_the_wait_asked_for(officer, server):
    server.fail("messages", Disconnect())
    server.fail("messages", Error("rate_limit_error", retry_after=0.3))
    times = []
    server.before = lambda exchange: times.append(time.monotonic())
    assert officer.ask(LOAN, REPORT)["status"] == "complete"
    assert times[-2] - times[-3] >= 0.3


@pytest.mark.parametrize(
    ("error", "tries"),
    [
        (Error("authentication_error"), 1),
        (Error("overloaded_error"), 5),
        (Error("rate_limit_error", retry_after=3600), 1),
    ],
)
def test_an_outage_pauses_and_resume_carries_on(officer, server, desk, error, tries):
    server.respond = in_turn(LOAN, REPORT)
    server.fail("messages", error, skip=1, times=None)
    result = desk.cli(*COMMAND)
    assert (result.exit_code, len(sent(server))) == (1, 1 + tries)
    assert error.type in result.stdout
    server.heal()
    assert desk.json(*COMMAND, "--resume")["status"] == "complete"
    assert len(server.calls) == 2


@pytest.mark.parametrize(
    "body",
    [[], {"content": "text", "usage": {}}, {"content": [{"type": "tool_use"}], "usage": None}],
)
def test_a_reply_that_is_no_message_pauses(officer, monkeypatch, body):
    monkeypatch.setattr(Client, "message", lambda self, params, cited: body)
    outcome = officer.ask()
    assert outcome["status"] == "paused" and "not a message" in outcome["reason"]


def test_a_server_that_reports_no_usage_is_still_held_to_the_budget(officer, server, monkeypatch):
    def uncounted(self, params, cited, message=Client.message):
        return message(self, params) | {"usage": {"input_tokens": 0, "output_tokens": 0}}

    monkeypatch.setattr(Client, "message", uncounted)
    pages = [use("read_pages", document="statements.txt", last=12)] * 2
    outcome = officer.ask(*[pages] * 12, LOAN, REPORT, context_budget=18_000)
    assert outcome["status"] == "complete" and outcome["compactions"]
    assert max(map(context_used, server.calls)) <= 18_000


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("Acme", "--question", "Q"), 'there is no case "Acme" in this workspace; it has acme'),
        (("acme",), "give a question"),
        (("acme", "--resume"), "no investigation to resume"),
        (("acme", "--question", "Q" * 10_001), "longer than the limit"),
        (("acme", "--question", "Q", "--max-rounds", "0"), "max_rounds"),
        (("acme", "--question", "Q", "--max-cost", "lots"), "max_cost"),
        (("acme", "--question", "Q", "--max-cost", "1", "--model", "mine"), "price of mine"),
        (("acme", "--question", "Q", "--reference", "no.csv"), "no.csv cannot be opened"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_sent(officer, server, desk, words, said):
    result = desk.cli("investigate", *words)
    assert (result.exit_code, sent(server)) == (2, [])
    assert said in result.stderr


def test_without_a_key_nothing_is_started(officer, desk, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    result = desk.cli(*COMMAND)
    assert result.exit_code == 2 and "ANTHROPIC_API_KEY" in result.stderr
    assert not list(desk.workspace.glob("cases/*/investigations"))
