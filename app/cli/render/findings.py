"""A run's first findings, a line each under their document, fitted to the terminal."""

from itertools import groupby

from rich.text import Text

from sourcemark.cli.render.terminal import console, say
from sourcemark.domain.findings import Finding
from sourcemark.domain.values import display
from sourcemark.exports.escape import plain
from sourcemark.pipeline.operations import status
from sourcemark.pipeline.summary import Summary

_MOST_FINDINGS = 40
_MOST_CANDIDATES = 3
# A longer value pushes its own line to the right, not the whole column. It is never cut.
_WIDEST_COLUMN = 30


def show(summary: Summary, workspace: str | None) -> None:
    total = sum(summary["findings"].get(each, 0) for each in status.STATED)
    if not total:
        return
    first = status.first_findings(summary, workspace, _MOST_FINDINGS)
    columns = zip(*(_cells(each.current) for each in first), strict=True)
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in columns]
    out = console()
    for document, own in groupby(first, lambda each: each.document.path):
        say(plain(document), "bold")
        for each in (finding.current for finding in own):
            field, value, standing = map(str.ljust, _cells(each), widths)
            line = Text(f"  {field}  {value}  ")
            line.append(standing, "green" if each.confidence == "established" else "yellow")
            quote = Text(
                f"  {plain((each.citation and each.citation.quote) or each.reason)}", "dim"
            )
            if (room := out.width - line.cell_len) > 0:
                quote.truncate(room, overflow="ellipsis")
                line.append(quote)
            out.print(line, soft_wrap=True)
    if total > len(first):
        say(f"… and {total - len(first):,} more", "dim")
    say()


def _cells(finding: Finding) -> tuple[str, str, str]:
    field, row, candidates = finding.field, finding.row, finding.candidates
    value = display(finding.value) or " or ".join(map(display, candidates[:_MOST_CANDIDATES]))
    if len(candidates) > _MOST_CANDIDATES:
        value += f" … {len(candidates) - _MOST_CANDIDATES:,} more"
    standing = (finding.confidence or finding.status).replace("_", " ")
    return plain(field if row is None else f"{field} {row}"), plain(value), standing
