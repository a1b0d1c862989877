"""A reply that will not do is never an answer, and what can be repaired is."""

import re
from collections import Counter

import pytest

from sourcemark.testing import Error, Limits, Reply, default_reply

MADE_UP = {"page": 1, "quote": ["Total: EUR 999.00"], "value": "EUR 999.00"}
TABLE = """\
name = "lines"
[fields.lines]
type = "table"
description = "The items"
[fields.lines.columns.item]
type = "text"
description = "What was sold"
[fields.lines.columns.amount]
type = "money"
description = "Its price"
"""


def bill_of(call):
    return int(re.search(r"INV-(\d+)", call.text)[1])


def made_up(call):
    return default_reply(call, total=[MADE_UP])


def pages(desk, count):
    rows = (f"Item\tAmount\nPart {n}\tEUR {n}.50\n\n{'Filler text. ' * 40}" for n in range(count))
    desk.write("inbox/acme/long.txt", "\f".join(rows))
    desk.write("spec.toml", TABLE)


def amounts(desk):
    return [each["value"]["amount"] for each in desk.findings() if each["field"] == "lines.amount"]


@pytest.mark.parametrize("engine", ["batch", "direct"])
def test_a_reply_that_did_not_end_well_is_no_answer_though_it_parses(desk, server, engine):
    stops = ["max_tokens", "refusal", "schema_enforcement_failed", "model_context_window_exceeded"]
    desk.bills(len(stops))
    server.respond = lambda call: Reply(default_reply(call).answer, stops[bill_of(call)])
    summary = desk.run(engine=engine)
    assert (summary.status, summary["findings"]) == ("partial", {"failed": 8})
    assert max(Counter(map(bill_of, server.calls)).values()) <= 3


def test_a_reply_that_was_cut_off_is_asked_for_with_more_room(desk, server):
    desk.bills(1)
    server.respond = lambda call: Reply(default_reply(call).answer, thinking_tokens=6000)
    assert desk.run(engine="batch")["findings"] == {"found": 2}
    assert [call.params["max_tokens"] for call in server.calls] == [5120, 20480]


def test_a_reply_off_the_schema_is_asked_for_once_more_with_the_fault(desk, server):
    replies = ["Sorry, no.", {"total": []}, {"invoice_number": 1, "total": 2}]
    desk.bills(len(replies))
    server.respond = lambda call: None if "schema" in call.text else Reply(replies[bill_of(call)])
    summary = desk.run(engine="batch")
    assert (summary["findings"], summary.requests["retried"]) == ({"found": 6}, 3)


def test_an_unverified_quote_is_asked_for_once_more_and_never_again(desk, server):
    desk.bills(2)
    server.respond = lambda call: (
        None if "INV-0000" in call.text and "total:" in call.text else made_up(call)
    )
    for _ in range(2):
        summary = desk.run(engine="batch")
        assert (summary["findings"], len(server.calls)) == ({"found": 3, "unverified": 1}, 4)


def test_a_long_document_is_split_at_pages_and_its_rows_merged(desk, server):
    pages(desk, 6)
    desk.settings("[run]\nmax_request_characters = 1300")
    assert desk.run(engine="batch").status == "complete"
    assert len(server.calls) == 3
    assert amounts(desk) == [f"{n}.50" for n in range(6)]


def test_a_document_that_is_refused_as_too_long_is_halved(desk, server):
    pages(desk, 40)
    server.limits = Limits(context_tokens=8000)
    assert desk.run(engine="batch").status == "complete"
    assert amounts(desk) == [f"{n}.50" for n in range(40)]


def test_a_table_with_a_part_that_failed_is_not_reported_whole(desk, server):
    pages(desk, 6)
    desk.settings("[run]\nmax_request_characters = 1300")
    server.respond = lambda call: Reply("", "refusal") if "Part 3" in call.text else None
    summary = desk.run(engine="batch")
    assert (summary.status, summary.missing[0]["category"]) == ("partial", "business")
    assert summary.findings(wide=True)["lines.status"].to_list() == ["failed"]


def test_the_fallback_model_takes_only_what_the_first_failed_or_left_unverified(desk, server):
    desk.bills(3)

    def respond(call):
        if call.params["model"] == "claude-opus-5-5" or "INV-0000" in call.text:
            return None
        return made_up(call) if "INV-0001" in call.text else Error("api_error")

    server.respond = respond
    summary = desk.run(engine="batch", model="claude-haiku-5-5", fallback_model="claude-opus-5-5")
    assert summary.status == "complete"
    who = [each["answered_by"].split("-")[1] for each in desk.findings()]
    assert who == ["haiku", "haiku", "haiku", "opus", "opus", "opus"]
    assert sum(call.params["model"] == "claude-opus-5-5" for call in server.calls) == 2


@pytest.mark.parametrize(
    ("options", "characters", "most"),
    [({}, 200_000, 8), ({"fallback_model": "claude-opus-5-5"}, 200_000, 8), ({}, 12_000, 16)],
)
def test_replies_that_are_always_cut_are_billed_up_to_a_cap_and_once(
    desk, server, options, characters, most
):
    pages(desk, 40)
    settings = f"[run]\nmax_request_characters = {characters}\nmax_attempts = 2\n"
    desk.settings(settings)
    server.respond = lambda call: Reply("{", "max_tokens")
    [missing] = desk.run(engine="batch", **options).missing
    assert missing["custom_id"] and "max_tokens" in missing["reason"]
    assert most / 2 <= len(server.calls) <= most
    server.respond = None
    assert desk.run(engine="batch", **options).requests["sent"] == 0
    desk.settings(f"{settings}max_tokens = 30000")
    assert desk.run(engine="batch", **options).requests["sent"] == most / 8
    assert amounts(desk) == [f"{n}.50" for n in range(40)]
