"""Reading labels as people write them, and telling right from wrong."""

import json

import pytest

from sourcemark import ConfigError
from sourcemark.domain.findings import Finding
from sourcemark.domain.spec import Choice, Field, Spec
from sourcemark.domain.values import from_json
from sourcemark.pipeline.evaluation.scores import mark
from sourcemark.pipeline.evaluation.truth_file import load_truth

LINES = Field("lines", "table", columns=(Field("item", "text"), Field("amount", "number")))
FIELDS = {
    field.name: field
    for field in (
        Field("name", "text"),
        Field("day", "date"),
        Field("total", "money"),
        Field("weight", "quantity", unit="kilogram"),
        Field("insured", "boolean"),
        Field("status", "choice", choices=(Choice("active", ("actif",)), Choice("closed"))),
        Field("owners", "text", many=True),
        LINES,
    )
}
SPEC = Spec("test", tuple(FIELDS.values()))
ROWS = [{"file": f"{n}.pdf", "fields": {"name": "Société"}} for n in "ab"]
CLEAN = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def euros(amount, currency="EUR"):
    return {"amount": amount, "currency": currency}


def found(field, value, row=None):
    return Finding(field, "found", row, "established", from_json(SPEC.leaves[field], value))


@pytest.fixture
def load(tmp_path):
    def loaded(data):
        (tmp_path / "truth.jsonl").write_bytes(data.encode() if isinstance(data, str) else data)
        return load_truth(tmp_path / "truth.jsonl", SPEC)

    return loaded


@pytest.fixture
def outcome(load):
    def judged(field, label, *findings):
        [row] = load(json.dumps({"file": "a.pdf", "locale": "fr_FR", "fields": {field: label}}))
        return mark("a.pdf", FIELDS[field], row.fields[field], dict(enumerate(findings))).outcome

    return judged


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "\r\n" + CLEAN.replace("\n", "\r\n\r\n"),
        json.dumps(ROWS, indent=2),
        CLEAN.replace('"file"', '"File"').replace('"name"', '" Name"'),
        CLEAN.replace('"name"', '"day": null, "total": "", "weight": NaN, "name"'),
    ],
)
def test_a_file_gives_the_same_rows_however_it_was_saved(load, saved):
    assert [(r.file, r.fields) for r in load(saved)] == [(r.file, r.fields) for r in load(CLEAN)]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN.encode("cp1252"), "save it as UTF-8"),
        (CLEAN[:-5], "line 2 is not valid JSON"),
        ("file,name\na.pdf,Acme", "line 1 is not valid JSON"),
        ('{"file": "a", "locale": "fr_FR", "fields": {"day": "03/04/2026"}}', "ambiguous"),
        ('{"file": "a", "fields": {"day": 46000}}', "a count of days"),
        ('{"file": "a", "fields": {"name": "A", "Name": "B"}}', "given twice"),
        ('{"file": "a", "fields": {"name": ["A", "B"]}}', "several values"),
        ('{"file": "a", "fields": {"status": "dormant"}}', "choose from active, closed"),
        ('{"file": "a", "fields": {"total": 1e999999999}}', "ordinary number"),
        ("[" * 100_000, "not valid JSON"),
    ],
    ids=range(10),
)
def test_what_cannot_be_read_with_certainty_is_refused(load, saved, message):
    with pytest.raises(ConfigError, match=message):
        load(saved)


@pytest.mark.parametrize(
    ("field", "label", "value", "expected"),
    [
        ("name", "ACME  ltd", "Acme Ltd", "right"),
        ("name", 471102, "471102", "right"),
        ("name", "Acme", "Acme Ltd", "wrong"),
        ("name", "Acme, Inc.", "Acme Inc", "wrong"),
        ("day", "25/03/2026", "2026-03-25", "right"),
        ("day", "2026-03-12 00:00:00", "2026-03-12T14:30", "right"),
        ("day", "2026-03-12", "2026-03", "wrong"),
        ("total", 1250.5, euros("1250.50"), "right"),
        ("total", "1 250,50 €", euros("1250.50"), "right"),
        ("total", euros("1250.5", "eur"), euros("1250.50", None), "right"),
        ("total", euros("1250.50", "USD"), euros("1250.50"), "wrong"),
        ("total", "-1250.50", euros("1250.50"), "wrong"),
        ("weight", "1,5 t", {"magnitude": "1500", "unit": "kilogram"}, "right"),
        ("weight", 1.5, {"magnitude": "1500", "unit": "kilogram"}, "wrong"),
        ("insured", False, False, "right"),
        ("insured", "oui", False, "wrong"),
        ("status", "Actif", "active", "right"),
        ("name", [], "Acme", "wrong"),
    ],
)
def test_values_are_compared_in_canonical_form(outcome, field, label, value, expected):
    assert outcome(field, label, found(field, value)) == expected


@pytest.mark.parametrize(("status", "expected"), [("not_stated", "right"), ("failed", "abstained")])
def test_only_not_stated_answers_a_label_of_nothing(outcome, status, expected):
    assert outcome("name", [], Finding("name", status)) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [("BA", "right"), ("A", "abstained"), ("ABC", "wrong"), ("AA", "wrong")],
)
def test_a_list_is_right_when_whole_and_wrong_with_any_stranger(outcome, given, expected):
    findings = [found("owners", name, row) for row, name in enumerate(given, 1)]
    assert outcome("owners", ["A", "B"], *findings) == expected


@pytest.mark.parametrize(("amounts", "expected"), [("12", "right"), ("21", "wrong")])
def test_a_tables_cells_must_be_in_their_own_rows(outcome, amounts, expected):
    label = [{"item": "Oak", "amount": 1}, {"item": "Ash", "amount": 2}]
    findings = [found("lines.item", "Oak", 1), found("lines.item", "Ash", 2)]
    findings += [found("lines.amount", amount, row) for row, amount in enumerate(amounts, 1)]
    assert outcome("lines", label, *findings) == expected
