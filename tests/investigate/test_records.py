"""What outlasts an investigation: its memory, and nothing once its case is erased."""

import pytest

from sourcemark import ConfigError
from sourcemark.audit import investigations
from sourcemark.cases import timeline
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import runs
from support.scripted import AMOUNT, LOAN, claim, reporting, source, use

READ = use("read_pages", document="loan.txt")
REPORT = reporting(f"The principal is {AMOUNT}", "Principal")


def test_memory_holds_dated_conclusions_and_marks_those_whose_document_changed(
    database, newcomer, desk
):
    desk.write("inbox/acme/loan.txt", LOAN)
    desk.write("inbox/acme/letter.txt", "The borrower is Acme Ltd\0")
    desk.run()

    def report(call):
        claims = [
            claim(f"The principal is {AMOUNT}", source(call, "Principal")),
            claim("The borrower is Acme", source(call, "borrower")),
        ]
        return use("report", answer="Yes.", claims=claims)

    newcomer.ask([READ, use("read_pages", document="letter.txt")], report, question="Terms?")
    [fresh] = newcomer.shown(use("memory", words="PRINCIPAL"))
    assert 'concluded="20' in fresh and 'stale="no" from="acme/loan.txt"' in fresh
    assert AMOUNT in fresh and "borrower" not in fresh and "LN-20417" not in fresh

    desk.write("inbox/acme/loan.txt", LOAN.replace("48,", "49,"))
    desk.run()
    outcome = newcomer.ask(use("memory"), reporting(f"It was {AMOUNT}", "principal"))
    shown = newcomer.call("c1")["shown"]
    assert 'stale="yes" from="acme/loan.txt"' in shown
    assert 'stale="no" from="acme/letter.txt"' in shown
    assert outcome["claims"][0]["confidence"] == "to_verify"
    assert desk.cli("verify").exit_code == 0
    with Ledger(desk.workspace) as ledger, ledger.reading() as db:
        listed = investigations.listing(db, "acme")
    assert [each["status"] for each in listed] == ["complete", "partial", "complete"]


def test_a_timeline_gives_each_date_its_place(officer, desk):
    with Ledger(desk.workspace) as ledger, ledger.reading() as db:
        ambiguous, signed, due = timeline.of_case(db, runs.find(db), "acme")
    assert (ambiguous.date, len(ambiguous.candidates)) == (None, 2)
    assert (signed.finding.current.field, signed.date.iso) == ("signed", "2025-03-14")
    place = signed.place
    assert LOAN[place.start : place.end] == place.quote == "Signed on 14 March 2025"
    assert (signed.kind, due.kind, due.date.iso) == ("finding", "mention", "2027-01-31")


def traces(desk):
    files = (path for path in desk.workspace.rglob("*") if path.is_file())
    marks = (b"LN-20417", b"48213.77", b"48,213")  # five bare digits can turn up in a hash
    return [path for path in files if any(mark in path.read_bytes() for mark in marks)]


def test_an_investigation_stops_when_its_case_is_erased_meanwhile(officer, desk):
    def erase(call):
        assert desk.cli("forget", "acme", "--yes").exit_code == 0
        return READ

    with pytest.raises(ConfigError, match="erased"):
        officer.ask(READ, erase, REPORT)
    assert traces(desk) == []
