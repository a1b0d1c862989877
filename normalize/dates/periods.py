"""Halves, quarters and ISO weeks."""

import re
from datetime import date

from sourcemark.domain.values import Date, Mention
from sourcemark.normalize.dates.fiscal import part_of, read_fiscal, read_split
from sourcemark.normalize.dates.parts import (
    YEARS,
    DatePart,
    NotADate,
    days_after,
    days_at,
    in_century,
    next_starts,
    year_after,
)
from sourcemark.normalize.lexicon.phrases import word_before
from sourcemark.normalize.lexicon.vocabulary import ROMAN_NUMERALS
from sourcemark.normalize.passage import Passage

_ISO_WEEK = re.compile(r"(\d{4})-?w(\d\d)(?:-?([1-7]))?(?!\w)")
_QUARTER = re.compile(
    r"""(?:[qth](?P<after>[1-4])|(?P<before>[1-4])[qth])[ /-]?(?P<year>\d{4}|'?\d\d)(?!\w|[.,/-]\d)
      | (?P<leading_year>\d{4})[ /-]?[qth](?P<last>[1-4])(?!\w|[.,/-]\d)""",
    re.VERBOSE,
)
_BEFORE_FISCAL = re.compile(r"(?:([qh])([1-4])|([1-4])([qh]))[ /-]?")
_ROMAN = re.compile(r"(i{1,3}|iv)(?![a-z])\.?")
_PARTS = ("Q1", "Q2", "Q3", "Q4", "H1", "H2")
_WITHOUT_TRIMESTERS = ("en", "de", "nl")


def read_short_period(passage: Passage, position: int) -> Mention | NotADate | None:
    if week := _ISO_WEEK.match(passage.folded, position):
        return _week(int(week[1]), int(week[2]), week[3], position, week.end())
    if part := _BEFORE_FISCAL.match(passage.folded, position):
        name = f"{part[1] or part[4]}{part[2] or part[3]}".upper()
        if fiscal := _of_fiscal_year(passage, name, position, part.end()):
            return fiscal
    quarter = _QUARTER.match(passage.folded, position)
    return _short_quarter(passage, quarter) if quarter else None


def read_named_period(passage: Passage, position: int) -> Mention | NotADate | None:
    return _name_first(passage, position) or _number_first(passage, position)


def _week(year: int, week: int, day: str | None, start: int, end: int) -> Mention | NotADate:
    try:
        named = date.fromisocalendar(year, week, int(day or 1))
    except ValueError:
        return NotADate(end)
    return Mention("date", start, end, Date(named.isoformat() if day else f"{year}-W{week:02}"))


def _part(passage: Passage, year: int, part: str, start: int, end: int) -> Mention | None:
    if part not in _PARTS:
        return None
    fiscal = word_before(passage.folded, start) in ("fiscal", "fy")
    return Mention("date", start, end, Date(f"{'FY' * fiscal}{year}-{part}"))


def _of_fiscal_year(passage: Passage, part: str, start: int, position: int) -> Mention | None:
    """The quarter in "Q1 FY25", "Q1 2024/25" or "first quarter of fiscal 2025"."""
    for after in next_starts(passage, position) if part in _PARTS else ():
        if year := read_fiscal(passage, after) or read_split(passage, after):
            return part_of(year, part, start)
    return None


def _short_quarter(passage: Passage, found: re.Match[str]) -> Mention | None:
    written = found["year"] or found["leading_year"]
    short = len(written) < 4
    year = in_century(int(written.lstrip("'"))) if short else int(written)
    if year not in YEARS:
        return None
    if passage.wanted != "date":
        if "t" in found[0] and (short or passage.conventions.language in _WITHOUT_TRIMESTERS):
            return None
        if "h" in found[0] and (short or "H" not in passage.text[found.start() : found.end()]):
            return None  # the time "1h30"
        if short and " " in found[0] and "'" not in written:
            return None  # "Q1 26" may be a quarter and then a figure
    number = int(found["after"] or found["before"] or found["last"])
    return _part(passage, year, f"{'H' if 'h' in found[0] else 'Q'}{number}", *found.span())


def _name_first(passage: Passage, position: int) -> Mention | NotADate | None:
    """A period such as "week 11, 2026" or "Quarter 1 2026"."""
    week = passage.lexicon.week.after(passage.folded, position)
    name = week or passage.lexicon.quarter.after(passage.folded, position)
    for number in days_after(passage, name[2]) if name else ():
        if year := year_after(passage, number.end, short=False):
            if week:
                return _week(year.value, number.value, None, position, year.end)
            return _part(passage, year.value, f"Q{number.value}", position, year.end)
    return None


def _number_first(passage: Passage, position: int) -> Mention | NotADate | None:
    """A period such as "first quarter of 2026", "II. Quartal 2026" or "11. KW 2026"."""
    folded, lexicon = passage.folded, passage.lexicon
    roman = _ROMAN.match(folded, position)
    numbers = [DatePart(ROMAN_NUMERALS.index(roman[1]) + 1, roman.end(), True)] if roman else []
    for number in numbers or days_at(passage, position):
        dotted = passage.at(number.end) == "."
        if not (number.marked or dotted):
            continue
        week = lexicon.week.after(folded, number.end + dotted) if dotted else None
        half = lexicon.half.after(folded, number.end + dotted)
        name = week or half or lexicon.quarter.after(folded, number.end + dotted)
        part = f"{'H' if half else 'Q'}{number.value}"
        if name and not week and (fiscal := _of_fiscal_year(passage, part, position, name[2])):
            return fiscal
        if name and (year := year_after(passage, name[2], short=False)):
            if week:
                return _week(year.value, number.value, None, position, year.end)
            return _part(passage, year.value, part, position, year.end)
    return None
