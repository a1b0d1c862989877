"""A report's claims: the findings in words, or a model's sentences once code has checked them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from sourcemark.cases import conflicts, gaps
from sourcemark.cases.claims import figures
from sourcemark.cases.claims.figures import SURE, KnownFigures, WrittenFigure
from sourcemark.domain.cases import CaseDocument, CaseFinding
from sourcemark.domain.findings import CONFIDENCES
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import Date, Parsed, display
from sourcemark.exports.text import title
from sourcemark.normalize import compare
from sourcemark.normalize.typography import evened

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
    groups: dict[Any, list[CaseFinding]] = defaultdict(list)
    for source in sources:
        for finding in source.about(field.name):
            if (now := finding.current).status == "found":
                same = compare.key(field, now.value) if shared else (source.document_id, now.row)
                groups[same].append(finding)
    for cited in groups.values():
        if field.columns:
            cells = (f"{each.current.column} {display(each.current.value)}" for each in cited)
            yield _claim(f"{title(field.name)}: {', '.join(cells)}", cited)
        else:
            yield _claim(f"{title(field.name)}: {display(cited[0].current.value)}", cited)


def _of_topics(topics: list[conflicts.Topic]) -> Iterator[Claim]:
    said: set[str] = set()
    for topic in topics:
        winner = None if topic.agreed else topic.settle()[0]
        by_side: dict[int, list[conflicts.DocumentValue]] = defaultdict(list)
        for side, statement in zip(topic.sides, topic.statements, strict=True):
            if statement.findings[0].id not in said:
                by_side[side].append(statement)
        said.update(each.findings[0].id for each in topic.statements)
        period = f" ({display(topic.period)})" if topic.period is not None else ""
        for side, statements in by_side.items():
            value = display(topic.statements[side].value)
            cited = [each.findings[0] for each in statements]
            # Of documents that agree, the surest is enough.
            surest = min(_rank(finding) for finding in cited)
            claim = _claim(f"{title(topic.field.name)}{period}: {value}", cited)
            claim["confidence"] = CONFIDENCES[surest]
            if winner and any(each is winner for each in statements):
                preferred = f'sources disagree; prefer = "{topic.field.prefer}" takes this'
                claim["note"] = preferred if topic.field.prefer else "it renews the other papers"
            elif not topic.agreed:
                note = "another source is preferred" if winner else "sources disagree"
                claim |= {"confidence": "to_verify", "note": note}
            yield claim


def _rank(finding: CaseFinding) -> int:
    return CONFIDENCES.index(finding.current.confidence)


def _claim(text: str, cited: list[CaseFinding]) -> Claim:
    return {
        "text": text,
        "source_ids": list(dict.fromkeys(finding.document.source_id for finding in cited)),
        "confidence": CONFIDENCES[max(_rank(finding) for finding in cited)],
        "finding_ids": [finding.id for finding in cited],
        "decided": any(finding.decision for finding in cited),
        "by_hand": any(finding.by_hand for finding in cited),
        "note": None,
    }


def from_synthesis(
    spec: Spec, sources: Sequence[CaseDocument], written: Sequence[Claim]
) -> tuple[list[Claim], list[Claim]]:
    """A model's claims: those that hold, and those that are rejected, each with its reason."""
    found: dict[str, list[CaseFinding]] = defaultdict(list)
    for source in sources:
        if own := source.found:
            found[source.source_id] += own
    disputed = conflicts.disputed(spec, sources)
    held, rejected = [], []
    for claim in written:
        text, ids = claim["text"], claim["source_ids"]
        cited = [finding for name in ids for finding in found.get(name, ())]
        if not ids:
            rejected.append(claim | {"reason": "it cites no source"})
        elif orphans := [name for name in ids if name not in found]:
            rejected.append(claim | {"reason": f"{orphans[0]} is not a source that it was given"})
        elif stray := unsupported(text, cited, names=[*found, *spec.leaves]):
            reason = f"no finding of the sources that it cites has {', '.join(stray)}"
            rejected.append(claim | {"reason": reason})
        else:
            held.append(_weighed(claim, cited, disputed))
    return held, rejected


def _weighed(claim: Claim, cited: list[CaseFinding], disputed: list[conflicts.Topic]) -> Claim:
    """Its figures are proved but its wording is not, so it is `inferred` at best."""
    text = claim["text"]
    used = _repeated(text, cited)
    weighed = _claim(text, used or cited) | {"source_ids": claim["source_ids"]}
    if weighed["confidence"] == "established":
        weighed["confidence"] = "inferred"
    ids = {finding.id for finding in used}
    for topic in disputed:
        pairs = zip(topic.sides, topic.statements, strict=True)
        taken = {side for side, each in pairs if any(one.id in ids for one in each.findings)}
        if taken and taken != set(topic.sides):
            note = f"sources disagree about {topic.field.name}"
            weighed |= {"confidence": "to_verify", "note": note}
    return weighed


def unsupported(
    text: str, cited: list[CaseFinding], *, names: Iterable[str] = (), policy: str = ""
) -> list[str]:
    """The text's figures that no cited finding establishes, nor the policy. `names` are ids."""
    known, phrases = KnownFigures(any_reading=True), set(names)
    known.add(*_of_policy(policy))
    for finding in cited:
        source = finding.document
        published = [figures.of_value(Date(source.published))] if source.published else []
        known.add([*_stated(finding), *published])
        phrases.update(_words(finding))
    # The digits of a name or a reference are no figure, so what is cited whole is set aside.
    rest = figures.without(evened(text), filter(figures.has_figure, phrases))
    return [written for written, ceiling in known.check(_readable(rest)) if ceiling != SURE]


def _repeated(text: str, cited: list[CaseFinding]) -> list[CaseFinding]:
    """Those of the findings whose value the text gives."""
    folded, text = evened(text).casefold(), _readable(text)
    mentions = figures.in_prose(text)

    def given(finding: CaseFinding) -> bool:
        known = KnownFigures(any_reading=True)
        known.add(_stated(finding))
        by_value = any(known.ceiling(text, each) == SURE for each in mentions)
        return by_value or any(words.casefold() in folded for words in _words(finding))

    return [finding for finding in cited if given(finding)]


def _readable(text: str) -> str:
    return _FISCAL_YEAR.sub("FY ", text)


@lru_cache(4)
def _of_policy(policy: str) -> tuple[list[WrittenFigure], str]:
    text = _readable(policy)
    return [
        figures.of_value(value, text[each.start : each.end])
        for each in figures.in_prose(text)
        for value in each.readings
    ], text


def _stated(finding: CaseFinding) -> list[WrittenFigure]:
    return [figures.of_value(each) for each in finding.current.readings if isinstance(each, Parsed)]


def _words(finding: CaseFinding) -> list[str]:
    return [evened(each) for each in finding.current.readings if isinstance(each, str)]
