"""A date field with `range` takes that end, whichever part of the range was pointed at."""

import json
from dataclasses import replace

import pytest

from sourcemark.domain.documents import Page
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.findings import Answer, Pointer
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import to_json
from sourcemark.extract.content import Content
from sourcemark.extract.engines.model.prompt import system_prompt
from sourcemark.extract.proof.prove import prove, reread
from sourcemark.extract.spec.load import built_in_specs, load_spec
from support.pointing import stated

SPEC = Spec("stay", (Field("start", "date", range="start"), Field("end", "date", range="end")))
MARCH = ["2026-03-01", "2026-03-15"]


def ends(text, words, locale="en_GB"):
    content = Content([Page(1, text)], {}, locale)
    pointers = {name: [Pointer(1, text, words)] for name in SPEC.leaves}
    findings = prove(content, SPEC, [Answer(pointers, {}, "a model")])
    assert [reread(content, SPEC, one).value for one in findings] == [f.value for f in findings]
    return [to_json(one.value) for one in findings]


@pytest.mark.parametrize(
    ("locale", "before", "first", "joint", "last"),
    [
        ("en_US", "", "03/01/26", " - ", "03/15/26"),
        ("en_US", "", "3/1", "-", "3/15/26"),
        ("en_US", "", "March 1", "-", "15, 2026"),
        ("en_US", "", "March 1", " through ", "March 15, 2026"),
        ("en_GB", "", "1", "–", "15 March 2026"),
        ("en_GB", "from Sunday ", "1st March", " to Sunday ", "15th March 2026"),
        ("en_GB", "between ", "1 March 2026", " and ", "15 March 2026"),
        ("en_GB", "", "2026-03-01", "/", "2026-03-15"),
        ("fr_FR", "du ", "1er", " au ", "15 mars 2026"),
        ("fr_FR", "entre le ", "1er mars", " et le ", "15 mars 2026"),
        ("de_DE", "vom ", "1.", " bis zum ", "15. März 2026"),
        ("de_DE", "", "01.03.", "-", "15.03.2026"),
        ("es_ES", "del ", "1", " al ", "15 de marzo de 2026"),
        ("it_IT", "dal ", "1°", " al ", "15 marzo 2026"),
        ("nl_NL", "van ", "1", " t/m ", "15 maart 2026"),
        ("pt_PT", "de ", "1 de março", " a ", "15 de março de 2026"),
    ],
)
def test_each_field_takes_its_end(locale, before, first, joint, last):
    text = f"Stay: {before}{first}{joint}{last}."
    for words in (before + first + joint + last, first, last):
        assert ends(text, words, locale) == MARCH


def test_a_range_may_cross_the_new_year():
    assert ends("28 Dec - 3 Jan 2026", "28 Dec - 3 Jan 2026") == ["2025-12-28", "2026-01-03"]


@pytest.mark.parametrize("joint", [", paid ", "\n- ", " and "])
def test_a_date_outside_a_range_is_itself(joint):
    assert ends(f"1 March 2026{joint}15 March 2026", "15 March 2026") == [MARCH[1]] * 2


@pytest.mark.parametrize(
    ("written", "first", "last"),
    [
        ("Q1 - Q3 2026", "2026-Q1", "2026-Q3"),
        ("H2 to H1 2026", "2025-H2", "2026-H1"),
        ("2024 to 2026", "2024", "2026"),
        ("2024-2026", "2024", "2026"),
        ("Q1 - Q3 FY25", None, "FY2025-Q3"),
        ("from 1 March 2026", MARCH[0], None),
        ("1 March 2026 until further notice", MARCH[0], None),
    ],
)
def test_the_rules_never_give_one_end_for_the_other(written, first, last):
    fields = tuple(replace(field, labels=("rental period",)) for field in SPEC.fields)
    found = stated(f"Rental period: {written}", Spec("stay", fields))
    assert (found.get("start"), found.get("end")) == (first, last)


def test_a_fiscal_year_after_a_dash_ends_no_range():
    assert ends("Budget - FY2025", "FY2025") == ["FY2025"] * 2


def test_dates_in_the_wrong_order_are_no_range():
    text = "15 March 2026 to 1 March 2026"
    assert ends(text, text) == [None, None]


def test_a_model_is_told_which_end():
    assert "takes its end" in system_prompt(SPEC)


def test_only_a_date_has_a_range(tmp_path):
    (tmp_path / "a.toml").write_text('[fields.a]\ntype = "money"\nrange = "end"')
    with pytest.raises(ConfigError, match='"range" is only for date'):
        load_spec(tmp_path / "a.toml")


def test_range_and_kind_are_stored_only_when_set(tmp_path):
    original, copy = load_spec("invoice"), tmp_path / "copy.toml"
    copy.write_text(built_in_specs()["invoice"].read_text().replace('"invoice"', '"bills"', 1))
    renamed = load_spec(copy)
    assert (renamed.name, renamed.kind) == ("bills", "invoice")
    assert renamed.fields_version == original.fields_version
    stored = json.loads(original.to_json())
    assert "kind" not in stored
    assert "range" not in stored["fields"][0]
    assert [Spec.from_json(spec.to_json()) for spec in (renamed, SPEC)] == [renamed, SPEC]
