"""Lines of a table that a model's reply left out, so that a part is never taken for the whole."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sourcemark.domain.findings import Answer, Citation, Finding, doubted
from sourcemark.domain.spec import Field, Spec
from sourcemark.extract.content import Content
from sourcemark.extract.proof.objections import table_scope
from sourcemark.extract.proof.objections.row_forms import text_of
from sourcemark.extract.proof.objections.table_lines import TableLines
from sourcemark.extract.proof.places import Place

_BESIDE = "a row next to it in the document was left out"


def with_gaps(
    content: Content, spec: Spec, table: Field, answers: Sequence[Answer], findings: list[Finding]
) -> list[Finding]:
    """A document's findings, and an `unverified` one with no row if lines of the table are left."""
    answers = [answer for answer in answers if table.name in answer.tables]
    cells = (cell for a in answers for row in a.tables[table.name] for cell in row.values())
    pointed = any(pointer.start is None for cell in cells for pointer in cell)
    own = [each for each in findings if each.whole == table.name]
    rest = [each.status for each in own if each.row is None]
    if not (pointed or any(a.spans for a in answers)) or set(rest) - {"not_stated"}:
        return findings
    if not pointed and not table_scope.is_expected(content, spec, table):
        return findings
    lines = TableLines(content, table, findings)
    asked = {at: one for at in lines.left_out() if (one := _asked(answers, lines.places[at]))}
    given = sorted(lines.rows)
    after = {bisect_right(given, at) for at in asked}
    beside = {lines.rows[at] for each in after for at in given[max(each - 1, 0) : each + 1]}
    # Such a row may have taken some of its cells from the one left out.
    beside &= {row for row, n in Counter(e.row for e in own if e.citation).items() if n > 1}
    findings = [
        doubted(each, _BESIDE)
        if each.whole == table.name and each.row in beside and each.status == "found"
        else each
        for each in findings
    ]
    if not asked or table_scope.wants_only_some(table):
        return findings
    sure = sorted(at for at in asked if not lines.may_be_unwanted(at))
    # A row that has no place, as when its quotes are wrong, may be meant for one of the lines.
    if len(sure) <= len({each.row for each in own} - {None}) - lines.placed:
        return findings
    place, answer = lines.places[sure[0]], asked[sure[0]]
    count = "1 row, on" if len(sure) == 1 else f"{len(sure)} rows, the first on"
    gap = Finding(
        table.name,
        "unverified",
        citation=Citation(*place, text_of(content, place)),
        reason=f"the reply seems to leave out {count} page {place.page}",
    )
    end = 1 + max(at for at, each in enumerate(findings) if each.whole == table.name)
    gap = replace(gap, answered_by=answer.answered_by, custom_id=answer.custom_id)
    return [*findings[: end - len(rest)], gap, *findings[end:]]


def _asked(answers: Sequence[Answer], line: Place) -> Answer | None:
    """The answer to the part of the document that holds the line."""
    for answer in answers:
        spans = answer.spans or (line,)
        if any(page == line.page and start <= line.start < end for page, start, end in spans):
            return answer
    return None
