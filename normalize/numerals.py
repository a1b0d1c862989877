"""Numbers in digits or words, with their fractions and scale words."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from sourcemark.normalize.passage import Passage
from sourcemark.normalize.values import Basis

MOST_DIGITS = 30  # a longer run is an identifier, whatever stands beside it

_NUMERAL = re.compile(r"(?:\d++|(?=[.,]\d))(?:[.,]\d++|'\d{3}(?!\d))*+")
_SPACED = re.compile(r"[1-9]\d{0,2}(?: \d{3}(?!\d)){1,9}+(?:[.,]\d++)?+(?![.,/:]\d)")
_GROUPED = {
    mark: re.compile(rf"[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+|[1-9]\d?(?:\{mark}\d\d)+\{mark}\d{{3}}")
    for mark in ".,'"
}
_FRACTION = re.compile(r"(?:(\d{1,6})[ -])?([1-9]\d?)/([1-9]\d{0,2})(?![\d/]|[.,-]\d)")
_DENOMINATORS = frozenset([2, 3, 4, 5, 6, 8, 10, 16, 32, 64, 100])
VULGAR = "¼½¾⅓⅔⅛⅜⅝⅞"
_VULGAR = re.compile(rf" ?([{VULGAR}])")
_EXPONENT = re.compile(r"e([-+]\d\d?)(?!\w)")
_ANOTHER_NUMERAL = re.compile(r" +[-(]?\d[\d.,]*+(?! ?%|[/:-]\d)")
_RESTATED = re.compile(r"[ \n]{0,3}\( ?(\d[\d,. ]{0,20}?) ?\)")


@dataclass(slots=True)
class Figure:
    """A number as read so far. It is ambiguous while it has more than one value."""

    values: tuple[Decimal, ...]
    start: int
    end: int
    basis: Basis = "form"
    note: str | None = None
    doubt: str | None = None
    spelled: bool = False
    power: int = 0  # of ten, from the scale words already applied

    def scale(self, power: int, end: int) -> None:
        self.values = tuple(times_ten_to(value, power) for value in self.values)
        self.power += power
        self.end = end


def times_ten_to(value: Decimal, power: int) -> Decimal:
    """Scale a number, without the exponent or trailing zeros that would come of it."""
    scaled = value.scaleb(power)
    return Decimal(int(scaled)) if scaled == scaled.to_integral_value() else scaled.normalize()


def read_numeral(passage: Passage, position: int) -> Figure | None:
    """The number whose digits start at a position."""
    folded = passage.folded
    if folded[position] in VULGAR:
        return Figure((_vulgar(folded[position]),), position, position + 1)
    numeral = _NUMERAL.match(folded, position)
    if numeral is None or len(numeral[0]) > MOST_DIGITS:
        return None
    written, end = numeral[0], numeral.end()
    if not written.isdigit():
        figure = _with_marks(passage, written, position, end)
        if figure and len(figure.values) == 1 and (exponent := _EXPONENT.match(folded, end)):
            figure.scale(int(exponent[1]), exponent.end())
        return figure
    if written[0] == "0" and (len(written) > 2 or written == "00"):
        return None
    if spaced := _SPACED.match(folded, position):
        return _with_spaces(passage, spaced)
    if (part := _FRACTION.match(folded, position)) and int(part[3]) in _DENOMINATORS:
        if int(part[2]) < int(part[3]):
            value = int(part[1] or 0) + Decimal(part[2]) / Decimal(part[3])
            return Figure((value,), position, part.end())
    if vulgar := _VULGAR.match(folded, end):
        return Figure((Decimal(written) + _vulgar(vulgar[1]),), position, vulgar.end())
    return Figure((Decimal(written),), position, end)


def _vulgar(char: str) -> Decimal:
    numerator, denominator = unicodedata.normalize("NFKD", char).split("⁄")
    return Decimal(numerator) / Decimal(denominator)


def _under(written: str, decimal: str) -> Decimal | None:
    """What a numeral is worth if this is the decimal mark."""
    whole, mark, decimals = written.partition(decimal)
    if mark and not decimals.isdigit():
        return None
    if whole and not whole.isdigit():
        group = "'" if "'" in whole else "," if decimal == "." else "."
        if not _GROUPED[group].fullmatch(whole):
            return None
        whole = whole.replace(group, "")
    return Decimal(f"{whole or 0}.{decimals}" if mark else whole)


def _with_marks(passage: Passage, written: str, start: int, end: int) -> Figure | None:
    point, comma = _under(written, "."), _under(written, ",")
    if point is None or comma is None or point == comma:
        value = comma if point is None else point
        return None if value is None else Figure((value,), start, end)
    conventions = passage.conventions
    decimal, basis, why = conventions.decimal
    if "." in written and conventions.keyed and _is_whole_value(passage, start, end):
        if "." not in conventions.groups and (decimal, basis) != (",", "document"):
            return Figure((point,), start, end, "document", "a number in JSON or XML")
    if decimal == "." and "," in written and basis == "locale" and "," not in conventions.groups:
        if conventions.customs and conventions.customs.group != ",":
            decimal, why = None, f"{conventions.locale} has no comma in its numbers"
    if decimal is None:
        return Figure((max(point, comma), min(point, comma)), start, end, note=why)
    return Figure((point if decimal == "." else comma,), start, end, basis, why)


def _is_whole_value(passage: Passage, start: int, end: int) -> bool:
    return passage.behind(start, 3).endswith((": ", ": -")) and passage.at(end) == "\n"


def _with_spaces(passage: Passage, spaced: re.Match[str]) -> Figure | None:
    """Read "2 150.00", which is one number or a count and then a price."""
    start, end = spaced.span()
    written = spaced[0]
    if len(written) > MOST_DIGITS:
        return None
    head, _, tail = written.partition(" ")
    whole = Decimal(written.replace(" ", "").replace(",", "."))
    merged = Figure((whole,), start, end)
    if passage.alone or tail[0] == "0" or " " not in passage.text[start:end]:
        return merged
    conventions = passage.conventions
    customs = conventions.customs
    before = passage.behind(start)
    fills_cell = before.endswith("\t") and passage.at(end) in "\t\n"
    marked = passage.currencies.before(passage.folded, start) is not None
    if fills_cell or (marked and not written[-3:].isdigit()):
        return merged
    in_row = bool(_ANOTHER_NUMERAL.match(passage.folded, end))
    crowded = (in_row and passage.at(end + 1) != " ") or before[-2:].rstrip().isdigit()
    point = "." in written or (conventions.decimal.value == "." and "," not in written)
    spaces_usual = " " in conventions.groups or (customs is not None and customs.group == " ")
    if conventions.groups and not spaces_usual:
        return Figure((Decimal(head),), start, start + len(head))
    if (spaces_usual or not point) and not crowded:
        return merged
    if (
        spaces_usual and not conventions.groups - {" "} and " " in conventions.groups
    ) or " " in tail:
        merged.doubt = f"{written!r} may be more than one number"
        return merged
    if point and in_row and not spaces_usual and "." in written:
        return Figure((Decimal(head),), start, start + len(head))
    apart = Decimal(head if marked else tail.replace(",", "."))
    return Figure((whole, apart), start, end, note=f"{written!r} may be one number or two")


def read_spelled(passage: Passage, position: int) -> Figure | None:
    """The number whose words start at a position."""
    found = [
        n for words in passage.lexicon.numbers if (n := words.number(passage.folded, position))
    ]
    if not found:
        return None
    value, end = max(found, key=lambda number: number[1])
    figure = Figure((value,), position, end, spelled=True)
    if value >= 1000 and (scale := passage.lexicon.scales.before(passage.folded, end)):
        figure.power = scale[0]
    # Contracts say a number twice: "thirty (30) days".
    if (again := _RESTATED.match(passage.folded, end)) and (
        digits := read_numeral(passage, again.start(1))
    ):
        figure.end = again.end()
        if value not in digits.values:
            figure.values = (value, *digits.values)
            figure.note = "the words and the digits differ"
    return figure


def add_scale_words(passage: Passage, figure: Figure) -> None:
    """Take in the scale words that follow: "million", "mil millones", "millions 500 mille"."""
    folded, lexicon = passage.folded, passage.lexicon
    before = figure.power
    while (scale := lexicon.scales.after(folded, figure.end)) and scale[0] > figure.power:
        power, start, end = scale
        if "\n" in folded[figure.end : start] and not passage.text[start].islower():
            break
        if (
            power == 9
            and folded.startswith("billion", start)
            and folded.startswith((" d'", " de "), end)
        ):
            power = 12  # French, whatever the document's language seemed to be
        figure.scale(power, end)
    if figure.power == before or figure.spelled:
        return
    for words in lexicon.numbers:
        if half := words.added_fraction(folded, figure.end):
            figure.values = tuple(v + times_ten_to(half[0], figure.power) for v in figure.values)
            figure.end = half[1]
            return
    whole = figure.values[0] % 10**figure.power == 0 if figure.values[0] < 10**30 else False
    if whole and passage.at(figure.end) == " " and passage.at(figure.end + 1).isdigit():
        _add_remainder(passage, figure)


def _add_remainder(passage: Passage, figure: Figure) -> None:
    rest = read_numeral(passage, figure.end + 1)
    if rest is None or len(rest.values) > 1:
        return
    scale = passage.lexicon.scales.after(passage.folded, rest.end)
    if scale and scale[0] < figure.power:
        rest.scale(scale[0], scale[2])
    elif not passage.currencies.after(passage.folded, rest.end):
        return
    if rest.values[0] < 10**figure.power:
        figure.values = tuple(value + rest.values[0] for value in figure.values)
        figure.end = rest.end
