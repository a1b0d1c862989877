"""Whatever Babel writes, in any locale of the seven languages, is read back the same."""

import random
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from email.utils import format_datetime as mail_date

import pytest
from babel import Locale, dates, localedata, numbers, units

from sourcemark.normalize import (
    Ambiguous,
    Money,
    Quantity,
    find_mentions,
    parse_date,
    parse_money,
    parse_number,
    parse_quantity,
)
from sourcemark.normalize.lexicon.currencies import currency_of
from sourcemark.normalize.lexicon.languages import LANGUAGES, table

LOCALES = sorted(
    name
    for name in localedata.locale_identifiers()
    if name.count("_") == 1 and name[:2] in LANGUAGES and name[2] == "_" and len(name) == 5
)
MAIN = [name for language in LANGUAGES for name in table(language)["locales"]]
UNITS = {
    "mass-kilogram": "kilogram",
    "length-kilometer": "kilometer",
    "area-square-meter": "meter ** 2",
    "volume-liter": "liter",
    "duration-day": "day",
    "temperature-celsius": "degree_Celsius",
    "speed-kilometer-per-hour": "kilometer / hour",
}


def locales_of(language):
    return [(name, random.Random(name)) for name in LOCALES if name[:2] == language]


def draws(*ranges):
    """The least of each range, the greatest, and then seeded picks, of every length alike."""
    draw = random.Random(0)
    yield [each[0] for each in ranges]
    yield [each[-1] for each in ranges]
    for _ in range(60):
        yield [draw.choice(each[: 10 ** draw.randint(2, 18)]) for each in ranges]


def amounts(draw):
    for digits in (3, 6, 8, 11):
        yield Decimal(draw.randrange(-(10**digits), 10**digits)).scaleb(-2)


def months_to_try(locale, style, draw):
    """All twelve, unless the locale has its language's names for them."""
    pattern = dates.get_date_format(style, locale).pattern
    width = "wide" if "MMMM" in pattern else "abbreviated"
    names, shared = ({**dates.get_month_names(width, locale=e)} for e in (locale, locale[:2]))
    if locale in MAIN or names != shared:
        return range(1, 13)
    return draw.sample(range(1, 13), 2)


@pytest.mark.parametrize("language", LANGUAGES)
def test_dates(language):
    for locale, draw in locales_of(language):
        for style in ("short", "medium", "long", "full"):
            for month in months_to_try(locale, style, draw):
                day = date(draw.randrange(1970, 2040), month, draw.randint(1, 28))
                written = dates.format_date(day, style, locale)
                if " jui. " in written:
                    continue  # Morocco's June, which could as well be July and is refused
                assert parse_date(written, locale).iso == day.isoformat(), (locale, written)


@pytest.mark.parametrize("language", LANGUAGES)
def test_numbers_and_money(language):
    for locale, draw in locales_of(language):
        local = currency_of(Locale.parse(locale).territory)
        if locale == "pt_CV":
            local = None  # its sign is a space of no width
        for amount in amounts(draw):
            written = numbers.format_decimal(amount, locale=locale)
            assert parse_number(written, locale).value == amount, (locale, written)
            for code in filter(None, ("EUR", "CHF", local)):
                exact = amount.quantize(Decimal(1).scaleb(-numbers.get_currency_precision(code)))
                for style in ("standard", "accounting"):
                    written = numbers.format_currency(exact, code, locale=locale, format_type=style)
                    assert parse_money(written, locale) == Money(exact, code), (locale, written)


@pytest.mark.parametrize("language", LANGUAGES)
def test_quantities(language):
    for locale, draw in locales_of(language):
        for cldr_unit, unit in UNITS.items():
            magnitude = abs(draw.choice([Decimal(1), *amounts(draw)]))
            written = units.format_unit(magnitude, cldr_unit, "long", locale=locale)
            assert parse_quantity(written, locale) == Quantity(magnitude, unit), (locale, written)


def test_values_are_found_in_running_text():
    codes = ["EUR", "USD", "GBP", "CHF", "BRL", "CAD"]
    for locale, days, cents, code in draws(MAIN, range(73_049), range(10**14), codes):
        day, amount = date(1900, 1, 1) + timedelta(days), Decimal(cents).scaleb(-2)
        named = numbers.format_currency(amount, code, locale=locale, format_type="name")
        text = f"Xyz {dates.format_date(day, 'long', locale)}; xyz {named} xyz."
        first, second = find_mentions(text, locale)
        assert (first.value.iso, second.value) == (day.isoformat(), Money(amount, code)), text


def test_scale_words():
    for locale, count, power in draws(MAIN, range(1, 1000), [3, 6, 9, 12]):
        number = count * 10**power
        written = numbers.format_compact_decimal(number, format_type="long", locale=locale)
        assert parse_number(written, locale).value == number, written


def test_without_the_locale_a_number_is_right_or_ambiguous_but_never_wrong():
    for locale, digits, places in draws(LOCALES, range(10**9), range(4)):
        number = Decimal(digits).scaleb(-places)
        try:
            readings = [parse_number(numbers.format_decimal(number, locale=locale))]
        except Ambiguous as error:
            readings = error.candidates
        assert number in [reading.value for reading in readings], locale


def test_moments_as_machines_write_them():
    for seconds, half_hours in draws(range(10**8, 4 * 10**9), range(-24, 29)):
        moment = datetime.fromtimestamp(seconds, UTC)
        assert parse_date(str(seconds)).iso == moment.isoformat()
        local = moment.astimezone(timezone(timedelta(minutes=30 * half_hours)))
        for written in (local.isoformat(), mail_date(local)):
            assert parse_date(written).iso == local.isoformat()
