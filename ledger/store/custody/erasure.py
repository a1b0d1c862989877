"""Deleting every row about some cases, and sealing a record of it.

A deleted row's event stays in the chain without its salt. The erasure's own sealed row lists those
events, so a salt that is missing for any other reason is tampering.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import orjson
from sqlalchemy import ColumnElement, Table, delete, exists, select, update

from sourcemark.domain.documents import slashed
from sourcemark.domain.keys import dumps
from sourcemark.ledger.by_keys import KEYS, execute_for, rows_for, values_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.stamps import now
from sourcemark.ledger.store import flags, models
from sourcemark.ledger.store.custody import arrivals, renames
from sourcemark.ledger.store.custody.prefect_history import Mentions
from sourcemark.ledger.store.erased import BLANK, composed, fingerprints
from sourcemark.ledger.store.files import pictures
from sourcemark.ledger.store.rows import add

_UNSALT = update(t.events).where(t.events.c.seq.in_(KEYS)).values(salt=None)


@dataclass
class Erasure:
    """What an erasure removed, and what it knows to be beyond its reach."""

    documents: int = 0
    shared: int = 0  # of those, the ones whose content another case holds too
    shared_with: list[str] = field(default_factory=list)
    requests: int = 0
    in_flight: int = 0
    runs: list[str] = field(default_factory=list)
    locations: list[str] = field(default_factory=list)  # the user's own files
    batches: list[str] = field(default_factory=list)  # not known to be deleted at Anthropic
    direct: int = 0  # calls made outside any batch
    bundles: int = 0
    models: list[str] = field(default_factory=list)  # those that had learned from the cases
    outs: list[str] = field(default_factory=list)  # where those runs wrote with `--out`


def erase(db: Db, cases: Collection[str], *, cause: str, by: str, bar: bool) -> Erasure:
    """Needs `Ledger.erasing()`: it also takes any reading that no case has claimed."""
    eraser = _Eraser(db)
    done = eraser.erase(cases)
    record: dict[str, Any] = {
        "at": now(),
        "by": by,
        "cause": cause,
        "cases": len(set(map(composed, cases))),
        "documents": done.documents,
        "runs": dumps(done.runs),
        "events": dumps(sorted(eraser.events)),
        "swept": False,
    }
    add(db, t.erasures, [record])
    shared = {"barred": bar, "erasure_id": record["id"], "by": by, "at": record["at"]}
    add(db, t.bars, [dict(shared, fingerprint=f) for f in fingerprints(db, cases)])
    return done


def mentions(db: Db, cases: Collection[str]) -> Mentions:
    """The names and paths that only those cases have."""
    erased, own, others = set(cases), set[str](), set[str]()
    placed, arrived = t.documents.c, t.arrivals.c
    files = select(placed.case, placed.location, placed.path).union(
        select(arrived.case, arrived.location, arrived.location)
    )
    for case, *paths in db.execute(files):
        (own if case in erased else others).update(paths)
    private = only_of(own, others)
    # A folder such as `inbox` is no secret, even when the last case in it goes.
    return Mentions(cases, private & own, set(renames.names(db)) - erased)


def unswept(db: Db) -> dict[int, list[str]]:
    """The erasures whose files may still be there, each with the runs that it changed."""
    query = select(t.erasures.c.id, t.erasures.c.runs).where(~t.erasures.c.swept)
    return {number: orjson.loads(names) for number, names in db.execute(query)}


def mark_swept(db: Db, erasure_ids: Collection[int]) -> None:
    done = update(t.erasures).where(t.erasures.c.id.in_(erasure_ids))
    db.execute(done.values(swept=True))


class _Eraser:
    def __init__(self, db: Db) -> None:
        self._db = db
        self._done = Erasure()
        self.events: list[int] = []

    def erase(self, cases: Collection[str]) -> Erasure:
        done = self._done
        own = self._rows(t.documents.c.case, cases, t.documents)
        ids, readings = [row.id for row in own], {row.reading_id for row in own}
        hashes = dict(self._rows(t.readings.c.id, readings, t.readings.c.id, t.readings.c.sha256))
        arrived = self._rows(t.arrivals.c.case, cases, t.arrivals)
        files = [hashes.get(row.reading_id) for row in own] + [row.sha256 for row in arrived]
        unclaimed = [each for case in cases for each in arrivals.unclaimed_under(self._db, case)]
        done.documents = len(files) + len(unclaimed)
        done.locations = sorted({*(row.location for row in (*own, *arrived)), *unclaimed})
        run_ids = self._values(t.members.c.document_id, ids, t.members.c.run_id)
        job_ids = self._values(t.jobs.c.reading_id, readings, t.jobs.c.id)
        done.runs = sorted(self._values(t.runs.c.id, run_ids, t.runs.c.name))
        options = map(orjson.loads, self._values(t.runs.c.id, run_ids, t.runs.c.options))
        done.outs = sorted({each["out"] for each in options if each.get("out")})
        done.bundles = self._count_bundles(cases)

        # Weights cannot unlearn one example, so the whole model goes.
        done.models = models.trained_on(self._db, set(hashes.values()))
        self._delete(t.models, "name", done.models)

        named: set[int] = set()
        for table in t.of_cases():
            if "request_id" in table.c:
                named |= self._values(table.c.case, cases, table.c.request_id)
            self._delete(table, "case", cases)
        self._delete(t.members, "document_id", ids)
        self._delete(t.documents, "id", ids)
        for run_id in run_ids:
            flags.recount(self._db, run_id)
        extractions = self._erase_jobs(job_ids)
        self._erase_requests(extractions | named)
        self._erase_readings()
        pictures.erase_unread(self._db)
        self._erase_paths(cases)
        kept = renames.holders(self._db, set(filter(None, files)))
        done.shared = sum(each in kept for each in files)
        done.shared_with = sorted(set().union(*kept.values()))
        return done

    def _count_bundles(self, cases: Collection[str]) -> int:
        c = t.bundles.c
        whole = self._rows(c.run, self._done.runs, c.case)
        return len(self._rows(c.case, cases, c.id)) + sum(row.case is None for row in whole)

    def _erase_jobs(self, candidates: set[int]) -> set[int]:
        """Delete the jobs that no other document has, and give the requests that they made."""
        shares = exists().where(
            t.documents.c.reading_id == t.jobs.c.reading_id,
            t.documents.c.locale.is_not_distinct_from(t.jobs.c.locale),
        )
        jobs = self._values(t.jobs.c.id, candidates, t.jobs.c.id, ~shares)
        requests = self._values(t.job_requests.c.job_id, jobs, t.job_requests.c.request_id)
        proofs = self._values(t.proofs.c.job_id, jobs, t.proofs.c.id)
        for table in (t.findings, t.probabilities, t.routes):
            self._delete(table, "proof_id", proofs)
        self._delete(t.proofs, "id", proofs)
        self._delete(t.job_requests, "job_id", jobs)
        self._delete(t.jobs, "id", jobs)
        return requests

    def _erase_requests(self, requests: set[int]) -> None:
        for table in (t.job_requests, *t.of_cases()):
            if "request_id" in table.c:
                requests -= self._values(table.c.request_id, requests, table.c.request_id)
        c, done = t.attempts.c, self._done
        attempts = self._rows(c.request_id, requests, c.id, c.batch_id, c.state)
        sent = [each for each in attempts if each.state != "unsent"]
        done.requests = len(requests)
        done.in_flight = sum(each.state == "open" for each in sent)
        done.direct = sum(each.batch_id is None for each in sent)
        batches, there = {each.batch_id for each in sent}, t.batches.c.state != "deleted"
        done.batches = sorted(self._values(t.batches.c.id, batches, t.batches.c.remote_id, there))

        envelopes = self._values(t.requests.c.id, requests, t.requests.c.envelope_id)
        self._delete(t.replies, "attempt_id", [each.id for each in attempts])
        for table in (t.attempts, t.wants, t.messages):
            self._delete(table, "request_id", requests)
        self._delete(t.requests, "id", requests)
        # An envelope that served these cases alone may speak of them.
        envelopes -= self._values(t.requests.c.envelope_id, envelopes, t.requests.c.envelope_id)
        self._delete(t.envelopes, "id", envelopes)

    def _erase_readings(self) -> None:
        """Delete every reading that is no document, but a case's archives, packets and arrivals."""
        c = t.readings.c
        placed: ColumnElement[bool] = exists().where(t.documents.c.reading_id == c.id)
        part = (t.parts.c.file_id == c.id) & (t.parts.c.reading_id == t.documents.c.reading_id)
        placed |= exists().where(part)
        rows = self._db.execute(select(c.id, c.key, c.sha256, c.attachments).where(~placed))
        loose = {row.key: row for row in rows}

        def inside(key: str, path: str = "") -> Iterator[tuple[str, str]]:
            """The reading and those in it, down to the documents, each with its path."""
            yield key, path
            for name, inner in orjson.loads(loose[key].attachments) if key in loose else ():
                yield from inside(inner, f"{path}/{name}")

        within, d = defaultdict(list), t.documents.c
        members = {inner for key in loose for inner, _ in inside(key)} - loose.keys()
        query = select(c.key, d.case, d.path, d.location).where(c.key.in_(KEYS))
        for condition, cut in ((c.id == d.reading_id, False), (part, True)):
            for key, case, path, location in rows_for(self._db, query.where(condition), members):
                file = path.rpartition("/")[0] if cut else path
                if not slashed(location).endswith(file):  # or it is a file of its own
                    within[key].append((case, file))

        def is_an_archive_of_a_case(key: str) -> bool:
            # One member is not enough: an erased case's archive may hold a form that others have.
            places = [
                {(case, at.removesuffix(name)) for case, at in within[inner] if at.endswith(name)}
                for inner, name in inside(key)
                if inner not in loose or not orjson.loads(loose[inner].attachments)
            ]
            return bool(places and set.intersection(*places))

        awaited = arrivals.hashes(self._db)
        roots = [
            k for k, row in loose.items() if row.sha256 in awaited or is_an_archive_of_a_case(k)
        ]
        needed = {inner for key in roots for inner, _ in inside(key)}
        ids = [row.id for key, row in loose.items() if key not in needed]
        for table in (t.contents, t.cuts, t.parts):
            self._delete(table, "reading_id", ids)
        self._delete(t.readings, "id", ids)

    def _erase_paths(self, cases: Collection[str]) -> None:
        """A file's name and its folder's can name a person as surely as its text."""
        db = self._db
        self._delete(t.files, "location", arrivals.unclaimed(db))
        private = only_of(self._done.locations, db.scalars(select(t.documents.c.location)))
        for number, stored in db.execute(select(t.runs.c.id, t.runs.c.options)).all():
            options = blanked(orjson.loads(stored), private, cases)
            if dumps(options) != stored:
                db.execute(update(t.runs).where(t.runs.c.id == number), {"options": dumps(options)})

    def _rows(self, key: ColumnElement[Any], keys: Iterable[Any], *columns: Any) -> list[Any]:
        return list(rows_for(self._db, select(*columns).where(key.in_(KEYS)), keys))

    def _values(
        self,
        key: ColumnElement[Any],
        keys: Iterable[Any],
        value: ColumnElement[Any],
        *conditions: ColumnElement[bool],
    ) -> set[Any]:
        query = select(value).distinct().where(key.in_(KEYS), value.is_not(None), *conditions)
        return values_for(self._db, query, keys)

    def _delete(self, table: Table, column: str, values: Collection[Any]) -> None:
        chosen = table.c[column].in_(KEYS)
        if values and table.info.get("sealed"):
            ids = select(table.c.id).where(chosen)
            own = (t.events.c.kind == table.name) & t.events.c.ref.in_(ids)
            seals = values_for(self._db, select(t.events.c.seq).where(own), values)
            execute_for(self._db, _UNSALT, seals)
            self.events += seals
        execute_for(self._db, delete(table).where(chosen), values)


def only_of(locations: Iterable[str], others: Iterable[str]) -> set[str]:
    """Those locations and the folders above them, less any that is or holds one of the others."""
    return set(_with_folders(locations)).difference(_with_folders(others))


def _with_folders(locations: Iterable[str]) -> Iterator[str]:
    for location in locations:
        while location:
            yield location
            location = location.rpartition(os.sep)[0]


def blanked(
    options: dict[str, Any], paths: Collection[str], cases: Collection[str]
) -> dict[str, Any]:
    """A run's options, without those paths, or a pattern or a file that names one of the cases."""
    options = options | {"paths": [BLANK if path in paths else path for path in options["paths"]]}
    if (pattern := options.get("case_pattern")) and any(
        composed(case) in composed(pattern) for case in cases
    ):
        options["case_pattern"] = BLANK
    if (out := options.get("out")) and Mentions(cases, (), ()).without(out) != out:
        options["out"] = None
    return options
