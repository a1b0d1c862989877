"""The two ends of a range of dates, of which one may leave out what the other says."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from sourcemark.domain.documents import Page
from sourcemark.domain.values import Date, Mention
from sourcemark.extract.content import Content
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.vocabulary import phrases
from sourcemark.extract.quotes import Offsets
from sourcemark.normalize.candidates import iso_dates

# Neither end, with the words that join it to the other, is longer than this.
_REACH = 64
# A dash that opens a line is a bullet. A slash joins only ISO dates.
_DASH = re.compile(r"[^\S\n]*[-‐‑‒–—−~]{1,2}\s{0,8}|(?<=\d{4}-\d\d-\d\d)/")
_WORD = re.compile(r"[^\W\d]+|\d+")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|e|\.?[°º]|\.)?"
_MONTH = r"[^\W\d]{3,10}\.?"
_ALONE = r"(?<![\w.,/:-])"
_NUMERIC = re.compile(rf"{_ALONE}(?P<both>\d\d?(?P<mark>[./-])\d\d?)\.?\Z")
_NAMED = (
    re.compile(rf"{_ALONE}{_DAY}[ -](?:de |of )?{_MONTH}\Z"),
    re.compile(rf"{_ALONE}{_MONTH} ?{_DAY}\Z"),
    re.compile(rf"{_ALONE}(?:{_MONTH}|[QHT][1-4])\Z"),
)
_BARE_DAY = re.compile(rf"{_ALONE}{_DAY}\Z")
# The last date of `3/1-3/15/26`, which looks like one code to the normaliser.
_GLUED = re.compile(rf"{_ALONE}\d\d?/\d\d?-(\d\d?/\d\d?/\d{{2,4}})(?![\w/-])")
# `March 1-15, 2026`, where neither end is a date by itself.
_SHARED_MONTH = re.compile(
    rf"{_ALONE}(?P<month>{_MONTH}) (?P<first>\d\d?)(?:st|nd|rd|th)?(?P<joint>\D{{1,12}}?)"
    r"(?P<last>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})\b"
)
# `2024 to 2026`, which are two numbers to the normaliser.
_YEAR = r"((?:19|20)\d\d)"
_YEARS = re.compile(rf"{_ALONE}{_YEAR}\D{{1,12}}?{_YEAR}(?![\w/-]|[.,]\d)")


class DateRange(NamedTuple):
    first: Mention
    last: Mention

    @property
    def span(self) -> Offsets:
        return self.first.start, self.last.end

    def side(self, which: str) -> Mention:
        return self.first if which == "start" else self.last


def ranges_at(content: Content, page: Page, start: int, end: int) -> list[DateRange]:
    """The ranges that this span of the page touches, in order."""
    text, low, high = page.text, max(0, start - _REACH), end + _REACH
    dates = [one for one in content.mentions_in(page.number, low, high) if one.kind == "date"]
    for glued in _GLUED.finditer(text, low, high):
        if (day := _read(content, glued[1])) and all(one.end != glued.end() for one in dates):
            dates.append(replace(day, start=glued.start(1), end=glued.end()))
    dates.sort(key=lambda one: one.start)
    found = list(_with_shared_month(content, page, low, high))
    for years in _YEARS.finditer(text, low, high):
        bare = all(one.end <= years.start() or years.end() <= one.start for one in dates)
        if bare and _joins(page, years.start(), years.end(1), years.start(2)):
            ends = (Mention("date", *years.span(n), Date(years[n])) for n in (1, 2))
            found.append(DateRange(*ends))
    for earlier, last in zip((None, *dates), dates, strict=False):
        if earlier and _joins(page, earlier.start, earlier.end, last.start):
            found.append(DateRange(earlier, last))
        elif first := _shortened(content, page, earlier.end if earlier else 0, last):
            # The normaliser doubts a date that is one end of a range, which is here the point.
            found.append(DateRange(first, replace(last, doubt=None) if _cut(text, last) else last))
    touched = (one for one in found if one.first.start < end and start < one.last.end)
    return sorted(filter(_in_order, touched), key=lambda one: one.span)


def _cut(text: str, last: Mention) -> bool:
    return text[last.start - 1] in "-–—"


def _in_order(found: DateRange) -> bool:
    return any(a[: len(b)] <= b for a in iso_dates(found.first) for b in iso_dates(found.last))


def _joins(page: Page, opens: int, start: int, end: int) -> bool:
    """Whether the words from `start` to `end` make a range of a date that begins at `opens`."""
    text = page.text
    if end - start > _REACH // 2 or (page.sheet is not None and "\t" in text[start:end]):
        return False
    words = _WORD.findall(text, start, end)
    if words and key_of(words[-1]) in phrases("words.weekdays"):
        end = text.rindex(words.pop(), start, end)
    if not words:
        return bool(_DASH.fullmatch(text, start, end))
    if len(words) > 1 and key_of(words[-1]) in phrases("words.articles"):
        words.pop()
    joint = key_of(" ".join(words))
    before = map(key_of, _WORD.findall(text, max(0, opens - 16), opens)[-2:])
    between = not phrases("words.between").isdisjoint(before)
    closes = phrases("words.and", "words.between_and") if between else ()
    return joint in closes or joint in phrases("words.until")


def _read(content: Content, words: str) -> Mention | None:
    found = content.read_as("date", words)
    return found if found and (found.start, found.end) == (0, len(words)) else None


def _with_shared_month(content: Content, page: Page, low: int, high: int) -> Iterator[DateRange]:
    for found in _SHARED_MONTH.finditer(page.text, low, high):
        first, last = (
            _read(content, f"{found['month']} {found[day]}, {found['year']}")
            for day in ("first", "last")
        )
        if first and last and _joins(page, found.start(), *found.span("joint")):
            yield DateRange(
                replace(first, start=found.start(), end=found.start("joint")),
                replace(last, start=found.start("last"), end=found.end()),
            )


def _shortened(content: Content, page: Page, floor: int, last: Mention) -> Mention | None:
    """The `1` of `1–15 March 2026`, or the `28 Dec` of `28 Dec to 3 Jan 2026`, as a full date."""
    text, low = page.text, max(floor, last.start - _REACH)
    for word in reversed(list(re.finditer(r"[^\W_]+\.?[°º]?", text[low : last.start]))):
        end = low + word.end()
        if not _joins(page, max(low, end - 8), end, last.start):
            continue
        for year in range(2):
            first = _completed(content, text, (low, end), last, year)
            if first and _in_order(DateRange(first, last)):
                return first
    return None


def _completed(
    content: Content, text: str, span: Offsets, last: Mention, back: int
) -> Mention | None:
    """The date that the span ends in, given the year of the last date, or one `back` from it."""
    days = iso_dates(last)
    if days[0].startswith("FY"):  # which calendar year that is, is not written
        return None
    year = int(days[0][:4]) - back
    tries = [(found, f"{found[0]} {year}") for one in _NAMED if (found := one.search(text, *span))]
    if found := _NUMERIC.search(text, *span):
        tries.append((found, f"{found['both']}{found['mark']}{year}"))
    for found, words in tries:
        first = _read(content, words)
        if first and iso_dates(first) and len(iso_dates(first)[0]) == len(days[0][:10]):
            return replace(first, start=found.start(), end=found.end())
    day = _BARE_DAY.search(text, *span)
    if not day or len(days[0]) < len("2026-03-15"):
        return None
    try:
        firsts = [date.fromisoformat(iso[:10]).replace(day=int(day["day"])) for iso in days]
    except ValueError:
        return None
    readings = tuple(Date(each.isoformat()) for each in firsts)
    spaced = text[day.end() : last.start].startswith(" -") and day[0].isdigit()
    return replace(
        last,
        start=day.start(),
        end=day.end(),
        value=last.value and readings[0],
        candidates=() if last.value else readings,
        doubt="the number before the dash may be no day" if spaced else None,
    )
