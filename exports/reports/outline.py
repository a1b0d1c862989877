"""A report as headings, sentences and tables, before it is Markdown, HTML or a terminal's text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sourcemark.domain.decisions import BY_HAND, Decision
from sourcemark.domain.flags import CheckResult, Conflict
from sourcemark.domain.keys import Json
from sourcemark.domain.reports import CaseReport, ReportHeading, RunReport
from sourcemark.domain.values import display
from sourcemark.exports.reports.accounts import PAYABLES, account_lines, quoted
from sourcemark.exports.text import few, tallied, title


class Badge(NamedTuple):
    """A status, such as `fail` or `to_verify`."""

    name: str

    def __str__(self) -> str:
        return self.name.replace("_", " ")


class FindingLink(NamedTuple):
    """A document's name, leading to the row of one of its findings."""

    text: str
    anchor: str


OutlineCell = str | Badge | list[FindingLink]
_Rows = list[Sequence[OutlineCell]]


@dataclass(frozen=True)
class OutlineTable:
    headings: Sequence[str]
    rows: _Rows
    anchors: Sequence[str] = ()  # one for each row, or none


_Blocks = Sequence[str | OutlineTable]


@dataclass(frozen=True)
class OutlineSection:
    heading: str
    blocks: _Blocks
    appendix: bool = False  # what the rest refers to, too wide for a terminal
    is_title: bool = False  # it opens a case, in a report of several


def as_text(cell: OutlineCell) -> str:
    return "; ".join(link.text for link in cell) if isinstance(cell, list) else str(cell)


def of_case(report: CaseReport) -> list[OutlineSection]:
    """The first section is the title's."""
    page = _CaseOutline(report)
    sections = [
        OutlineSection(f"Case {report.case}", [_run(report.heading), page.coverage()]),
        OutlineSection("Verdict", page.verdict()),
        *page.payables(),
        OutlineSection("Conflicts", page.conflicts()),
        OutlineSection("Checks", page.checks()),
        OutlineSection("Duplicates", page.duplicates()),
        OutlineSection("Claims", page.claims()),
        OutlineSection("Rejected claims", page.rejected()),
        OutlineSection("Gaps", page.gaps()),
        OutlineSection("Findings", page.findings(), appendix=True),
        OutlineSection("Documents", page.documents(), appendix=True),
    ]
    return [section for section in sections if section.blocks]


def of_run(report: RunReport) -> list[OutlineSection]:
    counts, opening, sections = report.counts, [_run(report.heading)], []
    if verdicts := counts.get("verdicts"):
        lead = _sentence(verdicts["reason"] or tallied(verdict_counts(verdicts)))
        sections.append(OutlineSection("Verdicts", [lead, *verdicts_table(report.verdicts)]))
    tables = {"conflicts": conflicts_table(report.conflicts), "checks": checks_table(report.checks)}
    for key, table in tables.items():
        if key in counts or table:
            lead = _sentence(tallied(counts[key])) if key in counts else "Those known so far."
            sections.append(OutlineSection(key.title(), [lead, *table]))
    lacking: _Rows = [[case, gap.reason] for case, gap in report.missing_documents or ()]
    if lacking:
        sections.append(OutlineSection("Missing documents", _table(("Case", "Why"), lacking)))
    if report.pending or (report.heading.status in ("waiting", "paused") and not counts):
        opening.append(
            "Conflicts and checks are not all drawn up until its documents are done. "
            "A case's own report has that case's as they stand."
        )
    elif not (counts or lacking):
        opening.append('Its spec has no field with scope = "case", no checks and no verdict.')
    return [OutlineSection("All cases", opening), *sections]


def verdict_counts(verdicts: Json) -> dict[str, int]:
    return {**verdicts["given"], "without one": verdicts["failed"], "pending": verdicts["pending"]}


def conflicts_table(conflicts: Sequence[Conflict]) -> list[OutlineTable]:
    rows: _Rows = []
    for each in conflicts:
        stated = list(dict.fromkeys(display(value.value) for value in each.values))
        standing: list[OutlineCell] = [Badge(each.status), _decided(each.decision)]
        rows.append([each.case, _topic(each), few(stated, " or "), *standing])
    return _table(("Case", "Conflict", "Values", "Standing", "Decision"), rows)


def checks_table(checks: Sequence[CheckResult]) -> list[OutlineTable]:
    rows: _Rows = [
        [each.document or each.case, each.message, _why(each), Badge(each.outcome)]
        for each in checks
    ]
    return _table(("Case or document", "Check", "Why", "Outcome"), rows)


def verdicts_table(verdicts: Sequence[Json]) -> list[OutlineTable]:
    rows: _Rows = []
    for each in verdicts:
        why = each["reason"] or " ".join(reason["text"] for reason in each["reasons"])
        rows.append([each["case"], each["verdict"] or Badge("failed"), why])
    return _table(("Case", "Verdict", "Why"), rows)


def _table(headings: Sequence[str], rows: _Rows, anchors: Sequence[str] = ()) -> list[OutlineTable]:
    """A table less its empty columns, or nothing if it has no rows."""
    kept = [place for place in range(len(headings)) if any(row[place] for row in rows)]
    cells: _Rows = [[row[place] for place in kept] for row in rows]
    return [OutlineTable([headings[place] for place in kept], cells, anchors)] if rows else []


def _run(report: ReportHeading) -> str:
    return (
        f"Run {report.run}, revision {report.revision}, of {report.date}, "
        f"under the spec {report.spec}: {report.status}."
    )


def _sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."


def _topic(conflict: Conflict) -> str:
    period = f" ({display(conflict.period)})" if conflict.period is not None else ""
    which = f" of {conflict.number}" if conflict.number else period
    return title(conflict.topic) + which


def _why(check: CheckResult) -> str:
    found = (each for each in check.findings if each.status == "found")
    used: dict[str, dict[str, None]] = defaultdict(dict)
    for each in found:
        used[each.field][display(each.value)] = None
    notes = [check.reason, *(f"{name}: {few([*own], ' / ')}" for name, own in used.items())]
    notes.append(_decided(check.decision))
    by_hand = any(each.by_hand for each in check.findings)
    notes.append(_uses(by_hand, any(each.decided for each in check.findings)))
    if check.confidence == "to_verify":
        notes.append("a value is still to verify")
    return "; ".join(filter(None, notes))


def _author(written: Json) -> str:
    """With the endpoint, so that a rehearsal's answer is not taken for Claude's."""
    return f"{written['model']} at {written['endpoint']} ({written['custom_id']})"


def _decided(decision: Decision | None) -> str:
    if decision is None:
        return ""
    done = {"accept": "accepted", "pick": "picked", "select": "selected", "reject": "rejected"}
    done["enter"] = BY_HAND
    why = f": {decision.reason}" if decision.reason else ""
    second = f" (approved by {decision.approval['by']})" if decision.approval else ""
    return f"{done[decision.action]} by {decision.by} on {decision.at[:10]}{second}{why}"


def _uses(by_hand: bool, decided: bool) -> str:
    return f"it uses a value {BY_HAND}" if by_hand else "it uses a person's decision" * decided


class _CaseOutline:
    def __init__(self, report: CaseReport) -> None:
        self._report = report
        self._findings = {each.id: each for each in report.findings}
        self._paths = {each.source_id: each.path for each in report.sources[::-1]}

    def _name(self, path: str) -> str:
        return path.removeprefix(f"{self._report.case}/")

    def _links(self, source_ids: Iterable[str], finding_ids: Iterable[str]) -> list[FindingLink]:
        """One for each document: to the first finding cited from it, or else to the document."""
        anchors = {source_id: source_id for source_id in source_ids}
        for finding in filter(None, map(self._findings.get, finding_ids)):
            source_id = finding.document.source_id
            if anchors.get(source_id, source_id) == source_id:
                anchors[source_id] = finding.id
        return [
            FindingLink(self._name(self._paths.get(each, each)), to) for each, to in anchors.items()
        ]

    def coverage(self) -> str:
        documents, fields = (self._report.coverage[key] for key in ("documents", "fields"))
        states = tallied({name: n for name, n in documents.items() if name != "total"})
        return (
            f"Documents: {states}. Fields with a value: {fields['found']:,} of {fields['total']:,}."
        )

    def verdict(self) -> _Blocks:
        verdict = self._report.verdict
        if verdict is None:
            return []
        if verdict["verdict"] is None:
            rerun = f" ({verdict['custom_id']})" if verdict.get("custom_id") else ""
            return [f"There is no verdict: {verdict['reason']}{rerun}."]
        rows: _Rows = [
            [each["text"], self._links(each["source_ids"], each["finding_ids"])]
            for each in verdict["reasons"]
        ]
        answer: _Rows = [[verdict["question"], Badge(verdict["verdict"])]]
        return [
            *([f"This verdict is out of date: {verdict['reason']}."] if verdict["reason"] else []),
            *_table(("Question", "Verdict"), answer),
            *_table(("Reason", "Sources"), rows),
            f"Judged by {_author(verdict)}. Code has checked the "
            "citations and figures, but not the judgement.",
        ]

    def conflicts(self) -> _Blocks:
        blocks: list[str | OutlineTable] = []
        for conflict in self._report.conflicts:
            state = {"open": "is not settled", "settled": "is settled"}.get(conflict.status)
            standing = f" {state}" if state else ""
            blocks.append(f"{_topic(conflict)}{standing}: {conflict.reason}.")
            rows: _Rows = [
                [
                    display(each.value),
                    display(each.period) if conflict.period is None else "",
                    self._links([], each.finding_ids),
                    each.published or "no date",
                    each.quote or "",
                    Badge("preferred") if each.source_id == conflict.preferred else "",
                    BY_HAND if each.by_hand else "by a person" if each.decided else "",
                ]
                for each in conflict.values
            ]
            headings = ("Value", "Period", "Source", "Published", "Quote", "Standing", "Decided")
            blocks += _table(headings, rows)
            if conflict.decision:
                blocks.append(f"This was {_decided(conflict.decision)}.")
        return blocks or ["None, among the fields that the spec compares."]

    def checks(self) -> _Blocks:
        order = ("fail", "unknown", "pass")
        rows: _Rows = []
        for each in sorted(self._report.checks, key=lambda c: order.index(c.outcome)):
            findings = (used.id for used in each.findings)
            links = self._links(filter(None, [each.source_id]), findings)
            what = f"{each.message} ({each.id})"
            rows.append([Badge(each.outcome), what, _why(each), links])
        quotes: _Rows = [
            [each.id, self._links([], [used.id]), title(used.field), used.quote]
            for each in self._report.checks
            for used in each.findings
            if each.outcome == "fail" and used.quote
        ]
        return [
            *_table(("Outcome", "Check", "Why", "Sources"), rows),
            *_table(("Failed check", "Source", "Field", "Quote"), quotes),
        ]

    def duplicates(self) -> _Blocks:
        rows: _Rows = [
            [self._name(e.document), self._name(e.duplicate_of), e.near_match or ""]
            for e in self._report.duplicates
        ]
        return _table(("Document", "Is a copy of", "Note"), rows)

    def payables(self) -> list[OutlineSection]:
        """Every supplier's figures, and then the documents and quotes behind each."""
        accounts = self._report.payables or ()
        rows: _Rows = [
            [
                each.supplier or "No supplier named",
                *(display(getattr(each, name)) for name in PAYABLES),
                Badge("established" if each.settled else "to_verify"),
            ]
            for each in accounts
        ]
        headings = ("Supplier", *map(title, PAYABLES), "Standing")
        sections = [OutlineSection("Payables", _table(headings, rows))]
        for account, row in zip(accounts, rows, strict=True):
            lines: _Rows = [
                [what, amount, self._links([], [cited[0].id] if cited else []), quoted(cited)]
                for what, amount, cited in account_lines(account)
            ]
            doubts = (f"Not settled: {each}." for each in account.doubts)
            table = _table(("What", "Amount", "Source", "Quote"), lines)
            heading = f"{row[0]}, {account.currency or 'no currency'}"
            sections.append(OutlineSection(heading, [*doubts, *table]))
        return sections

    def claims(self) -> _Blocks:
        synthesis, lead = self._report.synthesis, "These are the findings; no model wrote them."
        if synthesis and synthesis["status"] == "written":
            lead = (
                f"Written by {_author(synthesis)}. Code has checked "
                "each source, figure and date, but not the wording."
            )
        elif synthesis:
            lead = f"These are the findings. There is no synthesis: {synthesis['reason']}."
        rows: _Rows = []
        for claim in self._report.claims:
            notes = [claim["note"], _uses(claim.get("by_hand", False), claim["decided"])]
            links = self._links(claim["source_ids"], claim["finding_ids"])
            note = "; ".join(filter(None, notes))
            rows.append([claim["text"], Badge(claim["confidence"]), links, note])
        table = _table(("Claim", "Confidence", "Sources", "Note"), rows)
        return [lead, *table] if rows else ["No document gives a value for any field."]

    def rejected(self) -> _Blocks:
        rows: _Rows = [
            [Badge("rejected"), each["text"], each["reason"]] for each in self._report.rejected
        ]
        return _table(("Standing", "What the model wrote", "Why"), rows)

    def gaps(self) -> _Blocks:
        rows: _Rows = []
        for gap in self._report.gaps:
            in_all = len(gap.documents) == len(self._report.sources)
            everywhere = in_all and gap.status == "not_stated"
            where = "" if everywhere else few([self._name(each) for each in gap.documents])
            what = title((gap.requirement or "").replace("-", " ") or gap.field or "the document")
            rows.append([Badge(gap.status), what, where, gap.reason])
        return _table(("Standing", "What", "Where", "Why"), rows) or ["There are none."]

    def findings(self) -> _Blocks:
        rows: _Rows = []
        for each in self._findings.values():
            now, cited = each.current, each.current.citation
            page, quote = (cited.page, cited.quote) if cited else (None, "")
            where = self._name(each.document.path) + (f", page {page}" if page else "")
            what = title(now.field) + (f" {now.row}" if now.row else "")
            standing = Badge(now.confidence or now.status), _decided(each.decision)
            rows.append([where, what, display(now.value), quote, *standing, each.id])
        headings = ("Document", "Field", "Value", "Quote", "Standing", "Decision", "Id")
        return _table(headings, rows, list(self._findings))

    def documents(self) -> _Blocks:
        sources = self._report.sources
        rows: _Rows = [
            [
                self._name(each.path),
                title(each.kind) if each.kind != self._report.heading.spec else "",
                Badge(each.state),
                each.published or "",
                each.url or "",
                each.source_id,
            ]
            for each in sources
        ]
        headings = ("Document", "Kind", "State", "Published", "Address", "Id")
        return _table(headings, rows, [each.source_id for each in sources])
