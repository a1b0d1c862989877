"""The findings for fields with `ask = false`, which the rules answer under every engine."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

from sourcemark.domain.findings import BY_RULES, Confidence, Finding, doubted, weaker
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import Money
from sourcemark.extract.content import Content
from sourcemark.extract.engines.rules.engine import point
from sourcemark.extract.labels.targets import plan
from sourcemark.extract.proof.prove import prove

# The most that a column can claim by adding up to each. A total may hide the tax in each row.
_SUMS: dict[str, Confidence] = {"total": "inferred", "subtotal": "established"}


def with_unasked(content: Content, spec: Spec, findings: Sequence[Finding]) -> list[Finding]:
    """An engine's findings, and then these. None of these is `unverified`, so none fails a run."""
    spec = spec.of(spec.kind_named(findings[0].value)) if spec.sorts else spec
    if not (own := _unasked(spec)).fields:
        return list(findings)
    answer = point(content, own)
    for table in own.fields:
        if amount := _amount(table):  # a line with none is a note, or a description's second line
            rows = answer.tables[table.name]
            rows[:] = [row for row in rows if row.get(amount)]
    proved = [_never_failing(each) for each in prove(content, own, [answer])]
    concepts = {target.field.name: target.concept.name for target in plan(spec.for_engines).targets}
    sums = {
        abs(each.value.amount): ceiling
        for concept, ceiling in _SUMS.items()
        for each in findings
        if concepts.get(each.field) == concept and isinstance(each.value, Money)
    }
    weighed = (one for field in own.fields for one in _weighed(content, field, proved, sums))
    return [*findings, *weighed]


@lru_cache(16)
def _unasked(spec: Spec) -> Spec:
    return replace(spec, fields=tuple(replace(f, unasked=False) for f in spec.fields if f.unasked))


def _amount(table: Field) -> str | None:
    return next((each.name for each in reversed(table.columns) if each.type == "money"), None)


def _never_failing(one: Finding) -> Finding:
    why = f"the rules could not read it: {one.reason}"
    absent = Finding(one.field, "not_stated", one.row, reason=why, answered_by=BY_RULES)
    return absent if one.status == "unverified" else one


def _weighed(
    content: Content, field: Field, proved: list[Finding], sums: dict[Decimal, Confidence]
) -> Iterator[Finding]:
    """The field's findings. No model has seen a printed table, so only its sum speaks for it."""
    own = [each for each in proved if each.whole == field.name]
    column, tagged = f"{field.name}.{_amount(field)}", content.summary and content.summary.number
    amounts = (e.value.amount for e in own if e.field == column and isinstance(e.value, Money))
    total = abs(sum(amounts, Decimal()))
    ceiling = sums.get(total) if total else None
    for one in own:
        if not (field.columns and one.confidence and one.citation) or one.citation.page == tagged:
            yield one
        elif not ceiling:
            yield doubted(one, "its table adds up to no total, so a row may be wrong or missing")
        elif one.field == column and ceiling == "established":
            yield one
        else:
            why = one.reason or "it is read by its place in a table that adds up"
            yield replace(one, confidence=weaker(one.confidence, "inferred"), reason=why)
