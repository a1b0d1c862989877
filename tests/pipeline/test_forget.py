"""Erasure, holds and retention."""

import hashlib
import io
import threading
import time
import unicodedata
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from email.message import EmailMessage

import pytest
from click.testing import CliRunner

import sourcemark
from sourcemark.cli import main
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store.custody.folders import sealing
from sourcemark.pipeline.operations.custody import forget
from sourcemark.pipeline.settings import load_settings
from sourcemark.pipeline.stages.export import publish
from sourcemark.pipeline.stages.read import files
from support.desk import bill
from support.forging import faults, holding, sql

SECRET = "Invoice number: QUAGGA-77\nTotal: EUR 31,415.92\n"
# The case's name, its files' names, and their words.
MARKERS = ("zenobia", "okapi", "quagga", "31415.92", "31,415.92")


def two_cases(desk):
    desk.bills(2)
    desk.write("inbox/zenobia/okapi.txt", SECRET)


def cases(desk):
    return {each["case"] for each in desk.findings()}


def test_nothing_of_an_erased_case_is_left_anywhere(desk, server, database, monkeypatch):
    monkeypatch.setattr(files, "_SETTLING_SECONDS", -1)  # so that the paths are remembered
    two_cases(desk)
    mail = EmailMessage()
    mail["Subject"] = "Quagga"
    mail.set_content("See the quagga's bill.")
    mail.add_attachment(f"{SECRET}Again", filename="okapi-2.txt")
    desk.write("inbox/zenobia/okapi.eml", mail.as_bytes())
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as members:
        members.writestr("okapi-3.txt", f"{SECRET}Once more")
    desk.write("inbox/zenobia/okapi.zip", archive.getvalue())
    desk.write("inbox/zenobia/okapi.pdf", b"%PDF-1.7 quagga")
    desk.write("inbox/zenobia/okapi-shared.txt", bill(1))
    by_folder = sourcemark.run(
        ["inbox/acme", "inbox/zenobia"], "spec.toml", workers=1, out="zenobia.csv"
    )
    desk.write("inbox/zenobia/okapi.txt", f"{SECRET}A second version")
    night = desk.run(engine="batch")
    desk.settings('[nightly]\nformats = ["csv"]')
    with Ledger(desk.workspace) as ledger:
        for run in (night, by_folder):
            publish(ledger, load_settings(desk.workspace).nightly, run.run, night=True)
        desk.write(ledger.case_folder("zenobia") / "notes.md", "quagga")
        with sealing(ledger, "acme", ledger.case_folder("acme")):
            kept_note = desk.write(ledger.case_folder("acme") / "notes.md", "bills")
    desk.write(".sourcemark/originals/incoming/left-by-a-killed-run", "quagga")
    desk.cli("hold", "zenobia", "--reason", "quagga")
    desk.cli("hold", "zenobia", "--release")
    desk.cli("audit", "--out", "bundle", "--case", "zenobia")
    sql(desk, "ANALYZE")
    before = [each for each in desk.findings() if each["case"] == "acme"]
    head = desk.json("verify")["head"]
    assert len(holding(desk, *MARKERS)) > 8

    with Ledger(desk.workspace):  # an idle connection keeps the write-ahead log in being
        done = desk.json("forget", "zenobia", "--yes")
        assert holding(desk, *MARKERS) == []

    assert desk.findings() == before and kept_note.exists()
    assert (done["shared"], done["beyond_reach"]["bundles"]) == (2, 1)
    assert str(desk.inbox / "zenobia/okapi.zip") in done["beyond_reach"]["files"]
    assert done["beyond_reach"]["batches"] == [server.batches[0].id]
    assert "INV-0001" in (desk.workspace / "exports/latest.csv").read_text()
    assert done["exports"]["removed"] == [f"{by_folder.run}-r1.csv"]
    result = desk.json("verify", "--head", head)
    assert result["verified"] and [each["status"] for each in result["notes"]] == ["erased"]
    assert desk.json("explain", before[-1]["id"])["verified"]
    assert desk.run(engine="batch").requests["sent"] == 0


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_the_only_case_is_not_left_in_the_statistics_of_empty_tables(desk, database):
    desk.write("inbox/zenobia/okapi.txt", SECRET)
    desk.write("inbox/zenobia/okapi-2.txt", f"{SECRET}Again")
    desk.run(case_pattern="(zenobia)/")
    sql(desk, "ANALYZE")
    desk.cli("forget", "zenobia", "--yes")
    assert desk.run(case_pattern="(zenobia)/").documents["total"] == 0
    assert holding(desk, *MARKERS) == [] and not faults(desk)


def hash_of(content):
    return hashlib.sha256(content if isinstance(content, bytes) else content.encode()).hexdigest()


@pytest.mark.parametrize("step", ["documents.add_readings", "register"])
def test_a_run_that_died_before_its_documents_leaves_nothing(desk, monkeypatch, step):
    def die(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(files, "_SETTLING_SECONDS", -1)
    two_cases(desk)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"sourcemark.pipeline.stages.read.files.{step}", die)
        desk.run()
    desk.write(".sourcemark/.download-killed/findings.csv", "quagga")
    assert desk.cli("hold", "acme").exit_code == 0
    assert desk.json("forget", "zenobia", "--yes")["documents"] == 1
    assert holding(desk, *MARKERS, hash_of(SECRET)) == [] and not faults(desk)
    assert holding(desk, "INV-0001") and desk.cli("forget", "acme", "--yes").exit_code == 1
    assert desk.run()["left_out"] == 1 and cases(desk) == {"acme"} and not faults(desk)


def test_results_kept_in_latest_and_a_killed_exports_draft_go_too(desk):
    def night(**options):
        run = desk.run(**options)
        with Ledger(desk.workspace) as ledger:
            publish(ledger, load_settings(desk.workspace).nightly, run.run, night=True)

    two_cases(desk)
    draft, other = (
        desk.write(f"out/.~lock.{name}#", "quagga") for name in ("a1b2c3d4", "our.xlsx")
    )
    night(out="out/zenobia.csv")
    (desk.inbox / "zenobia/okapi.txt").unlink()
    night()
    latest = desk.workspace / "exports/latest.jsonl"
    assert "QUAGGA" in latest.read_text()
    done = desk.json("forget", "zenobia", "--yes")
    assert done["beyond_reach"]["exports"] == [str(desk.folder / "out/zenobia.csv")]
    assert holding(desk, *MARKERS) == [] and "INV-0001" in latest.read_text()
    assert other.exists() and not draft.exists()


def test_an_archive_goes_though_another_case_has_one_of_its_members(desk):
    def pack(case, **members):
        with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
            for name, text in members.items():
                packed.writestr(f"{name}.txt", text)
        return hash_of(desk.write(f"inbox/{case}/all.zip", archive.getvalue()).read_bytes())

    kept, erased = (
        pack("acme", form=bill(1), own=bill(2)),
        pack("zenobia", form=bill(1), okapi=SECRET),
    )
    desk.run()
    assert desk.json("forget", "zenobia", "--yes")["shared_with"] == ["acme"]
    assert holding(desk, *MARKERS, erased) == [] and not faults(desk)
    assert list(desk.workspace.glob(f"originals/*/{kept}"))


@pytest.mark.parametrize("name", ["zenobia", "palmyra"])
def test_a_renamed_folder_is_one_case_to_erasure_and_holds(desk, name):
    two_cases(desk)
    desk.run()
    for old, new in (("zenobia", "tadmor"), ("tadmor", "palmyra")):
        (desk.inbox / old).rename(desk.inbox / new)
        desk.run()
    desk.cli("hold", "tadmor")
    assert desk.cli("forget", name, "--yes").exit_code == 1
    desk.cli("hold", name, "--release")
    assert sorted(desk.json("forget", name, "--yes")["erased"]) == ["palmyra", "tadmor", "zenobia"]
    assert desk.run()["left_out"] == 1 and cases(desk) == {"acme"}
    assert holding(desk, *MARKERS, "tadmor", "palmyra", hash_of(SECRET)) == [] and not faults(desk)


def test_a_client_who_leaves_as_another_comes_with_the_same_form_is_another_case(desk):
    def night(**folders):
        for file in desk.inbox.glob("*/*"):
            file.unlink()
        for case, numbers in folders.items():
            for number in numbers:
                desk.write(f"inbox/{case}/{number}.txt", bill(number))
        desk.run()

    night(left=[1, 2, 3], bare=[1], common=[7], stays=[7, 8])
    night(came=[1, 2, 4], alike=[7], stays=[7, 8])
    for case in ("bare", "common", "left"):
        assert desk.json("forget", case, "--yes")["erased"] == [case]
    assert cases(desk) == {"came", "alike", "stays"} and not faults(desk)


def test_a_name_is_the_same_composed_or_not(desk):
    typed = "zénobie"
    stored = unicodedata.normalize("NFD", typed)
    desk.bills(1)
    desk.write(f"inbox/{stored}/okapi.txt", SECRET)
    desk.run(case_pattern=f"({stored})/")
    desk.write(f"inbox/{typed}/okapi-2.txt", f"{SECRET}Again")
    desk.run()
    desk.cli("hold", stored)
    assert desk.cli("forget", typed, "--yes").exit_code == 1
    desk.cli("hold", typed, "--release")
    assert desk.json("forget", typed, "--yes")["documents"] == 2
    assert desk.run()["left_out"] == 2
    assert holding(desk, *MARKERS, "nobie") == [] and not faults(desk)
    assert desk.cli("admit", stored).exit_code == 0 and "left_out" not in desk.run()


def test_later_runs_leave_it_out_and_say_so_until_it_is_admitted(desk, server):
    two_cases(desk)
    desk.run()
    shown = desk.cli("forget", "zenobia", "--yes").stdout
    assert "okapi.txt" in shown and "sourcemark admit zenobia" in shown
    desk.write("inbox/zenobia/okapi-new.txt", f"{SECRET}New")
    night = desk.cli("run", "inbox/acme", "inbox/zenobia", "--spec", "spec.toml", "--workers", 1)
    assert "2 files of 1 erased case left out" in night.stderr and "zenobia" not in night.stderr
    assert desk.json("status")["left_out"] == 2
    assert desk.json("estimate", "inbox", "--spec", "spec.toml", "--workers", 1)["documents"] == 2
    assert holding(desk, *MARKERS) == []
    assert "already erased" in desk.cli("forget", "zenobia").stdout

    assert desk.cli("admit", "acme").exit_code == 2
    assert desk.cli("admit", "zenobia").exit_code == 0
    assert "left_out" not in desk.run() and cases(desk) == {"acme", "zenobia"}
    assert not faults(desk)
    desk.cli("forget", "zenobia", "--yes")
    assert holding(desk, *MARKERS) == [] and not faults(desk)


def test_a_reply_still_in_its_batch_is_discarded(desk, server):
    two_cases(desk)
    server.hold()
    waiting = desk.run(engine="batch", no_wait=True)
    assert desk.json("forget", "zenobia", "--yes")["in_flight"] == 1
    server.release()
    ended = desk.run(engine="batch")
    assert (ended.run, ended.status, ended.documents["total"]) == (waiting.run, "complete", 2)
    assert len(server.calls) == 3 and holding(desk, *MARKERS) == [] and not faults(desk)


@pytest.mark.xdist_group("forked")
def test_a_reply_to_another_process_is_discarded(desk, server):
    two_cases(desk)
    asked, erased = threading.Event(), threading.Event()

    def respond(call):
        if "QUAGGA" in call.text:
            asked.set()
            erased.wait(200)

    server.respond = respond
    with desk.start(
        "run", "inbox", "--spec", "spec.toml", "--engine", "direct", workers=False
    ) as process:
        try:
            assert asked.wait(200)
            assert desk.json("forget", "zenobia", "--yes")["in_flight"] == 1
        finally:
            erased.set()
        process.communicate()
    assert process.returncode == 0 and cases(desk) == {"acme"}
    assert holding(desk, *MARKERS) == [] and not faults(desk)


def test_erasure_waits_for_a_run_that_is_reading_and_for_an_open_view(desk, database):
    two_cases(desk)
    desk.run()
    waiting = threading.Event()
    with Ledger(desk.workspace) as ledger, ThreadPoolExecutor() as pool:
        with ledger.reading() as db:
            assert forget.erasable(db, "zenobia")
            with ledger.delaying_erasure():
                erasing = pool.submit(forget.forget, ledger, "zenobia", waiting.set)
                assert waiting.wait(200) and "zenobia" in cases(desk)
            while "zenobia" in cases(desk):
                assert not erasing.done()
                time.sleep(0.05)
        assert erasing.result()["erased"] == ["zenobia"]
        assert holding(desk, *MARKERS) == []


def test_an_interrupted_erasure_is_reported_and_the_same_command_ends_it(desk, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    two_cases(desk)
    desk.run()
    with monkeypatch.context() as patch:
        patch.setattr(forget, "_sweep_files", interrupt)
        assert desk.cli("forget", "zenobia", "--yes").exit_code == 130
    assert "it has not finished" in faults(desk) and holding(desk, *MARKERS)
    assert desk.cli("forget", "zenobia").exit_code == 0
    assert holding(desk, *MARKERS) == [] and not faults(desk)


def test_it_asks_first_and_a_hold_blocks_it(desk):
    def answering(text):
        return CliRunner().invoke(main, ["forget", "zenobia"], input=text).exit_code

    two_cases(desk)
    desk.run()
    assert [answering(text) for text in ("n\n", "\n", "")] == [1, 1, 1]
    for command in ("forget", "hold"):
        mistyped = desk.cli(command, "Zenobia")
        assert mistyped.exit_code == 2 and 'did you mean "zenobia"' in mistyped.stderr
    assert desk.cli("forget").exit_code == desk.cli("hold", "acme", "--release").exit_code == 2
    desk.cli("hold", "zenobia", "--reason", "Claim 12")
    refused = desk.cli("forget", "zenobia", "--yes")
    assert refused.exit_code == 1 and "Claim 12" in refused.stderr
    assert "Claim 12" in desk.cli("hold").stdout and cases(desk) == {"acme", "zenobia"}
    assert desk.json("hold", "zenobia", "--release") == {"holds": []}
    assert answering("y\n") == 0 and cases(desk) == {"acme"}


@pytest.fixture
def later(monkeypatch):
    """Moves the retention's clock that many days on."""

    def move(days):
        class Later(datetime):
            @classmethod
            def now(cls, zone):
                return datetime.now(zone) + timedelta(days)

        for module in ("pipeline.operations.custody.forget", "ledger.stamps"):
            monkeypatch.setattr(f"sourcemark.{module}.datetime", Later)

    return move


def test_retention_erases_the_cases_that_no_run_has_met_for_the_period(desk, database, later):
    def apply():
        with Ledger(desk.workspace) as ledger:
            return forget.apply_retention(ledger, load_settings(desk.workspace), print)

    two_cases(desk)
    held = desk.write("inbox/held/bill.txt", bill(9))
    first = desk.run()
    desk.cli("hold", "held")
    held.unlink()
    (desk.inbox / "zenobia/okapi.txt").unlink()
    later(31)
    desk.run()
    assert apply() == 0 and "no retention is set" in desk.cli("forget", "--expired").stderr
    desk.settings("[storage]\nretention_days = 999999999999")
    assert apply() == 0
    desk.settings("[storage]\nretention_days = 30")
    assert [apply(), apply()] == [1, 0]
    assert {each["case"] for each in desk.findings(first.run)} == {"acme", "held"}
    assert holding(desk, *MARKERS) == [] and not faults(desk)
    desk.cli("hold", "held", "--release")
    assert desk.json("forget", "--expired", "--yes")["erased"] == ["held"]
    two_cases(desk)
    desk.run()
    assert cases(desk) == {"acme", "zenobia"}
