"""A statement's dates that are printed without their year, which its period supplies."""

import re
from dataclasses import replace
from datetime import date, timedelta

from sourcemark.domain.documents import Page
from sourcemark.domain.values import Date, Mention
from sourcemark.extract.content import Content
from sourcemark.extract.proof.fieldtypes.date_ranges import ranges_at
from sourcemark.extract.statements import statement_of
from sourcemark.normalize.mentions import read_as

_YEARLESS = re.compile(
    r"\d\d?(?P<mark>[./-])\d\d?\.?|\d\d?\.?[ -]?[^\W\d]{3,10}\.?|[^\W\d]{3,10}\.? \d\d?"
)
# A card payment may be dated some days before the period in which it is booked.
_SLACKS = (timedelta(0), timedelta(14))
# The period is sought this far into the first page.
_HEAD = 3000


class _Period:
    """The first range of whole days on a statement's first page."""

    def __init__(self, content: Content) -> None:
        ranges = ranges_at(content, content.pages[0], 0, _HEAD)
        ends = ([_days(one.first), _days(one.last)] for one in ranges)
        sure = (first + last for first, last in ends if len(first) == len(last) == 1)
        self.ends = next(sure, []) if statement_of(content).entries else []


def yearless(content: Content, page: Page, start: int, end: int) -> Mention | None:
    """The day in the statement's period that these words name, if they fill their cell."""
    if not (words := _YEARLESS.fullmatch(page.text, start, end)):
        return None
    if _Period not in content.derived:
        content.derived[_Period] = _Period(content)
    ends = content.derived[_Period].ends
    if not ends or statement_of(content).layouts[page.number].cell(start) != (start, end):
        return None
    (first, last), mark = ends, words["mark"]
    stem = words[0].rstrip(".") + mark if mark else words[0].replace("-", " ") + " "
    wholes = (f"{stem}{year}" for year in range((first - _SLACKS[-1]).year, last.year + 1))
    read = [one for w in wholes if (one := read_as("date", w, 0, len(w), content.conventions))]
    for slack in _SLACKS:
        days = (day for one in read for day in _days(one) if first - slack <= day <= last)
        if found := tuple(Date(day.isoformat()) for day in days):
            value, candidates = (found[0], ()) if len(found) == 1 else (None, found)
            return replace(
                read[0], start=start, end=end, value=value, candidates=candidates, note=None
            )
    return None


def _days(mention: Mention) -> list[date]:
    readings = (mention.value,) if mention.value else mention.candidates
    spelt = (one.iso for one in readings if isinstance(one, Date))
    return [date.fromisoformat(iso) for iso in spelt if re.fullmatch(r"\d{4}-\d\d-\d\d", iso)]
