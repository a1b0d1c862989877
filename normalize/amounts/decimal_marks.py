"""Tell a group mark from a decimal mark by how a currency is written where it is used."""

from decimal import Decimal
from functools import cache
from typing import NamedTuple

from sourcemark.normalize.amounts.numerals import Figure
from sourcemark.normalize.lexicon.currencies import Currency, home_locales
from sourcemark.normalize.lexicon.languages import cldr
from sourcemark.normalize.lexicon.locales import customs_of
from sourcemark.normalize.passage import Passage


class Notation(NamedTuple):
    """A currency's number of decimals, and the marks of the locales that use it."""

    digits: int
    decimals: frozenset[str]
    groups: frozenset[str]


@cache
def _notation(code: str, leads: bool) -> Notation:
    from babel.numbers import get_currency_precision

    homes = home_locales(code)
    # "$1,250" is English Canada's way, and "1,250 $" Quebec's.
    alike = [home for home in homes if _sign_leads(home) == leads]
    customs = [customs_of(home) for home in alike or homes]
    return Notation(
        get_currency_precision(code),
        frozenset(each.decimal for each in customs),
        frozenset(each.group for each in customs),
    )


def settle_mark(passage: Passage, figure: Figure, currency: Currency, *, leads: bool) -> None:
    """Read the one mark of "£900,000" or "Rp 169.000", unless better evidence speaks."""
    conventions, written = passage.conventions, figure.either
    mark = written[-4]
    if not written.replace(mark, "").isdigit():
        return
    grouped, decimal = Decimal(written.replace(mark, "")), Decimal(written.replace(",", "."))
    # "1,250 Mio." may well have three decimals, whatever its currency has.
    if conventions.locale or figure.power or not set(figure.values) <= {grouped, decimal}:
        return
    code = conventions.resolve(currency)[0]
    code = code or (currency.chief if leads or currency.form == "name" else None)
    if code is None:
        return
    digits, decimals, groups = _notation(code, leads)
    whole = digits == 0 and not _may_be_fractional(passage, figure)
    if whole or (mark in groups and mark not in decimals and (digits < 3 or mark == ",")):
        value = grouped
    elif digits == 3 and decimals == {mark} == {"."}:
        value = decimal
    else:
        return
    agrees = figure.values == (value,)
    if conventions.shows_decimal:
        if not agrees and len(figure.values) == 1 and (whole or written.endswith("000")):
            figure.values, figure.basis = (grouped, decimal), "form"
            figure.note = f"the document and the notation of {code} disagree on the decimal mark"
    elif agrees or whole or len(figure.values) > 1:  # a German's "1,085 USD" may be a rate
        figure.values, figure.basis = (value,), "form"
        figure.note = f"decimal mark from the notation of {code}"


def _may_be_fractional(passage: Passage, figure: Figure) -> bool:
    """Whether it is a rate or is counted in thousands, so that even yen may have decimals."""
    return bool(
        passage.conventions.reach
        or "=" in passage.behind(figure.start, 8)
        or passage.at(figure.end) == "/"
        or passage.lexicon.per.after(passage.folded, figure.end)
    )


def _sign_leads(locale: str) -> bool:
    return bool(cldr(locale).currency_formats["standard"].pattern.lstrip("\u200e\u200f")[0] == "¤")
