"""Runs, their documents and their revisions."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any

import orjson
from sqlalchemy import ColumnElement, RowMapping, bindparam, delete, func, select, update

from sourcemark.domain.chunks import chunks
from sourcemark.domain.documents import printable
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import dumps
from sourcemark.domain.spec import Spec
from sourcemark.ledger.by_keys import KEYS, RUN, execute_for, rows_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.stamps import now, software
from sourcemark.ledger.store import revisions
from sourcemark.ledger.store.rows import add, insert, intern

UNFINISHED = ("waiting", "paused")
# How the name of a run that `eval` made starts. Such a run is not what a user means by the latest.
EVALUATION = "eval-"
MEMBERS = t.members.join(t.documents, t.documents.c.id == t.members.c.document_id)

_ORDINARY = ~t.runs.c.name.startswith(EVALUATION)
_NEWEST = select(t.runs).order_by(t.runs.c.id.desc())
_BY_ID = select(t.runs).where(t.runs.c.id == RUN)
_SPEC = select(t.specs.c.body).where(t.specs.c.id == bindparam("spec"))
_PROGRESS = select(func.count(t.members.c.proof_id), func.count()).where(t.members.c.run_id == RUN)
_parsed_spec = lru_cache(16)(Spec.from_json)


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    name: str
    series: str
    intent: str
    spec_id: int
    options: dict[str, Any]
    started_at: str
    status: str
    reason: str | None
    revision: int
    canceled: bool

    @property
    def finished(self) -> bool:
        return self.status not in UNFINISHED

    @property
    def asks_model(self) -> bool:
        """A run is stored with an endpoint only if its engine has models."""
        return self.options["endpoint"] is not None

    @property
    def sender(self) -> str:
        """The engine that sends its requests, if any does."""
        return str(self.options.get("fallback_engine") or self.options["engine"])

    @property
    def answerers(self) -> str:
        """What answered, for a person to read."""
        first = self.options["engine"]
        then = f"{first}, then " if self.sender != first else ""
        return f"{then}{self.options['model']}, {self.sender}" if self.asks_model else str(first)


def _run(row: RowMapping) -> Run:
    return Run(**{**row, "options": orjson.loads(row["options"])})


def newest(
    db: Db, *conditions: ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Run]:
    query = _NEWEST.where(*conditions).limit(limit).offset(offset or None)
    return list(map(_run, db.execute(query).mappings()))


def _last(db: Db, *conditions: ColumnElement[bool]) -> Run | None:
    return next(iter(newest(db, *conditions, limit=1)), None)


def get(db: Db, run_id: int) -> Run:
    return _run(db.execute(_BY_ID, {"run": run_id}).mappings().one())


def find(db: Db, name: str | None = None) -> Run:
    """The run of that name, or the latest."""
    latest = _last(db, _ORDINARY) or _last(db)
    if latest is None:
        raise ConfigError("this workspace holds no runs; start one with `sourcemark run`")
    if name is None or name == "latest":
        return latest
    if run := _last(db, t.runs.c.name == printable(name)):
        return run
    raise ConfigError(f'there is no run "{name}" in this workspace; the latest is {latest.name}')


def unfinished(db: Db, intent: str) -> Run | None:
    """The run that the same command would carry on: the series' last, if it is of this work."""
    run = _last(db, t.runs.c.intent == intent)
    if run is None or run.finished or run.canceled:
        return None
    return None if _last(db, t.runs.c.series == run.series, t.runs.c.id > run.id) else run


def last_of_series(db: Db, run: Run) -> Run:
    return _last(db, t.runs.c.series == run.series) or run


def previous(db: Db, run: Run, *conditions: ColumnElement[bool]) -> Run | None:
    """The last finished run before this one, over the same paths under the same spec's name."""
    earlier = (t.runs.c.series == run.series) & (t.runs.c.id < run.id)
    return _last(db, earlier, t.runs.c.status.not_in(UNFINISHED), *conditions)


def precedent(db: Db, run: Run) -> Run | None:
    """The previous run, if this version of Sourcemark ended it, so that its results can be kept."""
    earlier = previous(db, run)
    if earlier is None:
        return None
    its = (t.revisions.c.run_id == earlier.id) & (t.revisions.c.number == earlier.revision)
    return earlier if db.scalar(select(t.revisions.c.software).where(its)) == software() else None


def before(db: Db, run: Run) -> Run:
    """The run to compare this one with: the previous of its series, or else any just before it."""
    if earlier := previous(db, run) or _last(db, t.runs.c.id < run.id, _ORDINARY):
        return earlier
    raise ConfigError(f"run {run.name} is the first in this workspace, so there is none to compare")


def last_over(db: Db, paths: Collection[str]) -> dict[int, set[str]]:
    """The last run that was given each of these paths, with the paths that it is the last for."""
    left, found = set(paths), {}
    query = select(t.runs.c.id, t.runs.c.options).where(_ORDINARY).order_by(t.runs.c.id.desc())
    with db.execute(query) as rows:
        for number, options in rows:
            if own := left.intersection(orjson.loads(options)["paths"]):
                found[number], left = own, left - own
            if not left:
                break
    return found


def out_was_taken(db: Db, run: Run) -> bool:
    """Whether a later run has ended, and so written its own results to this one's `--out`."""
    later = select(t.runs.c.options).where(t.runs.c.id > run.id, t.runs.c.status.not_in(UNFINISHED))
    return run.options["out"] in [orjson.loads(each).get("out") for each in db.scalars(later)]


def last_ended_at(db: Db, run_id: int) -> str | None:
    """When the run's newest finished revision ended, if it has one."""
    query = select(func.max(t.revisions.c.at)).where(t.revisions.c.run_id == run_id)
    at: str | None = db.scalar(query)
    return at


def under(db: Db, spec_name: str) -> list[Run]:
    """The runs under any spec of that name, the latest first."""
    return newest(db, t.runs.c.spec_id.in_(select(t.specs.c.id).filter_by(name=spec_name)))


def last_with_case(db: Db, case: str) -> Run | None:
    its = select(t.documents.c.id).where(t.documents.c.case == case)
    having = select(t.members.c.run_id).where(t.members.c.document_id.in_(its))
    return _last(db, t.runs.c.id.in_(having), _ORDINARY)


def last_with_request(db: Db, request_id: int) -> Run | None:
    jobs = select(t.job_requests.c.job_id).where(t.job_requests.c.request_id == request_id)
    number = db.scalar(select(func.max(t.members.c.run_id)).where(t.members.c.job_id.in_(jobs)))
    return None if number is None else get(db, number)


def spec_of(db: Db, run: Run) -> Spec:
    return _parsed_spec(db.scalars(_SPEC, {"spec": run.spec_id}).one())


def spec_of_named(db: Db, name: str) -> Spec:
    """A run's fields keep their types, so this types whatever was stored or decided in it."""
    return spec_of(db, find(db, name))


def add_spec(db: Db, spec: Spec) -> int:
    row = {"key": spec.version, "name": spec.name, "body": spec.to_json()}
    return intern(db, t.specs, [row])[0][spec.version]


def begin(db: Db, *, series: str, intent: str, spec_id: int, options: dict[str, Any]) -> int:
    row: dict[str, Any] = {
        "name": f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}",
        "series": series,
        "intent": intent,
        "spec_id": spec_id,
        "options": dumps(options),
        "started_at": now(),
        "status": "waiting",
        "revision": 1,
        "canceled": False,
    }
    add(db, t.runs, [row])
    return int(row["id"])


def change(db: Db, run_id: int, **values: object) -> None:
    db.execute(update(t.runs).where(t.runs.c.id == run_id).values(**values))


def reopen(db: Db, run: Run) -> None:
    """Have the run worked on again, in a new revision if it had ended."""
    revision = run.revision + run.finished
    change(db, run.id, status="waiting", reason=None, canceled=False, revision=revision)


def set_members(db: Db, run_id: int, pairs: Sequence[tuple[int, int]]) -> None:
    """Make these (document, job) pairs the run's, each with its job's final proof if it has one."""
    db.execute(delete(t.members).where(t.members.c.run_id == run_id))
    query = select(t.jobs.c.id, t.jobs.c.proof_id).where(t.jobs.c.id.in_(KEYS))
    for chunk in chunks(enumerate(pairs)):
        proofs = dict(rows_for(db, query, (job for _, (_, job) in chunk)))
        rows = [
            dict(run_id=run_id, position=at, document_id=document, job_id=job, proof_id=proofs[job])
            for at, (document, job) in chunk
            if job in proofs
        ]
        insert(db, t.members, rows)


def positions(db: Db, run_id: int, document_ids: Collection[int]) -> dict[str, list[int]]:
    """Where those of the documents that are still the run's stand in it, by their file."""
    query = select(t.documents.c.id, t.documents.c.location, t.members.c.position)
    query = query.select_from(MEMBERS).where(t.members.c.run_id == run_id)
    found: dict[str, list[int]] = {}
    for number, location, position in db.execute(query):
        if number in document_ids:
            found.setdefault(location, []).append(position)
    return found


def replace_members(
    db: Db, run_id: int, places: Sequence[Sequence[int]], pairs: Sequence[tuple[int, int]]
) -> None:
    """Put each (document, job) pair, as yet unproved, in the place of some of the members."""
    old = delete(t.members).filter_by(run_id=run_id).where(t.members.c.position.in_(KEYS))
    execute_for(db, old, (position for place in places for position in place))
    rows = [
        dict(run_id=run_id, position=min(place), document_id=document, job_id=job, proof_id=None)
        for place, (document, job) in zip(places, pairs, strict=True)
    ]
    insert(db, t.members, rows)


def progress(db: Db, run_id: int) -> tuple[int, int]:
    """How many of the run's documents have a proof, and how many there are."""
    done, total = db.execute(_PROGRESS, {"run": run_id}).one()
    return done, total


def seal(db: Db, run: Run, summary: dict[str, Any]) -> None:
    """End the run's current revision with this summary."""
    change(db, run.id, status=summary["status"], reason=summary["reason"])
    row = {
        "run_id": run.id,
        "number": run.revision,
        "spec_id": run.spec_id,
        "at": now(),
        "software": software(),
        "summary": dumps({key: value for key, value in summary.items() if key != "missing"}),
        "members_sha256": revisions.keep(db, run.id),
    }
    add(db, t.revisions, [row])


def sizes(db: Db, run_id: int) -> dict[str, int]:
    """How many documents and cases the run has, by a check's scope."""
    query = select(func.count(), func.count(t.documents.c.case.distinct())).select_from(MEMBERS)
    documents, cases = db.execute(query.where(t.members.c.run_id == run_id)).one()
    return {"document": documents, "case": cases}


def run_date(run: Run) -> date:
    """What a check means by `today`: the day in UTC on which the run started."""
    return date.fromisoformat(run.started_at[:10])
