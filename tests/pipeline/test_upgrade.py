"""What was paid for is used again, however Sourcemark now words the request."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import sourcemark
from sourcemark.testing import Error, Reply
from support import paid

ESTIMATE = ("estimate", "inbox", "--spec", "spec.toml", "--workers", 1)
# No request keeps its parameters under this, as after a new prompt or schema.
REWORDED = "max_tokens = 4000"


def test_the_first_formats_replies_are_proved_afresh_and_nothing_is_sent(desk, monkeypatch):
    paid.lay_out(desk)
    desk.settings(paid.SETTINGS + REWORDED)
    script = gzip.decompress((Path(__file__).parent / "paid-0001.sql.gz").read_bytes()).decode()
    with closing(sqlite3.connect(desk.workspace / "ledger.sqlite")) as stored:
        stored.executescript(script)
        [(endpoint,)] = stored.execute("SELECT DISTINCT endpoint FROM requests")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", endpoint)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "unused")
    keys = ("document", "field", "status", "value", "custom_id")
    before = [[each[key] for key in keys] for each in desk.findings()]

    assert desk.json(*ESTIMATE)["requests"] == 0
    summary = desk.run(engine="batch")
    assert summary.requests == {"sent": 0, "reused": 13, "retried": 0}
    assert [each["source"] for each in summary.missing] == ["acme/refused.txt"]
    after = desk.findings()
    assert [[each[key] for key in keys] for each in after] == before
    assert after[0]["custom_id"] in desk.cli("explain", after[0]["id"]).stdout
    assert desk.cli("audit", "--out", "bundle").exit_code == 0
    for words in (["verify"], ["verify", "bundle"]):
        assert desk.cli(*words, "--workers", 1).exit_code == 0


def test_a_batch_in_flight_is_collected_and_can_be_rerun(desk, server):
    desk.bills(3)
    server.hold()
    server.respond = lambda call: Error() if "INV-0002" in call.text and not call.seen else None
    desk.run(engine="batch", no_wait=True)
    desk.settings(f"[run]\n{REWORDED}")
    assert desk.json(*ESTIMATE)["requests"] == 0
    assert desk.run(engine="batch", no_wait=True).requests["sent"] == 0
    server.release()
    assert desk.run(engine="batch").status == "complete"
    assert sum(call.billed for call in server.calls) == 3

    old = desk.findings()[0]["custom_id"]
    assert sourcemark.rerun(old, poll=0.01).status == "complete"
    assert sum(call.billed for call in server.calls) == 4
    assert desk.findings()[0]["custom_id"] == server.calls[-1].custom_id != old


def test_another_readers_metadata_for_the_same_file_costs_nothing(desk, server):
    desk.write("inbox/acme/mail.eml", paid.DOCUMENTS["mail.eml"])
    desk.run(engine="batch")
    with closing(sqlite3.connect(desk.workspace / "ledger.sqlite")) as stored, stored:
        stored.execute("UPDATE job_requests SET background = 'as another reader saw it'")
    desk.settings(f"[run]\n{REWORDED}")
    assert desk.run(engine="batch").requests["sent"] == 0
    desk.write("inbox/acme/mail.eml", paid.DOCUMENTS["mail.eml"].replace("Bill", "Credit"))
    assert desk.run(engine="batch").requests["sent"] == 1


def test_another_model_or_effort_is_asked_afresh(desk, server):
    desk.bills(1)
    desk.run(engine="batch")
    assert desk.run(engine="batch", model="claude-opus-5-5").requests["sent"] == 1
    desk.settings('[run]\neffort = "high"')
    assert desk.run(engine="batch").requests["sent"] == 1


def test_a_new_default_room_does_not_pay_again_for_replies_that_were_cut_off(desk, server):
    desk.bills(1)
    desk.settings("[run]\nmax_tokens = 4096")
    server.respond = lambda call: Reply("{", "max_tokens")
    assert desk.run(engine="direct").requests["sent"] == 2
    desk.settings("")
    assert desk.run(engine="direct").requests["sent"] == 0
