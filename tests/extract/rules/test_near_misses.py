"""A value that stands close to the right one is never established."""

import pytest

from sourcemark.domain.spec import Field, Spec
from sourcemark.extract.engines.rules.unasked import with_unasked
from sourcemark.extract.spec.load import load_spec
from support.pointing import findings, plain
from support.standards import content_of

SPECS = {name: load_spec(name) for name in ("invoice", "receipt", "contract", "kyc")}
OWN = (("net_income", "money", "net loss"), ("fleet", "number", "aircraft"))
SPECS["own"] = Spec("own", tuple(Field(name, kind, labels=(label,)) for name, kind, label in OWN))
ITEMS = "Subtotal  100.00\nVAT  20.00\nTotal  120.00"
DUTCH = "Subtotaal  1.200,00\nBtw  252,00\nTotaal  1.452,00"
HEADER = "Agreement date    Rent commencement date    Expiry date"

# The spec, the field, what is established, and the document.
CASES = [
    ("invoice", "tax", "", "Invoice 7\nCGST 9%  9.00\nSGST 9%  9.00\nTotal  118.00"),
    ("invoice", "invoice_number", "", "Fattura\nCome da accordi sulla fattura n. 233"),
    ("invoice", "total", "120.00", f"Invoice 7\nPlease find enclosed our account.\n{ITEMS}"),
    ("invoice", "total", "1452.00", f"Acme BV\nFactuurnummer: 7\n{DUTCH}\nUrenstaat bijgevoegd"),
    (
        "invoice",
        "due_date",
        "",
        "Invoice 7\nUnpaid invoices\nNumber  Due date  Total\n5  1 May 2026  8.00",
    ),
    ("contract", "effective_date", "", "LEASE\nThe guarantee takes effect on 1 April 2026."),
    ("receipt", "total", "", "Ticket de caisse\nTitre restaurant  10,00\nReste à payer  4,85"),
    ("contract", "agreement_date", "", "CONTRAT\nLe devis signé le 12 février 2026 est annexé."),
    ("contract", "agreement_date", "", "Vertrag\nEr ersetzt den Vertrag vom 14.03.2019."),
    ("contract", "expiration_date", "", "LEASE\nAny renewal term shall expire on 1 May 2030."),
    (
        "contract",
        "expiration_date",
        "2030-04-30",
        f"Lease\n{HEADER}\n7 April 2026      1 August 2026             30 April 2030",
    ),
    ("contract", "governing_law", "", "This Agreement shall not be governed by Ohio law."),
    (
        "contract",
        "governing_law",
        "",
        "Op deze overeenkomst is Belgisch recht niet van toepassing.",
    ),
    ("contract", "governing_law", "", "El presente contrato no se regirá por la ley española."),
    ("contract", "governing_law", "Ohio", "This Agreement is governed by Ohio law, and not by us."),
    (
        "contract",
        "expiration_date",
        "",
        "The Agreement expires on June 30, 2026. The parties prolong the term to June 30, 2028.",
    ),
    ("invoice", "net", "", "Factura 4\nSubtotal 100,00\nTotal 100,00\nIVA incluido (21 %) 17,36"),
    ("invoice", "tax", "", "Invoice 4\nSubtotal 200.00\nVAT 44.00\nTotal 200.00"),
    ("kyc", "beneficial_owner", "", "Beneficial owner: Ann Cole (ceased on 1 May 2024)"),
    ("kyc", "registration_number", "509876543", "Certidão permanente\nNIPC: 509876543"),
    ("own", "net_income", "", "The company reported a net loss of $45 million."),
    ("own", "net_income", "-45.00", "Net loss: $(45.00)"),
    ("own", "fleet", "", "(in millions)\nRevenue\t$640\nCosts\t598\nAircraft\t88"),
]


@pytest.mark.parametrize(("spec", "field", "expected", "text"), CASES)
def test_only_the_right_value_is_established(spec, field, expected, text):
    found = [one for one in findings(text, SPECS[spec]) if one.field == field]
    assert ", ".join(plain(one) for one in found if one.confidence == "established") == expected


@pytest.mark.parametrize(
    ("line", "currency"), [("Moneda: USD", "USD"), ("Tipo de cambio USD 18.20", None)]
)
def test_an_exchange_rate_does_not_say_which_dollar_is_meant(line, currency):
    found = findings(f"Factura 3\nTotal $900.00\n{line}", SPECS["invoice"])
    assert [one.value.currency for one in found if one.field == "total"] == [currency]


@pytest.mark.parametrize(
    "rows",
    [
        "Qty,Amount|Oak,1,400.00|Ash,1,200.00|So far,,600.00|Carried forward,,600.00|Oil,1,50.00",
        "Qty,Amount|Oak,1,400.00|Ash,1,200.00|Total page 1,2,600.00|Oil,1,50.00",
        "Qty,Netto,VAT,Total|Oak,1,400.00,80.00,480.00|Ash,1,200.00,0,200.00|Oil,1,50.00,5.00,55.00",
    ],
)
def test_lines_are_net_and_no_page_s_total_is_one(rows):
    text = "Invoice 4\nDescription\t" + rows.replace(",", "\t").replace("|", "\n")
    found = with_unasked(content_of(text, "a.txt"), SPECS["invoice"], [])
    assert [plain(one) for one in found if one.field == "lines.amount"] == [
        "400.00",
        "200.00",
        "50.00",
    ]
