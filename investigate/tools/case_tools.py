"""The tools that read the case. Their docstrings are what the model is told."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Annotated, Any, Literal

import orjson
from pydantic import Field

from sourcemark.cases import timeline
from sourcemark.cases.claims import figures
from sourcemark.cases.claims.figures import WrittenFigure
from sourcemark.cases.timeline import TimelineEvent
from sourcemark.domain.cases import CaseFinding
from sourcemark.domain.findings import CONFIDENCES, Finding
from sourcemark.domain.flags import Conflict
from sourcemark.domain.keys import Json
from sourcemark.domain.values import Mention, Parsed, canonical, to_json
from sourcemark.investigate.tools.case import Case, shortfall
from sourcemark.investigate.tools.ranges import amount_range, date_range
from sourcemark.investigate.tools.tool import ToolError, ToolResult, invalid, nothing
from sourcemark.ledger.queries.case_file import Filed
from sourcemark.normalize.lexicon.folds import fold, fold_page

# In one raw result. `skip` reaches the rest.
MAX_RECORDS = 100
MORE = "There are more than these"
ANONYMOUS = "by a reviewer"  # no agent is told who decided

Skip = Annotated[int, Field(ge=0)]


class CaseTools:
    def __init__(self, case: Case) -> None:
        self._case = case

    def list_documents(self, skip: Skip = 0) -> ToolResult:
        """List the case's documents, with their kinds, pages, copies and any problem."""
        return self._result(map(self._listed, self._case.documents), skip, "there are no documents")

    def read_pages(
        self, document: str, first: int | None = None, last: int | None = None, skip: Skip = 0
    ) -> ToolResult:
        """Read a document, by path or id, from page `first` to `last` (default: `first` alone).
        Each record is a passage."""
        filed = self._case.named(document)
        if filed.reading.error:
            raise ToolError(f"{filed.path} {shortfall(filed)}", alternatives=["report it as a gap"])
        pages = self._case.content(filed).pages
        low, high = (pages[0].number, pages[-1].number) if pages else (1, 0)
        first = low if first is None else first  # a part keeps its file's page numbers
        chosen = [page for page in pages if first <= page.number <= (last or first)]
        if not chosen:
            raise invalid(f"it has pages {low} to {high}")
        records = (
            {
                "id": f"{filed.source_id}:p{page.number}.{number}",
                "fields": {"text": page.text[start:end].strip("\n")},
                **self._case.excerpt(filed, page.number, start, end),
            }
            for page in chosen
            for number, (start, end) in enumerate(self._case.passages(filed, page), 1)
        )
        extent = f"It has {len(pages)} pages" + f", from page {low}" * (low > 1) + "."
        notes = [extent] if len(chosen) < len(pages) else []
        return self._result(records, skip, "those pages hold no text", [filed], notes=notes)

    def search_text(self, phrase: str, document: str | None = None, skip: Skip = 0) -> ToolResult:
        """Find a word or phrase, whatever its case and accents, in all documents or in one."""
        if not (words := fold(phrase).split()):
            raise invalid("give a word or phrase")
        pattern = re.compile(r"\s+".join(map(re.escape, words)))
        chosen = [self._case.named(document)] if document else None
        records = (
            self._around(filed, page.number, *found.span())
            for filed in chosen or self._case.documents
            for page in self._case.content(filed).pages
            for found in pattern.finditer(fold_page(page.text))
        )
        return self._result(records, skip, "the phrase was not found", chosen)

    def findings(
        self, field: str | None = None, status: str | None = None, skip: Skip = 0
    ) -> ToolResult:
        """The values that the last run extracted and proved, by field, with reviewers' decisions.
        Those with the status not_stated are left out unless you ask for it or for a field."""
        every = self._case.findings()
        named = [each for each in every if field in (None, each.current.field, each.current.whole)]
        if field and not named:
            names = dict.fromkeys(each.current.field for each in every)
            raise invalid(f"the fields are {', '.join(names)}")
        chosen = (
            each
            for each in named
            if (
                each.current.status == status
                if status
                else field or each.current.status != "not_stated"
            )
        )
        return self._result(map(self._finding, chosen), skip, "no finding matches")

    def conflicts(self) -> ToolResult:
        """The fields on which the case's documents disagree, with each side."""
        by_id = {each.id: each.current for each in self._case.findings()}
        records = (_conflict(each, n, by_id) for n, each in enumerate(self._case.conflicts(), 1))
        return self._result(records, 0, "the documents disagree on no field that is compared")

    def values_in_range(
        self,
        kind: Literal["amount", "date"],
        low: str | None = None,
        high: str | None = None,
        currency: str | None = None,
        skip: Skip = 0,
    ) -> ToolResult:
        """Every amount (by size, whatever its sign) or date in the text from `low` to `high`,
        inclusive. Write them as 1250.50 or 2026-03-31."""
        holds = date_range(low, high) if kind == "date" else amount_range(low, high, currency)
        records = (
            self._valued(filed, page.number, mention)
            for filed in self._case.documents
            for page in self._case.content(filed).pages
            for mention in self._case.content(filed).mentions(page.number)
            if any(map(holds, mention.readings))
        )
        return self._result(records, skip, f"no {kind} is in that range")

    def timeline(
        self, low: str | None = None, high: str | None = None, skip: Skip = 0
    ) -> ToolResult:
        """The case's dated events in order, optionally from date `low` to `high`."""
        holds = date_range(low, high)
        contents = ((each, self._case.content(each)) for each in self._case.documents)
        records = (
            self._event(event)
            for event in timeline.events(contents, self._case.findings())
            if any(map(holds, event.candidates or event.readings))
        )
        return self._result(records, skip, "no date is in that range")

    def _result(
        self,
        records: Iterable[Json],
        skip: int,
        otherwise: str,
        searched: Sequence[Filed] | None = None,
        *,
        notes: Sequence[str] = (),
    ) -> ToolResult:
        found, said = list(islice(records, skip, skip + MAX_RECORDS + 1)), list(notes)
        if len(found) > MAX_RECORDS:
            said.append(f"{MORE}; call again with skip={skip + MAX_RECORDS}.")
        if unread := sum(map(bool, map(shortfall, searched or self._case.documents))):
            said.append(f"{unread} of the documents concerned could not be read whole.")
        if not found and skip:
            raise invalid(f"there are no more than {skip} records")
        depends = [each.source_id for each in searched] if searched else [self._case.source_id]
        return ToolResult(found[:MAX_RECORDS] or [nothing(otherwise, depends)], said)

    def _listed(self, filed: Filed) -> Json:
        metadata = orjson.loads(filed.reading.metadata)
        published = filed.published or metadata.get("published")
        row = self._case.rows.get(filed.path, {})
        fields = {
            **{key: row.get(key) for key in ("kind", "duplicate_of")},
            "pages": len(self._case.content(filed).pages),
            "published": published,
            "title": metadata.get("title") or metadata.get("subject"),
            "problem": shortfall(filed),
        }
        return {
            "id": filed.source_id,
            "document": filed.path,
            "source_ids": [filed.source_id],
            "fields": fields,
        }

    def _around(self, filed: Filed, page: int, start: int, end: int) -> Json:
        content = self._case.content(filed)
        low, high = timeline.surroundings(content, page, start, end)
        return {
            "id": f"{filed.source_id}:p{page}@{start}",
            "fields": {"text": content.page(page).text[low:high]},
            **self._case.excerpt(filed, page, low, high),
        }

    def _valued(self, filed: Filed, page: int, mention: Mention) -> Json:
        record = self._around(filed, page, mention.start, mention.end)
        written = self._case.content(filed).page(page).text[mention.start : mention.end]
        return record | {"fields": {"value": written, **record["fields"]}}

    def _event(self, event: TimelineEvent) -> Json:
        filed, place, when = event.document, event.place, " or ".join(e.iso for e in event.readings)
        fields = {
            "date": when if event.date else f"ambiguous: {when}",
            "field": event.finding and event.finding.current.field,
            "text": place.quote if place else "published",
        }
        record: Json = {"document": filed.path, "source_ids": [filed.source_id]}
        if place:
            record = self._case.excerpt(filed, place.page, place.start or 0, place.end or 0)
        if event.date is None:
            record["ceiling"] = ("to_verify", "the date is ambiguous")
        return {"id": event.id, "fields": fields, **record}

    def _finding(self, finding: CaseFinding) -> Json:
        filed, now = self._case.by_source[finding.document.source_id], finding.current
        record: Json = {"document": filed.path, "source_ids": [filed.source_id], "figures": []}
        cited, quote = now.citation if now.status in ("found", "ambiguous") else None, None
        if cited and cited.start is not None and cited.end is not None:
            record = self._case.excerpt(filed, cited.page, cited.start, cited.end)
            quote = cited.quote
        record["figures"] += _figures([now])
        unvalued = "inferred" if now.status == "not_stated" else "to_verify"
        standing = f"the finding is {now.confidence or now.status}"
        record["ceiling"] = (now.confidence or unvalued, standing)
        fields = {
            "field": now.field,
            "status": now.status,
            "confidence": now.confidence,
            "reason": (finding.decision or now).reason,
            "decision": finding.decision and f"{finding.decision.action}, {ANONYMOUS}",
            "value": None if now.value is None else canonical(now.value),
            "candidates": list(map(canonical, now.candidates)),
            "quote": quote,
        }
        about = record.get("about", {}) | {"row": now.row}
        return {"id": finding.id, "fields": fields, **record, "about": about}


def _figures(findings: Iterable[Finding]) -> list[WrittenFigure]:
    forms = (canonical(v) for each in findings for v in each.readings if isinstance(v, Parsed))
    return [{"written": form, "values": [form]} for form in forms]


def _conflict(conflict: Conflict, number: int, by_id: Mapping[str, Finding]) -> Json:
    sides = conflict.values
    findings = [by_id[name] for name in conflict.finding_ids if name in by_id]
    confidences = filter(None, (each.confidence for each in findings))
    weakest = max(confidences, key=CONFIDENCES.index, default="to_verify")
    said = [
        f"{_shown(side.value)} in {side.document}"
        + (f", published {side.published}" if side.published else "")
        + (" (preferred)" if side.source_id == conflict.preferred else "")
        for side in sides
    ]
    dates = filter(None, [conflict.period, *(side.published for side in sides)])
    stated = _figures(each for each in findings if each.whole == conflict.topic)
    return {
        "id": f"conflict-{number}",
        "fields": {
            "field": conflict.topic,
            "period": to_json(conflict.period),
            "status": conflict.status,
            "reason": conflict.reason,
            "side": said,
        },
        "figures": stated + figures.of_prose(" | ".join(map(canonical, dates))),
        "ceiling": (weakest, f"one side's finding is {weakest}"),
        "documents": [side.document for side in sides],
        "source_ids": [side.source_id for side in sides],
    }


def _shown(value: Any) -> str:
    return "; ".join(map(canonical, value)) if isinstance(value, list) else canonical(value)
