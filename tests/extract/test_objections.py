"""A real quote that does not answer its field is doubted, and an honest one is not."""

import re

import pytest

from sourcemark.domain.findings import Answer, Pointer
from sourcemark.domain.spec import Field, Spec
from sourcemark.extract.proof import selection
from sourcemark.extract.proof.objections import scorer, senses
from support.pointer_cases import cases, is_right, judged
from support.proving import document, proved


def test_wrong_pointers_are_stopped_and_honest_ones_kept():
    assert [case for case in cases("development") if not is_right(case)] == []


@pytest.mark.parametrize(
    "case",
    [
        "honest | contract.agreement_date | Der Vertrag wurde am [[26. Februar 2025]] geschlossen.",
        "wrong | fee:money:The fee | Die Gebühr würde [[45,00 €]] betragen.",
        "honest | invoice.total | Rechnungsbetrag inkl. MwSt.: [[2.142,00 €]]",
        "wrong | fee:money:The monthly fee | ☐ Standard→[[£300]] a month¶☒ Premier→£520 a month",
        "wrong | invoice.invoice_number | Invoice no. Site no.¶[[RP-70412 S-118]]",
        "honest | a:table: | [[1#Bay]]→[[1#$15.00]]¶[[2#Fob]]→[[2#$2.50]]¶Six months→$17.50",
        "wrong | a:table: | [[1#Bay]]→[[1#$15.00]]¶[[2#Fob]]→[[2#$2.50]]¶Page 1 of 2¶Key→$4.00",
    ],
)
def test_accents_ticks_captions_and_sums_are_heeded(case):
    assert is_right(case)


@pytest.mark.parametrize(
    ("roles", "sentence"),
    [
        ("landlord tenant", "1. <Harrow Estates Ltd> leases to <Priya Raman> the flat."),
        ("lessee lessor", "<Dunmore Bakery Ltd> rents two ovens from <Calder Leasing Ltd>."),
        ("buyer seller", "The vessel was sold to <Marlin Charters> by <Edda Shipping>."),
        ("seller buyer", "Hiermit verkauft <Anna Berg> an <Karl Vogt> das Fahrzeug."),
        ("borrower lender", "Le 2 mai, <Lucas Perrin> a emprunté 600 € à <Hélène Vasseur>."),
        ("prestamista prestatario", "<Inversiones Albor> presta a <Marta Ruiz> 500,00 €."),
        ("payer payee", "<Ottica Ferri S.r.l.> ha pagato a <Studio Bellandi> 320,00 €."),
        ("employee employer", "<Sanne de Wit> treedt in dienst bij <Veldkamp B.V.> als planner."),
        ("senhorio inquilino", "<Joaquim Barros> arrenda a <Inês Pinto> a fração B."),
        ("seller buyer", "Lieferant Kunde¶<Holzwerk Sauer GmbH> <Möbel Rieger AG>"),
        ("invoice_no order_no", "Invoice no Order no Date¶<AP-5521> <PO-77810> 2 April 2026"),
    ],
)
def test_a_verb_or_a_caption_above_tells_two_values_apart(roles, sentence):
    for own, value in enumerate(re.findall("<(.*?)>", sentence)):
        text = re.sub("[<>]", "", sentence.replace(f"<{value}>", f"[[{value}]]"))
        for asked, role in enumerate(roles.split()):
            assert is_right(f"{'honest' if asked == own else 'wrong'} | {role}:text: | {text}")


@pytest.mark.parametrize(
    "case",
    [
        "honest | seller:text: | [[Acme Ltd]] sells goods from Spain to Bolt Ltd.",
        "wrong | invoice.seller | [[Papeterie Lacroix SAS Cabinet Dumas SELARL]]¶12 rue Vauban",
        "wrong | town:text: | Town: [[Norwich Postcode]]: NR2 4AB",
        "wrong | receipt.seller | CORNER PANTRY¶12 [[Albion Street]]",
        "honest | receipt.seller | [[Albion Street Bakery]]¶12 Albion Street",
        "wrong | contract.governing_law | Ohio law governs. Notices go to [[Lorne Metals]].",
        "honest | contract.governing_law | Acme, of [[Ohio]], agrees.¶The laws of Ohio govern.",
        "wrong | advertiser:text: | Entered by→[[Pam Dickson]]¶Advertiser→Lena Taylor",
    ],
)
def test_a_text_must_be_the_sort_of_thing_asked_for(case):
    assert is_right(case)


def test_a_value_with_no_cause_near_it_is_never_scored(monkeypatch):
    monkeypatch.setattr(scorer, "is_wrong", lambda *_: True)
    assert is_right("honest | invoice.total | Invoice no: 7¶Total: [[£45.00]]")
    assert is_right("honest | salary:money:Annual salary | Maria earns [[$85,000]] a year.")
    assert not is_right("honest | invoice.total | Total: [[£45.00]], not including parts")


def test_no_sense_that_the_scorer_knows_has_been_renamed():
    fitted = {name[6:] for name in scorer._fitted()[1] if name.startswith("sense ")}
    assert len(fitted) > 200
    assert [sense for sense in fitted if not senses.group_of(sense)] == []


def test_a_reason_holds_none_of_the_documents_words():
    found = judged("wrong | fee:money:The fee | Gebühr für Zelda: höchstens [[45,00 €]]")
    assert found.reason == "it is a limit or an estimate, and may not be the figure itself"


@pytest.mark.parametrize("start", [None, 21])
def test_a_persons_selection_is_not_doubted(start):
    content = document("The fee is no longer £45.00.")
    found = selection.read(content, Field("fee", "money"), 1, "£45.00", start)
    assert found.confidence == "established"


COLUMNS = (Field("item", "text"), Field("price", "money"), Field("amount", "money"))
ROWS = [
    ("Old bolts, up to 5 mm", "$2.00", "$8.00"),
    ("Nuts", "$3.00", "$9.00"),
    ("Pins", "$1.50", "$6.00"),
    ("Rivets", "$2.50", "$7.50"),
]
A, B, C, D = ROWS
TOTAL = ("Total", "$9.25", "$30.50")


def doubts(rows, gap):
    text = "\n".join(gap.join(row) for row in [("Item", "Price", "Amount"), *ROWS, TOTAL])
    given = [
        {column.name: [Pointer(1, cell, cell)] for column, cell in zip(COLUMNS, row, strict=True)}
        for row in rows
    ]
    spec = Spec("", (Field("lines", "table", columns=COLUMNS),))
    findings = proved(document(text), spec, Answer({}, {"lines": given}, "model"))
    return {finding.row for finding in findings if finding.confidence == "to_verify"}


@pytest.mark.parametrize("gap", ["\t", "    ", " "])
@pytest.mark.parametrize(
    ("rows", "doubted"),
    [
        (ROWS, set()),
        ([A, B, D], {2, 3}),
        ([B, C, D], {1}),
        ([A, B, C], {3}),
        ([A, C, B, D], {2, 3}),
        ([*ROWS, TOTAL], {5}),
        ([A, (*B[:2], C[2]), (*C[:2], B[2]), D], {2, 3}),
        ([A, B, (B[0], B[2], B[2]), C, D], {2, 3}),
    ],
)
def test_rows_that_are_dropped_doubled_or_swapped_are_doubted(rows, doubted, gap):
    assert doubts(rows, gap) == doubted


def test_cells_from_another_column_are_doubted():
    assert doubts([A, (B[0], B[2], B[1]), C, D], "\t") == {2}
