"""Dates that computers write as one number, and the keys that say that they are dates."""

import re
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from sourcemark.domain.values import Date, Mention
from sourcemark.normalize.context.cells import surroundings
from sourcemark.normalize.dates.parts import iso_day
from sourcemark.normalize.lexicon.folds import fold
from sourcemark.normalize.lexicon.languages import in_any_language
from sourcemark.normalize.passage import Passage

_UNIX = re.compile(r"[1-9]\d{8,12}(?:\.\d{1,6})?")
_SERIAL = re.compile(r"(\d{5})(?:[.,](\d{1,15}))?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:([01]\d|2[0-3])([0-5]\d)([0-5]\d))?")
_RARER_ISO = re.compile(r"(?:19|20)\d\d-(?:\d{3}(?:T.+)?|\d\d-\d\dT24:.+)")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SERIAL_EPOCH = date(1899, 12, 30)
_SERIALS = range(10_000, 73_051)  # 1927 to 2099
_SECONDS = range(10**8, 4_102_444_800)  # 1973 to 2099
_LONGEST_KEY = 4  # words
_DATA_MEANS_DATE = ("it", "pt")


def keyed_date(passage: Passage, start: int, end: int) -> Mention | None:
    """A Unix time, a spreadsheet's serial or 20260312, under a key that says it is a date."""
    written = passage.folded[start:end]
    if not (_SERIAL.fullmatch(written) or _UNIX.fullmatch(written) or _COMPACT.fullmatch(written)):
        return None
    around = surroundings(passage.index, start)
    names = (around.heading,) if len(around.row) > 2 else (around.heading, around.label)
    keys = {_key_of(name, passage.conventions.language) for name in names}
    if "other" in keys or keys == {None}:
        return None
    forms = [(from_unix, "a Unix time"), (from_compact, "a date without separators")]
    if "date" in keys:
        forms.append((from_serial, "a spreadsheet's serial date"))
    for read, note in forms:
        if iso := read(written):
            return Mention("date", start, end, Date(iso), basis="document", note=note)
    return None


@lru_cache(maxsize=1024)
def _key_of(name: str, language: str | None) -> Literal["date", "time", "other"] | None:
    """What a heading or key says that its values are, if it says."""
    last = re.split(r"\.(?=[^\s.])", name.strip(" :=\"'"))[-1]
    tokens = re.findall("[a-z]+", fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", last)))
    spaced = f" {' '.join(tokens)} "
    if any(f" {words} " in spaced for words in in_any_language("dates", "not_keys")):
        return "other"
    if len(tokens) > _LONGEST_KEY:
        return None
    keys = in_any_language("dates", "keys").intersection(tokens)
    if keys - {"data"} or (keys and language in _DATA_MEANS_DATE):
        return "date"
    times = in_any_language("dates", "time_keys").intersection(tokens)
    return "time" if times - {"at"} or (times and " " not in last) else None


def from_unix(written: str) -> str | None:
    """The moment that Unix seconds or milliseconds name."""
    for per_second in (1, 1000) if _UNIX.fullmatch(written) else ():
        if int(Decimal(written)) // per_second in _SECONDS:
            moment = _EPOCH + timedelta(microseconds=int(Decimal(written) * 10**6 / per_second))
            whole_milliseconds = moment.microsecond and not moment.microsecond % 1000
            return moment.isoformat(timespec="milliseconds" if whole_milliseconds else "auto")
    return None


def from_compact(written: str) -> str | None:
    """The day of 20260312, or the moment of 20260312101500."""
    found = _COMPACT.fullmatch(written)
    day = iso_day(*map(int, found.groups()[:3])) if found else None
    return f"{day}T{':'.join(found.groups()[3:])}" if found and day and found[4] else day


def from_rarer_iso(written: str) -> str | None:
    """ISO 8601's day of the year, 2026-071, or its end of a day, 2026-03-12T24:00."""
    if not _RARER_ISO.fullmatch(written):
        return None
    from dateutil.parser import isoparse

    try:
        moment = isoparse(written)
    except ValueError:
        return None
    return moment.isoformat() if "T" in written else moment.date().isoformat()


def from_serial(written: str) -> str | None:
    """The day, or moment, that a spreadsheet's serial number names in the 1900 system."""
    serial = _SERIAL.fullmatch(written)
    if not serial or int(serial[1]) not in _SERIALS:
        return None
    day = _SERIAL_EPOCH + timedelta(days=int(serial[1]))
    seconds = min(round(Decimal(f"0.{serial[2] or 0}") * 86_400), 86_399)
    moment = datetime.combine(day, time()) + timedelta(seconds=seconds)
    return (moment if seconds else day).isoformat()
