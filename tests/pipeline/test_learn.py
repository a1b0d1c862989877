"""Learning from examples, and what becomes of a model."""

import json
import random
import subprocess
import sys
from decimal import Decimal
from functools import cache

import pytest

from sourcemark.domain.documents import Page
from sourcemark.domain.spec import Choice, DocumentKind, Field, Spec
from sourcemark.domain.values import Date, Number, Quantity
from sourcemark.extract.content import Content
from sourcemark.extract.engines.learned import answer
from sourcemark.extract.engines.learned.candidates import Search
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import runs
from sourcemark.pipeline.evaluation.scores import score
from sourcemark.pipeline.learn.examples import Example
from sourcemark.pipeline.learn.train import marks_of, train
from sourcemark.pipeline.operations.custody import forget
from sourcemark.pipeline.operations.decide import DecisionInput, decide_finding
from sourcemark.pipeline.settings import load_settings
from sourcemark.pipeline.stages.export import publish
from sourcemark.pipeline.stages.read import files
from support.forging import faults, holding, sql

NAMES = ["Alder Mill", "Birch Yard", "Cedar Works", "Dove Farm", "Elm Forge", "Fern Dairy"]
GOODS = ["Rope", "Tar", "Oak planks", "Nails", "Canvas", "Brass pins"]
# No field's name is among the documents' words, so the rules find none of them.
FIELDS = (
    Field("party", "text"),
    Field("when", "date"),
    Field("mass", "quantity", unit="kilogram"),
    Field("units", "number"),
    Field("route", "choice", choices=(Choice("sea"), Choice("road"))),
    Field("risky", "boolean"),
    Field("tags", "text", many=True),
    Field("rows", "table", columns=(Field("what", "text"), Field("count", "number"))),
    Field("reference", "text"),
)
SPEC = Spec("dockets", FIELDS)


def docket(seed, without="\0"):
    dice = random.Random(seed)
    party, other = dice.sample(NAMES, 2)
    day, tonnes, crates = dice.randint(10, 28), dice.randint(2, 9), dice.randint(30, 90)
    sea, risky = seed % 2, seed % 3 == 0
    tags = [f"S-{dice.randint(1000, 9999)}" for _ in range(dice.randint(1, 3))]
    rows = [(name, dice.randint(100, 900)) for name in dice.sample(GOODS, dice.randint(2, 4))]
    head = [
        f"Haulier: {other}",
        f"Consigned to: {party} ({seed + 100})",
        f"Printed: 2026-01-{day}",
        f"Landed: 2026-02-{day}",
        f"Gross: {tonnes} t\tTare: {crates + 100} kg",
        f"Crates: {crates}",
        "Carried aboard ship" if sea else "Carried on a lorry",
        "Keep away from flames" if risky else "No special handling",
        f"Seals: {', '.join(tags)}",
        f"Reference: R-{seed}",
    ]
    dice.shuffle(head)
    lines = [*head, "Article\tBay\tPcs", *(f"{a}\t{dice.randint(1, 9)}\t{b}" for a, b in rows)]
    single = {"party": party, "when": Date(f"2026-02-{day}"), "units": Number(Decimal(crates))}
    single |= {"mass": Quantity(Decimal(tonnes * 1000), "kilogram"), "risky": risky}
    labels = {name: [{name: value}] for name, value in single.items()}
    labels["route"] = [{"route": "sea" if sea else "road"}]
    labels["tags"] = [{"tags": tag} for tag in tags]
    labels["rows"] = [{"rows.what": a, "rows.count": Number(Decimal(b))} for a, b in rows]
    text = "\n".join(line for line in lines if not line.startswith(without))
    return Example(str(seed), Content([Page(1, text)], {}, "en_GB"), labels)


@cache
def trained(count):
    return train(SPEC, [docket(seed) for seed in range(count)], lambda *_: None).model


def found(model, example, spec=SPEC):
    return answer(Search(example.content, spec), model, "m").findings


def test_every_type_of_field_is_learned_from_its_values_alone():
    unseen = [docket(seed) for seed in range(100, 106)]
    marks = [m for each in unseen for m in marks_of(each, SPEC, found(trained(14), each))]
    assert [m.to_json() for m in marks if m.outcome != "right"] == []
    assert len(marks) == 48 and score(marks)["established"]["right"] >= 24


def test_a_field_with_no_examples_falls_to_the_rules():
    last = found(trained(14), docket(100))[-1]
    assert (last.value, last.answered_by, last.probability) == ("R-100", "rules", None)


@pytest.mark.parametrize(
    ("line", "field"),
    [("Consigned", "party"), ("Landed", "when"), ("Crates", "units"), ("Seals", "tags")],
)
def test_it_abstains_where_a_field_is_not_stated(line, field):
    findings = found(trained(14), docket(101, without=line))
    assert [(f.status, f.answered_by) for f in findings if f.field == field] == [
        ("not_stated", "m")
    ]


def test_few_examples_establish_nothing():
    spec = Spec("dockets", FIELDS[:2])
    model = train(spec, [docket(seed) for seed in range(8)], lambda *_: None).model
    assert {each.confidence for each in found(model, docket(100), spec)} == {"inferred"}


def test_kinds_are_learned_and_each_is_asked_its_own_fields():
    kinds = DocumentKind("wet", FIELDS[:1]), DocumentKind("dry", FIELDS[1:2]), DocumentKind("other")
    spec = Spec("dockets", FIELDS[:2], kinds=kinds)

    def example(seed):
        kind, field = (("dry", "when"), ("wet", "party"))[seed % 2]
        labels = {"kind": [{"kind": kind}], field: docket(seed).labels[field]}
        return Example(str(seed), docket(seed).content, labels)

    model = train(spec, list(map(example, range(12))), lambda *_: None).model
    for each in map(example, (100, 101)):
        given = {f.field: [{f.field: f.value}] for f in found(model, each, spec)}
        assert given == each.labels


LEARN = ("learn", "inbox/truth.jsonl", "--spec", "spec.toml", "--workers", 1)
RUN = ("run", "inbox", "--spec", "spec.toml", "--engine", "learned", "--workers", 1)


def notes(desk, cases=("acme", "zenobia")):
    rows = []
    for n in range(8):
        case = cases[n % len(cases)]
        word = "Quagga docket" if case == "zenobia" else "Docket"
        text = f"Invoice number: X-{n}\n{word}: D-{n}7\nTotal: EUR 9{n}.00\nOwed: EUR 1{n}.50\n"
        desk.write(f"inbox/{case}/{n}.txt", text)
        rows.append({"file": f"{case}/{n}.txt", "fields": {"invoice_number": f"D-{n}7"}})
    rows[0]["fields"]["invoice_number"] = "Z-0"
    desk.write("inbox/truth.jsonl", "\n".join(map(json.dumps, rows)))


def numbers(desk):
    own = (each for each in desk.findings() if each["field"] == "invoice_number")
    return {each["document"]: each for each in own}


def test_a_model_is_evidence_and_goes_with_a_case_that_it_learned_from(desk, database, monkeypatch):
    notes(desk)
    refused = desk.cli(*RUN)
    assert refused.exit_code == 2 and "sourcemark learn" in refused.stderr
    learned = desk.json(*LEARN)
    assert (learned["overall"]["before"], learned["overall"]["right"]) == (0, 7)
    assert learned["not_found"] == [
        {"file": "acme/0.txt", "field": "invoice_number", "label": "Z-0"}
    ]
    assert learned["without_examples"] == ["total"]
    assert desk.json(*LEARN)["model"] == learned["model"]

    (desk.inbox / "truth.jsonl").rename("truth.jsonl")
    monkeypatch.setattr(files, "read_file", None)  # nothing is read again
    assert desk.cli(*RUN).exit_code == 0
    finding = numbers(desk)["acme/2.txt"]
    assert (finding["value"], finding["answered_by"]) == ("D-27", learned["model"])
    story = desk.json("explain", finding["id"])
    assert story["verified"] and len(story["model"]["examples"]) == 8
    assert "in caption: docket" in [each["feature"] for each in story["model"]["features"]]
    assert "in caption: docket" in desk.cli("explain", finding["id"]).stdout
    assert (story["model"]["probability"],) in sql(desk, "SELECT probability FROM probabilities")
    assert desk.cli("audit", "--out", "bundle", "--case", "acme").exit_code == 0
    assert desk.json("verify", "bundle")["verified"]
    [(body,)] = sql(desk, "SELECT body FROM models")
    assert "quagga" in body
    sql(desk, "UPDATE models SET body = body || ' '")
    assert "models" in faults(desk)
    sql(desk, "UPDATE models SET body = trim(body)")

    assert desk.json("forget", "zenobia", "--yes")["models"] == [learned["model"]]
    assert not holding(desk, "quagga")
    assert desk.json("verify")["verified"] and desk.json("explain", finding["id"])["verified"]
    assert desk.cli(*RUN).exit_code == 2
    (desk.folder / "truth.jsonl").rename(desk.inbox / "truth.jsonl")
    assert desk.json(*LEARN)["examples"] == 4 and not holding(desk, "quagga")


def test_a_truth_file_beside_the_inbox_keeps_its_cases_so_that_they_can_be_erased(desk):
    notes(desk)
    desk.write(
        "truth.jsonl", (desk.inbox / "truth.jsonl").read_text().replace('e": "', 'e": "inbox/')
    )
    learn = ("learn", "truth.jsonl", *LEARN[2:])
    model = desk.json(*learn)["model"]
    desk.settings("[storage]\nretention_days = 30")
    assert desk.json("forget", "zenobia", "--yes")["models"] == [model]
    assert desk.json(*learn)["examples"] == 4 and not holding(desk, "quagga")

    warnings = []
    with Ledger(desk.workspace) as ledger, pytest.MonkeyPatch.context() as patch:
        patch.setattr(forget, "expired", lambda *_: ["acme"])
        forget.apply_retention(ledger, load_settings(desk.workspace), warnings.append)
    assert "sourcemark learn" in warnings[0]


def test_a_worse_model_is_not_used_and_a_changed_field_is_not_answered(desk):
    notes(desk)
    truth, spec = desk.inbox / "truth.jsonl", desk.folder / "spec.toml"
    first = desk.json(*LEARN)["model"]
    truth.write_text("\n".join(truth.read_text().splitlines()[:3]))
    second = desk.json(*LEARN)
    assert (second["in_use"], second["replaces"]) == (False, first)
    assert desk.json(*LEARN, "--use", "always")["in_use"]
    spec.write_text(spec.read_text().replace("The invoice's number", "The order's number"))
    refused = desk.cli(*RUN)
    assert refused.exit_code == 2 and "has changed since" in refused.stderr


def test_decisions_are_examples_and_a_rejected_value_is_not_given_again(desk):
    notes(desk, ["acme"])
    (desk.inbox / "truth.jsonl").unlink()
    desk.run()
    assert "at least 3 examples" in desk.cli(LEARN[0], *LEARN[2:]).stderr
    with Ledger(desk.workspace) as ledger:
        with ledger.reading() as db:
            run = runs.find(db)
        for each in desk.findings()[:12]:
            chosen = dict(action="select", words=f"D-{each['document'][5]}7")
            given = dict(action="reject") if each["field"] == "total" else chosen
            decide_finding(ledger, run, each["id"], DecisionInput(by="A", reason="r", **given))
    assert desk.json(LEARN[0], *LEARN[2:])["examples"] == 6
    desk.cli(*RUN)
    number, total = desk.findings()[-2:]
    assert number["value"] == "D-77" and total["value"] != {"amount": "97.00", "currency": "EUR"}

    desk.settings('[nightly]\npaths = ["inbox"]\nspec = "spec.toml"\nengine = "learned"')
    with Ledger(desk.workspace) as ledger:
        publish(ledger, load_settings(desk.workspace).nightly, desk.json("status")["run"])
    assert list(desk.workspace.glob("exports/**/latest*"))


def test_answering_imports_no_library_for_training():
    code = "import sys, sourcemark.extract.engines.learned; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "scipy", "sqlalchemy"}.intersection(imported)
