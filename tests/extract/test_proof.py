"""The proof of one value, against a careless or lying model."""

from dataclasses import replace
from decimal import Decimal
from itertools import combinations

import pytest

from sourcemark.domain.documents import Page
from sourcemark.domain.findings import Answer, Citation, Finding, Pointer, blank
from sourcemark.domain.spec import Choice, Field, Spec
from sourcemark.domain.values import Date
from sourcemark.extract.proof.prove import reread
from support.proving import answer, at, document, euros, finding, proved

STATUS = (Choice("active", ("A", "actif")), Choice("closed", ("C", "clôturé")))
TOTAL = {"labels": ("total", "total incl. vat"), "rivals": ("sub total", "vat", "déjà payé")}


def test_a_value_is_derived_from_the_document_and_cited():
    content = document("Rapport", "Bilan\nChiffre d'affaires : 4,2 Md€\nFin")
    found = finding(content, "money", at("Chiffre d'affaires : 4,2 Md€", "4,2 Md€", page=2))
    assert (found.value, found.confidence) == (euros("4200000000"), "established")
    assert (
        found.citation.page,
        found.citation.start,
        found.citation.end,
        found.citation.written,
    ) == (2, 6, 34, "4,2 Md€")
    assert (found.answered_by, found.custom_id) == ("model", "first")


@pytest.mark.parametrize(
    ("quote", "value"),
    [
        ("Total: 999.00 EUR", "999.00 EUR"),
        ("Total: 120.50 EUR", "999.00 EUR"),
        ("Total: 120.50 EUR", "120.5000"),
        ("Total: 120.50 EUR", "EUR"),
        ("Total: 120.50 EUR", "Total"),
        ("Total: 120.50 EUR", ""),
        ("Total:", "120.50 EUR"),
        ("total: 120.50 eur", "120.50"),
        ("Total: … EUR", "120.50"),
        ("Total: 12 0.50 EUR", "12 0.50"),
        ("Total: &#49;20.50 EUR", "&#49;20.50"),
        ("Total: １20.50 EUR", "１20.50"),
        ("Total: 120.50 EUR Thanks", "120.50"),
        ("Total: 120.50 EUR\0Thanks", "120.50"),
        ("Ref INV-1042", "1042"),
        ("on 12 March 2026", "12 March 2026"),
        ("\ud800", "\ud800"),
        ("", "120.50"),
        (" \u200b", "120.50"),
    ],
)
def test_what_the_document_does_not_state_is_unverified(quote, value):
    content = document("Ref INV-1042 on 12 March 2026\nTotal: 120.50 EUR", "Thanks")
    result = finding(content, "money", at(quote, value))
    assert result.status == "unverified"
    assert not any(word in result.reason for word in ("Total", "EUR", "120", "999", "1042"))


@pytest.mark.parametrize(
    ("text", "quote", "value", "amount"),
    [
        ("Total : 1 250,00 €", None, "250,00", "1250"),
        ("Total : 1 250,00 €", "250,00 €", "250,00 €", "1250"),
        ("Total : 1 250,75 €", "Total : 1 250", "1 250", "1250.75"),
        ("Total: EUR 125.00", "Total: EUR 12", "12", "125"),
        ("Balance: -45.10 EUR", None, "45.10 EUR", "-45.10"),
        ("Balance: (45.10) EUR", None, "45.10", "-45.10"),
        ("Balance: (€45.10)", "€45.10", "€45.10", "-45.10"),
        ("Revenue: €4.2 billion", "Revenue: €4.2", "€4.2", "4200000000"),
    ],
)
def test_a_figure_is_read_whole_and_quoted_whole(text, quote, value, amount):
    found = finding(text, "money", at(quote or text, value))
    assert found.value.amount == Decimal(amount)
    assert (
        finding(
            found.citation.quote, "money", at(found.citation.quote, found.citation.written)
        ).value
        == found.value
    )


@pytest.mark.parametrize(
    ("kind", "written"),
    [
        ("money", "-1 250,75 €"),
        ("money", "($1,234.50)"),
        ("money", "EUR 4.2 billion"),
        ("money", "1.234,50-"),
        ("money", "CHF 1'250.50"),
        ("money", "two hundred euros"),
        ("number", "-12,345.67"),
        ("number", "3.5 million"),
        ("quantity", "5 ft 2 in"),
        ("quantity", "1 1/2 kg"),
        ("date", "21st March 2026"),
        ("date", "25/03/2026"),
    ],
)
def test_no_piece_of_a_value_gives_another_value(kind, written):
    content = document(f"X: {written}")
    whole = finding(content, kind, at(written)).value
    assert whole is not None
    for start, end in combinations(range(len(written) + 1), 2):
        assert finding(content, kind, at(written[start:end])).value in (whole, None)


@pytest.mark.parametrize(
    ("text", "words", "amount"),
    [
        ("EUR 4 mil-\nlion", "EUR 4 million", "4000000"),
        ("EUR 4 mil-\nlion", "4", "4000000"),
        ("v1.2.3", "1.2", "1.2"),
    ],
)
def test_a_mention_that_is_not_what_was_pointed_at_gives_no_other_value(text, words, amount):
    value = finding(text, "money", at(text, words)).value
    assert value is None or f"{value.amount:f}" == amount


def test_dropped_digits_are_to_verify():
    assert finding("1 250,00 €", "money", at("250,00 €")).confidence == "to_verify"


@pytest.mark.parametrize(
    ("text", "quote", "value"),
    [
        ("Seller:\tAcme\u00a0 Ltd", "Seller: Acme Ltd", "Acme Ltd"),
        ("Seller: Acme\nLtd", "Seller: Acme Ltd", "Acme Ltd"),
        ("The “Seller” is Acme", 'The "Seller" is Acme', "Acme"),
        ("Ofﬁce: Paciﬁc Ltd", "Office: Pacific Ltd", "Pacific Ltd"),
        ("Acme Inter-\nnational Ltd", "Acme International", "Acme International"),
        ("Acme Inter\u00ad\nnational Ltd", "Acme International", "Acme International"),
        ("by Jean-\nPierre Roux", "by Jean-Pierre Roux", "Jean-Pierre Roux"),
        ("Ref INV-\n1042", "Ref INV-1042", "INV-1042"),
        ("Socie\u0301te\u0301 Roux", "Société Roux", "Société Roux"),
    ],
)
def test_folds_forgive_typography(text, quote, value):
    content = document(f"Intro  ﬁrst\n\n{text}\nend")
    found = finding(content, "text", at(quote, value))
    assert found.value == value
    assert found.citation.quote in text
    assert reread(content, Spec("", (Field("fact", "text"),)), found) == found


@pytest.mark.parametrize(
    ("text", "words"),
    [("A & B <Ltd>", "A &amp; B &lt;Ltd&gt;"), ("A & B", "A & B"), ("A &amp; B", "A &amp;amp; B")],
)
def test_the_prompts_escaping_is_undone_once(text, words):
    assert finding(text, "text", at(words)).value == text


@pytest.mark.parametrize("kind", ["number", "text"])
@pytest.mark.parametrize(("text", "words"), [("12-\n34", "1234"), ("12 34", "1234"), ("m²", "m2")])
def test_no_fold_makes_a_figure(kind, text, words):
    assert finding(text, kind, at(words)).status == "unverified"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(("Ref INV-1042", cut) for cut in ("INV-10", "1042", "INV", "INV-", "-1042", "NV-1042")),
        ("Ref 2026/0042", "0042"),
        ("Ref 12.5", "12"),
        ("Ref INV-\n1042", "INV"),
        ("Ref INV-\n1042", "1042"),
        ("Mr O'Brien", "Brien"),
        ("AT&T", "AT"),
        ("Ref: -", "-"),
    ],
)
def test_text_cannot_end_inside_a_token(text, value):
    assert finding(text, "text", at(text, value)).status == "unverified"
    assert finding(text, "text", at(value)).status == "unverified"


@pytest.mark.parametrize(
    "text", ["No.1042", "n°1042", "nº1042", "#1042.", "Ref:1042,", "(1042)", "编号1042号"]
)
def test_text_may_touch_its_label_or_punctuation(text):
    assert finding(text, "text", at(text, "1042")).value == "1042"


def test_some_groups_of_a_long_number_are_to_verify():
    text = "SIREN 000 418 273"
    confidences = [finding(text, "text", at(w)).confidence for w in ("000 418", "418 273", text)]
    assert confidences == ["to_verify", "to_verify", "established"]


def test_the_named_page_comes_first_and_a_wrong_one_is_corrected():
    content = document("Total: 10.00 EUR", "Total: 10.00 USD\nTax: 2.00 USD")
    assert finding(content, "money", at("Total: 10.00", "10.00")).value == euros("10.00")
    for wrong in (1, 0, -1, 99):
        found = finding(content, "money", at("Tax: 2.00 USD", "2.00", page=wrong))
        assert (found.citation.page, found.citation.start) == (2, 17)
    assert finding(content, "money", at("Total: 10.00", "10.00", page=9)).status == "ambiguous"


@pytest.mark.parametrize("gap", [" ", "\t", "  "])
def test_repeats_of_a_quote_that_differ_are_ambiguous(gap):
    text = f"Revenue: €4 million\nRevenue:{gap}€4 billion"
    result = finding(text, "money", at("Revenue: €4", "€4"))
    assert result.candidates == (euros("4000000"), euros("4000000000"))


def test_a_repeat_inside_a_longer_token_is_no_repeat():
    assert finding("15.00 EUR\n5.00 EUR", "money", at("5.00 EUR")).value == euros("5.00")


def test_words_that_occur_twice_in_the_quote():
    text = "Total 1 250,00 € dont TVA 250,00 €"
    likely = finding(text, "money", at(text, "250,00 €"))
    assert (likely.value, likely.confidence) == (euros("250.00"), "to_verify")
    assert finding(text, "money", at(text, "250,00")).status == "ambiguous"


def test_words_that_hold_two_dates_state_neither():
    assert finding("1 May 2026 and 9 June 2027", "date", at("1 May 2026 and 9 June 2027")).reason


def test_pointers_are_compared_by_canonical_value():
    text = "CA : 4,2 Md€\nRevenue: EUR 4,200,000,000\nPress: EUR 3.8 billion"
    agreeing = at("4,2 Md€"), at("EUR 4,200,000,000")
    assert finding(text, "money", *agreeing).value == euros("4200000000")
    conflict = finding(text, "money", *agreeing, at("EUR 3.8 billion"))
    assert conflict.candidates == (euros("4200000000"), euros("3800000000"))


def test_a_fuller_statement_of_one_value_is_no_conflict():
    text = "Sum of 12.50\nPaid 12.50 EUR\nFee 1.00 USD\nPaid 12.50 GBP"
    bare, full = at("Sum of 12.50", "12.50"), at("12.50 EUR")
    assert finding(text, "money", bare, full).value == euros("12.50")
    assert len(finding(text, "money", bare, full, at("12.50 GBP")).candidates) == 2


def test_a_good_pointer_beside_an_unverified_one():
    good = at("Total 12.50 EUR", "12.50 EUR")
    other = finding(*good["quote"], "money", at("Total 99 EUR", "99 EUR"), good)
    assert (other.value, other.confidence) == (euros("12.50"), "to_verify")
    same = finding(*good["quote"], "money", at("Sum 12.50 EUR", "12.50 EUR"), good)
    assert same.confidence == "established"


def test_day_order_is_ambiguous_until_something_settles_it():
    pointer = at("03/04/2026")
    assert set(finding("03/04/2026", "date", pointer).candidates) == {
        Date("2026-03-04"),
        Date("2026-04-03"),
    }
    given = finding(document("03/04/2026", locale="fr_FR"), "date", pointer)
    assert (given.value, given.confidence) == (Date("2026-04-03"), "established")
    french = (
        "Nous vous remercions pour votre commande, qui a été livrée dans les délais le 03/04/2026"
    )
    guessed = finding(french, "date", pointer)
    assert (guessed.value, guessed.confidence) == (Date("2026-04-03"), "inferred")


def test_an_ambiguous_place_conflicts_unless_it_can_agree():
    text = "03/04/2026\n3 April 2026\n9 June 2026"
    assert finding(text, "date", at("03/04/2026"), at("3 April 2026")).value == Date("2026-04-03")
    assert len(finding(text, "date", at("03/04/2026"), at("9 June 2026")).candidates) == 3


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("25/03/2026 14:05", "25/03/2026"),
        ("2026-03-25T23:05:00-05:00", "2026-03-25"),
        ("25 March 2026 at 2:05 pm", "25 March 2026"),
        ("Wed, 25 Mar 2026 00:30:00 +0100", "25 Mar 2026"),
    ],
)
def test_a_date_takes_its_time_only_when_pointed_at(text, day):
    found = finding(text, "date", at(text, day))
    assert (found.value, found.confidence) == (Date("2026-03-25"), "established")
    assert reread(document(text), Spec("", (Field("fact", "date"),)), found) == found
    assert finding(text, "date", at(text)).value.iso.startswith("2026-03-25T")


def test_a_bare_number_takes_the_documents_only_currency():
    pointer = at("Total 12.50", "12.50")
    assert finding("Prices in EUR\nTotal 12.50", "money", pointer).value == euros("12.50")
    assert finding("Fee 1 EUR, fee 2 USD\nTotal 12.50", "money", pointer).value.currency is None


def test_a_headings_scale_is_never_ignored():
    found = finding("In thousands of euros\nRevenue\t420", "money", at("Revenue\t420", "420"))
    assert found.confidence == "to_verify" or found.value == euros("420000")


def test_a_quantity_is_given_in_the_fields_unit_or_not_at_all():
    weight = finding("Load 1.5 tonnes", "quantity", at("1.5 tonnes"), unit="kilogram").value
    assert (weight.magnitude, weight.unit) == (1500, "kilogram")
    wrong = finding("Length 12 km", "quantity", at("12 km"), unit="kilogram")
    assert (wrong.status, "dimension" in wrong.reason) == ("unverified", True)


def test_only_words_that_ocr_read_are_to_verify():
    content = document(Page(1, "Net 10.00 EUR\nTotal 12.00 EUR", ocr=((14, 29),)))
    assert finding(content, "money", at("10.00 EUR")).confidence == "established"
    assert finding(content, "money", at("12.00 EUR")).confidence == "to_verify"


@pytest.mark.parametrize(
    ("quote", "value", "expected"),
    [
        ("The firm still trades", "active", ("active", "inferred")),
        ("Statut : actif", "ACTIF", ("active", "inferred")),
        ("Statut : actif", "closed", (None, None)),
        ("The firm still trades", "dormant", (None, None)),
        ("The firm is thriving", "active", (None, None)),
    ],
)
def test_a_model_judges_a_choice_from_a_real_quote(quote, value, expected):
    text = "The firm still trades\nStatut : actif"
    result = finding(text, "choice", at(quote, value), choices=STATUS)
    assert (result.value, result.confidence) == expected


@pytest.mark.parametrize(
    ("text", "confidence"),
    [("Status: actif.", "established"), ("x\tactif\ty", "established"), ("non actif", "inferred")],
)
def test_a_spelling_that_stands_alone_is_read_literally(text, confidence):
    spec = Spec("", (Field("status", "choice", choices=STATUS),))
    pointer = Pointer(1, "actif", "actif", start=text.index("actif"))
    (found,) = proved(document(text), spec, Answer({"status": [pointer]}, {}, "rules"))
    assert (found.value, found.confidence) == ("active", confidence)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("false", (False, "inferred")),
        (False, (False, "inferred")),
        ("true", (True, "to_verify")),
        ("perhaps", (None, None)),
    ],
)
def test_a_boolean(value, expected):
    result = finding("Sanctioned: no", "boolean", at("Sanctioned: no", value))
    assert (result.value, result.confidence) == expected


@pytest.mark.parametrize(
    ("before", "rival"),
    [
        ("Total\t", None),
        ("Subtotal\t", "sub total"),
        ("SUB-TOTAL: ", "sub total"),
        ("order.sub_total: ", "sub total"),
        ("DEJA PAYE ", "déjà payé"),
        ("Subtotal 9.00\tTotal ", None),
        ("Total 9.00\tVAT ", "vat"),
        ("Total (incl. VAT) ", None),
        ("Renovation ", None),
        ("Subtotal 9.00\n", None),
        ("Subtotal\n", "sub total"),
        ("Total\tVAT\n9.00\t", "vat"),
        ("VAT\tTotal\n9.00\t", None),
    ],
)
def test_the_nearest_label_governs_even_when_it_is_not_quoted(before, rival):
    found = finding(f"{before}12.50 EUR", "money", at("12.50 EUR"), **TOTAL)
    assert found.confidence == ("to_verify" if rival else "established")
    assert not rival or rival in found.reason


def test_of_places_that_agree_the_best_is_cited():
    found = finding("Subtotal 12.50 EUR\nTotal 12.50 EUR", "money", at("12.50 EUR"), **TOTAL)
    assert (found.confidence, found.citation.start) == ("established", 25)


@pytest.mark.parametrize(
    ("terms", "confidence", "confirmed"),
    [
        ({"net": "100.00 EUR", "tax": "20.00 EUR"}, "established", True),
        ({"net": "100.00 EUR", "tax": "20.01 EUR"}, "established", True),
        ({"net": "100.00 EUR", "tax": "20.05 EUR"}, "to_verify", False),
        ({"net": "110.00 EUR", "tax": "20.00 EUR", "off": "10.00 EUR"}, "established", True),
        ({"net": "110.00 EUR", "tax": "20.00 EUR", "off": "-10.00 EUR"}, "established", True),
        ({"net": "100.00 EUR"}, "established", False),
        ({"net": "100.00 EUR", "tax": "25.00 USD"}, "established", False),
    ],
)
def test_a_sum_confirms_or_doubts(terms, confidence, confirmed):
    total = Field("total", "money", sum_of=(("net", "tax"), ("net", "tax", "-off")))
    spec = Spec("", (total, *(Field(name, "money") for name in ("net", "tax", "off"))))
    stated = {"total": "120.00 EUR", **terms}
    content = document("\n".join(f"{name}: {words}" for name, words in stated.items()))
    pointers = {name: [at(f"{name}: {words}", words)] for name, words in stated.items()}
    found = proved(content, spec, answer(spec, **pointers))[0]
    assert (found.confidence, "equals" in found.basis) == (confidence, confirmed)


SPEC = Spec("", (Field("total", "money"), Field("seller", "text")))


def test_a_pointer_with_a_start_is_checked_there_only():
    content = document("10.00 EUR\n10.00 USD")

    def total(**options):
        pointers = {"total": [Pointer(1, "10.00", "10.00", **options)]}
        return proved(content, SPEC, Answer(pointers, {}, "rules"))[0]

    assert total(start=10).value.currency == "USD"
    assert {total(start=start).status for start in (1, -9, 99)} == {"unverified"}
    capped = total(start=0, ceiling="inferred", note="no label")
    assert (capped.confidence, capped.reason) == ("inferred", "no label")


def test_parts_are_merged_and_each_finding_names_its_attempt():
    content = document("Total 10.00 EUR", "Total 12.00 EUR by Acme")
    first = answer(SPEC, total=[at("10.00 EUR")])
    second = answer(SPEC, "second", total=[at("12.00 EUR", page=2)], seller=[at("Acme", page=2)])
    total, seller = proved(content, SPEC, first, second)
    assert (total.status, seller.custom_id) == ("ambiguous", "second")
    assert reread(content, SPEC, total) == total


def test_only_a_whole_and_answered_document_can_state_nothing():
    reply = answer(SPEC, total=[at("10.00 EUR")])

    def outcome(content, **options):
        total, seller = proved(content, SPEC, reply, **options)
        assert total.status == "found"
        return seller.status, seller.reason

    assert outcome(document("10.00 EUR")) == ("not_stated", None)
    assert outcome(document("10.00 EUR"), failure="part 2 expired") == ("failed", "part 2 expired")
    status, reason = outcome(document("10.00 EUR", partial=True, warnings=["page 2 is a scan"]))
    assert (status, "page 2 is a scan" in reason) == ("unreadable", True)
    assert {f.status for f in proved(document("10.00 EUR"), SPEC)} == {"failed"}


def test_a_document_with_no_answer_has_a_finding_for_each_field():
    assert blank(SPEC, "pending", "waiting", "id-1") == [
        Finding(name, "pending", reason="waiting", custom_id="id-1") for name in ("total", "seller")
    ]


def test_rereading_derives_the_value_again_and_trusts_nothing_stored():
    content = document("Total 1 250,00 € by Acme")
    reply = answer(SPEC, total=[at("Total 1 250", "250")], seller=[at("by Acme", "Acme")])
    total, seller = proved(content, SPEC, reply)
    assert reread(content, SPEC, replace(total, value=euros("1"))) == total
    assert reread(content, SPEC, replace(seller, value="by")) == seller
    for change in (
        {"quote": "Total 9 €"},
        {"start": 1},
        {"end": 99},
        {"page": 2},
        {"written": "9"},
    ):
        moved = replace(total, citation=total.citation._replace(**change))
        assert reread(content, SPEC, moved).status == "unverified"


def test_an_analysts_selection_is_read_like_any_pointer():
    spec = Spec("", (*SPEC.fields, Field("status", "choice", choices=STATUS)))
    content = document("Total 1 250,00 €\nStatut : clôturé")

    def selected(field, start, end):
        cited = Citation(1, start, end, content.page(1).text[start:end])
        return reread(content, spec, Finding(field, "found", citation=cited)).value

    assert selected("total", 6, 14) == euros("1250.00")
    assert selected("total", 0, 5) is None
    assert selected("status", 26, 33) == "closed"


@pytest.mark.parametrize(
    ("line", "confidence"),
    [
        ("Subtotal: 10.00", "to_verify"),
        ("Zwischensumme\t10.00", "to_verify"),
        ("Cash tendered 10.00", "to_verify"),
        ("Subtotal 8.00 Total 10.00", "established"),
        ("Total incl. VAT 10.00", "established"),
    ],
)
def test_a_common_field_has_its_usual_rivals_though_the_spec_names_none(line, confidence):
    assert finding(line, "money", at("10.00"), labels=("total",)).confidence == confidence


@pytest.mark.parametrize("quote", ["e", "."])
def test_a_scrap_of_a_word_is_no_ground_for_a_judgement(quote):
    assert finding("Hello there.", "boolean", at(quote, "true")).status == "unverified"


def test_a_sign_that_ocr_read_once_gives_no_currency_to_other_amounts():
    text = "Soap £2.00\nTotal 327.00"
    scan = document(Page(1, text, ocr=((0, len(text)),)))
    assert finding(scan, "money", at("327.00")).value.currency is None
    assert finding(scan, "money", at("£2.00")).value.currency == "GBP"


def test_rereading_a_finding_does_not_go_through_every_page():
    content, spec = document("Fee: 5.00 EUR", "Terms"), Spec("test", (Field("fact", "money"),))
    found = finding(content, "money", at("5.00 EUR"))
    content.pages = None
    assert reread(content, spec, found).value == found.value
