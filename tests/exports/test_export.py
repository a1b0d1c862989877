"""Exports: typed where the format has types, and never a formula."""

import contextlib
import csv
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import polars as pl
import pytest

from sourcemark.exports.findings.files import write_file
from sourcemark.exports.findings.sheets import Sheets
from sourcemark.testing import Server
from support.desk import Desk

SPEC = """\
name = "typed"
[fields.customer]
type = "text"
description = "Who buys"
[fields.issue_date]
type = "date"
description = "When"
[fields.total]
type = "money"
description = "How much"
[fields.weight]
type = "quantity"
unit = "kg"
description = "How heavy"
"""
FORMULA = "=SUM(A1)"
KEYS = (
    "id document source_id case custom_id kind field row status confidence answered_by value quote "
    "page start end url published reason candidates decision machine"
)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """One for all the tests, which only export from it."""
    with contextlib.chdir(folder := tmp_path_factory.mktemp("exports")):
        yield Desk(folder)


@pytest.fixture(scope="module")
def summary(desk):
    desk.write("spec.toml", SPEC)
    text = f"Customer: {FORMULA}\nIssue date: 12 March 2026\nTotal: EUR -1,250.10\nWeight: 1.5 t"
    desk.write("inbox/acme/+1.txt", text)
    desk.write("inbox/@home/blank.txt", "Nothing to see.")
    with Server() as server, pytest.MonkeyPatch.context() as patch:
        for name, value in server.env.items():
            patch.setenv(name, value)
        return desk.run(engine="direct")


def exported(desk, name, *words):
    assert desk.cli("export", "--out", name, *words).exit_code == 0
    return desk.folder / name


def test_json_lines_have_the_contracts_keys_and_values(desk, summary):
    findings = desk.findings()
    assert all(list(each) == KEYS.split() for each in findings)
    assert [each["value"] for each in findings] == [
        *[None] * 4,
        FORMULA,
        "2026-03-12",
        {"amount": "-1250.10", "currency": "EUR"},
        {"magnitude": "1500", "unit": "kilogram"},
    ]


def test_parquet_and_the_data_frame_have_typed_columns(desk, summary):
    frame = pl.read_parquet(exported(desk, "out.parquet"))
    assert frame.equals(summary.findings())
    assert frame["amount"].drop_nulls().to_list() == [Decimal("-1250.10")]
    assert frame["date"].drop_nulls().to_list() == [date(2026, 3, 12)]
    wide = pl.read_parquet(exported(desk, "wide.parquet", "--wide"))
    assert wide.select("total", "total.currency", "total.status").rows() == [
        (None, None, "not_stated"),
        (Decimal("-1250.10"), "EUR", "found"),
    ]


@pytest.mark.parametrize("words", [(), ("--wide",)])
def test_no_cell_of_a_csv_is_a_formula(desk, summary, words):
    with exported(desk, "out.CSV", *words).open(newline="", encoding="utf-8-sig") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {f"'{FORMULA}", "'@home", "-1250.10", "2026-03-12"} <= cells
    assert not any(cell.startswith(("=", "@", "+")) for cell in cells)


@pytest.mark.parametrize("words", [(), ("--wide",)])
def test_xlsx_has_real_dates_and_numbers_and_no_formula(desk, summary, words):
    sheet = openpyxl.load_workbook(exported(desk, "out.xlsx", *words)).active
    cells = {(cell.data_type, cell.value) for row in sheet for cell in row}
    day = datetime.fromisoformat("2026-03-12")
    assert {("s", FORMULA), ("n", -1250.1), ("n", 1500), ("d", day)} <= cells
    assert "f" not in {kind for kind, _ in cells}


def test_a_text_too_long_for_a_cell_is_written_whole_on_a_sheet_of_its_own(tmp_path):
    text = "".join(f"Pallet {number} in the north bay;" for number in range(1500))
    table = Sheets({"findings": {"lines": "text"}}, [("findings", {"lines": text})], [])
    write_file(table, tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert "".join(piece for (piece,) in book["long text"].values) == text
    assert book["findings"]["A2"].value == "[too long for a cell: see 'long text'!A1:A3]"
