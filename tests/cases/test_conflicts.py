"""Documents of one case that disagree."""

import pytest

from support.clients import FIELDS, file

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
"""
)


def conflicts(desk, *documents):
    desk.write("spec.toml", SPEC)
    for number, document in enumerate(documents):
        file(desk, f"acme/{number}", *([document] if isinstance(document, str) else document))
    summary = desk.run()
    assert summary["findings"]["found"] >= len(documents)
    found = desk.json("report", "acme")["conflicts"]
    assert sum(summary["conflicts"].values()) == len(found)
    return found


@pytest.mark.parametrize(
    "documents",
    [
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
    ],
)
def test_the_same_fact_written_otherwise_is_no_conflict(desk, documents):
    assert conflicts(desk, *documents) == []


@pytest.mark.parametrize(
    "documents",
    [
        ("Company: Acme Ltd", "Company: Acme Holdings Ltd"),
        ("Founded: March 2019", "Founded: 4 March 2019", "Founded: 5 March 2019"),
        ("Weight: 1.5 t", "Weight: 1501 kg"),
        ("Owner: Ann Lee\nOwner: Bo Chan", "Owner: Ann Lee"),
        ("Financial year: 2025\nRevenue: EUR 38", "Revenue: EUR 42"),
        (
            "Financial year: 2025\nRevenue: EUR 38",
            "Financial year: 31 December 2025\nRevenue: EUR 42",
        ),
    ],
)
def test_different_facts_are_an_open_conflict_that_shows_every_source(desk, documents):
    [conflict] = conflicts(desk, *documents)
    assert (conflict["status"], conflict["preferred"], conflict["rule"]) == ("open", None, None)
    assert len({each["source_id"] for each in conflict["values"]}) == len(documents)


def test_prefer_settles_a_conflict_and_both_values_stay(desk):
    old, new = ("Revenue: EUR 3.8 billion", "2026-02-11"), ("Revenue: 4,2 Md€", "2026-03-18")
    [conflict] = conflicts(desk, new, old)
    assert [(each["value"]["amount"], each["published"]) for each in conflict["values"]] == [
        ("4200000000", "2026-03-18"),
        ("3800000000", "2026-02-11"),
    ]
    assert (conflict["topic"], conflict["rule"]) == ("revenue", "latest")
    assert conflict["preferred"] == conflict["values"][0]["source_id"]
    claims = desk.json("report", "acme")["claims"]
    assert [each["confidence"] for each in claims] == ["established", "to_verify"]


def test_earliest_takes_the_first_source(desk):
    documents = ("Founded: 4 March 2019", "2021"), ("Founded: 5 March 2019", "2020-06-01")
    [conflict] = conflicts(desk, *documents)
    assert conflict["preferred"] == conflict["values"][1]["source_id"]


@pytest.mark.parametrize(
    ("dates", "why"),
    [
        (("2026-03-18", "2026-03-18"), "tie"),
        (("2026", "2026-03-18"), "tie"),
        ((None, "2026-03-18"), "no date"),
    ],
)
def test_a_tie_or_a_missing_date_settles_nothing(desk, dates, why):
    [conflict] = conflicts(desk, ("Revenue: EUR 38", dates[0]), ("Revenue: EUR 42", dates[1]))
    assert (conflict["preferred"], conflict["rule"]) == (None, None)
    assert why in conflict["reason"]


@pytest.mark.parametrize(
    "texts", [("Revenue: EUR 42", "Revenue: USD 42"), ("Weight: 5 kg", "Weight: 5 litres")]
)
def test_other_currencies_or_dimensions_are_not_comparable_whatever_the_rule(desk, texts):
    [conflict] = conflicts(desk, *zip(texts, ("2025-01-01", "2026-01-01"), strict=True))
    assert (conflict["status"], conflict["preferred"]) == ("not_comparable", None)


def test_a_period_given_as_text_is_one_period_however_it_is_written(desk):
    revenue = '[fields.revenue]\ntype = "money"\nscope = "case"\nperiod = "year"\n'
    desk.write("spec.toml", f'[fields.year]\ntype = "text"\n{revenue}')
    desk.write("inbox/acme/a.txt", "Year: FY2025\nRevenue: EUR 10")
    desk.write("inbox/acme/b.txt", "Year: 2025\nRevenue: EUR 42")
    assert desk.run()["conflicts"]["open"] == 1
