"""A run's documents case by case, each with its findings as they stand after people's decisions."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

from sqlalchemy import Select, func, select

from sourcemark.domain.cases import CaseDocument, CaseFinding
from sourcemark.domain.chunks import chunks
from sourcemark.domain.decisions import Decision, applied, history
from sourcemark.domain.documents import Page
from sourcemark.domain.errors import ConfigError, suggest
from sourcemark.domain.findings import Finding
from sourcemark.domain.spec import KIND, Spec
from sourcemark.ledger.by_keys import KEYS, values_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries.added import with_added
from sourcemark.ledger.queries.findings import finding_id, positions, text_sha256, unanswered
from sourcemark.ledger.records import StoredFinding, loaded
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import decisions, revisions, runs
from sourcemark.ledger.store.files import documents
from sourcemark.ledger.store.runs import MEMBERS, Run

_SOURCE = ("id", "case", "path", "source_id", "copy", "published", "url")
_IN_ORDER = (t.members.c.position, t.findings.c.position)
_FINDING_AT = len(_SOURCE) + 2  # after a row's source come its state and reason
_MOST_SUGGESTED = 20


def sources(
    db: Db,
    run: Run,
    *,
    case: str | list[str] | None = None,
    fields: Collection[str] | None = None,
) -> Iterator[CaseDocument]:
    """Stream the run's documents, or only some cases', in the order of their cases."""
    chosen = [case] if isinstance(case, str) else case
    spec, made = runs.spec_of(db, run), decisions.on(db, decisions.subjects(db, chosen))
    settled = decisions.settled(db, made)
    pending = [Finding(each.name, "pending") for each in spec.first_asked]
    fields = {KIND, *fields} if spec.sorts and fields is not None else fields
    for source, rows in _documents(db, _select(run.id, chosen, fields)):
        _add_findings(db, spec, source, rows, made.get(source.source_id))
        source.pages, source.decided_subjects = partial(_pages, db, source.document_id), settled
        if fields is not None and source.source_id in made:
            source.findings = [each for each in source.findings if each.finding.field in fields]
        if source.state == "pending":
            source.findings = [CaseFinding("", source, each, each) for each in pending]
        yield source


def _pages(db: Db, document_id: int) -> tuple[Page, ...]:
    query = select(t.documents.c.reading_id).where(t.documents.c.id == document_id)
    return documents.get_pages(db, db.scalars(query).one())


def of_documents(db: Db, run: Run, ids: Sequence[int] | None = None) -> Iterator[CaseDocument]:
    """These documents or all, for review: a pending one's findings have ids and decisions too."""
    spec = runs.spec_of(db, run)
    for chunk in chunks(positions(db, run.id, None, ids)):
        query = _select(run.id, None, None).where(t.members.c.position.in_(chunk))
        found = list(_documents(db, query.order_by(None).order_by(*_IN_ORDER)))
        made = decisions.on(db, {source.source_id for source, _ in found})
        for source, rows in found:
            _add_findings(db, spec, source, rows or unanswered(spec), made.get(source.source_id))
            yield source


def _documents(db: Db, query: Select[*tuple[Any, ...]]) -> Iterator[tuple[CaseDocument, list[Any]]]:
    for _, group in groupby(db.execute(query.execution_options(yield_per=2000)), itemgetter(0)):
        own = list(group)
        rows = [row[_FINDING_AT:] for row in own if row[_FINDING_AT] is not None]
        yield CaseDocument(*own[0][:_FINDING_AT]), rows


def _add_findings(
    db: Db, spec: Spec, source: CaseDocument, rows: Sequence[Any], made: list[Decision] | None
) -> None:
    if made and rows:
        rows = with_added(spec, finding_id(source.source_id, rows[0][0], source.copy), rows, made)
    machine = {finding_id(source.source_id, row[0], source.copy): loaded(spec, row) for row in rows}
    source.kind = spec.kind_named(next((each.value for each in machine.values()), None))
    text = text_sha256(db, source.document_id) if made else ""
    placed = history(spec, machine, text, made) if made else {}
    for name, finding in machine.items():
        last = placed[name][-1] if name in placed else None
        current = applied(spec, finding, last, text) if last else finding
        source.findings.append(CaseFinding(name, source, finding, current, last))


def by_case(every: Iterator[CaseDocument]) -> Iterator[tuple[str, list[CaseDocument]]]:
    return ((case, list(group)) for case, group in groupby(every, attrgetter("case")))


def _select(
    run_id: int, chosen: list[str] | None, fields: Collection[str] | None
) -> Select[*tuple[Any, ...]]:
    wanted = t.findings.c.proof_id == t.members.c.proof_id
    if fields is not None:
        # A decision finds its row again by all of the document's findings.
        decided = t.documents.c.source_id.in_(select(t.decisions.c.subject))
        wanted &= t.findings.c.field.in_(fields) | decided
    query = (
        select(*(t.documents.c[name] for name in _SOURCE))
        .add_columns(func.coalesce(t.proofs.c.state, "pending"), t.proofs.c.reason)
        .add_columns(*(t.findings.c[name] for name in StoredFinding._fields))
        .select_from(MEMBERS)
        .outerjoin(t.proofs, t.proofs.c.id == t.members.c.proof_id)
        .outerjoin(t.findings, wanted)
        .order_by(t.documents.c.case, *_IN_ORDER)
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


def names(db: Db, run_id: int) -> list[str]:
    query = select(t.documents.c.case).select_from(MEMBERS).where(t.members.c.run_id == run_id)
    return sorted(db.scalars(query.distinct()))


def changed(db: Db, before: Run, run: Run) -> set[str]:
    """The cases that may stand otherwise than in that run: by a document, a proof or a decision."""
    pairs = set(revisions.members(db, before.id)) ^ set(revisions.members(db, run.id))
    query = select(t.documents.c.case).where(t.documents.c.id.in_(KEYS))
    found = values_for(db, query, {document for document, _ in pairs})
    return found.union(decisions.subjects(db).values())


def unknown(db: Db, run: Run, case: str) -> ConfigError:
    """The error for a case that is not in the run."""
    known = names(db, run.id)
    advice = suggest(case, known) if known else "it has no documents"
    if len(known) > _MOST_SUGGESTED:
        advice = f"{advice.partition(' from ')[0]} from its {len(known):,} cases"
    return ConfigError(f'run {run.name} has no case "{case}"; {advice}')
