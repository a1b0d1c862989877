"""A Pydantic model as the spec, and its instances as the result."""

import enum
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field, create_model, field_validator

import sourcemark
from sourcemark import ConfigError, Date, Hints, Money, Quantity, evidence
from sourcemark.extract.spec.load import load_spec
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import runs
from sourcemark.pipeline.operations.decide import DecisionInput, decide_finding
from sourcemark.testing import Reply

FULL = """Invoice number: INV-7
Issue date: 12 March 2026
Weight: 1.5 t
Boxes: 12
Ratio: 0.25
Paid: yes
Status: actif
Grade: B
Rental period: 1–15 March 2026
Contact: Ada
Contact: Grace

Item\tAmount
Bolts\tEUR 10.00
Nuts\tEUR 5.50

Total: EUR 15.50
"""


class State(enum.Enum):
    ACTIVE = "active"
    CLOSED = "closed"


class Line(BaseModel):
    item: str
    amount: Money


class Shipment(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, extra="forbid")

    number: Annotated[str, Hints(labels=["invoice number"])] = Field(alias="No")
    issue_date: date = Field(description="When it was issued")
    weight: Annotated[Quantity, Hints(unit="kg")] | None
    boxes: int
    ratio: float
    paid: bool
    status: Annotated[State, Hints(spellings={State.ACTIVE: ["actif"]})]
    grade: Literal["A", "B"]
    last_day: Annotated[Date, Hints(labels=("rental period",), range="end")]
    contact: list[str]
    lines: list[Line]
    total: Decimal
    carrier: str | None = "a default is no proved value"


class Bill(BaseModel):
    total: Money
    issue_date: date | None = None
    boxes: int | None = None

    @field_validator("total")
    @classmethod
    def _modest(cls, total):
        assert total.amount < 1000, "too much"
        return total


def test_every_type_comes_back_with_its_citation(desk):
    desk.write("inbox/acme/a.txt", FULL)
    records = desk.run(spec=Shipment).records()
    assert records.missing == records.withheld == []
    [record] = records
    assert dict(record) == {
        "number": "INV-7",
        "issue_date": date(2026, 3, 12),
        "weight": Quantity(Decimal(1500), "kilogram"),
        "boxes": 12,
        "ratio": 0.25,
        "paid": True,
        "status": State.ACTIVE,
        "grade": "B",
        "last_day": Date("2026-03-15"),
        "contact": ["Ada", "Grace"],
        "lines": [
            Line(item="Bolts", amount=Money(Decimal("10.00"), "EUR")),
            Line(item="Nuts", amount=Money(Decimal("5.50"), "EUR")),
        ],
        "total": Decimal("15.50"),
        "carrier": None,
    }
    cited = evidence(record)
    assert (cited.document, cited.case, cited["carrier"].status) == (
        "acme/a.txt",
        "acme",
        "not_stated",
    )
    assert FULL[cited["total"].start : cited["total"].end] == "Total: EUR 15.50"
    assert "Grace" in cited["contact", 1].quote
    assert "5.50" in evidence(record.lines[1])["amount"].quote
    assert desk.json("explain", cited["total"].id)["verified"]
    assert sourcemark.status().records(Shipment) == records
    with pytest.raises(ValueError, match="no copy"):
        evidence(record.model_copy())


def test_nothing_is_dropped_or_blanked_in_silence(desk, caplog):
    texts = {
        "ambiguous": "Total: EUR 5.00\nIssue date: 03/04/2026",
        "broken": b"%PDF-1.4 cut short",
        "coarse": "Total: EUR 6.00\nIssue date: March 2026\nBoxes: 2.5",
        "large": "Total: EUR 5000.00",
        "silent": "Issue date: 12 March 2026",
    }
    for name, text in texts.items():
        desk.write(f"inbox/{name}/a.{'pdf' if name == 'broken' else 'txt'}", text)
    records = desk.run(spec=Bill).records()
    assert [(r.total.amount, r.issue_date, r.boxes) for r in records] == [
        (5, None, None),
        (6, None, None),
    ]
    told = [f"{g.document} {g.field} {g.reason}" for g in records.missing + records.withheld]
    starts = [
        "broken/a.pdf None unreadable",
        "large/a.txt total the model refuses it: Assertion failed, too much",
        "silent/a.txt total it is not stated",
        "ambiguous/a.txt issue_date it is ambiguous",
        "coarse/a.txt issue_date 2026-03 is not one day",
        "coarse/a.txt boxes 2.5 is not a whole number",
    ]
    assert [line[: len(start)] for line, start in zip(told, starts, strict=True)] == starts
    assert "`missing` (3) and `withheld` (3)" in caplog.text
    with pytest.raises(ConfigError, match="give one"):
        sourcemark.status().records()
    with pytest.raises(ConfigError, match='did not ask for "total"'):
        sourcemark.status().records(create_model("Other", total=(str, ...)))


def test_a_record_follows_peoples_decisions(desk):
    desk.write("inbox/acme/a.txt", "Total: EUR 5.00\nIssue date: 03/04/2026\nBoxes: 3")
    summary = desk.run(spec=Bill)
    cited = evidence(summary.records()[0])
    with Ledger(desk.workspace) as ledger:
        with ledger.reading() as db:
            run = runs.find(db)
        picked = DecisionInput("pick", "Ann", "French", value='"2026-04-03"')
        decide_finding(ledger, run, cited["issue_date"].id, picked)
        decide_finding(ledger, run, cited["boxes"].id, DecisionInput("reject", "Ann", "Crates"))
    [record] = summary.records()
    assert (record.issue_date, record.boxes) == (date(2026, 4, 3), None)
    assert evidence(record)["issue_date"].decision["by"] == "Ann"


def test_a_list_with_an_unproved_value_is_withheld_whole_until_a_rerun(desk, server):
    class Contacts(BaseModel):
        contact: list[str] | None

    def pointing(*names):
        answers = [
            dict(field="contact", row=0, page=1, quote=[f"Contact: {n}"], value=n) for n in names
        ]
        return lambda call: Reply({"answers": answers, "not_stated": []})

    desk.write("inbox/acme/a.txt", FULL)
    server.respond = pointing("Ada", "Invented")
    summary = desk.run(spec=Contacts, engine="direct", max_attempts=1)
    records = summary.records()
    assert records == [Contacts(contact=None)] and "unverified" in records.withheld[0].reason
    server.respond = pointing("Ada", "Grace")
    again = sourcemark.rerun(summary.missing[0]["custom_id"], poll=0.01)
    assert again.records(Contacts) == summary.records() == [Contacts(contact=["Ada", "Grace"])]


class Nested(BaseModel):
    rows: list["Nested"]


@pytest.mark.parametrize(
    "kind, said",
    [
        (datetime, 'Odd: field "x" has the type datetime; use str'),
        (int | str, "has the type int | str"),
        (dict[str, str], "has the type dict"),
        (list, "has the type list"),
        (Line, "has the type Line"),
        (list[Nested], 'a row of "x" cannot hold'),
        (Annotated[str, Hints(unit="kg")], '"unit" is only for quantity'),
        (Annotated[State, Hints(spellings={"open": ["o"]})], "no choice"),
    ],
)
def test_a_type_that_cannot_be_used_is_refused(kind, said):
    with pytest.raises(ConfigError) as refusal:
        load_spec(create_model("Odd", x=(kind, ...)))
    assert said in str(refusal.value)


def test_a_model_gives_the_spec_that_a_file_would(desk):
    class Bills(BaseModel):
        __sourcemark__ = {"policy": "policy.md"}
        invoice_number: str = Field(description="The invoice's number")
        total: Annotated[Money, Field(description="The total to pay")] | None

    assert load_spec(Bills) == load_spec("spec.toml")
    with pytest.raises(ConfigError, match="subclass of pydantic"):
        load_spec(Bills(invoice_number="", total=None))
