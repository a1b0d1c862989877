"""One run's findings and flags as columns in memory, so that any search or count takes a moment.

An index in the ledger would slow every night's writes, and differ between the two databases. This
one costs the night nothing. It only says which findings to show; they are read from the ledger.
"""

import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import polars as pl

from sourcemark.cases.review import open_flags
from sourcemark.domain.decisions import display_stored, is_added
from sourcemark.domain.flags import Conflict, Decidable
from sourcemark.domain.values import Date, Parsed, decimal_text, display, measured
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import diff, findings, listings
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import decisions, runs
from sourcemark.ledger.store.runs import Run
from sourcemark.normalize.context.conventions import survey
from sourcemark.normalize.mentions import scan

DOUBTS = ("unverified", "ambiguous", "to_verify")
KINDS = ("conflict", "check", *DOUBTS)  # of what waits in the queue, in its order
_NAMED_BY = ("document", "case", "field", "id", "custom_id")
_MOST_TERMS = 8
_LONGEST_QUERY = 1000
_JSON_NOISE = r'"(?:amount|currency|magnitude|unit)":|\bnull\b'
_DOCUMENTS = {"document": pl.Int64, **dict.fromkeys(("case", "path", "source", "state"), pl.String)}
_FINDINGS = {
    **dict.fromkeys(("document", "place"), pl.Int64),
    **dict.fromkeys(("field", "status", "confidence", "words"), pl.String),
}


@dataclass(frozen=True)
class SearchFilter:
    """An empty part lets everything through."""

    q: str = ""
    case: str = ""
    field: str = ""
    status: str = ""
    confidence: str = ""
    decided: str = ""  # "yes" or "no"


@dataclass(frozen=True)
class OpenFlag:
    flag: Decidable
    words: str


class SearchIndex:
    _rows: pl.DataFrame
    _first: dict[int, int]  # each document's first row

    def __init__(self, db: Db, run: Run) -> None:
        self._run, self._lock = run, threading.Lock()
        self._spec = runs.spec_of(db, run)
        documents = _frame(listings.documents_of(db, run.id), _DOCUMENTS)
        self._number(_rows(db, run, documents))
        self._cases = _cases(db, run, documents)
        self._flags: dict[str, list[OpenFlag]] = {}
        for each in _flagged(db, run, None):
            self._flags.setdefault(each.flag.case, []).append(each)
        self._decided: dict[int, str] = {}  # by row: the decided value, to be sought
        self._added: set[str] = set()  # the ids of the findings that people added
        self._mark = -1
        self.follow(db)

    def follow(self, db: Db) -> None:
        """Take in the decisions made since the last call."""
        with self._lock:
            mark = decisions.mark(db)
            if mark <= self._mark:
                return
            subjects = decisions.subjects(db, after=self._mark)
            listed = self._listed(db, subjects)
            if self._make_room(listed):
                listed, self._decided = self._listed(db, decisions.subjects(db)), {}
            decided = {
                self._first[document] + place: finding
                for document, own in listed.items()
                for place, finding in enumerate(own)
                if finding["decision"]
            }
            said = (f"{self._said(one)} {one['decision']['by']}" for one in decided.values())
            self._decided = self._decided | dict(zip(decided, _folded_texts(said), strict=True))
            self._rows = self._rows.with_columns(
                self._rows[name].clone().scatter(list(decided), [f[name] for f in decided.values()])
                for name in ("status", "confidence")
                if decided
            )
            if self._mark >= 0:
                changed = {case: _flagged(db, self._run, case) for case in set(subjects.values())}
                self._flags = self._flags | changed
            self._mark = mark
            self._is_decided = pl.col("row").is_in(
                pl.Series(list(self._decided), dtype=pl.UInt32).implode()
            )
            doubted = self._rows.filter(pl.col("doubt").is_not_null())
            self._doubted = doubted.filter(~self._is_decided)

    def _said(self, finding: Record) -> str:
        value = display_stored(self._spec, finding["field"], finding["value"])
        return f"{value} {finding['quote'] or ''}"

    def _number(self, rows: pl.DataFrame) -> None:
        self._rows = rows.with_row_index("row").rechunk()
        firsts = self._rows.filter(pl.col("place") == 0)
        self._first = dict(zip(firsts["document"], firsts["row"], strict=True))

    def _listed(self, db: Db, source_ids: Iterable[str]) -> dict[int, list[Record]]:
        documents = [each for each in findings.documents_of(db, source_ids) if each in self._first]
        every = findings.of_run(db, self._run, documents=documents, detail=True)
        return {document: list(own) for document, own in groupby(every, itemgetter("document_id"))}

    def _make_room(self, listed: dict[int, list[Record]]) -> bool:
        """Index again each document that has gained a row. Says whether there was any."""
        rows = []
        for document, own in listed.items():
            added = {each["id"] for each in own if is_added(each["answered_by"], each["row"])}
            for place, each in enumerate(own if added - self._added else ()):
                named = " ".join(each[key] or "" for key in _NAMED_BY)
                candidates = display_stored(self._spec, each["field"], each["candidates"])
                words = f"{named} {candidates} {self._said(each)}"
                standing = (each["field"], each["status"], each["confidence"])
                first = self._first[document]
                rows.append((document, place, *standing, words, each["case"], first))
            self._added |= added
        if rows:
            new = _frame([rows], _FINDINGS | {"case": pl.String, "row": pl.UInt32})
            kept = self._rows.filter(~pl.col("document").is_in(new["document"].implode()))
            new = new.select("row").hstack(_indexed(new, pl.col("words")))
            self._number(pl.concat([kept, new], how="diagonal").sort("row", "place").drop("row"))
        return bool(rows)

    def find(self, wanted: SearchFilter) -> pl.DataFrame:
        """The `document` and `place` of each finding that passes, in the run's order."""
        return self._matching(self._rows, wanted).select("document", "place").collect()

    def _matching(self, rows: pl.DataFrame, wanted: SearchFilter) -> pl.LazyFrame:
        found = rows.lazy()
        for name in ("case", "field", "status", "confidence"):
            if value := getattr(wanted, name):
                found = found.filter(pl.col(name) == value)
        if wanted.decided:
            found = found.filter(self._is_decided == (wanted.decided == "yes"))
        for term in _terms(wanted.q):
            hit = pl.col("words").str.contains(term)
            if decided := [row for row, words in self._decided.items() if re.search(term, words)]:
                hit |= pl.col("row").is_in(decided)
            found = found.filter(hit)
        return found

    def doubts(self, wanted: SearchFilter) -> pl.DataFrame:
        """The findings that wait for a person, each with its `doubt` and its `case`."""
        found = self._matching(self._doubted, wanted)
        return found.select("document", "place", "doubt", "case").collect()

    def flags(self, wanted: SearchFilter) -> list[Decidable]:
        """The conflicts and then the failed checks that wait for a person."""
        groups = [self._flags.get(wanted.case, [])] if wanted.case else self._flags.values()
        found = [each for group in groups for each in group]
        for term in _terms(wanted.q):
            found = [each for each in found if re.search(term, each.words)]
        return sorted((each.flag for each in found), key=lambda each: KINDS.index(each.kind))

    def waiting(self) -> int:
        return len(self._doubted) + sum(map(len, self._flags.values()))

    def cases(self, q: str) -> pl.DataFrame:
        """Each case with its `documents`, `missing`, `pending`, `verdict` and `waiting`."""
        waiting = Counter(each.case for each in self.flags(SearchFilter()))
        waiting.update(dict(self._doubted["case"].value_counts().iter_rows()))
        found = self._cases
        for term in _terms(q):
            found = found.filter(pl.col("words").str.contains(term))
        counts = pl.DataFrame(
            [*waiting.items()], {"case": pl.String, "waiting": pl.Int64}, orient="row"
        )
        found = found.join(counts, on="case", how="left", maintain_order="left")
        return found.with_columns(pl.col("waiting").fill_null(0))


def fetch(db: Db, run: Run, wanted: pl.DataFrame) -> list[Record]:
    """The findings at those documents and places, as the ledger has them now."""
    places = set(wanted.select("document", "place").iter_rows())
    every = findings.of_run(db, run, documents=wanted["document"].to_list(), detail=True)
    return [
        finding
        for document, own in groupby(every, itemgetter("document_id"))
        for place, finding in enumerate(own)
        if (document, place) in places
    ]


def exported(db: Db, run: Run, wanted: pl.DataFrame, *, whole_documents: bool) -> Iterator[Record]:
    """Those findings, or all of their documents', as an export gives them."""
    places = dict(wanted.group_by("document", maintain_order=True).agg("place").iter_rows())
    every = findings.of_run(db, run, documents=list(places), detail=True)
    for document, own in groupby(every, itemgetter("document_id")):
        kept = set(places[document])
        for place, finding in enumerate(own):
            if whole_documents or place in kept:
                yield {key: value for key, value in finding.items() if key not in findings.DETAIL}


def _frame(chunks: Iterable[Sequence[Any]], schema: dict[str, Any]) -> pl.DataFrame:
    frames = (
        pl.DataFrame(list(zip(*chunk, strict=True)), schema, orient="col") for chunk in chunks
    )
    return pl.concat([pl.DataFrame(schema=schema), *frames])


def _rows(db: Db, run: Run, documents: pl.DataFrame) -> pl.DataFrame:
    names = [field.name for field in runs.spec_of(db, run).first_asked]
    blank = [(0, place, name, "pending", None, "") for place, name in enumerate(names)]
    pending = documents.filter(pl.col("state").is_null()).select("document")
    rows = pl.concat(
        [
            _frame(listings.findings_of(db, run.id), _FINDINGS),
            pending.join(_frame([blank], _FINDINGS).drop("document"), how="cross"),
        ]
    )
    words = pl.concat_str(
        pl.col("path", "case", "field"),
        # The finding's own words start with the rest of its id.
        pl.col("source") + "-" + pl.col("words").str.replace_all(_JSON_NOISE, ""),
        separator=" ",
    )
    return (
        rows.join(documents.with_row_index("order"), on="document")
        .sort("order", "place")
        .pipe(_indexed, words)
    )


def _indexed(rows: pl.DataFrame, words: pl.Expr) -> pl.DataFrame:
    standing = pl.coalesce("confidence", "status")
    return rows.select(
        *("document", "place", "case", "field", "status", "confidence"),
        words=_folded(words),
        doubt=pl.when(standing.is_in(DOUBTS)).then(standing),
    )


def _cases(db: Db, run: Run, documents: pl.DataFrame) -> pl.DataFrame:
    judged = diff.verdicts_of(db, run.id)
    verdicts = [(case, each.verdict or each.status) for case, each in judged.items()]
    counted = documents.group_by("case").agg(
        documents=pl.len(),
        missing=(pl.col("state") != "succeeded").sum(),
        pending=pl.col("state").is_null().sum(),
    )
    given = pl.DataFrame(verdicts, {"case": pl.String, "verdict": pl.String}, orient="row")
    found = counted.join(given, on="case", how="left").sort("case")
    return found.with_columns(words=_folded(pl.col("case")))


def _flagged(db: Db, run: Run, case: str | None) -> list[OpenFlag]:
    found = open_flags(db, run, case)
    settled = decisions.settled(db, [each.subject for each in found])
    found = [each for each in found if each.subject not in settled]
    return [*map(OpenFlag, found, _folded_texts(map(_flag_words, found)))]


def _flag_words(flag: Decidable) -> str:
    message, stated = (
        ("", flag.values) if isinstance(flag, Conflict) else (flag.message, flag.findings)
    )
    said = (f"{each.document} {display(each.value)} {each.quote or ''}" for each in stated)
    return " ".join([flag.case, flag.topic, message, *said])


def _folded(text: pl.Expr) -> pl.Expr:
    """Without case, accents or commas, so that "societe" and "4,200" find what they should."""
    plain = text.str.normalize("NFKD").str.to_lowercase().str.replace_all("’", "'", literal=True)
    return plain.str.replace_all(r"[\p{M},]", "")


def _folded_texts(texts: Iterable[str]) -> list[str]:
    return pl.select(_folded(pl.lit(pl.Series(list(texts), dtype=pl.String)))).to_series().to_list()


def _terms(query: str) -> list[str]:
    """Patterns that must all match. A date or an amount matches as typed, or else by its value."""
    query = " ".join(query[:_LONGEST_QUERY].replace('"', " ").split())
    terms, at = [], 0
    for mention in scan(query, survey([query], None)) if query else ():
        start, end = mention.start, mention.end
        if not (query[:start][-1:] + query[end : end + 1]).strip():  # no part of an id or a path
            typed = r"\s*".join(_patterns(query[start:end]))
            valued = map(_pattern, mention.readings)
            terms += [*_patterns(query[at:start]), "|".join([typed, *valued])]
            at = end
    return [*terms, *_patterns(query[at:])][:_MOST_TERMS]


def _patterns(words: str) -> list[str]:
    return list(map(pl.escape_regex, _folded_texts([words])[0].split())) if words else []


def _pattern(value: Parsed) -> str:
    """How the index holds a value, whatever its decimal places."""
    if isinstance(value, Date):
        return pl.escape_regex(value.iso.lower())
    number, unit = measured(value)
    figure = decimal_text(number.normalize())
    figure = rf"[\s\"]{pl.escape_regex(figure)}" + ("0*" if "." in figure else r"(?:\.0+)?")
    name = pl.escape_regex((unit or "").lower())
    return rf'{figure}[\s",]+{name}|{name}{figure}\s' if unit else rf'{figure}[\s"]'
