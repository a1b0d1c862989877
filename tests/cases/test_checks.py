"""A spec's checks: what they refuse before a run, and what they make of findings."""

import sqlite3
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from sourcemark import ConfigError
from sourcemark.extract.spec.load import load_spec
from sourcemark.ledger.store import runs
from support.clients import FIELDS, check, file, reports_of, two_clients

SPEC = (
    FIELDS
    + """
[fields]
net = { type = "money" }
tax = { type = "money" }
total = { type = "money" }
expiry = { type = "date" }
signed = { type = "boolean" }
weight = { type = "quantity" }
status = { type = "choice", choices = ["active", "closed"], scope = "case", prefer = "latest" }
owner = { type = "text", many = true }
lines = { type = "table", columns = { item = { type = "text" }, amount = { type = "money" } } }
"""
)
SUM = "net + tax = total"


def results(desk, expression, *documents):
    desk.write("spec.toml", SPEC + check(expression))
    for number, document in enumerate(documents):
        file(desk, f"acme/{number}", document)
    summary = desk.run()
    found = desk.json("report", "acme")["checks"]
    outcomes = [each["outcome"] for each in found]
    assert summary["checks"] == {name: outcomes.count(name) for name in ("pass", "fail", "unknown")}
    return found


def amounts(*figures):
    return "".join(f"{a}: {b}\n" for a, b in zip(("Net", "Tax", "Total"), figures, strict=False))


def test_a_sum_is_exact_and_needs_every_term_in_one_currency(desk):
    documents = {
        amounts("EUR 0.10", "EUR 0.20", "EUR 0.30"): "pass",
        amounts("EUR 90071992547409.93", "EUR 0.01", "EUR 90071992547409.94"): "pass",
        amounts("EUR 90071992547409.93", "EUR 0.01", "EUR 90071992547409.95"): "fail",
        "Net: EUR 10.00\nTotal: EUR 10.00": "unknown",
        amounts("EUR 10.00", "USD 2.00", "EUR 12.00"): "unknown",
        "\0\1\2": "unknown",
    }
    found = results(desk, SUM, *documents)
    assert [each["outcome"] for each in found] == list(documents.values())
    assert [each["field"] for each in found[0]["findings"]] == ["net", "tax", "total"]
    assert {each["id"] for each in found[0]["findings"]} <= {f["id"] for f in desk.findings()}
    assert found[3]["reason"] == "tax is not stated"


def test_a_missing_or_doubtful_input_is_never_a_pass(desk):
    tried = [
        ("total > 0 OR tax > 0", "Total: EUR 5.00", "unknown"),
        ("coalesce(tax, 0) = 0", "Total: EUR 5.00", "unknown"),
        ("tax IS NULL", "Total: EUR 5.00", "unknown"),
        ("tax IS NOT NULL", "Total: EUR 5.00", "fail"),
        ("total > 9 AND tax > 0", "Total: EUR 5.00", "fail"),
        ("greatest(total, tax) > 9", "Total: EUR 5.00", "unknown"),
        ("CASE WHEN tax > 0 THEN total > 1 ELSE false END", "Total: EUR 5.00", "unknown"),
        ("CASE WHEN tax / net > 1 THEN false ELSE true END", amounts("€0.00", "€1.00"), "unknown"),
        ("expiry IS NOT NULL", "Expiry: 03/04/2099", "unknown"),
        ("expiry > '2020-01-01'", "Expiry: 03/04/2099", "unknown"),
        ("expiry > today + INTERVAL '6 months'", "Expiry: March 2099", "pass"),
        ("expiry > DATE '2099-03-15'", "Expiry: March 2099", "unknown"),
        ("expiry < '2099-04-01'", "Expiry: Q1 2099", "pass"),
        ("expiry <> '2099-03-15'", "Expiry: March 2099", "unknown"),
        ("expiry - DATE '2099-03-01' = 30 AND year(expiry) = 2099", "Expiry: 2099-03-31", "pass"),
        ("round(net * 0.055, 2) = tax", amounts("EUR 19.00", "EUR 1.05"), "pass"),
        ("tax / net <= 0.2", amounts("EUR 100.00", "EUR 20.01"), "fail"),
        ("tax / net <= 0.2", amounts("EUR 0.00", "EUR 0.00"), "unknown"),
        ("net * net * net > 0", "Net: EUR 90,000,000,000,000", "unknown"),
        ("TOTAL.currency IN ('EUR', 'GBP') AND signed", "Total: £5.00\nSigned: yes", "pass"),
        ("company = 'O''Hara \\' OR company LIKE 'O''H%'", "Company: O'Hara Ltd", "pass"),
        ("count(owner) BETWEEN 1 AND 2", "Owner: Ann Lee\nOwner: Bo Chan", "pass"),
        ("count(owner) < 3", "Total: EUR 5.00", "unknown"),
        (
            "sum(lines.amount) = total",
            "Item\tAmount\nPump\tEUR 1.10\nValve\tEUR 2.20\n\nTotal: EUR 3.30",
            "pass",
        ),
    ]
    checks = (check(expression, name=str(n)) for n, (expression, _, _) in enumerate(tried))
    desk.write("spec.toml", SPEC + "".join(checks))
    for number, (_, text, _) in enumerate(tried):
        file(desk, f"acme/{number}", text)
    desk.run()
    got = {(c["id"], c["document"]): c["outcome"] for c in desk.json("report", "acme")["checks"]}
    assert [(*each[:2], got[str(n), f"acme/{n}.txt"]) for n, each in enumerate(tried)] == tried


def test_a_cases_check_spans_its_documents(desk):
    tried = [
        (SUM, ["Net: EUR 10.00\nTax: EUR 2.00", "Total: EUR 12.00"], "pass"),
        ("revenue > 0", ["Revenue: EUR 38", "Revenue: EUR 42"], "unknown"),
        ("revenue > 0", ["Revenue: EUR 38", "\0\1\2"], "unknown"),
        (
            "revenue > 40",
            ["Financial year: 2025\nRevenue: EUR 38", "Financial year: 2024\nRevenue: EUR 42"],
            "fail",
        ),
        (
            "status = 'active'",
            [("Status: closed", "2026-02-01"), ("Status: active", "2026-01-01")],
            "fail",
        ),
        ("sum(total) = 30", ["Total: EUR 10.00", "Total: EUR 20.00", "Total: EUR 20.00"], "pass"),
    ]
    checks = (check(expression, "case", str(n)) for n, (expression, _, _) in enumerate(tried))
    desk.write("spec.toml", SPEC + "".join(checks))
    for case, (_, documents, _) in enumerate(tried):
        for number, each in enumerate(documents):
            file(desk, f"{case}/{number}", *([each] if isinstance(each, str) else each))
    summary = desk.run()
    reports = reports_of(desk, map(str, range(len(tried)))).values()
    got = [[each["outcome"] for each in report["checks"]] for report in reports]
    assert [(*each[:2], got[n][n]) for n, each in enumerate(tried)] == tried
    assert summary["checks"] == Counter(outcome for own in got for outcome in own)


def test_a_document_of_unknown_kind_is_not_said_to_lack_a_field(desk):
    kinds = 'kinds.invoice.fields.total.type = "money"\nkinds.receipt.fields.paid.type = "money"'
    desk.write("spec.toml", kinds + check("total IS NOT NULL"))
    desk.write("inbox/acme/torn.pdf", b"%PDF-1.7 cut short")
    assert desk.run()["checks"] == {"pass": 0, "fail": 0, "unknown": 1}
    assert "acme/torn.pdf is unreadable" in desk.json("report")["checks"][0]["reason"]


def test_today_is_the_day_of_the_run_so_papers_expire_on_an_unchanged_night(desk, monkeypatch):
    day = datetime.now(UTC) + timedelta(days=2)
    [before] = results(desk, "expiry >= current_date", f"Expiry: {day.date()}")
    first = desk.json("status")["run"]
    monkeypatch.setattr(runs, "now", lambda: (day + timedelta(days=1)).isoformat())
    assert (before["outcome"], desk.run()["checks"]["fail"]) == ("pass", 1)
    assert desk.json("report", "acme", "--run", first)["checks"] == [before]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("totl > 0", 'did you mean "total"'),
        ("total >", "not valid SQL"),
        ("company = 'open", "left open"),
        ("total + 1", "not true or false"),
        ("1 = 1", "uses no field"),
        ("expiry > 2020", "mixes a date with a number"),
        ("total = '100'", "mixes a number with text"),
        ("expiry > '12/03/2026'", "write one as"),
        ("status = 'activ'", 'did you mean "active"'),
        ('status = "active"', "single quotes"),
        ("owner = 'Ann'", "many values"),
        ("weight < 5", "give it a unit"),
        ("company ~ '('", "cannot be evaluated"),
        ("total IN (SELECT total FROM read_csv('policy.md'))", "cannot use"),
        ("total > (SELECT 1)", "cannot use"),
        ("total > 0; SELECT 1", "cannot use"),
        ("lag(total) OVER () > 0", "cannot use"),
        ("count(*) > 0", "one field"),
        ("total > random()", "cannot use"),
        pytest.param("signed" + " OR signed" * 900, "nested", id="deep"),
    ],
)
def test_a_check_that_could_not_mean_what_it_says_is_refused(desk, expression, message):
    with pytest.raises(ConfigError, match=f'check "it" .*({message})'):
        load_spec(desk.write("spec.toml", SPEC + check(expression)))


def test_a_bad_check_stops_the_run_before_any_work(desk):
    two_clients(desk, check("revenu > 0"))
    assert desk.cli("run", "inbox", "--spec", "spec.toml").exit_code == 2
    assert not desk.workspace.exists()


def test_a_failed_check_shows_in_the_summary_and_only_strict_exits_1(desk):
    two_clients(desk, check("revenue > 10000"))
    ran = desk.cli("run", "inbox", "--spec", "spec.toml")
    assert ran.exit_code == 0
    for words in ("complete", "2 pass, 1 fail", "1 open", "It must hold", "sourcemark report torn"):
        assert words in ran.stdout
    [failed] = desk.json("report")["checks"]
    assert failed == {"case": "calm", **desk.json("report", "calm")["checks"][0]}
    asked = [[], ["--strict"], ["calm", "--strict"], ["torn", "--strict"]]
    assert [desk.cli("report", *words).exit_code for words in asked] == [0, 1, 1, 0]


def test_runs_share_their_flags_and_a_spec_without_any_stores_none(desk):
    def rows(table):
        with sqlite3.connect(desk.workspace / "ledger.sqlite") as db:
            return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]

    desk.bills(1)
    assert not desk.run().keys() & {"conflicts", "checks", "verdicts"}
    assert rows("assessments") == 0
    two_clients(desk, check("revenue > 10000"))
    first, stored = desk.run(), rows("flags")
    assert desk.run()["checks"] == first["checks"]
    file(desk, "new/report", "Revenue: EUR 50,000.00")
    assert desk.run()["checks"] == first["checks"] | {"pass": 3}
    assert (rows("flags"), len(desk.json("report")["checks"])) == (stored, 2)
    (desk.inbox / "calm/report.txt").unlink()
    file(desk, "torn/briefing", "Revenue: EUR 4.2 billion")
    last = desk.run()
    assert (last["checks"]["fail"], last["conflicts"]["open"]) == (0, 0)
