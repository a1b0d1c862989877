"""What a bank statement adds to a mention: an amount's sign, and a date's year."""

import re
from dataclasses import replace
from datetime import date, timedelta

from sourcemark.domain.documents import Page
from sourcemark.domain.spec import Field
from sourcemark.domain.values import Date, Mention, Money, Parsed
from sourcemark.extract.content import Content
from sourcemark.extract.proof.fieldtypes.date_ranges import ranges_at
from sourcemark.extract.statements import is_balance, is_signed, marked, statement_of
from sourcemark.normalize.candidates import doubted, iso_dates, with_readings

_YEARLESS = re.compile(
    r"\d\d?(?P<mark>[./-])\d\d?\.?|\d\d?\.?[ -]?[^\W\d]{3,10}\.?|[^\W\d]{3,10}\.? \d\d?"
)
# A card payment may be dated some days before the period in which it is booked.
_SLACKS = (timedelta(0), timedelta(14))
# The period is sought this far into the first page.
_HEAD = 3000


def with_side(content: Content, field: Field, page: int, mention: Mention) -> Mention:
    """The mention as the account's holder sees it: what is paid out or overdrawn is negative."""
    if field.type != "money" or not ((moves := is_signed(field)) or is_balance(field)):
        return mention
    statement = statement_of(content)
    figures = content.mentions_in(page, mention.start, mention.end)
    place = (page, figures[0].start if figures else mention.start)
    if side := statement.sides.get(place) or marked(statement.layouts[page], mention):

        def signed(value: Parsed) -> Parsed:
            if not isinstance(value, Money):
                return value
            return replace(value, amount=abs(value.amount) * side or abs(value.amount))

        mention = replace(
            mention,
            value=mention.value and signed(mention.value),
            candidates=tuple(dict.fromkeys(map(signed, mention.candidates))),
            note=mention.note if mention.candidates else f"a {'debit' if side < 0 else 'credit'}",
            # On its own, the normaliser cannot know whose books a debit or a credit is in.
            doubt=None if re.search("debit|credit", mention.doubt or "") else mention.doubt,
        )
    elif statement.shows_debt:
        mention = doubted(mention, "a card's statement may write charges and debts as positive")
    return replace(mention, doubt=statement.doubts.get(place, mention.doubt)) if moves else mention


def _period(content: Content) -> list[date]:
    """The ends of the first range of whole days on a statement's first page."""
    ranges = ranges_at(content, content.pages[0], 0, _HEAD)
    ends = ([_days(one.first), _days(one.last)] for one in ranges)
    sure = (first + last for first, last in ends if len(first) == len(last) == 1)
    return next(sure, []) if statement_of(content).entries else []


def yearless(content: Content, page: Page, start: int, end: int) -> Mention | None:
    """The day in the statement's period that these words name, if they fill their cell."""
    if not (words := _YEARLESS.fullmatch(page.text, start, end)):
        return None
    ends = content.derived(_period)
    if not ends or statement_of(content).layouts[page.number].cell(start) != (start, end):
        return None
    (first, last), mark = ends, words["mark"]
    stem = words[0].rstrip(".") + mark if mark else words[0].replace("-", " ") + " "
    wholes = (f"{stem}{year}" for year in range((first - _SLACKS[-1]).year, last.year + 1))
    read = [one for whole in wholes if (one := content.read_as("date", whole))]
    for slack in _SLACKS:
        days = (day for one in read for day in _days(one) if first - slack <= day <= last)
        if found := tuple(Date(day.isoformat()) for day in days):
            return with_readings(replace(read[0], start=start, end=end, note=None), found)
    return None


def _days(mention: Mention) -> list[date]:
    days = (iso for iso in iso_dates(mention) if re.fullmatch(r"\d{4}-\d\d-\d\d", iso))
    return list(map(date.fromisoformat, days))
