"""The sample that `sourcemark demo` runs on shows what the docs say it does."""

from importlib.resources import files
from pathlib import Path

import pytest

from sourcemark.extract.content import Content
from sourcemark.extract.engines.rules import point
from sourcemark.extract.proof.prove import reread
from sourcemark.extract.spec.load import load_spec
from sourcemark.ingest.read import read_bytes
from support.proving import proved

SAMPLE = Path(str(files("sourcemark.data"))) / "sample"
KYC = load_spec("kyc").asked


@pytest.fixture(scope="module")
def results():
    """Each finding, with its client and its document's content."""
    found = []
    for path in sorted(SAMPLE.glob("*/*")):
        if not path.name.endswith(".meta.json"):
            outer = read_bytes(path.read_bytes(), path.name)
            for read in (outer, *(attached.document for attached in outer.attachments)):
                assert not (read.error or read.partial or any(page.ocr for page in read.pages))
                content = Content(read.pages, read.metadata, None)
                findings = proved(content, KYC, point(content, KYC))
                found += [(path.parent.name, content, finding) for finding in findings]
    return found


def test_one_date_is_ambiguous_and_nothing_else_is_in_doubt(results):
    unsettled = [(c, f.field, f.status) for c, _, f in results if f.reason or f.candidates]
    assert unsettled == [("kestrel", "incorporation_date", "ambiguous")]


def test_every_finding_can_be_derived_again(results):
    assert all(reread(content, KYC, finding) == finding for _, content, finding in results)
