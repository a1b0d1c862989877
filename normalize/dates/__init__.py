"""The grammar of dates."""

import re
from dataclasses import replace

from sourcemark.domain.values import Date, Mention
from sourcemark.normalize.candidates import iso_dates, with_readings
from sourcemark.normalize.dates.named import read_named
from sourcemark.normalize.dates.numeric import read_numeric, read_partial
from sourcemark.normalize.dates.parts import NotADate
from sourcemark.normalize.dates.periods import (
    read_fiscal,
    read_named_period,
    read_short_period,
    read_split,
)
from sourcemark.normalize.dates.times import in_region, read_time
from sourcemark.normalize.passage import Passage

__all__ = ["NotADate", "read_date"]

# What follows a date's first number tells which forms it may have.
_SECOND_PART = re.compile(
    r"\d++(?:(?P<dash>[-/]\d{1,4}[-/][a-z]{3})|[^a-z\d\t]{0,130}+(?P<word>[a-z]++))?"
)
_WORDS = re.compile("[a-z]+")
_LONGEST_START = 120  # characters before a month's name ends, as in a deed's opening


def read_date(passage: Passage, position: int, *, timed: bool = True) -> Mention | NotADate | None:
    """The date that starts at a position, with any time that follows it."""
    second = _SECOND_PART.match(passage.folded, position)
    if second:
        found = read_numeric(passage, position) or read_split(passage, position)
    else:
        found = read_fiscal(passage, position)
    if not second or second["dash"] or second["word"] in passage.lexicon.date_words:
        found = found or read_short_period(passage, position) or _in_words(passage, position)
    if second:
        found = found or read_partial(passage, position)
    if timed and isinstance(found, Mention) and (time := read_time(passage, found.end)):
        return with_time(passage, found, *time)
    return found


def _in_words(passage: Passage, position: int) -> Mention | NotADate | None:
    following = _WORDS.findall(passage.folded, position, position + _LONGEST_START)
    if passage.lexicon.period_names.isdisjoint(following):
        return None
    return read_named(passage, position) or read_named_period(passage, position)


def with_time(passage: Passage, mention: Mention, time: str, end: int) -> Mention:
    """A day with its time. A month or a quarter is left as it is."""
    days = iso_dates(mention)
    if len(days[0]) != len("2026-03-12"):
        return mention
    moments = [in_region(passage, day + time, end) for day in days]
    mention = replace(mention, end=min(end for _, end in moments))
    return with_readings(mention, [Date(moment) for moment, _ in moments])
