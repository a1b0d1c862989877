"""Dates written in digits alone."""

import re
from dataclasses import replace

from sourcemark.domain.values import Date, Mention
from sourcemark.normalize.candidates import doubted, iso_dates, with_readings
from sourcemark.normalize.dates.parts import (
    CONTINUES,
    YEARS,
    NotADate,
    century_doubt,
    in_century,
    is_counted,
    iso_day,
    years_at,
)
from sourcemark.normalize.dates.times import read_time
from sourcemark.normalize.lexicon.languages import in_any_language
from sourcemark.normalize.lexicon.phrases import word_before
from sourcemark.normalize.lexicon.vocabulary import ROMAN_NUMERALS
from sourcemark.normalize.passage import Passage

_NUMERIC = re.compile(
    r"(\d{1,4})( ?[-/.] ?| {1,3}|[\\_年])(\d\d?|[ivx]{1,4})"
    r"( ?[-/.,] ?| {1,3}|[\\_月])(\d{4}|\d\d?)(?!\d)日?"
)
_SUFFIXED = re.compile(r"[_/][a-z0-9]|-[a-z]{1,2}(?![a-z])")
_YEAR_MONTH = re.compile(
    r"(\d{4}|\d\d?)( {0,2}[-/.~] {0,2})(\d{4}|\d\d?)(?![\da-z]|[.,/-]\d|[/-][a-z]|:\d\d| ?%)"
)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?!\d)")
_COMPACT_YEAR_LAST = re.compile(r"(\d\d)(\d\d)((?:19|20)\d\d)(?!\d)")
_MORE_FIGURES = re.compile(r" \d++(?![:h.,]\d)")
_DAY_AND_MONTH = re.compile(
    r"(?<![\d.,])\d\d?(?:(?:[ \t]{1,9}|[./-])\d\d?|\.? [a-z]{4,9}|,)[ \t]{1,9}\Z"
)
_REST_OF_YEAR = re.compile(r" (\d\d)(?![\w:%]|[.,/-]\d)")
_SPACED_MONTH = re.compile(r"(?<!\d )(0[1-9]|1[0-2]) ((?:19|20)\d\d)(?!\w|[ .,/-]\d)")
_WORDS = re.compile("[a-z]+")
_DOTTED_LANGUAGES = ("de", "nl", "fr", "it")
_ByOrder = dict[str | None, str | None]  # the day that each order of the numbers gives, if any


def read_numeric(passage: Passage, position: int) -> Mention | NotADate | None:
    """Three numbers that are a day, a month and a year in some order."""
    found = _NUMERIC.match(passage.folded, position)
    if not found or not _has_shape(passage, found):
        return None
    if passage.wanted != "date" and not _is_likely(passage, found):
        return None
    first, mark, second, _, third = found.groups()
    start, end = found.span()
    month = int(second) if second.isdigit() else ROMAN_NUMERALS.index(second) + 1
    if len(first) == 4 or not second.isdigit():
        year, day = (first, third) if len(first) == 4 else (third, first)
        iso = iso_day(int(year), month, int(day))
        return Mention("date", start, end, Date(iso)) if iso else NotADate(end)
    short = len(third) < 4
    last = in_century(int(third)) if short else int(third)
    days = _either_order(int(first), month, last) if len(third) > 1 else {}
    customs = passage.conventions.customs
    if short and len(first) == 2 and customs and customs.order == "YMD":
        days["YMD"] = iso_day(in_century(int(first)), month, int(third))
    if not any(days.values()):
        return None if mark.isspace() else NotADate(end)
    doubt = century_doubt(int(third)) if short else None
    if mark.isspace() and not (passage.alone or _is_labelled(passage, start)):
        doubt = "these may be three numbers and not a date"
    mention = _in_order(passage, found, days, doubt)
    rest = third in ("19", "20") and _REST_OF_YEAR.match(passage.folded, end)
    if not rest or read_time(passage, end):
        return mention
    why = "a space may have broken its year"
    if not passage.ends_cell(rest.end()):
        return doubted(mention, why)
    split = iso_dates(mention)
    joined = (iso_day(int(third + rest[1]), int(day[5:7]), int(day[8:])) for day in split)
    both = map(Date, (*split, *filter(None, joined)))
    return with_readings(replace(mention, end=rest.end()), both, why)


def _either_order(first: int, second: int, year: int) -> _ByOrder:
    return {"DMY": iso_day(year, second, first), "MDY": iso_day(year, first, second)}


def _in_order(passage: Passage, found: re.Match[str], days: _ByOrder, doubt: str | None) -> Mention:
    """The day that the document's order picks among those that the numbers may be."""
    start, end = found.span()
    conventions = passage.conventions
    candidates = tuple(Date(iso) for iso in dict.fromkeys(days.values()) if iso)
    if len(candidates) == 1:
        return Mention("date", start, end, candidates[0], doubt=doubt)
    order, basis, why = conventions.order
    if order == "YMD":
        # Canada's 26-03-04 starts with its year, but its 03/04/26 may be anything.
        if conventions.customs and found[2] not in conventions.customs.date_pattern:
            order = None
        why = f"{conventions.locale} does not say whether the day or the month is first"
    elif days.get("YMD") and int(found[1]) > 12:
        order, why = None, f"the year may come first in {conventions.locale}"
    if chosen := days.get(order):
        note, doubt = conventions.order.why, None if order == "YMD" else doubt
        return Mention("date", start, end, Date(chosen), basis=basis, note=note, doubt=doubt)
    return Mention("date", start, end, None, candidates, note=why)


def _has_shape(passage: Passage, found: re.Match[str]) -> bool:
    """Whether three numbers are sized and parted as a date's are, and are no part of more."""
    first, mark, second, other_mark, third = found.groups()
    year, end = first if len(first) == 4 else third, found.end()
    if len(first) == 3 or len(first) == 4 == len(third) or (len(year) == 1 and len(first) != 2):
        return False
    if len(year) == 4 and int(year) not in YEARS and not (passage.alone and int(year) >= 1000):
        return False
    if not second.isdigit() and (second not in ROMAN_NUMERALS or len(year) != 4 or mark.isspace()):
        return False
    # More digits may be the second date of a range, or the next field of a CSV file.
    if CONTINUES.match(passage.folded, end) and passage.at(end) != ",":
        second_date = _NUMERIC.match(passage.folded, end + 1)
        if not second_date or len(second_date[0]) < len("1/1/26") or passage.at(end) == ".":
            return False
    if mark == other_mark or mark == "年" or mark.strip() == other_mark.strip():
        return True
    if (mark.isspace() or other_mark.isspace()) and len(third) == 4 and "," not in other_mark:
        return _is_labelled(passage, found.start())  # a scan has lost one of its marks
    if other_mark.strip() != "," or len(first) == 4 or not second.isdigit():
        return False
    rises = second[0] != "0" and int(first) < int(second)  # "5/3, 2016", but "pages 12-15, 2016"
    return mark == "/" or (mark == "-" and (passage.wanted == "date" or not rises))


def _is_likely(passage: Passage, found: re.Match[str]) -> bool:
    """Tell a date in running text from a version, a reference or a row of figures."""
    first, mark, second, _, third = found.groups()
    start, end = found.span()
    folded, word = passage.folded, word_before(passage.folded, start)
    if _SUFFIXED.match(folded, end) and not _NUMERIC.match(folded, end + 1):
        return False
    full_year = len(first) == 4 or len(third) == 4
    if word in passage.lexicon.references:
        return False
    if mark.isspace():
        before = passage.behind(start, 2)
        if before.rstrip(" ")[-1:].isdigit() or _MORE_FIGURES.match(folded, end):
            return False
        if _is_labelled(passage, start):
            return full_year or len(first + second + third) == len("140531")
        if is_counted(passage, end):
            return False
        padded = len(first + second + third) == len("14052031")
        likely = (padded or before[:1].isalpha()) if mark == " " else padded and second[0] == "0"
        return full_year and likely and word not in passage.lexicon.documents
    if full_year:
        return True
    if len(third) == 1 or (passage.at(end).isalpha() and passage.at(end) != "t"):
        return False
    if mark == "/":
        return True
    if mark.strip() == ".":
        usual = passage.conventions.language in _DOTTED_LANGUAGES
        if len(first + second) < 4 and not (usual and passage.behind(start).strip()):
            return False  # the clause 4.1.10
        named = passage.behind(start, 2)[:1].isalpha() and first[0] != "0" and second[0] != "0"
        if named and not usual and not _announces_date(word):
            return False  # macOS 10.11.12
    return word not in passage.lexicon.documents


def _is_labelled(passage: Passage, start: int) -> bool:
    """Whether a label such as "Date of birth:" stands before, in its cell or the one before."""
    label = _WORDS.findall(passage.behind(start).rstrip().rpartition("\t")[2])[-3:]
    return not in_any_language("dates", "keys").isdisjoint(label)


def _announces_date(word: str) -> bool:
    return any(word in in_any_language("dates", key) for key in ("leads", "keys"))


def read_partial(passage: Passage, position: int) -> Mention | None:
    """A month and its year, a day with no separators, or a year alone."""
    if found := _YEAR_MONTH.match(passage.folded, position):
        return _year_and_month(passage, found)
    if found := _COMPACT.match(passage.folded, position):
        iso = iso_day(*map(int, found.groups()))
        timed = passage.at(found.end()) == "t" and read_time(passage, found.end())
        if iso and (timed or passage.wanted == "date"):
            return Mention("date", position, found.end(), Date(iso))
    if passage.wanted != "date":
        return None
    if found := _COMPACT_YEAR_LAST.match(passage.folded, position):
        return _year_last(passage, found)
    if found := _SPACED_MONTH.match(passage.folded, position):
        doubt = None if passage.alone else "these may be two numbers and not a month"
        return Mention("date", position, found.end(), Date(f"{found[2]}-{found[1]}"), doubt=doubt)
    if _DAY_AND_MONTH.search(passage.behind(position)):
        return None  # the year of "31 02 2031" or "15 Mrach 2031" is not the date that was meant
    for year in years_at(passage, position):
        if not year.marked and year.value in YEARS:
            return Mention("date", position, year.end, Date(str(year.value)))
    return None


def _year_last(passage: Passage, found: re.Match[str]) -> Mention | None:
    first, second, year = map(int, found.groups())
    days = _either_order(first, second, year)
    doubt = "these digits may be a reference and not a date"
    return _in_order(passage, found, days, doubt) if any(days.values()) else None


def _year_and_month(passage: Passage, found: re.Match[str]) -> Mention | None:
    start, end = found.span()
    month, year = sorted((found[1], found[3]), key=len)
    if len(year) != 4 or len(month) == 4 or not (1900 <= int(year) < 2100 and 0 < int(month) <= 12):
        return None
    doubt = None
    if found[1] == year and len(month) == 2 and int(month) == (int(year) + 1) % 100:
        doubt = f"this may be the years {year} and {int(year) + 1}"
    if passage.wanted != "date":
        decimal = "." in found[2] and not (len(found[1]) == 2 and found[1][0] == "0")
        if decimal or doubt or passage.follows_document(start):
            return None
        if passage.opens(end, passage.lexicon.currencies, passage.lexicon.units):
            return None
    return Mention("date", start, end, Date(f"{year}-{int(month):02}"), doubt=doubt)
