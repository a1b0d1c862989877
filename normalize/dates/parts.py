"""The parts of a date: a day, a month's name, a year, and what may stand between them."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from sourcemark.normalize.lexicon.unit_names import asked_only, unit_symbols
from sourcemark.normalize.lexicon.vocabulary import Month
from sourcemark.normalize.passage import Passage

PIVOT = 50  # a two-digit year below this is 20xx, and any other 19xx, as in mail headers
YEARS = range(1800, 2200)  # in running text, any other number is not taken for a year
CONTINUES = re.compile(r"[./,-]\d")

_NEAR_PIVOT = range(40, 70)  # an expiry in 2055 and a birth in 1945 are both likely enough
_YEAR = re.compile(
    r"(\d{4})(?!\d|\.\d\d(?![\d.]))"
    r"|'?(\d\d)(?![\d:]|[.,/]\d| ?%)"
    r"|(1\.9\d\d|2\.0\d\d)(?![\d]|[.,]\d)"
)
_WORD = re.compile(r"[a-z]++")
_SPACE = r" {0,60}+(?>(?:\n {0,60}+){0,2})"
_SEPARATOR = re.compile(rf"\.?{_SPACE}[-/,.]?{_SPACE}")
_RESTATED_DAY = re.compile(r" ?\((\d\d?)(?: ?[a-z°]{1,2})?\)")
_RESTATED_YEAR = re.compile(r" ?\((\d\.?\d{3})\)")
# A word, a blank to fill in, the rest of "20 26", or the real year of "3 May 25, 2026".
_NOT_AFTER_YEAR = re.compile(
    r"[a-z_]|(?<=19|20) \d\d(?![\d:]|[.,/]\d)|,? (?:19|20)\d\d(?![\d]|[.,/-]\d)"
)
_LOWER_WORD = re.compile(r" [a-zà-ÿ]")
_SYMBOL = re.compile(r" ?(?!in\b)([A-Za-z]{1,4})(?![^\W\d])")
_MOST_LINKS = 3


class NotADate(NamedTuple):
    """Text with a date's shape that names no one real day. No part of it is read again."""

    end: int
    why: str = "names a day that does not exist"


class DatePart(NamedTuple):
    value: int
    end: int
    marked: bool = False  # a day that is an ordinal or a word; a year of two digits


def iso_day(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None


def in_century(year: int) -> int:
    return year + (2000 if year < PIVOT else 1900)


def century_doubt(year: int) -> str | None:
    return f"the year {year} may be 19{year} or 20{year}" if year in _NEAR_PIVOT else None


def is_counted(passage: Passage, end: int) -> bool:
    """Whether a unit or a currency of its own follows some digits, as in "2000-2001 kg"."""
    folded, lexicon = passage.folded, passage.lexicon
    if (symbol := _SYMBOL.match(passage.text, end)) and symbol[1] in unit_symbols():
        return symbol[1] not in asked_only()
    found = lexicon.currencies.after(folded, end) or lexicon.units.after(folded, end)
    if not found or folded[end : found[1]] not in ("", " "):
        return False
    return not folded[found[2] : found[2] + 2].strip(" (-")[:1].isdigit()


def days_at(passage: Passage, position: int) -> list[DatePart]:
    """The ways to read a day here, the longest first."""
    if found := passage.lexicon.day.match(passage.folded, position):
        ordinal_o = passage.conventions.language in ("es", "pt", "it")
        if passage.text[found.end(1) : found.end()] == "O" and not ordinal_o:
            return []  # a scan's "3O May"
        bare = DatePart(int(found[1]), found.end(1))
        return [DatePart(bare.value, found.end(), True), bare] if found[2] else [bare]
    days = set()
    for words in passage.lexicon.numbers if passage.at(position).isalpha() else ():
        for whole in words.wholes(words.pieces(passage.folded, position)):
            if 1 <= whole.value <= 31 and whole.end > 0:
                again = _RESTATED_DAY.match(passage.folded, whole.end)
                end = again.end() if again and int(again[1]) == whole.value else whole.end
                days.add(DatePart(whole.value, end, True))
    return sorted(days, key=lambda day: -day.end)


def years_at(passage: Passage, position: int) -> list[DatePart]:
    """The ways to read a year here, the longest first."""
    if found := _YEAR.match(passage.folded, position):
        if found[2]:
            return [DatePart(in_century(int(found[2])), found.end(), True)]
        if found[3] and not passage.behind(position, 4).endswith((" de ", "del ")):
            return []  # only Spanish and Portuguese write "de 2.026"
        year = int(found[0].replace(".", ""))
        likely = year in YEARS or (passage.alone and year >= 1000)
        return [DatePart(year, found.end())] if likely else []
    years = set()
    for words in passage.lexicon.numbers if passage.at(position).isalpha() else ():
        for year, end in words.years(passage.folded, position):
            again = _RESTATED_YEAR.match(passage.folded, end)
            agrees = again and again[1].replace(".", "") == str(year)
            years.add(DatePart(year, again.end() if again and agrees else end))
    return sorted(years, key=lambda year: -year.end)


def month_at(passage: Passage, position: int) -> tuple[Month, int] | None:
    """The month named here, and where its name ends."""
    word = _WORD.match(passage.folded, position)
    month = word and passage.lexicon.months.get(word[0])
    return (month, word.end()) if word and month else None


def past_separator(passage: Passage, position: int) -> int:
    separator = _SEPARATOR.match(passage.folded, position)
    return separator.end() if separator else position


def next_starts(passage: Passage, position: int) -> Iterator[int]:
    """Where a date's next part may start: past punctuation, and past words such as "day of"."""
    for _ in range(_MOST_LINKS):
        position = past_separator(passage, position)
        yield position
        if not (link := passage.lexicon.links.after(passage.folded, position)):
            return
        position = link[2]


def days_after(passage: Passage, position: int) -> Iterator[DatePart]:
    for start in next_starts(passage, position):
        yield from days_at(passage, start)


def month_after(passage: Passage, position: int) -> tuple[Month, int, int] | None:
    """The month that is named next, with its start and end."""
    for start in next_starts(passage, position):
        if month := month_at(passage, start):
            return month[0], start, month[1]
    return None


def year_after(passage: Passage, position: int, *, short: bool = True) -> DatePart | None:
    """The year that comes next, which may have two digits if `short`."""
    for start in next_starts(passage, position):
        for year in years_at(passage, start):
            if not year.marked or (short and _is_short_year(passage, position, start, year.end)):
                return year
    return None


def _is_short_year(passage: Passage, position: int, start: int, end: int) -> bool:
    """Whether two digits are a year, and not what comes next: "on 12 March 26 people left"."""
    folded, lexicon = passage.folded, passage.lexicon
    between = folded[position:start]
    if "\n" in between or "  " in between or between in (" - ", " . "):
        return passage.alone
    if _NOT_AFTER_YEAR.match(folded, end) or lexicon.currencies.after(folded, end):
        return False
    if folded[start] == "'":
        return True
    if passage.opens(end, lexicon.units, lexicon.scales):
        return False
    month = month_after(passage, end)
    if month and "\n" not in folded[end : month[1]]:
        return False  # the next date's day, as in "12 March-15 April"
    linked = not between.endswith(" ") or between.strip(" ,.").isalpha()
    return linked or passage.wanted == "date" or not _LOWER_WORD.match(passage.text, end)
