"""What the reply's two lists mean, and what a quote in pieces can prove."""

import json

import pytest

from sourcemark.domain.requests import Failure, too_long
from sourcemark.domain.spec import Choice, Field, Spec
from sourcemark.extract.engines.model.reply import parse_reply
from sourcemark.extract.proof.prove import reread
from support.proving import at, document, euros, finding, proved

SPEC = Spec(
    "test",
    (
        Field("total", "money"),
        Field("status", "choice", choices=(Choice("Open"), Choice("shut"))),
        Field("lines", "table", columns=(Field("item", "text"), Field("count", "number"))),
    ),
)
PAGE = "Total: EUR 5.00\nIt is open\nBolt\t2\nNut\t3"
BLOCKS = "Bill to\tShip to\nAcme Ltd\tBeta SA\n12 High St\t9 Low Rd\nLondon\tLondon"
SPACED = "".join("{:<20}{}\n".format(*line.split("\t")) for line in BLOCKS.split("\n"))


def said(field, quote, value=None, row=0):
    return {"field": field, "row": row} | at(quote, value)


def read(*replies, page=PAGE):
    texts = (json.dumps({"answers": answers, "not_stated": rest}) for answers, rest in replies)
    answers = [parse_reply(text, SPEC, answered_by="model", custom_id="id") for text in texts]
    found = proved(document(page), SPEC, *answers)
    return {(each.field, each.row): each.confidence or each.status for each in found}


def test_a_field_in_neither_list_is_unanswered_and_an_unknown_one_is_ignored():
    found = read(([said("totl", "EUR 5.00")], ["status", "other"]))
    assert list(found.values()) == ["unverified", "not_stated", "unverified"]


def test_letter_case_does_not_matter_in_a_name_or_a_choice():
    found = read(([said("Status", "It is open", "OPEN")], ["TOTAL", "lines.item", "lines.count"]))
    assert list(found.values()) == ["not_stated", "inferred", "not_stated"]


def test_a_value_is_doubted_if_also_not_stated_or_left_out_of_another_part():
    total = [said("total", "EUR 5.00")]
    assert read((total, ["total"]))["total", None] == "to_verify"
    assert read((total, []), ([], []))["total", None] == "to_verify"
    assert read((total, []), ([], ["total"]))["total", None] == "established"


def test_an_empty_cell_is_not_stated_only_if_its_column_is_accounted_for():
    items = [said("lines.item", "Nut", row=2), said("lines.item", "Bolt", row=1)]
    assert read((items, []))["lines.count", 2] == "unverified"
    assert read((items, ["lines.count"]))["lines.count", 2] == "not_stated"
    assert read((items, ["lines.item"]))["lines.item", 1] == "to_verify"
    for stray in (said("lines.count", "3"), said("lines.cont", "3", row=2)):
        assert read(([*items, stray], ["lines.count"]))["lines", None] == "unverified"


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("Nut\t3\tEach", "unverified"),
        ("Nut\t\t3", "not_stated"),
        ("Nut\t0\tEach", "not_stated"),
        ("Nut\tn/a\tEach", "not_stated"),
        ("Nut\t3", "not_stated"),
    ],
)
def test_a_cell_with_no_answer_is_not_stated_unless_the_page_fills_it(line, status):
    cells = [("item", "Bolt", 1), ("count", "2", 1), ("item", "Nut", 2)]
    answers = [said(f"lines.{column}", words, row=row) for column, words, row in cells]
    assert read((answers, []), page=f"Bolt\t2\tEach\n{line}")["lines.count", 2] == status


@pytest.mark.parametrize(
    ("second", "third", "status"),
    [
        ("Nut", "Washer", "unverified"),
        ("Nut", "4711", "unverified"),
        ("Nut", "", "not_stated"),
        ("Nut", "--", "not_stated"),
        ("Nut", "N/A", "not_stated"),
        ("Carriage of Nut", "Carriage", "not_stated"),  # the page's column holds other things too
    ],
)
def test_a_text_cell_with_no_answer_is_left_out_if_the_page_has_words_there(second, third, status):
    cells = [("item", "Bolt", 1), ("count", "2", 1), ("item", "Nut", 2), ("count", "3", 2)]
    answers = [
        said(f"lines.{name}", words, row=n) for name, words, n in [*cells, ("count", "5", 3)]
    ]
    page = f"Bolt\t2\n{second}\t3\n{third}\t5"
    assert read((answers, []), page=page)["lines.item", 3] == status


@pytest.mark.parametrize("page", [BLOCKS, SPACED])
@pytest.mark.parametrize(
    "pieces", [["Acme Ltd", "12 High St", "London"], ["Beta SA", "9 Low Rd", "London"]]
)
def test_one_of_two_blocks_is_proved_and_proved_again(page, pieces):
    found = finding(page, "text", at(pieces))
    assert (found.value, found.confidence) == (" ".join(pieces), "established")
    assert reread(document(page), Spec("test", (Field("fact", "text"),)), found) == found


@pytest.mark.parametrize(
    ("page", "kind", "pieces", "value"),
    [
        (BLOCKS, "text", ["Acme Ltd", "9 Low Rd"], None),
        (SPACED, "text", ["Acme Ltd", "9 Low Rd"], None),
        (BLOCKS, "text", ["Acme Ltd", "London"], None),
        (BLOCKS, "text", ["12 High St", "Acme Ltd"], None),
        (BLOCKS, "text", ["Acme", "12 High St"], None),
        (BLOCKS, "text", ["Invoice to", "Acme Ltd"], "Acme Ltd"),
        (BLOCKS, "text", ["Bill to", "London"], "Acme Ltd"),
        ("Qty\t1\tPrice\t250", "number", ["1", "250"], None),
        ("Qty\tPrice\n1\t250", "money", ["1", "250"], None),
        ("A\t1\nB\t250", "number", ["1", "250"], None),
        ("A\t1\nB\t250", "text", ["1", "250"], None),
        ("Fee 4.2 EUR\nA million thanks", "money", ["4.2", "million"], None),
        ("Total 40 EUR\nNot in USD", "money", ["USD", "40"], None),
        ("Total 40 EUR\nNot in USD", "money", ["Not in USD", "40"], "40 USD"),
        ("Total\tx\t40 EUR\t7", "money", ["Total", "7"], "40 EUR"),
        ("Rebate - none\nTotal 40", "number", ["-", "40"], None),
        ("12 boxes\nMarch 2026", "date", ["12", "March 2026"], None),
    ],
)
def test_pieces_make_no_value_that_the_page_does_not_state(page, kind, pieces, value):
    assert finding(page, kind, at(pieces, value)).status == "unverified"


@pytest.mark.parametrize("header", ["Amount EUR", "Amount (EUR)", "EUR due"])
@pytest.mark.parametrize("value", ["250.00", "EUR 250.00", "250.00 EUR"])
def test_a_header_and_its_cell(header, value):
    page = f"Item\t{header}\nBolts\t250.00\nNuts\t1,250.00"
    found = finding(page, "money", at([header, "250.00"], value))
    assert (found.value, found.confidence) == (euros("250.00"), "established")


def test_pieces_must_share_a_page():
    assert finding(document("Total", "5"), "number", at(["Total", "5"], "5")).status == "unverified"
    cited = finding(document("", "Total\tx\t5"), "number", at(["Total", "5"], "5")).citation
    assert (cited.page, cited.quote) == (2, "Total\tx\t5")


@pytest.mark.parametrize("hyphen", "\u2010\u2011")
def test_a_plain_hyphen_matches_a_typeset_one(hyphen):
    assert finding(f"No. INV{hyphen}42", "text", at("INV-42")).value == f"INV{hyphen}42"
    assert finding(f"On 2026{hyphen}03{hyphen}12", "date", at("2026-03-12")).status == "found"


@pytest.mark.parametrize("words", ["The compiled grammar is too large", "Schema is too complex"])
def test_a_refused_schema_is_not_a_long_document(words):
    assert not too_long(Failure("validation", words, False))
