"""The grammar of money, quantities and bare numbers: a figure, and what stands around it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sourcemark.normalize.currencies import Currency
from sourcemark.normalize.measures import (
    Unit,
    add_half,
    add_smaller_units,
    read_unit,
    regional_names,
)
from sourcemark.normalize.numerals import (
    Figure,
    add_scale_words,
    read_numeral,
    read_spelled,
    times_ten_to,
)
from sourcemark.normalize.passage import Passage
from sourcemark.normalize.signs import apply_sign
from sourcemark.normalize.values import Kind, Mention, Money, Number, Quantity, Value

_NO_CENTS = re.compile(r"[.,]-{1,2}(?!\d)|/[-=](?!\w)")
_NEXT_NUMERAL = re.compile(r"( {0,40})[-(]?(\d[\d.,']*+)")
_TWO_DECIMALS = re.compile(r"\d[.,]\d\d")
_TAX_CODE = re.compile(r"[a-z]{1,3}(?![a-z0-9])")
_CHAINED = re.compile(r"[-/:_]\d|[-_][a-z]\b")
_CLAUSE_ENDS = re.compile(r"[.,;)!?]?(?:\s*\Z|[\t\n])|[.,;)!?] ")
_CLOSING = re.compile(r" ?\)")
_ONE_DIGIT_CENTS = 10


class _Marker(NamedTuple):
    currency: Currency
    start: int
    end: int


def read_amount(passage: Passage, position: int, previous: Mention | None) -> Mention | None:
    """The money, quantity or number whose figure starts at a position."""
    spelled = passage.folded[position].isalpha()
    figure = read_spelled(passage, position) if spelled else read_numeral(passage, position)
    if figure is None:
        return None
    prefix, signed = _prefix(passage, figure, previous.end if previous else 0)
    if prefix is None and _is_glued_on(passage, position):
        return None
    if not spelled and (dash := _NO_CENTS.match(passage.folded, figure.end)):
        figure.end = dash.end()
    add_scale_words(passage, figure)
    if money := _money(passage, figure, prefix, previous, signed=signed):
        return money
    if prefix:
        return None
    return _quantity(passage, figure, previous) or _number(passage, figure, previous)


def _is_glued_on(passage: Passage, position: int) -> bool:
    """Whether letters run into the digits, as in "A123" and "INV-10" but not "2x3"."""
    before = passage.at(position - 1)
    if before in "-/" and passage.at(position - 2).isalpha():
        return (
            passage.text[position - 2].isupper()
            or before == "/"
            or not _TWO_DECIMALS.search(passage.folded, position, position + 12)
        )
    if before == "x":
        return (
            passage.at(position - 2).isalpha()
            and not passage.behind(position - 1, 3).strip("cm")[-1:].isdigit()
        )
    return before.isalpha() or before in "_#"


def _mention(kind: Kind, figure: Figure, values: Iterable[Value]) -> Mention:
    readings = tuple(dict.fromkeys(values))
    value, candidates = (readings[0], ()) if len(readings) == 1 else (None, readings)
    return Mention(
        kind, figure.start, figure.end, value, candidates, figure.basis, figure.note, figure.doubt
    )


def _is_currency(passage: Passage, marker: _Marker, figure: Figure) -> bool:
    """Whether letters that spell a currency are meant as one."""
    currency, written = marker.currency, passage.text[marker.start : marker.end]
    if passage.alone:
        return True
    if currency.form == "code" and not (currency.any_case or written.isupper()):
        return False
    if (
        currency.form == "sign"
        and written.isalpha()
        and written.islower()
        and written not in ("kr", "zł", "lei")
    ):
        return written == "rm" and passage.conventions.currency == "MYR"
    if not currency.wordlike:
        return True
    customs = passage.conventions.customs
    if (
        (customs and customs.currency in currency.members)
        or passage.wanted == "money"
        and currency.form == "name"
    ):
        return True
    if len(written) == 1 or (currency.form == "name" and marker.start < figure.start):
        return False
    whole = passage.folded[figure.start : figure.end].isdigit()
    shouting = passage.text[max(0, marker.start - 30) : marker.end + 30].isupper()
    return not whole and not shouting


def _prefix(passage: Passage, figure: Figure, floor: int) -> tuple[_Marker | None, bool]:
    """The currency before a figure, and whether a minus sign or a bracket comes between."""
    position = figure.start
    inner = passage.at(position - 1)
    if inner == " " and passage.at(position - 2) == "-" and passage.at(position - 3) in " $€£":
        inner, position = "-", position - 1
    if inner == "(" and not _CLOSING.match(passage.folded, figure.end):
        return None, False
    signed = inner in "-("
    found = passage.currencies.before(passage.folded, position - (signed or inner == "+"), floor)
    if not found:
        return None, False
    marker = _Marker(*found)
    if not _is_currency(passage, marker, figure) or (
        passage.at(marker.start - 1).isdigit() and marker.start > floor
    ):
        return None, False
    if marker.currency.form == "name":
        # A name comes first in "Euro 500", but not in "paid in dollars 30 days later".
        if figure.spelled and not passage.text[marker.start].isupper():
            return None, False
        if signed or (
            not passage.alone and (read_unit(passage, figure.end) or _is_year(passage, figure))
        ):
            return None, False
    elif (
        figure.spelled
        and not passage.alone
        and (figure.values[0] < 10 or marker.end + 1 < position)
    ):
        return None, False
    elif marker.end < position and not passage.alone:
        if passage.folded[figure.end : figure.end + 2].lstrip().startswith("%"):
            return None, False
    if signed and inner == "-" and marker.end == position - 1 and marker.currency.form == "code":
        if passage.folded[figure.start : figure.end].isdigit() and not passage.alone:
            return None, False  # the reference "EUR-2026"
    if inner == "(" and (closing := _CLOSING.match(passage.folded, figure.end)):
        figure.end = closing.end()
    return marker, signed


def _is_year(passage: Passage, figure: Figure) -> bool:
    return figure.end - figure.start == 4 and 1900 <= figure.values[0] < 2100


def _suffix(passage: Passage, figure: Figure, position: int) -> _Marker | None:
    """The currency after a figure, unless it belongs to the next one."""
    folded = passage.folded
    after = (
        passage.lexicon.of.skip(folded, position)
        if figure.power or figure.spelled or passage.alone or position > figure.end
        else position
    )
    found = passage.currencies.after(folded, after)
    if not found:
        return None
    marker = _Marker(*found)
    if not _is_currency(passage, marker, figure) or (
        folded[after] == "-" and marker.currency.form != "name"
    ):
        return None
    gap = folded[after : marker.start]
    named = marker.currency.form == "name"
    if "\n" in gap and not (named and (figure.spelled or passage.text[marker.start].islower())):
        return None
    if figure.spelled and not (named or passage.alone or figure.power or figure.values[0] > 10):
        return None  # Italian "due" in "amount due EUR"
    following = _NEXT_NUMERAL.match(folded, marker.end)
    if named or not following:
        return marker
    return None if _belongs_to_next(passage, figure, gap, following) else marker


def _belongs_to_next(passage: Passage, figure: Figure, gap: str, following: re.Match[str]) -> bool:
    """Whether the currency between two numbers is the second's, as in "2 RM 12.50"."""
    written, numeral = passage.folded[figure.start : figure.end], following[2].rstrip(".,")
    if (
        written.isdigit()
        and numeral.isdigit()
        and len(numeral) == 2
        and len(gap) == len(following[1])
    ):
        return False  # "15 USD 50", "3€50"
    if len(following[1]) != len(gap):
        return len(following[1]) < len(gap)
    end = following.start(2) + len(numeral)
    if read_unit(passage, end) or _CHAINED.match(passage.folded, end):
        return False
    again = passage.currencies.after(passage.folded, end)
    if again and not _NEXT_NUMERAL.match(passage.folded, again[2]):
        return False
    if written.isdigit() != numeral.isdigit():
        return written.isdigit()
    return not (figure.power or "," in written[-3:] or again)


def _short_scale(passage: Passage, figure: Figure, position: int) -> tuple[int, int] | None:
    """An abbreviated scale, such as "bn" or "Mio.", with its end."""
    found = passage.lexicon.short_scales.after(passage.folded, position)
    if not found or figure.power or figure.spelled:
        return None
    power, start, end = found
    gap = passage.folded[position:start]
    if gap not in ("", " ") or passage.at(end).isdigit() or passage.at(end) in "²³&'":
        return None
    if end - start == 1:
        if passage.at(end) in "-." and passage.at(end + 1).isalpha():
            return None
        priced = _TWO_DECIMALS.fullmatch(passage.folded, max(0, position - 4), position)
        coded = passage.text[start].isupper() and priced and (gap or passage.text[start] in "TG")
        if passage.folded[start] in "tg" and (
            marker := passage.currencies.after(passage.folded, start)
        ):
            return None if marker[0].power else (power, end)
        if (
            coded or (passage.folded[start] in "tg" and (gap or passage.text[start].islower()))
        ) and not passage.currencies.after(passage.folded, end):
            return None  # a receipt's tax code, or a weight
    elif passage.at(end) == "." and (
        passage.alone or passage.currencies.after(passage.folded, end + 1)
    ):
        end += 1
    return power, end


def _money(
    passage: Passage,
    figure: Figure,
    prefix: _Marker | None,
    previous: Mention | None,
    *,
    signed: bool,
) -> Mention | None:
    scale = _short_scale(passage, figure, figure.end)
    suffix = _suffix(passage, figure, scale[1]) if scale else None
    if scale and (prefix or suffix or (passage.alone and passage.wanted == "money")):
        figure.scale(*scale)
    else:
        suffix = _suffix(passage, figure, figure.end)
    if prefix and suffix:
        shared = prefix.currency.members & suffix.currency.members
        if not shared or (
            suffix.currency.form != "name" and _NEXT_NUMERAL.match(passage.folded, suffix.end)
        ):
            suffix = None
    elif suffix and _is_weight(passage, figure, suffix):
        return None
    markers = [marker for marker in (prefix, suffix) if marker]
    if not markers:
        return None
    if suffix and not prefix and len(suffix.currency.members) > 1:  # "10 dollars CAD"
        code = passage.currencies.after(passage.folded, suffix.end)
        if (
            code
            and code[1] <= suffix.end + 1
            and code[0].form == "code"
            and code[0].members < suffix.currency.members
        ):
            markers.append(_Marker(*code))
    digits = passage.folded[figure.start : figure.end]
    if prefix:
        figure.start = prefix.start
    if suffix:
        figure.end = markers[-1].end
        if suffix.currency.form == "code" and not figure.power:  # "75 USD million"
            add_scale_words(passage, figure)
    elif prefix and _runs_on(passage, figure.end, digits):
        return None
    if not figure.power and (power := max(marker.currency.power for marker in markers)):
        figure.scale(power, figure.end)
    if suffix and (figure.spelled or digits.replace(",", "").replace(".", "").isdigit()):
        _add_minor_units(passage, figure, suffix.currency)
    _share_scale_of_range(passage, figure)
    apply_sign(passage, figure, "money", previous, signed=signed)
    currency = min((marker.currency for marker in markers), key=lambda c: len(c.members))
    code, basis = passage.conventions.resolve(currency)
    if basis != "form" and figure.basis == "form" and len(figure.values) == 1:
        figure.basis, figure.note = basis, figure.note or f"currency from the {basis}"
    return _mention("money", figure, (Money(value, code) for value in figure.values))


def _runs_on(passage: Passage, end: int, digits: str) -> bool:
    """Whether a figure is only the start of a code, as in "RM12AB34"."""
    if passage.at(end) in "/:" and passage.at(end + 1).isdigit():
        return digits.isdigit()
    if not passage.at(end).isalpha():
        return False
    return not (_TWO_DECIMALS.fullmatch(digits[-4:]) and _TAX_CODE.match(passage.folded, end))


def _is_weight(passage: Passage, figure: Figure, marker: _Marker) -> bool:
    """Whether "pounds" are the weight and not the money."""
    unit = passage.lexicon.units.after(passage.folded, marker.start)
    if not unit or unit[2] < marker.end or marker.currency.form != "name":
        return False
    if passage.wanted in ("money", "quantity"):
        return passage.wanted == "quantity"
    figure.doubt = "pounds may be money or weight"
    return not (
        figure.power > 3
        or "GBP" in passage.conventions.named
        or passage.conventions.locale == "en_GB"
    )


def _add_minor_units(passage: Passage, figure: Figure, currency: Currency) -> None:
    """Add the cents of "3 dollars and 50 cents", "25 euros con 50" or "3€50"."""
    folded, lexicon = passage.folded, passage.lexicon
    if len(figure.values) > 1 or figure.values[0] != int(figure.values[0]):
        return
    for words in lexicon.numbers:
        if (part := words.added_fraction(folded, figure.end)) and "/" in folded[
            figure.end : part[1]
        ]:
            figure.values, figure.end = (figure.values[0] + part[0],), part[1]
            return
    with_ = lexicon.with_.skip(folded, figure.end)
    joined = max(with_, lexicon.conjunctions.skip(folded, figure.end))
    position = joined + (passage.at(joined) == " ")
    if not passage.at(position).isalnum():
        return
    cents = (read_spelled if passage.at(position).isalpha() else read_numeral)(passage, position)
    if cents is None or cents.values[0] >= 100 or cents.values[0] != int(cents.values[0]):
        return
    total = figure.values[0] + cents.values[0].scaleb(-2)
    if (end := lexicon.minor.skip(folded, cents.end)) > cents.end:
        figure.values, figure.end = (total,), end
        return
    two_digits = cents.values[0] >= _ONE_DIGIT_CENTS if cents.spelled else cents.end - position == 2
    if (
        not two_digits
        or figure.power
        or joined > with_
        or (currency.form == "sign" and position > figure.end)
    ):
        return
    word = re.match(r"\.? ?([a-z]+)", folded[cents.end : cents.end + 12])
    if _CHAINED.match(folded, cents.end) or (word and word[1] in lexicon.months):
        return
    if (
        read_unit(passage, cents.end)
        or passage.currencies.after(folded, cents.end)
        or lexicon.scales.after(folded, cents.end)
    ):
        return
    if with_ > figure.end or position == figure.end or _CLAUSE_ENDS.match(folded, cents.end):
        figure.values = (total,)
    else:
        figure.values = (total, figure.values[0])
        figure.note = "the number after the currency may or may not be its cents"
    figure.end = cents.end


def _share_scale_of_range(passage: Passage, figure: Figure) -> None:
    """In "$10 to 20 million", the first amount is probably millions too."""
    folded = passage.folded
    if figure.power or figure.values[0] >= 1000:
        return
    dash = re.match(r" ?- ?", folded[figure.end : figure.end + 3])
    position = figure.end + dash.end() if dash else passage.lexicon.to.skip(folded, figure.end) + 1
    if not dash and position == figure.end + 1:
        return
    position += passage.at(position) in "$€£"
    upper = read_numeral(passage, position) if passage.at(position).isdigit() else None
    if upper is None or upper.values[0] <= figure.values[0]:
        return
    scale = passage.lexicon.scales.after(folded, upper.end) or _short_scale(
        passage, upper, upper.end
    )
    if scale:
        figure.values = (times_ten_to(figure.values[0], scale[0]), *figure.values)
        figure.note = "the scale at the end of the range may apply to this amount too"


def _quantity(passage: Passage, figure: Figure, previous: Mention | None) -> Mention | None:
    folded, end = passage.folded, figure.end
    if (
        passage.at(end) == "k"
        and passage.at(end + 1) == " "
        and (unit := read_unit(passage, end + 1))
        and not unit.symbol
    ):
        figure.scale(3, end + 1)  # "0.5k miles"
    else:
        feet = passage.at(end) == "'" and re.match(
            r"'[ -]?\d[\d./ ]{0,6}(?:\"|'')", folded[end : end + 12]
        )
        unit = read_unit(passage, end, asked=bool(feet))
    if (
        unit is None
        and (figure.power or figure.values[0] < 1)
        and (after := passage.lexicon.of.skip(folded, end)) > end
    ):
        unit = read_unit(passage, after)
    if unit is None or (figure.spelled and not _suits_words(passage, figure, unit)):
        return None
    unit = add_half(passage, figure, add_smaller_units(passage, figure, unit))
    if passage.at(unit.end).isdigit() or (
        passage.at(unit.end).isalpha()
        and passage.at(unit.end - 1).isalnum()
        and passage.at(unit.end) != "x"
    ):
        return None
    figure.end = unit.end
    temperature = unit.name.startswith("degree_")
    apply_sign(passage, figure, "temperature" if temperature else "quantity", previous)
    names = regional_names(passage, unit.name)
    if len(names) > 1:
        figure.note = "the size of this unit depends on the country"
    return _mention(
        "quantity", figure, (Quantity(v, name) for v in figure.values for name in names)
    )


def _suits_words(passage: Passage, figure: Figure, unit: Unit) -> bool:
    """Whether a unit after a number in words is one: "two km", but not "one in" or "a second"."""
    if passage.alone:
        return True
    written = passage.folded[figure.end : unit.end].strip()
    if unit.symbol:
        return written == "%" or (
            len(written) > 1 and written not in ("in", "ha", "mi", "min", "bar", "mo", "go")
        )
    return not (unit.name == "second" and (figure.values[0] == 1 or written == "-second"))


def _number(passage: Passage, figure: Figure, previous: Mention | None) -> Mention | None:
    folded = passage.folded
    if figure.spelled and not passage.wanted:
        return None
    scale = _short_scale(passage, figure, figure.end)
    if scale and (passage.at(figure.end).isalpha() or scale[1] - figure.end > 2 or passage.alone):
        figure.scale(*scale)
    digits = folded[figure.start : figure.end]
    times = passage.at(figure.end) == "x" and not passage.at(figure.end + 1).isalpha()
    if not times and _runs_on(passage, figure.end, digits):
        return None
    if _CHAINED.match(folded, figure.end) and digits.isdigit():
        return None
    apply_sign(passage, figure, "number", previous)
    if (
        figure.end < len(folded)
        and passage.at(figure.end - 1) in ")-"
        and (money := _signed_money(passage, figure))
    ):
        return money
    return _mention("number", figure, map(Number, figure.values))


def _signed_money(passage: Passage, figure: Figure) -> Mention | None:
    """Money whose currency follows its sign: "(1,234.00) EUR", "12,50- €"."""
    marker = _suffix(passage, figure, figure.end)
    if marker is None:
        return None
    if marker.currency.power:
        figure.scale(marker.currency.power, marker.end)
    figure.end = marker.end
    code = passage.conventions.resolve(marker.currency)[0]
    return _mention("money", figure, (Money(value, code) for value in figure.values))
