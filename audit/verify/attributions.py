"""Checking a pasted attribution against a case: an id, a line of an export, or a cited claim."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import orjson

from sourcemark.audit.checks import AuditCheck, broken, judged, verified
from sourcemark.audit.explain import explain
from sourcemark.audit.verify import claims, pasted_rows
from sourcemark.cases import review
from sourcemark.cases.claims import figures, findings
from sourcemark.cases.report import build
from sourcemark.cases.timeline import mentions_in
from sourcemark.domain.cases import CaseFinding
from sourcemark.domain.decisions import as_answered
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.findings import Finding, Pointer
from sourcemark.domain.keys import dumps
from sourcemark.domain.reports import CaseReport
from sourcemark.domain.values import display, to_json
from sourcemark.exports.findings import sheets
from sourcemark.exports.text import title
from sourcemark.extract.content import Content
from sourcemark.extract.proof.places import Locator, Place
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries import documents
from sourcemark.ledger.queries.findings import of_run
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import agent_log, runs
from sourcemark.ledger.store.runs import Run

_MOST_IDS = 20
_ID = re.compile(r"\b(?:sm-[0-9a-f]{20}|[0-9a-f]{20}(?:-[0-9a-f]{10}(?:-\d+)?)?)\b", re.IGNORECASE)
_QUOTED = re.compile(r'[“"«]\s*([^“”"«»]+?)\s*[”"»]')
_PAGE = re.compile(r"\b(?:page|p\.)\s*(\d{1,5})\b", re.IGNORECASE)
_ID_KEYS = ("id", "source_id", "source_ids", "finding_ids", "custom_id")
_COPY = verified("copy", "", "it is as this case's report or export has it")
_NOTHING = (
    "it is no line of this case's report or exports as they stand, and it cites nothing that can "
    "be checked; copy a whole line, or add the name or id of a source"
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

    @cached_property
    def _report(self) -> CaseReport:
        return build.of_case(self.db, self.run, self.case)

    def check(self, pasted: str) -> AttributionResult:
        line, pasted = pasted.strip("\r\n"), pasted.strip().removesuffix(",")
        if not pasted.startswith("{"):
            if rows := pasted_rows.rows_in(pasted, self._report):
                return self._of_copy(name for row in rows for name in row.ids)
            if pairs := list(pasted_rows.sheet_rows(line, self._exports())):
                return self._of_nearest(pairs)
            return self._of_entries(_from_prose(self._with_ids(pasted)))
        try:
            entries = orjson.loads(pasted)
        except orjson.JSONDecodeError:
            return _refused("it starts as JSON, but is not one object")
        if "sources" in entries or "call_id" in entries:
            return self._of_investigation(entries)
        own = [*pasted_rows.objects_in(self._report.to_json() | {"rejected": []})]
        own += (record for export in self._exports() for record in export.records)
        alike = [(entries, each) for each in own if entries and _is_like(entries, each)]
        return self._of_nearest(alike) if alike else self._of_entries(entries)

    def _exports(self) -> Iterator[sheets.Sheets]:
        """As they are, and as they were before any decision that took no value away."""
        spec, now = runs.spec_of(self.db, self.run), list(of_run(self.db, self.run, case=self.case))
        listed = list(documents.of_run(self.db, self.run, pages=False, case=self.case))
        before = [
            own | {"decision": None, "machine": None} if _stands(own["value"], each) else each
            for each, own in zip(now, map(as_answered, now), strict=True)
        ]
        for every in (now, before):
            yield sheets.of_findings(spec, every)
            yield from (sheets.wide(spec, every, listed, apart=apart) for apart in (False, True))

    def _of_copy(self, names: Iterable[str]) -> AttributionResult:
        checked, cited = AttributionResult([_COPY]), list(dict.fromkeys(filter(None, names)))
        for name in cited[:_MOST_IDS]:
            self._resolve(name, checked)
        if cited[_MOST_IDS:]:
            rest = f"only the first {_MOST_IDS} of its sources were followed to their files"
            checked.links.append(AuditCheck("id", "changed", "", rest))
        return checked

    def _of_nearest(self, pairs: list[tuple[Record, Record]]) -> AttributionResult:
        given, own = min(pairs, key=lambda p: sum(p[0][key] != p[1][key] for key in p[0]))
        checked = self._of_copy(_names({key: own.get(key) for key in _ID_KEYS}))
        if differing := [key for key in given if given[key] != own[key]]:
            checked.links[:1] = (_differs(key, given, own, key == "document") for key in differing)
        return checked

    def _with_ids(self, text: str) -> str:
        """A document's name cites it as its id does."""
        for each in sorted(self._report.sources, key=lambda each: -len(each.path)):
            names = (each.path, each.path.removeprefix(f"{self.case}/"))
            text = figures.without(text, names, f" {each.source_id} ")
        return text

    def _of_entries(self, entries: Mapping[str, Any]) -> AttributionResult:
        names = _names(entries)
        if not names:
            return _refused(_NOTHING)
        if len(set(names)) > _MOST_IDS:
            return _refused(f"it cites more than {_MOST_IDS} ids; check it in parts")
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
            replaced = "a rerun has replaced this finding"
            checked.links.append(AuditCheck("id", "changed", name, replaced))
        checked.stories.append(story)

    def _of_content(
        self, entries: Mapping[str, Any], stories: list[Record]
    ) -> Iterator[AuditCheck]:
        sources = list({d["source_id"]: None for story in stories for d in story["documents"]})
        named = {story["finding"]["id"] for story in stories if story["finding"]}
        every = build.sources_of(self.db, self.run, self.case)
        cited = [f for source in every if source.source_id in sources for f in source.findings]
        if entries.get("id") and (finding := stories[0]["finding"]):
            yield from _compared(entries, finding)
            if entries.get("value") is not None:  # a rerun may have replaced it
                yield _stated(entries, cited)
        else:
            # A claim that cites findings or pages must rest on those.
            pages = {str(page) for page in _listed(entries.get("page"))}
            cited = [each for each in cited if each.id in named or not named]
            for idle in sorted(set(sources) - {name[:20] for name in named}) if named else ():
                yield broken("id", idle, f"none of the findings that it cites is from {idle}")
            for quote in _listed(entries.get("quotes") or entries.get("quote")):
                yield self._quoted(str(quote), pages, sources)
            if pages:
                cited = [each for each in cited if str(_page(each)) in pages]
                if not (cited or entries.get("quotes") or entries.get("quote")):
                    yield broken("page", "", f"nothing that it cites is on page {min(pages)}")
            if entries.get("value") is not None:
                yield _stated(entries, cited)
        text = entries.get("text") or entries.get("claim")
        if isinstance(text, str) and any(map(str.isalnum, text)):
            yield self._borne_out(text, cited, sources)

    def _quoted(self, quote: str, pages: set[str], sources: list[str]) -> AuditCheck:
        where = f"on page {min(pages)} of a source" if pages else "in a source"
        fault = f"is not {where} that it cites"
        for source in sources:
            if not (opened := review.open_document(self.db, self.run, source)):
                continue
            content = review.content(self.db, opened)
            locator = Locator(content)
            asked = [int(page) for page in pages if page.isdecimal()] or [0]
            for place in (p for page in asked for p in locator.places(Pointer(page, quote, ""))):
                if pages and str(place.page) not in pages:
                    continue
                if _cuts_a_value(content, place):
                    fault = "is cut short: the value goes on in the document"
                elif _only_overruled(opened.document.findings, place):
                    fault = "states a value that a person has rejected or corrected"
                else:
                    where = f"page {place.page} of {opened.document.path}"
                    return verified("quote", source, f"“{quote}” is on {where}")
        return broken("quote", "", f"“{quote}” {fault}")

    def _borne_out(self, text: str, cited: list[CaseFinding], sources: list[str]) -> AuditCheck:
        label, colon, rest = (each.strip().casefold() for each in text.partition(":"))
        leaves = runs.spec_of(self.db, self.run).leaves
        fields = [name for name in leaves if colon and label in (name, title(name).casefold())]
        cited = [each for each in cited if not fields or each.finding.field in fields]
        found = [each for each in cited if each.current.status == "found"]
        # A corrected name may hold the one that it replaced.
        others = figures.without(text.casefold(), map(_said, found))
        for each in cited:
            was = display(each.finding.value).casefold()
            if _overruled(each) and figures.without(others, [was]) != others:
                why = f"a person has rejected or corrected {display(each.finding.value)}"
                return broken("value", "", why)
        stray = findings.unsupported(text, found, names=[*sources, *leaves])
        if not stray and fields and others == text.casefold() and not figures.has_figure(rest):
            stray = [f"that {label}"]
        if stray:
            why = f"no finding of the sources and pages that it cites has {', '.join(stray)}"
            return broken("figures", "", why)
        held = "each figure and date in it is that of a cited finding; its wording is not checked"
        return verified("figures", "", held)

    def _of_investigation(self, entries: Mapping[str, Any]) -> AttributionResult:
        sources = entries.get("sources", [entries])
        keys = ("tool", "call_id", "record_id")
        if not isinstance(sources, list) or not all(
            isinstance(each, dict) and all(str(each.get(key, "\0")).isprintable() for key in keys)
            for each in sources
        ):
            return _refused(f"each source needs {', '.join(keys)}")
        if len(sources) > _MOST_IDS:
            return _refused(f"it has more than {_MOST_IDS} sources")
        cited = [{key: str(each[key]) for key in keys} for each in sources]
        claim = {"text": str(entries.get("text", "")), "sources": cited}
        tried = []
        for each in agent_log.newest_first(self.db, self.case):
            if entries.get("investigation", each.name) == each.name:
                chain = claims.of_claim(self.ledger, self.db, each, claim)
                tried.append(AttributionResult(chain["links"], [], each.name, chain))
                if tried[-1].holds:
                    return tried[-1]
        none = "this case has no investigation that could have made it"
        return tried[0] if tried else _refused(none)


def _refused(why: str) -> AttributionResult:
    return AttributionResult([broken("attribution", "", why)])


def _listed(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [] if given in (None, "") else [given]


def _names(entries: Mapping[str, Any]) -> list[str]:
    return [str(name) for key in _ID_KEYS for name in _listed(entries.get(key))]


def _is_like(entries: Record, own: Record) -> bool:
    """Whether it is that object or a part of it, or else an altered copy of it."""
    if not entries.keys() <= own.keys():
        return False
    same = {key for key in entries if entries[key] == own[key]}
    whole = entries.keys() == own.keys() and "source_id" in same and "id" not in own
    return whole or same == entries.keys() or same >= {"text", "source_ids"}


def _stands(value: Any, finding: Record) -> bool:
    return value in (None, finding["value"])


def _page(finding: CaseFinding) -> int | None:
    return finding.current.citation.page if finding.current.citation else None


def _said(finding: CaseFinding) -> str:
    return display(finding.current.value).casefold()


def _overruled(finding: CaseFinding) -> bool:
    return finding.finding.value not in (None, finding.current.value)


def _cuts_a_value(content: Content, place: Place) -> bool:
    text, touched = content.page(place.page).text, mentions_in(content, *place)
    edges = (text[at - 1 : at + 1] for at in place[1:] if 0 < at < len(text))
    in_part = any(each.start < place.start or each.end > place.end for each in touched)
    return in_part or any(map(str.isalnum, edges))


def _only_overruled(every: Iterable[CaseFinding], place: Place) -> bool:
    """Whether the place holds a value that a person took away, and none that stands."""

    def touches(finding: Finding) -> bool:
        at = finding.citation
        here = at and at.page == place.page and finding.value is not None
        return bool(at and here and (at.start or 0) < place.end and place.start < (at.end or 0))

    own = [each for each in every if touches(each.finding) or touches(each.current)]
    return bool(own) and not any(touches(each.current) for each in own)


def _from_prose(text: str) -> Record:
    rest = _ID.sub(" ", text)
    return {
        "source_ids": [name.lower() for name in _ID.findall(text)],
        "quotes": _QUOTED.findall(rest),
        "page": _PAGE.findall(_QUOTED.sub(" ", rest)),
        "text": _PAGE.sub(" ", _QUOTED.sub(" ", rest)),
    }


def _compared(entries: Mapping[str, Any], finding: Record) -> Iterator[AuditCheck]:
    shared = [key for key in finding if key in entries]
    before = as_answered(finding)
    # A rename or a later decision does not make an exported line false.
    movable = {"document", "custom_id"} | (set() if entries.get("decision") else {"decision"})
    if not entries.get("machine") and _stands(entries.get("value"), finding):
        movable |= {"machine", *(key for key in shared if entries[key] == before[key])}
    differing = [key for key in shared if entries[key] != finding[key]]
    yield from (_differs(key, entries, finding, key in movable) for key in differing)
    if same := [key for key in shared if key not in differing]:
        yield verified("finding", "", f"these are as the ledger has them: {', '.join(same)}")


def _differs(key: str, given: Mapping[str, Any], own: Record, harmless: bool) -> AuditCheck:
    detail = f"its {key} is {dumps(given[key])}, but the ledger has {dumps(own[key])}"
    return AuditCheck(key, "changed" if harmless else "broken", "", detail)


def _stated(entries: Mapping[str, Any], cited: list[CaseFinding]) -> AuditCheck:
    held = any(
        entries["value"] in (to_json(each.current.value), display(each.current.value))
        for each in cited
        if entries.get("field") in (None, each.current.field)
    )
    said = "a finding of that source has this value", "no finding of that source has this value"
    return judged("value", "", held, *said)
