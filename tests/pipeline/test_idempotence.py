"""Work is named by what it depends on, so only what changed is done again."""

import signal
import time

import pytest

import sourcemark
from sourcemark.testing import Server
from support.desk import SPEC, bill


@pytest.fixture
def first(desk, server):
    desk.bills(3)
    desk.run(engine="batch")
    return desk.findings()


def test_an_unchanged_night_sends_nothing_and_exports_the_same(desk, server, first):
    exchanges = len(server.exchanges)
    assert desk.run(engine="batch").requests == {"sent": 0, "reused": 3, "retried": 0}
    assert (desk.findings(), len(server.exchanges)) == (first, exchanges)
    assert desk.run(engine="direct").requests["sent"] == 0


def test_a_file_changed_to_the_same_size_is_sent_and_a_deleted_one_leaves(desk, first):
    desk.write("inbox/acme/bill-0001.txt", bill(7))
    (desk.inbox / "acme/bill-0002.txt").unlink()
    assert desk.run(engine="batch").requests == {"sent": 1, "reused": 1, "retried": 0}
    *unchanged, _, total = desk.findings()
    assert (unchanged, total["value"]["amount"]) == (first[:2], "107.50")


def test_a_renamed_file_or_a_duplicate_sends_nothing(desk, first):
    (desk.inbox / "acme/bill-0002.txt").rename(desk.inbox / "acme/renamed é #1?.txt")
    desk.write("inbox/acme/z-copy.txt", bill(0))
    desk.write("inbox/other/copy.txt", bill(0))
    assert desk.run(engine="batch").requests["sent"] == 0
    ids = [each["id"] for each in desk.findings()]
    assert ids[:6] == [each["id"] for each in first]
    assert len(set(ids)) == 10


def test_a_new_policy_sends_everything_and_reads_no_file_again(desk, first):
    originals = [path for path in (desk.workspace / "originals").rglob("*") if path.is_file()]
    for path in originals:  # a reader would put them back
        path.unlink()
    desk.write("policy.md", "A new policy.")
    assert desk.run(engine="batch").requests["sent"] == len(originals) == 3
    assert not any(path.exists() for path in originals)


def test_a_new_label_or_check_sends_nothing(desk, first):
    check = '[[checks]]\nid = "positive"\nmessage = "Above zero"\nexpression = "total > 0"'
    desk.write("spec.toml", f'{SPEC}labels = ["amount due"]\nscope = "case"\n{check}')
    assert desk.run(engine="batch").requests == {"sent": 0, "reused": 3, "retried": 0}


def test_one_endpoints_answers_are_not_taken_for_anothers(desk, first, monkeypatch):
    with Server() as other:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", other.url)
        with pytest.raises(sourcemark.ConfigError, match="set ANTHROPIC_BASE_URL as it was"):
            sourcemark.rerun(first[0]["custom_id"])
        assert desk.run(engine="batch").requests["sent"] == 3


def test_after_no_wait_the_same_command_collects_and_takes_in_new_files(desk, server):
    desk.bills(3)
    server.hold()
    waiting = desk.run(engine="batch", no_wait=True)
    assert (waiting.status, waiting["findings"]) == ("waiting", {"pending": 6})
    desk.bills(4)
    server.release()
    summary = desk.run(engine="batch")
    assert (summary.run, summary.status, len(server.calls)) == (waiting.run, "complete", 4)


@pytest.mark.xdist_group("forked")
def test_after_ctrl_c_the_same_command_collects(desk, server):
    desk.bills(3)
    server.hold()
    process = desk.start("run", "inbox", "--spec", "spec.toml", "--engine", "batch", "--poll", 0.1)
    while not any(each.route == "retrieve" for each in server.exchanges):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate()
    assert process.returncode == 130
    assert "the same command carries on" in errors
    assert "Traceback" not in errors
    server.release()
    assert (desk.run(engine="batch").status, len(server.calls)) == ("complete", 3)


def test_a_spec_and_policy_that_lie_among_the_documents_are_not_read_as_documents(desk):
    desk.bills(1)
    assert desk.json("run", ".", "--spec", "spec.toml", "--workers", 1)["documents"]["total"] == 1
