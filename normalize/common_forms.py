"""Read the commonest forms in one step, where nothing around them could change their meaning.

This only saves time. Whatever it reads, the full grammar reads alike, and a test holds it to that.
"""

import re
from decimal import Decimal

from sourcemark.domain.values import Date, Mention, Money, Number, Quantity
from sourcemark.normalize.dates.parts import iso_day
from sourcemark.normalize.passage import Passage

_PLAIN = re.compile(
    r"""(?: (?P<day>(?:19|20)\d\d-\d\d-\d\d | \d\d?[ ][a-z]{3,10}+[ ](?:19|20)\d\d)
          | (?: (?P<point>(?:[1-9]\d{0,2}+(?>(?:,\d{3}){1,5})|\d{1,15}+)\.\d\d?+ | [1-9]\d{0,14}+)
              | (?P<comma>(?:[1-9]\d{0,2}+(?>(?:\.\d{3}){1,5})|\d{1,15}+),(?:\d{4}|\d\d?+)) )
            (?>(?P<sign>[ ]?[%€]|[ ]eur)?) )
        (?= \t | \.?\Z | \.?\n[\t\d]
          | (?P<stop>\.?)(?:[ ]{1,9}+|\n{1,9}+)(?P<word>[a-z]++)(?![-$€£]) )""",
    re.VERBOSE,
)
_IN_A_LIST = re.compile(r"(?<=\d[ \n])[1-9]\d?(?= \d\d?[ \n])")
# Matched against the text before the digits, reversed: a currency, and the word before that.
_BEHIND = re.compile(
    r"(?>(?P<marker>[ ]?[$€£]|[ ](?:rue|dsu|pbg|fhc))?)(?:[\t\n]|(?P<gap>[ ]:?)(?P<word>[a-z]++))"
)
_LOOK_BACK = 40


def read_plain(passage: Passage, position: int, floor: int) -> Mention | None:
    """The value whose digits start at a position, if it is of the plainest kind."""
    folded, lexicon = passage.folded, passage.lexicon
    if not (found := _PLAIN.match(folded, position)):
        listed = _IN_A_LIST.match(folded, position)
        return listed and Mention("number", position, listed.end(), Number(Decimal(listed[0])))
    day, point, comma, sign, stop, following = found.groups()
    numeral, end = point or comma or "", found.end()
    # A full stop ends a date or a price, but "12." and "1.5." may go on as dates.
    if following in lexicon.sequels and not (stop and (day or len(numeral) > 5)):
        return None
    behind = _BEHIND.match(folded[max(0, position - _LOOK_BACK) : position][::-1])
    if not behind:
        return None
    marker, gap, preceding = behind.groups()
    if preceding and (preceding[::-1] in lexicon.leaders or position - behind.end() < floor):
        return None
    if day:
        iso = None if marker else _iso(passage, day)
        return Mention("date", position, end, Date(iso)) if iso else None
    amount = Decimal(comma.replace(".", "").replace(",", ".") if comma else point.replace(",", ""))
    if marker and not sign:
        return _money(passage, amount, marker[::-1], position - len(marker), end)
    if marker or (numeral.isdigit() and sign and sign[-1] != "%"):
        return None  # "2026 EUR" needs a closer look
    if sign and sign[-1] == "%":
        return Mention("quantity", position, end, Quantity(amount, "percent"))
    if sign:
        return _money(passage, amount, sign, position, end)
    serial = gap != " " and len(numeral) > 4 and numeral[:5].isdigit()
    postcode = len(numeral) == 4 and len(following or "") == 2
    return None if serial or postcode else Mention("number", position, end, Number(amount))


def _money(passage: Passage, amount: Decimal, marker: str, start: int, end: int) -> Mention | None:
    if not (currency := passage.lexicon.currencies.after(marker, 0)):
        return None
    code, basis = passage.conventions.resolve(currency[0])
    note = None if basis == "form" else f"currency from the {basis}"
    return Mention("money", start, end, Money(amount, code), (), basis, note)


def _iso(passage: Passage, written: str) -> str | None:
    if "-" in written:
        return iso_day(int(written[:4]), int(written[5:7]), int(written[8:]))
    day, name, year = written.split(" ")
    month = passage.lexicon.months.get(name)
    return iso_day(int(year), month.number, int(day)) if month else None
