"""What changed between two runs, and why."""

from sourcemark.testing import default_reply
from support import paper
from support.clients import FIELDS, check, file, two_clients
from support.pages import Analyst, served


def changes(desk, *names):
    listed = desk.json("diff", *names)["changes"]
    return [(c["document"], c["field"], c["change"], c["causes"]) for c in listed]


def test_a_rename_a_rewording_or_a_new_check_changes_nothing(desk):
    two_clients(desk)
    desk.run()
    assert desk.cli("diff").exit_code == 2
    (desk.inbox / "calm/report.txt").rename(desk.inbox / "calm/accounts.txt")
    file(desk, "torn/report", "Company: Torn SA\nRevenue: EUR 4,200,000,000.00")
    desk.write("spec.toml", FIELDS + check("revenue > 0"))
    desk.run()
    assert changes(desk) == []
    assert "No value or verdict changed" in desk.cli("diff").stdout


def test_an_edited_added_or_removed_file_is_the_cause(desk, database):
    two_clients(desk)
    first = desk.run().run
    file(desk, "torn/report", "Company: Torn SA\nRevenue: EUR 4.3 billion")
    file(desk, "calm/letter", "Company: Calm Ltd")
    (desk.inbox / "torn/briefing.txt").unlink()
    (desk.inbox / "torn/briefing.txt.meta.json").unlink()
    second = desk.run().run
    assert changes(desk, first, second) == [
        ("calm/letter.txt", "company", "added", ["file"]),
        ("torn/report.txt", "revenue", "changed", ["file"]),
        ("torn/briefing.txt", "company", "removed", ["file"]),
        ("torn/briefing.txt", "revenue", "removed", ["file"]),
    ]
    diff = desk.json("diff")
    edited = [diff["changes"][1][side]["value"]["amount"] for side in ("before", "after")]
    assert (edited, diff["counts"]) == (["4200000000", "4300000000"], {"values": 4, "verdicts": 0})
    assert "4 values changed: 4 by the file" in desk.cli("diff").stdout


def test_the_spec_or_the_locale_is_the_cause(desk):
    two_clients(desk)
    file(desk, "calm/form", "Made: 03/04/2019")
    desk.run()
    desk.write("spec.toml", FIELDS + '[fields.made]\ntype = "date"')
    desk.run()
    assert changes(desk) == [("calm/form.txt", "made", "added", ["spec"])]
    desk.run(locale="en_GB")
    assert changes(desk) == [("calm/form.txt", "made", "changed", ["locale"])]


def test_the_specs_kind_is_a_cause_and_a_policy_that_no_model_reads_is_none(desk):
    two_clients(desk)
    desk.run()
    desk.write("policy.md", "Another policy.")
    desk.write("spec.toml", 'kind = "accounts"\n' + FIELDS.replace('period = "financial_year"', ""))
    file(desk, "torn/report", "Company: Torn SA\nRevenue: EUR 4.3 billion")
    desk.run()
    assert changes(desk) == [("torn/report.txt", "revenue", "changed", ["file", "kind", "period"])]


def test_a_moved_cut_is_the_cause(desk):
    bills = (paper.lines("INVOICE", f"Invoice no: A-{n}", "Total: EUR 5.00") for n in (101, 102))
    desk.write("inbox/acme/scan.pdf", paper.pdf(*bills))
    desk.run()
    with served(desk.workspace) as review:
        analyst = Analyst(review)
        page = analyst.open(f"/documents/{desk.findings()[0]['source_id']}/cuts")
        analyst.decide(page, "select", starts=[])
    desk.run()
    assert {cause for *_, causes in changes(desk) for cause in causes} == {"cut"}


def test_another_model_is_the_cause(desk, server):
    two_clients(desk)
    desk.run(engine="batch")

    def forgetful(call):
        return default_reply(call, financial_year=[])

    server.respond = forgetful
    desk.run(engine="direct", model="claude-haiku-5-5")
    assert changes(desk) == [("calm/report.txt", "financial_year", "changed", ["model"])]
