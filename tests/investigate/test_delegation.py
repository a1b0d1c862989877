"""Readers, and carrying on after a kill."""

import json
import threading
from pathlib import Path

import pytest

from sourcemark import ConfigError
from sourcemark.testing import Error
from support.scripted import AMOUNT, claim, in_turn, is_reader, reporting, source, use

LOAN = use("read_pages", document="loan.txt")
PAGES = use("read_pages", document="statements.txt", first=2, last=3)
DELEGATE = use("delegate", task="Find the principal in loan.txt")
REPORT = reporting(f"The principal is {AMOUNT}", "principal is")


def record(call):
    return use("record_fact", **claim(f"The principal is {AMOUNT}", source(call, "Principal")))


def findings(call):
    return use("report", answer="Found.", fact_ids=["F1"], gaps=["Page four is unread"])


def agents(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    assert all((folder / each["state"]).is_file() for each in manifest["agents"])
    return {each["name"]: each["status"] for each in manifest["agents"]}


def test_a_reader_works_in_its_own_window_and_returns_findings_coverage_and_gaps(officer, server):
    reader = [LOAN, Error("overloaded_error"), record, PAGES, findings]
    outcome = officer.ask(DELEGATE, REPORT, reader=reader)
    assert (outcome["status"], outcome["rounds"]) == ("complete", 6)
    assert outcome["claims"][0]["sources"][0]["document"] == "acme/loan.txt"

    first, own, last = server.calls[0], server.calls[1], server.calls[-1]
    assert len(own.params["tools"]) < len(first.params["tools"])
    assert outcome["question"] not in own.text
    assert "Transfer" not in last.text
    assert "Coverage: acme/loan.txt pages 1; acme/statements.txt pages 2-3" in last.text
    assert "Gap: Page four is unread" in last.text


def test_what_a_reader_cannot_mend_goes_up_and_the_coordinator_decides(officer, server):
    reader = [LOAN, record, *[Error("overloaded_error")] * 5, findings]
    outcome = officer.ask(DELEGATE, DELEGATE, REPORT, reader=reader)
    failed = officer.call("c3")
    error = failed["raw"]["error"]
    assert (error["category"], error["attempts"]) == ("transient", 5)
    assert f"The principal is {AMOUNT}" in failed["shown"]
    assert "Alternative: delegate the same task again" in failed["shown"]
    assert outcome["status"] == "complete"
    assert agents(Path(outcome["folder"])) == {"coordinator": "complete", "reader-1": "complete"}
    assert not any("overloaded" in gap for gap in outcome["gaps"])


def test_a_reader_that_hangs_times_out_and_the_report_says_so(officer, server):
    officer.settings("delegate_timeout = 0.2")
    agent = in_turn(DELEGATE, LOAN, reporting(AMOUNT, "Principal"))
    released = threading.Event()

    def respond(call):
        return released.wait() and Error() if is_reader(call) else agent(call)

    server.respond = respond
    outcome = officer.ask()
    released.set()
    assert "its time ran out" in officer.call("c1")["shown"]
    assert any("was not finished" in gap for gap in outcome["gaps"])


@pytest.mark.xdist_group("forked")
def test_after_a_kill_resume_restarts_only_what_was_not_complete(officer, server, desk):
    second = use("delegate", task="Read the statements")
    stopped = []

    def kill(call):
        process.kill()
        process.wait()
        stopped.append(call)
        return Error()

    done = reporting("There are transfers", "Transfer")
    reader = [LOAN, record, findings, PAGES, kill, done]
    server.respond = in_turn([DELEGATE, second], REPORT, reader=reader)
    command = ("investigate", "acme", "--question", "How much?")
    process = desk.start(*command)
    process.communicate()

    [folder] = desk.workspace.glob("cases/*/investigations/*")
    assert agents(folder) == {
        "coordinator": "running",
        "reader-1": "complete",
        "reader-2": "running",
    }
    before = len(server.calls)
    outcome = desk.json(*command, "--resume")
    assert (outcome["status"], outcome["claims"][0]["text"]) == (
        "complete",
        f"The principal is {AMOUNT}",
    )
    again, last = server.calls[before:]
    assert again.params == stopped[0].params and not is_reader(last)
    assert set(agents(folder).values()) == {"complete"}


def test_resume_without_its_state_is_refused(officer):
    outcome = officer.ask(LOAN, max_rounds=1)
    state = Path(outcome["folder"]) / "agents" / "coordinator.json"
    state.write_text("{")
    with pytest.raises(ConfigError, match="is not an agent's state"):
        officer.ask(resume=True)
    state.unlink()
    with pytest.raises(ConfigError, match="is missing"):
        officer.ask(resume=True)
