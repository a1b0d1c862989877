"""A wrong value in a form is told by its field, with what to do, and never by a flag."""

import pytest

import sourcemark
from sourcemark.domain.errors import ConfigError
from sourcemark.flows import forms, redact
from sourcemark.pipeline.operations.investigate import investigate

NIGHT = {"confirm_removal": {}}
WRONG = [
    ("paths", ["nowhere"]),
    ("paths", []),
    ("paths", [".sourcemark"]),
    ("spec", "invoise"),
    ("spec", "policy.md"),
    ("locale", "klingon"),
    ("case_pattern", "("),
    ("max_cost", -1),
    ("workers", 0),
    ("out", "results.doc"),
    ("engine", "learned"),
    ("drift_sample", 0.5),
]
FORM = {name: {"description": "What it\n takes."} for name in [*dict(WRONG), "custom_id", "case"]}


def told(form, call, *arguments, **options):
    with pytest.raises(ConfigError) as raised:
        call(*arguments, **options)
    message = forms.explain(raised.value, form)
    assert "--" not in message
    return message


@pytest.mark.parametrize(("field", "value"), WRONG)
def test_a_wrong_value_is_told_by_its_field(desk, field, value):
    desk.bills(1)
    given = {"paths": ["inbox"], "spec": "spec.toml", field: value}
    assert told(FORM, sourcemark.run, **given).endswith(f'the field "{field}": What it takes.')


def test_so_it_is_in_the_other_forms(desk):
    desk.bills(1)
    desk.run()
    assert 'the field "custom_id"' in told(FORM, sourcemark.rerun, "nothing")
    assert 'the field "case"' in told(FORM, investigate, "nobody", question="Why?")
    assert '"spec" under [nightly]' in told(NIGHT, desk.run, spec="invoise")
    assert '"case_pattern" under [run]' in told(NIGHT, desk.run, case_pattern="(")


def test_only_flags_are_reworded_and_only_in_a_form():
    assert forms.reword("a higher --max-cost carries on", NIGHT) == 'a higher "max_cost" carries on'
    kept = 'no case "a --spec" in /srv/--spec or --spec.toml; try `sourcemark run --spec kyc`'
    assert forms.reword(kept, FORM) == kept
    assert forms.explain(ConfigError("give --spec"), {}) == "give --spec"


def test_a_lost_folder_names_the_field_that_confirms_its_removal(desk, monkeypatch):
    monkeypatch.setattr(forms, "current", lambda: NIGHT)
    desk.bills(1)
    lost = desk.write("inbox/beta/terms.txt", "Our terms.")
    desk.run()
    lost.unlink()
    [missing] = desk.run().missing
    assert "confirm_removal" in redact.of_missing(missing, hide_paths=False)["reason"]
