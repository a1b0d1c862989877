"""The tools that read the case. Their docstrings are what the model is told."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Annotated, Any, Literal

import orjson
from pydantic import Field

from sourcemark.cases import timeline
from sourcemark.cases.claims import figures
from sourcemark.cases.claims.figures import WrittenFigure
from sourcemark.domain.findings import CONFIDENCES, Confidence
from sourcemark.domain.keys import Json
from sourcemark.domain.values import Mention, canonical, is_measure
from sourcemark.investigate.tools.case import Case, shortfall
from sourcemark.investigate.tools.ranges import AmountFilter, DateFilter
from sourcemark.investigate.tools.tool import ToolError, ToolResult, nothing
from sourcemark.ledger.queries.case_file import Filed
from sourcemark.normalize.lexicon.folds import fold, fold_page

# In one raw result. `skip` reaches the rest.
MAX_RECORDS = 100
MORE = "There are more than these"

Skip = Annotated[int, Field(ge=0)]

_NUMBER_OR_DATE = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?|\d{4}-\d\d(-\d\d(T.*)?)?")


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
            raise ToolError(f"it has pages {low} to {high}", category="validation")
        records = (
            {
                "id": f"{filed.source_id}:p{page.number}.{number}",
                "fields": {"text": page.text[start:end].strip("\n")},
                **self._case.excerpt(filed, page.number, start, end),
            }
            for page in chosen
            for number, (start, end) in enumerate(self._case.passages(filed, page), 1)
        )
        notes = (
            [f"It has {len(pages)} pages" + f", from page {low}" * (low > 1) + "."]
            if len(chosen) < len(pages)
            else []
        )
        return self._result(records, skip, "those pages hold no text", [filed], notes=notes)

    def search_text(self, phrase: str, document: str | None = None, skip: Skip = 0) -> ToolResult:
        """Find a word or phrase, whatever its case and accents, in all documents or in one."""
        if not (words := fold(phrase).split()):
            raise ToolError("give a word or phrase", category="validation")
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
        every = list(map(anonymous, self._case.findings()))
        names = list(dict.fromkeys(each["field"] for each in every))
        if field and field not in {*names, *(name.partition(".")[0] for name in names)}:
            raise ToolError(f"the fields are {', '.join(names)}", category="validation")
        chosen = (
            each
            for each in every
            if field in (None, each["field"], each["field"].partition(".")[0])
            and (each["status"] == status if status else field or each["status"] != "not_stated")
        )
        return self._result(map(self._finding, chosen), skip, "no finding matches")

    def conflicts(self) -> ToolResult:
        """The fields on which the case's documents disagree, with each side."""
        sureness = {f["id"]: f["confidence"] for f in map(anonymous, self._case.findings())}
        records = (
            _conflict(each, number, sureness)
            for number, each in enumerate(self._case.conflicts(), 1)
        )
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
        bounds = DateFilter(low, high) if kind == "date" else AmountFilter(low, high, currency)
        records = (
            self._valued(filed, page.number, mention)
            for filed in self._case.documents
            for page in self._case.content(filed).pages
            for mention in self._case.content(filed).mentions(page.number)
            if mention.kind in bounds.kinds
            and any(map(bounds.hold, figures.figure_of(page.text, mention)["values"]))
        )
        return self._result(records, skip, f"no {kind} is in that range")

    def timeline(
        self, low: str | None = None, high: str | None = None, skip: Skip = 0
    ) -> ToolResult:
        """The case's dated events in order, optionally from date `low` to `high`."""
        bounds = DateFilter(low, high)
        contents = ((each, self._case.content(each)) for each in self._case.documents)
        records = (
            self._event(event)
            for event in timeline.events(contents, self._case.findings())
            if any(map(bounds.hold, event["candidates"] or [event["date"]]))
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
            raise ToolError(f"there are no more than {skip} records", category="validation")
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

    def _event(self, event: Json) -> Json:
        filed = self._case.by_source[event["source_id"]]
        when = event["date"] or f"ambiguous: {' or '.join(event['candidates'])}"
        fields = {"date": when, "field": event["field"], "text": event["quote"] or "published"}
        if event["page"] is None:
            place = {"document": filed.path, "source_ids": [filed.source_id]}
            return {"id": event["id"], "fields": fields, **place}
        record = self._case.excerpt(filed, event["page"], event["start"], event["end"])
        if event["date"] is None:
            record["ceiling"] = ("to_verify", "the date is ambiguous")
        return {"id": event["id"], "fields": fields, **record}

    def _finding(self, finding: Json) -> Json:
        filed = self._case.by_source[finding["source_id"]]
        record: Json = {"document": filed.path, "source_ids": [filed.source_id], "figures": []}
        quoted = finding["status"] in ("found", "ambiguous") and finding["start"] is not None
        if quoted:
            record = self._case.excerpt(filed, finding["page"], finding["start"], finding["end"])
        stated = [finding["value"], *finding["candidates"]]
        record["figures"] += _stated(each for each in stated if each is not None)
        confidence = finding["confidence"]
        if confidence is None:
            confidence = "inferred" if finding["status"] == "not_stated" else "to_verify"
        record["ceiling"] = (
            confidence,
            f"the finding is {finding['confidence'] or finding['status']}",
        )
        fields = {
            **{
                key: finding[key] for key in ("field", "status", "confidence", "reason", "decision")
            },
            "value": None if finding["value"] is None else canonical(finding["value"]),
            "candidates": list(map(canonical, finding["candidates"])),
            "quote": finding["quote"] if quoted else None,
        }
        about = record.get("about", {}) | {"row": finding["row"]}
        return {"id": finding["id"], "fields": fields, **record, "about": about}


def anonymous(finding: Json) -> Json:
    """A finding without the name of the person who decided it."""
    decision = finding["decision"]
    return finding | {
        "decision": decision and f"{decision['action']}, by a reviewer",
        "reason": (decision or finding)["reason"],
    }


def _stated(values: Iterable[Any]) -> Iterator[WrittenFigure]:
    """The figures of values that are canonical already."""
    for value in values:
        if isinstance(value, list):
            yield from _stated(value)
        elif isinstance(value, dict) and not is_measure(value):
            yield from _stated(value.values())
        elif isinstance(value, dict) or _NUMBER_OR_DATE.fullmatch(canonical(value)):
            yield {"written": canonical(value), "values": [canonical(value)]}


def _conflict(conflict: Json, number: int, sureness: Mapping[str, Confidence | None]) -> Json:
    sides = conflict["values"]
    each_finding = (sureness.get(name) for side in sides for name in side["finding_ids"])
    weakest = max(filter(None, each_finding), key=CONFIDENCES.index, default="to_verify")
    said = [
        f"{_shown(side['value'])} in {side['document']}"
        + (f", published {side['published']}" if side["published"] else "")
        + (" (preferred)" if side["source_id"] == conflict["preferred"] else "")
        for side in sides
    ]
    stated = [conflict["period"], *(side[key] for side in sides for key in ("value", "published"))]
    return {
        "id": f"conflict-{number}",
        "fields": {
            "field": conflict["topic"],
            **{key: conflict[key] for key in ("period", "status", "reason")},
            "side": said,
        },
        "figures": list(_stated(each for each in stated if each is not None)),
        "ceiling": (weakest, f"one side's finding is {weakest}"),
        "documents": [side["document"] for side in sides],
        "source_ids": [side["source_id"] for side in sides],
    }


def _shown(value: Any) -> str:
    return "; ".join(map(canonical, value)) if isinstance(value, list) else canonical(value)
