"""A batch is created once, whatever becomes of the call that creates it."""

import pytest

from sourcemark.testing import Accepted, Disconnect, Error, Hang, Limits, Unlisted


@pytest.fixture
def listed_at_once(monkeypatch):
    """Or a run would wait two seconds for a lost batch to be listed."""
    monkeypatch.setattr("sourcemark.batches.settings._SHORTEST_LISTING_DELAY", 0)


def sizes(server):
    return [len(batch.calls) for batch in server.batches]


@pytest.mark.parametrize(
    "fault",
    [
        Accepted(Disconnect()),
        Accepted(Error("api_error")),
        Accepted(Error("overloaded_error")),
        Accepted(Hang()),
        [Accepted(Disconnect()), Unlisted(3)],
    ],
    ids=["lost reply", "500", "529", "timeout", "listed late"],
)
def test_a_batch_that_was_accepted_is_found_and_not_sent_again(desk, server, fault):
    desk.bills(3)
    desk.settings("[batches]\ntimeout = 2")
    server.fail("create", fault)
    summary = desk.run(engine="batch")
    assert (summary.status, summary.requests["sent"], sizes(server)) == ("complete", 3, [3])


def test_a_create_that_made_nothing_is_repeated_and_uses_no_attempt(desk, server, listed_at_once):
    desk.bills(3)
    for fault in (Disconnect(), Error("api_error"), Error("rate_limit_error")):
        server.fail("create", fault)
    summary = desk.run(engine="batch", max_attempts=1)
    assert sum(each.route == "create" for each in server.exchanges) == 4
    assert (summary.status, sizes(server)) == ("complete", [3])
    assert summary.requests == {"sent": 3, "reused": 0, "retried": 0}


@pytest.mark.parametrize(
    ("database", "fault"),
    [
        ("sqlite", Disconnect()),
        ("sqlite", Accepted(Disconnect())),
        ("postgresql", Accepted(Disconnect())),
    ],
    indirect=["database"],
)
def test_another_programs_batch_of_the_same_size_is_left_alone(
    desk, server, database, fault, listed_at_once
):
    desk.bills(3)
    desk.settings("[batches]\ndelete_collected = true")
    others = [server.add_batch(3)]
    server.after = lambda each: each.route == "create" and others.append(server.add_batch(3))
    server.fail("create", fault)
    assert desk.run(engine="batch").status == "complete"
    assert sizes(server) == [3]
    assert not any(batch.deleted for batch in others)


def test_while_the_outcome_cannot_be_known_the_run_waits_and_says_so(desk, server):
    desk.bills(3)
    server.hold()
    server.fail("create", Accepted(Disconnect()))
    for _ in range(2):
        summary = desk.run(engine="batch", no_wait=True)
    assert summary.status == "waiting"
    assert "not known whether a batch of 3 requests was created" in summary.reason
    server.release()
    assert (desk.run(engine="batch").status, sizes(server)) == ("complete", [3])


def test_batches_are_split_by_bytes(desk, server):
    desk.bills(7)
    desk.settings("[batches]\nmax_megabytes = 0.015")
    assert desk.run(engine="batch").status == "complete"
    assert 1 < len(server.batches) < 7
    assert max(batch.size for batch in server.batches) <= 15_000


def test_a_batch_that_is_refused_as_too_large_is_halved(desk, server):
    desk.bills(7)
    server.limits = Limits(batch_bytes=15_000)
    summary = desk.run(engine="batch", max_attempts=1)
    assert (summary.status, len(server.calls)) == ("complete", 7)


def test_batches_are_split_by_count_and_keep_within_the_queue_limit(desk, server):
    desk.bills(7)
    desk.settings("[batches]\nqueue_limit = 4\nmax_requests = 3")
    server.hold()
    assert desk.run(engine="batch", no_wait=True).status == "waiting"
    assert sizes(server) == [3, 1]
    server.release()
    assert (desk.run(engine="batch").status, sizes(server)) == ("complete", [3, 1, 3])
