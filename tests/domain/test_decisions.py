"""What a person's decision makes of a finding."""

import pytest

from sourcemark.domain.decisions import Decision, applied
from sourcemark.domain.findings import Citation, Finding
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import Date

SPEC = Spec("test", (Field("due", "date"),))
CITED = Citation(1, 4, 14, "03/04/2026")
DOUBTED = Finding("due", "ambiguous", None, None, None, (Date("2026-03-04"),), CITED)


def decided(text, **made):
    named = dict(case="acme", kind="finding", subject="source", topic="due", by="Ann", at="now")
    decision = Decision(about={"text_sha256": "as shown"}, reason="checked", **named, **made)
    return applied(SPEC, DOUBTED, decision, text)


def test_a_rejected_finding_keeps_no_value_and_no_citation():
    assert decided("as shown", action="reject") == Finding("due", "rejected", reason="checked")


@pytest.mark.parametrize(
    ("text", "quote", "cited"),
    [
        ("as shown", "3 April", Citation(2, 0, 7, "3 April")),
        ("read again", "3 April", Citation(2, None, None, "3 April")),
        ("read again", "03/04/2026", CITED),
    ],
)
def test_a_persons_offsets_hold_only_in_the_text_that_they_saw(text, quote, cited):
    now = decided(text, action="select", value="2026-04-03", quote=quote, page=2, start=0, end=7)
    assert now == Finding("due", "found", None, "established", Date("2026-04-03"), (), cited)
