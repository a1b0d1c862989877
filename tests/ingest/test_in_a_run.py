"""What a run makes of files that are read in part, read anew, or not read at all."""

import os
import textwrap

import pytest

from sourcemark.pipeline.stages.read import worker
from support.desk import bill
from support.paper import lines, pasted, pdf, saved, scan


@pytest.fixture
def alter_text_reader(tmp_path, monkeypatch):
    """Gives workers a text reader that first runs some code on `data`."""

    def alter(code, version=worker.VERSION):
        (folder := tmp_path / "altered").mkdir()
        (folder / "sitecustomize.py").write_text(
            "import os\n"
            "from sourcemark.ingest import read as reading\n"
            "from sourcemark.ingest.readers.text import plain as text\n"
            "def read(data, real=text.read):\n"
            f"{textwrap.indent(code, '    ')}\n"
            "    return real(data)\n"
            f"text.read, reading.VERSION = read, {version!r}\n"
        )
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setattr(worker, "VERSION", version)

    return alter


def break_ocr(desk, monkeypatch):
    desk.write("broken/cv2.py", "raise ImportError('a library is missing')")
    monkeypatch.syspath_prepend(desk.folder / "broken")


def reasons(summary):
    return {each["source"]: each["reason"] for each in summary.missing}


def test_a_scan_is_read_on_the_next_run_once_ocr_is_mended(desk, monkeypatch):
    desk.write("inbox/acme/scan.png", saved(scan(lines(*bill(1).splitlines(), x=30, y=100))))
    with monkeypatch.context() as without:
        break_ocr(desk, without)
        assert "install sourcemark again" in reasons(desk.run())["acme/scan.png"]
    assert {each["status"] for each in desk.findings()} == {"unreadable"}
    assert desk.run().status == "complete"
    total = desk.findings()[1]
    assert (total["value"]["amount"], total["confidence"]) == ("101.50", "to_verify")


def test_a_field_not_found_in_a_partly_read_document_is_not_called_not_stated(desk, monkeypatch):
    break_ocr(desk, monkeypatch)
    scanned = pasted(scan(lines("Total: EUR 12.00", y=100)), width=600, height=800)
    desk.write("inbox/acme/bill.pdf", pdf(lines("Invoice number: INV-0001"), scanned))
    assert desk.run().status == "partial"
    assert [each["status"] for each in desk.findings()] == ["found", "unreadable"]


def test_an_improved_reader_reads_again_and_only_changed_text_costs_a_request(
    desk, server, alter_text_reader
):
    desk.bills(3)
    desk.run(engine="batch")
    alter_text_reader("data = data.replace(b'101.50', b'107.50')", version="improved")
    assert desk.run(engine="batch").requests == {"sent": 1, "reused": 2, "retried": 0}
    assert desk.findings()[3]["value"]["amount"] == "107.50"


def test_a_file_that_crashes_its_reader_costs_only_itself(desk, alter_text_reader):
    desk.bills(3)
    alter_text_reader("if b'INV-0001' in data: os.abort()")
    summary = desk.run()
    assert (summary.documents["succeeded"], [*reasons(summary)]) == (2, ["acme/bill-0001.txt"])
    assert "crashed" in summary.missing[0]["reason"]


def test_a_file_that_vanishes_during_the_run_is_reported(desk, alter_text_reader):
    *_, last = desk.bills(3)
    alter_text_reader(f"if b'INV-0000' in data: os.remove({str(last)!r})")
    summary = desk.run()
    assert summary.documents["succeeded"] == 2
    assert "cannot be opened" in reasons(summary)["acme/bill-0002.txt"]


def test_a_folder_that_cannot_be_listed_is_reported(desk, monkeypatch):
    def scandir(path, real=os.scandir):
        if str(path).endswith("locked"):  # permissions would not stop root, as which CI may run
            raise PermissionError(13, "Permission denied")
        return real(path)

    desk.bills(1)
    desk.bills(1, case="locked")
    monkeypatch.setattr(os, "scandir", scandir)
    summary = desk.run()
    assert (summary.status, summary.documents["succeeded"]) == ("partial", 1)
    assert summary.missing[0]["category"] == "permission"
