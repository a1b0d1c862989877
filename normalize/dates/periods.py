"""Halves, quarters, ISO weeks, and fiscal and split years, which keep their names."""

import re
from datetime import date

from sourcemark.domain.values import Date, Mention
from sourcemark.normalize.dates.parts import (
    YEARS,
    DatePart,
    NotADate,
    days_after,
    days_at,
    in_century,
    is_counted,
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
_ENDS = r"(?![\da-z]|[.,/-]\d|[/-][a-z]{1,3}\d| ?%)"
_YEAR = re.compile(
    r"[ -]?(?P<first>(?:19|20)\d\d|'?\d\d)(?:(?: ?[/-] ?| to )(?P<second>(?:19|20)?\d\d))?"
    rf"(?:[ /-]?(?P<part>q[1-4]|h[12]))?{_ENDS}"
)
_SPLIT = re.compile(rf"((?:19|20)\d\d)(/|-| / )((?:19|20)?\d\d){_ENDS}")
_ABBREVIATION = 4  # characters; only "FY" and its like take a year of two digits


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
            return _part_of(year, part, start)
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


def read_fiscal(passage: Passage, position: int) -> Mention | None:
    """A year such as "FY25", "exercice 2025" or "FY2024/25", or its quarter: "FY25 Q1"."""
    name = passage.lexicon.fiscal.after(passage.folded, position)
    found = name and name[1] == position and _YEAR.match(passage.folded, name[2])
    if not name or not found or is_counted(passage, found.end()):
        return None
    if passage.at(position - 1) in "-/_" and passage.at(position - 2).isalpha():
        return None  # the reference "INV-FY25"
    first = found["first"]
    if len(first) == 2 and name[2] - position > _ABBREVIATION:
        return None
    year = int(first) if len(first) == 4 else in_century(int(first[-2:]))
    if found["second"] and not _is_next(year, found["second"]):
        return None
    iso = f"{year}/{year + 1}" if found["second"] else f"FY{year}"
    fiscal = Mention("date", position, found.end(), Date(iso))
    return _part_of(fiscal, found["part"].upper(), position) if found["part"] else fiscal


def _part_of(fiscal: Mention, part: str, start: int) -> Mention | None:
    """A quarter or a half of a fiscal year. That of a split year is named for the year's end."""
    if not isinstance(fiscal.value, Date) or "-" in fiscal.value.iso:
        return None
    return Mention("date", start, fiscal.end, Date(f"FY{fiscal.value.iso[-4:]}-{part}"))


def read_split(passage: Passage, position: int) -> Mention | None:
    """Two years that follow each other: "2024/25", "2024-2025"."""
    found = _SPLIT.match(passage.folded, position)
    if not found or not _is_next(year := int(found[1]), found[3]):
        return None
    if not passage.wanted and (
        passage.follows_document(position)
        or is_counted(passage, found.end())
        or passage.lexicon.currencies.before(passage.folded, position)
    ):
        return None
    split = Date(f"{year}/{year + 1}")
    if not 1 <= int(found[3]) <= 12:
        return Mention("date", position, found.end(), split)
    if found[2] == "-":
        return None  # ISO 8601's month
    both, why = (Date(f"{year}-{found[3]}"), split), "it may be a month or a split year"
    return Mention("date", position, found.end(), None, both, note=why)


def _is_next(year: int, written: str) -> bool:
    return str(year + 1).endswith(written)
