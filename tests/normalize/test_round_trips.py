"""Whatever Babel writes, in any locale of the seven languages, is read back the same."""

import random
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from email.utils import format_datetime as mail_date

import pytest
from babel import Locale, dates, localedata, numbers, units
from hypothesis import given
from hypothesis import strategies as st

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


@pytest.mark.parametrize("locale", LOCALES)
def test_dates(locale):
    draw = random.Random(locale)
    for style in ("short", "medium", "long", "full"):
        for month in months_to_try(locale, style, draw):
            day = date(draw.randrange(1970, 2040), month, draw.randint(1, 28))
            written = dates.format_date(day, style, locale)
            if " jui. " in written:
                continue  # Morocco's June, which could as well be July and is refused
            assert parse_date(written, locale).iso == day.isoformat(), written


@pytest.mark.parametrize("locale", LOCALES)
def test_numbers_and_money(locale):
    draw = random.Random(locale)
    local = currency_of(Locale.parse(locale).territory)
    if locale == "pt_CV":
        local = None  # its sign is a space of no width
    for amount in amounts(draw):
        written = numbers.format_decimal(amount, locale=locale)
        assert parse_number(written, locale).value == amount, written
        for code in filter(None, ("EUR", "CHF", local)):
            exact = amount.quantize(Decimal(1).scaleb(-numbers.get_currency_precision(code)))
            for style in ("standard", "accounting"):
                written = numbers.format_currency(exact, code, locale=locale, format_type=style)
                assert parse_money(written, locale) == Money(exact, code), written


@pytest.mark.parametrize("locale", LOCALES)
def test_quantities(locale):
    draw = random.Random(locale)
    for cldr_unit, unit in UNITS.items():
        magnitude = abs(draw.choice([Decimal(1), *amounts(draw)]))
        written = units.format_unit(magnitude, cldr_unit, "long", locale=locale)
        assert parse_quantity(written, locale) == Quantity(magnitude, unit), written


@given(
    st.sampled_from(MAIN),
    st.dates(date(1900, 1, 1), date(2099, 12, 31)),
    st.decimals(0, 10**12, places=2),
    st.sampled_from(["EUR", "USD", "GBP", "CHF", "BRL", "CAD"]),
)
def test_values_are_found_in_running_text(locale, day, amount, code):
    named = numbers.format_currency(amount, code, locale=locale, format_type="name")
    text = f"Xyz {dates.format_date(day, 'long', locale)}; xyz {named} xyz."
    first, second = find_mentions(text, locale)
    assert (first.value.iso, second.value) == (day.isoformat(), Money(amount, code)), text


@given(st.sampled_from(MAIN), st.integers(1, 999), st.sampled_from([3, 6, 9, 12]))
def test_scale_words(locale, count, power):
    written = numbers.format_compact_decimal(count * 10**power, format_type="long", locale=locale)
    assert parse_number(written, locale).value == count * 10**power, written


@given(st.sampled_from(LOCALES), st.integers(0, 10**9), st.integers(0, 3))
def test_without_the_locale_a_number_is_right_or_ambiguous_but_never_wrong(locale, digits, places):
    number = Decimal(digits).scaleb(-places)
    try:
        readings = [parse_number(numbers.format_decimal(number, locale=locale))]
    except Ambiguous as error:
        readings = error.candidates
    assert number in [reading.value for reading in readings]


@given(st.integers(10**8, 4 * 10**9), st.integers(-24, 28))
def test_moments_as_machines_write_them(seconds, half_hours):
    moment = datetime.fromtimestamp(seconds, UTC)
    assert parse_date(str(seconds)).iso == moment.isoformat()
    local = moment.astimezone(timezone(timedelta(minutes=30 * half_hours)))
    for written in (local.isoformat(), mail_date(local)):
        assert parse_date(written).iso == local.isoformat()
