"""How right the `rules` engine is on a labelled corpus, beside a naive regex and invoice2data.

    python benchmarks/accuracy.py CORPUS [--part development|held-out] [--misses] [--cache DIR]

CORPUS holds invoices/, receipts/ and contracts/, each with a truth.jsonl; see docs/rules.md.
"""

import argparse
import hashlib
import json
import pickle
import statistics
import time
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

from accuracy_peers import by_invoice2data, by_regex

from sourcemark.extract.content import Content
from sourcemark.extract.proof import prove
from sourcemark.extract.rules import point
from sourcemark.extract.spec import load_spec
from sourcemark.ingest.reading import VERSION, read_bytes

PARTS = ("development", "held-out")
SPECS = {"invoices": "invoice", "receipts": "receipt", "contracts": "contract"}


def part_of(row):
    """A third of the layouts, shops and filers are held out, chosen by a hash of their name."""
    return PARTS[hashlib.sha256(row["family"].encode()).digest()[0] % 3 == 0]


def read(path, cache):
    data = path.read_bytes()
    if cache is None:
        return read_bytes(data, path.name)
    stored = cache / f"{VERSION}-{hashlib.sha256(data).hexdigest()}"
    if stored.exists():
        return pickle.loads(stored.read_bytes())
    document = read_bytes(data, path.name)
    if not document.error:
        cache.mkdir(parents=True, exist_ok=True)
        stored.write_bytes(pickle.dumps(document))
    return document


def agrees(given, truth):
    """Text is compared without case or white space. A currency counts when both name one."""
    if given is None:
        return False
    if isinstance(truth, dict):
        currencies = {given["currency"], truth["currency"]} - {None}
        return Decimal(given["amount"]) == Decimal(truth["amount"]) and len(currencies) < 2
    return "".join(given.split()).casefold() == "".join(truth.split()).casefold()


def measure(corpus, parts, cache, show_misses):
    tallies, seconds = defaultdict(Counter), defaultdict(list)
    for folder, name in SPECS.items():
        spec = load_spec(name)
        for row in map(json.loads, (corpus / folder / "truth.jsonl").read_text().splitlines()):
            if part_of(row) not in parts:
                continue
            path = corpus / folder / row["file"]
            group = folder
            if folder == "receipts":
                group = "receipt text" if path.suffix == ".txt" else "receipt scans"
            document = read(path, cache)
            content = Content(document.pages, document.metadata, row["locale"])
            findings = {f.field: f for f in prove(content, spec, [point(content, spec)])}
            started = time.process_time()
            point(content, spec)  # again, now that the mentions are known
            seconds[group].append(time.process_time() - started)
            peers = {"regex": by_regex("\n".join(p.text for p in document.pages), row["locale"])}
            if folder == "invoices":
                peers["invoice2data"] = by_invoice2data(path)

            for field, truth in row["fields"].items():
                finding, tally = findings[field], tallies[group, field, part_of(row)]
                right = agrees(finding.value, truth)
                tally["all"] += 1
                tally["right" if right else "wrong" if finding.value else "abstained"] += 1
                if finding.confidence == "established":
                    tally.update({"established": 1, "established right": int(right)})
                for peer, values in peers.items():
                    if field in values:
                        tally[peer] += agrees(values[field], truth)
                if show_misses and not right:
                    given = finding.value or finding.candidates or finding.status
                    print(f"{path.name} {field}: {truth}, not {given}", end=" ")
                    print(f"({finding.confidence}, {finding.reason}) {finding.quote!r}")
    return tallies, seconds


def report(tallies, seconds):
    print("| Documents | Field | Part | Right | Wrong | Abstained | Established: right", end="")
    print(" | Regex | invoice2data |\n" + "|---" * 9 + "|")
    for (group, field, part), tally in sorted(tallies.items()):
        share = f" ({tally['right'] / tally['all']:.0%})" if tally["all"] >= 30 else ""
        cells = [group, f"`{field}`", part, f"{tally['right']} of {tally['all']}{share}"]
        cells += [tally["wrong"], tally["abstained"]]
        cells.append(f"{tally['established right']} of {tally['established']}")
        cells += [tally.get(peer, "") for peer in ("regex", "invoice2data")]
        print("| " + " | ".join(map(str, cells)) + " |")
    print()
    for group, times in sorted(seconds.items()):
        print(f"{group}: median {1000 * statistics.median(times):.1f} ms of CPU to point")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--part", choices=PARTS, help="measure only this part")
    parser.add_argument("--misses", action="store_true", help="list each miss with its quote")
    parser.add_argument("--cache", type=Path, help="a folder of your own to keep readings in")
    options = parser.parse_args()
    parts = [options.part] if options.part else PARTS
    report(*measure(options.corpus, parts, options.cache, options.misses))


if __name__ == "__main__":
    main()
