"""Real quotes that do or do not answer their field, from the files in tests/extract/pointers.

A line is `wrong or honest | field | text`. The field is `spec.name`, or `name:type:description`
with any labels after one more colon. `=value` after it is the judgement for a boolean. In the
text, `[[…]]` is the value, `{{…}}` the quote (else its lines), `¶` a new line and `→` a new cell.
A table has an item and an amount, and `[[2#…]]` is a cell given for its second row.
"""

import re
from functools import cache
from pathlib import Path

from sourcemark.domain.documents import Page
from sourcemark.domain.findings import Answer, Finding, Pointer
from sourcemark.domain.spec import Field, Spec
from sourcemark.extract.content import Content
from sourcemark.extract.proof.prove import prove
from sourcemark.extract.spec.load import load_spec

FOLDER = Path(__file__).parents[1] / "extract/pointers"
MARKS = re.compile(r"\[\[(?:[\d,]+#)?|\]\](?!\])|\{\{|\}\}")
COLUMNS = (Field("item", "text"), Field("amount", "money"))
_built_in = cache(load_spec)


def cases(name):
    lines = (FOLDER / f"{name}.txt").read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def judged(case):
    """The finding that a model's pointer comes to."""
    _, asked, text = case.replace("¶", "\n").replace("→", "\t").split(" | ", 2)
    content = Content([Page(1, MARKS.sub("", text))], {}, None)
    if ":table:" in asked:
        return _weakest_cell(content, text)
    asked, _, judgement = asked.partition("=")
    if ":" in asked:
        name, kind, description, *labels = asked.split(":")
        spec = Spec("own", (Field(name, kind, description, tuple(labels)),))
    else:
        built_in, name = asked.split(".")
        spec = _built_in(built_in)
    marked = re.search(r"[^\n]*?\[\[(.*?)\]\](?!\])[^\n]*", text, re.DOTALL)
    quote = re.search(r"\{\{.*\}\}", text, re.DOTALL) or marked
    pointer = Pointer(1, MARKS.sub("", quote[0]), judgement or marked[1])
    findings = prove(content, spec, [Answer({name: [pointer]}, {}, "model")])
    found = next(finding for finding in findings if finding.field == name)
    if (end := spec.leaves[name].range) and found.status == "found":
        written = found.citation.words
        other = written.endswith if end == "start" else written.startswith
        if other(marked[1]) and written != marked[1] and "of a range" in found.basis:
            return Finding(name, "not_stated", reason="the range's other end is taken")
    return found


def _weakest_cell(content, text):
    rows = {}
    for line in text.split("\n"):
        cells = re.findall(r"\[\[([\d,]+)#(.*?)\]\]", line)
        if text.startswith("Amount\t"):
            cells.reverse()
        for column, (numbers, value) in zip(COLUMNS, cells, strict=False):
            for number in numbers.split(","):
                pointer = Pointer(1, MARKS.sub("", line), value)
                rows.setdefault(int(number), {})[column.name] = [pointer]
    spec = Spec("own", (Field("items", "table", columns=COLUMNS),))
    answer = Answer({}, {"items": [rows[number] for number in sorted(rows)]}, "model")
    cells = prove(content, spec, [answer])
    if (cells[-1].row or len(rows)) < len(rows):
        return Finding("items", "not_stated", reason="a row given twice is counted once")
    return max(cells, key=lambda cell: not _is_kept(cell))


def _is_kept(finding):
    return finding.confidence in ("established", "inferred")


def is_right(case):
    """Whether a wrong pointer is stopped, or an honest one is not."""
    return case.startswith("honest") == _is_kept(judged(case))
