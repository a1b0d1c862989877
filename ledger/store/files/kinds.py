"""The kinds that people have given documents, and the jobs that follow from them."""

from collections.abc import Iterable

from sqlalchemy import select, update

from sourcemark.domain.keys import digest, dumps
from sourcemark.domain.spec import KIND
from sourcemark.ledger.database import Db
from sourcemark.ledger.records import Record
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import decisions, flags, runs
from sourcemark.ledger.store.rows import intern


def given(db: Db, source_ids: Iterable[str]) -> dict[str, str]:
    """For each document whose kind was changed: the kind under each spec's name, as JSON."""
    found = {}
    for source_id, made in decisions.on(db, set(source_ids)).items():
        on_kinds = (each for each in made if each.about.get("changes") == KIND)
        if by_spec := {each.about["meaning"]["spec"]: each.value for each in on_kinds}:
            found[source_id] = dumps(by_spec)
    return found


def job_row(document: Record, work_key: str, kinds: str | None) -> Record:
    row = {"reading_id": document["reading_id"], "locale": document["locale"]}
    return row | {"key": digest(*row.values(), work_key, *filter(None, [kinds])), "kinds": kinds}


def reopen(db: Db, run_id: int, source_id: str, work_key: str) -> None:
    """Start a revision in which that document is pending, so that no export has its old kind."""
    d, m, kinds = t.documents.c, t.members.c, given(db, [source_id])[source_id]
    own = select(m.position, d.reading_id, d.locale).select_from(runs.MEMBERS)
    for row in db.execute(own.where(m.run_id == run_id, d.source_id == source_id)).all():
        (job,) = intern(db, t.jobs, [job_row(row._asdict(), work_key, kinds)])[0].values()
        member = update(t.members).where(m.run_id == run_id, m.position == row.position)
        db.execute(member.values(job_id=job, proof_id=None))
    runs.reopen(db, runs.get(db, run_id))
    flags.reopen(db, run_id)
