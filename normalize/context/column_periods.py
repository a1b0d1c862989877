"""Tell the years, dates and ranges that head columns from amounts."""

import re

YEAR = r"(?:19|20)\d\d"
# Periods that head columns, and that no one would take for amounts.
DATED = (
    rf"(?:\d\d?[./-]\d\d?[./-](?:\d\d){{1,2}}|{YEAR}(?:[./-]\d\d[./-]|[/-](?:\d\d)?)\d\d"
    rf"|\d\d?[./]{YEAR})(?![\d,])"
)
SHORT_YEAR = r"(?:(?:fy ?|[qh][1-4][/ ]|[1-4][qh]|\b[a-z]{3}-)\d\d|(?:level|stage|tier) \d)\b"
_COUNTED = re.compile(r"\d[ .,)]? ?\Z")
_NOT_COUNTED = re.compile(
    rf"(?:(?<!\d)(?:{YEAR}|{DATED}|{SHORT_YEAR})|\b(?:x|in) (?:[€$£] ?|eur )?1) \Z"
)
_MONTH = r"(?:jan|feb|mar|apr|ma[iyj]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
# These may be amounts too: "12.25" is a month, and "0-30" is an age in days.
_PERIOD = re.compile(
    rf"(?<![\d.,])(?:{DATED}|(?:\d\d?\.? ?)?{_MONTH}[ '-]{{0,2}}(?:{YEAR}|\d\d)|{YEAR}|{SHORT_YEAR}"
    r"|(?:[qh][1-4]|\d\d?m)[ '/-]\d\d|\d{1,3} ?[-/] ?\d{1,3}(?:/\d\d)?|(?:[<>]|over) ?\d{1,3}"
    r"|\d{1,3} ?\+|(?:0?[1-9]|1[0-2])\.(?P<year>\d\d))(?!\d|[.,]\d)"
)


def without_periods(line: str) -> tuple[str, int]:
    """A folded line with tabs in place of what may be its periods, and how many those are."""
    years = [int(found["year"]) for found in _PERIOD.finditer(line) if found["year"]]
    if years and max(years) - min(years) > len(years):  # "12.50" and "11.20"
        return line, 0
    return _PERIOD.subn(lambda found: "\t" * len(found[0]), line)


def follows_figure(folded: str, position: int) -> bool:
    """Whether a figure comes just before, other than those of "2025 k€" and "x 1 million"."""
    before = folded[max(0, position - 16) : position]
    return bool(_COUNTED.search(before)) and not _NOT_COUNTED.search(before)
