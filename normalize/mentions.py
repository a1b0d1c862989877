"""Find the values in a page, and read the one that some words point at."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal, localcontext

from sourcemark.domain.values import Date, Kind, Mention, Money, Number
from sourcemark.normalize.amounts import read_amount
from sourcemark.normalize.amounts.bare_numbers import as_money, as_quantity
from sourcemark.normalize.amounts.decimal_marks import settle_mark
from sourcemark.normalize.amounts.numerals import read_number
from sourcemark.normalize.amounts.under_heading import before_other_scale, under_heading
from sourcemark.normalize.candidates import doubted, magnitudes, scaled, with_readings
from sourcemark.normalize.context.conventions import Conventions, survey
from sourcemark.normalize.dates import NotADate, read_date
from sourcemark.normalize.dates.timestamps import keyed_date
from sourcemark.normalize.identifiers import chain_end, identifier_end
from sourcemark.normalize.lexicon.currencies import Currency
from sourcemark.normalize.lexicon.folds import index_of
from sourcemark.normalize.lexicon.languages import table
from sourcemark.normalize.passage import ARITHMETIC, Passage
from sourcemark.normalize.scanner import says_again, walk

_WORD_START = re.compile(r"(?<![a-z0-9])[a-z0-9]")
_THREE_DECIMALS = re.compile(r"(?<![\d.,'])[1-9]\d{0,2}[.,]\d{3}(?![\d]|[.,]\d)")
_LONGEST_SPELLED = 300  # characters before a pointer in which a number in words may start


def find_mentions(text: str, locale: str | None = None) -> list[Mention]:
    """The dates, amounts of money and quantities in a text, in order."""
    return [found for found in scan(text, survey([text], locale)) if found.kind != "number"]


def scan(text: str, conventions: Conventions) -> list[Mention]:
    """Every value in a page, bare numbers included, in order and never overlapping."""
    return PageScan(text, conventions).past(len(text))


class PageScan:
    """A page's values, found from its start and only as far as they are asked for."""

    def __init__(self, text: str, conventions: Conventions) -> None:
        self._passage = Passage(index_of(text), conventions)
        self._rest = walk(self._passage)
        self._found: list[Mention] = []

    def past(self, position: int) -> list[Mention]:
        """All that start before the position, and perhaps some after."""
        found = self._found
        with localcontext(ARITHMETIC):
            while (not found or found[-1].start < position) and (one := next(self._rest, None)):
                measured = one.kind in ("money", "quantity")
                found.append(_in_context(self._passage, one) if measured else one)
        return found


def _in_context(passage: Passage, mention: Mention, *, bare: bool = False) -> Mention:
    """A value as its headings scale it. A `bare` one may have a key such as "amount_cents"."""
    if both := before_other_scale(passage, mention):
        return both
    if bare or passage.conventions.reach:
        mention = under_heading(passage, mention)
    return mention if mention.basis == "form" else _with_likely_decimals(passage, mention)


def _with_likely_decimals(passage: Passage, mention: Mention) -> Mention:
    """Question a convention that makes "€1.250" one euro and a quarter."""
    money = mention.value
    if not isinstance(money, Money) or money.amount.as_tuple().exponent != -3:
        return mention
    thousandths = (money.currency or "?") in table("currencies")["thousandths"]
    if thousandths or not _THREE_DECIMALS.search(passage.folded, mention.start, mention.end):
        return mention
    why = "money seldom has three decimals, so its mark may group thousands"
    if mention.basis == "language":
        return with_readings(mention, [scaled(money, 3), money], why)
    return doubted(mention, why)


def read_as(
    kind: Kind,
    text: str,
    start: int,
    end: int,
    conventions: Conventions,
    mentions: Sequence[Mention] | None = None,
) -> Mention | None:
    """What text[start:end] gives a field of this kind, read from the whole mention there."""
    if not 0 <= start < end <= len(text):
        return None
    if mentions is None:
        mentions = scan(text, conventions)
    passage = Passage(index_of(text), conventions, kind)
    first = bisect_right(mentions, start, key=lambda mention: mention.end)
    touched = mentions[first : bisect_left(mentions, end, key=lambda mention: mention.start)]
    previous = mentions[first - 1] if first else None
    with localcontext(ARITHMETIC):
        if not touched:
            return _unscanned(passage, start, end, previous)
        if kind == "date":
            return _as_date(passage, touched, start, end)
        twice = len(touched) == 2 and says_again(passage, *touched)
        if twice and magnitudes(touched[0]) == magnitudes(touched[1]):
            touched = [m for m in touched if re.search(r"\d", text[m.start : m.end])]
        return _as_amount(passage, touched[0], previous) if len(touched) == 1 else None


def _as_date(passage: Passage, touched: Sequence[Mention], start: int, end: int) -> Mention | None:
    first = touched[0]
    if first.kind == "date":
        if len(touched) > 1:
            return None
        day = read_date(passage, first.start, timed=False)
        if isinstance(day, Mention) and day.end < first.end:
            return first if passage.text[day.end : end].strip(" ,") else day
        return first
    if any(mention.kind != "number" for mention in touched):
        return None
    for position in (*_word_starts(passage, start, first.start), first.start):
        date = read_date(passage, position)
        if isinstance(date, NotADate):
            return None
        if date and date.end >= touched[-1].end:
            return date
    return keyed_date(passage, first.start, first.end) if len(touched) == 1 else None


def _as_amount(passage: Passage, mention: Mention, previous: Mention | None) -> Mention | None:
    if mention.kind == "date":
        return _fiscal_number(passage, mention)
    if mention.kind == passage.wanted != "number":
        return mention
    if passage.wanted == "number":
        number = with_readings(mention, map(Number, magnitudes(mention)))
        return _in_context(passage, number, bare=True) if mention.kind == "number" else number
    # Asked for its kind, "5 pounds" or "12 A" may read otherwise than it did in running text.
    for position in _word_starts(passage, mention.start, mention.end):
        again = read_amount(passage, position, previous)
        if again and again.start <= mention.start and again.end >= mention.end:
            if again.kind == passage.wanted:
                return _in_context(passage, again)
            if again.kind == "number" and mention.kind == "quantity":
                mention = again
    if mention.kind != "number":
        return None
    typed = (as_money if passage.wanted == "money" else as_quantity)(passage, mention)
    return typed and _in_context(passage, _in_notation(passage, typed), bare=True)


def _fiscal_number(passage: Passage, mention: Mention) -> Mention | None:
    """The year of "fiscal 2025", for a field that wants a number."""
    iso = mention.value.iso if isinstance(mention.value, Date) else ""
    if passage.wanted == "number" and re.fullmatch(r"FY\d{4}", iso):
        return with_readings(mention, [Number(Decimal(iso[2:]))])
    return None


def _in_notation(passage: Passage, mention: Mention) -> Mention:
    """A bare "900,000", as the currency of its column or its document is written."""
    money = next(iter(mention.candidates), None)
    digits = _THREE_DECIMALS.search(passage.folded, mention.start, mention.end)
    figure = digits and read_number(passage, digits.start())
    if not (isinstance(money, Money) and money.currency and figure and figure.either):
        return mention
    if set(figure.values) != {abs(amount) for amount in magnitudes(mention)}:
        return mention
    code = money.currency
    settle_mark(passage, figure, Currency(frozenset([code]), "code", code), leads=True)
    kept = [Money(amount, code) for amount in magnitudes(mention) if abs(amount) in figure.values]
    return with_readings(mention, kept, figure.note)


def _unscanned(passage: Passage, start: int, end: int, previous: Mention | None) -> Mention | None:
    """A value that only a field's asking brings out, such as a number in words."""
    done = 0
    floor = max(previous.end if previous else 0, start - _LONGEST_SPELLED)
    for position in _word_starts(passage, floor, end):
        in_digits = passage.folded[position].isdigit()
        if position < done or (in_digits and (done := identifier_end(passage, position))):
            continue
        dated = passage.wanted == "date"
        found = read_date(passage, position) if dated else read_amount(passage, position, previous)
        chain = chain_end(passage, position) if in_digits else 0
        done = max(found.end if found else 0, chain)
        if isinstance(found, Mention) and found.end > start and found.end >= chain:
            joined = passage.at(position - 1) in "-/" and passage.at(position - 2).isalnum()
            if (in_digits and joined) or re.search(r"\d", passage.folded[found.end : end]):
                return None
            if found.kind == "date":
                return found
            found = found if found.kind == "number" else _in_context(passage, found)
            return _as_amount(passage, found, previous)
    return None


def _word_starts(passage: Passage, start: int, end: int) -> Iterator[int]:
    return (found.start() for found in _WORD_START.finditer(passage.folded, start, end))
