"""A report's claims: the findings in words, or a model's sentences once code has checked them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

from sourcemark.cases import conflicts, gaps, values
from sourcemark.cases.claims import figures
from sourcemark.cases.claims.figures import SURE, Evidence, WrittenFigure
from sourcemark.cases.claims.prompt import Cited
from sourcemark.domain.findings import CONFIDENCES
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import Date, Money, Number, Quantity, Value
from sourcemark.ledger.queries.cases import CaseDocument, Fact
from sourcemark.normalize.typography import fold

Claim = dict[str, Any]

_FISCAL_YEAR = re.compile(r"\bFY(?=\d{4}\b)")


def from_findings(spec: Spec, sources: Sequence[CaseDocument]) -> list[Claim]:
    """One claim for each value. Documents that agree on a fact of the case share one."""
    return [claim for field in spec.fields for claim in _of_field(spec, field, sources)]


def _of_field(spec: Spec, field: Field, sources: Sequence[CaseDocument]) -> Iterator[Claim]:
    if field.scope == "case" and not (field.many or field.columns):
        yield from _of_topics(conflicts.topics(spec, field, sources))
        return
    shared = gaps.of_the_case(spec, field) and not field.columns
    groups: dict[Any, Cited] = defaultdict(list)
    for source in sources:
        for fact in source.about(field.name):
            if fact.status == "found":
                same = values.key(field, fact.value) if shared else (source.document_id, fact.row)
                groups[same].append((source, fact))
    for cited in groups.values():
        if field.columns:
            cells = (f"{f.field.partition('.')[2]} {values.shown(f.value)}" for _, f in cited)
            yield _claim(f"{values.title(field.name)}: {', '.join(cells)}", cited)
        else:
            yield _claim(f"{values.title(field.name)}: {values.shown(cited[0][1].value)}", cited)


def _of_topics(topics: list[conflicts.Topic]) -> Iterator[Claim]:
    said: set[str] = set()
    for topic in topics:
        winner = None if topic.agreed else topic.settle()[0]
        by_side: dict[int, list[conflicts.DocumentValue]] = defaultdict(list)
        for side, statement in zip(topic.sides, topic.statements, strict=True):
            if statement.facts[0].id not in said:
                by_side[side].append(statement)
        said.update(each.facts[0].id for each in topic.statements)
        period = f" ({values.shown(topic.period)})" if topic.period is not None else ""
        for side, statements in by_side.items():
            value = values.shown(topic.statements[side].value)
            cited = [(each.source, each.facts[0]) for each in statements]
            # Of documents that agree, the surest is enough.
            surest = min(_rank(fact) for _, fact in cited)
            claim = _claim(f"{values.title(topic.field.name)}{period}: {value}", cited)
            claim["confidence"] = CONFIDENCES[surest]
            if winner and any(each is winner for each in statements):
                claim["note"] = f'sources disagree; prefer = "{topic.field.prefer}" takes this'
            elif not topic.agreed:
                note = "another source is preferred" if winner else "sources disagree"
                claim |= {"confidence": "to_verify", "note": note}
            yield claim


def _rank(fact: Fact) -> int:
    return CONFIDENCES.index(fact.confidence)


def _claim(text: str, cited: Cited) -> Claim:
    return {
        "text": text,
        "source_ids": list(dict.fromkeys(source.source_id for source, _ in cited)),
        "confidence": CONFIDENCES[max(_rank(fact) for _, fact in cited)],
        "finding_ids": [fact.id for _, fact in cited],
        "decided": any(fact.decision for _, fact in cited),
        "note": None,
    }


def from_synthesis(
    spec: Spec, sources: Sequence[CaseDocument], written: Sequence[Claim]
) -> tuple[list[Claim], list[Claim]]:
    """A model's claims: those that hold, and those that are rejected, each with its reason."""
    found: dict[str, Cited] = defaultdict(list)
    for source in sources:
        for fact in source.facts:
            if fact.status == "found":
                found[source.source_id].append((source, fact))
    disputed = conflicts.disputed(spec, sources)
    held, rejected = [], []
    for claim in written:
        text, ids = claim["text"], claim["source_ids"]
        cited = [pair for name in ids for pair in found.get(name, ())]
        if not ids:
            rejected.append(claim | {"reason": "it cites no source"})
        elif orphans := [name for name in ids if name not in found]:
            rejected.append(claim | {"reason": f"{orphans[0]} is not a source that it was given"})
        elif stray := unsupported(text, spec, cited, names=[*found, *spec.leaves]):
            reason = f"no finding of the sources that it cites has {', '.join(stray)}"
            rejected.append(claim | {"reason": reason})
        else:
            held.append(_weighed(spec, claim, cited, disputed))
    return held, rejected


def _weighed(spec: Spec, claim: Claim, cited: Cited, disputed: list[conflicts.Topic]) -> Claim:
    """Its figures are proved but its wording is not, so it is `inferred` at best."""
    text = claim["text"]
    used = _repeated(text, spec, cited)
    weighed = _claim(text, used or cited) | {"source_ids": claim["source_ids"]}
    if weighed["confidence"] == "established":
        weighed["confidence"] = "inferred"
    ids = {fact.id for _, fact in used}
    for topic in disputed:
        pairs = zip(topic.sides, topic.statements, strict=True)
        taken = {side for side, each in pairs if any(fact.id in ids for fact in each.facts)}
        if taken and taken != set(topic.sides):
            note = f"sources disagree about {topic.field.name}"
            weighed |= {"confidence": "to_verify", "note": note}
    return weighed


def unsupported(
    text: str, spec: Spec, cited: Cited, *, names: Iterable[str] = (), policy: str = ""
) -> list[str]:
    """The text's figures that no cited finding establishes, nor the policy. `names` are ids."""
    evidence, phrases = Evidence(any_reading=True), set(names)
    evidence.add(*_of_policy(policy))
    for source, fact in cited:
        published = [figures.of_value(Date(source.published))] if source.published else []
        evidence.add([*_stated(spec, fact), *published])
        phrases.update(_words(spec, fact))
    # The digits of a name or a reference are no figure, so what is cited whole is set aside.
    rest = figures.without(fold(text), filter(figures.has_figure, phrases))
    return [written for written, ceiling in evidence.check(_readable(rest)) if ceiling != SURE]


def _repeated(text: str, spec: Spec, cited: Cited) -> Cited:
    """Those of the findings whose value the text gives."""
    folded, text = fold(text).casefold(), _readable(text)
    mentions = figures.in_prose(text)

    def given(fact: Fact) -> bool:
        evidence = Evidence(any_reading=True)
        evidence.add(_stated(spec, fact))
        by_value = any(evidence.ceiling(text, each) == SURE for each in mentions)
        return by_value or any(words.casefold() in folded for words in _words(spec, fact))

    return [(source, fact) for source, fact in cited if given(fact)]


def _readable(text: str) -> str:
    return _FISCAL_YEAR.sub("FY ", text)


@lru_cache(4)
def _of_policy(policy: str) -> tuple[list[WrittenFigure], str]:
    text = _readable(policy)
    return [
        figures.of_value(value, text[each.start : each.end])
        for each in figures.in_prose(text)
        for value in ([each.value] if each.value else each.candidates)
    ], text


def _stated(spec: Spec, fact: Fact) -> list[WrittenFigure]:
    kind = spec.leaves[fact.field].type if fact.field in spec.leaves else "table"
    typed = (_typed(kind, each) for each in (fact.value, *fact.candidates) if each)
    return [figures.of_value(value) for value in typed if value]


def _words(spec: Spec, fact: Fact) -> list[str]:
    worded = fact.field in spec.leaves and spec.leaves[fact.field].type in ("text", "choice")
    return [fold(each) for each in (fact.value, *fact.candidates) if each and worded]


def _typed(kind: str, value: Any) -> Value | None:
    match kind:
        case "date":
            return Date(value)
        case "money":
            return Money(Decimal(value["amount"]), value["currency"])
        case "quantity":
            return Quantity(Decimal(value["magnitude"]), value["unit"])
        case "number":
            return Number(Decimal(value))
    return None
