"""Which documents' results changed after a run, and which documents went."""

from typing import Any, NamedTuple

import orjson
from sqlalchemy import select

from sourcemark.domain.chunks import chunks
from sourcemark.domain.errors import ConfigError
from sourcemark.ledger.by_keys import KEYS, rows_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import diff, documents
from sourcemark.ledger.records import Record
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import decisions, revisions
from sourcemark.ledger.store.files import absences
from sourcemark.ledger.store.runs import MEMBERS, Run

_PLACED = [t.documents.c[name] for name in ("source_id", "case", "copy", "url", "published")]


class Changes(NamedTuple):
    changed: dict[str, int]  # each document's id, by its path
    removed: list[Record]  # each with its `document`, `source_id` and `case`


def since(db: Db, before: Run, run: Run) -> Changes:
    """Whoever has an export of `before`, of any revision, and applies these, has `run`."""
    if before.id > run.id:
        raise ConfigError(f"--since needs an earlier run, but {before.name} came after {run.name}")
    then, now = _members(db, before), _members(db, run)
    sealed = db.execute(select(t.revisions).filter_by(run_id=before.id)).all()
    ended = min((each.at for each in sealed), default=before.started_at)
    decided = _decided(db, ended)
    lists = (revisions.get(db, each.members_sha256) or "" for each in sealed)
    revised = {pair for text in lists for pair in revisions.parse(text).members}
    revised -= {(number, proof) for number, proof, *_ in then.values()}
    sent_again = {number for number, _ in revised}
    rows = {each["document"]: each for each in documents.of_run(db, before, pages=False)}
    changed, reproved = {}, []
    for row in documents.of_run(db, run, pages=False):
        number, proof, *placed = now[path := row["document"]]
        old_number, old_proof, *was = then.get(path, (None, None))
        differs = placed != was or row != rows[path]
        if differs or row["source_id"] in decided or old_number in sent_again:
            changed[path] = number
        elif proof != old_proof:
            reproved.append((path, old_proof, proof))
    for chunk in chunks(reproved, 500):
        stated = diff.stated(db, {proof for _, *both in chunk for proof in both})
        changed |= {path: now[path][0] for path, old, new in chunk if stated[old] != stated[new]}
    had = out_of_reach(db, before) | rows
    kept = out_of_reach(db, run).keys() | now.keys()
    removed = [
        {key: row[key] for key in ("document", "source_id", "case")}
        for path, row in had.items()
        if path not in kept
    ]
    return Changes(changed, removed)


def _decided(db: Db, moment: str) -> set[str]:
    """The source ids decided since then, and of their copies, whose `duplicate_of` may differ."""
    made = decisions.in_force_since(db, moment)
    subjects, d = {each.subject for each in made}, t.documents.c
    for cases in chunks({each.case for each in made}):
        placed = db.execute(select(d.path, d.source_id).where(d.case.in_(cases)))
        paths = {path for path, source_id in placed if source_id in subjects}
        ever = db.scalars(select(t.flags.c.body).where(t.flags.c.case.in_(cases)))
        subjects |= {
            f["source_id"] for f in map(orjson.loads, ever) if f.get("duplicate_of") in paths
        }
    return subjects


def out_of_reach(db: Db, run: Run) -> dict[str, Record]:
    """By path, the documents of files that the run missed or could not open. They did not go."""
    unopened = (at for at, file in absences.listed(db, run.id).items() if not file.sha256)
    d = t.documents.c
    query = select(d.path.label("document"), d.source_id, d.case).where(d.location.in_(KEYS))
    rows = rows_for(db, query.order_by(d.id), {*absences.absent(db, run.id), *unopened})
    found = {row.document: row._asdict() for row in rows}
    for path in _members(db, run) if found else ():
        found.pop(path, None)
    return found


def _members(db: Db, run: Run) -> dict[str, tuple[Any, ...]]:
    query = select(t.documents.c.path, t.documents.c.id, t.members.c.proof_id, *_PLACED)
    rows = db.execute(query.select_from(MEMBERS).where(t.members.c.run_id == run.id))
    return {row[0]: tuple(row[1:]) for row in rows}
