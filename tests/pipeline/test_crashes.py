"""The command line, killed or run twice at once."""

import json
import signal
import threading
from collections import Counter

import pytest

from support.forking import Forked

pytestmark = pytest.mark.xdist_group("forked")

RUN = ("run", "inbox", "--spec", "spec.toml", "--poll", 0.2, "--workers", 1, "--json")
CALM = []


def essence(findings):
    return [each | {"custom_id": None} for each in findings]


def calm(desk):
    """The findings of a run that nothing disturbs, in a ledger of its own. It is made once."""
    if not CALM:
        with pytest.MonkeyPatch.context() as elsewhere:
            elsewhere.delenv("SOURCEMARK_DATABASE_URL", raising=False)
            desk.run(engine="batch", workspace="calm")
            CALM.extend(essence(desk.findings("--workspace", "calm")))
    return CALM


@pytest.mark.parametrize(
    ("database", "moment", "route"),
    [
        ("sqlite", "before", "create"),
        ("sqlite", "after", "create"),
        ("sqlite", "after", "results"),
        ("postgresql", "before", "create"),
    ],
    indirect=["database"],
)
def test_after_sigkill_the_findings_are_a_calm_runs(desk, server, database, moment, route):
    desk.bills(5)
    desk.settings("[batches]\nmax_requests = 2")
    process = Forked(*RUN, "--engine", "batch", workers=False)
    setattr(server, moment, lambda exchange: exchange.route == route and process.kill())
    assert process.wait() == -signal.SIGKILL

    assert desk.run(engine="batch").status == "complete"
    assert sorted(len(batch.calls) for batch in server.batches) == [1, 2, 2]
    assert essence(desk.findings()) == calm(desk)


def test_direct_loses_only_the_call_in_flight(desk, server):
    desk.bills(5)
    desk.settings("[batches]\nconcurrency = 1")
    process = desk.start(*RUN, "--engine", "direct", workers=False)
    server.after = lambda _: len(server.calls) == 3 and process.kill()
    process.communicate()
    assert (desk.run(engine="direct", max_attempts=1).status, len(server.calls)) == ("complete", 6)


@pytest.mark.parametrize(
    ("database", "second"),
    [("sqlite", "inbox"), ("sqlite", "inbox/acme"), ("postgresql", "inbox/acme")],
    ids=["the same run", "another run", "another run in postgresql"],
    indirect=["database"],
)
def test_two_runs_at_once_never_send_a_request_twice(
    desk, server, database, second, request, monkeypatch
):
    if database == "postgresql":  # an empty one, so that both try to make the tables
        empty = request.getfixturevalue("new_postgres_database")()
        monkeypatch.setenv("SOURCEMARK_DATABASE_URL", empty)
    desk.bills(12)
    desk.settings("[batches]\nmax_requests = 2")
    server.hold()
    processes = [
        Forked(*RUN, "--engine", "batch", workers=False),
        Forked("run", second, *RUN[2:], "--engine", "batch", workers=False),
    ]
    # Held until both processes have been seen at work, so that they truly overlap.
    for process in processes:
        assert "Reading files" in process.stderr.readline()
    threading.Timer(1, server.release).start()
    for process in processes:
        assert json.load(process.stdout)["findings"] == {"found": 24}
        assert process.wait() == 0
    assert Counter(Counter(call.text for call in server.calls).values()) == {1: 12}
