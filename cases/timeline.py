"""A case's dates in order: those that findings hold, those in the text, and publication dates."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sourcemark.cases.content import content_of
from sourcemark.domain.values import Mention
from sourcemark.extract.content import Content
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import case_file, cases
from sourcemark.ledger.queries.case_file import Filed
from sourcemark.ledger.store.files.documents import get_pages
from sourcemark.ledger.store.runs import Run

TimelineEvent = dict[str, Any]

# Characters on each side of a value that show what it is.
_AROUND = 80


def of_case(db: Db, run: Run, case: str) -> list[TimelineEvent]:
    if not (filed := case_file.documents(db, case, [run.id])):
        raise cases.unknown(db, run, case)
    contents = (
        (
            document,
            content_of(document.reading, get_pages(db, document.reading_id), document.locale),
        )
        for document in filed
    )
    return events(contents, case_file.findings_in(db, case, [run.id], filed))


def events(
    contents: Iterable[tuple[Filed, Content]], findings: Sequence[dict[str, Any]]
) -> list[TimelineEvent]:
    """An ambiguous date has no `date`, and stands at the earliest of its `candidates`."""
    by_document: dict[str, list[dict[str, Any]]] = {}
    for finding in findings:
        if finding["start"] is not None:
            by_document.setdefault(finding["source_id"], []).append(finding)
    found = [
        event
        for document, content in contents
        for event in _events(document, content, by_document.get(document.source_id, []))
    ]
    return sorted(found, key=lambda event: event["date"] or min(event["candidates"]))


def _events(
    document: Filed, content: Content, findings: list[dict[str, Any]]
) -> Iterator[TimelineEvent]:
    about = {"document": document.path, "source_id": document.source_id}
    if published := document.published or content.metadata.get("published"):
        yield {
            "id": f"{document.source_id}:published",
            "date": published,
            "candidates": [],
            "kind": "published",
            **about,
            **dict.fromkeys(("field", "finding_id", "quote", "page", "start", "end")),
        }
    for page in content.pages:
        here = [each for each in findings if each["page"] == page.number]
        for mention in content.mentions(page.number):
            if mention.kind != "date":
                continue
            date = mention.value and mention.value.to_json()
            candidates = [each.to_json() for each in mention.candidates]
            if not (date or candidates):
                continue
            finding = _holding(here, mention.start, [date, *candidates])
            start, end = surroundings(content, page.number, mention.start, mention.end)
            yield {
                "id": f"{document.source_id}:p{page.number}@{mention.start}",
                "date": date,
                "candidates": candidates,
                "kind": "finding" if finding else "mention",
                **about,
                "field": finding.get("field"),
                "finding_id": finding.get("id"),
                "quote": page.text[start:end],
                "page": page.number,
                "start": start,
                "end": end,
            }


def _holding(findings: list[dict[str, Any]], at: int, dates: list[Any]) -> dict[str, Any]:
    """The finding whose value is the date at that place, or nothing."""
    for finding in findings:
        values = filter(None, [finding["value"], *finding["candidates"]])
        if finding["start"] <= at < finding["end"] and any(value in dates for value in values):
            return finding
    return {}


def surroundings(content: Content, page: int, start: int, end: int) -> tuple[int, int]:
    """A span widened within its line, and never so as to cut a word or a value in two."""
    text = content.page(page).text
    low, high = max(0, start - _AROUND), min(len(text), end + _AROUND)
    if (newline := text.rfind("\n", low, start)) >= 0:
        low = newline + 1
    elif low:
        low = next((at + 1 for at in range(low, start) if text[at].isspace()), start)
    if (newline := text.find("\n", end, high)) >= 0:
        high = newline
    elif high < len(text):
        high = next((at for at in range(high, end - 1, -1) if text[at].isspace()), end)
    if cut := mentions_in(content, page, low, high):
        return min(low, cut[0].start), max(high, cut[-1].end)
    return low, high


def mentions_in(content: Content, page: int, start: int, end: int) -> list[Mention]:
    """The mentions that a span holds or touches."""
    mentions = content.mentions(page)
    first = bisect_right(mentions, start, key=lambda mention: mention.end)
    return mentions[first : bisect_left(mentions, end, key=lambda mention: mention.start)]
