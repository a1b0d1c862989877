"""Checks a claim against the log of tool calls. Pure.

A claim stands when each call that it cites exists, each record is in that call's raw result, and
each of its figures is in one of those records. That does not show that the records bear out its
words.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sourcemark.extract.findings import Confidence, weaker
from sourcemark.provenance import figures
from sourcemark.provenance.figures import Figure, amount_of

Json = dict[str, Any]


class Call(NamedTuple):
    tool: str
    raw: Json


Log = Callable[[str], Call | None]  # by call id


@dataclass(frozen=True, slots=True)
class Cited:
    """A source that resolved."""

    tool: str
    call_id: str
    record: Json
    figures: list[Figure]

    def to_json(self) -> Json:
        return {
            "tool": self.tool,
            "call_id": self.call_id,
            "record_id": self.record["id"],
            "document": self.record.get("document"),
            "page": self.record.get("page"),
            "source_ids": self.record.get("source_ids", []),
        }


class Rejected(Exception):
    """A citation does not hold. The message says why."""


def check(claim: Mapping[str, Any], log: Log) -> Json:
    """The claim with its sources filled in, and no more confidence than they allow."""
    if not claim["sources"]:
        raise Rejected("it has no source")
    cited = [resolve(source, log) for source in claim["sources"]]
    confidence: Confidence = claim["confidence"]
    limits = [tuple(each.record["ceiling"]) for each in cited if "ceiling" in each.record]
    limits += [("to_verify", doubt) for doubt in check_figures(claim["text"], cited)]
    notes = [why for ceiling, why in limits if weaker(confidence, ceiling) != confidence]
    for ceiling, _ in limits:
        confidence = weaker(confidence, ceiling)
    return {
        "text": claim["text"],
        "confidence": confidence,
        "note": "; ".join(dict.fromkeys(notes)) or None,
        "sources": [each.to_json() for each in cited],
    }


def resolve(source: Mapping[str, Any], log: Log) -> Cited:
    call_id, record_id = source["call_id"], source["record_id"]
    call = log(call_id)
    if call is None:
        raise Rejected(f"there was no call {call_id}")
    if source["tool"] != call.tool:
        raise Rejected(f"call {call_id} was to {call.tool}, not to {source['tool']}")
    for record in call.raw.get("records", ()):
        if record["id"] == record_id:
            found = figures.of_record(record, call.raw.get("locale"))
            return Cited(call.tool, call_id, record, found)
    raise Rejected(f"call {call_id} returned no record {record_id}")


def check_figures(text: str, cited: Sequence[Cited]) -> list[str]:
    """Raise unless the records hold each figure of the text. Gives the doubts that remain."""
    held = _Held(cited)
    text = _without_references(text, cited)
    mentions = figures.in_prose(text)
    doubts, missing = [], []
    for mention in mentions:
        figure = figures.figure_of(text, mention)
        grade = held.grade(figure)
        if grade is None:
            missing.append(figure["written"])
        elif grade:
            doubts.append(grade)
    rest = text
    for mention in reversed(mentions):
        rest = f"{rest[: mention.start]} | {rest[mention.end :]}"
    missing += [" ".join(words) for words in figures.identifiers(rest) if not held.names(words)]
    if missing:
        said = ", ".join(f'"{each}"' for each in dict.fromkeys(missing))
        raise Rejected(f"{said} is in none of the records that it cites")
    return doubts


def _without_references(text: str, cited: Sequence[Cited]) -> str:
    """A claim may name its own sources, whose digits are no figures."""
    names = []
    for each in cited:
        path, page = each.record.get("document", ""), each.record.get("page")
        names += [each.call_id, path, path.rpartition("/")[2]]
        if not amount_of(each.record["id"]):
            names.append(each.record["id"])
        if page:
            names += [f"{word} {page}" for word in ("page", "Page", "p.")]
    return figures.without(text, names)


def _squeezed(text: str) -> str:
    return "".join(text.split()).casefold()


class _Held:
    """The figures of some records."""

    def __init__(self, cited: Sequence[Cited]) -> None:
        self._values: list[tuple[str, bool, str]] = []  # each with: is it sure, its record's text
        self._written: set[str] = set()
        for each in cited:
            leaves = list(figures.leaves(each.record["fields"]))
            text = "\n".join(figures.canonical(value) for _, value in leaves)
            labelled = " ".join([text, *(name.upper() for name, _ in leaves)])
            for figure in each.figures:
                sure = len(figure["values"]) == 1
                self._values += [(value, sure, labelled) for value in figure["values"]]
            written = [figure["written"] for figure in each.figures]
            for words in figures.identifiers(figures.without(text, written)):
                written += ["".join(words), *words]
            self._written.update(map(_squeezed, written))

    def names(self, words: Sequence[str]) -> bool:
        """Whether an identifier is there whole, or each of its words is."""
        return _squeezed("".join(words)) in self._written or all(
            _squeezed(word) in self._written for word in words
        )

    def grade(self, figure: Figure) -> str | None:
        """None if it is not there. Otherwise the doubt about it, which is empty at best."""
        if _squeezed(figure["written"]) in self._written:
            return ""
        if len(figure["values"]) != 1:
            return None
        return min(self._doubts(figure["values"][0]), key=len, default=None)

    def _doubts(self, claimed: str) -> Iterator[str]:
        for value, sure, text in self._values:
            doubt = _compare(claimed, value, text)
            if doubt is not None:
                yield doubt or ("" if sure else f"{claimed} is one reading of an ambiguous value")


def _compare(claimed: str, held: str, record: str) -> str | None:
    ours, theirs = amount_of(claimed), amount_of(held)
    if not (ours and theirs):  # a date may be given less precisely than the record has it
        return "" if held == claimed or held.startswith((f"{claimed}-", f"{claimed}T")) else None
    (amount, unit), (held_amount, held_unit) = ours, theirs
    if abs(amount) != abs(held_amount) or (unit and held_unit and unit != held_unit):
        return None
    if amount != held_amount:
        return f"the record has {held}, with the other sign"
    if unit and not held_unit and not re.search(rf"(?<![A-Z]){re.escape(unit)}(?![A-Z])", record):
        return f"the record does not say that {held} is in {unit}"
    return ""
