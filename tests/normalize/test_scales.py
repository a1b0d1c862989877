"""How far a stated scale reaches in whole statements."""

import io
import json
import re
import runpy
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import to_json
from sourcemark.ingest.read import read_bytes
from sourcemark.normalize.candidates import magnitudes
from sourcemark.normalize.context.conventions import survey
from sourcemark.normalize.mentions import read_as
from support.needs import shared
from support.pointing import stated
from support.proving import document, finding

MARK = re.compile(r"«([^»]+?)(?: ([kmb])(\?)?)?»")
POWERS = {None: 0, "k": 3, "m": 6, "b": 9}
WRITTEN = Path(__file__).with_name("statements.txt").read_text("utf-8").replace("→", "\t")
STATEMENTS = dict(entry.split("\n", 1) for entry in WRITTEN.split("\n=== ")[1:])


@pytest.mark.parametrize("kind", ["money", "number"])
@pytest.mark.parametrize("name", STATEMENTS)
def test_a_scale_governs_its_statement_less_what_it_excepts(name, kind):
    locale, marked = name.split()[0], STATEMENTS[name].split("~~~\n")
    pages = [MARK.sub(r"\1", page) for page in marked]
    conventions, read, meant = survey(pages, locale), [], []
    for page, text in zip(marked, pages, strict=True):
        for mark in MARK.finditer(page):
            start = len(MARK.sub(r"\1", page[: mark.start()]))
            mention = read_as(kind, text, start, start + len(mark[1]), conventions)
            read.append((mark[0], mention and set(map(abs, magnitudes(mention)))))
            digits = re.sub("[, ]", "", mark[1])
            if locale[:2] != "en" and mark[1] != "5.1":
                digits = re.sub("[. ]", "", mark[1]).replace(",", ".")
            powers = [POWERS[mark[2]], *[0] * bool(mark[3])]
            meant.append((mark[0], {Decimal(digits).scaleb(power) for power in powers}))
            if kind == "number":  # a row that is not known for money may be a count
                meant.append((mark[0], meant[-1][1] | {Decimal(digits)}))
    assert [one for one in read if one not in meant] == []


def test_what_may_be_a_count_has_both_readings_and_no_value():
    text = "(in millions)\nRevenue\t640\nAircraft\t88"
    places = (text.index("640"), text.index("640") + 3), (len(text) - 2, len(text))
    read = [magnitudes(read_as("number", text, *at, survey([text], "en_US"))) for at in places]
    assert read == [[640_000_000], [88_000_000, 88]]


TITLE = "Statements of Income", "(In millions, except per share amounts)"
GRID = [
    ["", "Year ended June 30,", "", ""],
    ["", "", "2025", ""],
    ["Revenues:", "", "", ""],
    ["Net revenue", "$", "5,048.4", ""],
    ["Interest expense", "", "(129.6", ")"],
    ["", "", "", ""],
    ["Net income", "$", "963.2", ""],
    ["Diluted earnings per share", "$", "2.35", ""],
]


def html():
    rows = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in GRID)
    return f"<html><h2>{TITLE[0]}</h2><p>{TITLE[1]}</p><table>{rows}</table></html>".encode()


def xlsx():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [[TITLE[0]], [TITLE[1]], [], *GRID]:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def txt():
    return "\n".join([*TITLE, "", *(f"{a:30}{b:3}{c:>9}{d}" for a, b, c, d in GRID)]).encode()


@pytest.mark.parametrize("saved", [html, xlsx, txt])
def test_the_rules_read_a_labelled_row_in_its_scale(saved):
    meant = {
        "Net revenue": "5048400000",
        "Interest expense": "-129600000",
        "Net income": "963200000",
        "Diluted earnings per share": "2.35",
    }
    fields = tuple(Field(f"f{n}", "money", labels=(label,)) for n, label in enumerate(meant))
    read = stated(saved(), Spec("report", fields), name=f"report.{saved.__name__}")
    assert list(read.values()) == list(meant.values())


def test_a_real_quarterly_report_comes_out_in_full_size():
    folder = shared("corpus/quarterlies")
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/quarterlies.py"))
    content = document(*read_bytes((folder / "adp.pdf").read_bytes(), "adp.pdf").pages)
    outcomes = set()
    for figure in map(json.loads, (folder / "figures.jsonl").read_text().splitlines()):
        if figure["file"] == "adp.pdf":
            pointer = benchmark["pointer"](figure, content.pages, row=True)
            found = finding(content, "money" if figure["unit"] == "USD" else "number", pointer)
            outcomes.add(benchmark["outcome"](figure, found.status, to_json(found.value)))
    assert outcomes == {"right"}
