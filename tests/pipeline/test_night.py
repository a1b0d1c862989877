"""A night's logic and its exports, with no Prefect."""

import json
import shutil
import threading
from datetime import UTC, datetime, timedelta

import pytest

from sourcemark import ConfigError
from sourcemark.ledger.database import Ledger
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.operations import night as nightly
from sourcemark.pipeline.operations import run
from sourcemark.pipeline.settings import NightlySettings, load_settings
from sourcemark.pipeline.stages import export
from sourcemark.pipeline.stages.loop import drive
from sourcemark.testing import Error, Server
from support.desk import bill

SETTINGS = """
[run]
poll = 0.01
workers = 1
max_attempts = 1

[nightly]
spec = "spec.toml"
"""


def night(desk, *removed):
    with nightly.alone(desk.workspace) as tonight:
        asked = tonight.request(Observer(), removed)
        with run.open_context(asked, Observer()) as context:
            tonight.take(run_id := run.start_run(context, asked))
            drive(context, run_id, asked.options)
            summary = run.finish_run(context, run_id, None)
        publish(desk, summary)
        tonight.end(run_id)
    return summary


def publish(desk, summary):
    with Ledger(desk.workspace) as ledger:
        files = export.publish(ledger, load_settings(desk.workspace).nightly, summary.run)
    return [file.name for file in files]


def latest(desk):
    lines = (desk.workspace / "exports/latest.jsonl").read_text().splitlines()
    findings = [each for each in map(json.loads, lines) if each["field"] == "invoice_number"]
    return [each["value"] for each in findings]


def test_a_night_takes_up_what_changed_or_failed_and_drops_what_is_gone(desk, server):
    desk.settings(SETTINGS + 'paths = ["inbox"]\nengine = "batch"')
    _, changed, gone, _ = desk.bills(4)
    server.respond = lambda call: Error() if "INV-0003" in call.text else None
    assert night(desk).status == "partial"

    server.respond = None
    changed.write_text(bill(7))
    gone.unlink()
    desk.write("inbox/acme/new.txt", bill(8))
    assert night(desk).requests["sent"] == 3
    assert latest(desk) == ["INV-0000", "INV-0007", "INV-0003", "INV-0008"]

    desk.write("policy.md", "A stricter policy.")
    assert night(desk).requests["sent"] == 4


@pytest.mark.parametrize("lost", ["share", "share/beta"])
def test_latest_keeps_a_missing_case_until_its_removal_is_confirmed(desk, lost):
    desk.settings(SETTINGS + 'paths = ["inbox", "share"]\nformats = ["jsonl", "csv"]')
    desk.bills(1)
    desk.write("share/beta/bill.txt", bill(5))
    night(desk)
    shutil.rmtree(desk.folder / lost)
    desk.bills(2)

    for _ in range(2):
        assert [each["source"] for each in night(desk).missing] == ["beta/"]
        assert latest(desk) == ["INV-0000", "INV-0001", "INV-0005"]
    assert "beta/bill.txt" in (desk.workspace / "exports/latest.csv").read_text()

    assert night(desk, "beta").status == "complete"
    assert latest(desk) == ["INV-0000", "INV-0001"]


def test_latest_keeps_a_case_that_has_no_results_tonight(desk, server, database):
    desk.settings(SETTINGS + 'paths = ["inbox"]\nengine = "batch"')
    desk.bills(1)
    desk.write("inbox/beta/bill.txt", bill(5))
    night(desk)
    before = (desk.workspace / "exports/latest.jsonl").read_bytes()

    desk.write("policy.md", "A stricter policy.")
    server.respond = lambda call: Error()
    assert night(desk).documents["succeeded"] == 0
    assert (desk.workspace / "exports/latest.jsonl").read_bytes() == before

    desk.bills(2)
    server.respond = lambda call: Error() if "INV-0005" in call.text else None
    night(desk)
    assert latest(desk) == ["INV-0000", "INV-0001", "INV-0005"]


def test_erasure_takes_one_case_from_a_latest_that_keeps_others(desk):
    desk.settings(SETTINGS + 'paths = ["inbox"]')
    desk.bills(1)
    lost = [desk.write(f"inbox/client-{n}/bill.txt", bill(n)) for n in (5, 6)]
    night(desk)
    for file in lost:
        file.unlink()
    desk.bills(2)
    night(desk)
    assert desk.json("forget", "client-5", "--yes")["exports"]["rewritten"] == ["latest.jsonl"]
    assert latest(desk) == ["INV-0000", "INV-0001", "INV-0006"]


def test_a_run_with_other_settings_neither_publishes_nor_disarms_the_night(desk, server):
    desk.settings(SETTINGS + 'paths = ["inbox"]')
    desk.bills(1)
    lost = desk.write("inbox/beta/bill.txt", bill(5))
    night(desk)
    lost.unlink()
    for settings in ({"engine": "direct"}, {"locale": "fr_FR"}, {"case_pattern": "(bill)"}):
        other = desk.run(**settings)
        assert publish(desk, other) == [f"{other.run}-r1.jsonl"]
    assert night(desk).status == "partial"
    assert latest(desk) == ["INV-0000", "INV-0005"]


def test_a_run_by_hand_with_the_nights_local_model_replaces_latest(desk, monkeypatch):
    desk.settings(SETTINGS + 'paths = ["inbox"]\nengine = "direct"')
    desk.bills(1)
    with Server(llama_cpp="small.gguf") as local:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", local.url)
        assert "latest.jsonl" in publish(desk, desk.run(engine="direct"))
        assert "latest.jsonl" not in publish(desk, desk.run(engine="direct", model="another"))


def test_a_night_needs_paths_and_a_spec(desk):
    with pytest.raises(ConfigError, match=r"paths and spec under \[nightly\]"):
        night(desk)


def test_a_night_begins_only_after_the_one_before_has_ended(desk):
    began = []

    def second():
        with nightly.alone(desk.workspace) as later:
            began.append(later.began)

    with nightly.alone(desk.workspace):
        thread = threading.Thread(target=second)
        thread.start()
        thread.join(0.3)
        ended = datetime.now(UTC)
    thread.join()
    assert began[0] >= ended


def test_a_night_is_owed_once_its_time_has_passed_where_the_schedule_is(desk):
    wanted = NightlySettings(paths=["inbox"], timezone="America/New_York")
    installed = datetime(2025, 12, 1, 12, tzinfo=UTC)
    with Ledger(desk.workspace) as ledger:
        assert not nightly.owed(ledger, wanted, installed)
        assert not nightly.owed(ledger, wanted, datetime(2025, 12, 2, 6, 59, tzinfo=UTC))
        assert nightly.owed(ledger, wanted, datetime(2025, 12, 2, 7, 1, tzinfo=UTC))
        assert not nightly.owed(ledger, NightlySettings(), installed + timedelta(9))


def test_one_night_that_ends_makes_up_for_all_that_were_missed_or_broke_off(desk):
    wanted = NightlySettings(paths=["inbox"])
    with Ledger(desk.workspace) as ledger:
        nightly.owed(ledger, wanted, datetime.now(UTC) - timedelta(9))
        with nightly.alone(desk.workspace) as tonight:
            assert nightly.owed(ledger, wanted, tonight.began)
            tonight.end(1)
        assert not nightly.owed(ledger, wanted, tonight.began)


def test_exports_are_named_for_the_run_and_private(desk):
    desk.settings(SETTINGS + 'paths = "inbox"\nformats = ["jsonl", "csv"]')
    desk.bills(1)
    name = night(desk).run
    files = sorted((desk.workspace / "exports").iterdir())
    names = [f"{name}-r1.csv", f"{name}-r1.jsonl", "latest.csv", "latest.jsonl"]
    assert [file.name for file in files] == names
    assert files[0].read_bytes() == files[2].read_bytes()
    assert not any(file.stat().st_mode & 0o077 for file in files)


def test_latest_is_not_replaced_by_other_work_an_older_run_or_an_unfinished_one(desk, server):
    desk.settings(SETTINGS + 'paths = ["inbox"]')
    desk.bills(1)
    older = night(desk)
    desk.bills(2)
    night(desk)
    other = desk.run(spec="invoice")
    server.hold()

    assert publish(desk, other) == [f"{other.run}-r1.jsonl"]
    assert publish(desk, older) == [f"{older.run}-r1.jsonl"]
    assert publish(desk, desk.run(engine="batch", no_wait=True)) == []
    assert latest(desk) == ["INV-0000", "INV-0001"]


def test_a_rerun_from_the_command_line_brings_a_nights_exports_up_to_date(desk, server):
    desk.settings(SETTINGS + 'paths = ["inbox"]\nengine = "batch"')
    desk.bills(1)
    server.respond = lambda call: Error()
    night(desk)
    server.respond = None
    assert desk.cli("rerun", "--failed").exit_code == 0
    assert latest(desk) == ["INV-0000"]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('[nightly]\ncron = "02:00"', "nightly.cron: .* is not a schedule"),
        ('[nightly]\ncron = "0 2 31 2 *"', "is not a schedule"),
        ('[nightly]\ntimezone = "Paris"', "nightly.timezone: .* is not a time zone"),
        ('[nightly]\ntimezone = "Europe"', "is not a time zone"),
        ('[prefect]\ndask_scheduler = "8786"', "give the address that the scheduler prints"),
    ],
)
def test_a_bad_setting_is_named(desk, line, complaint):
    desk.settings(line)
    with pytest.raises(ConfigError, match=complaint):
        load_settings(desk.workspace)


def test_a_run_by_hand_does_not_use_up_the_nights_alert(desk):
    desk.settings(SETTINGS + 'paths = ["inbox"]')
    desk.bills(2)
    desk.write("inbox/beta/bill.txt", bill(5))
    night(desk)
    shutil.rmtree(desk.inbox / "beta")
    desk.write("inbox/acme/empty.txt", "")
    for summary, new in ((desk.run(), True), (night(desk), True), (night(desk), False)):
        assert [each["new"] for each in summary.missing] == [new, new]
