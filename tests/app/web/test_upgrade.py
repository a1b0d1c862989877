"""What the first release stored, on today's pages."""

from dataclasses import replace

from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import decisions, flags, runs
from support.desk import SPEC, bill


def test_a_decision_that_names_no_copy_holds_for_them_all(desk, analyst, monkeypatch):
    def as_the_first_release(db, made, add=decisions.add):
        keys = ("run", "finding", "meaning", "anchor", "text_sha256")
        add(db, [replace(each, about={key: each.about[key] for key in keys}) for each in made])

    def totals():
        return [each["status"] for each in desk.findings() if each["field"] == "total"]

    for name in "ab":
        desk.write(f"inbox/acme/{name}.txt", bill(1))
    desk.run()
    one = analyst()
    with monkeypatch.context() as then:
        then.setattr(decisions, "add", as_the_first_release)
        one.decide(one.finding("total"), "reject")
    assert totals() == ["rejected", "rejected"]

    one.decide(one.finding("total", 1), "accept")
    assert totals() == ["rejected", "found"]


def test_a_conflict_that_its_run_did_not_store_can_be_decided(desk, analyst):
    desk.write("spec.toml", SPEC + 'scope = "case"\n')
    desk.bills(2)
    desk.run()
    with Ledger(desk.workspace) as ledger, ledger.writing() as db:
        flags.clear_cases(db, runs.find(db).id, ["acme"])
    one = analyst()
    one.decide(one.open(one.open("/case", case="acme").links("/flags/")[0]), "accept")
    assert desk.json("report", "acme")["conflicts"][0]["decision"]["action"] == "accept"
