"""A run's documents case by case, each with its findings as they stand after people's decisions."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

import orjson
from sqlalchemy import Select, func, select

from sourcemark.domain.chunks import chunks
from sourcemark.domain.errors import ConfigError, suggest
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries.findings import finding_id, standing
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import decisions, revisions, runs
from sourcemark.ledger.store.runs import MEMBERS, Run

_SOURCE = ("id", "case", "path", "source_id", "copy", "published", "url")
_FACT = ("digest", "field", "row", "status", "confidence", "value", "candidates", "quote", "page")
_FACT_AT = len(_SOURCE) + 2  # after a row's source come its state and reason
_MOST_SUGGESTED = 20


@dataclass(slots=True)
class CaseDocument:
    """A document of the run. `state` and `reason` are those of the run's summary."""

    document_id: int
    case: str
    path: str
    source_id: str
    copy: int
    published: str | None
    url: str | None
    state: str
    reason: str | None
    facts: list["Fact"] = field(default_factory=list)

    def about(self, name: str) -> list["Fact"]:
        """A field's facts. A table's are its cells, and a column's include the table's own."""
        table = name.partition(".")[0]
        return [
            fact
            for fact in self.facts
            if fact.field in (name, table) or fact.field.startswith(f"{name}.")
        ]


@dataclass(slots=True)
class Fact:
    """A finding, with a person's decision applied: a value they rejected has that status."""

    id: str
    field: str
    row: int | None
    status: str
    confidence: str | None = None
    value: Any = None
    candidates: Any = ()
    quote: str | None = None
    page: int | None = None
    reason: str | None = None
    decision: dict[str, Any] | None = None


def sources(
    db: Db,
    run: Run,
    *,
    case: str | list[str] | None = None,
    fields: Collection[str] | None = None,
) -> Iterator[CaseDocument]:
    """Stream the run's documents, or only some cases', in the order of their cases."""
    chosen = [case] if isinstance(case, str) else case
    decided = standing(db, run, chosen)
    asked = runs.spec_of(db, run).fields
    rows = db.execute(_select(run.id, chosen, fields).execution_options(yield_per=2000))
    for _, group in groupby(rows, itemgetter(0)):
        own = list(group)
        source = CaseDocument(*own[0][:_FACT_AT])
        if source.state == "pending":
            source.facts.extend(Fact("", each.name, None, "pending") for each in asked)
        for row in own:
            if fact := _fact(source, row[_FACT_AT:]):
                if after := decided.get(fact.id):
                    fact = Fact(**{name: after[name] for name in Fact.__match_args__})
                source.facts.append(fact)
        yield source


def distinct(every: Sequence[CaseDocument]) -> list[CaseDocument]:
    """Each file once: the first of its copies that a person decided about, or else the first."""
    ranked = sorted(every, key=lambda each: (not any(f.decision for f in each.facts), each.copy))
    kept = {each.source_id: each for each in reversed(ranked)}
    return [each for each in every if kept[each.source_id] is each]


def by_case(every: Iterator[CaseDocument]) -> Iterator[tuple[str, list[CaseDocument]]]:
    return ((case, list(group)) for case, group in groupby(every, attrgetter("case")))


def _select(
    run_id: int, chosen: list[str] | None, fields: Collection[str] | None
) -> Select[*tuple[Any, ...]]:
    wanted = t.findings.c.proof_id == t.members.c.proof_id
    if fields is not None:
        wanted &= t.findings.c.field.in_(fields)
    query = (
        select(*(t.documents.c[name] for name in _SOURCE))
        .add_columns(func.coalesce(t.proofs.c.state, "pending"), t.proofs.c.reason)
        .add_columns(*(t.findings.c[name] for name in _FACT), t.findings.c.reason)
        .select_from(MEMBERS)
        .outerjoin(t.proofs, t.proofs.c.id == t.members.c.proof_id)
        .outerjoin(t.findings, wanted)
        .order_by(t.documents.c.case, t.members.c.position, t.findings.c.position)
    )
    if chosen is not None:
        # Two look-ups by key: given a join, a planner may walk the whole run to find one case.
        own = t.members.alias()
        place = select(own.c.position).where(
            own.c.document_id == t.documents.c.id, own.c.run_id == run_id
        )
        places = select(place.correlate(t.documents).scalar_subquery()).select_from(t.documents)
        places = places.where(t.documents.c.case.in_(chosen)).correlate(None)
        query = query.where(t.members.c.position.in_(places))
    return query.where(t.members.c.run_id == run_id)


def _fact(source: CaseDocument, row: tuple[Any, ...]) -> Fact | None:
    digest, name, number, status, confidence, value, candidates, quote, page, reason = row
    if digest is None:
        return None
    key = finding_id(source.source_id, digest, source.copy)
    value, candidates = orjson.loads(value), orjson.loads(candidates)
    return Fact(key, name, number, status, confidence, value, candidates, quote, page, reason)


def names(db: Db, run_id: int) -> list[str]:
    query = select(t.documents.c.case).select_from(MEMBERS).where(t.members.c.run_id == run_id)
    return sorted(db.scalars(query.distinct()))


def changed(db: Db, before: Run, run: Run) -> set[str]:
    """The cases that may stand otherwise than in that run: by a document, a proof or a decision."""
    pairs = set(revisions.members(db, before.id)) ^ set(revisions.members(db, run.id))
    found = set(decisions.subjects(db).values())
    for chunk in chunks({document for document, _ in pairs}):
        found.update(db.scalars(select(t.documents.c.case).where(t.documents.c.id.in_(chunk))))
    return found


def unknown(db: Db, run: Run, case: str) -> ConfigError:
    """The error for a case that is not in the run."""
    known = names(db, run.id)
    advice = suggest(case, known) if known else "it has no documents"
    if len(known) > _MOST_SUGGESTED:
        advice = f"{advice.partition(' from ')[0]} from its {len(known):,} cases"
    return ConfigError(f'run {run.name} has no case "{case}"; {advice}')
