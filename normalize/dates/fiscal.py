"""Fiscal years and split years. They keep their names, as the text does not give their days."""

import re

from sourcemark.domain.values import Date, Mention
from sourcemark.normalize.dates.parts import in_century, is_counted
from sourcemark.normalize.passage import Passage

_ENDS = r"(?![\da-z]|[.,/-]\d|[/-][a-z]{1,3}\d| ?%)"
_YEAR = re.compile(
    r"[ -]?(?P<first>(?:19|20)\d\d|'?\d\d)(?:(?: ?[/-] ?| to )(?P<second>(?:19|20)?\d\d))?"
    rf"(?:[ /-]?(?P<part>q[1-4]|h[12]))?{_ENDS}"
)
_SPLIT = re.compile(rf"((?:19|20)\d\d)(/|-| / )((?:19|20)?\d\d){_ENDS}")
_ABBREVIATION = 4  # characters; only "FY" and its like take a year of two digits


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
    return part_of(fiscal, found["part"].upper(), position) if found["part"] else fiscal


def part_of(fiscal: Mention, part: str, start: int) -> Mention | None:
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
