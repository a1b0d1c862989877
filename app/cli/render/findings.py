"""A run's first findings, a line each under their document, fitted to the terminal."""

from itertools import groupby, islice
from typing import Any

from rich.text import Text

from sourcemark.cli.render.terminal import console, say
from sourcemark.domain.values import display
from sourcemark.exports.escape import plain
from sourcemark.ledger.queries import findings
from sourcemark.ledger.store import runs
from sourcemark.pipeline.summary import Summary
from sourcemark.pipeline.workspace import open_ledger

_STATED = ("found", "ambiguous", "unverified")
_MOST_FINDINGS = 40
_MOST_CANDIDATES = 3
# A longer value pushes its own line to the right, not the whole column. It is never cut.
_WIDEST_COLUMN = 30


def show(summary: Summary, workspace: str | None) -> None:
    total = sum(summary["findings"].get(status, 0) for status in _STATED)
    if not total:
        return
    with open_ledger(workspace) as ledger, ledger.reading() as db:
        every = findings.of_run(db, runs.find(db, summary.run))
        first = list(islice((each for each in every if each["status"] in _STATED), _MOST_FINDINGS))
    columns = zip(*map(_cells, first), strict=True)
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in columns]
    out = console()
    for document, own in groupby(first, lambda each: each["document"]):
        say(plain(document), "bold")
        for each in own:
            field, value, standing = map(str.ljust, _cells(each), widths)
            line = Text(f"  {field}  {value}  ")
            line.append(standing, "green" if each["confidence"] == "established" else "yellow")
            quote = Text(f"  {plain(each['quote'] or each['reason'])}", "dim")
            if (room := out.width - line.cell_len) > 0:
                quote.truncate(room, overflow="ellipsis")
                line.append(quote)
            out.print(line, soft_wrap=True)
    if total > len(first):
        say(f"… and {total - len(first):,} more", "dim")
    say()


def _cells(finding: dict[str, Any]) -> tuple[str, str, str]:
    field, row, candidates = finding["field"], finding["row"], finding["candidates"]
    value = display(finding["value"]) or " or ".join(map(display, candidates[:_MOST_CANDIDATES]))
    if len(candidates) > _MOST_CANDIDATES:
        value += f" … {len(candidates) - _MOST_CANDIDATES:,} more"
    standing = (finding["confidence"] or finding["status"]).replace("_", " ")
    return plain(field if row is None else f"{field} {row}"), plain(value), standing
