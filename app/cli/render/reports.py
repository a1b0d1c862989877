"""Reports and the changes between runs, on standard output."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import orjson

from sourcemark.audit.diff import Change
from sourcemark.cli.render.terminal import say, say_unlisted, show_table
from sourcemark.domain.decisions import display_stored
from sourcemark.domain.spec import Spec
from sourcemark.exports.escape import plain
from sourcemark.exports.reports import files, outline
from sourcemark.exports.text import counted
from sourcemark.ledger.store.runs import Run

_MOST_CHANGES = 50


def show(sections: Sequence[outline.OutlineSection]) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(files.markdown(sections).encode())
        return
    for section in (each for each in sections if not each.appendix):
        say(plain(section.heading), "bold")
        for block in section.blocks:
            if isinstance(block, str):
                say(plain(block))
            else:
                table(block)
        say()
    if any(section.appendix for section in sections):
        say("For each finding's quote and id too, add --out report.html", "dim")


def table(block: outline.OutlineTable) -> None:
    rows = ([outline.as_text(cell) for cell in row] for row in block.rows)
    show_table(block.headings, rows, whole=("Standing", "Outcome", "Confidence", "Published"))


def stream_changes(before: Run, after: Run, changes: Iterable[Change]) -> None:
    """One JSON object, written as it comes, since every value of a large run may have changed."""
    write = sys.stdout.buffer.write
    write(orjson.dumps({"before": _side(before), "after": _side(after)})[:-1] + b',"changes":[')
    counts = Counter(values=0, verdicts=0)
    for change in changes:
        write((b",\n" if counts.total() else b"\n") + orjson.dumps(change))
        counts[f"{change['kind']}s"] += 1
    write(b'\n],"counts":%b}\n' % orjson.dumps(counts))


def _side(run: Run) -> dict[str, Any]:
    return {"run": run.name, "revision": run.revision, "status": run.status}


def show_changes(before: Run, after: Run, changes: Iterable[Change], specs: list[Spec]) -> None:
    rows: dict[str, list[tuple[str, ...]]] = {"value": [], "verdict": []}
    causes: dict[str, Counter[str]] = {"value": Counter(), "verdict": Counter()}
    for change in changes:
        kind, cause = change["kind"], " and ".join(change["causes"]).replace("_", " ")
        causes[kind][cause] += 1
        if len(rows[kind]) < _MOST_CHANGES:
            field = f"{change['field']} {change['row'] or ''}"
            what = (change["document"], field) if kind == "value" else (change["case"],)
            sides = zip(specs, (change["before"], change["after"]), strict=True)
            said = (_said(spec, change["field"] or "", side) for spec, side in sides)
            rows[kind].append((*what, *said, cause))
    say(f"From run {before.name} ({before.status}) to run {after.name} ({after.status})", "bold")
    if not any(rows.values()):
        say("No value or verdict changed.")
    for kind, headings in (("value", ("Document", "Field")), ("verdict", ("Case",))):
        if total := causes[kind].total():
            by_cause = ", ".join(f"{n:,} by the {name}" for name, n in causes[kind].most_common())
            say(f"\n{counted(total, kind)} changed: {by_cause}\n")
            show_table((*headings, "Before", "After", "Cause"), rows[kind])
            say_unlisted(total, len(rows[kind]))


def _said(spec: Spec, field: str, side: dict[str, Any] | None) -> str:
    if side is None:
        return "(absent)"
    shown = partial(display_stored, spec, field)
    if side["value"] is not None:
        return shown(side["value"])
    candidates = " or ".join(map(shown, side.get("candidates", [])))
    return f"({side['status'].replace('_', ' ')}) {candidates}"
