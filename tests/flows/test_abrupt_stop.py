"""A kill of `serve`, and what the next start carries on.

This file is named to come first, so that what it kills is the `serve` in a new interpreter.
"""

import pytest

from support.desk import bill
from support.served import alive, exported, fill, sendings, until

pytestmark = pytest.mark.xdist_group("prefect")


def manual(served, number):
    """Start a manual run, and give it once its request is with the model."""
    path = served.desk.write(f"by-hand-{number}/bill.txt", bill(number))
    run = served.trigger("manual", paths=[str(path)], spec="spec.toml", engine="batch")
    until(lambda: sendings(served, number))
    return run


def miss(served, runs):
    """With the server down, make these runs the schedule's own, and long overdue."""
    overdue = "'2020-01-01 02:00:00.000000'"
    for run in runs:
        served.sql(
            f"UPDATE flow_run SET auto_scheduled = 1, expected_start_time = {overdue}, "
            f"next_scheduled_start_time = {overdue} WHERE id = ?",
            run,
        )


def test_after_a_kill_the_next_start_carries_on_once(served):
    fill(served, 31, 32)
    served.model.hold()
    killed = served.trigger("nightly")
    until(lambda: sendings(served, 31))
    until(lambda: "Extract" in served.tasks(killed))
    by_hand = manual(served, 34)
    family = served.family()
    missed = [served.trigger("nightly", at="2099-01-01T02:00:00Z") for _ in range(3)]

    served.process.kill()
    served.process.wait()
    until(lambda: not any(map(alive, family)))
    miss(served, missed)
    served.model.release()
    served.start()

    assert served.said["catching_up"]
    assert served.flow_run(killed)["state_name"] == "Crashed"
    assert served.tasks(killed)["Extract"] == "Crashed"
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
