"""The grammar of dates."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from sourcemark.normalize.lexicon import Month
from sourcemark.normalize.passage import Passage
from sourcemark.normalize.times import read_time
from sourcemark.normalize.values import Date, Mention

PIVOT = 50  # a two-digit year below this is 20xx, and any other 19xx, as in mail headers
_NEAR_PIVOT = range(40, 70)  # an expiry in 2055 and a birth in 1945 are both likely enough
_YEARS = range(1800, 2200)

_ENDS = r"(?!\d|[.,/-]\d|:\d\d| ?%)"
_NUMERIC = re.compile(
    r"(\d{1,4})( ?[-/.] ?|[ \\_年])(\d\d?)( ?[-/.,] ?|[ \\_月])(\d{4}|\d\d?)(?!\d)日?"
)
_CONTINUES = re.compile(r"[./,-]\d")
_YEAR_MONTH = re.compile(rf"(\d{{4}}|\d\d?)( {{0,2}}[-/.~] {{0,2}})(\d{{4}}|\d\d?){_ENDS}(?![a-z])")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?!\d)")
_ISO_WEEK = re.compile(r"(\d{4})-?w(\d\d)(?:-?([1-7]))?(?!\w)")
_QUARTER = re.compile(
    r"(?:[qt]([1-4])|([1-4])[qt])[ /-]?(?:fy ?)?(\d{4}|'?\d\d)(?!\w|[.,/-]\d)|(\d{4})[ /-]?[qt]([1-4])(?!\w)"
)
_YEAR = re.compile(r"(\d{4})(?!\d)|'?(\d\d)(?![\d:]|[.,/]\d| ?%)")
_WORD = re.compile(r"[a-z]++")
_SPACE = r" {0,60}+(?:\n {0,60}+){0,2}+"
_SEPARATOR = re.compile(rf"\.?{_SPACE}[-/,.]?{_SPACE}")
_RESTATED_DAY = re.compile(r" ?\(\d\d?(?: ?[a-z]{2})?\)")
_ASCTIME_YEAR = re.compile(r" (\d{4})(?!\d)")
_LOWER_WORD = re.compile(r" [a-zà-ÿ]")


class Refused(NamedTuple):
    """Text with a date's shape that names no real day. No part of it is read as anything else."""

    end: int


class _Part(NamedTuple):
    value: int
    end: int
    marked: bool = False  # a day that is an ordinal or a word; a year of two digits


def read_date(passage: Passage, position: int, *, timed: bool = True) -> Mention | Refused | None:
    """The date that starts at a position, with any time that follows it."""
    found = None
    if passage.folded[position].isdigit():
        found = _numeric(passage, position) or _period(passage, position)
    elif passage.folded[position] in "qt":
        found = _period(passage, position)
    found = found or _named(passage, position) or _named_period(passage, position)
    if found is None and passage.folded[position].isdigit():
        found = _year_and_month(passage, position) or _one_number(passage, position)
    if not timed or not isinstance(found, Mention):
        return found
    days = [day.iso for day in found.candidates or [found.value] if isinstance(day, Date)]
    if len(days[0]) == len("2026-03-12") and (time := read_time(passage, found.end)):
        moments = tuple(Date(day + time[0]) for day in days)
        if found.value:
            return replace(found, end=time[1], value=moments[0])
        return replace(found, end=time[1], candidates=moments)
    return found


def _iso(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None


def _century(year: int) -> int:
    return year + (2000 if year < PIVOT else 1900)


def _century_doubt(year: int) -> str | None:
    return f"the year {year} may be 19{year} or 20{year}" if year in _NEAR_PIVOT else None


def _numeric(passage: Passage, position: int) -> Mention | Refused | None:
    found = _NUMERIC.match(passage.folded, position)
    if not found or not _looks_like_date(passage, found):
        return None
    first, second, third = int(found[1]), int(found[3]), int(found[5])
    start, end = found.span()
    if len(found[1]) == 4:
        iso = _iso(first, second, third)
        return Mention("date", start, end, Date(iso)) if iso else Refused(end)
    order, basis, why = passage.conventions.order
    short = len(found[5]) < 4
    year = _century(third) if short else third
    readings: dict[str | None, str | None] = {}
    if len(found[5]) > 1:
        readings = {"DMY": _iso(year, second, first), "MDY": _iso(year, first, second)}
    customs = passage.conventions.customs
    if short and len(found[1]) == 2 and customs and customs.order == "YMD":
        readings["YMD"] = _iso(_century(first), second, third)
        if order != "YMD" and passage.conventions.order.basis == "document" and first > 12:
            order, why = None, f"the year may come first in {passage.conventions.locale}"
    candidates = tuple(Date(iso) for iso in dict.fromkeys(readings.values()) if iso)
    doubt = _century_doubt(third) if short and order != "YMD" else None
    if found[2] == " " and not passage.alone:
        doubt = "these may be three numbers and not a date"
    if not candidates:
        return Refused(end) if found[2] != " " else None
    if len(candidates) == 1:
        return Mention("date", start, end, candidates[0], doubt=doubt)
    if chosen := readings.get(order):
        return Mention("date", start, end, Date(chosen), basis=basis, note=why, doubt=doubt)
    if order:
        why = f"{passage.conventions.locale} does not say whether the day or the month is first"
    return Mention("date", start, end, None, candidates, note=why)


def _looks_like_date(passage: Passage, found: re.Match[str]) -> bool:
    """Tell three numbers that are a date from a version, a code or a row of figures."""
    first, mark, second, other_mark, third = found.groups()
    start, end = found.span()
    year = first if len(first) == 4 else third
    if (
        len(first) == 3
        or (len(first) == 4 == len(third))
        or (len(year) == 4 and int(year) not in _YEARS)
    ):
        return False
    if _CONTINUES.match(passage.folded, end):  # but a range of two dates, or a row of a CSV file
        if passage.at(end) not in "-," or (
            passage.at(end) == "-" and not _NUMERIC.match(passage.folded, end + 1)
        ):
            return False
    if mark.strip() != other_mark.strip() and mark != "年":
        if other_mark.strip() != "," or mark not in "/-" or len(first) == 4:
            return False
    if passage.wanted == "date":
        return len(year) > 1 or len(first) == 2
    if mark == " ":
        beside = passage.behind(start, 2).strip() + passage.folded[end : end + 2].strip()
        in_prose = passage.behind(start, 2)[:1].isalpha() and not any(map(str.isdigit, beside))
        return len(year) == 4 and in_prose and not passage.follows_reference(start)
    if len(year) == 4:
        return mark != "." or len(found[0]) == 10 or not passage.follows_reference(start)
    if len(third) == 1 or (passage.at(end).isalpha() and passage.at(end) != "t"):
        return False
    if mark == "/":
        return True
    if mark.strip() == "." and len(first + second) < 4:  # "4.1.10" is a clause in English
        if (
            passage.conventions.language not in ("de", "nl", "fr", "it")
            or not passage.behind(start).strip()
        ):
            return False
    return not passage.follows_reference(start)


def _year_and_month(passage: Passage, position: int) -> Mention | None:
    found = _YEAR_MONTH.match(passage.folded, position)
    if not found:
        return None
    month, year = sorted((found[1], found[3]), key=len)
    if (
        len(year) != 4
        or len(month) == 4
        or not (1900 <= int(year) < 2100 and 1 <= int(month) <= 12)
    ):
        return None
    if passage.wanted != "date":
        fiscal = found[1] == year and len(month) == 2 and int(month) == (int(year) + 1) % 100
        if "." in found[2] or fiscal or passage.follows_reference(position):
            return None
        if passage.currencies.after(passage.folded, found.end()):
            return None
    return Mention("date", position, found.end(), Date(f"{year}-{int(month):02}"))


def _one_number(passage: Passage, position: int) -> Mention | None:
    """A bare year, or 20260312."""
    if found := _COMPACT.match(passage.folded, position):
        iso = _iso(*map(int, found.groups()))
        timed = passage.at(found.end()) == "t" and read_time(passage, found.end())
        if iso and (timed or passage.wanted == "date"):
            return Mention("date", position, found.end(), Date(iso))
    elif passage.wanted == "date":
        for year in _years(passage, position):
            if not year.marked:
                return Mention("date", position, year.end, Date(str(year.value)))
    return None


def _period(passage: Passage, position: int) -> Mention | Refused | None:
    """A quarter or an ISO week in its short form."""
    if week := _ISO_WEEK.match(passage.folded, position):
        return _week(int(week[1]), int(week[2]), week[3], position, week.end())
    found = _QUARTER.match(passage.folded, position)
    if not found or "fy" in found[0]:  # a fiscal quarter is not the calendar's
        return None
    written = found[3] or found[4]
    short = len(written) < 4
    french = "t" in found[0]
    if (
        passage.wanted != "date"
        and french
        and (short or passage.conventions.language in ("en", "de", "nl"))
    ):
        return None
    year = _century(int(written.lstrip("'"))) if short else int(written)
    if year not in _YEARS or (
        short and " " in found[0] and "'" not in written and not passage.wanted
    ):
        return None
    return Mention(
        "date", position, found.end(), Date(f"{year}-Q{found[1] or found[2] or found[5]}")
    )


def _week(year: int, week: int, day: str | None, start: int, end: int) -> Mention | Refused:
    try:
        named = date.fromisocalendar(year, week, int(day or 1))
    except ValueError:
        return Refused(end)
    return Mention("date", start, end, Date(named.isoformat() if day else f"{year}-W{week:02}"))


def _named_period(passage: Passage, position: int) -> Mention | Refused | None:
    """A period in words: "first quarter of 2026", "week 11, 2026"."""
    folded, lexicon = passage.folded, passage.lexicon
    if week := lexicon.week.after(folded, position):
        for number in _following_days(passage, week[2]):
            for year in _following_years(passage, number.end):
                if not year.marked:
                    return _week(year.value, number.value, None, position, year.end)
        return None
    for number in _days(passage, position):
        if number.value <= 4 and (number.marked or passage.at(number.end) == "."):
            quarter = lexicon.quarter.after(folded, number.end + (passage.at(number.end) == "."))
            for year in _following_years(passage, quarter[2]) if quarter else ():
                if not year.marked:
                    return Mention(
                        "date", position, year.end, Date(f"{year.value}-Q{number.value}")
                    )
    return None


def _days(passage: Passage, position: int) -> list[_Part]:
    """The ways to read a day here, the longest first."""
    if found := passage.lexicon.day.match(passage.folded, position):
        bare = _Part(int(found[1]), found.end(1))
        return [_Part(bare.value, found.end(), True), bare] if found[2] else [bare]
    days = []
    for words in passage.lexicon.numbers if passage.at(position).isalpha() else ():
        for whole in words.wholes(words.pieces(passage.folded, position)):
            if 1 <= whole.value <= 31 and whole.end > 0:
                again = _RESTATED_DAY.match(passage.folded, whole.end)
                days.append(_Part(whole.value, again.end() if again else whole.end, True))
    return sorted(set(days), key=lambda day: -day.end)


def _years(passage: Passage, position: int) -> list[_Part]:
    """The ways to read a year here, the longest first."""
    if found := _YEAR.match(passage.folded, position):
        if found[2]:
            return [_Part(_century(int(found[2])), found.end(), True)]
        decimals = re.match(r"\.\d\d(?![\d.])", passage.folded[found.end() : found.end() + 4])
        return (
            [_Part(int(found[1]), found.end())] if int(found[1]) in _YEARS and not decimals else []
        )
    if not passage.at(position).isalpha():
        return []
    years = {
        year for words in passage.lexicon.numbers for year in words.years(passage.folded, position)
    }
    return sorted((_Part(*year) for year in years), key=lambda year: -year.end)


def _month(passage: Passage, position: int) -> tuple[Month, int] | None:
    word = _WORD.match(passage.folded, position)
    month = word and passage.lexicon.months.get(word[0])
    return (month, word.end()) if word and month else None


def _next_starts(passage: Passage, position: int) -> Iterator[int]:
    """Where a date's next part may start: past punctuation, and past words such as "day of"."""
    for _ in range(3):
        separator = _SEPARATOR.match(passage.folded, position)
        position = separator.end() if separator else position
        yield position
        if not (link := passage.lexicon.links.after(passage.folded, position)):
            return
        position = link[2]


def _following_days(passage: Passage, position: int) -> Iterator[_Part]:
    for start in _next_starts(passage, position):
        yield from _days(passage, start)


def _following_years(passage: Passage, position: int) -> Iterator[_Part]:
    for start in _next_starts(passage, position):
        between = passage.folded[position:start]
        for year in _years(passage, start):
            if not year.marked or _is_short_year(passage, between, year.end):
                yield year


def _is_short_year(passage: Passage, between: str, end: int) -> bool:
    """Whether two digits are a year, and not what comes next: "on 12 March 26 people left"."""
    if (
        "\n" in between
        or "  " in between
        or between.strip() in ("-", ".")
        and between[-1] == " "
        and between[0] == " "
    ):
        return passage.alone
    if passage.at(end).isalpha() or passage.currencies.after(passage.folded, end):
        return False
    linked = (
        not between.endswith(" ") or between.strip(" ,.").isalpha() or passage.at(end - 3) == "'"
    )
    return linked or passage.wanted == "date" or not _LOWER_WORD.match(passage.text, end)


def _dated(start: int, end: int, year: _Part, month: Month, day: _Part) -> Mention | Refused:
    iso = _iso(year.value, month.number, day.value)
    doubt = _century_doubt(year.value % 100) if year.marked else None
    return Mention("date", start, end, Date(iso), doubt=doubt) if iso else Refused(end)


def _named(passage: Passage, position: int) -> Mention | Refused | None:
    """A date whose month is a word, with its parts in any order."""
    if month := _month(passage, position):
        if found := _month_first(passage, position, *month):
            return found
    return _day_first(passage, position) or _year_first(passage, position)


def _day_first(passage: Passage, position: int) -> Mention | Refused | None:
    folded = passage.folded
    for day in _days(passage, position):
        for start in _next_starts(passage, day.end):
            if month := _month(passage, start):
                between = folded[day.end : start]
                if not day.marked and not passage.wanted and _is_apart(passage, position, between):
                    return None
                for year in _following_years(passage, month[1]):
                    return _dated(position, year.end, year, month[0], day)
            elif start == day.end + 1 and folded[day.end] in "-/":  # 23-2020-September
                for year in _years(passage, start):
                    if passage.at(year.end) == folded[day.end] and (
                        month := _month(passage, year.end + 1)
                    ):
                        return _dated(position, month[1], year, month[0], day)
    return None


def _is_apart(passage: Passage, position: int, between: str) -> bool:
    """Whether a number belongs to what is before it, as in "Page 12" above "March 2026"."""
    if "\n" not in between:
        return between.strip() in (",", "in") or (
            len(between) > 2 and between.strip() == "-" and passage.follows_reference(position)
        )
    word = passage.text[max(0, position - 20) : position].rpartition("\n")[2].split()[-1:]
    return not (word and word[0].isalpha() and word[0].islower()) or passage.follows_reference(
        position
    )


def _month_first(
    passage: Passage, position: int, month: Month, after: int
) -> Mention | Refused | None:
    folded = passage.folded
    for day in _following_days(passage, after):
        if passage.at(day.end).isalnum():
            continue
        for year in _following_years(passage, day.end):
            if not (
                year.marked and folded[day.end] in "-/" and passage.at(after) == " "
            ):  # March 12-15
                return _dated(position, year.end, year, month, day)
        time = read_time(passage, day.end)  # C's "Mar  3 10:00:00 2026"
        if time and (last := _ASCTIME_YEAR.match(folded, time[1])):
            if iso := _iso(int(last[1]), month.number, day.value):
                return Mention("date", position, last.end(), Date(iso + time[0]))
    for year in _following_years(passage, after):
        if year.marked and passage.at(year.end - 3) != "'":
            continue
        if passage.at(after) in "-/" and passage.at(year.end) == passage.at(after):  # Sep-2020-23
            for day in _days(passage, year.end + 1):
                return _dated(position, day.end, year, month, day)
        numeric = _CONTINUES.match(folded, year.end) and passage.at(year.end) != ","
        if not numeric and not passage.currencies.after(folded, year.end):
            return Mention("date", position, year.end, Date(f"{year.value}-{month.number:02}"))
    return None


def _year_first(passage: Passage, position: int) -> Mention | Refused | None:
    folded = passage.folded
    found = _YEAR.match(folded, position)
    if not found or not found[1] or int(found[1]) not in _YEARS:
        return None
    year = _Part(int(found[1]), found.end())
    start = next(_next_starts(passage, year.end))
    between = folded[year.end : start]
    if between in ("-", "/"):
        for day in _days(passage, start):  # 2020/23/Sep
            if passage.at(day.end) == between and (month := _month(passage, day.end + 1)):
                return _dated(position, month[1], year, month[0], day)
    month = _month(passage, start)
    if not month or "\n" in between or len(between) > 3 or between == ". ":
        return None
    tight = " " not in between
    if (month[0].foreign and not tight and not passage.wanted) or (
        not tight and _month_first(passage, start, *month)
    ):
        return None
    for day in _days(passage, next(_next_starts(passage, month[1]))):
        if "\n" not in folded[month[1] : day.end] and not _CONTINUES.match(folded, day.end):
            return _dated(position, day.end, year, month[0], day)
    if passage.text[start : month[1]] in ("may", "march") and not passage.wanted:
        return None  # verbs
    return Mention("date", position, month[1], Date(f"{year.value}-{month[0].number:02}"))
