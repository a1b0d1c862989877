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
    "(Em R$ mil)",
    "NZ$000",
    "TEUR 31.12.2025 31.12.2024",
    "£000 31 March 2025 31 March 2024",
    "\t2024/25 £000\t2023/24 £000",
    "\tFY25 $k\tFY24 $k",
    "in TEUR\t2025-12-31\t2024-12-31",
    "R'000",
    "Unit: NT$ thousands",
    "in CHF 1'000",
    "in 1.000 EUR",
    "EUR 1,000\t2025\t2024",
    "(NOK 1 000)\n\t2025\t2024",
    "Our costs were as follows (in\nthousands):",
]

LOOKALIKES = {
    3: "tkr|Belopp i tkr|w tys. zł|v tis. Kč|adatok eFt-ban|(Bin TL)|тыс. руб.|TRUB|000 omitted"
    "|TEUR 12.25 12.24|TEUR\t12.25\t12.24|12.25 TEUR 12.24 TEUR|0-30 £000 31-60 £000",
    6: "Mkr|Rm|Rm\tNote\t2025\t2024|\t2025 Rm\t2024 Rm|(Rand million unless otherwise stated)"
    "|KZTm|mn GEL|(単位:百万円)|€m 0-30 31-60 >60|£m 31 Dec 25 31 Dec 24",
}

SCALED = r"""
en miles de millones de euros\nVentas\t«5» | 5000000000 EUR
HK$ million\nSales\t«5» | 5000000 HKD
\t£'m\t£'m\nSales\t«5»\t4 | 5000000 GBP
KRW bn\t2025\t2024\nSales\t«5»\t4 | 5000000000 KRW
($ in MM)\nSales\t«5» | 5000000
$bn\t2025\t2024\nSales\t«5»\t4 | 5000000000
(₹ in hundreds)\nSales\t«5» | 500 INR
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
($ mil.)\nSales\t«5» | 5 or 5000 or 5000000
(in millions)\nAmount % of sales\nCosts «50» 25 | 50 or 50000000
Sales, Mkr\t«5» | 5 or 5000000
Sales rose to «5» Mkr. | 5 or 5000000
Item\tAmount (tkr)\nA\t«5» | 5 or 5000
Item\tUsage (thousand gallons)\tCharge\nA\t12\t«48» | 48
R'000\nEBITDA «330» 262\nTax (23) (22) | 262000 or 330000 or 330262000
Sales (M)\t«5» | 5 or 5000 or 5000000
"""

NO_HEADING = r"""
Name\tAmount\tState\nBob\t«500»\tMD | 500
Item\tPrice per m €\nCable\t«500» | 500 EUR
Cost per thousand\t«500» | 500
We serve millions of customers\nPrice\t«500» | 500
MRS. SMITH\nPrice\t«500» | 500
a total of two   million euros (€2,000,000) and\nFee\t«500» | 500 EUR
\t2025\t2024\nDeposit\tEUR 1,000\tEUR 1,000\nFee\t«500»\t400 | 500 EUR
Total due\nEUR 1,000\nFee\t«500» | 500 EUR
Date\tRm\tAmount\nMonday\t12\t«500» | 500
Rm 10-12\nFee\t«$500» | 500
Paid by EFT\nFee\t«500» | 500
MKR Ltd\nMARS 2025\nFee\t«500» | 500
Salary 50-60 k€\nFee\t«500» | 500 EUR
five\nmillion pesos\nFee\t«500» | 500
Słownie: dwa tysiące\nFee\t«500» | 500
* $1,000\nFee\t«500» | 500
Importi € 1.000\nSpese\t«500» | 500 EUR
Rs. Hundred only\nFee\t«500» | 500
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

CURRENCIES = r"""
- | We sell in USD.\n\t2025\t2025\n\tRMB'000\tUS$'000\nSales\t«70»\t10 | 70000 CNY
- | We sell in USD too.\n(in millions of euros)\nSales\t«70»\t60 | 70000000 EUR
en_US | (in thousands of RMB)\nRMB RMB US$\nCash 410 4,001 «55» | 55000
en_US | (in thousands of reais)\n\t2025\t2025 (in thousands of US$)\nSales\t«70»\t14 | 70000
- | £m\t2025\t2024\nUSD loans\t«70»\t60 | 70000000
- | (in millions)\nDollar notes\t$ 70\nEUR notes\t«60» | 60000000
- | We hedge the Mexican peso.\n(in millions)\nSales\t$ «70» | 70000000
en_US | We hedge the Canadian dollar.\n(in millions)\nSales\t$ «70» | 70000000 USD
- | We owe US$ 5.\n(in millions of Canadian dollars)\nSales\t$ «70» | 70000000 CAD
- | £m\t2025\nSales\t70\n\t2025 pence\nEarnings per share\t«12.5» | 0.125 GBP
- | £m\t2025\nSales\t70\nEarnings per share (p)\t«12.5» | 0.125 GBP
- | £m\t2025\nSales\t70\nEarnings per share of 10 pence (£)\t«1.25» | 1.25 GBP
"""

SIGNS = [
    ("(in millions)\n| | 2025 | 2024 |\n|:--|--:|--:|\n| Tax | («74») | 12 |", "-74000000"),
    ("(in millions)\n| | 2025 | 2024 |\n| **Loss** | **(9)** | **(«74»)** |", "-74000000"),
    ("(in millions)\nOther income, net («74») 12 8", "-74000000"),
    ("(in millions)\nDividends — — («74») — 12", "-74000000"),
    ("Other income, net («74») 2,012", "-74"),
    ("Other income, net («74») 12", "74?"),
    ("Other income, net\t△«74»", "-74 or 74"),
    ("(in millions)\nSales 1,200,300\nBalance $ «159» 158,741", "159000000"),
]


@pytest.mark.parametrize(("locale", "text", "money"), rows(CURRENCIES))
def test_a_figure_is_in_its_statements_currency_or_in_none(locale, text, money):
    assert pointed("money", text, locale) == money


@pytest.mark.parametrize(("text", "money"), SIGNS)
def test_a_row_keeps_its_signs_between_bars_or_single_spaces(text, money):
    assert pointed("money", text) == money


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


@pytest.mark.parametrize("above", ["", "(in billions)\nAssets\t1\t2\n"])
@pytest.mark.parametrize("power", LOOKALIKES)
def test_what_only_looks_like_a_scale_gives_both_readings(power, above):
    headings = LOOKALIKES[power].split("|")
    read = {words: pointed("money", f"{above}{words}\nSales\t«512»\t4") for words in headings}
    assert read == dict.fromkeys(headings, f"512 or {512 * 10**power}")


def test_a_scale_among_a_headers_words_may_be_for_one_column_alone():
    notes = "Notes to the accounts\n($ in millions)\nWe grant options.\nThey changed as follows:\n"
    table = "(In thousands) Price Life Value\nVested 20 $ 6.10 4 $ «9»"
    assert pointed("money", notes + table) == "9 or 9000 or 9000000"


@pytest.mark.parametrize(
    "header",
    [
        "Millions of yen Thousands of U.S. dollars",
        "                  Thousands of\n  Millions of yen     U.S. dollars",
    ],
)
def test_two_scales_whose_columns_are_lost_give_both(header):
    assert pointed("money", f"{header}\nLand 4600 «4650»") == "4650 or 4650000 or 4650000000"


def test_a_column_beside_money_may_count_something():
    table = "(dollars in thousands)\nMarket\tProperties\tCost\nDallas\t«12»\t$ 410"
    assert pointed("number", table) == "12 or 12000"
