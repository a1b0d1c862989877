"""The figures of quarterly reports, pointed at rightly: does each come out in its full size?

Run `python benchmarks/quarterlies.py [FOLDER] [--only NAME] [--verbose]`. Each report goes through
`sourcemark run`, with the test server for a model. The labels give no page, so a pointer goes to
the line that prints the figure and best fits its name. Signs are not scored: the labels give an
outflow now as positive and now as negative.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from sourcemark.domain.documents import Page
from sourcemark.ingest.read import read_bytes
from sourcemark.testing import Reply, Server

CORPUS = Path(__file__).resolve().parents[2] / "shared/corpus/quarterlies"
WAYS = {
    "money, row": ("money", True),
    "number, row": ("number", True),
    "money, cell": ("money", False),
}


def pointer(figure: dict[str, str], pages: Sequence[Page], *, row: bool) -> dict[str, Any] | None:
    """Where a figure is printed: in a row under a fitting label if possible, and first."""
    zeros = "0*" if "." in figure["printed"] else r"(?:\.0+)?"  # the labels drop them
    printed = re.compile(rf"(?<![\w.,]){re.escape(figure['printed'])}{zeros}(?!\w|[.,]\d)")
    stems = [word[:5] for word in figure["item"].split("_") if len(word) > 2]
    places = []
    for page in pages:
        for line in page.text.split("\n"):
            for found in printed.finditer(line):
                after = line[found.end() :]
                percent = bool(re.match(r"\)?\s?%", after))
                if percent and figure["unit"] != "%":
                    continue
                in_cell = "\t" in line[: found.start()] and not re.match(r",? [a-z]", after)
                if in_cell or re.match(r" ?(?:[mb]illion|%|per )", after):
                    fit = sum(stem in line.lower() for stem in stems)
                    rare = len(figure["printed"]) > 3
                    rank = (percent, in_cell, fit > 0) if rare else (percent, fit, in_cell)
                    quote = line if row else found[0]
                    places.append(
                        (rank, {"page": page.number, "quote": [quote], "value": found[0]})
                    )
    return max(places, key=lambda place: place[0])[1] if places else None


def outcome(figure: dict[str, str], status: str, value: Any) -> str:
    """Right or wrong, or else the status of a finding with no value."""
    if status != "found":
        return status
    amount = Decimal(value["amount"] if isinstance(value, dict) else value)
    return "right" if abs(amount) == abs(Decimal(figure["value"])) else "wrong"


def run(path: Path, fields: dict[str, tuple[str, Any]]) -> dict[str, Any]:
    """The finding for each field, given its type and the pointer that the model is to reply."""
    reply = {
        "answers": [{"field": name, "row": 0} | at for name, (_, at) in fields.items() if at],
        "not_stated": [name for name, (_, at) in fields.items() if not at],
    }
    spec = "".join(f'[fields.{name}]\ntype = "{kind}"\n' for name, (kind, _) in fields.items())
    with tempfile.TemporaryDirectory() as folder, Server(lambda call: Reply(reply)) as server:
        Path(folder, "spec.toml").write_text(f'name = "quarterly"\n{spec}')
        Path(folder, "inbox").mkdir()
        Path(folder, "inbox", path.name).write_bytes(path.read_bytes())
        env = os.environ | {"ANTHROPIC_BASE_URL": server.url, "ANTHROPIC_API_KEY": server.api_key}
        words = "run inbox --spec spec.toml --engine batch --poll 0.1 --out out.jsonl"
        command = [sys.executable, "-m", "sourcemark", *words.split()]
        subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
        lines = Path(folder, "out.jsonl").read_text().splitlines()
    return {finding["field"]: finding for finding in map(json.loads, lines)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=CORPUS)
    parser.add_argument("--only", help="one report's file name")
    parser.add_argument("--verbose", action="store_true", help="list what is not right")
    options = parser.parse_args()
    figures = list(map(json.loads, (options.folder / "figures.jsonl").read_text().splitlines()))
    for name in [options.only] if options.only else sorted({f["file"] for f in figures}):
        path = options.folder / name
        pages = read_bytes(path.read_bytes(), name).pages
        asked = {
            f"f{number}_{n}": (way, figure, kind if figure["unit"] == "USD" else "number", at)
            for n, (way, (kind, row)) in enumerate(WAYS.items())
            for number, figure in enumerate(figures)
            if figure["file"] == name
            for at in [pointer(figure, pages, row=row)]
        }
        found = run(path, {field: (kind, at) for field, (_, _, kind, at) in asked.items()})
        counts: dict[str, Counter[str]] = {way: Counter() for way in WAYS}
        for field, (way, figure, _, at) in asked.items():
            result = outcome(figure, found[field]["status"], found[field]["value"])
            counts[way][result] += 1
            if options.verbose and result != "right":
                print(f"  {result}: {figure['item']} {figure['value']}, {way}, {at}")
        for way, count in counts.items():
            print(f"{name:10} {way:12} {dict(count)}")


if __name__ == "__main__":
    main()
