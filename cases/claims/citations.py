"""Checks a claim against the log of tool calls. Pure.

A claim stands when each call that it cites exists, each record is in that call's raw result, and
each of its figures is in one of those records. That does not show that the records bear out its
words.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sourcemark.cases.claims import figures
from sourcemark.cases.claims.figures import Ceiling, WrittenFigure, amount_of
from sourcemark.domain.findings import CONFIDENCES, Confidence, weaker
from sourcemark.domain.values import Money

Json = dict[str, Any]

_SURE: Ceiling = ("established", "")
_UNSETTLED = "that currency"  # of a sign such as `$`, when it is none of the records' currencies


class ToolCall(NamedTuple):
    tool: str
    raw: Json


Log = Callable[[str], ToolCall | None]  # by call id


@dataclass(frozen=True, slots=True)
class Cited:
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


class Rejected(Exception):
    """A citation does not hold. The message says why."""


def check(claim: Mapping[str, Any], log: Log) -> Json:
    """The claim with its sources filled in, and no more confidence than they allow."""
    if not claim["sources"]:
        raise Rejected("it has no source")
    cited = [resolve(source, log) for source in claim["sources"]]
    confidence: Confidence = claim["confidence"]
    ceilings = [each.record.get("ceiling", _SURE) for each in cited]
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


def resolve(source: Mapping[str, Any], log: Log) -> Cited:
    call_id, record_id = source["call_id"], source["record_id"]
    call = log(call_id)
    if call is None:
        raise Rejected(f"there was no call {call_id}")
    if source["tool"] != call.tool:
        raise Rejected(f"call {call_id} was to {call.tool}, not to {source['tool']}")
    records = call.raw["records"]
    paths = {path for r in records for path in r.get("documents", [r.get("document")]) if path}
    for record in records:
        if record["id"] == record_id:
            found = figures.of_record(record, call.raw.get("locale"))
            return Cited(call.tool, call_id, record, found, frozenset(paths))
    raise Rejected(f"call {call_id} returned no record {record_id}")


def check_figures(text: str, cited: Sequence[Cited]) -> list[Ceiling]:
    """Raise unless the records hold each figure of the text. Gives how surely they hold each."""
    held = _Held(cited)
    text = _without_references(text, cited)
    mentions = figures.in_prose(text, held.currencies)
    ceilings, missing = [], []
    for mention in mentions:
        figure = figures.figure_of(text, mention)
        if isinstance(mention.value, Money) and mention.value.currency is None:
            figure["values"] = [f"{figure['values'][0]} {_UNSETTLED}"]
        if matches := list(held.matches(figure)):
            ceilings.append(min(matches, key=_weakness))
        else:
            missing.append(figure["written"])
    rest = text
    for mention in reversed(mentions):
        rest = f"{rest[: mention.start]} | {rest[mention.end :]}"
    missing += [" ".join(words) for words in figures.identifiers(rest) if not held.names(words)]
    if missing:
        said = ", ".join(f'"{each}"' for each in dict.fromkeys(missing))
        raise Rejected(f"{said} is in none of the records that it cites")
    return ceilings


def _without_references(text: str, cited: Sequence[Cited]) -> str:
    """A claim may name its own sources, whose digits are no figures."""
    names = []
    for each in cited:
        files = (path.rpartition("/")[2] for path in each.documents)
        names += [each.call_id, each.record["id"], *each.documents, *files]
        if page := each.record.get("page"):
            names += [f"{word} {page}" for word in ("page", "Page", "p.")]
    return figures.without(text, [name for name in names if not amount_of(name)])


def _weakness(ceiling: Ceiling) -> int:
    return CONFIDENCES.index(ceiling[0])


def _squeezed(text: str) -> str:
    return "".join(text.split()).casefold()


class _Held:
    """The figures of some records."""

    def __init__(self, cited: Sequence[Cited]) -> None:
        self._values: list[tuple[str, Ceiling, str]] = []  # each with its record's text
        self._written: set[str] = set()
        for each in cited:
            leaves = list(figures.leaves(each.record["fields"]))
            text = "\n".join(figures.canonical(value) for _, value in leaves)
            labelled = " ".join([text, *(name.upper() for name, _ in leaves)])
            for figure in each.figures:
                ceiling = figure.get("ceiling", _SURE)
                self._values += [(value, ceiling, labelled) for value in figure["values"]]
            written = [figure["written"] for figure in each.figures]
            # Wherever a value of several words stands, its last word is no figure by itself.
            for phrase in sorted((w for w in set(written) if len(w.split()) > 1), key=len)[::-1]:
                text = text.replace(phrase, " | ")
            for words in figures.identifiers(figures.without(text, written)):
                written += ["".join(words), *words]
            self._written.update(map(_squeezed, written))

    @property
    def currencies(self) -> set[str]:
        return {value[-3:] for value, _, _ in self._values if re.search(r" [A-Z]{3}$", value)}

    def names(self, words: Sequence[str]) -> bool:
        """Whether an identifier is there whole, or each of its words is."""
        return _squeezed("".join(words)) in self._written or all(
            _squeezed(word) in self._written for word in words
        )

    def matches(self, figure: WrittenFigure) -> Iterator[Ceiling]:
        """One for each way in which the figure is there: as written, or by its value."""
        if _squeezed(figure["written"]) in self._written:
            yield _SURE
        if len(figure["values"]) == 1:
            for value, ceiling, text in self._values:
                if match := _compare(figure["values"][0], value, text):
                    yield max(ceiling, match, key=_weakness)


def _compare(claimed: str, held: str, record: str) -> Ceiling | None:
    ours, theirs = amount_of(claimed), amount_of(held)
    if not (ours and theirs):  # a date may be given less precisely than the record has it
        same = held == claimed or held.startswith((f"{claimed}-", f"{claimed}T"))
        return _SURE if same else None
    (amount, unit), (held_amount, held_unit) = ours, theirs
    if amount.copy_abs() != held_amount.copy_abs() or (unit and held_unit and unit != held_unit):
        return None
    if amount != held_amount:
        return "to_verify", f"the record has {held}, with the other sign"
    if held_unit or not unit:
        return _SURE
    if re.search(rf"(?<![A-Z]){re.escape(unit)}(?![A-Z])", record):
        return "inferred", f"the record names {unit}, but not beside {held}"
    return "to_verify", f"the record does not say that {held} is in {unit}"
