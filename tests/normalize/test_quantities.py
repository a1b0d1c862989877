"""Quantities, and their conversion to a field's unit."""

from decimal import Decimal

import pytest

from sourcemark.normalize import Quantity, parse_quantity
from sourcemark.normalize.lexicon.languages import LANGUAGES, table
from sourcemark.normalize.lexicon.unit_names import unit_names, unit_symbols
from sourcemark.normalize.units import check_unit, convert
from support.values import found, parsed, rows, shown

FORMS = r"""
- | 20,3 celsius | 20.3 degree_Celsius
- | -5 °F | -5 degree_Fahrenheit
- | 3 miles | 3 mile
- | 10 dm | 10 decimeter
- | ½ kg | 0.5 kilogram
- | 1 1/2 in | 1.5 inch
- | 5 ft 2 in | 62 inch
- | 5'6" | 5.5 foot
- | 2 lb 4 oz | 2.25 pound
- | 2h30 | 2.5 hour
- | 12 sq. ft | 12 foot ** 2
- | 5 m3 | 5 meter ** 3
- | 9.81 m/s² | 9.81 meter / second ** 2
- | 5 l/100km | 0.05 liter / kilometer
- | 5 kW h | 5 kilowatt * hour
- | 1.5 × 10³ kg | 1500 kilogram
- | 12,5 % | 12.5 percent
- | 25 basis points | 0.25 percent
- | 30 (thirty) days | 30 day
- | 5 furlongs | 5 furlong
- | 5 meter ** 2 | 5 meter ** 2
- | 1.500 kg | 1.500 kilogram or 1500 kilogram
- | 5 tons | 5 long_ton or 5 metric_ton or 5 ton
- | 5 cwt | 5 hundredweight or 5 long_hundredweight
en_US | 5 cwt | 5 hundredweight
en_GB | 5 cwt | 5 long_hundredweight
en_GB | 5 bushels | 5 imperial_bushel
en_GB | 5 US gallons | 5 gallon
- | 5 gallons | 5 gallon or 5 imperial_gallon
en_US | 5 oz troy | 5 troy_ounce
en_US | 5 gallons | 5 gallon
fr_FR | 5 gallons | 5 gallon or 5 imperial_gallon
en_GB | 5 gallons | 5 imperial_gallon
fr_FR | 1,5 t | 1.5 metric_ton
fr_FR | 1 m 80 | 1.8 meter
fr_FR | deux ans et demi | 2.5 year
fr_FR | 2 ha 30 a 15 ca | 2.3015 hectare
de_DE | 120 Quadratmeter | 120 meter ** 2
de_DE | 2,5 Mio. Tonnen | 2500000 metric_ton
de_DE | 5 Pfund | 2.5 kilogram or 5 pound
es_ES | veintiún días | 21 day
it_IT | 120 metri quadri | 120 meter ** 2
pt_BR | cinco por cento | 5 percent
nl_NL | 6 gr. C | 6 degree_Celsius
nl_NL | tachtig km/u | 80 kilometer / hour
"""

IN_TEXT = r"""
en_US | 1/2 of 1% | 0.5 percent
en_US | six and 1/2 percent | 6.5 percent
en_US | two thirty-day periods | 30 day
en_US | he is 6 foot 2. | 74 inch
en_US | 10 acre-feet on 5 acres | 5 acre
en_US | within thirty (30) days | 30 day
en_US | within thirty (60) days | 30 day or 60 day
en_US | within 5 business days | 5 day?
en_US | 10-20 kg | 20 kilogram?
en_US | from -5 to -10 °C | -10 degree_Celsius
en_US | VAT (20%) | 20 percent
en_US | Margin\t(5.2)% | -5.2 percent
en_US | 5 days 8 hours a day | 5 day, 8 hour / day
en_US | 6x330ml | 330 milliliter
en_US | 5 kg/carton | 5 kilogram?
"""


@pytest.mark.parametrize(("locale", "text", "quantity"), rows(FORMS))
def test_a_quantity_is_read_whole(locale, text, quantity):
    assert parsed(parse_quantity, text, locale) == quantity


@pytest.mark.parametrize("text", ["12", "kg", "5 pcs", "6 pm", "10-20 kg", "5 ± 1 kg", "3 x 4 m"])
def test_what_is_not_one_quantity_is_refused(text):
    assert parsed(parse_quantity, text) is None


@pytest.mark.parametrize(("locale", "text", "values"), rows(IN_TEXT))
def test_a_quantity_in_text_has_its_own_unit_and_sign(locale, text, values):
    assert found(text, locale) == values.split(", ")


@pytest.mark.parametrize(
    "text", ["5 in 2026", "the 1990s", "10^3 kg", "Room 12 L", "at 21925 W. Field Parkway"]
)
def test_letters_after_a_number_are_not_always_a_unit(text):
    assert found(text, "en_US") == []


def test_pint_reads_every_unit_that_the_grammar_can_give():
    named = {unit for language in LANGUAGES for _, unit in unit_names(language)}
    regional = table("units")["regional"]
    sizes = {size.split(" ")[-1] for choices in regional.values() for size in choices}
    for unit in (named | set(unit_symbols().values()) | sizes) - regional.keys():
        assert check_unit(unit)


@pytest.mark.parametrize(
    ("text", "unit", "converted"),
    [
        ("1,5 t", "kg", "1500 kilogram"),
        ("5 ft 2 in", "cm", "157.48 centimeter"),
        ("212 °F", "degC", "100 degree_Celsius"),
        ("2 ha", "m2", "20000 meter ** 2"),
    ],
)
def test_conversion_is_exact(text, unit, converted):
    assert shown(convert(parse_quantity(text), unit)) == converted


@pytest.mark.parametrize(("source", "target"), [("meter", "kg"), ("percent", "byte")])
def test_a_wrong_dimension_is_a_reason_and_not_a_number(source, target):
    with pytest.raises(ValueError, match=f"{source} measures"):
        convert(Quantity(Decimal(5), source), target)
