"""The server refuses what the service refuses."""

import json

import anthropic
import pytest

from sourcemark.testing import Limits, Reply

TOOL = {"name": "look", "input_schema": {"type": "object"}}
USE = {"type": "tool_use", "id": "t1", "name": "look", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "t1", "content": "Seen"}
TEXT = {"type": "text", "text": "Go on"}


def turns(*contents):
    roles = ["user", "assistant"] * len(contents)
    return [{"role": r, "content": c} for r, c in zip(roles, contents, strict=False)]


def output(members, **more):
    schema = {"type": "object", "properties": members, "additionalProperties": False} | more
    return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}


def marked(ttl):
    return TEXT | {"cache_control": {"type": "ephemeral", "ttl": ttl}}


BAD_PARAMS = [
    ({"temperature": 0}, "temperature"),
    ({"max_tokens": "many"}, "max_tokens"),
    ({"messages": []}, "at least one"),
    ({"messages": [{"role": "user"}]}, "content: Field required"),
    ({"messages": "Hello"}, "wrong type"),
    ({"messages": turns(" ")}, "non-whitespace"),
    ({"tools": [TOOL], "tool_choice": {"type": "any"}}, "tool_choice"),
    ({"tools": [TOOL, TOOL]}, "unique"),
    ({"messages": turns("Hi", [USE], "No result")}, "without `tool_result`"),
    ({"messages": turns("Hi", [USE], [TEXT, RESULT])}, "without `tool_result`"),
    ({"messages": turns([RESULT])}, "unexpected `tool_use_id`"),
    (output({"a": {"type": "object"}}), "additionalProperties"),
    (output({"a": {"type": "integer", "minimum": 1}}), "minimum"),
    (output({"a": {"$ref": "#/$defs/absent"}}), "not defined"),
    (output({"a": {"$ref": "#"}}), "recursive"),
    (output({f"a{n}": {"type": ["string", "null"]} for n in range(17)}), "17 union"),
    (output({f"a{n}": {"type": "string"} for n in range(25)}), "25 optional"),
    (
        output({}) | {"messages": turns([{"type": "document", "citations": {"enabled": True}}])},
        "Citations",
    ),
    ({"system": [marked("5m")] * 5}, "At most 4"),
    ({"system": [marked("5m"), marked("1h")]}, "must not come after"),
    ({"system": [marked("2h")]}, "ttl"),
    ({"system": "x" * 3000}, "prompt is too long"),
]


def test_bad_params_are_a_400_when_direct(server, client, params):
    server.limits = Limits(context_tokens=1000)
    for bad, message in BAD_PARAMS:
        with pytest.raises(anthropic.BadRequestError, match=message):
            client.messages.create(**params(), extra_body=bad)
    assert server.calls == []


def test_bad_params_fail_alone_in_a_batch(server, client, params, results):
    server.limits = Limits(context_tokens=1000)
    cases = [*BAD_PARAMS, ({"stream": True}, "stream")]
    requests = [{"custom_id": f"r{n}", "params": params(**c[0])} for n, c in enumerate(cases)]
    good = {"custom_id": "good", "params": params()}
    got = results(client.messages.batches.create(requests=[*requests, good]))
    assert got["good"].type == "succeeded"
    for n, (_, message) in enumerate(cases):
        assert got[f"r{n}"].error.error.type == "invalid_request_error"
        assert message in got[f"r{n}"].error.error.message


def test_what_is_just_within_the_rules_is_answered(client, params):
    members = {f"a{n}": {"type": ["string", "null"] if n < 16 else "string"} for n in range(24)}
    members |= {"minimum": {"type": "number"}}
    messages = turns("Hi", [TEXT, USE], [RESULT, TEXT])
    fine = params(messages=messages, tools=[TOOL], **output(members, required=["minimum"]))
    assert client.messages.create(**fine).content[-1].text == '{"minimum":0}'


def test_a_wrong_key_is_refused(client):
    with pytest.raises(anthropic.AuthenticationError):
        client.with_options(api_key="wrong").messages.batches.list()


@pytest.mark.parametrize("ids", [["a/b.pdf"], [""], ["a" * 65], ["a\n"], ["é"], ["a", "a"], []])
def test_one_bad_id_fails_the_whole_create(server, client, params, ids):
    with pytest.raises(anthropic.BadRequestError, match="requests"):
        client.messages.batches.create(requests=[{"custom_id": i, "params": params()} for i in ids])
    assert server.batches == []


def test_a_lone_surrogate_fails_the_whole_create(client, params):
    body = json.dumps({"requests": [{"custom_id": "a", "params": params("x\ud800y")}]}).encode()
    with pytest.raises(anthropic.BadRequestError, match="surrogate"):
        client.post("/v1/messages/batches", cast_to=object, content=body)


def test_a_body_may_come_in_chunks(server, client, params):
    body = json.dumps({"requests": [{"custom_id": "a", "params": params()}]}).encode()
    client.post("/v1/messages/batches", cast_to=object, content=iter([body[:9], body[9:]]))
    assert server.batches[0].size == len(body)


def test_batches_are_held_to_their_count_and_bytes(server, create):
    server.limits = Limits(batch_requests=3, batch_bytes=2000)
    with pytest.raises(anthropic.BadRequestError, match="at most 3"):
        create(4)
    with pytest.raises(anthropic.ContentTooLargeError):
        create(3, system="x" * 700)
    assert create(3).request_counts.processing == 3


def test_the_queue_counts_every_programs_unended_requests(server, create):
    server.limits = Limits(queued_requests=5)
    server.add_batch(2, held=True)
    with pytest.raises(anthropic.RateLimitError, match="queue"):
        create(4)
    server.release()
    assert create(4).request_counts.processing == 4


def test_new_schemas_can_be_throttled(server, create, results):
    server.limits = Limits(schemas=1)
    batches = [create(1, **output({name: {"type": "string"}})) for name in "aba"]
    assert [results(b)["r0"].type for b in batches] == ["succeeded", "errored", "succeeded"]


def test_a_conversation_is_append_only(server, client, params):
    look = {"type": "tool_use", "name": "look", "input": {"page": 1}}
    server.respond = lambda call: Reply(content=[look], stop_reason="tool_use", thinking_tokens=1)
    messages = turns("Start")
    for _ in range(3):
        mark = {"type": "ephemeral"}
        reply = client.messages.create(**params(messages=messages, cache_control=mark))
        result = RESULT | {"tool_use_id": reply.content[-1].id}
        messages += [reply.to_param(), {"role": "user", "content": [result]}]

    unthinking = {"role": "assistant", "content": messages[1]["content"][1:]}
    for edited in (
        turns("Edited") + messages[1:],
        messages[:1] + messages[3:],
        [messages[0], unthinking, *messages[2:]],
    ):
        with pytest.raises(anthropic.BadRequestError, match="append-only"):
            client.messages.create(**params(messages=edited))
    moved_mark = turns([marked("5m") | {"text": "Start"}]) + messages[1:]
    assert client.messages.create(**params(messages=moved_mark)).stop_reason == "tool_use"
