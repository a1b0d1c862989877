"""Where a case's documents disagree about a field, and whether the spec's `prefer` settles it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any, NamedTuple

from sourcemark.cases.matching.duplicates import Matches, match, side_of
from sourcemark.cases.matching.holders import unrenewed
from sourcemark.domain.cases import CaseDocument, CaseFinding, by_row
from sourcemark.domain.flags import Conflict, ConflictSide
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import Date, Value, display, measured
from sourcemark.extract.kinds.papers import is_of_identity_paper
from sourcemark.normalize import compare, names, parse_date

SETTLED = ("found", "not_stated")


class DocumentValue(NamedTuple):
    """What one document says of a field: a value, or the whole of a list or table."""

    source: CaseDocument
    value: Any
    findings: list[CaseFinding]
    period: CaseFinding | None


@dataclass(frozen=True)
class Topic:
    """The statements that should agree: those of one field for one period."""

    field: Field
    period: Value | None
    statements: list[DocumentValue]
    sides: list[int]  # for each statement, the place of the most exact one that agrees with it

    @property
    def agreed(self) -> bool:
        return len(set(self.sides)) == 1

    @property
    def incomparable(self) -> list[str]:
        """The currencies or units, if there are several."""
        measures = compare.measures([each.value for each in self.statements])
        return measures if len(measures) > 1 else []

    def settle(self) -> tuple[DocumentValue | None, str]:
        """Of statements that disagree, the one that `prefer` picks, if any, and the reason."""
        rule = self.field.prefer
        if measures := self.incomparable:
            return None, f"the values are in {' and '.join(measures)}, so they are not comparable"
        if self.period is None and any(each.period for each in self.statements):
            return None, f"a source gives no {self.field.period}, and its value fits no other's"
        if is_of_identity_paper(self.field):
            latest, *others = unrenewed([each.findings[0] for each in self.statements])
            if not others:
                renewal = next(each for each in self.statements if each.findings[0] is latest)
                return renewal, "the papers are one person's, and the latest renews the others"
            return None, "the papers may be different people's, so none stands for another"
        if rule is None:
            return None, "the spec has no rule to settle it"
        spans = _spans([each.source.published for each in self.statements])
        if spans is None:
            return None, f'prefer = "{rule}" settles nothing, because a source has no date'
        # The best is sure to be at least this good, so any that could be as good ties with it.
        places = range(len(spans))
        if rule == "latest":
            best = max(places, key=lambda place: spans[place][0])
            level = [place for place in places if spans[place][1] >= spans[best][0]]
        else:
            best = min(places, key=lambda place: spans[place][1])
            level = [place for place in places if spans[place][0] <= spans[best][1]]
        if len({self.sides[place] for place in level}) > 1:
            return None, f'prefer = "{rule}" settles nothing, because the sources\' dates tie'
        winner = self.statements[best]
        return winner, f'prefer = "{rule}" takes the source of {winner.source.published}'


def of_case(
    spec: Spec, sources: Sequence[CaseDocument], matches: Matches | None = None
) -> list[Conflict]:
    """A case's conflicts, in the order of the spec's fields; then those of a shared number."""
    return [*map(_conflict, disputed(spec, sources)), *(matches or match(spec, sources)).conflicts]


def disputed(spec: Spec, sources: Sequence[CaseDocument]) -> list[Topic]:
    compared = (field for field in spec.fields if field.scope == "case")
    every = (topic for field in compared for topic in topics(spec, field, sources))
    return [topic for topic in every if not topic.agreed]


def topics(spec: Spec, field: Field, sources: Sequence[CaseDocument]) -> list[Topic]:
    """What the documents say of a field, by period, earliest first."""
    said = [each for source in sources if (each := _statement(field, source))]
    dated = [each for each in said if each.period]
    if not (field.period and dated):
        return [_topic(field, None, said)] if said else []
    by_period = _by_period(spec.leaves[field.period], dated)
    found = [_topic(field, period, group) for period, group in by_period]
    # A value with no period may be any period's, so it must agree with one of them.
    sides = compare.sides(field, [each.value for each in said])
    known = {side for side, each in zip(sides, said, strict=True) if each.period}
    if strays := [each for side, each in zip(sides, said, strict=True) if side not in known]:
        found.append(_topic(field, None, strays + dated))
    return found


def _topic(field: Field, period: Any, statements: list[DocumentValue]) -> Topic:
    stated = [each.value for each in statements]
    alike = stated.count(stated[0]) == len(stated)
    sides = [0] * len(stated) if alike else compare.sides(field, stated)
    return Topic(field, period, statements, sides)


def _statement(field: Field, source: CaseDocument) -> DocumentValue | None:
    findings = source.about(field.name)
    found = [finding for finding in findings if finding.current.status == "found"]
    # A list with a hole in it would differ from every other; it is a gap and no conflict.
    if not found or any(each.current.status not in (*SETTLED, "rejected") for each in findings):
        return None
    periods = source.about(field.period) if field.period else []
    period = next((finding for finding in periods if finding.current.status == "found"), None)
    if field.columns:
        rows = [{name: f.current.value for name, f in r.items()} for r in by_row(found).values()]
        return DocumentValue(source, rows, found, period)
    value = [finding.current.value for finding in found] if field.many else found[0].current.value
    return DocumentValue(source, value, found, period)


def _by_period(field: Field, dated: list[DocumentValue]) -> list[tuple[Any, list[DocumentValue]]]:
    """A year and a day or month in it, on which it may end, are taken for one period."""
    periods: list[Any] = [each.period.current.value for each in dated if each.period]
    if field.type == "text":  # as words, FY2025 and 2025 would never be compared
        with suppress(ValueError):
            periods = [parse_date(each) for each in periods]
            field = replace(field, type="date")
    if field.type == "date":
        stated = {each.iso for each in periods}
        periods = [Date(_widest(each.iso, stated)) for each in periods]
    groups: dict[Any, tuple[Any, list[DocumentValue]]] = {}
    for period, statement in zip(periods, dated, strict=True):
        groups.setdefault(compare.key(field, period), (period, []))[1].append(statement)
    if field.type == "number":
        return sorted(groups.values(), key=lambda group: measured(group[0]))
    if field.type == "date":
        return sorted(groups.values(), key=lambda group: _by_end(group[0].iso))
    return sorted(groups.values(), key=lambda group: display(group[0]))


def _by_end(period: str) -> tuple[date, int]:
    """Of two periods that end together, the longer comes last."""
    return compare.days(period)[1], -len(period)


def _widest(period: str, stated: set[str]) -> str:
    if any(letter in period for letter in "HQW"):
        return period
    period = period[2:] if period.startswith("FY") and period[2:] in stated else period
    return next((each for each in compare.wider(period) if each in stated), period)


def _spans(published: list[str | None]) -> list[tuple[Any, Any]] | None:
    """The earliest and latest that each date could be. Times count only if all have a zone."""
    dates = [each or "" for each in published]
    try:
        if all("T" in each for each in dates):
            moments = [datetime.fromisoformat(each) for each in dates]
            if all(moment.tzinfo for moment in moments):
                return [(moment, moment) for moment in moments]
        return [compare.days(each) for each in dates]
    except ValueError:
        return None


def _conflict(topic: Topic) -> Conflict:
    winner, reason = topic.settle()
    sides = [topic.statements[side].value for side in dict.fromkeys(topic.sides)]
    texts = topic.field.type == "text" and len(sides) == 2 and isinstance(sides[0], str)
    near = names.nearly(*sides) if texts else None
    return Conflict(
        case=topic.statements[0].source.case,
        topic=topic.field.name,
        period=topic.period,
        status="settled" if winner else "not_comparable" if topic.incomparable else "open",
        values=[_side(each) for each in topic.statements],
        preferred=winner.source.source_id if winner else None,
        rule=(topic.field.prefer or "renewal") if winner else None,
        reason=f"a near match: {near}; {reason}" if near else reason,
        near_match=bool(near),
    )


def _side(said: DocumentValue) -> ConflictSide:
    period = said.period.current.value if said.period else None
    return side_of(said.value, said.findings, said.findings[0].current.citation, period)
