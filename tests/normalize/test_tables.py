"""What a value takes from the headings, keys and cells around it."""

import pytest

from support.values import pointed, rows

THOUSANDS = [
    "(in thousands)",
    "Thousands of dollars",
    "(Dollars in Thousands)",
    "(000s omitted)",
    "£000",
    "$'000",
    "EUR thousand",
    "(USD, thousands)",
    "Amounts in EUR x 1,000",
    "kEUR",
    "Balance sheet\nThousands of euros",
    "En milliers d'euros",
    "(en K€)",
    "in TEUR",
    "in Tsd. €",
    "(Miles de euros)",
    "(Em milhares de reais)",
    "R$ mil",
    "€/000",
    "in migliaia di euro",
    "(x € 1.000)",
]

SCALED = r"""
en miles de millones de euros\nVentas\t«5» | 5000000000 EUR
(₹ Cr)\nRevenue\t«5» | 50000000 INR
€m 2025 2024\nRevenue «5.2» 4.1 | 5200000 EUR
\tNote\t2025\n\t\t£'000\nRevenue\t3\t«5,120.0» | 5120000 GBP
Item\tRevenue (€m)\tSalary (€)\nA\t«5»\t600 | 5000000 EUR
Umsatz\tTEUR\t«12» | 12000 EUR
Revenue\t«12.5»\tmillion | 12500000
revenue_in_millions: «12» | 12000000
amount_cents: «1234» | 12.34
(in thousands)\nLoan\t«€5 million» | 5000000 EUR
(in thousands, except per share data)\nRevenue\t«€500» | 500000 EUR
"""

UNSURE = r"""
(in thousands, except per share data)\nSales\t5\nEarnings per share\t«1.25» | 1.25
(in thousands, except per share data)\nSales\t5\nBasic\t«1.25» | 1.25 or 1250
in millions of euros\nSales\t5\nDividend (€)\t«2» | 2 EUR or 2000000 EUR
in millions\nSales\t5\n\nItem\tPrice\nPen\t«2» | 2 or 2000000
(in thousands)\nSales\t1\n\nThe director was paid «€500». | 500 EUR or 500000 EUR
Item\tRevenue (€m)\tSalary (€)\nA\t5\t«600» | 600 EUR
Sales\t«5»\nAll figures in thousands | 5000
Rounded to the nearest thousand\nSales\t«5» | 5 or 5000
Sales (M)\t«5» | 5 or 5000 or 5000000
"""

NO_HEADING = r"""
Name\tAmount\tState\nBob\t«500»\tMD | 500
Item\tPrice per m €\nCable\t«500» | 500 EUR
Cost per thousand\t«500» | 500
We serve millions of customers\nPrice\t«500» | 500
MRS. SMITH\nPrice\t«500» | 500
a total of two   million euros (€2,000,000) and\nFee\t«500» | 500 EUR
Shipped in 1000 boxes\nTotal\t«500» | 500
"""

CELLS = r"""
money | Item\tEUR\tUSD\nA\t5\t«6» | 6 USD
money | Currency\tItem\tAmount\nUSD\tA\t5\nEUR\tB\t«6» | 6 EUR
money | A\tUSD\t«5»\tEUR\t6 | 5 USD
money | A\t«5»\tUSD\t6\tEUR | 5 USD
money | Total\t«12»\t500 | 12
money | Total\t-\t«12» | 12
money | Loss\t(«12.50»\t) | -12.50
money | Fee\t«12.50»\tCr | 12.50?
quantity | Item\tWeight (kg)\nA\t«12» | 12 kilogram
quantity | A\t«12»\tkg | 12 kilogram
quantity | weight_kg: «12» | 12 kilogram
quantity | Item\tYear\nA\t«2026» | -
quantity | Plan\t«12»\tA | -
number | (in thousands)\nShares\t«12» | 12000
number | Item\tShares (in thousands)\nA\t«12» | 12000
"""


@pytest.mark.parametrize("heading", THOUSANDS)
def test_a_heading_scales_its_table(heading):
    assert pointed("money", f"{heading}\nSales\t«5»\t4").split()[0] == "5000"


@pytest.mark.parametrize(("text", "money"), rows(SCALED))
def test_a_scale_applies_once_to_its_own_values(text, money):
    assert pointed("money", text) == money


@pytest.mark.parametrize(("text", "money"), rows(UNSURE))
def test_a_heading_that_may_apply_is_never_ignored(text, money):
    assert pointed("money", text) == money


@pytest.mark.parametrize(("text", "money"), rows(NO_HEADING))
def test_words_that_only_resemble_a_heading_scale_nothing(text, money):
    assert pointed("money", text) == money


@pytest.mark.parametrize(("kind", "text", "value"), rows(CELLS))
def test_a_bare_number_takes_only_what_is_meant_for_it(kind, text, value):
    assert pointed(kind, text) == value
