"""Dates whose month is a word, with their parts in any order."""

import re

from sourcemark.domain.values import Date, Mention
from sourcemark.normalize.candidates import doubted
from sourcemark.normalize.dates.parts import (
    CONTINUES,
    DatePart,
    NotADate,
    century_doubt,
    days_after,
    days_at,
    iso_day,
    month_after,
    month_at,
    past_separator,
    year_after,
    years_at,
)
from sourcemark.normalize.dates.times import read_time
from sourcemark.normalize.lexicon.phrases import word_before
from sourcemark.normalize.lexicon.vocabulary import Month
from sourcemark.normalize.passage import Passage

_ASCTIME_YEAR = re.compile(r" (\d{4})(?!\d)")
_RANGE_OF_DAYS = re.compile(r" ?[-/&] ?\d\d?(?:st|nd|rd|th)?(?![\d:]|[.,/]\d)(?=,? (?:19|20)\d\d)")
_FIGURE = re.compile(r" \d++(?!:)")
_DECIMALS = re.compile(r"[./-]\d|,\d\d(?![\d.,])")
_SLASH = re.compile(r" ?/ ?(?=[a-z])")
_VERBS = ("may", "march")
_NO_YEAR = "is not a date with a year"


def read_named(passage: Passage, position: int) -> Mention | NotADate | None:
    if passage.folded[position].isalpha() and (month := month_at(passage, position)):
        # French "sept" is a month or a day.
        found = _month_first(passage, position, *month)
        return found or _day_first(passage, position)
    return _day_first(passage, position) or _year_first(passage, position)


def _dated(start: int, end: int, year: DatePart, month: Month, day: DatePart) -> Mention | NotADate:
    iso = iso_day(year.value, month.number, day.value)
    doubt = century_doubt(year.value % 100) if year.marked else None
    return Mention("date", start, end, Date(iso), doubt=doubt) if iso else NotADate(end)


def _day_first(passage: Passage, position: int) -> Mention | NotADate | None:
    for day in days_at(passage, position):
        if found := month_after(passage, day.end):
            month, start, end = found
            between = passage.folded[day.end : start]
            if not day.marked and _is_apart(passage, position, between):
                return None
            if year := year_after(passage, _past_translation(passage, month, end)):
                return _dated(position, year.end, year, month, day)
        elif (mark := passage.at(day.end)) in "-/":  # 23-2020-September
            for year in years_at(passage, day.end + 1):
                if passage.at(year.end) == mark and (last := month_at(passage, year.end + 1)):
                    return _dated(position, last[1], year, last[0], day)
    return None


def _past_translation(passage: Passage, month: Month, end: int) -> int:
    """The end of a month that is named twice, as in a passport's "15 MAR /MARS 85"."""
    slash = _SLASH.match(passage.folded, end)
    again = slash and month_at(passage, slash.end())
    return again[1] if again and again[0].number == month.number else end


def _is_apart(passage: Passage, position: int, between: str) -> bool:
    """Whether a number belongs to what is before it, as in "Page 12" above "March 2026"."""
    if passage.alone:
        return False
    if between == " ":
        return passage.follows_reference(position)
    numbered = passage.follows_document(position)
    if "\n" not in between:
        return between.strip() in (",", "in") or (numbered and between in (" - ", " / "))
    word = passage.text[max(0, position - 20) : position].rpartition("\n")[2].split()[-1:]
    return numbered or not (word and word[0].isalpha() and word[0].islower())


def _month_first(
    passage: Passage, position: int, month: Month, after: int
) -> Mention | NotADate | None:
    folded, yearless = passage.folded, None
    for day in days_after(passage, after):
        if passage.at(day.end).isalnum():
            continue
        if span := passage.at(after) in " ." and _RANGE_OF_DAYS.match(folded, day.end):
            return NotADate(span.end(), "is a range of days")
        year = year_after(passage, day.end)
        if year and not (year.marked and _is_next_figure(passage, after, day, year)):
            return _dated(position, year.end, year, month, day)
        if year and folded[day.end] == "/" and year.value % 100 != day.value + 1:  # "Feb13/20"
            found = _dated(position, year.end, year, month, day)
            days = day.value < year.value % 100 <= 31 and not folded[after].isdigit()
            why = "the number after the slash may be another day"
            return doubted(found, why) if days and isinstance(found, Mention) else found
        time = read_time(passage, day.end)  # C's "Mar  3 10:00:00 2026"
        last = time and _ASCTIME_YEAR.match(folded, time[1])
        if time and last and (iso := iso_day(int(last[1]), month.number, day.value)):
            return Mention("date", position, last.end(), Date(iso + time[0]))
        if _is_yearless(passage, position, after, day):
            yearless = NotADate(day.end, _NO_YEAR)
    return _month_and_year(passage, position, month, after) or yearless


def _is_next_figure(passage: Passage, after: int, day: DatePart, year: DatePart) -> bool:
    """Whether two digits after "March 12" are no year, as in "March 12-15" and "Apr 25.00"."""
    mark = passage.folded[day.end]
    if mark in "-/.":
        return passage.folded[after] != mark or passage.at(after + 1) == " "
    return mark == " " and _FIGURE.match(passage.folded, year.end) is not None


def _is_yearless(passage: Passage, position: int, after: int, day: DatePart) -> bool:
    """Whether this is a whole "March 12", whose day must not start another value."""
    folded, lexicon = passage.folded, passage.lexicon
    if not re.fullmatch(r"\.? \d\d?(?:[a-z]{2})?", folded[after : day.end]) or day.value > 31:
        return False
    if passage.text[position].islower() or re.match(r"[.,:]\d| \d{3}| ?%", folded[day.end :][:4]):
        return False
    counts = passage.opens(day.end, lexicon.currencies, lexicon.units, lexicon.scales)
    dashed = folded[day.end : day.end + 2].strip().startswith("-")
    return dashed or not (counts or month_after(passage, day.end))


def _month_and_year(
    passage: Passage, position: int, month: Month, after: int
) -> Mention | NotADate | None:
    folded = passage.folded
    year = year_after(passage, after)
    if year is None or (year.marked and passage.at(year.end - 3) != "'"):
        return None
    if folded[after] in "-/" and passage.at(year.end) == folded[after]:  # Sep-2020-23
        for day in days_at(passage, year.end + 1):
            return _dated(position, day.end, year, month, day)
    currency = passage.lexicon.currencies.after(folded, year.end)
    priced = currency and not passage.folded[currency[2] : currency[2] + 2].strip()[:1].isdigit()
    if priced or _DECIMALS.match(folded, year.end) or _is_verb(passage, position, after):
        return None
    return Mention("date", position, year.end, Date(f"{year.value}-{month.number:02}"))


def _is_verb(passage: Passage, start: int, end: int) -> bool:
    if passage.wanted or passage.text[start:end] not in _VERBS:
        return False
    return word_before(passage.folded, start) in ("you", "we", "they", "it", "who", "which")


def _year_first(passage: Passage, position: int) -> Mention | NotADate | None:
    year = next(iter(years_at(passage, position)), None)
    if year is None or year.marked:
        return None
    if passage.folded[position].isalpha():
        return _notarial(passage, position, year)
    folded, start = passage.folded, past_separator(passage, year.end)
    between = folded[year.end : start]
    for day in days_at(passage, start) if between in ("-", "/") else ():  # 2020/23/Sep
        if passage.at(day.end) == between and (last := month_at(passage, day.end + 1)):
            return _dated(position, last[1], year, last[0], day)
    found = month_at(passage, start)
    if not found or "\n" in between or len(between) > 3 or between == ". ":
        return None
    month, end = found
    if " " in between:
        if month.foreign and not passage.wanted:
            return None
        if isinstance(_month_first(passage, start, month, end), Mention):
            return None
    for day in days_at(passage, past_separator(passage, end)):
        if "\n" not in folded[end : day.end] and not CONTINUES.match(folded, day.end):
            return _dated(position, day.end, year, month, day)
    if passage.text[start:end] in _VERBS and not passage.wanted:
        return None
    return Mention("date", position, end, Date(f"{year.value}-{month.number:02}"))


def _notarial(passage: Passage, position: int, year: DatePart) -> Mention | NotADate | None:
    """A deed's opening: "l'an deux mille vingt-six, le douze mars"."""
    for day in days_after(passage, year.end):
        linked = passage.lexicon.links.after(passage.folded, past_separator(passage, year.end))
        month = month_after(passage, day.end)
        if linked and month and not year_after(passage, month[2], short=False):
            return _dated(position, month[2], year, month[0], day)
    return None
