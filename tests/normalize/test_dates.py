"""Dates, alone and in running text."""

import pytest

from sourcemark.normalize import Ambiguous, Date, parse_date
from support.values import found, parsed, pointed, rows

FORMS = r"""
- | 25/12/2026 | 2026-12-25
- | 15 MAR /MARS 85 | 1985-03-15
- | 2026/3/4 | 2026-03-04
- | 12MAR26 | 2026-03-12
- | 12.III.2026 | 2026-03-12
- | 2026年3月12日 | 2026-03-12
- | 20260312 | 2026-03-12
- | 31/12/9999 | 9999-12-31
- | Sept. 5th, 2026 | 2026-09-05
- | the 4th day of July, 1995 | 1995-07-04
- | Fourth of July, nineteen ninety-five | 1995-07-04
- | October two thousand and five | 2005-10
- | 12/25/49 | 2049-12-25
- | 12/25/50 | 1950-12-25
- | 12/2026 | 2026-12
- | 2026 | 2026
- | Q1'26 | 2026-Q1
- | Quarter 1, 2026 | 2026-Q1
- | 2026-071 | 2026-03-12
- | 2026-03-12T24:00:00Z | 2026-03-13T00:00:00+00:00
- | 2026-07-01 10:15 Europe/Paris | 2026-07-01T10:15+02:00
- | 2026-03-12T10:15:00+01:00[Europe/Paris] | 2026-03-12T10:15:00+01:00
- | 2026-W11 | 2026-W11
- | 2026-W11-4 | 2026-03-12
- | 1735689600 | 2025-01-01T00:00:00+00:00
- | 1735689600123 | 2025-01-01T00:00:00.123+00:00
- | 2026-03-12T10:00:00Z | 2026-03-12T10:00:00+00:00
- | Tue, 3 Mar 2026 10:00:00 -0500 (EST) | 2026-03-03T10:00:00-05:00
- | Tue Mar 3 10:00:00 UTC 2026 | 2026-03-03T10:00:00+00:00
- | 3pm on 12 March 2026 | 2026-03-12T15:00
- | March 12, 2026 12:30 AM CST | 2026-03-12T00:30-06:00
zh_CN | 2026-03-12 09:00 CST | 2026-03-12T09:00+08:00
fr_FR | le 1ᵉʳ AOÛT 2026 | 2026-08-01
fr_FR | mar. 12 mai 2026 à 14h30 | 2026-05-12T14:30
fr_FR | l'an deux mille vingt-six, le douze mars | 2026-03-12
fr_FR | 1er trimestre 2026 | 2026-Q1
de_DE | Donnerstag, den 12. März 2026 | 2026-03-12
de_DE | 1. Jänner 2026, 14.30 Uhr | 2026-01-01T14:30
de_DE | erster März zweitausendsechsundzwanzig | 2026-03-01
de_DE | II. Quartal 2026 | 2026-Q2
de_DE | KW 11/2026 | 2026-W11
es_ES | a doce de marzo de dos mil veintiséis | 2026-03-12
es_ES | 1º de mayo de 2.026 | 2026-05-01
it_IT | L'anno duemilaventisei il giorno dodici del mese di marzo | 2026-03-12
pt_BR | 12/mar/2026 | 2026-03-12
nl_NL | 12 mrt 2026 | 2026-03-12
"""

ORDERS = r"""
- | 03/04/2026 | 2026-03-04 or 2026-04-03
en | 03/04/2026 | 2026-03-04 or 2026-04-03
en_US | 03/04/2026 | 2026-03-04
en_GB | 03/04/2026 | 2026-04-03
fr_FR | 03/25/2026 | 2026-03-25
fr_FR | 2026-03-04 | 2026-03-04
en_CA | 26-03-04 | 2026-03-04
en_CA | 03/04/26 | 2003-04-26 or 2026-03-04 or 2026-04-03
"""

IN_TEXT = r"""
en_US | March 12 - April 15, 2026 | 2026-04-15
en_US | July 1 - July 31 , 2014 | 2014-07-31
en_US | Page 3 May 25, 2026 | 2026-05-25
en_US | 12-15 March 2026 | 2026-03-15?
en_US | 2026-01-01/2026-12-31 | 2026-01-01, 2026-12-31
en_US | the __ day of March, 2026 | 2026-03
en_US | 5/1/2026 9:00-17:00 | 2026-05-01T09:00
en_US | Date: 03/25/20 25 | 2020-03-25 or 2025-03-25
en_US | on 03/25/20 25 people came | 2020-03-25?
en_US | 03/25/20 25.00 | 2020-03-25
en_US | Date: Feb13/20 | 2020-02-13
en_CA | Date: Feb 23/20 | 2020-02-23
en_CA | Date: Feb. 13/20 | 2020-02-13?
en_US | born 5/1/55 | 1955-05-01?
en_US | fiscal Q1 2026 | FY2026-Q1
en_GB | 1 Apr 25 - 31 Mar 26 | 2025-04-01, 2026-03-31
en_GB | 12/03/2026 12.50 | 2026-03-12
en_GB | Date-12/03/2026 | 2026-03-12
de_DE | 01.03.-31.03.2026 | 2026-03-31
de_DE | Leistungszeitraum 03.2026 | 2026-03
de_DE | im II. Quartal 2026 | 2026-Q2
"""

KEYED = r"""
Date\tAmount\n«45000»\t45000 | 2023-03-15
Date\tAmount\n45000\t«45000» | -
Due date: «45000.5» | 2023-03-15T12:00:00
Balance to date\t«45000» | -
order.createdAt: «1735689600000» | 2025-01-01T00:00:00+00:00
order.id: «1735689600» | -
"""


@pytest.mark.parametrize(("locale", "text", "iso"), rows(FORMS))
def test_a_date_is_read_at_the_precision_written(locale, text, iso):
    assert parsed(parse_date, text, locale) == iso


@pytest.mark.parametrize(("locale", "text", "iso"), rows(ORDERS))
def test_the_locale_settles_only_what_the_form_leaves_open(locale, text, iso):
    assert parsed(parse_date, text, locale) == iso


def test_an_ambiguous_date_gives_its_candidates_and_says_what_would_settle_it():
    with pytest.raises(Ambiguous, match="give a locale") as raised:
        parse_date("03/04/2026")
    assert set(raised.value.candidates) == {Date("2026-03-04"), Date("2026-04-03")}


@pytest.mark.parametrize("text", ["31/02/2026", "29 Feb 2025", "2026-13-01", "2025-W53"])
def test_an_impossible_date_is_refused_and_no_part_of_it_is_found(text):
    with pytest.raises(ValueError, match="does not exist"):
        parse_date(text)
    assert found(f"Signed on {text} in Leeds") == []


@pytest.mark.parametrize("text", ["12 March", "Mar-26", "tomorrow", "Monday", "45000", "", "1/2/3"])
def test_nothing_is_filled_in_from_today(text):
    assert parsed(parse_date, text, "en_GB") is None


@pytest.mark.parametrize(("locale", "text", "dates"), rows(IN_TEXT))
def test_a_date_takes_nothing_from_its_neighbours(locale, text, dates):
    assert found(text, locale) == dates.split(", ")


@pytest.mark.parametrize(
    "text",
    [
        "March 12-15, 2026",
        "May 1 to 30, 2026",
        "January 1, 20__",
        "January 1, 20 26",
        "01 Apr 25.00",
        "the night of Feb 13/14",
        "On May 5, 20 people came",
        "the year 2011-12",
        "You may 2000 times",
    ],
)
def test_what_only_looks_like_a_date_gives_none(text):
    assert found(text, "en_US") == []


@pytest.mark.parametrize(("text", "iso"), rows(KEYED))
def test_a_number_is_a_date_only_where_its_column_or_key_says_so(text, iso):
    assert pointed("date", text) == iso


def test_a_pointer_at_part_of_a_date_gives_the_whole_date():
    assert pointed("date", "on 12 «March 2026»") == "2026-03-12"
    assert pointed("date", "on 31 «June 2026»") is None


PERIODS = r"""
- | FY2025 | FY2025
- | FY25 | FY2025
- | exercice 2025 | FY2025
- | boekjaar 2025 | FY2025
- | 2024/25 | 2024/2025
- | Geschäftsjahr 2024-2025 | 2024/2025
- | 2011/12 | 2011-12 or 2011/2012
- | Q1 FY25 | FY2025-Q1
- | first quarter of fiscal 2025 | FY2025-Q1
- | H1 2025 | 2025-H1
- | 1er semestre 2025 | 2025-H1
"""


@pytest.mark.parametrize(("locale", "text", "period"), rows(PERIODS))
def test_a_fiscal_year_keeps_its_name(locale, text, period):
    assert parsed(parse_date, text, locale) == period
    assert found(text, locale) == [period]


def test_a_reference_or_a_range_of_weights_is_no_split_year():
    assert found("Invoice 2024/25, INV-FY25-001, 2000-2001 kg") == ["2001 kilogram?"]


def test_a_number_field_takes_the_year_of_a_fiscal_year():
    assert pointed("number", "in fiscal «2025»") == "2025"


def test_a_date_with_spaces_never_gives_its_year_alone():
    assert found("Invoice date: 14 05 2031\n12 items") == ["2031-05-14"]
    assert pointed("date", "Datum\t14  05  «2031»") == "2031-05-14"
    assert pointed("date", "Date: 14.05 «2031»") == "2031-05-14"
    assert pointed("date", "Date: 31 02 «2031»") is None
    assert pointed("date", "Date: 15 Mrach «2031»") is None
