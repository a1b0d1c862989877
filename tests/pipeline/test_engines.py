"""An engine is one module and one row."""

import json
import os
import subprocess
import sys

from sourcemark.testing import Reply

ENGINE = """
from dataclasses import dataclass

from sourcemark.domain.findings import Answer, Pointer
from sourcemark.extract.engines import Answered


@dataclass(frozen=True)
class FirstLine:
    locale: str | None
    name = "first-line"
    models = ()

    def key(self, spec):
        return self.name, self.locale

    def answer(self, task, known):
        assert self.locale == "fr_FR"
        line = task.content.pages[0].text.splitlines()[0]
        return Answered([Answer({"title": [Pointer(1, line, line)]}, {}, self.name)])
"""
# The row stands in for an edit of the table, so it comes before anything reads the table.
PROGRAM = """
from sourcemark.pipeline.engines import ENGINES, EngineRow

ENGINES["first-line"] = EngineRow("first_line:FirstLine")

from sourcemark.cli import main

main()
"""


def test_a_new_row_is_an_option_and_a_setting_and_its_engine_answers(tmp_path):
    files = {
        "first_line.py": ENGINE,
        "inbox/note.txt": "Minutes of the board\nNothing was decided.",
        "spec.toml": 'name = "notes"\n[fields.title]\ntype = "text"\ndescription = "The title"',
        ".sourcemark/sourcemark.toml": '[nightly]\nengine = "first-line"',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    arguments = "run inbox --spec spec.toml --engine first-line --locale fr_FR --workers 1"
    printed = subprocess.check_output(
        [sys.executable, "-c", PROGRAM, *arguments.split(), "--out", "out.jsonl", "--json"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path), "SOURCEMARK_WORKSPACE": ".sourcemark"},
    )

    summary, finding = json.loads(printed), json.loads((tmp_path / "out.jsonl").read_text())
    assert (summary["status"], summary["requests"]["sent"]) == ("complete", 0)
    assert (finding["value"], finding["answered_by"]) == ("Minutes of the board", "first-line")


def test_a_spec_of_a_hundred_fields_is_one_request_a_document(desk, server):
    desk.write("spec.toml", "".join(f'[fields.item_{n}]\ntype = "number"\n' for n in range(100)))
    desk.write("inbox/acme/form.txt", "".join(f"Item {n}: {n + 200}\n" for n in range(100)))
    desk.run(engine="batch")
    assert [each["status"] for each in desk.findings()] == ["found"] * 100
    assert len(server.calls) == 1


def test_a_field_that_every_reply_leaves_out_is_never_not_stated(desk, server):
    desk.bills(1)
    server.respond = lambda call: Reply({"answers": [], "not_stated": ["invoice_number"]})
    assert desk.run(engine="direct").status == "partial"
    assert [each["status"] for each in desk.findings()] == ["not_stated", "unverified"]
    assert "total: the reply left it unanswered" in server.calls[1].text
