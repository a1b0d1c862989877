"""What a run makes of files that are read in part, read anew, or not read at all."""

import os

import pytest

from sourcemark.ingest.readers.text import plain
from sourcemark.pipeline.stages.read import worker
from support import mishaps
from support.warm import NoWorkers


@pytest.fixture
def before_reading(monkeypatch):
    """Files are read in this process, where a text's bytes first pass through a function."""
    monkeypatch.setattr("sourcemark.pipeline.operations.run.Workers", NoWorkers)
    read = plain.read
    return lambda change: monkeypatch.setattr(plain, "read", lambda data: read(change(data)))


def reasons(summary):
    return {each["source"]: each["reason"] for each in summary.missing}


def test_an_improved_reader_reads_again_and_only_changed_text_costs_a_request(
    desk, server, before_reading, monkeypatch
):
    desk.bills(3)
    desk.run(engine="batch")
    before_reading(lambda data: data.replace(b"101.50", b"107.50"))
    monkeypatch.setattr(worker, "VERSION", "improved")
    assert desk.run(engine="batch").requests == {"sent": 1, "reused": 2, "retried": 0}
    assert desk.findings()[3]["value"]["amount"] == "107.50"


def test_a_file_that_crashes_its_reader_costs_only_itself(desk, monkeypatch):
    desk.bills(3)
    monkeypatch.setattr("sourcemark.pipeline.stages.read.files.read_file", mishaps.read_or_crash)
    summary = desk.run()
    assert (summary.documents["succeeded"], [*reasons(summary)]) == (2, ["acme/bill-0001.txt"])
    assert "crashed" in summary.missing[0]["reason"]


def test_a_file_that_vanishes_during_the_run_is_reported(desk, before_reading):
    *_, last = desk.bills(3)
    before_reading(lambda data: last.unlink(missing_ok=True) or data)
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
