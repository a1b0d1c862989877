"""Whichever key of a spec is edited, a warm workspace gives what a fresh one gives."""

import dataclasses
import random

import pytest

from sourcemark.domain.chunks import chunks
from sourcemark.domain.messages.subjects import asked_by
from sourcemark.domain.spec import Field, Spec
from sourcemark.extract.engines.model.prompt import system_prompt
from sourcemark.extract.engines.rules import RulesEngine
from sourcemark.extract.spec import load as specs
from sourcemark.pipeline.keys import work_key

SPEC = """\
name = "papers"
policy = "policy.md"
[fields.year]
type = "date"
labels = ["financial year"]
[fields.revenue]
type = "money"
labels = ["revenue"]
scope = "case"
[fields.net]
type = "money"
labels = ["net"]
[fields.weight]
type = "quantity"
unit = "kg"
[fields.status]
type = "choice"
choices = ["active", "closed"]
[fields.lines]
type = "table"
[fields.lines.columns.amount]
type = "money"
"""
PAPER = """\
Accounts
Financial year: 1 January {0} - 31 December {0}
Revenue: EUR {1}.00
Turnover: EUR 7.00
Net: EUR 90.00
Weight: 1200 kg
Status: dormant
Item\tAmount\tPrice
Bolts\tEUR 5.00\tEUR 1.00
"""
# For each key, some words of the spec and what they become.
EDITS = {
    "name": ('name = "papers"', 'name = "receipt"'),
    "kind": ("policy =", 'kind = "contract"\npolicy ='),
    "policy": ("policy.md", "other.md"),
    "fields": ("[fields.net]", '[fields.turnover]\ntype = "money"\n[fields.net]'),
    "checks": (
        "[fields.year]",
        '[[checks]]\nid = "big"\nmessage = "Big"\nexpression = "revenue > 150"\n[fields.year]',
    ),
    "verdict": ("[fields.lines]", '[verdict]\nquestion = "Sound?"\n[fields.lines]'),
    "kinds": ("[fields.status]", '[kinds.accounts]\ndescription = "Accounts"\n[fields.status]'),
    "second_approval": ("policy =", 'second_approval = "net"\npolicy ='),
    "type": ('amount]\ntype = "money"', 'amount]\ntype = "number"'),
    "description": ("[fields.net]", '[fields.net]\ndescription = "Turnover"'),
    "labels": ('["revenue"]', '["revenue", "turnover"]'),
    "rivals": ('["net"]', '["net"]\nrivals = ["net eur"]'),
    "unit": ('"kg"', '"g"'),
    "choices": ('"closed"', '"dormant"'),
    "range": ("[fields.year]", '[fields.year]\nrange = "end"'),
    "many": ("[fields.weight]", "[fields.weight]\nmany = true"),
    "scope": ("[fields.status]", '[fields.status]\nscope = "case"'),
    "prefer": ("[fields.revenue]", '[fields.revenue]\nprefer = "latest"'),
    "period": ("[fields.revenue]", '[fields.revenue]\nperiod = "year"'),
    "sum_of": ("[fields.revenue]", '[fields.revenue]\nsum_of = ["net"]'),
    "columns": ('"table"', '"table"\n[fields.lines.columns.price]\ntype = "money"'),
}
TESTED_APART = {"settled", "negative", "pictures", "unasked", "requires"}
READ_AFTER_THE_PROOF = {"checks", "verdict", "scope", "prefer", "second_approval"}


def edited(desk, text, key):
    desk.write("other.md", "Another policy.")
    desk.write("spec.toml", new := text.replace(*EDITS[key], 1))
    assert new != text
    return new


def test_every_key_has_an_edit():
    stored = {each.name for kind in (Spec, Field) for each in dataclasses.fields(kind)}
    assert stored - TESTED_APART == set(EDITS)


@pytest.mark.parametrize("key", EDITS)
def test_an_edit_proves_again_and_pays_again_only_if_the_model_would_see_it(desk, key):
    before = specs.load_spec(desk.write("spec.toml", SPEC))
    edited(desk, SPEC, key)
    after = specs.load_spec("spec.toml")

    def changes(function):
        return function(before) != function(after)

    assert changes(lambda spec: work_key(RulesEngine(), spec)) == (key not in READ_AFTER_THE_PROOF)
    assert changes(asked_by) == changes(system_prompt)


def test_after_each_edit_in_a_seeded_order_warm_and_fresh_agree(desk):
    for year, revenue in ((2024, 100), (2025, 200)):
        desk.write(f"inbox/acme/{year}.txt", PAPER.format(year, revenue))
        desk.write(f"inbox/acme/{year}.txt.meta.json", f'{{"published": "{year}-12-31"}}')

    def results(workspace):
        summary = desk.run(workspace=workspace)
        totals = {key: summary.get(key) for key in ("findings", "checks", "conflicts")}
        return totals, desk.findings("--workspace", workspace)

    desk.write("spec.toml", text := SPEC)
    results("warm")
    # Each of the others has everything proved again, as the test above shows, so they go in fours.
    alone = [[key] for key in sorted(READ_AFTER_THE_PROOF)]
    steps = [*alone, *chunks(sorted(EDITS.keys() - READ_AFTER_THE_PROOF), 4)]
    for keys in random.Random(1).sample(steps, len(steps)):
        for key in keys:
            text = edited(desk, text, key)
        assert results("warm") == results(keys[0]), keys
