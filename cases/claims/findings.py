"""A report's claims: the findings in words, or a model's sentences once code has checked them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sourcemark.cases import conflicts, gaps, values
from sourcemark.cases.claims.grounding import repeated, unsupported
from sourcemark.cases.claims.prompt import Cited
from sourcemark.domain.findings import CONFIDENCES
from sourcemark.domain.spec import Field, Spec
from sourcemark.ledger.queries.cases import CaseDocument, Fact

Claim = dict[str, Any]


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
        elif figures := unsupported(text, spec, cited, names=[*found, *spec.leaves]):
            reason = f"no finding of the sources that it cites has {', '.join(figures)}"
            rejected.append(claim | {"reason": reason})
        else:
            held.append(_weighed(spec, claim, cited, disputed))
    return held, rejected


def _weighed(spec: Spec, claim: Claim, cited: Cited, disputed: list[conflicts.Topic]) -> Claim:
    """Its figures are proved but its wording is not, so it is `inferred` at best."""
    text = claim["text"]
    used = repeated(text, spec, cited)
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
