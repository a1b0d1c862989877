"""A batch's life, as the SDK sees it."""

from collections import Counter
from datetime import timedelta

import anthropic
import pytest

from sourcemark.testing import Canceled, Error, Expired, Reply, Server

DAY = 86_400


def test_each_outcome_comes_back_under_its_id_and_only_a_reply_is_billed(
    server, client, create, results
):
    outcomes = {
        "r0": Reply({"a": 1}),
        "r1": Error("overloaded_error"),
        "r2": Expired(),
        "r3": Canceled(),
    }
    server.respond = lambda call: outcomes[call.custom_id]
    batch = create()
    assert (batch.processing_status, batch.results_url) == ("in_progress", None)
    assert batch.expires_at - batch.created_at == timedelta(hours=24)

    got = results(batch)
    assert got["r0"].message.content[-1].text == '{"a":1}'
    assert got["r1"].error.error.type == "overloaded_error"
    assert (got["r2"].type, got["r3"].type) == ("expired", "canceled")
    assert [call.billed for call in server.calls] == [True, False, False, False]
    assert server.calls[0].usage == got["r0"].message.usage.to_dict()
    counts = client.messages.batches.retrieve(batch.id).request_counts.to_dict()
    assert counts == {"processing": 0, "succeeded": 1, "errored": 1, "expired": 1, "canceled": 1}


def test_results_are_shuffled_and_some_start_with_empty_thinking(server, create, results):
    got = results(create(30))
    sent = [call.custom_id for call in server.calls]
    assert list(got) != sent
    assert sorted(got) == sorted(sent)
    assert {result.message.content[0].type for result in got.values()} == {"thinking", "text"}


def test_a_seed_repeats_its_order(sdk, params):
    def order(seed):
        with Server(seed=seed) as server:
            batches = sdk.with_options(base_url=server.url).messages.batches
            batch = batches.create(
                requests=[{"custom_id": f"r{n}", "params": params()} for n in range(10)]
            )
            return [result.custom_id for result in batches.results(batch.id)]

    assert order(1) == order(1) != order(2)


def test_seen_counts_earlier_calls_with_the_same_params(server, client, create, params):
    create(1)
    create(2)
    client.messages.create(**params("Text 0"))
    assert [(call.custom_id, call.text, call.seen) for call in server.calls] == [
        ("r0", "Text 0", 0),
        ("r0", "Text 0", 1),
        ("r1", "Text 1", 0),
        (None, "Text 0", 2),
    ]


def test_a_batch_takes_its_time_and_shows_no_progress(server, client, create):
    server.batch_seconds = 1000
    batch = create()
    server.age(900)
    assert client.messages.batches.retrieve(batch.id).request_counts.processing == 4
    assert [call.outcome for call in server.calls] == [None] * 4
    server.age(100)
    assert client.messages.batches.retrieve(batch.id).request_counts.succeeded == 4


def test_held_batches_end_when_released(server, create):
    server.hold()
    create(), create()
    server.release(server.batches[1])
    assert [batch.status for batch in server.batches] == ["in_progress", "ended"]
    server.release()
    create()
    assert [batch.status for batch in server.batches] == ["ended"] * 3


def test_a_canceled_batch_still_holds_paid_results(server, client, create, results):
    server.hold(finished=0.25)
    batch = create(8)
    assert client.messages.batches.cancel(batch.id).processing_status == "canceling"
    assert Counter(r.type for r in results(batch).values()) == {"succeeded": 2, "canceled": 6}
    assert sum(call.billed for call in server.calls) == 2
    with pytest.raises(anthropic.BadRequestError, match="already ended"):
        client.messages.batches.cancel(batch.id)


def test_a_batch_expires_after_a_day_and_loses_its_results_after_29(
    server, client, create, results
):
    server.hold(finished=0.5)
    batch = create()
    server.age(DAY)
    assert Counter(r.type for r in results(batch).values()) == {"succeeded": 2, "expired": 2}
    server.age(28 * DAY)
    assert client.messages.batches.retrieve(batch.id).archived_at
    with pytest.raises(anthropic.NotFoundError):
        results(batch)


def test_only_an_ended_batch_can_be_deleted(server, client, create):
    server.hold()
    batch = create()
    with pytest.raises(anthropic.BadRequestError, match="not ended"):
        client.messages.batches.delete(batch.id)
    server.release()
    assert client.messages.batches.delete(batch.id).id == batch.id
    assert server.batches[0].deleted
    assert list(client.messages.batches.list()) == []
    with pytest.raises(anthropic.NotFoundError):
        client.messages.batches.retrieve(batch.id)


def test_the_list_is_paged_newest_first_in_both_directions(client, create):
    ids = [create(1).id for _ in range(5)]
    batches = client.messages.batches
    assert [batch.id for batch in batches.list(limit=2)] == ids[::-1]
    assert [batch.id for batch in batches.list(limit=2, before_id=ids[0]).data] == [ids[2], ids[1]]
    assert {batch.id for batch in batches.list(limit=2, before_id=ids[0])} == set(ids[1:])


def test_another_programs_batch_is_visible_but_not_counted(server, client, results):
    other = server.add_batch(3)
    assert [batch.id for batch in client.messages.batches.list()] == [other.id]
    assert sorted(results(other)) == ["other-0", "other-1", "other-2"]
    assert server.batches == server.calls == []


def test_params_can_be_dropped_once_answered(sdk, params):
    with Server(lambda call: Reply(call.text), keep_params=False) as server:
        message = sdk.with_options(base_url=server.url).messages.create(**params("Echo"))
    assert message.content[-1].text == "Echo"
    assert (server.calls[0].params, server.exchanges) == ({}, [])
