"""Cancel, Retry, a kill and a stop: what starts again, and what does not.

The last test stops the shared server, so this file is named to come last.
"""

import sqlite3
from contextlib import closing

import pytest

from support.desk import bill
from support.served import alive, exported, fill, sendings, until

pytestmark = pytest.mark.xdist_group("prefect")

# What another flow run does as it begins, and what `serve` does as it starts.
ANOTHER_BEGINS = """
from prefect import get_client
from sourcemark.flows import recovery
recovery.end_dead(get_client(sync_client=True))
"""
SERVE_STARTS = """
from pathlib import Path
from prefect import get_client
from sourcemark.flows.server.runner import catch_up
from sourcemark.pipeline.settings import load_settings
folder = Path({!r})
print(catch_up(get_client(sync_client=True), {!r}, folder, load_settings(folder), scheduled=True))
"""


def test_retry_shows_running_and_then_its_true_end(served, attached):
    run = served.trigger("manual", paths=[served.inbox.name], spec="spec.toml")
    assert 'change the field "paths": Files or folders' in served.ending(run)["message"]
    served.post(f"/flow_runs/{run}/set_state", state={"type": "PENDING"}, force=True)
    assert attached("-c", ANOTHER_BEGINS).wait() == 0

    fill(served, 51)
    served.press(run, "Retry")

    assert served.ending(run)["name"] == "Completed"
    assert served.history(run)[-2] == "Running" and "Crashed" not in served.history(run)


def test_a_cancelled_night_is_not_made_up(served, attached):
    fill(served, 61)
    served.model.hold()
    night = served.trigger("nightly")
    until(lambda: sendings(served, 61))

    served.press(night, "Cancel")

    assert served.ending(night)["name"] == "Cancelled"
    script = SERVE_STARTS.format(str(served.desk.workspace), served.said["deployments"]["nightly"])
    assert attached("-c", script).communicate()[0] == "False\n"


def manual(served, number):
    """Start a manual run, and give it once its request is with the model."""
    path = served.desk.write(f"by-hand-{number}/bill.txt", bill(number))
    run = served.trigger("manual", paths=[str(path)], spec="spec.toml", engine="batch")
    until(lambda: sendings(served, number))
    return run


def miss(served, runs):
    """With the server down, make these runs the schedule's own, and long overdue."""
    overdue = "'2020-01-01 02:00:00.000000'"
    with closing(sqlite3.connect(served.desk.workspace / "prefect/prefect.db")) as db, db:
        db.executemany(
            f"UPDATE flow_run SET auto_scheduled = 1, expected_start_time = {overdue}, "
            f"next_scheduled_start_time = {overdue} WHERE id = ?",
            [(run,) for run in runs],
        )


def test_after_a_kill_the_next_start_carries_on_once_and_a_stop_leaves_nothing(served):
    fill(served, 31, 32)
    served.model.hold()
    killed = served.trigger("nightly")
    until(lambda: sendings(served, 31))
    until(lambda: "Extract" in [task["name"] for task in served.tasks(killed)])
    by_hand = manual(served, 34)
    family = served.process.children(recursive=True)
    missed = [served.trigger("nightly", at="2099-01-01T02:00:00Z") for _ in range(3)]

    served.process.kill()
    served.process.wait()
    until(lambda: not any(map(alive, family)))
    miss(served, missed)
    served.model.release()
    served.start()

    assert served.said["catching_up"]
    assert served.flow_run(killed)["state_name"] == "Crashed"
    assert served.tasks(killed)[-1]["state_name"] == "Crashed"
    assert [served.flow_run(run)["state_name"] for run in missed] == ["Skipped"] * 3
    [again] = served.named("catch-up")
    assert served.ending(again["id"])["name"] == "Completed"
    assert len(sendings(served, 31)) == len(sendings(served, 32)) == 1
    assert list(exported(served).values()) == ["INV-0031", "INV-0032"]
    old = served.flow_run(by_hand)
    assert (old["state_name"], old["tags"], served.said["resumed"]) == ("Crashed", [], 1)
    [resumed] = served.named(f"{old['name']}-resumed")
    assert served.ending(resumed["id"])["name"] == "Completed"
    assert len(sendings(served, 34)) == 1

    fill(served, 33)
    served.model.hold()
    stopped = served.trigger("nightly")
    until(lambda: sendings(served, 33))
    family = served.process.children(recursive=True)
    assert served.stop() == 0
    until(lambda: not any(map(alive, family)), seconds=30)
    with closing(sqlite3.connect(served.desk.workspace / "prefect/prefect.db")) as db:
        tags = db.execute("SELECT tags FROM flow_run WHERE id = ?", [stopped]).fetchall()
        states = db.execute("SELECT type FROM flow_run_state WHERE flow_run_id = ?", [stopped])
        assert tags == [('["interrupted"]',)]
        assert ("CANCELLING",) not in states.fetchall()  # or it would pass for a person's doing
