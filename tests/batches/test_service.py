"""The service as it is: passing 404s, thinking, the cache's price, models, clouds and llama.cpp."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from decimal import Decimal

import anthropic
import httpx2
import pytest

import sourcemark
from sourcemark.batches import client
from sourcemark.batches.client import CallFailed, Client, calling
from sourcemark.batches.settings import TransportSettings
from sourcemark.domain.messages.models import cache_minimum, default_effort
from sourcemark.testing import Accepted, Disconnect, Error, Limits, Model, Reply, Server, routes

SONNET, NOT_FOUND = "claude-sonnet-5-5", Error("not_found_error")
ESTIMATE = ("estimate", "inbox", "--spec", "spec.toml", "--workers", 1)


@pytest.mark.parametrize(("route", "lost"), [("retrieve", 0), ("results", 0), ("results", 1)])
def test_a_passing_404_costs_nothing(desk, server, route, lost):
    desk.bills(2)
    server.fail("create", Accepted(Disconnect()), times=lost)
    server.fail(route, NOT_FOUND, times=3)
    assert (desk.run(engine="batch").status, len(server.calls)) == ("complete", 2)


def test_a_lasting_404_ends_the_run_and_is_asked_about_by_the_next(desk, server, monkeypatch):
    monkeypatch.setattr(TransportSettings, "expiry_margin", 0.05)
    desk.bills(2)
    server.fail("retrieve", NOT_FOUND, times=None)
    for _ in range(2):
        summary = desk.run(engine="batch")
        assert (summary.status, "not found" in summary.missing[0]["reason"]) == ("partial", True)
    server.heal()
    assert (desk.run(engine="batch").status, len(server.calls)) == ("complete", 2)


def test_the_wait_for_a_batch_that_is_not_found_ends_as_the_run_says(desk, server, database):
    desk.bills(2)
    server.fail("retrieve", NOT_FOUND, times=None)
    waiting = desk.run(engine="batch", no_wait=True, poll=30)
    assert (waiting.status, "`sourcemark cancel`" in waiting.reason) == ("waiting", True)
    assert (desk.json("cancel")["status"], len(server.calls)) == ("partial", 2)
    summary = sourcemark.rerun(failed=True, engine="direct", poll=0.01)
    assert (summary.status, len(server.calls)) == ("complete", 4)


def test_thinking_leaves_room_for_the_answers_of_a_large_spec(desk, server):
    fields = (f'[fields.f{n}]\ntype = "text"\ndescription = "Item {n}"\n' for n in range(100))
    desk.write("spec.toml", 'name = "wide"\n' + "".join(fields))
    desk.write("inbox/acme/form.txt", "".join(f"F{n}: the value of item {n}\n" for n in range(100)))
    server.models[SONNET] = Model(thinking={"low": 3000, "high": 60_000})
    assert desk.run(engine="batch").requests["sent"] == 1
    assert server.calls[0].usage["output_tokens_details"] == {"thinking_tokens": 3000}
    assert server.calls[0].outcome.stop_reason == "end_turn"


@pytest.mark.parametrize(
    ("model", "least", "effort"),
    [
        ("claude-haiku-4-5-20251001", 4096, None),
        ("claude-sonnet-4-5", 1024, None),
        ("claude-sonnet-5", 1024, "low"),
        ("claude-opus-4-6", 4096, "low"),
        ("claude-opus-4-7", 2048, "low"),
        ("claude-opus-4-8", 1024, "low"),
        ("claude-haiku-5-5", 512, "low"),
        ("claude-fable-5-2", 512, "low"),
        ("our-own", 1024, None),
    ],
)
def test_what_a_models_name_says(model, least, effort):
    assert (cache_minimum(model), default_effort(model)) == (least, effort)


def test_requests_fit_what_the_endpoint_says_and_an_unchanged_night_asks_nothing(desk, server):
    desk.bills(1)
    desk.write("inbox/acme/long.txt", "\f".join(["Some filler here. " * 600] * 4))
    server.models[SONNET] = Model(context_tokens=8000, max_tokens=2000, lacks=("effort",))
    assert desk.run(engine="direct").status == "complete"
    assert {call.params["max_tokens"] for call in server.calls} == {2000}
    assert any("was not sent" in each for each in _reasons(desk))
    server.exchanges.clear()
    assert (desk.run(engine="direct").status, desk.json(*ESTIMATE)["requests"]) == ("complete", 0)
    assert server.exchanges == []


def test_a_reply_cut_off_at_the_models_own_limit_is_not_asked_for_again(desk, server):
    desk.bills(1)
    server.models[SONNET] = Model(max_tokens=16)
    for _ in range(2):
        [missing] = desk.run(engine="direct").missing
        assert ("the model's own limit" in missing["reason"], len(server.calls)) == (True, 1)
    server.models[SONNET] = Model()
    assert desk.json("rerun", "--failed")["status"] == "complete"


def _reasons(desk):
    with closing(sqlite3.connect(desk.workspace / "ledger.sqlite")) as db:
        return [reason for (reason,) in db.execute("SELECT reason FROM replies") if reason]


def test_a_model_that_cannot_do_the_job_pauses_the_run_and_silence_does_not(desk, server):
    desk.bills(1)
    server.models[SONNET] = Model(lacks=("batch",))
    assert ("--engine direct" in desk.run(engine="batch").reason, server.calls) == (True, [])
    server.fail("model", Error("api_error"))
    assert desk.run(engine="batch").status == "complete"


def test_a_long_direct_call_is_streamed(desk, server):
    desk.bills(1)
    desk.settings("[run]\nmax_tokens = 30000")
    summary = desk.run(engine="direct")
    assert (summary["findings"], server.calls[0].params["stream"]) == ({"found": 2}, True)
    assert summary.cost["output_tokens"] == server.calls[0].usage["output_tokens"]


def test_a_whole_reply_to_a_streamed_call_is_used(desk, server, monkeypatch):
    as_json = routes.Response
    monkeypatch.setattr(routes, "event_stream", lambda message: json.dumps(message).encode())
    monkeypatch.setattr(routes, "Response", lambda status, body, *_: as_json(status, body))
    desk.bills(1)
    desk.settings("[run]\nmax_tokens = 30000")
    assert (desk.run(engine="direct").status, len(server.calls)) == ("complete", 1)


def test_a_stream_that_lacks_an_event_is_sent_again(desk, server, monkeypatch):
    def stream(message):
        events = whole(message).split(b"\n\n")
        kept = (e for e in events if len(server.calls) > 1 or b"content_block_start" not in e)
        return b"\n\n".join(kept)

    whole = routes.event_stream
    monkeypatch.setattr(routes, "event_stream", stream)
    desk.bills(1)
    desk.settings("[run]\nmax_tokens = 30000")
    assert (desk.run(engine="direct").status, len(server.calls)) == ("complete", 2)


@pytest.mark.parametrize(
    ("engine", "options", "lifetime"),
    [("batch", {}, "1h"), ("batch", {"no_wait": True}, "5m"), ("direct", {}, "5m")],
)
def test_only_a_warmed_batch_pays_for_the_hour(desk, server, engine, options, lifetime):
    desk.bills(3)
    desk.settings("[batches]\nwarm_from = 3")
    desk.run(engine=engine, **options)
    assert {call.params["system"][0]["cache_control"]["ttl"] for call in server.calls} == {lifetime}


def test_us_only_inference_costs_a_tenth_more(desk, server):
    desk.bills(1)
    usual = desk.json(*ESTIMATE)["cost"]["batch"]["cold"]
    elsewhere = desk.run(engine="batch", workspace="other").cost["usd"]
    server.age(7200)
    desk.settings('[service]\ninference_geo = "us"')
    assert Decimal(desk.json(*ESTIMATE)["cost"]["batch"]["cold"]) / Decimal(usual) == Decimal("1.1")
    assert Decimal(desk.run(engine="batch").cost["usd"]) / Decimal(elsewhere) == Decimal("1.1")


def test_a_reply_is_priced_as_it_was_sent_whatever_is_set_when_it_comes(desk, server, monkeypatch):
    def without_details(client, batch_id):  # as a gateway may pass them on
        for entry in results(client, batch_id):
            usage = entry["result"]["message"]["usage"]
            del usage["cache_creation"], usage["inference_geo"]
            yield entry

    desk.bills(1)
    desk.settings('[service]\ninference_geo = "us"')
    server.hold()
    desk.run(engine="batch", no_wait=True)
    shutil.copytree(desk.workspace, "copy")
    server.release()
    detailed = desk.run(engine="batch", workspace="copy").cost

    results = Client.results
    monkeypatch.setattr(Client, "results", without_details)
    desk.settings("")
    assert desk.run(engine="batch").cost == detailed and detailed["cache_write_tokens"]
    [attempt] = desk.json("explain", server.calls[0].custom_id)["attempts"]
    sent = {"max_tokens": 5120, "effort": "low", "cache_lifetime": "5m", "inference_geo": "us"}
    assert attempt["sent_with"] == sent
    assert '"5m"' in desk.cli("explain", attempt["custom_id"], "--full").stdout


@pytest.mark.parametrize(
    ("provider", "secret", "path"),
    [
        ("aws", "ANTHROPIC_AWS_API_KEY", ""),
        (
            "google_cloud",
            "SOURCEMARK_GOOGLE_CLOUD_TOKEN",
            "/v1/projects/p/locations/global/workspaces/ours/invoke",
        ),
    ],
)
def test_a_clouds_client_is_chosen_in_the_settings(desk, monkeypatch, provider, secret, path):
    desk.bills(2)
    desk.settings(f'[service]\nprovider = "{provider}"\nworkspace_id = "ours"')
    with Server(api_key="dummy", workspace_id="ours") as cloud:
        monkeypatch.setenv(f"ANTHROPIC_{provider.upper()}_BASE_URL", cloud.url + path)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "not-for-the-cloud")
        with pytest.raises(sourcemark.ConfigError, match=secret):
            desk.run(engine="batch")
        monkeypatch.setenv(secret, "dummy")
        assert (desk.run(engine="batch").status, len(cloud.batches)) == ("complete", 1)
    assert not any("not-for-the-cloud" in str(each.headers) for each in cloud.exchanges)


def test_llama_cpp_needs_no_option_key_or_price(desk, monkeypatch, caplog):
    desk.bills(2)
    desk.write("inbox/acme/long.txt", "\f".join(["Some filler here. " * 200] * 40))
    with Server(llama_cpp="small.gguf", limits=Limits(context_tokens=8192)) as local:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", local.url)
        summary = desk.run(engine="direct", max_cost=1)
        assert (summary.status, summary.cost["usd"], caplog.text) == ("complete", "0.00", "")
        assert {each["answered_by"] for each in desk.findings()} == {"small.gguf"}
        assert {each.status for each in local.exchanges if each.route == "chat"} == {200}
        assert desk.run(engine="direct").requests["sent"] == 0
        desk.bills(3)
        assert "--engine direct" in desk.run(engine="batch").reason
    assert desk.json(*ESTIMATE)["requests"] == 1


def test_a_local_model_that_is_not_up_yet_is_never_taken_for_claude(desk, monkeypatch):
    monkeypatch.setattr(client, "_LOADING_SECONDS", 0)
    desk.bills(1)
    with Server(llama_cpp="small.gguf") as local:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", local.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "any")
        local.fail("models", Error(status=503))
        assert ("--model small.gguf" in desk.run(engine="direct").reason, local.calls) == (True, [])
        local.fail("models", Error("unavailable_error", "Loading model", status=503), times=4)
        assert desk.run(engine="direct").cost["usd"] == "0.00"
    assert {each["answered_by"] for each in desk.findings()} == {"small.gguf"}


def test_signing_for_aws_says_what_to_install(desk, monkeypatch):
    monkeypatch.setitem(sys.modules, "boto3", None)  # the s3 extra brings botocore alone
    monkeypatch.setenv("ANTHROPIC_AWS_BASE_URL", "http://127.0.0.1:9")
    desk.bills(1)
    desk.settings('[service]\nprovider = "aws"\nworkspace_id = "w"\ndefault_credentials = true')
    with pytest.raises(sourcemark.ConfigError, match=r"anthropic\[aws\]"):
        desk.run(engine="batch")


def test_a_clouds_own_refusal_keeps_its_words():
    response = httpx2.Response(401, request=httpx2.Request("GET", "http://127.0.0.1"))
    for body in ({"message": "Token expired"}, {"error": {"message": "Token expired"}}):
        with pytest.raises(CallFailed, match=r"Token expired.*cloud's key or token"), calling():
            raise anthropic.APIStatusError("", response=response, body=body)
    with pytest.raises(CallFailed, match="default credentials"), calling():
        raise RuntimeError("Could not resolve AWS credentials from session")


def test_no_other_command_takes_a_local_model_for_claude(desk, monkeypatch):
    desk.bills(1)
    desk.write("truth.jsonl", '{"file": "inbox/acme/bill-0000.txt", "fields": {"total": "100.50"}}')
    desk.run()
    with Server(llama_cpp="small.gguf") as local:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", local.url)
        report = desk.json("report", "acme", "--engine", "direct")
        scores = desk.json("eval", "truth.jsonl", "--spec", "spec.toml", "--engine", "direct")
        ask = ("investigate", "acme", "--question", "Why?", "--max-rounds", 1, "--max-cost", 1)
        answer = desk.json(*ask)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "any")
        monkeypatch.setattr("sourcemark.ledger.store.requests.attempts.last_reply", lambda *_: {})
        local.fail("models", Error(status=503))  # it is not up yet when it is first asked
        assert "--model small.gguf" in desk.json(*ask)["reason"]
    assert (answer["model"], answer["cost"]["usd"], answer["rounds"]) == ("small.gguf", "0.00", 1)
    assert (scores["model"], scores["cost"]["usd"]) == ("small.gguf", "0.00")
    assert report["synthesis"]["model"] == "small.gguf"


def _live(desk, *words):
    desk.settings("[run]\npoll = 0.01")
    return {each["name"]: each for each in desk.json("doctor", "--live", *words)["checks"]}


def test_a_live_trial_reports_the_schema_the_cache_and_the_quotes(desk, server, monkeypatch):
    monkeypatch.setattr("sourcemark.ingest.readers.ocr.image.try_out", lambda: None)
    checks = _live(desk)
    names = ("direct", "schema", "batch", "cache", "quotes", "cost")
    assert {name: checks[name]["status"] for name in names} == dict.fromkeys(names, "ok")
    assert (len(server.batches), len(server.calls)) == (1, 4)
    assert not (desk.workspace / "ledger.sqlite").exists()

    server.hold()
    made_up = {"field": "revenue", "row": 0, "page": 1, "quote": ["Made up: 5"], "value": "5"}
    server.respond = lambda call: Reply({"answers": [made_up], "not_stated": []})
    checks = _live(desk, "--wait", 0)
    assert (checks["batch"]["status"], checks["quotes"]["status"]) == ("warning", "failed")
    assert server.batches[-1].status == "ended"

    server.release()
    server.respond = lambda call: Reply("Here you are") if call.batch_id else None
    assert _live(desk)["schema"]["detail"] == "a reply was not held to it"

    server.respond = lambda call: Error("invalid_request_error", "Schema is too complex")
    assert _live(desk)["schema"]["status"] == "failed"
