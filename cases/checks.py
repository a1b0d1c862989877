"""A spec's checks over a document or a case: pass, fail or unknown, with the findings used."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import reduce
from itertools import islice, product
from typing import Any

from sourcemark.cases import conflicts
from sourcemark.cases.matching.duplicates import Copies, Matches, match
from sourcemark.cases.matching.holders import unrenewed
from sourcemark.cases.matching.tables import CaseTables
from sourcemark.domain.cases import CaseDocument, CaseFinding, unsorted
from sourcemark.domain.findings import CONFIDENCES
from sourcemark.domain.flags import CheckedFinding, CheckResult
from sourcemark.domain.spec import KIND, Check, Field, Spec
from sourcemark.domain.values import Value, canonical, display, measured, to_json
from sourcemark.extract.kinds.papers import is_of_identity_paper
from sourcemark.extract.spec.expressions import Expression, compile_check
from sourcemark.extract.spec.queries import compile_query, reads_tables, tables_of
from sourcemark.extract.spec.sql_writer import PLACES, TODAY, Input
from sourcemark.normalize import compare
from sourcemark.normalize.passage import ARITHMETIC

_SMALLEST = Decimal(1).scaleb(-PLACES)
_DOUBTS = {"failed": "failed to be extracted", "rejected": "was rejected by a person"}


@dataclass(slots=True)
class _Inputs:
    """All that one check found in one document or case."""

    # For each input, its value; or a month's or year's first and last day; or None.
    cells: list[tuple[Any, ...]] = field(default_factory=list)
    used: list[CaseFinding] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)  # fields that are not stated
    doubts: list[str] = field(default_factory=list)  # why others have no value
    notes: list[str] = field(default_factory=list)
    currencies: set[str] = field(default_factory=set)
    periods: set[str] = field(default_factory=set)
    # The documents that state a value, whether or not it was the one taken, by `source_id`.
    speaking: dict[str, CaseDocument] = field(default_factory=dict)
    combined: bool = False  # none of them states all the values taken, or one is overruled
    papers: str | None = None  # "sure" or "doubted", if a cell has the dates of several papers


@dataclass(frozen=True, slots=True)
class CheckEvaluation:
    """A check's outcome, with the documents and findings themselves."""

    check: Check
    sources: Sequence[CaseDocument]
    outcome: str
    reason: str | None
    used: list[CaseFinding]

    def result(self) -> CheckResult:
        document = self.sources[0] if self.check.scope == "document" else None
        used = {finding.id: finding for finding in self.used}.values()
        confidences = [finding.current.confidence for finding in used if finding.current.confidence]
        weakest = max(confidences, key=CONFIDENCES.index, default=None)
        return CheckResult(
            case=self.sources[0].case,
            id=self.check.id,
            message=self.check.message,
            expression=self.check.expression,
            scope=self.check.scope,
            document=document.path if document else None,
            source_id=document.source_id if document else None,
            outcome=self.outcome,
            confidence=None if self.outcome == "unknown" else weakest,
            reason=self.reason,
            findings=[*map(_checked, used)],
        )


def _checked(finding: CaseFinding) -> CheckedFinding:
    now = finding.current
    return CheckedFinding(
        id=finding.id,
        field=now.field,
        status=now.status,
        value=now.value,
        quote=now.citation.quote if now.citation else None,
        page=now.citation.page if now.citation else None,
        source_id=finding.document.source_id,
        document=finding.document.path,
        decided=finding.decision is not None,
        by_hand=finding.by_hand,
    )


def of_case(spec: Spec, sources: Sequence[CaseDocument], today: date) -> list[CheckResult]:
    return [e.result() for check in spec.checks for e in evaluate(spec, check, [sources], today)]


def fields_read(spec: Spec, check: Check) -> set[str]:
    """Among them "" stands for the run's date."""
    if not reads_tables(check.expression, spec):
        return {each.field.partition(".")[0] for each in compile_check(check, spec).inputs}
    query, tables = compile_query(check.expression, spec), tables_of(spec)
    read = [tables[name].columns[column] for name, own in query.used.items() for column in own]
    read += (tables[name].listed for name in query.used)
    dated = [""] * (f":{TODAY}" in query.sql)
    return {KIND, *dated, *(each.name.partition(".")[0] for each in read if each)}


def evaluate(
    spec: Spec,
    check: Check,
    cases: Sequence[Sequence[CaseDocument]],
    today: date,
    matches: Sequence[Matches] = (),
) -> Iterator[CheckEvaluation]:
    """One check over each of these cases, or over each of their documents, in one frame."""
    if reads_tables(check.expression, spec):
        query = compile_query(check.expression, spec)
        for case, found in zip(cases, matches or [match(spec, own) for own in cases], strict=True):
            yield CheckEvaluation(
                check, case, *CaseTables(spec, query, found.distinct).judge(today)
            )
        return
    expression = compile_check(check, spec)
    subjects = cases if check.scope == "case" else [[each] for case in cases for each in case]
    gathered = [_gather(spec, expression, subject, today) for subject in subjects]
    rows = [list(product(*each.cells)) for each in gathered]
    results = iter(expression.evaluate([row for own in rows for row in own]))
    for subject, inputs, own in zip(subjects, gathered, rows, strict=True):
        outcome, reason = _judge(expression, inputs, set(islice(results, len(own))))
        if outcome == "pass" and (name := _parted_by(spec, inputs)):
            outcome = "unknown"
            reason = f"its documents disagree about {name}, so they may be about different parties"
        yield CheckEvaluation(check, subject, outcome, reason, inputs.used)


def _parted_by(spec: Spec, inputs: _Inputs) -> str | None:
    """A name or number on which the documents differ, if the check set their values together."""
    if not inputs.combined:
        return None
    sources = list(inputs.speaking.values())
    texts = (each for each in spec.fields if (each.type, each.scope) == ("text", "case"))
    naming = (each for each in texts if not (each.many or each.prefer or each.period))
    topics = (topic for each in naming for topic in conflicts.topics(spec, each, sources))
    return next((topic.field.name for topic in topics if not topic.agreed), None)


def _judge(expression: Expression, inputs: _Inputs, results: set[Any]) -> tuple[str, str | None]:
    if len(inputs.currencies) > 1:
        return "unknown", f"amounts in {' and '.join(sorted(inputs.currencies))} are not comparable"
    if len(inputs.periods) > 1:
        return "unknown", f"its values are for {' and '.join(sorted(inputs.periods))}"
    if inputs.papers and len(results) > 1:
        if inputs.papers == "sure" and False in results and not (inputs.absent or inputs.doubts):
            return "fail", "it must hold for every identity paper, and fails for one"
        return "unknown", "it does not hold for every date that may be an identity paper's"
    vague = any(len(cell) > 1 for cell in inputs.cells)
    if len(results) > 1 or (vague and inputs.papers != "sure" and expression.equates_dates):
        return "unknown", "a date names no day, and the outcome depends on which it is"
    lacking = [*(f"{name} is not stated" for name in inputs.absent), *inputs.doubts]
    reason = "; ".join(dict.fromkeys(lacking + inputs.notes)) or None
    # False whatever a missing value is; or because the check forbids that it be not stated.
    unsure = (lacking and expression.hides_absence) or (inputs.doubts and expression.tests_absence)
    if results == {False} and not unsure:
        return "fail", reason
    if lacking:
        return "unknown", reason
    if results == {None}:
        return "unknown", "it divides by zero, or a figure is too large"
    return "pass", reason


def _gather(
    spec: Spec, expression: Expression, sources: Sequence[CaseDocument], today: date
) -> _Inputs:
    inputs = _Inputs()
    for wanted in expression.inputs:
        if not wanted.field:
            inputs.cells.append((today,))
            continue
        leaf = spec.leaves[wanted.field]
        if not wanted.aggregate and (days := _of_papers(leaf, sources, inputs)):
            inputs.cells.append(days)
            continue
        stated = _stated(spec, leaf, wanted, sources, inputs)
        if leaf.type == "money" and not (wanted.currency or _counts(wanted)):
            inputs.currencies.update(filter(None, (value.currency for value in stated)))
        inputs.cells.append(_cell(leaf, wanted, stated, inputs) if stated else (None,))
    names = {wanted.field for wanted in expression.inputs if wanted.field and not wanted.aggregate}
    if len(sources) > 1:
        said = [each for source in sources for each in source.found if each.current.field in names]
        inputs.speaking = {each.document.source_id: each.document for each in said}
        stating = Counter(each.document for each in said)
        taken = {finding.id for finding in inputs.used}
        overruled = any(each.id not in taken for each in said)
        inputs.combined = overruled or len(names) not in stating.values()
    return inputs


def _of_papers(leaf: Field, sources: Sequence[CaseDocument], inputs: _Inputs) -> tuple[date, ...]:
    """Every date of a case's identity papers: none speaks for another, unless it renews it."""
    if len(sources) == 1 or not is_of_identity_paper(leaf):
        return ()
    findings = [finding for source in sources for finding in source.about(leaf.name)]
    statuses = {finding.current.status for finding in findings} - {"not_stated", "rejected"}
    if statuses - {"ambiguous"} != {"found"}:
        return ()
    dated = unrenewed([finding for finding in findings if finding.current.status in statuses])
    spans = {_days(each) for finding in dated for each in finding.current.readings}
    inputs.used += dated
    sure = "ambiguous" not in statuses and all(first == last for first, last in spans)
    inputs.papers = "sure" if sure and inputs.papers != "doubted" else "doubted"
    return tuple(sorted({day for span in spans for day in span}))


def _stated(
    spec: Spec, leaf: Field, wanted: Input, sources: Sequence[CaseDocument], inputs: _Inputs
) -> list[Any]:
    """The field's one value, or all its values for an aggregate; none if there is any doubt."""
    once: Sequence[CaseDocument | Copies] = sources
    if wanted.aggregate and len(sources) > 1:  # a document that is there twice counts once
        once = distinct = match(spec, sources).distinct
        inputs.doubts += (
            f"{e.first.path} is in a conflict about {e.disputed}" for e in distinct if e.disputed
        )
    findings = [finding for source in once for finding in source.about(leaf.name)]
    if spec.kinds:
        inputs.doubts += unsorted([each for each in sources if not each.about(leaf.name)])
    found = [finding for finding in findings if finding.current.status == "found"]
    # Another document can stand in for a value that a person rejected, but a sum would lack it.
    passable = (*conflicts.SETTLED, *(["rejected"] if found and not wanted.aggregate else []))
    if doubted := [finding for finding in findings if finding.current.status not in passable]:
        status = doubted[0].current.status
        where = f" in {doubted[0].document.path}" if len(sources) > 1 else ""
        inputs.doubts.append(f"{leaf.name} {_DOUBTS.get(status, f'is {status}')}{where}")
        inputs.used += found + doubted
        return []
    if not found:
        inputs.absent.append(leaf.name)
        inputs.used += findings if len(sources) == 1 else []
        return []
    if wanted.aggregate or (len(found) == 1 and not leaf.period):
        inputs.used += found
        return [finding.current.value for finding in found]
    return _agreed(spec, leaf, sources, inputs)


def _agreed(spec: Spec, leaf: Field, sources: Sequence[CaseDocument], inputs: _Inputs) -> list[Any]:
    """The value on which the documents agree, or that `prefer` picks, for the latest period."""
    *earlier, topic = conflicts.topics(spec, leaf, sources)
    chosen, statements = topic.statements[topic.sides[0]], topic.statements
    if not topic.agreed:
        winner, why = topic.settle()
        if winner is None:
            inputs.doubts.append(f"the documents disagree about {leaf.name}")
            inputs.used += [each.findings[0] for each in statements]
            return []
        chosen, statements = winner, [winner]
        inputs.notes.append(f"for {leaf.name}, {why}")
    inputs.used += [each.findings[0] for each in statements]
    if topic.period is not None:
        inputs.periods.add(display(topic.period))
    if earlier and leaf.period and spec.leaves[leaf.period].type not in ("date", "number"):
        inputs.doubts.append(f"{leaf.name} is given for several periods, which have no order")
        return []
    if earlier:
        inputs.notes.append(f"{leaf.name} is that of {display(topic.period)}, the latest")
    return [chosen.value]


def _counts(wanted: Input) -> bool:
    return wanted.aggregate in ("count", "distinct")


def _cell(leaf: Field, wanted: Input, stated: list[Any], inputs: _Inputs) -> tuple[Any, ...]:
    if wanted.currency:
        stated = [value.currency for value in stated]
        if None in stated:
            inputs.absent.append(f"the currency of {leaf.name}")
            return (None,)
    if _counts(wanted):
        keys = stated if wanted.currency else [compare.key(leaf, value) for value in stated]
        return (Decimal(len(set(keys) if wanted.aggregate == "distinct" else keys)),)
    if wanted.kind == "date":
        pick = max if wanted.aggregate == "max" else min
        return tuple(dict.fromkeys(map(pick, zip(*map(_days, stated), strict=True))))
    if wanted.kind != "number":
        return (to_json(stated[0]),)
    figures = [measured(value)[0] for value in stated]
    with suppress(ArithmeticError):
        return (_aggregate(wanted.aggregate, figures).quantize(_SMALLEST, context=ARITHMETIC),)
    inputs.doubts.append(f"{leaf.name} is too large")
    return (None,)


def _days(value: Value) -> tuple[date, date]:
    return compare.days(canonical(value))


def _aggregate(how: str | None, figures: list[Decimal]) -> Decimal:
    if how in ("sum", "avg"):
        total = reduce(ARITHMETIC.add, figures, Decimal(0))
        return ARITHMETIC.divide(total, len(figures)) if how == "avg" else total
    return max(figures) if how == "max" else min(figures)
