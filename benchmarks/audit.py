"""`verify`, `audit` and `forget` on a night's workspace, beside one a hundredth of its size.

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
    "verify the workspace": ("verify", "--no-reread"),
    "and read it again": ("verify",),
    "audit the run": ("audit", "--out", "run"),
    "verify its bundle": ("verify", "run", "--no-reread"),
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
        small, large = Path(scratch, "hundredth"), Path(scratch, "whole")
        night.nights(small, count // 100)
        measure_all(small, count // 100)
        first = None
        if arguments.night:
            shutil.copytree(arguments.night / ".sourcemark", large / ".sourcemark")
        else:
            first, _ = night.nights(large, count)
        whole = measure_all(large, count)
        sizes = [_size(each / "case") for each in (small, large)]
    ratio = sizes[1] / sizes[0]
    print(f"one case's bundle: {sizes[0]:,} and {sizes[1]:,} bytes, {ratio:.2f} times (target 1.5)")
    others = whole["verify the workspace"].cpu_seconds
    again = whole["and read it again"].cpu_seconds - others
    print(f"reading the originals again takes {again:.1f} CPU s")
    if first:
        print(f"the other checks take {others / first.cpu_seconds:.2f} of the night (target 0.2)")


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


if __name__ == "__main__":
    main()
