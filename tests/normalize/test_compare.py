"""How closely two values agree."""

from decimal import Decimal

import pytest

from sourcemark.domain.spec import Field
from sourcemark.domain.values import Date, Money, Quantity, from_json, to_json
from sourcemark.normalize.compare import compare

TEN = Decimal(10)
PAIRS = [
    ("text", "ACME  Inc", "Acme Inc", "equal"),
    ("text", "Acme, Inc.", "Acme Inc", "punctuation"),
    ("text", "1.5", "15", "different"),
    ("choice", "A.", "A", "different"),
    ("boolean", True, False, "different"),
    ("money", Money(Decimal("10.00"), "EUR"), Money(TEN, "EUR"), "equal"),
    ("money", Money(TEN, None), Money(TEN, "EUR"), "no_currency"),
    ("money", Money(TEN, "USD"), Money(TEN, "EUR"), "different"),
    ("date", Date("2026-03-12T14:30"), Date("2026-03-12"), "no_time"),
    ("date", Date("2026-03-12"), Date("2026-Q1"), "wider"),
    ("date", Date("2026-03"), Date("2026-03-12"), "different"),
    ("quantity", Quantity(Decimal(10_000), "gram"), Quantity(TEN, "kilogram"), "equal"),
    ("quantity", Quantity(Decimal("10.0000000001"), "gram"), Quantity(TEN, "gram"), "rounding"),
    ("quantity", Quantity(TEN, "meter"), Quantity(TEN, "kilogram"), "different"),
]


@pytest.mark.parametrize(("kind", "one", "other", "grade"), PAIRS)
def test_a_pair_is_graded_the_same_after_being_stored(kind, one, other, grade):
    field = Field("fact", kind)
    assert compare(field, one, other) == grade
    assert from_json(field, to_json([one, other])) == [one, other]
