"""`diff`, and the drawing up of conflicts and checks, on a night and on a tenth of it.

Run `python benchmarks/diff.py [--documents N] [--night DIR]`. DIR is a folder that `night.py
--keep` left, of N documents; it gains a run. The hard case for `diff` is a run under another spec
and engine, in which every document has a new proof and two changes.
"""

import argparse
import tempfile
import time
from pathlib import Path

import night
import night_files

from sourcemark.ledger import flags, runs
from sourcemark.ledger.database import Ledger
from sourcemark.provenance import report
from sourcemark.provenance.assessment import assess

RENAMED = night_files.SPEC.replace("[fields.reference]", '[fields.ours]\nlabels = ["reference"]')


def flagging(folder: Path) -> None:
    """Time the step that ends a run, in a transaction that is then undone."""
    with Ledger(folder / ".sourcemark") as ledger, ledger.writing() as db:
        run = runs.find(db)
        earlier = runs.before(db, run)
        steps = {
            "flags, unchanged": lambda: (flags.clear(db, run.id), assess(db, run)),
            "flags, afresh": lambda: (
                [flags.clear(db, each.id) for each in (earlier, run)],
                assess(db, run),
            ),
            "list 50 flags": lambda: flags.listed(db, run, "check", limit=50),
            "one case's report": lambda: report.of_case(db, run, "client-00050"),
        }
        for name, step in steps.items():
            started = time.process_time()
            step()
            print(f"  {name:18} {time.process_time() - started:17.3f} CPU s", flush=True)
        db.rollback()


def compare(folder: Path, count: int) -> night.Measured:
    print(f"{count:,} documents")
    flagging(folder)
    same = night.measure(folder, "diff")
    assert same.output["changes"] == []
    print(f"  diff, unchanged    {same}", flush=True)
    (folder / "renamed.toml").write_text(RENAMED)
    night.measure(folder, "run", "inbox", "--spec", "renamed.toml")
    changed = night.measure(folder, "diff")
    assert changed.output["counts"]["values"] >= 2 * count
    print(f"  diff, all changed  {changed}", flush=True)
    return changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=80_000)
    parser.add_argument("--night", type=Path, help="use this folder for the whole night")
    arguments = parser.parse_args()
    count = arguments.documents
    with tempfile.TemporaryDirectory() as scratch:
        night.nights(Path(scratch, "tenth"), count // 10)
        tenth = compare(Path(scratch, "tenth"), count // 10)
        if not arguments.night:
            night.nights(Path(scratch, "whole"), count)
        whole = compare(arguments.night or Path(scratch, "whole"), count)
    print(f"ten times the files take {whole.cpu_seconds / tenth.cpu_seconds:.1f} times the CPU")
    print(f"the peak is {whole.mebibytes:.0f} MiB (target: under 1,024)")


if __name__ == "__main__":
    main()
