"""Tokens, the cache, and replies that run out of room."""

import anthropic
import pytest

from sourcemark.testing import Error, Expired, Limits, Reply


def system(tokens=1000, ttl="1h", letter="p"):
    mark = {"type": "ephemeral", "ttl": ttl}
    return [{"type": "text", "text": letter * int(tokens * 2.5), "cache_control": mark}]


def cached(server):
    """Each call's cache tokens, as (read, written)."""
    usages = [call.usage for call in server.calls if call.billed]
    return [(u["cache_read_input_tokens"], u["cache_creation_input_tokens"]) for u in usages]


def test_a_prefix_is_written_once_and_then_read(server, client, params):
    first = client.messages.create(**params("x" * 25, system=system())).usage
    client.messages.create(**params("Other", system=system()))
    assert (first.input_tokens, first.cache_creation.ephemeral_1h_input_tokens) == (10, 1000)
    assert cached(server) == [(0, 1000), (1000, 0)]


@pytest.mark.parametrize(
    "change",
    [
        {"system": system(letter="q")},
        {"model": "claude-opus-5-5"},
        {"tools": [{"name": "look", "input_schema": {"type": "object"}}]},
        {"output_config": {"format": {"type": "json_schema", "schema": {"type": "string"}}}},
    ],
)
def test_any_change_before_the_mark_misses(client, params, change):
    client.messages.create(**params(system=system()))
    usage = client.messages.create(**params(system=system()) | change).usage
    assert usage.cache_read_input_tokens == 0
    assert usage.cache_creation_input_tokens >= 1000


def test_a_short_prefix_is_silently_not_cached(server, client, params):
    client.messages.create(**params(system=system(510)))
    client.messages.create(**params(system=system(512)))
    client.messages.create(**params(system=system(4000), model="claude-haiku-4-5"))
    assert cached(server) == [(0, 0), (0, 512), (0, 0)]


def test_an_entry_lasts_its_ttl_from_the_last_use(server, client, params):
    for seconds in (0, 250, 250, 301):
        server.age(seconds)
        client.messages.create(**params(system=system(ttl="5m")))
    assert cached(server) == [(0, 1000), (1000, 0), (1000, 0), (0, 1000)]


def test_only_an_ended_batch_warms_the_batches_cache(server, client, create, params):
    client.messages.create(**params(system=system()))
    server.hold()
    create(2, system=system())
    create(1, system=system())
    server.release()
    create(2, system=system())
    assert cached(server) == [(0, 1000)] * 4 + [(1000, 0)] * 2


def test_a_failed_request_warms_nothing(server, create):
    server.respond = lambda call: None if call.seen else Error()
    create(1, system=system())
    create(1, system=system())
    assert cached(server) == [(0, 1000)]


def test_a_mark_that_moves_down_a_conversation_reads_the_turns_before(server, client, params):
    messages = [{"role": "user", "content": "a" * 2500}]
    for _ in range(3):
        client.messages.create(**params(messages=messages, cache_control={"type": "ephemeral"}))
        messages += [{"role": role, "content": "b" * 125} for role in ("assistant", "user")]
    assert cached(server) == [(0, 1000), (1000, 100), (1100, 100)]


def test_tokens_can_be_counted_for_nothing(server, client):
    messages = [{"role": "user", "content": "é" * 250}]
    assert client.messages.count_tokens(model="any", messages=messages).input_tokens == 100
    assert server.calls == []


@pytest.mark.parametrize(
    ("max_tokens", "thinking", "context", "stop_reason", "characters", "tokens"),
    [
        (40, 0, 1000, "end_turn", 100, 40),
        (10, 0, 1000, "max_tokens", 25, 10),
        (40, 30, 1000, "max_tokens", 25, 40),
        (40, 50, 1000, "max_tokens", 0, 40),
        (40, 0, 12, "model_context_window_exceeded", 25, 10),
    ],
)
def test_a_reply_is_cut_where_its_room_ends(
    server, client, params, max_tokens, thinking, context, stop_reason, characters, tokens
):
    server.limits = Limits(context_tokens=context)
    server.respond = lambda call: Reply("x" * 100, thinking_tokens=thinking)
    message = client.messages.create(**params(max_tokens=max_tokens))
    text = "".join(block.text for block in message.content if block.type == "text")
    assert (message.stop_reason, message.usage.output_tokens) == (stop_reason, tokens)
    assert text == server.calls[0].outcome.text == "x" * characters


def test_a_stream_carries_the_same_message(server, client, params):
    blocks = [{"type": "text", "text": "Looking"}, {"type": "tool_use", "name": "look"}]
    blocks[1]["input"] = {"page": 2}
    server.respond = lambda call: Reply(content=blocks, stop_reason="tool_use", thinking_tokens=5)
    with client.messages.stream(**params()) as stream:
        message = stream.get_final_message()
    assert [block.type for block in message.content] == ["thinking", "text", "tool_use"]
    assert (message.content[1].text, message.content[2].input) == ("Looking", {"page": 2})
    assert message.stop_reason == "tool_use"
    assert message.usage.output_tokens == server.calls[0].usage["output_tokens"]


def test_a_direct_call_cannot_expire_so_it_times_out_unbilled(server, client, params):
    server.respond = lambda call: Expired()
    with pytest.raises(anthropic.GatewayTimeoutError):
        client.messages.create(**params())
    assert not server.calls[0].billed
