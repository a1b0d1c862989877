"""Running the `rules` engine on a file's bytes, through the real reader and the real proof."""

from pathlib import Path

from sourcemark.domain.values import Money, Quantity, canonical, to_json
from sourcemark.extract.content import Content
from sourcemark.extract.engines.rules import point
from sourcemark.extract.proof.prove import prove
from sourcemark.ingest.read import read_bytes


def specimens(name):
    """Each document in tests/rules/documents/NAME.txt: its heading, its facts and its text."""
    written = (Path(__file__).parents[1] / "extract/rules/documents" / f"{name}.txt").read_text(
        "utf-8"
    )
    for entry in written.split("\n=== ")[1:]:
        heading, truth, text = entry.split("\n", 2)
        expected = dict(pair.split("=") for pair in truth.split("; "))
        yield heading.split(" | "), expected, text.replace("→", "\t")


def findings(data, spec, *, name="document.txt", locale=None):
    document = read_bytes(data.encode() if isinstance(data, str) else data, name)
    assert document.error is None
    content = Content(document.pages, document.metadata, locale)
    return prove(content, spec, [point(content, spec)])


def plain(finding):
    """A value as one string, an amount without its currency; or else the status."""
    if finding.status != "found":
        return finding.status
    if isinstance(finding.value, Money | Quantity):
        return canonical(finding.value).partition(" ")[0]
    return to_json(finding.value)


def stated(data, spec, **options):
    """Each field that is anything but not stated. A field with rows gives a list."""
    result = {}
    for finding in findings(data, spec, **options):
        if finding.row is not None:
            result.setdefault(finding.field, []).append(plain(finding))
        elif finding.status != "not_stated":
            result[finding.field] = plain(finding)
    return result
