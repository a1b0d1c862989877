"""Find the currency that stands before or after a figure, and that is that figure's."""

import re
from typing import NamedTuple

from sourcemark.normalize.amounts.numerals import Figure, read_number
from sourcemark.normalize.amounts.scale_words import scale_word, short_scale
from sourcemark.normalize.amounts.signs import BOOKKEEPERS_MINUS
from sourcemark.normalize.amounts.unit_expressions import read_unit
from sourcemark.normalize.lexicon.currencies import (
    UNKNOWN,
    Currency,
    short_signs,
    without_stray_word,
)
from sourcemark.normalize.lexicon.languages import spellings, table
from sourcemark.normalize.lexicon.phrases import word_before
from sourcemark.normalize.passage import Passage

CHAINED = re.compile(r"[-/:_'^]\d|[-_][a-z]\b|\^")
NEXT_NUMERAL = re.compile(r"( {0,40})[-(]?(\d[\d.,']{0,40}+)")

_CLOSES = re.compile(r"(?: ?([a-z]{1,10})\.?)? ?\)|\t\)")
_INITIALS = re.compile(r"(?<![^\W\d])(?!X\Z)[A-Z]{1,2}\Z")
_MOST_GLUED_DIGITS = 7
_PRICED = re.compile(r"[1-9]\d*+(?:[.,' ]\d{3}|[.,](?:\d\d(?!\d)|-))|0[.,]\d\d")
_LOWER_CASE_SIGNS = ("kr", "zł", "lei", "đ")
_WITH_CENTS = re.compile(r"[\d.,' ]*[.,]\d\d|\d{1,3}(?:[,']\d{3})+")
_INITIALS_TOO = ("KR", "RS", "FR", "FT", "RP")  # signs that are seldom written in capitals
_CENTS = re.compile(r"[.,]\d\d\Z")
_SHORT_BEFORE = re.compile(r"(?<![\w./-])([^\W\d]{1,3}\.?) ?\Z")
_SHORT_AFTER = re.compile(r" ([^\W\d]{1,3}\.?)(?![\w/-]| ?\d)")
_FIRST_SYLLABIC = "\u0e00"  # the scripts from Thai on put no space between words


class Marker(NamedTuple):
    """A currency as written."""

    currency: Currency
    start: int
    end: int
    inner: str = ""  # the minus sign or bracket between a leading marker and its figure


def marker_before(passage: Passage, figure: Figure, floor: int) -> Marker | None:
    folded, currencies = passage.folded, passage.lexicon.currencies
    inner, position = _inner_sign(passage, figure)
    found = currencies.before(folded, position, floor)
    if found and found[0].power > 0 and passage.at(found[1] + 1) == " ":
        found = currencies.before(folded, position, found[1] + 1)  # "Size M $25"
    if not found:
        short = _SHORT_BEFORE.search(passage.text, max(floor, position - 5), position)
        return _short_sign(passage, figure, short, inner)
    marker = Marker(*without_stray_word(passage.index, found), inner)
    if marker.end < found[2] or _is_reference(passage, marker, figure):
        return None
    joined = passage.at(marker.start - 1) if marker.start > floor else ""
    if joined.isdigit() or marker.currency.power < 0 or not _is_currency(passage, marker, figure):
        return None
    dollar = joined.isalpha() and folded[marker.start] == "$"
    if dollar and _INITIALS.search(passage.text, max(0, marker.start - 4), marker.start):
        return marker._replace(currency=UNKNOWN)  # "Z$" is some dollar, but not the local one
    hyphened = joined == "-" and marker.currency.wordlike
    if hyphened and passage.behind(marker.start - 1).rstrip(".")[-1:].isalpha():
        return None  # the opening hours "Mo-Fr 8.00"
    if joined == "/" and currencies.before(folded, marker.start - 1):
        return None  # the rate "EUR/USD 1.0850"
    return marker if passage.alone or _may_lead(passage, marker, figure) else None


def _short_sign(
    passage: Passage, figure: Figure, found: re.Match[str] | None, inner: str = ""
) -> Marker | None:
    """A sign such as "Q" or "Kz", if the document names its currency or the text is one amount."""
    if not found or figure.spelled:
        return None
    signs = short_signs()
    written = found[1] if found[1] in signs else found[1].rstrip(".")
    if not (currency := signs.get(written)):
        return None
    leads, priced = found.start() < figure.start, _PRICED.match(passage.folded, figure.start)
    if not leads and (len(written) == 1 or read_unit(passage, figure.end, asked=True)):
        return None
    if passage.alone:
        meant = bool(priced) or (len(written) > 1 and not written.isupper() and inner != "-")
    else:
        meant = bool(priced and currency.members & passage.conventions.named)
    return Marker(currency, found.start(1), found.start(1) + len(written), inner) if meant else None


def _is_reference(passage: Passage, marker: Marker, figure: Figure) -> bool:
    """Whether letters and digits name something: "KR-2914", "PO-RM2914", "No. KR 2914"."""
    folded = passage.folded
    written, between = folded[figure.start : figure.end], folded[marker.end : figure.start]
    if not folded[marker.start : marker.end].rstrip(".").isalpha() or figure.spelled:
        return False
    if between in ("-", "- ", " - "):
        return not _WITH_CENTS.fullmatch(written) or bool(CHAINED.match(folded, figure.end))
    if not written.isdigit():
        return False
    if passage.text[marker.start : marker.end].rstrip(".") in _INITIALS_TOO:
        return not between or len(written) > 3
    before = passage.behind(marker.start, 3)
    if not between and before[-1:] in ("-", "/", "_") and before[-2:-1].isalpha():
        return True
    labelled = word_before(folded, marker.start) in spellings(table("currencies")["not_after"])
    return labelled and (not between or before.rstrip().endswith((":", ".", "#", "°")))


def _inner_sign(passage: Passage, figure: Figure) -> tuple[str, int]:
    """The sign in "$-5" or "$(5)", and where a currency before it would end."""
    start = figure.start
    before = passage.folded[max(0, start - 4) : start]
    if not before.rstrip(" ").endswith(("-", "+", "(", ".")):
        return "", start
    for sign in (*BOOKKEEPERS_MINUS, "-", "+"):
        for written in (sign, f"{sign} "):
            # "EUR - 5" may be a pause, but "EUR- 5" is a label.
            if before.endswith(written) and (written != "- " or before[-3:-2] in " $€£"):
                return sign[-1].replace(".", "-"), start - len(written)
    if before.endswith("(") and (closes := _CLOSES.match(passage.folded, figure.end)):
        scales = (passage.lexicon.scales, passage.lexicon.short_scales)
        if not closes[1] or any(phrases.after(closes[1], 0) for phrases in scales):
            return "(", start - 1
    return "", start


def _may_lead(passage: Passage, marker: Marker, figure: Figure) -> bool:
    """Whether a currency in running text is that of the figure after it."""
    currency, written = marker.currency, passage.folded[figure.start : figure.end]
    if currency.form == "name":
        # A name comes first in "Euro 500", but not in "paid in dollars 30 days later".
        least = 10 if passage.text[marker.start].isupper() else 100
        if figure.spelled and figure.values[0] < least:
            return False
        year = len(written) == 4 and 1900 <= figure.values[0] < 2100
        other = marker.inner == "(" or year or len(written) == 1
        return not (other or read_unit(passage, figure.end))
    if figure.spelled:
        return figure.values[0] >= 10 and marker.end + 1 >= figure.start
    if marker.inner and currency.form == "code" and written.isdigit():
        # The reference "EUR-2026", and the footnote "USD (1)".
        return len(written) > 1 if marker.inner == "(" else passage.at(marker.end) == " "
    letters = passage.text[marker.start : marker.end]
    if marker.end == figure.start and letters.isalpha() and written.isdigit():
        # "JPY1900" and "RM50", but not the codes "AOA4" and "KR87654321".
        return currency.any_case and len(written) <= _MOST_GLUED_DIGITS
    percent = passage.folded.startswith(("%", " %"), figure.end)
    return not (percent and marker.end < figure.start)


def marker_after(passage: Passage, figure: Figure, position: int) -> Marker | None:
    folded, lexicon = passage.folded, passage.lexicon
    counted = figure.power or figure.spelled or passage.alone or position > figure.end
    after = lexicon.of.skip(folded, position) if counted else position  # "millions d'euros"
    if not (found := lexicon.currencies.after(folded, after)):
        return _short_sign(passage, figure, _SHORT_AFTER.match(passage.text, position))
    marker = Marker(*without_stray_word(passage.index, found))
    if marker.start > found[1]:
        return None
    if folded[marker.start : marker.end] == "€.":  # Italy writes "€. 5", but this ends a sentence
        marker = marker._replace(end=marker.end - 1)
    named, gap = marker.currency.form == "name", folded[after : marker.start]
    if not _is_currency(passage, marker, figure) or (gap == "-" and not named):
        return None
    if "\n" in gap and not (named and (counted or passage.text[marker.start].islower())):
        return None
    if passage.text[marker.start : marker.start + 2] in ("t ", "g ", "G "):
        return None  # "500 g €"
    if figure.spelled and not (named or passage.alone or figure.power or figure.values[0] > 10):
        return None  # Italian "due" in "amount due EUR"
    following = None if named else NEXT_NUMERAL.match(folded, marker.end)
    return None if following and _belongs_to_next(passage, figure, gap, following) else marker


def _belongs_to_next(passage: Passage, figure: Figure, gap: str, following: re.Match[str]) -> bool:
    """Whether the currency between two numbers is the second's, as in "2 RM 12.50"."""
    written, numeral = passage.folded[figure.start : figure.end], following[2].rstrip(".,")
    end = following.start(2) + len(numeral)
    if "-" in following[0] and _is_range(passage, figure, following.start(2)):
        return False
    if len(following[1]) != len(gap):
        return len(following[1]) < len(gap)
    if written.isdigit() and numeral.isdigit() and len(numeral) == 2:
        return bool(gap) and len(written) > 3  # "15 USD 50" and "3€50", but "2025 USD 50"
    if read_unit(passage, end) or CHAINED.match(passage.folded, end):
        return False
    again = passage.lexicon.currencies.after(passage.folded, end)
    if again and not NEXT_NUMERAL.match(passage.folded, again[2]):
        return False
    if written.isdigit() != numeral.isdigit():
        return written.isdigit()
    return not (figure.power or "," in written[-3:] or again)


def _is_range(passage: Passage, lower: Figure, position: int) -> bool:
    """Tell "100 €-200 €" and "100 €-200" from a count and a negative price: "2 €-5.00"."""
    if not (upper := read_number(passage, position)):
        return False
    folded = passage.folded
    scale = short_scale(passage, upper) or scale_word(passage, upper, upper.end)
    again = passage.lexicon.currencies.after(folded, scale[1] if scale else upper.end)
    if again and not NEXT_NUMERAL.match(folded, again[2]):
        return True
    alike = folded[lower.start : lower.end].isdigit() == folded[position : upper.end].isdigit()
    rises = bool(scale) or lower.values[0] < upper.values[0]
    return rises and (alike or (upper.is_whole and not _CENTS.search(folded, position, upper.end)))


def _is_currency(passage: Passage, marker: Marker, figure: Figure) -> bool:
    """Whether letters that spell a currency are meant as one."""
    currency, written = marker.currency, passage.text[marker.start : marker.end]
    if passage.alone:
        return True
    edges = (written[0], passage.at(marker.start - 1)), (written[-1], passage.at(marker.end))
    if any("z" < own < _FIRST_SYLLABIC and (own + beside).isalpha() for own, beside in edges):
        return False  # a piece of a longer word
    if currency.form == "code" and not (currency.any_case or written.isupper()):
        return False
    if currency.form == "sign" and written.isalpha() and written.islower() and written < "α":
        local = passage.conventions.currency in currency.members and len(written) > 1
        return local or written in _LOWER_CASE_SIGNS
    if not currency.wordlike:
        return True
    customs = passage.conventions.customs
    local = customs is not None and customs.currency in currency.members
    if currency.power < 0:  # "99p", but not "1080p"
        meant = local or passage.wanted == "money"
        small = figure.values[0] < 100 or not figure.is_whole
        return meant and small and written.islower() and not figure.spelled
    if local or currency.members <= passage.conventions.named:
        return True
    if len(written) == 1 or (currency.form == "name" and marker.start < figure.start):
        return False
    around = passage.behind(marker.start, 30) + passage.folded[marker.end : marker.end + 30]
    shouted = passage.text[max(0, marker.start - 30) : marker.end + 30].isupper()
    if shouted and around != around.upper():
        return False  # "TOP 12.50" among other capitals
    return passage.wanted == "money" or bool(_PRICED.match(passage.folded, figure.start))
