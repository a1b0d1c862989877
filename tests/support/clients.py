"""Client files for the tests of reports, checks, verdicts and diffs."""

import json

from sourcemark.cases.report import build
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import runs

FIELDS = """\
name = "clients"
policy = "policy.md"

[fields.company]
type = "text"
scope = "case"

[fields.financial_year]
type = "date"

[fields.revenue]
type = "money"
scope = "case"
period = "financial_year"
"""
VERDICT = '\n[verdict]\nchoices = ["accept", "refer"]\n'


def file(desk, name, text, published=None):
    desk.write(f"inbox/{name}.txt", text)
    if published:
        desk.write(f"inbox/{name}.txt.meta.json", json.dumps({"published": published}))


def two_clients(desk, extra=""):
    """The documents of `calm` agree, and those of `torn` do not."""
    desk.write("spec.toml", FIELDS + extra)
    desk.write("policy.md", "A client's revenue must be beyond doubt, and above EUR 1,000.")
    file(desk, "calm/report", "Company: Calm Ltd\nFinancial year: 2025\nRevenue: EUR 5,000.00")
    file(desk, "torn/briefing", "Company: Torn SA\nRevenue: EUR 3.8 billion", "2026-02-11")
    file(desk, "torn/report", "Company: Torn SA\nRevenue: EUR 4,200,000,000", "2026-03-18")


def check(expression, scope="document", name="it"):
    entries = {"id": name, "message": "It must hold", "expression": expression, "scope": scope}
    return "\n[[checks]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in entries.items())


def asks_for(call, key):
    return key in call.params["output_config"]["format"]["schema"]["properties"]


def reports_of(desk, cases):
    """Many cases' reports by their names, with the ledger opened once and no model asked."""
    with Ledger(desk.workspace) as ledger, ledger.reading() as db:
        run = runs.find(db)
        return {case: build.of_case(db, run, case, synthesis=False).to_json() for case in cases}
