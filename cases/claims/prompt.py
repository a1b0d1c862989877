"""What a model is shown of a case: its proved findings, conflicts and gaps, each with a short id.

Paths, the case's name, checks and `prefer` stay out, so that changing one changes no request.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sourcemark.cases import conflicts, gaps
from sourcemark.domain.cases import CaseDocument, CaseFinding
from sourcemark.domain.keys import dumps, sha256
from sourcemark.domain.reports import Gap
from sourcemark.domain.spec import Spec
from sourcemark.domain.values import display
from sourcemark.extract.quotes import escape

# A quote shows what a value is. One as long as a page would show nothing more.
MAX_QUOTE_CHARACTERS = 400


@dataclass(frozen=True)
class PromptEntry:
    """One line of a case's prompt, and what citing it stands for."""

    kind: str  # finding, conflict, gap or page
    line: dict[str, Any]
    findings: list[CaseFinding]
    source_ids: list[str]


@dataclass
class CasePrompt:
    entries: dict[str, PromptEntry]

    @cached_property
    def text(self) -> str:
        lines = ["<client_data>"]
        paged = any(each.kind == "page" for each in self.entries.values())
        for kind in ("finding", "conflict", "gap", *["page"] * paged):
            own = (each.line for each in self.entries.values() if each.kind == kind)
            lines += [f"<{kind}s>", *(escape(dumps(line)) for line in own), f"</{kind}s>"]
        return "\n".join([*lines, "</client_data>"])

    @property
    def sha256(self) -> str:
        return sha256(self.text)


def of_case(spec: Spec, sources: Sequence[CaseDocument], *, short_names: bool = True) -> CasePrompt:
    """Documents go by D1, D2…, or else by their `source_id`."""
    ordered = sorted(sources, key=lambda source: (source.source_id, source.copy))
    # A second copy of a file adds nothing, unless a person decided something about it.
    first = {each.source_id: each for each in reversed(ordered)}
    ordered = [e for e in ordered if first[e.source_id] is e or e.decided]
    ids = dict.fromkeys(source.source_id for source in ordered)
    names = {each: f"D{n}" if short_names else each for n, each in enumerate(ids, 1)}
    findings = _numbered("F", [each for one in ordered for each in _findings(spec, one, names)])
    cited_as = {entry.findings[0].id: name for name, entry in findings.items()}
    disputes = [_conflict(topic, cited_as) for topic in conflicts.disputed(spec, ordered)]
    by_id = {finding.id: finding for source in ordered for finding in source.findings}
    holes = [_gap(gap, names, by_id) for gap in gaps.of_case(spec, ordered)]
    # A verdict under a spec with no fields has only the text to go by.
    read = ordered if spec.verdict and not spec.fields else []
    pages = _numbered("P", [each for one in read for each in _pages(one, names)])
    return CasePrompt(findings | _numbered("C", disputes) | _numbered("G", holes) | pages)


def _pages(source: CaseDocument, names: dict[str, str]) -> Iterator[PromptEntry]:
    for page in source.pages():
        line = {"source": names[source.source_id], "page": page.number, "text": page.text}
        yield PromptEntry("page", line, [], [source.source_id])


def _numbered(letter: str, entries: list[PromptEntry]) -> dict[str, PromptEntry]:
    numbered = {}
    for number, entry in enumerate(entries, 1):
        given = {key: value for key, value in entry.line.items() if value not in (None, [])}
        name = f"{letter}{number}"
        numbered[name] = replace(entry, line={"id": name, **given})
    return numbered


def _findings(spec: Spec, source: CaseDocument, names: dict[str, str]) -> list[PromptEntry]:
    by_field = {finding.current.field: finding for finding in source.found}
    entries = []
    for finding in source.found:
        period = by_field.get(spec.leaves[finding.current.field].period or "")
        cited = finding.current.citation
        line = {
            "source": names[source.source_id],
            "published": source.published,
            "field": finding.current.field,
            "row": finding.current.row,
            "period": display(period.current.value) if period else None,
            "value": display(finding.current.value),
            "confidence": finding.current.confidence,
            "decided": True if finding.decision else None,
            "quote": " ".join((cited.quote if cited else "").split())[:MAX_QUOTE_CHARACTERS],
        }
        findings = [each for each in (finding, period) if each]
        entries.append(PromptEntry("finding", line, findings, [source.source_id]))
    return entries


def _conflict(topic: conflicts.Topic, cited_as: dict[str, str]) -> PromptEntry:
    findings = [finding for each in topic.statements for finding in each.findings]
    periods = [each.period for each in topic.statements if each.period]
    line = {
        "field": topic.field.name,
        "period": display(topic.period) or None,
        "findings": [cited_as[finding.id] for finding in findings],
        "comparable": False if topic.incomparable else None,
    }
    source_ids = [each.source.source_id for each in topic.statements]
    return PromptEntry("conflict", line, findings + periods, source_ids)


def _gap(gap: Gap, names: dict[str, str], by_id: dict[str, CaseFinding]) -> PromptEntry:
    # With no reason: a failure's words can change from night to night while the gap does not.
    line = {
        "status": gap.status,
        "field": gap.field,
        "candidates": [display(each) for each in gap.candidates],
        "sources": [names[each] for each in gap.source_ids],
    }
    return PromptEntry("gap", line, [by_id[each] for each in gap.finding_ids], gap.source_ids)
