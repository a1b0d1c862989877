"""Numbers in digits or words, with their marks, fractions and exponents."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from sourcemark.domain.values import Basis, Kind, Mention, Parsed
from sourcemark.normalize.candidates import times_ten_to
from sourcemark.normalize.passage import Passage

MOST_DIGITS = 30  # a longer run is an identifier, whatever stands beside it
VULGAR = "¼½¾⅓⅔⅛⅜⅝⅞"

_NUMERAL = re.compile(r"(?:\d++|(?=[.,]\d))(?>(?:[.,]\d++|'\d{3}(?!\d))*)")
_WITH_CENTS = re.compile(r"(?:\d++|[1-9]\d{0,2}+(?>(?:,\d{3})+))\.\d\d")
# What may go on after a numeral. Each has its own pattern below.
_MAY_GO_ON = re.compile(
    rf"[.,]\s{{1,9}}\d|[ -][.,(]?[\d{VULGAR}]|[/'e{VULGAR}]| ?[x×·*] ?10| \(| and \d/"
)
_SPACED = re.compile(r"[1-9]\d{0,2}(?>(?: \d{3}(?!\d)){1,9})(?>(?:[.,]\d++)?)(?![.,/:]\d)")
_GROUPED = {
    mark: re.compile(rf"[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+|[1-9]\d?(?:\{mark}\d\d)+\{mark}\d{{3}}")
    for mark in ".,'"
}
_MISGROUPED = re.compile(r"\d{4,}([.,])\d{3}")
_BROKEN = re.compile(
    r"(?:(?P<mark>[.,])(?P<gap> | ?\n {0,8})| (?P<late>[.,]))"
    r"(?P<tail>\d{3}(?:[.,]\d{3})*(?:[.,]\d\d)?|\d\d)(?![\d%]|[.,/:-]\d)"
)
_APOSTROPHE_DECIMALS = re.compile(r"'(\d\d?)(?![\d\"'/]|[.,]\d)")
_FRACTION = re.compile(
    r"(?:(\d{1,6})(?:[ -]| and ))?([1-9]\d?)/([1-9]\d{0,2})(?![\d/]|[.,-]\d)"
    r"(?: of (?:1|one)(?= ?%| per ?cent))?"
)
_DENOMINATORS = frozenset([2, 3, 4, 5, 6, 8, 10, 16, 32, 64, 100])
_VULGAR = re.compile(rf" ?([{VULGAR}])")
_EXPONENT = re.compile(
    r"e(?P<e>[-+]?\d\d?)(?!\w)| ?[x×·*] ?10(?:(?:\^|\*\*)([-+]?\d\d?)(?!\d)|([-⁻]?[⁰¹²³⁴-⁹]{1,2}))"
)
_NEXT_NUMERAL = re.compile(r"( ?[^\s\d(-]{0,3}) +[-(]?[$€£]?(\d[\d.,]*+)(?! ?%|[/:-]\d)")
_IN_DIGITS_TOO = re.compile(r"[ \n]{0,3}\( ?(\d[\d,. /-]{0,20}?) ?\)")
_OVER_A_HUNDRED = re.compile(r"/(\d\d)(?![\d/])")


@dataclass(slots=True)
class Figure:
    """It is ambiguous while it has more than one value."""

    values: tuple[Decimal, ...]
    start: int
    end: int
    basis: Basis = "form"
    note: str | None = None
    doubt: str | None = None
    spelled: bool = False
    power: int = 0  # of ten, from the scale words already applied
    either: str = ""  # its digits, if their one mark may group thousands or start decimals
    negative: bool = False  # a sign has been taken in, and is applied last

    @property
    def is_whole(self) -> bool:
        """Whether it has one value, with no fraction."""
        return len(self.values) == 1 and self.values[0] == self.values[0].to_integral_value()

    def scale(self, powers: Sequence[int], end: int) -> None:
        """Take in a scale word, which may mean more than one power of ten."""
        self.values = tuple(times_ten_to(v, power) for v in self.values for power in powers)
        self.power += powers[0]
        self.end = end
        if len(powers) > 1:
            self.note = "its scale word has more than one meaning"

    def add(self, part: Decimal, end: int) -> None:
        self.values = tuple(value + part for value in self.values)
        self.end = end

    def may_also_be(self, others: Sequence[Decimal], note: str) -> None:
        self.values = (*self.values, *others)
        self.note = note

    def signed_values(self) -> Sequence[Decimal]:
        return [-value for value in self.values] if self.negative else self.values

    def mention(self, kind: Kind, values: list[Parsed]) -> Mention:
        distinct = values if len(values) == 1 else list(dict.fromkeys(values))
        value, candidates = (distinct[0], ()) if len(distinct) == 1 else (None, tuple(distinct))
        return Mention(
            kind, self.start, self.end, value, candidates, self.basis, self.note, self.doubt
        )


def read_number(passage: Passage, position: int) -> Figure | None:
    """The number whose digits or words start at a position."""
    char = passage.at(position)
    if char.isalpha():
        return _spelled(passage, position)
    if char in VULGAR:
        return Figure((_vulgar(char),), position, position + 1)
    numeral = _NUMERAL.match(passage.folded, position)
    if numeral is None or len(written := numeral[0]) > MOST_DIGITS:
        return None
    if written.isdigit():
        if written[0] == "0" and (len(written) > 2 or written == "00"):
            return None
        figure: Figure | None = Figure((Decimal(written),), position, numeral.end())
    else:
        figure = _with_marks(passage, written, position, numeral.end())
    if figure and _MAY_GO_ON.match(passage.folded, figure.end):
        figure = (written.isdigit() and _longer(passage, figure)) or figure
        _add_exponent(passage, figure)
        figure = _mended(passage, figure) or figure
        _add_words(passage, figure)
    return figure


def _vulgar(char: str) -> Decimal:
    numerator, denominator = unicodedata.normalize("NFKD", char).split("⁄")
    return Decimal(numerator) / Decimal(denominator)


def _under(written: str, decimal: str) -> Decimal | None:
    """What a numeral is worth if this is the decimal mark."""
    whole, mark, decimals = written.partition(decimal)
    if mark and not decimals.isdigit():
        return None
    if whole and not whole.isdigit():
        group = "," if decimal == "." else "."
        whole = whole.replace("'", group)  # Swiss thousands, and Latin American millions
        if not _GROUPED[group].fullmatch(whole):
            return None
        whole = whole.replace(group, "")
    return Decimal(f"{whole or 0}.{decimals}" if mark else whole)


def _with_marks(passage: Passage, written: str, start: int, end: int) -> Figure | None:
    if _WITH_CENTS.fullmatch(written):
        return Figure((Decimal(written.replace(",", "")),), start, end)
    point, comma = _under(written, "."), _under(written, ",")
    if point is None or comma is None or point == comma:
        value = comma if point is None else point
        if value is None:
            return None
        slip = _MISGROUPED.fullmatch(written)
        against = slip and passage.conventions.decimal.value not in (None, slip[1])
        doubt = "its mark may group thousands" if against else None
        return Figure((value,), start, end, doubt=doubt)
    conventions = passage.conventions
    decimal, basis, why = conventions.decimal
    if (no_cents := passage.folded[end : end + 2]) in (".-", ",-") and no_cents[0] not in written:
        return Figure((max(point, comma),), start, end)
    if "." in written and _is_machine_written(passage, start, end):
        return Figure((point,), start, end, "document", "a number in JSON or XML")
    customs = conventions.customs
    foreign = customs and "," not in (customs.decimal, customs.group, *conventions.groups)
    if foreign and "," in written and basis == "locale":
        decimal, why = None, f"{conventions.locale} has no comma in its numbers"
    if decimal is None:
        return Figure((max(point, comma), min(point, comma)), start, end, note=why, either=written)
    return Figure((point if decimal == "." else comma,), start, end, basis, why, either=written)


def _is_machine_written(passage: Passage, start: int, end: int) -> bool:
    """Whether a numeral is a whole value in JSON or XML, where the point is the decimal mark."""
    conventions = passage.conventions
    if not conventions.keyed or "." in conventions.groups:
        return False
    whole_value = passage.behind(start, 3).endswith((": ", ": -")) and passage.at(end) == "\n"
    return whole_value and conventions.decimal[:2] != (",", "document")


def _longer(passage: Passage, figure: Figure) -> Figure | None:
    """The number that some digits only start: "1 250", "1 1/2", "1½" or Spain's "1'5"."""
    folded, (whole,), start = passage.folded, figure.values, figure.start
    if spaced := _SPACED.match(folded, start):
        return _with_spaces(passage, spaced)
    part = _FRACTION.match(folded, start)
    if part and int(part[3]) in _DENOMINATORS and int(part[2]) < int(part[3]):
        return Figure((int(part[1] or 0) + Decimal(part[2]) / int(part[3]),), start, part.end())
    if vulgar := _VULGAR.match(folded, figure.end):
        return Figure((whole + _vulgar(vulgar[1]),), start, vulgar.end())
    if decimals := _APOSTROPHE_DECIMALS.match(folded, figure.end):
        named = passage.opens(decimals.end(), passage.lexicon.currencies, passage.lexicon.scales)
        if named or passage.conventions.language == "es":
            return Figure((Decimal(f"{whole}.{decimals[1]}"),), start, decimals.end())
    return None


def _with_spaces(passage: Passage, spaced: re.Match[str]) -> Figure | None:
    """Read "2 150.00", which is one number, or a count and then a price."""
    (start, end), written = spaced.span(), spaced[0]
    head, _, tail = written.partition(" ")
    if len(written) > MOST_DIGITS:
        return None
    whole = Figure((Decimal(written.replace(" ", "").replace(",", ".")),), start, end)
    if passage.alone or tail[0] == "0" or " " not in passage.text[start:end]:
        return whole  # the tail cannot stand alone, or the spaces are fixed ones
    customs, groups = passage.conventions.customs, passage.conventions.groups
    if written[-4] in groups and " " not in groups:
        return None  # "159 158,741" ends with a number in the document's own notation
    before = passage.behind(start)
    priced = passage.lexicon.currencies.before(passage.folded, start) is not None
    if (before.endswith("\t") and passage.at(end) in "\t\n") or (priced and not tail.isdigit()):
        return whole
    usual = " " in groups or (customs is not None and customs.group == " ")
    point = "." in written or (passage.conventions.decimal.value == "." and "," not in written)
    following = _NEXT_NUMERAL.match(passage.folded, end)
    in_row = bool(following and not following[1])
    # A number whose decimal mark groups the document's thousands follows another notation.
    otherwise = groups and groups.isdisjoint(written)
    if not usual and (otherwise or (in_row and "." in written)):
        return None
    crowded = (in_row and passage.at(end + 1) != " ") or before[-2:].rstrip().isdigit()
    multiplied = following and " " not in tail and _is_product(head, tail, following[2])
    numbered = passage.follows_reference(start)
    if (usual or not point) and not (crowded or multiplied or numbered):
        return whole
    if " " in tail or (groups == {" "} and not multiplied):
        whole.doubt = f"{written!r} may be more than one number"
    else:
        apart = Decimal(head if priced else tail.replace(",", "."))
        whole.may_also_be([apart], f"{written!r} may be one number or two")
    return whole


def _is_product(count: str, price: str, following: str) -> bool:
    """Whether the next number is the count times the price, as on an invoice's line."""
    digits = re.sub(r"\D", "", following[:MOST_DIGITS])
    return digits == str(int(count) * int(re.sub(r"\D", "", price)))


def _add_exponent(passage: Passage, figure: Figure) -> None:
    found = _EXPONENT.match(passage.folded, figure.end)
    if not found:
        return
    written = passage.folded[figure.start : figure.end]
    if found["e"] and found["e"].isdigit() and written.isdigit() and not passage.alone:
        return  # the code 12E45
    power = int(unicodedata.normalize("NFKC", found[found.lastindex or 0]).replace("−", "-"))
    if abs(power) < MOST_DIGITS:
        if "." in written and len(figure.values) > 1:
            figure.values, figure.note = (min(figure.values),), None
        figure.scale([power], found.end())


def _mended(passage: Passage, head: Figure) -> Figure | None:
    """A number that a scanner's stray space or a line's end has broken: "1, 000", "12 .50"."""
    folded, currencies = passage.folded, passage.lexicon.currencies
    broken = _BROKEN.match(folded, head.end)
    if not broken or head.power:
        return None
    digits, tail = folded[head.start : head.end].replace(" ", ""), broken["tail"]
    priced = currencies.before(folded, head.start) is not None
    marked = priced or currencies.after(folded, broken.end()) is not None
    if broken["late"]:
        likely = True
    elif "\n" in broken["gap"]:
        likely = broken["mark"] == "," and len(tail) >= 3
    else:
        ends = passage.ends_cell(broken.end()) or (marked and not priced)
        likely = (tail[0] == "0" and (len(tail) > 2 or marked or ends)) or (marked and ends)
    year = len(digits) == 4 and digits.isdigit() and digits[:2] in ("19", "20") and not priced
    joined = digits + (broken["mark"] or broken["late"]) + tail
    if not likely or year or len(joined) > MOST_DIGITS:
        return None
    if not (figure := _with_marks(passage, joined, head.start, broken.end())):
        return None
    why = "a space or a line's end may have broken this number"
    if tail[0] == "0":
        figure.doubt = why
    else:
        apart = head if priced or not marked else _with_marks(passage, tail, 0, 0)
        figure.may_also_be(apart.values if apart else (), why)
    return figure


def _add_words(passage: Passage, figure: Figure) -> None:
    """Take in the number said again in words: "30 (thirty) days"."""
    folded = passage.folded
    if folded.startswith(" (", figure.end) and passage.at(figure.end + 2).isalpha():
        words = _in_words(passage, figure.end + 2)
        if words and passage.at(words.end) == ")":
            figure.end = words.end + 1
            _compare(figure, words)


def _compare(figure: Figure, again: Figure) -> None:
    if agreed := tuple(value for value in figure.values if value in again.values):
        figure.values, figure.basis, figure.note = agreed, "form", None
    else:
        figure.may_also_be(again.values, "the words and the digits differ")


def _in_words(passage: Passage, position: int) -> Figure | None:
    longest = passage.lexicon.number_in_words(passage.folded, position)
    return Figure((longest[0],), position, longest[1], spelled=True) if longest else None


def _spelled(passage: Passage, position: int) -> Figure | None:
    folded, figure = passage.folded, _in_words(passage, position)
    if figure is None:
        return None
    if figure.values[0] >= 1000 and (scale := passage.lexicon.scales.before(folded, figure.end)):
        figure.power = scale[0]
    if cents := _OVER_A_HUNDRED.match(folded, figure.end):  # Italy's "milleduecento/50"
        figure.add(Decimal(f"0.{cents[1]}"), cents.end())
    again = _IN_DIGITS_TOO.match(folded, figure.end)  # "thirty (30) days"
    if again and (digits := read_number(passage, again.start(1))):
        figure.end = again.end()
        _compare(figure, digits)
    return figure
