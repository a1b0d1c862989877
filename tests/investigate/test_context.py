"""A long investigation stays within its budget, and loses no figure."""

import hashlib
import re
from pathlib import Path

import orjson
import pytest

from sourcemark import ConfigError
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import agent_log
from sourcemark.testing import Error, Limits, Reply
from sourcemark.testing import cache as counting
from support import scripted
from support.scripted import (
    AMOUNT,
    claim,
    context_used,
    in_turn,
    is_summary,
    reporting,
    source,
    statement_reader,
    statements,
    use,
)

LOAN = use("read_pages", document="loan.txt")


def rounds(server):
    return [call for call in server.calls if not is_summary(call)]


def openings(server):
    return [call.text for call in rounds(server) if len(call.params["messages"]) == 1]


def test_200_rounds_fit_in_50000_tokens_and_an_amount_from_round_3_stays_exact(
    newcomer, desk, server
):
    desk.write("inbox/acme/loan.txt", scripted.LOAN)
    desk.write("inbox/acme/statements.txt", statements(196, 14))
    desk.run()
    server.respond = statement_reader(196)
    outcome = newcomer.ask(context_budget=50_000, max_rounds=250)

    assert (outcome["status"], outcome["rounds"]) == ("complete", 200)
    assert outcome["answer"] == f"The principal is {AMOUNT}."
    [cited] = outcome["claims"][0]["sources"]
    assert newcomer.call(cited["call_id"])["round"] == 3
    assert max(map(context_used, server.calls)) <= 50_000
    assert outcome["compactions"] >= 5

    summaries = [call for call in server.calls if is_summary(call)]
    assert all("59324.88" in call.outcome.text for call in summaries)
    assert {call.params["model"] for call in summaries} == {"claude-haiku-5-5"}
    assert not any(re.search("59324|31528|2036-04", text) for text in openings(server))

    assert all(call.usage["cache_read_input_tokens"] for call in rounds(server)[1:])
    cost = outcome["cost"]
    assert cost["cache_read_tokens"] > 10 * cost["cache_write_tokens"]

    for call, parts in zip(rounds(server), newcomer.loaded()["context"], strict=True):
        named = ("system", "tools", "history", "results", "reserve")
        assert sum(parts[name] for name in named) == context_used(call)


def requests_in(rows):
    params, messages = {}, {}
    for row in rows:
        key = (row["agent"], row["purpose"], row["conversation"])
        if row["params"] is not None:
            params[key] = orjson.loads(row["params"])
        messages[key] = messages.get(key, [])[: row["start"]] + orjson.loads(row["messages"])
        yield params[key] | {"messages": messages[key]}


@pytest.mark.parametrize("strategy", ["window", "summary", "hybrid"])
def test_each_strategy_carries_over_what_it_says_and_the_log_rebuilds_each_request(
    officer, server, desk, strategy
):
    def record(call):
        fact = claim(f"The principal is {AMOUNT}", source(call, "Principal"))
        return [use("record_fact", **fact), use("scratchpad", phase="verify")]

    server.fail("messages", Error("overloaded_error"), skip=1)
    page = use("read_pages", document="statements.txt")
    report = use("report", answer=f"It is {AMOUNT}.", fact_ids=["F1"])
    outcome = officer.ask(LOAN, page, record, report, context_budget=30_000, strategy=strategy)
    assert outcome["answer"] == f"It is {AMOUNT}."
    later = openings(server)[1]
    assert ("<summary>" in later) == (strategy != "window")
    assert (later.count("<round ") == 1) == (strategy == "summary")
    assert re.fullmatch(r"<facts>.*</facts>\n<data>.*</data>\n<task>.*</task>", later, re.DOTALL)
    assert f"F1 [established] The principal is {AMOUNT}" in later
    assert 'c1 read_pages {"document":"loan.txt"}' in later

    with Ledger(desk.workspace) as ledger, ledger.reading() as db:
        rows = agent_log.rows(db, "model_calls", agent_log.find(db, outcome["investigation"]))
    rebuilt = list(requests_in(rows))
    assert rebuilt[:1] + rebuilt[2:] == [call.params for call in server.calls]
    wires = list(map(orjson.dumps, rebuilt))
    assert [hashlib.sha256(wire).hexdigest() for wire in wires] == [row["sha256"] for row in rows]
    assert [row["start"] for row in rows[:4]] == [0, 1, 3, 3]  # each message is stored once


def test_code_copies_a_figure_that_the_agent_never_recorded_from_its_record(officer, server):
    server.respond = statement_reader(12, records_facts=False)
    outcome = officer.ask(context_budget=20_000)
    assert outcome["answer"] == f"The principal is {AMOUNT}."
    assert "Principal: EUR 48,213.77" in outcome["claims"][0]["text"]


@pytest.mark.parametrize(
    "reply",
    [
        Error("overloaded_error"),
        Error("not_found_error"),
        Reply("It was 59324.88 EUR, I think"),
        Reply('{"goal": "59324', "max_tokens"),
        None,
    ],
    ids=["overloaded", "unknown model", "prose", "cut off", "empty"],
)
def test_it_goes_on_when_the_summary_fails(officer, server, reply):
    agent = in_turn([LOAN, use("scratchpad", phase="verify")], reporting(AMOUNT, "Principal"))
    server.respond = lambda call: reply if is_summary(call) else agent(call)
    assert officer.ask(strategy="summary")["claims"][0]["text"] == AMOUNT
    [first, *_] = officer.loaded()["compactions"]
    assert first["stages"][0].startswith("no summary of")
    assert first["summary"] is None


def test_a_change_of_phase_compacts(officer, server):
    officer.ask(LOAN, use("scratchpad", phase="verify"), reporting(AMOUNT, "Principal"))
    [compaction] = officer.loaded()["compactions"]
    assert (compaction["cause"], compaction["round"]) == ("phase", 3)
    assert compaction["summary"]["goal"] == "Trace the loan of [figure]"
    assert compaction["summary"]["documents_touched"] == ["acme/loan.txt"]


def test_a_budget_too_small_is_refused_with_the_least_that_works(officer, server):
    with pytest.raises(ConfigError, match="the least that would do is") as refusal:
        officer.ask(context_budget=3000)
    least = int(str(refusal.value).split()[-1])
    with pytest.raises(ConfigError):
        officer.ask(context_budget=least - 100)
    assert not server.calls

    page = use("read_pages", document="statements.txt", last=12)
    outcome = officer.ask(*[page] * 8, LOAN, reporting(AMOUNT, "Principal"), context_budget=least)
    assert outcome["status"] == "complete"
    assert max(map(context_used, server.calls)) <= least


def test_large_results_never_break_the_budget_however_densely_they_are_counted(
    officer, server, monkeypatch
):
    def a_token_a_byte(block, size=counting.block_size):
        written = block.get("text") or block.get("content") or ""
        return round(len(written.encode()) * 2.5) if "<result" in written else size(block)

    monkeypatch.setattr(counting, "block_size", a_token_a_byte)
    wide = use("read_pages", document="wide.txt")
    long = use("read_pages", document="statements.txt", last=12)
    officer.ask(*[[wide, long, wide], long, [wide] * 40] * 2, context_budget=20_000, max_rounds=6)
    assert all(call.billed for call in server.calls)
    assert 15_000 < max(map(context_used, server.calls)) <= 20_000


def test_thinking_counts_against_the_budget_and_goes_back_untouched(officer, server):
    thought = {"type": "thinking", "thinking": "Hm.", "signature": "opaque"}
    steps = [Reply(content=[thought, LOAN], stop_reason="tool_use", thinking_tokens=2900)] * 2
    officer.ask(*steps, context_budget=20_000, max_rounds=2)
    assert server.calls[1].params["messages"][1]["content"][0] == thought
    assert "tool_choice" not in server.calls[0].params


def test_a_model_whose_window_is_smaller_than_the_budget_still_finishes(officer, server):
    server.limits = Limits(context_tokens=12_000)
    server.respond = statement_reader(8)
    assert officer.ask(context_budget=60_000, strategy="summary")["status"] == "complete"
    assert officer.loaded()["compactions"][0]["cause"] == "the model's window"


def test_the_scratchpad_has_its_four_sections_and_text_stays_text(officer):
    notes = use(
        "scratchpad",
        so_far="Read\n# the <b>loan</b>",
        open_leads=["Who signed?", "Was it repaid?"],
        decision="Skip the statements",
        reason="They are [long](x)",
    )
    outcome = officer.ask(
        LOAN,
        lambda call: use("record_fact", **claim(f"It is {AMOUNT}", source(call, "Principal"))),
        notes,
        use("scratchpad", close_leads=["L1"]),
        use("report", answer="Found.", fact_ids=["F1"]),
    )
    text = (Path(outcome["folder"]) / "investigation-scratchpad.md").read_text()
    sections = dict(re.findall(r"## (.*)\n\n((?:.+\n)+)", text))
    assert list(sections) == ["Status", "Established facts", "Open leads", "Decisions"]
    assert sections["Status"].count("\n") == 5
    assert r"So far: Read \# the &lt;b&gt;loan&lt;/b&gt;" in sections["Status"]
    assert re.search(
        rf"{AMOUNT} Source: .* c1 .*acme/loan.txt, page 1", sections["Established facts"]
    )
    assert sections["Open leads"] == "- L2: Was it repaid?\n"
    assert re.match(
        r"- \d{4}-.*Z: Skip the statements Reason: They are \\\[", sections["Decisions"]
    )


def test_the_scratchpad_and_the_facts_are_capped_and_say_so(officer):
    def fact(letter):
        cited = {"tool": "search_text", "call_id": "c1", "record_id": "none"}
        return use("record_fact", **claim(letter * 490, cited))

    _, *shown = officer.shown(
        [use("search_text", phrase="repaid", document="loan.txt"), fact("a")],
        [fact("b"), fact("c")],
        [fact("d"), use("scratchpad", retire_facts=["F1"])],
        fact("d"),
        use("scratchpad", open_leads=["A lead"] * 21),
        context_budget=14_000,
        strategy="window",
    )
    assert "Recorded as F3" in shown[2] and "the facts block is full" in shown[3]
    assert "Recorded as F4" in shown[5]
    assert "it is full; close a lead" in shown[6]
    assert len(officer.outcome["claims"]) == 4  # a retired fact is still reported


def test_a_stale_scratchpad_brings_a_reminder(officer, server, monkeypatch):
    monkeypatch.setattr("sourcemark.investigate.tools.scratchpad.STALE_AFTER", 2)
    recall = use("memory")
    officer.ask(recall, recall, use("scratchpad", next="Go on"), recall, Reply("No.", "refusal"))
    last_words = [
        call.params["messages"][-1]["content"][-1].get("text", "") for call in server.calls
    ]
    assert [at for at, said in enumerate(last_words) if "scratchpad is stale" in said] == [2]
