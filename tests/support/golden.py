"""What each versioned part gives on the repository's own files, as tests/golden records it.

    python tests/support/golden.py [PART...]

records it again, once the part's VERSION is raised: workspaces reuse stored work until then.
"""

import json
import sys
from functools import cache
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])

from sourcemark.domain.keys import digest
from sourcemark.extract.content import Content
from sourcemark.extract.engines import rules
from sourcemark.extract.engines.model.engine import ModelEngine
from sourcemark.extract.proof import prove
from sourcemark.extract.spec.load import built_in_specs, load_spec
from sourcemark.ingest import read
from sourcemark.ledger.records import Job, stored
from sourcemark.normalize.version import VERSION as NORMALISER
from sourcemark.pipeline.stages.extract.worker import settle
from sourcemark.pipeline.stages.read.worker import stored_readings
from support import office, pointing, proving

TESTS = Path(__file__).parents[1]
SAMPLE = TESTS.parent / "data/sample"
SPECS = ("invoice", "receipt", "contract", "kyc")
ROWS = [["Item", "Amount"], ["Linen", "1,250.10"], ["Total", "EUR 1,250.10"]]


@cache
def _documents():
    """The sample, and a small file in each other common format. OCR varies by machine."""
    paths = sorted(SAMPLE.glob("*/*"))
    files = {path.name: path.read_bytes() for path in paths if ".meta." not in path.name}

    def table(row, cell):
        return "".join(row.format("".join(map(cell.format, each))) for each in ROWS)

    def fill(book):
        sheet = book.add_worksheet("Bill")
        sheet.write_row(0, 0, ROWS[0])
        sheet.write_row(1, 0, ["Linen", 1250.1], book.add_format({"num_format": "#,##0.00"}))

    word = table("<w:tr>{}</w:tr>", "<w:tc><w:p><w:r><w:t>{}</w:t></w:r></w:p></w:tc>")
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    sheet = f"<table:table>{table('<table:table-row>{}</table:table-row>', cell)}</table:table>"
    files |= {
        "bill.docx": office.docx(f"<w:tbl>{word}</w:tbl>"),
        "bill.xlsx": office.xlsx(fill),
        "bill.odt": office.opendocument("text", sheet),
        "bill.ods": office.opendocument("spreadsheet", sheet),
        "bill.xml": f"<bill>{table('<line>{}</line>', '<cell>{}</cell>')}</bill>".encode(),
        "bill.rtf": rb"{\rtf1\ansi Total: \'a31,250.10\par}",
        "bill.md": b"# Bill\n\nTotal: ~~EUR 1,300.00~~ EUR 1,250.10\n",
    }
    return {name: read.read_bytes(data, name) for name, data in files.items()}


def _specimens(step):
    for spec in SPECS:
        for heading, _, text in list(pointing.specimens(spec))[::step]:
            locale = heading[1] if len(heading) > 1 and "_" in heading[1] else None
            yield spec, heading[0], locale, text


def _readers():
    for name, document in _documents().items():
        for number, (_, pages) in enumerate(stored_readings(document, name)):
            for page in json.loads(pages):
                yield f"{name} {number} {page['number']}", [page["text"], digest(page)[:12]]


def _normaliser():
    for spec, name, locale, text in _specimens(4):
        mentions = proving.document(text, locale=locale).mentions(1)
        yield (
            f"{spec} {name}",
            [
                [text[each.start : each.end], each.basis, each.doubt]
                + [value.to_json() for value in ([each.value] if each.value else each.candidates)]
                for each in mentions
            ],
        )


def _rules():
    specs = {name: load_spec(name).asked for name in SPECS}
    for spec, name, locale, text in _specimens(3):
        found = map(stored, pointing.findings(text, specs[spec], locale=locale))
        yield f"{spec} {name}", [_shown(each) for each in found if each.status != "not_stated"]


def _proof():
    """Each line of the sample is pointed at, as each type, by what follows its label."""
    for name, document in _documents().items():
        content = Content(document.pages, document.metadata, None)
        for page in content.pages:
            for number, line in enumerate(page.text.splitlines()):
                value = line.replace("\t", ": ").rpartition(": ")[2]
                if any(map(str.isdigit, value)):
                    pointer = proving.at(line, value, page.number)
                    kinds = ("text", "date", "money", "number")
                    found = [stored(proving.finding(content, kind, pointer)) for kind in kinds]
                    yield f"{name} {page.number} {number}", list(map(_shown, found))


def _shown(finding):
    """Enough to read a difference by, and a hash of every stored byte."""
    value = json.loads(finding.value)
    return [finding.field, finding.confidence or finding.status, value, digest(*finding)[:8]]


def _requests():
    for name in built_in_specs():
        spec = load_spec(name).asked
        yield f"{name} spec", spec.version
        engine = ModelEngine("https://example.org", "model", None, 4096, None, 100_000, 3)
        for file in ("rapport-annuel-2025.pdf", "details.eml"):
            first, pages = stored_readings(_documents()[file], file)[0]
            [[request]] = settle(engine, spec.to_json(), [Job(1, file, first, pages, None, {})])
            yield f"{name} {file}", request.key
    yield "envelope", json.loads(request.envelope.params)
    yield "message", request.text


# Each part's output, and the versions that it depends on. A request's key is its own version.
PARTS = {
    "readers": (_readers, [read.VERSION]),
    "normaliser": (_normaliser, [NORMALISER]),
    "proof": (_proof, [read.VERSION, NORMALISER, prove.VERSION]),
    "rules": (_rules, [read.VERSION, NORMALISER, prove.VERSION, rules.VERSION]),
    "requests": (_requests, None),
}


def recorded(part):
    return json.loads((TESTS / f"golden/{part}.json").read_text("utf-8"))


def current(part):
    return json.loads(json.dumps(dict(PARTS[part][0]())))


def record(part):
    file, versions, now = TESTS / f"golden/{part}.json", PARTS[part][1], current(part)
    before = recorded(part) if file.exists() else {}
    changed = [name for name in now if before.get(name, now[name]) != now[name]]
    if changed and versions and versions == before["versions"]:
        sys.exit(f"{part}: the output for {changed[0]} has changed, so raise its VERSION first")
    entries = ({"versions": versions} | now).items()
    lines = (json.dumps({name: value}, ensure_ascii=False)[1:-1] for name, value in entries)
    file.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        record(name)
