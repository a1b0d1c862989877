"""`verify`, `audit` and `forget` on a night's workspace, beside one a tenth of its size.

Run `python benchmarks/audit.py [--documents N] [--night DIR]`. `--night` names a folder that
`night.py --keep` left, which is copied and not changed; otherwise one is built. Memory is the peak
of the summed resident sets of the command and its workers.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import night

CASE = "client-00000"
COMMANDS = {
    "verify the workspace": ("verify",),
    "audit the run": ("audit", "--out", "run"),
    "verify its bundle": ("verify", "run"),
    "audit one case": ("audit", "--out", "case", "--case", CASE),
    "verify that bundle": ("verify", "case"),
    "forget one case": ("forget", CASE, "--yes"),
}


def measure_all(folder: Path, count: int) -> dict[str, night.Measured]:
    measured = {}
    for title, words in COMMANDS.items():
        measured[title] = night.measure(folder, *words)
        print(f"{count:7,} documents  {title:21} {measured[title]}", flush=True)
    for title in ("verify the workspace", "verify its bundle"):
        assert measured[title].output["checked"]["value"] == 5 * count
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=80_000)
    parser.add_argument("--night", type=Path, help="a night of that many documents, already built")
    arguments = parser.parse_args()
    count = arguments.documents
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "tenth"), Path(scratch, "whole")
        night.nights(small, count // 10)
        tenth = measure_all(small, count // 10)
        if arguments.night:
            shutil.copytree(arguments.night / ".sourcemark", large / ".sourcemark")
        else:
            night.nights(large, count)
        whole = measure_all(large, count)
    for title in COMMANDS:
        ratio = whole[title].cpu_seconds / tenth[title].cpu_seconds
        print(f"{title}: ten times the documents take {ratio:.1f} times the CPU")


if __name__ == "__main__":
    main()
