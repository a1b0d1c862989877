"""Checking a pasted attribution against a case: an id, a line of an export, or a cited claim."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import orjson

from sourcemark.audit.checks import AuditCheck, broken, judged
from sourcemark.audit.explain import explain
from sourcemark.audit.verify import claims
from sourcemark.cases import review
from sourcemark.cases.claims import findings
from sourcemark.cases.report import build
from sourcemark.domain.decisions import as_answered
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.findings import Pointer
from sourcemark.domain.keys import dumps
from sourcemark.domain.values import display
from sourcemark.extract.proof.places import Locator
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import investigations as log
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.runs import Run

_MOST_IDS = 20
_ID = re.compile(r"\b(?:sm-[0-9a-f]{20}|[0-9a-f]{20}(?:-[0-9a-f]{10}(?:-\d+)?)?)\b", re.IGNORECASE)
_QUOTED = re.compile(r'[“"«]\s*([^“”"«»]+?)\s*[”"»]')
_PAGE = re.compile(r"\b(?:page|p\.)\s*(\d{1,5})\b", re.IGNORECASE)
_ID_KEYS = ("id", "source_id", "source_ids", "finding_ids", "custom_id")
_NOTHING = (
    "it cites nothing that can be checked; paste an id, a line of an export, a claim from a "
    "report, or a sentence with the ids of its sources"
)


@dataclass
class AttributionResult:
    links: list[AuditCheck] = field(default_factory=list)
    stories: list[Record] = field(default_factory=list)  # of each id, from `explain`
    investigation: str | None = None
    chain: Record | None = None  # of an investigation's claim

    @property
    def holds(self) -> bool:
        steps = self.chain["steps"] if self.chain else []
        own = (step["links"] + step["prompt"] + step["origin"] for step in steps)
        every = [*self.links, *(check for group in own for check in group)]
        sound = all(story["verified"] for story in self.stories)
        return sound and all(check.status != "broken" for check in every)


@dataclass(frozen=True)
class AttributionChecker:
    ledger: Ledger
    db: Db
    run: Run
    case: str

    def check(self, pasted: str) -> AttributionResult:
        pasted = pasted.strip().removesuffix(",")
        if not pasted.startswith("{"):
            return self._of_entries(_from_prose(pasted))
        try:
            entries = orjson.loads(pasted)
        except orjson.JSONDecodeError:
            return AttributionResult(
                [broken("attribution", "", "it starts as JSON, but is not one object")]
            )
        if "sources" in entries or "call_id" in entries:
            return self._of_investigation(entries)
        return self._of_entries(entries)

    def _of_entries(self, entries: Mapping[str, Any]) -> AttributionResult:
        given = [entries.get(key) or [] for key in _ID_KEYS]
        names = [str(n) for each in given for n in (each if isinstance(each, list) else [each])]
        if not names or len(set(names)) > _MOST_IDS:
            why = f"it cites more than {_MOST_IDS} ids; check it in parts" if names else _NOTHING
            return AttributionResult([broken("attribution", "", why)])
        checked = AttributionResult()
        for name in dict.fromkeys(names):
            self._resolve(name, checked)
        if checked.holds:
            checked.links += self._of_content(entries, checked.stories)
        if entries.get("id"):  # a finding's story holds those of its source and its attempt
            del checked.stories[1:]
        return checked

    def _resolve(self, name: str, checked: AttributionResult) -> None:
        try:
            story = explain(self.ledger, self.db, name)
        except ConfigError:
            checked.links.append(broken("id", name, f"nothing in this workspace has the id {name}"))
            return
        cases = {each["case"] for each in (*story["documents"], *story["records"])}
        said = f"{name} is one of this case's", f"{name} belongs to another case"
        checked.links.append(judged("id", name, self.case in cases, *said))
        if not story["current"]:
            checked.links.append(
                AuditCheck("id", "changed", name, "a rerun has replaced this finding")
            )
        checked.stories.append(story)

    def _of_content(
        self, entries: Mapping[str, Any], stories: list[Record]
    ) -> Iterator[AuditCheck]:
        sources = list({d["source_id"]: None for story in stories for d in story["documents"]})
        if entries.get("id") and (finding := stories[0]["finding"]):
            yield from _compared(entries, finding)
        else:
            quotes = entries.get("quotes") or [entries.get("quote")]
            for quote in filter(None, quotes if isinstance(quotes, list) else [quotes]):
                yield self._quoted(str(quote), entries.get("page"), sources)
            if entries.get("value") is not None:
                yield _stated(entries, stories)
        text = entries.get("text") or entries.get("claim")
        if isinstance(text, str) and any(map(str.isalnum, text)):
            yield self._borne_out(text, sources, stories)

    def _quoted(self, quote: str, page: object, sources: list[str]) -> AuditCheck:
        for source in sources:
            if opened := review.open_document(self.db, self.run, source):
                locator = Locator(review.content(self.db, opened))
                places = locator.places(Pointer(page if type(page) is int else 0, quote, ""))
                if places and (page is None or str(places[0].page) == str(page)):
                    where = f"page {places[0].page} of {opened.document.path}"
                    return AuditCheck("quote", "verified", source, f"“{quote}” is on {where}")
        where = "in a source" if page is None else f"on page {page} of a source"
        return broken("quote", "", f"“{quote}” is not {where} that it cites")

    def _borne_out(self, text: str, sources: list[str], stories: list[Record]) -> AuditCheck:
        spec, every = (
            runs.spec_of(self.db, self.run),
            build.sources_of(self.db, self.run, self.case),
        )
        if named := {story["finding"]["id"] for story in stories if story["finding"]}:
            for source in every:  # a claim that cites findings must rest on those
                if any(name.startswith(source.source_id) for name in named):
                    source.findings[:] = [each for each in source.findings if each.id in named]
        _, rejected = findings.from_synthesis(spec, every, [{"text": text, "source_ids": sources}])
        if rejected:
            return broken("figures", "", rejected[0]["reason"])
        held = "each figure and date in it is that of a cited finding; its wording is not checked"
        return AuditCheck("figures", "verified", "", held)

    def _of_investigation(self, entries: Mapping[str, Any]) -> AttributionResult:
        sources = entries.get("sources", [entries])
        keys = ("tool", "call_id", "record_id")
        if not isinstance(sources, list) or not all(
            isinstance(each, dict) and all(str(each.get(key, "\0")).isprintable() for key in keys)
            for each in sources
        ):
            return AttributionResult(
                [broken("attribution", "", f"each source needs {', '.join(keys)}")]
            )
        cited = [{key: str(each[key]) for key in keys} for each in sources[: _MOST_IDS + 1]]
        if len(cited) > _MOST_IDS:
            return AttributionResult(
                [broken("attribution", "", f"it has more than {_MOST_IDS} sources")]
            )
        claim = {"text": str(entries.get("text", "")), "sources": cited}
        tried = []
        for each in log.newest_first(self.db, self.case):
            if entries.get("investigation", each.name) == each.name:
                chain = claims.of_claim(self.ledger, self.db, each, claim)
                tried.append(AttributionResult(chain["links"], [], each.name, chain))
                if tried[-1].holds:
                    return tried[-1]
        none = broken("attribution", "", "this case has no investigation that could have made it")
        return tried[0] if tried else AttributionResult([none])


def _from_prose(text: str) -> Record:
    rest = _ID.sub(" ", text)
    page = _PAGE.search(_QUOTED.sub(" ", rest))
    return {
        "source_ids": [name.lower() for name in _ID.findall(text)],
        "quotes": _QUOTED.findall(rest),
        "page": int(page[1]) if page else None,
        "text": _PAGE.sub(" ", _QUOTED.sub(" ", rest)),
    }


def _compared(entries: Mapping[str, Any], finding: Record) -> Iterator[AuditCheck]:
    shared = [key for key in finding if key in entries]
    before = as_answered(finding)
    # A rename or a later decision does not make an exported line false.
    movable = {"document", "custom_id"} | (set() if entries.get("decision") else {"decision"})
    if not entries.get("machine"):
        movable |= {"machine", *(key for key in shared if entries[key] == before[key])}
    differing = [key for key in shared if entries[key] != finding[key]]
    for key in differing:
        detail = f"its {key} is {dumps(entries[key])}, but the ledger has {dumps(finding[key])}"
        yield AuditCheck(key, "changed" if key in movable else "broken", "", detail)
    if same := [key for key in shared if key not in differing]:
        yield AuditCheck(
            "finding", "verified", "", f"these are as the ledger has them: {', '.join(same)}"
        )


def _stated(entries: Mapping[str, Any], stories: list[Record]) -> AuditCheck:
    value = entries["value"]
    held = any(
        value in (finding["value"], display(finding["value"]))
        for story in stories
        for finding in story["findings"]
        if entries.get("field") in (None, finding["field"])
    )
    said = "a finding of that source has this value", "no finding of that source has this value"
    return judged("value", "", held, *said)
