"""A user's folder: an inbox, a spec and a workspace, with the API and the command line on it."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

import sourcemark
from sourcemark.cli import main
from support.forking import Forked

SPEC = """\
name = "bills"
policy = "policy.md"

[fields.invoice_number]
type = "text"
description = "The invoice's number"

[fields.total]
type = "money"
description = "The total to pay"
"""
COMMAND = [sys.executable, "-m", "sourcemark"]


def bill(number):
    return f"Invoice number: INV-{number:04}\nTotal: EUR {100 + number}.50\n"


@dataclass
class Desk:
    """The tests' working directory, so `.sourcemark` in it is the workspace."""

    folder: Path

    def __post_init__(self):
        self.inbox, self.workspace = self.folder / "inbox", self.folder / ".sourcemark"
        self.write("spec.toml", SPEC)
        self.write("policy.md", "Take only what the document states.")

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def bills(self, count, case="acme"):
        return [self.write(f"inbox/{case}/bill-{n:04}.txt", bill(n)) for n in range(count)]

    def settings(self, text):
        self.write(".sourcemark/sourcemark.toml", text)

    def run(self, **options):
        return sourcemark.run(
            "inbox", **{"spec": "spec.toml", "poll": 0.01, "workers": 1} | options
        )

    def cli(self, *words):
        """The command line in this process: `.exit_code`, `.stdout` and `.stderr`."""
        return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)

    def json(self, *words):
        return json.loads(self.cli(*words, "--json").stdout)

    def start(self, *words, workers=True):
        """The command line in a process of its own."""
        if words[0] != "serve":  # which sets the environment before it imports anything
            return Forked(*words, workers=workers)
        pipe = subprocess.PIPE
        return subprocess.Popen([*COMMAND, *map(str, words)], stdout=pipe, stderr=pipe, text=True)

    def findings(self, *words):
        assert self.cli("export", *words, "--out", "exported.jsonl").exit_code == 0
        lines = (self.folder / "exported.jsonl").read_bytes().splitlines()
        return [json.loads(line) for line in lines]
