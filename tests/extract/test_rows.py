"""The proof of tables, and of fields with many values."""

import pytest

from sourcemark.domain.spec import Field, Spec
from support.proving import answer, at, document, euros, proved

COLUMNS = (Field("item", "text"), Field("count", "number"), Field("amount", "money"))
SPEC = Spec("", (Field("lines", "table", columns=COLUMNS),))
TABLE = (
    "Item\tCount\tAmount\nBolt\t2\t15.00 EUR\nNut\t2\t5.00 EUR\nNut\t2\t5.00 EUR\nPin\t\t7.00 EUR"
)
BOLT, NUT, PIN = ("Bolt", "2", "15.00 EUR"), ("Nut", "2", "5.00 EUR"), ("Pin", None, "7.00 EUR")


def row(cells, page=1):
    return {c.name: [at(w, page=page)] if w else [] for c, w in zip(COLUMNS, cells, strict=True)}


def table(*rows, text=TABLE, **options):
    return proved(document(text), SPEC, answer(SPEC, lines=list(map(row, rows))), **options)


def column(findings, name, attribute="value"):
    return [getattr(f, attribute) for f in findings if f.field == f"lines.{name}"]


def test_each_cell_is_cited_on_its_own_rows_line():
    findings = table(BOLT, NUT, NUT, PIN)
    assert column(findings, "amount") == [euros(a) for a in ("15.00", "5.00", "5.00", "7.00")]
    assert column(findings, "count", "status") == ["found", "found", "found", "not_stated"]
    cited = [f for f in findings if f.status == "found"]
    assert [TABLE.count("\n", 0, f.citation.start) for f in cited] == [f.row for f in cited]
    assert {f.confidence for f in cited} == {"established"}


def test_a_row_counts_as_often_as_the_document_holds_it():
    assert column(table(BOLT, BOLT, NUT, NUT, NUT), "item") == ["Bolt", "Nut", "Nut"]


def test_a_row_given_again_with_longer_quotes_counts_once():
    again = {c.name: [at("\t".join(BOLT), words)] for c, words in zip(COLUMNS, BOLT, strict=True)}
    findings = proved(document(TABLE), SPEC, answer(SPEC, lines=[row(BOLT), again]))
    assert column(findings, "item") == ["Bolt"]


def test_an_unverified_cell_keeps_its_row():
    findings = table(("Bolt", "2", "99.00 EUR"), ("Gear", "9", "1.11 EUR"), (None, None, None))
    assert [f.status for f in findings] == ["found", "found", *["unverified"] * 5]
    assert findings[-1].row is None  # and most of the table was left out


def test_a_cell_taken_from_another_row_is_to_verify():
    findings = table(("Bolt", "2", "7.00 EUR"), ("Pin", None, "15.00 EUR"))
    assert column(findings, "amount", "confidence") == ["to_verify", "to_verify"]


def test_a_row_may_run_over_several_lines():
    text = "item: Bolt\ncount: 2\namount: 15.00 EUR\n\n\nitem: Nut\ncount: 2\namount: 5.00 EUR"
    findings = table(BOLT, NUT, text=text)
    starts = [cited.start for cited in column(findings, "count", "citation")]
    assert starts == [text.index("2"), text.rindex("2")]
    assert {f.confidence for f in findings} == {"established"}


def test_a_rows_line_says_which_repeat_is_meant():
    text = "Bolt\t2\t5.00 EUR\nNut\t3\t5.00 USD"
    findings = table(("Bolt", "2", "5.00"), ("Nut", "3", "5.00"), text=text)
    assert [value.currency for value in column(findings, "amount")] == ["EUR", "USD"]
    assert column(table((None, None, "5.00"), text=text), "amount", "status") == ["ambiguous"]


def test_an_empty_table_has_one_finding():
    assert [(f.field, f.row, f.status) for f in table()] == [("lines", None, "not_stated")]


def test_rows_are_numbered_across_parts():
    first, second = answer(SPEC, lines=[row(BOLT)]), answer(SPEC, "second", lines=[row(BOLT, 2)])
    findings = proved(document(TABLE, TABLE), SPEC, first, second)
    assert column(findings, "item", "row") == [1, 2]
    assert column(findings, "item", "custom_id") == ["first", "second"]


@pytest.mark.parametrize(
    ("partial", "failure", "status"), [(False, "expired", "failed"), (True, None, "unreadable")]
)
def test_a_table_or_list_with_a_part_missing_never_looks_whole(partial, failure, status):
    spec = Spec("", (*SPEC.fields, Field("parts", "text", many=True)))
    reply = answer(spec, lines=[row(PIN)], parts=[at("Pin")])
    findings = proved(document(TABLE, partial=partial), spec, reply, failure=failure)
    assert [(f.field, f.status) for f in findings if f.row is None] == [
        ("lines", status),
        ("parts", status),
    ]
    assert "not_stated" not in {f.status for f in findings}


def test_a_list_has_a_row_for_each_value():
    spec = Spec("", (Field("owner", "text", many=True), Field("paid", "money", many=True)))
    content = document("Ann Lee and Bo Ek\nANN LEE\nPaid 5.00 EUR\nPaid 5.00 EUR")
    owners = [at("Ann Lee"), at("Bo Ek"), at("ANN LEE"), at("Cy Fox")]
    findings = proved(content, spec, answer(spec, owner=owners, paid=[at("5.00 EUR")] * 3))
    assert [(f.row, f.value) for f in findings] == [
        *enumerate(["Ann Lee", "Bo Ek", None], 1),
        *enumerate([euros("5.00")] * 2, 1),
    ]


@pytest.mark.parametrize(
    ("rows", "failure", "confidence"),
    [
        ([BOLT, NUT, NUT, PIN], None, "established"),
        ([BOLT, NUT, PIN], None, "to_verify"),
        ([BOLT], "expired", "established"),
    ],
)
def test_a_total_is_checked_against_a_whole_column(rows, failure, confidence):
    spec = Spec("", (Field("total", "money", sum_of=(("lines.amount",),)), *SPEC.fields))
    reply = answer(spec, total=[at("32.00 EUR")], lines=list(map(row, rows)))
    findings = proved(document(f"{TABLE}\nTotal\t\t32.00 EUR"), spec, reply, failure=failure)
    assert findings[0].confidence == confidence


@pytest.mark.parametrize("page", [1, 2])
def test_a_long_table_is_proved_like_a_short_one(page):
    rows = [(f"Part  {n}", str(n % 7 + 1), f"{n % 50}.25 EUR") for n in range(300)]
    content = document("\n".join(map("\t".join, rows)), "Terms")
    claimed = [*rows, ("art  299", "1 x 2 y", "9.25 EU")]
    findings = proved(content, SPEC, answer(SPEC, lines=[row(cells, page) for cells in claimed]))
    assert column(findings, "item") == [*(f"Part {n}" for n in range(300)), None]
    assert column(findings, "amount")[:300] == [euros(f"{n % 50}.25") for n in range(300)]
    assert {f.confidence for f in findings[:900]} == {"established"}
