"""`sourcemark run` and `rerun` with PREFECT_API_URL set, on this machine and on Dask."""

import json
import re
import shutil
from contextlib import ExitStack

import psutil
import pytest

from sourcemark.testing import Error
from support.forking import Forked
from support.postgres import free_port
from support.served import listening, until

pytestmark = pytest.mark.xdist_group("prefect")

RUN = ("run", "inbox", "--spec", "spec.toml", "--workers", 1, "--poll", 0.05)


def outcome(process):
    """What the command printed, but for its run's name, and its exit status."""
    printed = [re.sub(r"\d{8}-\d{6}-\w{4}", "RUN", text) for text in process.communicate()]
    return *printed, process.returncode


def test_a_run_is_a_flow_run_that_prints_and_exits_the_same(served, desk, attached):
    desk.bills(2)
    desk.write("inbox/secret-client/empty.txt", "")
    desk.write("inbox/secret-client/lost.pdf.meta.json", "{}")
    desk.settings("[prefect]\nhide_paths = true")
    plain = outcome(desk.start(*RUN, "--out", "plain.jsonl", workers=False))
    shutil.rmtree(desk.workspace)
    desk.settings("[prefect]\nhide_paths = true")
    findings = (desk.folder / "plain.jsonl").rename("first.jsonl").read_text()

    assert outcome(attached(*RUN, "--out", "plain.jsonl")) == plain
    assert plain[2] == 3
    assert (desk.folder / "plain.jsonl").read_text() == findings
    flow_run = served.latest()
    assert flow_run["state_name"] == "Partial"
    assert flow_run["parameters"]["options"]["paths"] == ["inbox"]
    assert [row["source"] for row in served.artifacts(flow_run["id"])["missing"]] == ["(hidden)"]
    served.event("sourcemark.documents.missing", flow_run["id"])
    assert not served.stores("secret-client")


def test_a_bad_option_is_the_same_error(served, desk, attached):
    desk.bills(1)
    plain = outcome(desk.start(*RUN, "--max-cost", "plenty"))
    assert outcome(attached(*RUN, "--max-cost", "plenty")) == plain
    assert plain[2] == 2
    assert served.latest()["state_name"] == "Failed"


def test_a_paused_run_fails_with_its_reason_and_an_event(served, desk, attached, server):
    desk.bills(1)
    printed, _, status = outcome(attached(*RUN, "--engine", "batch", "--max-cost", 0, "--json"))
    reason, flow_run = json.loads(printed)["reason"], served.latest()
    assert (status, flow_run["state_name"]) == (1, "Failed")
    assert reason in flow_run["state"]["message"]
    assert served.event("sourcemark.run.paused", flow_run["id"])["payload"]["reason"] == reason


def test_a_killed_rerun_is_marked_crashed_by_the_next(served, desk, attached, server):
    desk.bills(1)
    server.respond = lambda call: Error()
    [missing] = desk.run(engine="batch", max_attempts=1).missing
    server.respond = None
    server.hold()
    first = attached("rerun", missing["custom_id"])
    until(lambda: len(server.calls) == 2)
    killed = served.latest()["id"]
    first.kill()
    first.communicate()

    second = attached("rerun", missing["custom_id"], "--json")
    assert served.ending(killed)["name"] == "Crashed"
    server.release()

    printed, _, status = outcome(second)
    assert (json.loads(printed)["status"], status) == ("complete", 0)
    assert served.latest()["state_name"] == "Completed"


def test_a_server_that_does_not_answer_is_named(desk, monkeypatch):
    monkeypatch.setenv("PREFECT_API_URL", f"http://127.0.0.1:{free_port()}/api")
    monkeypatch.setenv("PREFECT_HOME", str(desk.folder / "prefect"))
    _, said, status = outcome(desk.start(*RUN))
    assert "PREFECT_API_URL does not answer" in said
    assert status == 2


@pytest.fixture
def dask(desk, monkeypatch):
    """A scheduler on loopback, named in the settings. Gives its two workers."""
    monkeypatch.setenv("PREFECT_HOME", str(desk.folder / "prefect"))
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with ExitStack() as stack:

        def start(*words):
            words = ["dask", *words, *loopback, "--preload", "sourcemark.flows"]
            script = f"import sys, dask.__main__ as d; sys.argv = {words!r}; d.main()"
            quiet = "import os; os.dup2(os.open(os.devnull, os.O_WRONLY), 2)"  # nobody reads it
            process = stack.enter_context(Forked("-c", f"{quiet}; {script}"))
            stack.callback(lambda: process.poll() is None and process.kill())
            return psutil.Process(process.pid)

        start("scheduler", "--port", str(port))
        until(lambda: listening(port))
        desk.settings(f'[prefect]\ndask_scheduler = "{address}"')
        yield [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]


def test_dask_gives_a_single_processs_findings_though_a_worker_is_killed(
    served, desk, attached, server, dask
):
    desk.bills(12)
    desk.write("inbox/acme/unknown.bin", bytes(range(256)))
    process = attached(*RUN, "--engine", "batch", "--json")
    # A worker starts its reading process for its first chunk, which is then still in flight.
    until(lambda: [worker for worker in dask if worker.children()])[0].kill()

    printed, _, status = outcome(process)

    assert (json.loads(printed)["documents"]["succeeded"], status) == (12, 3)
    assert len(server.calls) == 12
    chunks = [name for name in served.tasks(served.latest()["id"]) if "Chunk" in name]
    assert 2 < len(chunks) < 12
    assert len(list(desk.workspace.glob("originals/*/*"))) == 13
    assert not served.stores("INV-00")
    desk.run(engine="batch", workspace="alone")
    assert comparable(desk.findings()) == comparable(desk.findings("--workspace", "alone"))


def comparable(findings):
    """A `custom_id` is unique to its workspace."""
    return [each | {"custom_id": None} for each in findings]
