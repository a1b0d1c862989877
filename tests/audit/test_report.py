"""The bundle's report, as a person with only a browser gets it."""

import io

from lxml import html
from reportlab.pdfgen.canvas import Canvas

from sourcemark.domain.documents import Page
from sourcemark.exports.page_view import Highlight, PageView
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import runs
from sourcemark.pipeline.operations.decide import DecisionInput, decide_finding
from support.desk import bill

MARKUP = "<script>alert(1)</script><img src=x>"


def test_it_shows_each_value_on_its_page_with_decisions_and_gaps_and_runs_nothing(desk):
    canvas = Canvas(pdf := io.BytesIO(), pagesize=(400, 400))
    canvas.drawString(40, 100, "Total: EUR 250.00")
    canvas.save()
    desk.write("inbox/acme/printed.pdf", pdf.getvalue())
    desk.write("inbox/acme/<b>typed.txt", f"{MARKUP}\n{bill(1)}")
    desk.run()
    [number] = (each for each in desk.findings() if each["value"] == "INV-0001")
    with Ledger(desk.workspace) as ledger:
        with ledger.reading() as db:
            run = runs.find(db)
        decide_finding(ledger, run, number["id"], DecisionInput("reject", "A reviewer", MARKUP))
    desk.cli("audit", "--case", "acme", "--out", "b")
    page = html.fromstring((desk.folder / "b/report.html").read_bytes())
    parts = {each[0].text: each.text_content() for each in page.iter("section")}
    assert all(each in parts["Decisions"] for each in ("A reviewer", "reject", "INV-0001", MARKUP))
    assert "not stated" in parts["Gaps"] and MARKUP in parts["Each value on its page"]
    assert [each.text_content() for each in page.iter("mark")] == ["1Total: EUR 101.50"]
    [box] = page.xpath("//div[@class='sheet']/span/@style")
    place = {name: float(at[:-1]) for name, at in (each.split(":") for each in box.split(";"))}
    assert round(place["left"]) == 10 and place["top"] < 75 < place["top"] + place["height"]
    assert [each[:23] for each in page.xpath("//@src")] == ["data:image/jpeg;base64,"]
    assert not page.xpath("//script | //link | //@href[not(starts-with(., '#'))]")
    assert "  report.html\n" in (desk.folder / "b/SHA256SUMS").read_text()


def test_a_large_run_s_report_is_in_several_files_and_names_what_is_missing(desk, monkeypatch):
    monkeypatch.setattr("sourcemark.audit.bundle.report._DOCUMENTS_IN_A_FILE", 2)
    desk.bills(2)
    desk.write("inbox/zenobia/empty.txt", "")
    desk.run()
    desk.cli("audit", "--out", "b")
    first, second = ((desk.folder / f"b/report{n}.html").read_text() for n in ("", "-2"))
    assert all(each in first for each in ("Case acme", "report-2.html", "zenobia/empty.txt"))
    assert "Case zenobia" in second and "Case acme" not in second


def test_marks_that_overlap_or_cross_cells_cut_the_text_into_pieces():
    marks = [Highlight("late", 1, 3, 8), Highlight("early", 1, 1, 4), Highlight("none", 1, 9, 9)]
    [(_, [line])] = PageView(Page(1, "abcde\t\tfghi"), marks, 0, 11).blocks()
    assert [[piece[1:] for piece in cell] for cell in line.cells] == [
        [("a", ""), ("bc", "early"), ("d", "late early"), ("e", "late")],
        [],
        [("f", "late"), ("g", ""), ("hi", "")],
    ]
