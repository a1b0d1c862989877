"""The grammar of money: a figure with its currency, scale and cents."""

import re
import unicodedata
from decimal import Decimal

from sourcemark.domain.values import Mention, Money
from sourcemark.normalize.amounts.currency_markers import (
    CHAINED,
    NEXT_NUMERAL,
    Marker,
    marker_after,
)
from sourcemark.normalize.amounts.decimal_marks import settle_mark
from sourcemark.normalize.amounts.numerals import Figure, read_number
from sourcemark.normalize.amounts.scale_words import add_scale_words, mark_lower_end, short_scale
from sourcemark.normalize.amounts.signs import take_sign
from sourcemark.normalize.amounts.unit_expressions import read_unit
from sourcemark.normalize.dates.parts import month_after
from sourcemark.normalize.lexicon.currencies import MINOR, UNKNOWN, Currency, native_scales
from sourcemark.normalize.lexicon.languages import in_any_language
from sourcemark.normalize.lexicon.number_words import cheque_cents
from sourcemark.normalize.passage import Passage

_TAX_CODE = re.compile(r"(?![oil]\b)[a-z]{1,3}(?![a-z0-9])")  # O, I and l are misread digits
_BLANKED = re.compile(r"_|,[_*\[]|[.,]xx")  # digits left to fill in, or redacted
_PRICE = re.compile(r"\d[.,]\d\d")
_CLAUSE_ENDS = re.compile(r"[.,;)!?]?(?:\Z|[\t\n])|[.,;)!?] ")
_CHEQUE_CENTS = re.compile(r"(?: (?:and|&|con|et|y))? (\d\d|no|xx)/100(?:ths)?\b")
_RAISED_CENTS = re.compile(r"[.,]?([⁰¹²³⁴-⁹]{2})(?![⁰¹²³⁴-⁹])(?=(\s?(?:[$£€¥]|[A-Z]{3}\b))?)")
_FOOTNOTE_REACH = 10_000
_CODE_AFTER = re.compile(r" ?\(?")
_CRORE = re.compile(r" ?(crs?)\b\.?| ?l\b(?![/.]\w)")
_PENCE = re.compile(r"(?:[ -][a-z\d]+){1,3} pence\b")
# A code that opens a phrase in capitals is a word, and one beside another figure is that one's.
_CODE_BEFORE = re.compile(r"(?<![\w/])(?<!\d )(?<![A-Z]{2} )([A-Z]{3}) ?\Z")
_CODE_BEHIND = re.compile(r" \(?([A-Z]{3})\b(?! [A-Z]{2}| ?[-(]?[\d$])")
_OLD_PENCE = r"[.,]? (?:and )?(1[01]|\d)(?:d| pence)\b"
_SHILLINGS = re.compile(rf"[.,]? (1?\d)(?:s\b|/-| shillings?\b)(?:{_OLD_PENCE})?|{_OLD_PENCE}")
_WORDS = re.compile("[a-z]+")
_ACCOUNT_DIGITS = 6


def read_money(
    passage: Passage, figure: Figure, prefix: Marker | None, previous: Mention | None
) -> Mention | None:
    """The figure as money, if it has a currency on either side."""
    digits = passage.folded[figure.start : figure.end]
    if prefix and figure.spelled and figure.is_whole and not _add_spelled_cents(passage, figure):
        return None
    _add_raised_cents(passage, figure, prefix)
    suffix = _take_scale(passage, figure, prefix)
    if prefix and suffix:
        shared = prefix.currency.members & suffix.currency.members
        leads = suffix.currency.form != "name" and NEXT_NUMERAL.match(passage.folded, suffix.end)
        coded = suffix.currency.form == "code" and not suffix.currency.wordlike
        if coded and not (shared or leads) and len(prefix.currency.members) > 1:
            prefix = prefix._replace(currency=UNKNOWN)  # "$500 BRL" is not in the local dollars
        if not shared or leads:
            suffix = None
    elif suffix and not _is_money(passage, figure, suffix):
        return None
    markers = [marker for marker in (prefix, suffix) if marker]
    if not markers or (not suffix and runs_on(passage, figure.end, digits)):
        return None
    if suffix:
        figure.end = suffix.end
        if suffix.currency.form == "code" and not figure.power:  # "75 USD million"
            add_scale_words(passage, figure, priced=True)
    if len(markers[-1].currency.members) > 1:
        which = _narrower(passage, figure, markers[-1]) or _nation(passage, figure, markers[-1])
        markers += [which] if which else []
    if power := next((m.currency.power for m in markers if m.currency.power), 0):
        if not (prefix if power < 0 else figure.power):  # "£12.50p" is in pounds
            figure.scale([power], figure.end)
    elif suffix and figure.is_whole:
        _add_cents(passage, figure, suffix.currency)
    mark_lower_end(passage, figure)
    return as_priced(passage, figure, markers, previous)


def _add_raised_cents(passage: Passage, figure: Figure, prefix: Marker | None) -> None:
    """Two raised digits after a price are its cents, unless a footnote below has that mark."""
    raised = _RAISED_CENTS.match(passage.text, figure.end)
    if raised and (prefix or raised[2]) and (figure.is_whole or figure.either):
        if figure.either:  # before cents, its mark groups thousands
            figure.values, figure.either = (max(figure.values),), ""
        whole, cents = figure.values, unicodedata.normalize("NFKC", raised[1])
        figure.add(Decimal(f"0.{cents}"), raised.end())
        footnote = re.compile(rf"\n\s?(?:{raised[1]}|\(?{cents}[.)]?\s?[A-Z][a-z ])")
        if footnote.search(passage.text, figure.end, figure.end + _FOOTNOTE_REACH):
            figure.may_also_be(whole, "the raised digits may be cents or a footnote")


def as_priced(
    passage: Passage, figure: Figure, markers: list[Marker], previous: Mention | None
) -> Mention:
    """The money that a figure and its currency make, once its sign is known."""
    first, currency = markers[0], markers[0].currency
    if leads := first.start < figure.start:
        figure.start = first.start
        figure.negative |= first.inner in ("-", "(")
        if first.inner == "(" and passage.folded.startswith((")", " )"), figure.end):
            figure.end = passage.folded.index(")", figure.end) + 1
    for marker in markers[1:]:
        if len(marker.currency.members) < len(currency.members):
            currency = marker.currency
    if leads and len(markers) == 1:
        if "GBP" in currency.members:
            _add_shillings(passage, figure)
        if len(currency.members) > 1 and _has_other_code(passage, figure, currency):
            currency = UNKNOWN
    if figure.either:
        settle_mark(passage, figure, currency, leads=leads)
    take_sign(passage, figure, "money", previous)
    code, basis = passage.conventions.resolve(currency)
    if basis != "form" and figure.basis == "form" and len(figure.values) == 1:
        figure.basis, figure.note = basis, figure.note or f"currency from the {basis}"
    return figure.mention("money", [Money(value, code) for value in figure.signed_values()])


def _has_other_code(passage: Passage, figure: Figure, sign: Currency) -> bool:
    """Whether a code beside it denies what the sign usually means, as in "$500 PHP"."""
    before = _CODE_BEFORE.search(passage.text, max(0, figure.start - 4), figure.start)
    for code in filter(None, (before, _CODE_BEHIND.match(passage.text, figure.end))):
        found = passage.lexicon.currencies.after(code[1].lower(), 0)
        if found and found[0].form == "code" and found[0].members.isdisjoint(sign.members):
            return True
    return False


def _add_shillings(passage: Passage, figure: Figure) -> None:
    """Read "£5 10s 6d", at 20 shillings or 240 pence to the pound."""
    old = _SHILLINGS.match(passage.folded, figure.end)
    if old and not figure.power and max(figure.values).as_tuple().exponent == 0:
        pence = 12 * int(old[1] or 0) + int(old[2] or old[3] or 0)
        figure.values, figure.either = (max(figure.values),), ""
        figure.add(round(Decimal(pence) / 240, 4).normalize(), old.end())
        figure.doubt = "it is converted from pounds, shillings and pence"


def _take_scale(passage: Passage, figure: Figure, prefix: Marker | None) -> Marker | None:
    """Take in an abbreviated scale if money is being counted, and give the currency after it."""
    rupees = prefix is not None and "INR" in prefix.currency.members
    if rupees and not figure.power and (indian := _CRORE.match(passage.folded, figure.end)):
        figure.scale([7 if indian[1] else 5], indian.end())
        if indian[1] and passage.text[indian.start(1) : indian.end(1)] == "CR":
            why = "CR may be crores or a credit"
            figure.may_also_be([-value.scaleb(-7) for value in figure.values], why)
    if scale := short_scale(passage, figure):
        suffix = marker_after(passage, figure, scale[1])
        if prefix or suffix:
            figure.scale(*scale)
            return suffix
    if not figure.power and (native := native_scales().after(passage.folded, figure.end)):
        powers, start, end = native
        suffix = marker_after(passage, figure, end)
        marker, ends = prefix or suffix, suffix or not passage.at(end).isalnum()
        meant = {powers[code] for code in marker.currency.members & powers.keys()} if marker else ()
        if meant and ends and start <= figure.end + 1:  # "Rp 5 juta", "3万円"
            # Danish "md" is a month too.
            short = end - start == 2 and passage.folded[start].isascii()
            figure.scale([*sorted(meant), *[0] * short], end)
            return suffix
    return marker_after(passage, figure, figure.end)


def _narrower(passage: Passage, figure: Figure, marker: Marker) -> Marker | None:
    """The code that says which dollars are meant: "10 dollars CAD", "$10 (USD)"."""
    gap = _CODE_AFTER.match(passage.folded, figure.end)
    found = gap and passage.lexicon.currencies.after(passage.folded, gap.end())
    if not gap or not found or found[1] != gap.end() or found[0].form != "code":
        return None
    bracketed = "(" in gap[0]
    if not found[0].members < marker.currency.members or found[0].power:
        return None
    if bracketed != (passage.at(found[2]) == ")") or NEXT_NUMERAL.match(passage.folded, found[2]):
        return None
    figure.end = found[2] + bracketed
    return Marker(*found)


def _nation(passage: Passage, figure: Figure, marker: Marker) -> Marker | None:
    """The adjective that says which dollars are meant: "$10 Canadian", "10 $ (canadiens)"."""
    bracketed = passage.folded.startswith(" (", figure.end)
    found = passage.lexicon.nations.after(passage.folded, figure.end + 2 * bracketed)
    if not found or found[0] not in marker.currency.members:
        return None
    code, start, end = found
    if "\n" in passage.folded[figure.end : start] or (bracketed and passage.at(end) != ")"):
        return None
    if not (bracketed or _CLAUSE_ENDS.match(passage.folded, end)):
        in_a_name = passage.text[end : end + 2].strip().isupper()  # "$20 American Express"
        if in_a_name or passage.conventions.resolve(marker.currency)[0] == code:
            return None
        figure.doubt = "the country after it may or may not be its currency's"
    figure.end = end + bracketed
    return Marker(Currency(frozenset([code]), "name", code), start, end)


def runs_on(passage: Passage, end: int, digits: str) -> bool:
    """Whether a figure is only the start of a code, as in "RM12AB34"."""
    following = passage.at(end)
    if _BLANKED.match(passage.folded, end):
        return True
    if following in "/:'^" and passage.at(end + 1).isdigit():
        return digits.isdigit() or following != "/"
    if not following.isalpha():
        return False
    return not (_PRICE.fullmatch(digits[-4:]) and _TAX_CODE.match(passage.folded, end))


def _is_money(passage: Passage, figure: Figure, marker: Marker) -> bool:
    """Tell money from an account's number and its currency, and from pounds of weight."""
    written = passage.folded[figure.start : figure.end]
    if written.isdecimal() and marker.currency.form == "code" and not passage.alone:
        if len(written) >= _ACCOUNT_DIGITS and passage.follows_document(figure.start):
            return False
        if 2010 < int(written) < 2050:
            figure.doubt = "it may be a year, and then a column's currency"
    unit = passage.lexicon.units.after(passage.folded, marker.start)
    if not unit or unit[2] < marker.end or marker.currency.form != "name":
        return True
    if passage.wanted in ("money", "quantity"):
        return passage.wanted == "money"
    conventions = passage.conventions
    british = "GBP" in conventions.named or conventions.locale == "en_GB"
    near = set(_WORDS.findall(passage.behind(figure.start, 60).rpartition(". ")[2]))
    if near & in_any_language("units", "weighed"):
        return False
    of_goods = passage.lexicon.of.after(passage.folded, marker.end)
    # Weights are seldom written out in words, and sums often are.
    in_words = figure.spelled and not of_goods and conventions.locale != "en_US"
    pence = _PENCE.match(passage.folded, marker.end)
    paid = not of_goods and bool(pence or near & in_any_language("money", "paid"))
    if of_goods or not (british or paid or (in_words and "total" in near)):
        figure.doubt = "pounds may be money or weight"
    return bool(british or paid or figure.power > 3 or (in_words and figure.values[0] >= 100))


def _add_spelled_cents(passage: Passage, figure: Figure) -> bool:
    """Read "Rupees Ten and Fifty Paise" or "Dollars Ten and Cents Fifty", unless it is unclear."""
    folded, lexicon = passage.folded, passage.lexicon
    joined = lexicon.conjunctions.skip(folded, figure.end)
    minor = lexicon.currencies.after(folded, joined)
    if not minor or minor[0].power != MINOR:
        if joined > figure.end:
            _add_cents(passage, figure, UNKNOWN)
        return True
    cents = read_number(passage, minor[2] + 1) if passage.at(minor[2]) == " " else None
    if cents and cents.is_whole and cents.values[0] < 100:
        figure.add(cents.values[0].scaleb(MINOR), cents.end)
        return True
    # The number's words have run on into the cents: "Two Hundred and Fifty Paise".
    for word in _WORDS.finditer(folded, figure.start, figure.end):
        if lexicon.conjunctions.after(folded, word.start()):
            cents = read_number(passage, word.end() + 1)
    if not cents or cents.end != figure.end or cents.values[0] >= 100:
        return False
    figure.add(cents.values[0].scaleb(MINOR) - cents.values[0], minor[2])
    return True


def _add_cents(passage: Passage, figure: Figure, currency: Currency) -> None:
    """Add the cents of "3 dollars and 50 cents", "25 euros con 50" or "3€50"."""
    folded, lexicon = passage.folded, passage.lexicon
    if cheque := _CHEQUE_CENTS.match(folded, figure.end):
        figure.add(cheque_cents(cheque), cheque.end())
        return
    with_ = lexicon.with_.skip(folded, figure.end)
    joined = max(with_, lexicon.conjunctions.skip(folded, figure.end))
    position = joined + (passage.at(joined) == " ")
    cents = read_number(passage, position) if passage.at(position).isalnum() else None
    hundreds = cents and cents.spelled and folded.endswith(" cents", 0, cents.end)
    if cents and hundreds and cents.values[0] < 10_000:
        figure.add((cents.values[0] / 100).scaleb(MINOR), cents.end)  # not French for hundreds here
        return
    if cents is None or not cents.is_whole or cents.values[0] >= 100:
        return
    part = cents.values[0].scaleb(MINOR)
    if named := lexicon.currencies.after(folded, cents.end):
        if named[0].power == MINOR:
            figure.add(part, named[2])
        return
    two_digits = cents.values[0] >= 10 if cents.spelled else cents.end - position == 2
    spaced_sign = currency.form == "sign" and position > figure.end
    if not two_digits or figure.power or joined > with_:
        return
    if spaced_sign and passage.conventions.language != "fr":
        return
    if CHAINED.match(folded, cents.end) or month_after(passage, cents.end):
        return
    if read_unit(passage, cents.end) or lexicon.scales.after(folded, cents.end):
        return
    whole, sure = figure.values, with_ > figure.end or position == figure.end
    figure.add(part, cents.end)
    if not sure and (spaced_sign or not _CLAUSE_ENDS.match(folded, cents.end)):
        figure.may_also_be(whole, "the number after the currency may or may not be its cents")
