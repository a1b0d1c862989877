"""`run`, `demo`, `rerun` and `status` as a user types them."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from sourcemark.cli import main
from sourcemark.testing import Error, Expired
from support.needs import shared

RUN = ("run", "inbox", "--spec", "spec.toml", "--workers", 1)


def test_the_demo_runs_from_anywhere_and_shows_values_with_their_quotes(desk):
    result = desk.cli("demo")
    assert result.exit_code == 0
    for words in ("EUR 4,200,000,000", "4,2 Md€", "ambiguous", "complete", "sourcemark review"):
        assert words in result.stdout


def test_with_json_standard_output_is_the_summary_alone(desk):
    desk.bills(2)
    result = desk.cli(*RUN, "--json")
    summary = json.loads(result.stdout)
    assert (result.exit_code, summary["findings"]) == (0, {"found": 4})
    assert "Reading files" in result.stderr
    assert desk.json("status") == desk.json("status", summary["run"]) == summary


def test_bad_files_are_missing_with_their_reasons_and_the_rest_go_on(desk):
    desk.bills(1)
    desk.write("inbox/acme/corrupt.pdf", b"%PDF-1.7\nnothing more")
    desk.write("inbox/acme/empty.txt", b"")
    desk.write("inbox/acme/unknown.bin", bytes(range(256)) * 4)
    result = desk.cli(*RUN, "--out", "out.jsonl")
    assert result.exit_code == 3
    summary = desk.json("status")
    assert summary["findings"] == {"found": 2, "unreadable": 6}
    assert len({each["reason"] for each in summary["missing"]}) == 3
    assert all(each["source"] in result.stdout and each["new"] for each in summary["missing"])
    assert len((desk.folder / "out.jsonl").read_text().splitlines()) == 8


def test_a_waiting_run_that_a_later_one_replaced_says_how_to_end_it(desk, server):
    desk.bills(1)
    server.hold()
    first = desk.json(*RUN, "--engine", "batch", "--no-wait")["run"]
    assert "Run the same command again" in desk.cli("status").stdout
    server.release()
    desk.cli(*RUN)
    assert f"sourcemark cancel {first}" in desk.cli("status", first).stdout


def test_a_failed_request_is_shown_with_the_command_that_sends_it_again(desk, server):
    desk.bills(2)
    server.respond = lambda call: Error("api_error") if "0001" in call.text else None
    result = desk.cli(*RUN, "--engine", "batch", "--poll", 0, "--max-attempts", 2)
    custom_id = server.calls[-1].custom_id
    assert (result.exit_code, len(server.calls)) == (3, 3)
    assert custom_id in result.stdout
    assert "sourcemark rerun --failed" in result.stdout
    server.respond = None
    again = desk.cli("rerun", custom_id, "--engine", "Direct")
    assert (again.exit_code, len(server.calls), len(server.batches)) == (0, 4, 2)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("run", "nowhere", "--spec", "invoice"), "nowhere"),
        (("run", "inbox", "--spec", "invoce"), "invoice"),
        (("run", "inbox", "--spec", "policy.md"), "policy.md"),
        ((*RUN, "--locale", "xx_YY"), "xx_YY"),
        ((*RUN, "--out", "findings.doc"), ".parquet"),
        ((*RUN, "--out", "no/such/folder.csv"), "no folder"),
        ((*RUN, "--max-attempts", 0), "max_attempts"),
        ((*RUN, "--max-cost", "much"), "max_cost"),
        ((*RUN, "--poll", "nan"), "poll"),
        ((*RUN, "--case-pattern", "("), "--case-pattern"),
        ((*RUN, "--case-pattern", os.fsdecode(b"(caf\xe9)")), "not UTF-8"),
        ((*RUN, "--engine", "batch"), "ANTHROPIC_API_KEY"),
        ((*RUN, "--engine", "direct"), "ANTHROPIC_API_KEY"),
        (("status",), "no runs"),
        (("rerun", "sm-1"), "no runs"),
        (("read", "inbox"), "folder"),
    ],
)
def test_bad_usage_exits_2_with_the_cause_and_leaves_no_workspace(desk, words, cause):
    desk.bills(1)
    result = desk.cli(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not desk.workspace.exists()


def test_a_misspelt_setting_is_named_with_the_right_one(desk):
    desk.bills(1)
    desk.settings("[batches]\nmax_request = 5")
    result = desk.cli(*RUN)
    assert result.exit_code == 2
    assert 'did you mean "batches.max_requests"' in result.stderr


def test_a_file_name_cannot_drive_the_terminal(desk):
    desk.write("inbox/acme/\x1b[2J[bold]x.txt", b"")
    shown = desk.cli(*RUN).stdout
    assert "\x1b" not in shown
    assert "[bold]x.txt" in shown


def test_a_folder_whose_name_is_not_utf8_can_be_named_in_a_command(desk):
    latin = os.fsdecode(b"caf\xe9")
    desk.bills(1, case=latin)
    desk.run()
    assert desk.json("report", latin)["case"] == "caf\\xe9"
    assert "ANTHROPIC_API_KEY" in desk.cli("investigate", latin, "--question", "Why?").stderr
    assert desk.json("normalize", "inbox", "--out", f"{latin}.csv", "--workers", 1)["files"] == 1
    assert desk.json("doctor", "--workspace", latin)["ok"]
    for command in ("status", "rerun", "cancel"):
        refused = desk.cli(command, latin)
        assert (refused.exit_code, '"caf' in refused.stderr) == (2, True)


def test_a_letter_that_the_output_cannot_encode_is_shown_as_an_escape(desk):
    desk.write("bill.txt", "Total: 5,00 €")
    shown = CliRunner(charset="ascii").invoke(main, ["read", "bill.txt"])
    assert (shown.exit_code, "5,00 \\u20ac" in shown.stdout) == (0, True)


IMPORTS = """
import sys
from sourcemark.cli import main
for words in sys.argv[1:]:
    try:
        main(words.split())
    except SystemExit as ended:
        heavy = sys.modules.keys() & {"sqlalchemy", "prefect", "anthropic"}
        print("ended:", ended.code, *heavy)
"""


def test_help_status_and_a_run_by_the_rules_import_neither_prefect_nor_the_sdk(desk):
    desk.bills(1)
    desk.run()  # so that the next one needs no worker
    command = [sys.executable, "-c", IMPORTS, "--help", " ".join(map(str, RUN)), "status"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    ends = [line for line in lines if line.startswith("ended:")]
    assert ends == ["ended: 0", "ended: 0 sqlalchemy", "ended: 0 sqlalchemy"]


def test_every_value_from_real_invoices_has_its_quote_in_its_document(desk, server):
    faults = iter([Error("overloaded_error"), None, Expired(), Error("overloaded_error")])
    server.respond = lambda call: next(faults, None)
    invoices = desk.inbox
    for number in (2, 4, 6, 7, 12, 14, 18, 29):  # with a text layer: OCR has tests of its own
        name = f"invoice-{number:03}.pdf"
        desk.write(f"inbox/{name}", shared(f"corpus/invoices/{name}").read_bytes())
    for engine in ("rules", "batch"):
        options = ("--engine", engine, "--poll", 0, "--max-attempts", 9, "--out", "findings.jsonl")
        summary = desk.json("run", invoices, "--spec", "invoice", "--workers", 1, *options)
        assert summary["documents"]["pending"] == 0
        assert not any(each["retryable"] for each in summary["missing"] if each["custom_id"])
        found = [each for each in desk.findings() if each["status"] == "found"]
        assert len(found) > 4
        assert desk.cli("verify", "--workers", 1).exit_code == 0
        for each in found[:: len(found) // 4]:
            page = desk.json("read", invoices / each["document"])["pages"][each["page"] - 1]
            assert page["text"][each["start"] : each["end"]] == each["quote"]
    assert any(call.seen for call in server.calls)  # some were sent again
