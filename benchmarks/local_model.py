"""A real model behind llama.cpp's server, asked through `--engine direct` with no key.

    python benchmarks/local_model.py LLAMA_SERVER MODEL.gguf [--documents N] [--keep DIR]

The figures are that model's own, and say nothing of Claude. Exits 1 if a reply was off the schema.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx

import sourcemark
from sourcemark.pipeline.settings import FILE

SPEC = """\
name = "bills"
[fields.invoice_number]
type = "text"
description = "The invoice's number"
[fields.total]
type = "money"
description = "The total to pay"
[fields.due_date]
type = "date"
description = "The date by which it must be paid"
"""
FIELDS = ("invoice_number", "total", "due_date")
# Each text, and the words of each field's true value. None is not stated.
DOCUMENTS = {
    "Invoice number: INV-2041\nDue date: 14 March 2026\nTotal: EUR 318.40\n": (
        ("INV-2041", "318.40", "2026-03-14")
    ),
    "Oakfield Supplies\nInvoice no. A-7731\nSubtotal: £200.00\nVAT: £40.00\nTotal due: £240.00\n": (
        ("A-7731", "240.00", None)
    ),
    "Facture n° F-0912\nÉchéance : 30 avril 2026\nTotal TTC : 1 250,00 €\n": (
        ("F-0912", "1250.00", "2026-04-30")
    ),
    "Please pay USD 75.10 for our invoice 88-B by 2 June 2026.\n": ("88-B", "75.10", "2026-06-02"),
    "Rechnung Nr. R-5520\nGesamtbetrag: 96,30 EUR\n": ("R-5520", "96.30", None),
    "Minutes of the meeting. Nothing was decided.\n": (None, None, None),
}


def outcome(finding: dict, truth: str | None) -> str:
    if finding["status"] == "found":
        right = truth is not None and truth in str(finding["value"])
        return "right value" if right else f"wrong value, {finding['confidence']}"
    if finding["status"] == "not_stated":
        return "wrongly not stated" if truth else "rightly not stated"
    return f"no value: {finding['status']}"


def measure(folder: Path, count: int) -> bool:
    truths = {}
    (folder / "inbox").mkdir(parents=True)
    (folder / "workspace").mkdir()
    for number, (text, values) in enumerate(list(DOCUMENTS.items())[:count]):
        (folder / f"inbox/{number}.txt").write_text(text, encoding="utf-8")
        truths[f"{number}.txt"] = dict(zip(FIELDS, values, strict=True))
    (folder / "spec.toml").write_text(SPEC)
    # A small model may repeat itself for as long as it is let.
    (folder / "workspace" / FILE).write_text("[run]\nmax_tokens = 220\nmax_attempts = 1\n")
    summary = sourcemark.run(
        folder / "inbox",
        spec=folder / "spec.toml",
        engine="direct",
        workspace=folder / "workspace",
        workers=1,
        out=folder / "findings.jsonl",
    )
    lines = (folder / "findings.jsonl").read_bytes().splitlines()
    findings = list(map(json.loads, lines))
    print(f"{summary.requests['sent']} requests, {summary.cost}")
    counted = Counter(outcome(each, truths[each["document"]][each["field"]]) for each in findings)
    for name, times in counted.most_common():
        print(f"{times:4} {name}")
    return not any("off the schema" in each["reason"] for each in summary.missing)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server")
    parser.add_argument("model")
    parser.add_argument("--documents", type=int, default=len(DOCUMENTS))
    parser.add_argument("--keep", type=Path, help="a new folder for the workspace and findings")
    given = parser.parse_args()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    os.environ["ANTHROPIC_BASE_URL"] = url = f"http://127.0.0.1:{port}"
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "SOURCEMARK_DATABASE_URL"):
        os.environ.pop(name, None)
    options = f"--host 127.0.0.1 --port {port} --threads 1 --ctx-size 4096 --parallel 1"
    command = [given.server, "--model", given.model, *options.split()]
    with (
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as server,
        tempfile.TemporaryDirectory() as scratch,
    ):
        try:
            while not _is_up(url):
                if server.poll() is not None:
                    sys.exit(f"the server stopped; try: {' '.join(command)}")
                time.sleep(0.5)
            print(Path(given.model).name)
            held = measure(given.keep or Path(scratch), given.documents)
        finally:
            server.terminate()
    print(f"{sum(os.times()[2:4]):.0f} CPU seconds in the server and workers")
    sys.exit(not held)


def _is_up(url: str) -> bool:
    try:
        return httpx.get(f"{url}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False


if __name__ == "__main__":
    main()
