"""What settles an ambiguous value, and how the mention records it."""

import pytest

from sourcemark.domain.errors import ConfigError
from sourcemark.normalize import find_mentions, parse_date
from sourcemark.normalize.context.conventions import survey
from sourcemark.normalize.mentions import scan
from support.values import found, pointed, told

GERMAN = "Das ist die Rechnung für den Kunden und der Betrag vom "
ENGLISH = "This is the invoice for the goods and the amount of "


@pytest.mark.parametrize(
    ("text", "locale", "value", "basis"),
    [
        ("25/04/2026", "en_US", "2026-04-25", "form"),
        ("03/04/2026", "en_US", "2026-03-04", "locale"),
        ("03/04/2026 and 25/04/2026", None, "2026-04-03", "document"),
        (GERMAN + "03.04.2026", None, "2026-04-03", "language"),
        ("1.234 € and 5,50 €", None, "1234 EUR", "document"),
        (GERMAN + "1.234 €", None, "1234 EUR", "language"),
        ("$5 and CAD 6", None, "5 CAD", "document"),
        ("$5", "es_MX", "5 MXN", "locale"),
    ],
)
def test_a_mention_records_what_settled_it(text, locale, value, basis):
    first = find_mentions(text, locale)[0]
    assert (told(first), first.basis) == (value, basis)


@pytest.mark.parametrize(
    ("text", "locale", "why"),
    [
        (ENGLISH + "03/04/2026", None, "nothing settles"),
        ("03/04/2026 and 03/25/2026", "fr_FR", "contradicts the day order of fr_FR"),
        ("1,234 € and 12.50 €", "fr_FR", "contradicts the decimal mark of fr_FR"),
        ("03/04/2026, 25/04/2026 and 04/25/2026", None, "more than one day order"),
        (GERMAN + "CHF 1.250", None, "nothing settles"),
        (ENGLISH + "€1.250", None, "seldom has three decimals"),
    ],
)
def test_evidence_that_is_missing_or_contradicted_leaves_a_value_ambiguous(text, locale, why):
    first = find_mentions(text, locale)[0]
    assert (first.value, len(first.candidates)) == (None, 2)
    assert why in first.note


@pytest.mark.parametrize(
    ("text", "locale", "value"),
    [
        (GERMAN + "03/04/2026", "en_US", "2026-03-04"),
        (ENGLISH + "1,234 kg", "de_DE", "1.234 kilogram"),
    ],
)
def test_a_given_locale_wins_over_the_language_alone_with_a_note(text, locale, value):
    first = find_mentions(text, locale)[0]
    assert (told(first), first.basis) == (value, "locale")
    assert "language usually has another" in first.note


def test_a_french_firms_english_invoice_has_its_day_first():
    assert found(ENGLISH + "03/04/2026", "fr_FR") == ["2026-04-03"]


def test_the_documents_own_values_confirm_a_locale_against_its_language():
    assert found(ENGLISH + "1.234 € and 5,50 €", "de_DE")[0] == "1234 EUR"


def test_evidence_on_one_page_settles_another():
    pages = ["Issued 03/04/2026", "Due 04/25/2026"]
    assert told(scan(pages[0], survey(pages, None))[0]) == "2026-03-04"


def test_clause_numbers_and_references_are_no_evidence():
    assert found("Section 4.13.10, INV-12-25-2026, le 03/04/2026", "fr_FR") == ["2026-04-03"]
    assert found("1.10 Prix\nArticle 2.15 : 1,250 kg", "fr_FR") == ["1.250 kilogram"]


def test_a_bare_amount_takes_the_documents_currency_only_if_it_names_just_one():
    assert pointed("money", "Fee 5 EUR\nTotal «12.50»") == "12.50 EUR"
    assert pointed("money", "Fee 5 EUR or 6 USD\nTotal «12.50»") == "12.50"
    assert pointed("money", "Fee 5 EUR or paid as TRY 180.00\nTotal «12.50»") == "12.50"


def test_a_dollar_sign_has_no_currency_when_the_locale_and_the_document_differ():
    assert found("$5 and CAD 6", "en_US")[0] == "5"


@pytest.mark.parametrize("spelling", ["fr", "fr-FR", "fr_fr.UTF-8"])
def test_a_locale_is_taken_as_people_spell_it(spelling):
    assert parse_date("03/04/2026", spelling).iso == "2026-04-03"


@pytest.mark.parametrize("locale", ["french", "en_UK", ""])
def test_an_unknown_locale_is_an_error_that_says_what_to_give(locale):
    with pytest.raises(ConfigError, match="such as en_GB"):
        find_mentions("03/04/2026", locale)
