"""How right the `rules` engine is on a labelled corpus, beside a naive regex and invoice2data.

    python benchmarks/accuracy.py CORPUS [--only FOLDER] [--part development|held-out] [--misses]

CORPUS holds invoices/, receipts/, contracts/, adbuys/, einvoices/ and bank/, each with a
truth.jsonl, and the spec adbuy.toml; see docs/benchmarks.md.
The run and the scoring are those of `sourcemark eval`, for the peers too.
"""

import argparse
import hashlib
import tempfile
from collections import defaultdict
from pathlib import Path

from accuracy_peers import by_invoice2data, by_regex

from sourcemark.domain.findings import Finding
from sourcemark.domain.values import from_json
from sourcemark.ingest.read import read_bytes
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.evaluation.scores import mark, score
from sourcemark.pipeline.evaluation.truth_file import load_truth
from sourcemark.pipeline.operations.accuracy.evaluate import evaluate

PARTS = ("development", "held-out")
SPECS = {
    "invoices": "invoice",
    "receipts": "receipt",
    "contracts": "contract",
    "adbuys": "adbuy.toml",
    "einvoices": "invoice",
    "bank": "bank_statement",
}
ALL = "*"  # in place of a field, for the row that sums them
PEERS = ("regex", "invoice2data")


def part_of(row):
    """A third of the layouts, shops and filers, or else of the files, are held out by a hash."""
    return PARTS[hashlib.sha256((row.family or row.file).encode()).digest()[0] % 3 == 0]


def group_of(folder, file):
    if folder != "receipts":
        return folder
    return "receipt text" if file.endswith(".txt") else "receipt scans"


def peer_values(path, locale):
    """The regex is given Sourcemark's own text, OCR included. invoice2data reads the file."""
    if path.parent.name in ("adbuys", "einvoices", "bank"):
        return {}  # neither peer is made for these
    pages = read_bytes(path.read_bytes(), path.name).pages
    values = {"regex": by_regex("\n".join(page.text for page in pages), locale)}
    if path.parent.name == "invoices":
        values["invoice2data"] = by_invoice2data(path)
    return values


def peer_mark(ours, value):
    status = "not_stated" if value is None else "found"
    finding = Finding(ours.field.name, status, value=from_json(ours.field, value))
    return mark(ours.file, ours.field, ours.expected, {"": finding})


def measure(corpus, folders, parts, workspace):
    """The marks of each engine, by kind of document, field and part."""
    marks = defaultdict(lambda: defaultdict(list))
    for folder in folders:
        spec = corpus / SPECS[folder] if SPECS[folder].endswith(".toml") else SPECS[folder]
        truth = corpus / folder / "truth.jsonl"
        result = evaluate(truth, spec=spec, workspace=workspace, observer=Observer())
        rows = {row.file: row for row in load_truth(truth, result.asked.spec)}
        rows = {file: row for file, row in rows.items() if part_of(row) in parts}
        peers = {file: peer_values(truth.parent / file, row.locale) for file, row in rows.items()}
        for ours in (each for each in result.marks if each.file in rows):
            name, part = ours.field.name, part_of(rows[ours.file])
            engines = marks[group_of(folder, ours.file), name, part]
            engines["rules"].append(ours)
            marks[group_of(folder, ours.file), ALL, part]["rules"].append(ours)
            for peer, values in peers[ours.file].items():
                if name in values:
                    engines[peer].append(peer_mark(ours, values[name]))
    return marks


def report(marks):
    headings = ["Documents", "Field", "Part", "Right", "Wrong", "Abstained", "Established: right"]
    headings += [f"{peer}: right, wrong" for peer in PEERS]
    print("| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    for (group, field, part), engines in sorted(marks.items()):
        ours = score(engines["rules"])
        sure = ours["established"]
        share = f" ({ours['accuracy']['share']:.0%})" if ours["labelled"] >= 30 else ""
        cells = [group, f"`{field}`", part, f"{ours['right']} of {ours['labelled']}{share}"]
        cells += [ours["wrong"], ours["abstained"]]
        cells.append(f"{sure['right']} of {sure['right'] + sure['wrong']}")
        for theirs in (score(engines[peer]) for peer in PEERS):
            cells.append(f"{theirs['right']}, {theirs['wrong']}" if theirs["labelled"] else "")
        print("| " + " | ".join(map(str, cells)) + " |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", choices=SPECS, help="run only this folder")
    parser.add_argument("--part", choices=PARTS, help="report only this part")
    parser.add_argument("--misses", action="store_true", help="list each miss with its quote")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as workspace:
        folders = [options.only] if options.only else SPECS
        marks = measure(
            options.corpus, folders, [options.part] if options.part else PARTS, workspace
        )
    report(marks)
    for (_, field, _), engines in marks.items() if options.misses else ():
        for miss in engines["rules"] if field == ALL else ():
            if miss.outcome != "right":
                print(miss.to_json())


if __name__ == "__main__":
    main()
