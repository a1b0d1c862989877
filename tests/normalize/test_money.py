"""Amounts of money, alone and in running text."""

import decimal
import random

import pytest

from sourcemark.normalize import Money, parse_money, parse_number, parsers
from sourcemark.normalize.amounts.lone_money import plain_money
from sourcemark.normalize.lexicon.folds import fold
from support import currency_signs
from support.values import found, parsed, pointed, rows

FORMS = r"""
- | $ 4 million | 4000000
- | CHF 1’234.– | 1234 CHF
- | ₹1,23,456.78 | 123456.78 INR
- | ₹5 Cr | 50000000 INR
- | 2.5 crore INR | 25000000 INR
- | 12 k€ | 12000 EUR
- | 3 M$ | 3000000
- | 4,2 Md€ | 4200000000 EUR
- | 1.2bn | 1200000000
- | 1.2m | 1200000
- | 1,5 Mio. EUR | 1500000 EUR
- | Mio. EUR 5,3 | 5300000 EUR
- | 500 TEUR | 500000 EUR
- | 12€50 | 12.50 EUR
- | 50 cents | 0.5
- | £12.50p | 12.50 GBP
- | 12,50 € TTC | 12.50 EUR
- | $1,000.00 (USD) | 1000.00 USD
- | 100 Schweizer Franken | 100 CHF
- | one hundred twenty-three and 45/100 dollars | 123.45
- | three quarters of a million euros | 750000 EUR
- | 1.234 | 1.234 or 1234
- | 100 kr | 100
sv_SE | 100 kr | 100 SEK
en_CA | $1,234 | 1234 CAD
de_DE | $5 | 5
de_DE | 1.234 | 1234
de_DE | 1,234.56 | 1234.56
de_DE | zwei Millionen fünfhunderttausend Euro | 2500000 EUR
fr_FR | quatre-vingt-dix-neuf euros et cinquante centimes | 99.50 EUR
fr_FR | treize euros et quarante-cinq cents | 13.45 EUR
fr_FR | 1 million 200 000 euros | 1200000 EUR
es_MX | MIL DOSCIENTOS PESOS 50/100 M.N. | 1200.50 MXN
es_CO | $1'234.567 | 1234567 COP
es_ES | 1'5 millones de euros | 1500000 EUR
it_IT | euro milleduecento/50 | 1200.50 EUR
pt_BR | R$ 1,2 bi | 1200000000 BRL
pt_BR | 2 milhões e 500 mil reais | 2500000 BRL
nl_NL | € 1.234,= | 1234 EUR
- | twenty-four thousand pounds | 24000 GBP
- | Rupees Two Lakh Fifty Thousand and Fifty Paise Only | 250000.50
- | US Dollars One Thousand and Cents Fifty Only | 1000.50 USD
pt_BR | dois mil, quinhentos e trinta reais | 2530 BRL
- | Q 150.00 | 150.00 GTQ
- | Kz 500 | 500 AOA
- | KR-2914 | -
- | KR2914 | -
- | Q1 | -
"""

BILLIONS = r"""
en_US | 1 billion euros | 1000000000 EUR
fr_FR | 1 billion d'euros | 1000000000000 EUR
de_DE | 2 Billionen Euro | 2000000000000 EUR
es_ES | 2 billones de euros | 2000000000000 EUR
es_ES | 5 mil millones de euros | 5000000000 EUR
pt_BR | 1 bilhão de euros | 1000000000 EUR
pt_PT | 1 bilião de euros | 1000000000000 EUR
fr_FR | €1.2 billion | 1200000000 EUR or 1200000000000 EUR
en_US | $5 mil | 5000000 USD
- | $5 mil | 5000 or 5000000
"""

NOTATIONS = r"""
- | £900,000 | 900000 GBP
- | $750,000 | 750000
- | 3,500円 | 3500 JPY
- | Rp 169.000 | 169000 IDR
- | 3,990 Ft | 3990 HUF
- | R$ 1.250 | 1250 BRL
- | KWD 1.250 | 1.250 KWD
- | €1.250 | 1.250 EUR or 1250 EUR
- | $1.250 | 1.250 or 1250
- | 1,250 $ | 1.250 or 1250
- | £1,250 million | 1250000 GBP or 1250000000 GBP
- | ៛5000 | 5000 KHR
- | 500 د.إ | 500 AED
- | 500 svenska kronor | 500 SEK
- | Ksh 500 | 500 KES
- | Rp 5 juta | 5000000 IDR
- | 5 млн руб. | 5000000 RUB
- | 3万円 | 30000 JPY
"""

IN_TEXT = r"""
- | entre 100 €-200 € | 100 EUR?, 200 EUR?
- | entre 100 € -200 € | 100 EUR, 200 EUR?
- | 10,50 €-20,50 € | 10.50 EUR?, 20.50 EUR?
- | 500 €-1 Mio. € | 500 EUR?, 1000000 EUR?
- | €100 -€200 | 100 EUR, -200 EUR or 200 EUR
- | 100 €-\n200 € | -100 EUR or 100 EUR, 200 EUR
- | 2 €-5.00 | -5.00 EUR
- | Rounding RM-0.02 | -0.02 MYR
- | £900,000 and 12,50 € | 900.000 GBP or 900000 GBP, 12.50 EUR
- | 1 USD = 151.234 JPY | 1 USD, 151.234 JPY or 151234 JPY
de_DE | £900,000 | 900.000 GBP?
- | Total: twenty-four thousand pounds | 24000 GBP
- | it weighs two thousand pounds | 2000 pound
- | Total: £62.18 cr | -62.18 GBP?
- | GTQ 5.00 and Q150.00 | 5.00 GTQ, 150.00 GTQ
en_US | $5 millon | 5000000 USD?
en_US | $5 tril | 5000000000000 USD
en_US | $500 BRL | 500
en_US | $500 PHP | 500
en_US | Total PHP $500 | 500
en_US | $500 (TRY) | 500
en_US | $500 ALL INCLUSIVE | 500 USD
en_US | 450.00 EUR $500 | 450.00 EUR, 500 USD
en_GB | a rent of £5 10s 6d a week | 5.525 GBP?
en_GB | £5. 10s. 6d. | 5.525 GBP?
en_GB | £5 10 shillings | 5.5 GBP?
en_GB | £5 30d terms | 5 GBP
en_IN | Rs 2.5 L | 250000 INR
de_DE | einhundert 50/100 Euro | 100.50 EUR
en_US | a $25 billing fee | 25 USD
en_US | Discount -$50.00 | -50.00 USD
en_US | Net loss ($500) | -500 USD
en_US | a loss of ($2.5 million). | -2500000 USD
en_US | Loss\t$(1.2) million | -1200000 USD
en_US | the fee ($500) is due | -500 USD or 500 USD
en_US | Five Hundred Dollars ($500) | 500 USD, 500 USD
en_US | Five Hundred Dollars ($600) | 500 USD or 600 USD, 500 USD or 600 USD
en_US | - $500 for rent | 500 USD
en_US | Total - $500 | 500 USD?
en_US | Amount:- $500 | 500 USD
en_US | Balance $80.00 CR | -80.00 USD?
en_US | $10–$20 | 10 USD?, 20 USD?
en_US | between $10 and $20 million | 10 USD or 10000000 USD, 20000000 USD
en_US | between one million and two million dollars | 2000000 USD
en_US | $4 mil-\nlion | 4000000 USD
en_US | $2 and a half million | 2500000 USD
en_US | $1,000,\n000 | 1000000 USD?
en_US | $12 .50 | 12 USD or 12.50 USD
en_US | $19⁹⁹ | 19.99 USD
- | Price 19⁹⁹ EUR | 19.99 EUR
en_US | $500, 30 days later | 500 USD, 30 day
en_US | a $5 fee, and pay us $6 | 5 USD, 6 USD
en_US | Size M $25.00 | 25.00 USD
en_US | $100 M&A fee | 100 USD
en_US | Z$5 | 5
en_US | In 2025 USD 5 million was paid | 5000000 USD
en_US | USD 5 EUR 6 | 5 USD, 6 EUR
en_GB | Loss\t£(1.2)m | -1200000 GBP
en_GB | a dividend of 5.3p | 0.053 GBP
en_US | $1,000 Canadian | 1000 CAD
en_US | $5 million (Australian) | 5000000 AUD
en_US | $500 in Canadian funds | 500 CAD
en_US | $500 Canadian tax | 500 CAD?
en_US | a $20 Canadian Tire card | 20 USD
en_US | 2 million five hundred thousand dollars | 2500000 USD
en_US | Two Hundred Fifty & 10/100 Dollars | 250.10 USD
en_US | two hundred & fifty dollars | 250 USD
en_US | $5 million and thirty days | 5000000 USD, 30 day
en_US | 1 and 1/2 million dollars | 1500000 USD
en_US | a million and a half dollars | 1500000 USD
en_US | $5+ million | 5000000 USD?
nl_NL | een schade van € 2 ton | 2 EUR or 200000 EUR
nl_NL | Prijs (€ ton)\nStaal 2 ton\t€ 5,00 | 2 metric_ton, 5.00 EUR
pt_BR | custou R$ 2 mil e 500. | 2500 BRL
pt_BR | R$ 2 mil e 500 pessoas | 2000 BRL or 2500 BRL
pt_BR | R$ 2 milhões e uma casa | 2000000 BRL
es_MX | 3 millones quinientos mil pesos | 3500000 MXN
es_MX | $5 mdd | 5000000 USD
es_CO | $ 500 M/CTE | 500 COP
fr_FR | Total TTC 1 250,00 € | 1250.00 EUR
- | A fee of 1 250,00 €, and €1,190.00 | 1250.00 EUR, 1190.00 EUR
fr_FR | 10-20 k€ | 20000 EUR?
fr_FR | 10 -20 € | -20 EUR or 20 EUR
fr_FR | 2 125,00 € 250,00 € | 125.00 EUR or 2125.00 EUR, 250.00 EUR
fr_FR | Stylo\t2\t125,00 € | 125.00 EUR
de_DE | 12,50- € | -12.50 EUR
de_DE | 1.250,- € | 1250 EUR
de_DE | Miete 80,00 € S | 80.00 EUR?
de_DE | 5 m € 20,00 | 5 meter, 20.00 EUR
"""


@pytest.mark.parametrize(("locale", "text", "money"), rows(FORMS) + rows(BILLIONS))
def test_an_amount_is_read_whole(locale, text, money):
    assert parsed(parse_money, text, locale) == money


@pytest.mark.parametrize(
    "text",
    [
        "-€5.50",
        "€-5.50",
        "− 5,50 €",
        "(€5.50)",
        "€(5.50)",
        "(5.50) EUR",
        "€5.50-",
        "<€5.50>",
        "€5.50 CR",
        "./. 5,50 €",
        "€ -/- 5,50",
        "minus €5.50",
    ],
)
def test_an_accountants_negative_is_negative(text):
    assert parsed(parse_money, text) == "-5.50 EUR"


@pytest.mark.parametrize(
    "text", ["10-20 €", "$10-$20", "1,23,4", "1.234.56", "€5 USD", "5%", "12 kg", "NaN", "", "€"]
)
def test_what_is_not_one_amount_is_refused(text):
    with pytest.raises(ValueError, match="is not one amount"):
        parse_money(text)


@pytest.mark.parametrize(("locale", "text", "values"), rows(IN_TEXT))
def test_an_amount_in_text_has_its_own_sign_scale_and_currency(locale, text, values):
    assert found(text, locale) == values.split(", ")


@pytest.mark.parametrize(
    "text", ["$1,00O", "$1,[***]", "$5,XXX", "$5.5.5", "several hundred dollars"]
)
def test_an_amount_with_digits_missing_gives_no_value(text):
    assert found(text, "en_US") == []


@pytest.mark.parametrize(
    "marked",
    [
        "nineteen «ninety-nine dollars»",
        "several hundred fifty-«five dollars»",
        "2 million and «five hundred thousand dollars»",
    ],
)
def test_the_end_of_a_number_in_words_is_no_amount(marked):
    assert found(marked.replace("«", "").replace("»", ""), "en_US") == []
    assert pointed("money", marked, "en_US") is None


@pytest.mark.parametrize(("locale", "text", "money"), rows(NOTATIONS))
def test_a_currency_is_read_as_its_countries_write_it(locale, text, money):
    assert parsed(parse_money, text, locale) == money
    assert found(text, locale) == [money]


def test_a_bare_amount_follows_the_notation_of_its_currency():
    assert pointed("money", "Total GBP\t«900,000»") == "900000 GBP"


@pytest.mark.parametrize(
    "text",
    [
        *("KR-2914", "KR - 2914", "No. RM 2914", "PO-RM2914", "RS-232", "5 день", "Le 12.50"),
        *("one oh five dollars", "one hundered fifty dollars", "ninty five dollars"),
    ],
)
def test_references_words_and_broken_numbers_are_no_amounts(text):
    assert found(text) == []


def test_the_stored_signs_are_those_of_cldr():
    assert currency_signs.FILE.read_text(encoding="utf-8") == currency_signs.text()


def test_the_shortcut_for_one_amount_changes_no_reading(monkeypatch):
    parts = [
        "||||$|€ |US$|usd |KR|Rp |R|euro |a |TEUR |Le |us $ |to $ |₹",
        "0|7|12.5|12,50|1,250|1.250|1 250|1,250.5|1.250.000,75|1,250,00|five|un|zwei|two hundred",
        "||| million| billion| mil| mil millones| miles| mille| m| k| cents| milhões de| millon",
        "||||€| $| EUR| dollars| pounds| francs| cents| us $| kr"
        "| MEUR| de dólares| cr| real|₾| USD million",
    ]
    choice = random.Random(0).choice
    locales = [None, "en_US", "fr_FR", "es_MX", "de_CH", "pt_BR"]
    cases = [("".join(choice(p.split("|")) for p in parts), choice(locales)) for _ in range(6000)]
    taken = [case for case in cases if plain_money(fold(case[0]), *parsers._customary(case[1]))]
    assert len(taken) > 200
    quick = {case: parsed(parse_money, *case) for case in taken}
    monkeypatch.setattr(parsers, "plain_money", lambda *_: None)
    assert {case: parsed(parse_money, *case) for case in taken} == quick


def test_a_pointer_at_part_of_an_amount_gives_the_whole_amount():
    assert pointed("money", "Total 1 «250,00» €", "fr_FR") == "1250.00 EUR"
    assert pointed("money", "from «10» to 20 million euros") == "10 EUR or 10000000 EUR"
    assert pointed("money", "a rate of «5»%") is None


def test_the_callers_decimal_context_rounds_nothing():
    with decimal.localcontext(prec=3):
        assert parse_money("-1,234.56 million") == Money(decimal.Decimal(-1_234_560_000), None)


def test_a_number_is_read_in_digits_or_words():
    assert parsed(parse_number, "einundzwanzig") == "21"
    assert parsed(parse_number, "1 1/2") == "1.5"
    assert parsed(parse_number, "5 €") is None
