"""Documents of one case that disagree."""

from contextlib import chdir

import pytest

from support.clients import FIELDS, file, reports_of
from support.desk import Desk

SPEC = (
    FIELDS
    + """prefer = "latest"

[fields.founded]
type = "date"
scope = "case"
prefer = "earliest"

[fields.weight]
type = "quantity"
scope = "case"

[fields.owner]
type = "text"
many = true
scope = "case"

[fields.reference]
type = "text"

[fields.season]
type = "text"

[fields.profit]
type = "money"
scope = "case"
period = "season"
"""
)

# Each is a case. A document is its text, or its text and the day that it was published.
AGREEING = [
    ("Revenue: 4,2 Md€", "Revenue: EUR 4,200,000,000", "Revenue: 4,200,000,000.00"),
    ("Company: Acme Ltd.", "Company: ACME LTD"),
    ("Founded: March 2019", "Founded: 4 March 2019"),
    ("Founded: Q1 2019", "Founded: March 2019", "Founded: 2019"),
    ("Financial year: Q1 2025\nRevenue: EUR 10", "Financial year: 2025\nRevenue: EUR 42"),
    ("Weight: 1.5 t", "Weight: 1500 kg"),
    ("Owner: Ann Lee\nOwner: Bo Chan", "Owner: Bo Chan\nOwner: Ann Lee"),
    ("Reference: A-1", "Reference: A-2"),
    (
        "Financial year: 2024\nRevenue: EUR 38",
        "Financial year: 2025\nRevenue: EUR 42",
        "Revenue: EUR 38",
    ),
]
DIFFERING = [
    ("Company: Acme Ltd", "Company: Acme Holdings Ltd"),
    ("Founded: March 2019", "Founded: 4 March 2019", "Founded: 5 March 2019"),
    ("Weight: 1.5 t", "Weight: 1501 kg"),
    ("Owner: Ann Lee\nOwner: Bo Chan", "Owner: Ann Lee"),
    ("Financial year: 2025\nRevenue: EUR 38", "Revenue: EUR 42"),
    (
        "Financial year: 2025\nRevenue: EUR 38",
        "Financial year: 31 December 2025\nRevenue: EUR 42",
    ),
    ("Season: FY2025\nProfit: EUR 10", "Season: 2025\nProfit: EUR 42"),  # a period as text
]
LATEST = ("Revenue: 4,2 Md€", "2026-03-18"), ("Revenue: EUR 3.8 billion", "2026-02-11")
EARLIEST = ("Founded: 4 March 2019", "2021"), ("Founded: 5 March 2019", "2020-06-01")
UNSETTLED = {
    (("Revenue: EUR 38", "2026-03-18"), ("Revenue: EUR 42", "2026-03-18")): "tie",
    (("Revenue: EUR 38", "2026"), ("Revenue: EUR 42", "2026-03-18")): "tie",
    ("Revenue: EUR 38", ("Revenue: EUR 42", "2026-03-18")): "no date",
}
INCOMPARABLE = [
    (("Revenue: EUR 42", "2025-01-01"), ("Revenue: USD 42", "2026-01-01")),
    (("Weight: 5 kg", "2025-01-01"), ("Weight: 5 litres", "2026-01-01")),
]


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """Each case's report from one run, by its documents."""
    cases = [*AGREEING, *DIFFERING, LATEST, EARLIEST, *UNSETTLED, *INCOMPARABLE]
    with chdir(folder := tmp_path_factory.mktemp("conflicts")):
        desk = Desk(folder)
        desk.write("spec.toml", SPEC)
        for case, documents in enumerate(cases):
            for number, each in enumerate(documents):
                file(desk, f"{case}/{number}", *([each] if isinstance(each, str) else each))
        summary = desk.run()
        made = dict(zip(cases, reports_of(desk, map(str, range(len(cases)))).values(), strict=True))
    assert sum(summary["conflicts"].values()) == sum(len(r["conflicts"]) for r in made.values())
    return made


@pytest.mark.parametrize("documents", AGREEING)
def test_the_same_fact_written_otherwise_is_no_conflict(reports, documents):
    found = [each for each in reports[documents]["findings"] if each["status"] == "found"]
    assert len({each["source_id"] for each in found}) == len(documents)
    assert reports[documents]["conflicts"] == []


@pytest.mark.parametrize("documents", DIFFERING)
def test_different_facts_are_an_open_conflict_that_shows_every_source(reports, documents):
    [conflict] = reports[documents]["conflicts"]
    assert (conflict["status"], conflict["preferred"], conflict["rule"]) == ("open", None, None)
    assert len({each["source_id"] for each in conflict["values"]}) == len(documents)


def test_prefer_settles_a_conflict_and_both_values_stay(reports):
    [conflict] = reports[LATEST]["conflicts"]
    assert [(each["value"]["amount"], each["published"]) for each in conflict["values"]] == [
        ("4200000000", "2026-03-18"),
        ("3800000000", "2026-02-11"),
    ]
    assert (conflict["topic"], conflict["rule"]) == ("revenue", "latest")
    assert conflict["preferred"] == conflict["values"][0]["source_id"]
    assert [each["confidence"] for each in reports[LATEST]["claims"]] == [
        "established",
        "to_verify",
    ]


def test_earliest_takes_the_first_source(reports):
    [conflict] = reports[EARLIEST]["conflicts"]
    assert conflict["preferred"] == conflict["values"][1]["source_id"]


@pytest.mark.parametrize("documents", UNSETTLED)
def test_a_tie_or_a_missing_date_settles_nothing(reports, documents):
    [conflict] = reports[documents]["conflicts"]
    assert (conflict["preferred"], conflict["rule"]) == (None, None)
    assert UNSETTLED[documents] in conflict["reason"]


@pytest.mark.parametrize("documents", INCOMPARABLE)
def test_other_currencies_or_dimensions_are_not_comparable_whatever_the_rule(reports, documents):
    [conflict] = reports[documents]["conflicts"]
    assert (conflict["status"], conflict["preferred"]) == ("not_comparable", None)
