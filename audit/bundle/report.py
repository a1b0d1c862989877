"""The bundle's report for a person: each case, its decisions, and each quote on its page."""

import base64
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sourcemark.audit.checks import pages_of
from sourcemark.cases.report import build
from sourcemark.domain.decisions import BY_HAND, Decision, display_stored
from sourcemark.domain.documents import Page
from sourcemark.exports.page_view import Highlight, PageView
from sourcemark.exports.reports import outline
from sourcemark.exports.reports.files import html
from sourcemark.exports.reports.outline import OutlineSection, OutlineTable
from sourcemark.exports.text import counted, title
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries import evidence, findings
from sourcemark.ledger.queries.summary import summarise
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.runs import Run

# A browser opens and prints this much with ease. A case is never split between two files.
_DOCUMENTS_IN_A_FILE = 500
# Of 200 kB each, so that a whole night's bundle does not gain tens of gigabytes.
MOST_PICTURES = 300
_AROUND = 240  # characters shown on either side of a quote, where the page has no picture

# A page of an original as a JPEG, or None if it cannot be drawn.
Draw = Callable[[Path, int], bytes | None]


class _CitedPage(NamedTuple):
    heading: str
    findings: list[Record]  # numbered from 1, as are the marks
    picture: str | None  # base64
    views: list[PageView]  # the whole page under a picture, or else the stretches round its quotes


class BundleReport:
    def __init__(self, ledger: Ledger, db: Db, run: Run, draw: Draw) -> None:
        self._ledger, self._db, self._run, self._draw = ledger, db, run, draw
        self._pictures = 0

    def files(self, cases: dict[str, int], *, whole: bool) -> Iterator[tuple[str, bytes]]:
        """Each file's name and content. `cases` gives each one's number of documents."""
        volumes, size = [list[str]()], 0
        for case, count in sorted(cases.items()):
            if size and size + count > _DOCUMENTS_IN_A_FILE:
                volumes, size = [*volumes, []], 0
            volumes[-1].append(case)
            size += count
        names = ["report.html", *(f"report-{n}.html" for n in range(2, len(volumes) + 1))]
        for name, own in zip(names, volumes, strict=True):
            sections = self._overview(names, volumes) if whole and name == names[0] else []
            sections += (section for case in own for section in self._case(case))
            yield name, html(sections, "bundle.html").encode()

    def _overview(self, names: list[str], volumes: list[list[str]]) -> list[OutlineSection]:
        sections = outline.of_run(build.of_run(self._db, self._run))
        missing = summarise(self._db, self._run)["missing"]
        if rows := [[each["source"] or "", each["reason"]] for each in missing]:
            sections.append(OutlineSection("Missing", [OutlineTable(("What", "Why"), [*rows])]))
        places = zip(names, volumes, strict=True)
        rows = [[name, f"{len(own):,}", own[0], own[-1]] for name, own in places if own]
        table = OutlineTable(("File", "Cases", "From", "To"), [*rows])
        return [*sections, OutlineSection("Where each case is", [table])]

    def _case(self, case: str) -> Iterator[OutlineSection]:
        report = build.of_case(self._db, self._run, case)
        pages = list(self._pages(case))
        first, *rest = outline.of_case(report)
        yield replace(first, is_title=True)
        # Unless a model wrote them, the claims only say the findings again.
        rest = [each for each in rest if each.heading != "Claims" or report.synthesis]
        yield from (each for each in rest if not each.appendix)
        paths = {each.source_id: each.path for each in report.sources}
        made = evidence.having(self._db, "decisions", "case", [case])
        rows = [_decision(self._db, Decision.from_row(each), paths) for each in made]
        table = OutlineTable(("When (UTC)", "Who", "On", "Did", "Before", "After", "Why"), [*rows])
        yield OutlineSection("Decisions", [table if rows else "Nobody has made any."])
        if pages:
            yield OutlineSection("Each value on its page", list[Any](pages))
        marked = {finding["id"] for page in pages for finding in page.findings}
        for section in (each for each in rest if each.appendix):
            if blocks := [block for each in section.blocks if (block := _less(each, marked))]:
                heading = section.heading.replace("Findings", "Findings with no place on a page")
                yield OutlineSection(heading, blocks)

    def _pages(self, case: str) -> Iterator[_CitedPage]:
        spec = runs.spec_of(self._db, self._run)
        cited: dict[int, dict[int, list[Record]]] = defaultdict(lambda: defaultdict(list))
        for finding in findings.of_run(self._db, self._run, case=case, detail=True):
            if finding["page"] and finding["start"] is not None:
                said = partial(display_stored, spec, finding["field"])
                shown = said(finding["value"]) or " or ".join(map(said, finding["candidates"]))
                named = finding | {"field": title(finding["field"]), "value": shown}
                cited[finding["document_id"]][finding["page"]].append(named)
        members = (evidence.MemberEvidence(number, 0, None) for number in cited)
        for member, gathered in evidence.of_documents(self._db, members):
            for page in pages_of(gathered):
                if own := cited[member.document_id].get(page.number):
                    own.sort(key=lambda finding: finding["start"])
                    yield self._page(page, own, (gathered["reading"] or {}).get("sha256", ""))

    def _page(self, page: Page, own: list[Record], sha256: str) -> _CitedPage:
        marks = [Highlight(str(n), page.number, f["start"], f["end"]) for n, f in enumerate(own, 1)]
        heading = f"{own[0]['document']}, {page.sheet or f'page {page.number}'}"
        if page.boxes and self._ledger.originals.has(sha256):
            self._pictures += 1
            if self._pictures > MOST_PICTURES:
                heading += f" (as text: a bundle draws {counted(MOST_PICTURES, 'page')} at most)"
            elif jpeg := self._draw(self._ledger.originals.path(sha256), page.number):
                view = PageView(page, marks, 0, len(page.text))
                return _CitedPage(heading, own, base64.b64encode(jpeg).decode(), [view])
        return _CitedPage(heading, own, None, _excerpts(page, marks))


def _less(block: str | OutlineTable, anchors: set[str]) -> str | OutlineTable | None:
    if isinstance(block, str) or not block.anchors:
        return block
    kept = [pair for pair in zip(block.anchors, block.rows, strict=True) if pair[0] not in anchors]
    rows, names = [row for _, row in kept], [name for name, _ in kept]
    return OutlineTable(block.headings, rows, names) if kept else None


def _excerpts(page: Page, marks: Sequence[Highlight]) -> list[PageView]:
    """The lines round each mark, joined where they meet."""
    text, stretches = page.text, list[tuple[int, int, list[Highlight]]]()
    for mark in marks:
        low, high = max(mark.start - _AROUND, 0), min(mark.end + _AROUND, len(text))
        low = low and (text.find("\n", low, mark.start) + 1 or low)
        if high < len(text) and (cut := text.rfind("\n", mark.end, high)) >= 0:
            high = cut
        own: list[Highlight] = []
        if stretches and low <= stretches[-1][1] + 1:
            low, end, own = stretches.pop()
            high = max(high, end)
        own.append(mark)
        stretches.append((low, high, own))
    return [PageView(page, own, low, high) for low, high, own in stretches]


def _decision(db: Db, made: Decision, paths: dict[str, str]) -> list[str]:
    """Every one is listed, since a later one replaces it only in the findings."""
    before = made.about.get("finding") or {}
    did: str = BY_HAND if made.action == "enter" else made.action
    if (second := made.approval) and second["state"] == "pending":
        did += " (proposed, with no effect unless it is approved below)"
    elif second:
        did += f" ({second['state']} by {second['by']} on {second['at'][:10]}: {second['reason']})"
    subject = paths.get(made.subject) or before.get("document") or made.kind
    when, about = made.at[:16].replace("T", " "), f"{subject}: {title(made.topic)}"
    said = partial(display_stored, runs.spec_of_named(db, made.about["run"]), made.topic)
    return [when, made.by, about, did, said(before.get("value")), said(made.value), made.reason]
