"""A user's own spec: every type of field, and every way that a value can stand by its label."""

import io
import json

import pytest
from reportlab.pdfgen.canvas import Canvas

from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import Date
from sourcemark.extract.spec.load import load_spec
from support.pointing import findings, specimens, stated


@pytest.fixture
def spec(tmp_path):
    def load(**fields):
        path = tmp_path / "own.toml"
        path.write_text("[fields]\n" + "\n".join(f"{k} = {{ {v} }}" for k, v in fields.items()))
        return load_spec(path)

    return load


@pytest.fixture
def shipment(spec):
    return spec(
        carrier='type = "text"',
        tracking_number='type = "text"',
        loaded='type = "date", labels = ["loading date"]',
        weight='type = "quantity", unit = "kg", labels = ["gross weight"]',
        pallets='type = "number"',
        insured='type = "boolean"',
        mode='type = "choice", choices = { sea = ["ocean"], air = [] }',
    )


SHIPMENT = {
    "carrier": "Blue Star Line",
    "tracking_number": "BSL-77120",
    "loaded": "2026-03-04",
    "weight": "1500",
    "pallets": "12",
    "insured": True,
    "mode": "sea",
}
LABELS = [
    "Carrier",
    "Tracking number",
    "Loading date",
    "Gross weight",
    "Pallets",
    "Insured",
    "Mode",
]
VALUES = ["Blue Star Line", "BSL-77120", "4 March 2026", "1500 kg", "12", "Yes", "Ocean"]
PAIRS = list(zip(LABELS, VALUES, strict=True))
CAMEL = {label.title().replace(" ", ""): value for label, value in PAIRS}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("colons.txt", "\n".join(f"{label}: {value}" for label, value in PAIRS)),
        ("spaced.txt", "\n".join(f"{label.upper():24}{value}" for label, value in PAIRS)),
        ("dotted.txt", "\n".join(f"{label:.<24} {value}" for label, value in PAIRS)),
        ("stacked.txt", "\n\n".join(f"{label}\n{value}" for label, value in PAIRS)),
        ("one-line.txt", " | ".join(f"{label}: {value}" for label, value in PAIRS)),
        ("markdown.md", "\n".join(f"- **{label}:** {value}" for label, value in PAIRS)),
        ("pairs.csv", "\n".join(f"{label},{value}" for label, value in PAIRS)),
        ("header.csv", f"{','.join(LABELS)}\n{','.join(VALUES)}"),
        ("titled.csv", f"Shipments\n\n{';'.join(LABELS).lower()}\n\n{';'.join(VALUES)}\n"),
        ("snake.json", json.dumps({k.lower().replace(" ", "_"): v for k, v in PAIRS})),
        ("camel.json", json.dumps({"export": {"shipment": CAMEL}})),
        (
            "nested.xml",
            "<a><b>" + "".join(f"<{k}>{v}</{k}>" for k, v in CAMEL.items()) + "</b></a>",
        ),
        ("list.html", "<dl>" + "".join(f"<dt>{k}</dt><dd>{v}</dd>" for k, v in PAIRS) + "</dl>"),
    ],
)
def test_every_layout_gives_the_same_values(shipment, name, text):
    assert stated(text, shipment, name=name) == SHIPMENT


@pytest.mark.parametrize(
    ("heading", "expected", "text"),
    [pytest.param(*specimen, id=specimen[0][0]) for specimen in specimens("own")],
)
def test_a_document_gives_what_it_states_and_nothing_else(heading, expected, text):
    name, locale, fields = heading
    written = (field.split(" ", 2) for field in fields.split("; "))
    own = Spec("own", tuple(Field(n, kind, labels=tuple(label)) for n, kind, *label in written))
    found = stated(text, own, name=name, locale=locale)
    assert {field: str(found.get(field, "-")) for field in expected} == expected


def test_a_short_description_serves_as_a_label(spec):
    own = spec(rev='type = "money", description = "The annual revenue"')
    assert stated("Chiffre d'affaires : 4,2 Md€", own) == {"rev": "4200000000"}


def test_a_value_below_its_label_is_found_by_its_box(shipment):
    file = io.BytesIO()
    canvas = Canvas(file)
    for index, (label, value) in enumerate(PAIRS):
        left, top = 50 + 170 * (index % 3), 760 - 60 * (index // 3)
        canvas.drawString(left, top, label)
        canvas.drawString(left + 4, top - 16, value)
    canvas.save()
    assert stated(file.getvalue(), shipment, name="form.pdf") == SHIPMENT


def test_an_empty_entry_does_not_take_its_neighbours_value(shipment):
    text = "Carrier:\nLoading date:      Printed: 4 March 2026\nPallets:\nMode: air"
    assert stated(text, shipment) == {"mode": "air"}


def test_a_quantity_of_another_dimension_is_passed_over(shipment):
    assert stated("Gross weight: 40 m", shipment) == {}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Insured: ☐ Yes ☒ No", False),
        ("Insured?  Yes [x]  No [ ]", True),
        ("Are the goods insured for the voyage? No", False),
        ("☒ Insured   ☐ Fragile", True),
        ("[ ] Insured", False),
        ("Insured: oui", True),
        ("Insured: Yes / No", None),
        ("Insured: ☐ Yes ☐ No", None),
        ("☒ Not insured", None),
        ("Not insured: yes", None),
    ],
)
def test_yes_and_no_come_from_words_and_boxes(shipment, line, expected):
    assert stated(line, shipment).get("insured") == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [("Mode: ☐ Sea ☒ Air", "air"), ("Mode: not air", None), ("Mode: sea / air", None)],
)
def test_a_choice_is_the_one_given(shipment, line, expected):
    assert stated(line, shipment).get("mode") == expected


def test_a_known_label_brings_its_translations_and_rivals(spec):
    own = spec(
        billed='type = "date", labels = ["invoice date"]',
        gross='type = "money", labels = ["total"]',
    )
    text = "Lieferdatum: 01.02.2026\nRechnungsdatum: 13.02.2026\nSumme netto 100,00\nSumme 119,00 €"
    assert stated(text, own) == {"billed": "2026-02-13", "gross": "119.00"}


def test_a_rival_in_the_spec_rules_a_value_out(spec):
    own = spec(rent='type = "money", rivals = ["previous"]')
    assert stated("Previous rent: £900\nRent: £950", own) == {"rent": "950"}
    assert stated("Previous rent: £900", own) == {}


def test_one_fields_longer_label_hides_anothers_shorter_one(spec):
    own = spec(rent='type = "money"', ground_rent='type = "money"')
    assert stated("Ground rent: £50", own) == {"ground_rent": "50"}


@pytest.mark.parametrize(
    "text",
    [
        "Revenue for the year ended 31 December 2025 was €42 million, against €39 million before.",
        "Over the whole of the year, revenue rose by €3 million to €42 million.",
        "Sur l'exercice 2025, le chiffre d'affaires du groupe s'est élevé à\n42 M€, en hausse.",
        "\t2024\t2025\nRevenue\t€39,000,000\t€42,000,000\nCost of revenue\t€9,000,000\t€8,000,000",
    ],
)
def test_an_amount_is_found_in_a_sentence_or_under_the_latest_year(spec, text):
    assert stated(text, spec(revenue='type = "money"')) == {"revenue": "42000000"}


def test_a_period_is_the_year_above_its_value():
    text = "Key figures\t2025\t2024\nRevenue\t€42,000,000\t€39,000,000"
    assert stated(text, load_spec("kyc").asked) == {"revenue": "42000000", "financial_year": "2025"}


def test_a_count_may_come_before_its_label(spec):
    text = "At the end of 2025 the group had 250 employees in four countries."
    assert stated(text, spec(employees='type = "number"')) == {"employees": "250"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("repeated.txt", "Director: Ada Okafor\nDirector: Li Wei"),
        ("inline.txt", "Directors: Ada Okafor, Li Wei"),
        ("bullets.txt", "Directors:\n- Ada Okafor\n- Li Wei\nThe end"),
        ("sentence.txt", "As the register shows, the directors are Ada Okafor and Li Wei."),
        ("column.csv", "director,born\nAda Okafor,1970\nLi Wei,1981"),
        ("list.json", '{"directors": [{"name": "Ada Okafor", "age": 56}, {"name": "Li Wei"}]}'),
    ],
)
def test_a_field_with_many_values_gets_each(spec, name, text):
    own = spec(director='type = "text", many = true')
    assert stated(text, own, name=name) == {"director": ["Ada Okafor", "Li Wei"]}


def test_a_column_of_different_values_is_no_single_value(spec):
    text = "name,fee\n" + "\n".join(f"client {n},{n}0.00" for n in range(1, 9))
    assert stated(text, spec(fee='type = "money"'), name="fees.csv") == {"fee": "ambiguous"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "tabs.txt",
            "Désignation\tQté\tPrix unitaire\tMontant\nOak\t2\t5.00\t10.00\nkiln dried\n"
            "Ash\t1\t7.50\t7.50\nTotal\t3\t\t17.50",
        ),
        (
            "spaces.txt",
            "Description    Qty    Amount\n-----------    ---    ------\n"
            "Oak              2     10.00\nAsh              1      7.50\n\n"
            "Subtotal               17.50",
        ),
        ("rows.csv", "amount,quantity,description\n10.00,2,Oak\n,,\n7.50,1,Ash"),
        (
            "items.json",
            '{"lines": [{"description": "Oak", "quantity": 2, "amount": "10.00"},'
            ' {"description": "Ash", "quantity": 1, "amount": "7.50"}]}',
        ),
    ],
)
def test_a_table_is_read_under_its_header(items, name, text):
    assert stated(text, items, name=name) == {
        "lines.description": ["Oak", "Ash"],
        "lines.quantity": ["2", "1"],
        "lines.amount": ["10.00", "7.50"],
    }


def test_a_sum_in_the_spec_settles_a_tie(spec):
    own = spec(
        rent='type = "money"',
        charges='type = "money"',
        monthly='type = "money", sum_of = ["rent", "charges"]',
    )
    text = "Monthly: £700\nRent: £900\nCharges: £50\nMonthly: £950"
    assert stated(text, own)["monthly"] == "950"


def test_a_date_is_given_without_its_time_and_quoted_in_place(shipment):
    text = "Printed 4 March 2026\nLoading date: 4 March 2026 14:30"
    loaded = next(finding for finding in findings(text, shipment) if finding.value)
    assert (loaded.value, loaded.citation.start) == (Date("2026-03-04"), text.index("Loading"))


@pytest.fixture
def items(spec):
    columns = 'description.type = "text", quantity.type = "number", amount.type = "money"'
    return spec(lines=f'type = "table", columns = {{ {columns} }}')


def test_a_table_goes_on_over_a_page_and_a_subtotal_and_stops_at_its_total(items):
    pages = [
        [("Description", "Qty", "Amount"), ("Oak", "2", "10.00"), ("Total care kit", "1", "5.00")],
        [
            ("Ash", "1", "7.50"),
            ("Total timber", "", "22.50"),
            ("Fitting", "3", "30.00"),
            ("Thank you", "Total", "52.50"),
            ("Points", "1", "52.00"),
        ],
    ]
    file = io.BytesIO()
    canvas = Canvas(file)
    for page in pages:
        for line, cells in enumerate(page):
            for left, words in zip((50, 300, 450), cells, strict=True):
                canvas.drawString(left, 760 - 18 * line, words)
        canvas.showPage()
    canvas.save()
    found = stated(file.getvalue(), items, name="invoice.pdf")
    assert found["lines.description"] == ["Oak", "Total care kit", "Ash", "Fitting"]


@pytest.mark.parametrize(
    "text",
    [
        "Directors:\n1. Ada Okafor, born 1970, British\n2. Li Wei, born 1981",
        "Directors: Ada Okafor (60%),\nLi Wei (40%)",
        "Directors\nAda Okafor\nLi Wei\nDeclaration\nI confirm.",
        "Director\tShare\nAda Okafor\t60%\nLi Wei\t40%\nTotal\t100%",
    ],
)
def test_a_list_of_names_takes_nothing_but_the_names(spec, text):
    own = spec(director='type = "text", many = true')
    assert stated(text, own) == {"director": ["Ada Okafor", "Li Wei"]}


def test_a_list_of_amounts_keeps_equal_ones_and_leaves_out_the_total(spec):
    text = "date,payment\n2026-01-01,10.00\n2026-01-02,n/a\n2026-01-03,10.00\nTotal,20.00"
    own = spec(payment='type = "money", many = true')
    assert stated(text, own, name="paid.csv") == {"payment": ["10.00", "10.00"]}


def test_a_value_that_wraps_is_taken_whole(spec):
    value = "Replacement of the pump and all of its old\nfittings in the plant room"
    found = stated(f"Work: {value}\nCost: 5", spec(work='type = "text"'))
    assert found == {"work": value.replace("\n", " ")}


def test_one_factor_of_a_product_is_not_the_value(shipment):
    assert stated("Gross weight: 2 x 25 kg", shipment) == {}
