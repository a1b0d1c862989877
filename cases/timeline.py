"""A case's dates in order: those that findings hold, those in the text, and publication dates."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal

from sourcemark.cases.content import content_of
from sourcemark.domain.cases import CaseFinding
from sourcemark.domain.findings import Citation
from sourcemark.domain.values import Date, Mention, Value
from sourcemark.extract.content import Content
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import case_file, cases
from sourcemark.ledger.queries.case_file import Filed
from sourcemark.ledger.store.files.documents import get_pages
from sourcemark.ledger.store.runs import Run
from sourcemark.normalize.compare import days

_Stated = tuple[str, int, Value]  # a date, on a page of a source

# Characters on each side of a value that show what it is.
_AROUND = 80


@dataclass(frozen=True, kw_only=True)
class TimelineEvent:
    id: str
    date: Date | None  # an ambiguous one has only `candidates`
    candidates: tuple[Date, ...] = ()
    kind: Literal["published", "finding", "mention"]
    document: Filed
    finding: CaseFinding | None = None
    place: Citation | None = None  # the words round it, unless it is a publication date

    @property
    def readings(self) -> tuple[Date, ...]:
        return (self.date,) if self.date else self.candidates


def of_case(db: Db, run: Run, case: str) -> list[TimelineEvent]:
    if not (filed := case_file.documents(db, case, [run.id])):
        raise cases.unknown(db, run, case)
    contents = ((d, content_of(d.reading, get_pages(db, d.reading_id), d.locale)) for d in filed)
    return events(
        contents, (f for each in cases.sources(db, run, case=case) for f in each.findings)
    )


def events(
    contents: Iterable[tuple[Filed, Content]], findings: Iterable[CaseFinding]
) -> list[TimelineEvent]:
    """An ambiguous date stands at the earliest of its `candidates`."""
    stating: dict[_Stated, list[CaseFinding]] = defaultdict(list)
    for each in findings:
        if (cited := each.current.citation) and cited.start is not None:
            for value in (value for value in each.current.readings if isinstance(value, Date)):
                stating[each.document.source_id, cited.page, value].append(each)
    found = (event for each, content in contents for event in _events(each, content, stating))
    return sorted(found, key=_when)


def _when(event: TimelineEvent) -> tuple[date, str]:
    """A period stands at its first day, and a fiscal year at that of the year it is named for."""
    return min((days(each.iso.removeprefix("FY"))[0], each.iso) for each in event.readings)


def _events(
    document: Filed, content: Content, stating: Mapping[_Stated, list[CaseFinding]]
) -> Iterator[TimelineEvent]:
    if published := document.published or content.metadata.get("published"):
        name = f"{document.source_id}:published"
        yield TimelineEvent(id=name, date=Date(published), kind="published", document=document)
    for page in content.pages:
        for mention in content.mentions(page.number):
            if mention.kind != "date" or not mention.readings:
                continue
            keys = ((document.source_id, page.number, value) for value in mention.readings)
            alike = (each for key in keys for each in stating.get(key, ()))
            finding = next((each for each in alike if _quotes(each, mention.start)), None)
            start, end = surroundings(content, page.number, mention.start, mention.end)
            yield TimelineEvent(
                id=f"{document.source_id}:p{page.number}@{mention.start}",
                date=mention.value if isinstance(mention.value, Date) else None,
                candidates=tuple(each for each in mention.candidates if isinstance(each, Date)),
                kind="finding" if finding else "mention",
                document=document,
                finding=finding,
                place=Citation(page.number, start, end, page.text[start:end]),
            )


def _quotes(finding: CaseFinding, at: int) -> bool:
    cited = finding.current.citation
    return cited is not None and (cited.start or 0) <= at < (cited.end or 0)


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
