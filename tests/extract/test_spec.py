import pickle
import re
import subprocess
import sys

import pytest

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.spec import Check, Choice, Spec, Verdict
from sourcemark.extract.spec.load import built_in_specs, load_spec

EVERYTHING = """
name = "all"
policy = "policy.md"

[fields.year]
type = "date"

[fields.revenue]
type = "money"
description = "Annual revenue"
labels = ["revenue", "chiffre d'affaires"]
rivals = "forecast"
scope = "case"
prefer = "latest"
period = "year"
sum_of = ["lines.amount"]

[fields.weight]
type = "quantity"
unit = "kg"

[fields.status]
type = "choice"
choices = { active = ["A", "actif"], closed = ["C", "clôturé"] }

[fields.owner]
type = "text"
many = true

[fields.signed]
type = "boolean"

[fields.lines]
type = "table"

[fields.lines.columns.amount]
type = "money"

[fields.lines.columns.count]
type = "number"

[[checks]]
id = "positive"
message = "Revenue must be positive"
expression = "revenue > 0"

[verdict]
question = "May we take this client on?"
"""
TEXT = '[fields.a]\ntype = "text"\n'


@pytest.fixture
def load(tmp_path):
    def load(toml, policy="Be exact.\nAlways.\n", encode=str.encode):
        (tmp_path / "policy.md").write_bytes(encode(policy))
        (tmp_path / "mine.toml").write_bytes(encode(toml))
        return load_spec(tmp_path / "mine.toml")

    return load


def test_a_spec_holds_what_its_file_says(load):
    spec = load(EVERYTHING)
    assert (spec.name, spec.policy) == ("all", "Be exact.\nAlways.")
    revenue = spec.leaves["revenue"]
    assert (revenue.rivals, revenue.period) == (("forecast",), "year")
    assert revenue.sum_of == (("lines.amount",),)
    assert spec.leaves["weight"].unit == "kilogram"
    assert spec.leaves["status"].choices[1] == Choice("closed", ("C", "clôturé"))
    assert spec.leaves["lines.count"].type == "number"
    assert spec.checks == (Check("positive", "Revenue must be positive", "revenue > 0"),)
    assert spec.verdict == Verdict("May we take this client on?", ("pass", "fail", "refer"))


def test_a_spec_survives_the_ledger_and_a_worker(load):
    spec = load(EVERYTHING)
    assert Spec.from_json(spec.to_json()) == spec == pickle.loads(pickle.dumps(spec))


def test_a_spec_saved_on_windows_is_the_same_spec(load):
    windows = load(EVERYTHING, encode=lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert windows.version == load(EVERYTHING).version


@pytest.mark.parametrize(
    ("usual", "other"),
    [(".columns.", ".fields."), ("expression", "sql"), ("expression", "expr"), ("money", "Money")],
)
def test_other_spellings_mean_the_same(load, usual, other):
    assert load(EVERYTHING.replace(usual, other)) == load(EVERYTHING)


@pytest.mark.parametrize(
    ("old", "new", "changes_findings"),
    [
        ("revenue > 0", "revenue > 1", False),
        ("latest", "earliest", False),
        ('scope = "case"', "", False),
        ("take this", "keep this", False),
        ("forecast", "budget", True),
        ("Annual", "Yearly", True),
        ('"kg"', '"g"', True),
    ],
)
def test_versions_follow_what_changed(load, old, new, changes_findings):
    before, after = load(EVERYTHING), load(EVERYTHING.replace(old, new))
    assert before.version != after.version
    assert (before.fields_version != after.fields_version) == changes_findings


def test_a_new_policy_is_a_new_version(load):
    assert load(EVERYTHING).fields_version != load(EVERYTHING, "Be quick.").fields_version


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("", "has no fields"),
        ("[fields.a", "not valid TOML"),
        ('[field.a]\ntype = "text"', 'unknown key "field"; did you mean "fields"?'),
        ('[fields]\na = "text"', 'field "a" must be a table'),
        ("[fields.a]", 'field "a" has no type'),
        ('[fields.dob]\ntype = "datetime"', 'field "dob" has type "datetime"; did you mean "date"'),
        (TEXT + 'lables = ["x"]', 'field "a" has an unknown key "lables"; did you mean "labels"?'),
        (TEXT + "labels = [1]", 'list of texts, none empty, for "labels"'),
        (TEXT + 'labels = ["x"]\nrivals = ["X"]', "both its labels and its rivals"),
        (TEXT + "description = 3", 'text in quotes for "description"'),
        (TEXT + 'many = "yes"', "true or false"),
        (TEXT + 'prefer = "newest"', "from latest, earliest"),
        (TEXT + 'scope = "client"', "from document, case"),
        (TEXT + 'unit = "kg"', '"unit" is only for quantity'),
        (TEXT + 'period = "a"', 'has period "a", which is not another field'),
        (TEXT + '[fields.A]\ntype = "text"', 'the field "A" twice'),
        ('[fields.case]\ntype = "text"', 'field "case" has the name of a column in exports'),
        ('[fields."a.b"]\ntype = "text"', "needs another name"),
        ('[fields.a]\ntype = "quantity"\nunit = "blorp"', 'unknown unit "blorp"'),
        ('[fields.a]\ntype = "choice"', "has no choices"),
        ('[fields.a]\ntype = "choice"\nchoices = {x = ["A"], y = ["a"]}', 'spelling "a" twice'),
        ('[fields.a]\ntype = "table"', "has no columns"),
        ('[fields.a]\ntype = "table"\ncolumns.b.type = "table"', 'field "a.b" has type "table"'),
        (TEXT + '[fields.b]\ntype = "money"\nsum_of = ["a"]', "not another money field"),
        ('policy = "gone.md"\n' + TEXT, 'the policy "gone.md" cannot be read'),
        (TEXT + '[checks]\nid = "x"', "[[checks]]"),
        (TEXT + '[[checks]]\nid = "x"\nmessage = "m"', 'check "x" has no expression'),
        (TEXT + '[[checks]]\nid = "x"\nmessage = "m"\nsql = "a"\nexpr = "a"', "keep one"),
        (TEXT + '[[checks]]\nid = "x"\nmessage = "m"\nsql = "a"\n' * 2, 'the check "x" twice'),
        (TEXT + '[verdict]\nchoices = ["yes"]', "at least two choices"),
    ],
)
def test_a_fault_is_named_with_its_file(load, toml, message):
    with pytest.raises(ConfigError, match=rf"mine\.toml: .*{re.escape(message)}"):
        load(toml)


def test_another_encoding_is_refused_with_the_remedy(load):
    with pytest.raises(ConfigError, match="save it as UTF-8"):
        load(EVERYTHING, encode=lambda text: text.encode("utf-16"))


def test_a_wrong_name_or_a_folder_is_refused(tmp_path):
    with pytest.raises(ConfigError, match='did you mean "invoice"'):
        load_spec("invoices")
    with pytest.raises(ConfigError, match="cannot be read"):
        load_spec(tmp_path)


def test_the_built_in_specs_have_the_promised_fields_and_ask_for_no_verdict():
    promised = {
        "invoice": {"invoice_number", "issue_date", "total", "seller"},
        "receipt": {"issue_date", "total", "seller"},
        "contract": {"agreement_date", "effective_date", "expiration_date", "governing_law"},
        "kyc": {"revenue"},
    }
    assert promised.keys() <= built_in_specs().keys()
    for name, fields in promised.items():
        assert fields <= load_spec(name).leaves.keys()
        assert load_spec(name).verdict is None


def test_a_worker_does_not_import_pydantic():
    script = (
        "import sys, sourcemark.pipeline.stages.extract.worker; sys.exit('pydantic' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
