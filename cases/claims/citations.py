"""Checks a claim against the log of tool calls. Pure.

A claim stands when each call that it cites exists, each record is in that call's raw result, and
each of its figures is in one of those records. That does not show that the records bear out its
words.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sourcemark.cases.claims import figures
from sourcemark.cases.claims.figures import SURE, Ceiling, KnownFigures, WrittenFigure, value_of
from sourcemark.domain.findings import Confidence, weaker
from sourcemark.domain.keys import Json
from sourcemark.domain.values import Money, canonical


class ToolCall(NamedTuple):
    tool: str
    raw: Json


ToolCallLog = Callable[[str], ToolCall | None]  # by call id


@dataclass(frozen=True, slots=True)
class CitedRecord:
    """A source that resolved."""

    tool: str
    call_id: str
    record: Json
    figures: list[WrittenFigure]
    documents: frozenset[str] = frozenset()  # every one that the call's result names

    def to_json(self) -> Json:
        return {
            "tool": self.tool,
            "call_id": self.call_id,
            "record_id": self.record["id"],
            "document": self.record.get("document"),
            "page": self.record.get("page"),
            "source_ids": self.record.get("source_ids", []),
        }


class CitationRejected(Exception):
    """A citation does not hold. The message says why."""


def check(claim: Mapping[str, Any], log: ToolCallLog) -> Json:
    """The claim with its sources filled in, and no more confidence than they allow."""
    if not claim["sources"]:
        raise CitationRejected("it has no source")
    cited = [resolve(source, log) for source in claim["sources"]]
    confidence: Confidence = claim["confidence"]
    ceilings = [each.record.get("ceiling", SURE) for each in cited]
    ceilings += check_figures(claim["text"], cited)
    notes = [why for most, why in ceilings if weaker(confidence, most) != confidence]
    for most, _ in ceilings:
        confidence = weaker(confidence, most)
    return {
        "text": claim["text"],
        "confidence": confidence,
        "note": "; ".join(dict.fromkeys(notes)) or None,
        "sources": [each.to_json() for each in cited],
    }


def resolve(source: Mapping[str, Any], log: ToolCallLog) -> CitedRecord:
    call_id, record_id = source["call_id"], source["record_id"]
    call = log(call_id)
    if call is None:
        raise CitationRejected(f"there was no call {call_id}")
    if source["tool"] != call.tool:
        raise CitationRejected(f"call {call_id} was to {call.tool}, not to {source['tool']}")
    records = call.raw["records"]
    paths = {path for r in records for path in r.get("documents", [r.get("document")]) if path}
    for record in records:
        if record["id"] == record_id:
            found = figures.of_record(record, call.raw.get("locale"))
            return CitedRecord(call.tool, call_id, record, found, frozenset(paths))
    raise CitationRejected(f"call {call_id} returned no record {record_id}")


def check_figures(text: str, cited: Sequence[CitedRecord]) -> list[Ceiling]:
    """Raise unless the records hold each figure of the text. Gives how surely they hold each."""
    known = KnownFigures()
    for each in cited:
        leaves = list(figures.leaves(each.record["fields"]))
        values = "\n".join(canonical(value) for _, value in leaves)
        known.add(each.figures, values, [name for name, _ in leaves])
    checked = list(known.check(_without_references(text, cited)))
    if missing := [written for written, ceiling in checked if not ceiling]:
        said = ", ".join(f'"{each}"' for each in dict.fromkeys(missing))
        raise CitationRejected(f"{said} is in none of the records that it cites")
    return [ceiling for _, ceiling in checked if ceiling]


def _without_references(text: str, cited: Sequence[CitedRecord]) -> str:
    """A claim may name its own sources, whose digits are no figures."""
    names = []
    for each in cited:
        files = (path.rpartition("/")[2] for path in each.documents)
        names += [each.call_id, each.record["id"], *each.documents, *files]
        if page := each.record.get("page"):
            names += [f"{word} {page}" for word in ("page", "Page", "p.")]
    return figures.without(text, [name for name in names if not isinstance(value_of(name), Money)])
