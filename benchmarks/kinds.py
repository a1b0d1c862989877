"""How often `rules` gives a corpus's documents the kind of their folder.

    python benchmarks/kinds.py CORPUS

Pictures are left out, since the corpus has each one's text too.
"""

import json
import sys
import tempfile
from collections import Counter
from hashlib import sha256
from pathlib import Path

from sourcemark.extract.content import Content
from sourcemark.extract.kinds.titles import shown_kind
from sourcemark.extract.spec.load import load_spec
from sourcemark.ingest.read import read_bytes

FOLDERS = {
    **{"invoices": "invoice", "einvoices": "invoice", "receipts": "receipt", "adbuys": "adbuy"},
    **{"contracts": "contract", "quarterlies": "quarterly_report", "bank": "bank_statement"},
}
SPEC = """
kinds.invoice.spec = "invoice"
kinds.receipt.spec = "receipt"
kinds.contract.spec = "contract"
kinds.adbuy.spec = {adbuy}
kinds.quarterly_report.labels = ["quarterly report", "form 10-q"]
kinds.bank_statement = {{}}
"""


def main(corpus):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mixed.toml")
        path.write_text(SPEC.format(adbuy=json.dumps(str(corpus.absolute() / "adbuy.toml"))))
        kinds = load_spec(path).kinds
    tally = Counter()
    for folder, kind in FOLDERS.items():
        truth = corpus / folder / "truth.jsonl"
        rows = map(json.loads, truth.read_text("utf-8").splitlines() if truth.exists() else [])
        families = {row["file"]: row.get("family") for row in rows}
        for file in sorted((corpus / folder).iterdir()):
            if file.suffix not in (".jsonl", ".jpg", ".png"):
                read = read_bytes(file.read_bytes(), file.name)
                shown = shown_kind(Content(read.pages, read.metadata, None), kinds)
                held = sha256((families.get(file.name) or file.name).encode()).digest()[0] % 3 == 0
                part = "held-out" if held else "development"
                tally[part, folder, bool(shown) and shown.sort.kind == kind] += 1
    for part, folder in sorted({key[:2] for key in tally}):
        right, wrong = tally[part, folder, True], tally[part, folder, False]
        print(f"| {part} | {folder} | {right} of {right + wrong} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
