"""Checking a whole workspace: the chain, every row against it, and every value against its text."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, lru_cache, partial
from typing import Any

import orjson

from sourcemark.audit import checks, orphans
from sourcemark.audit.checks import MALFORMED, AuditCheck, broken
from sourcemark.audit.pictures import check_pictures
from sourcemark.audit.verify.result import Mapper, VerifyResult
from sourcemark.domain.chunks import chunks
from sourcemark.domain.documents import printable
from sourcemark.domain.keys import digest, sha256
from sourcemark.ledger import chain
from sourcemark.ledger.chain import seals
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries import evidence, integrity
from sourcemark.ledger.queries.evidence import DocumentEvidence, MemberEvidence
from sourcemark.ledger.queries.findings import documents_of
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import documents, pictures, revisions
from sourcemark.ledger.store.custody import folders
from sourcemark.ledger.store.custody.folders import file_sha256
from sourcemark.ledger.store.runs import UNFINISHED

# A document's key is the hash of these, which is all that vouches for its location.
_KEYED = (
    *("case", "path", "location", "source_id", "copy"),
    *("reading_id", "locale", "url", "published"),
)


def verify_workspace(
    ledger: Ledger, *, head: str | None = None, mapper: Mapper = map
) -> dict[str, Any]:
    """The `verify` command's JSON. `head` is a hash that the chain must have passed through."""
    result = VerifyResult(head)
    with ledger.delaying_erasure(), ledger.reading() as db:
        _chain(db, result)
        for table in seals.sealed_tables():
            _rows(db, table, result)
        for place, fault in integrity.dangling(db):
            result.fault("reference", place, fault)
        _runs(db, result)
        _readings(ledger, db, result)
        _requests(db, result)
        result.derive(_documents(db, result), mapper)
        _decisions(db, result)
        ids_of = lru_cache(8)(partial(integrity.citable, db))
        for check in orphans.check(partial(evidence.every, db), ids_of):
            result.add(check)
        _case_folders(ledger, result)
    return result.to_json()


def _chain(db: Db, result: VerifyResult) -> None:
    erased, tables = _erased_events(db, result), set(seals.sealed_tables())
    expected, previous = 1, chain.GENESIS
    for event in chain.stream(db):
        place = f"event {event.seq}"
        if event.seq != expected:
            more = f", with all up to {event.seq - 1}" * (event.seq > expected + 1)
            result.fault("chain", f"event {expected}", f"it was removed{more}")
        elif not _follows(previous, event):
            result.fault("chain", place, "its hash does not follow: it was changed or added")
        if event.kind not in tables:
            result.fault("chain", place, "it seals a row of no known table")
        if event.salt is None and event.seq not in erased:
            result.fault("chain", place, "its salt is gone, but no erasure is on record for it")
        elif event.salt is not None and event.seq in erased:
            result.fault("chain", place, "it was erased, but has a salt again")
        result.event(event.seq, str(event.hash))
        expected, previous = event.seq + 1, event.hash


def _follows(previous: str, event: Any) -> bool:
    try:
        return bool(chain.event_hash(previous, chain.entry_of(event)) == event.hash)
    except MALFORMED:
        return False


def _erased_events(db: Db, result: VerifyResult) -> set[int]:
    erased: set[int] = set()
    for record in evidence.every(db, "erasures"):
        if checks.is_sealed("erasures", record, None):
            erased.update(orjson.loads(record["events"]))
            result.add(checks.erasure(record))
            if not record["swept"]:
                why = "it has not finished; if it was interrupted, give the same `forget` again"
                result.fault("erasure", f"erasure {record['id']}", why)
    return erased


def _rows(db: Db, table: str, result: VerifyResult) -> None:
    for record in evidence.every(db, table):
        check = checks.seal(table, record, None, table)
        if check.status == "broken":
            check = check._replace(place=integrity.place_of(db, table, record))
        elif table == "documents" and not _has_its_key(record):
            check = broken("seal", record["path"], "its location was changed")
        result.add(check)
    for seq, number in integrity.removed(db, table):
        result.fault(
            "seal", f"event {seq}", f"row {number} of {table}, which it seals, was removed"
        )


def _has_its_key(document: Record) -> bool:
    try:
        return bool(document["key"] == digest({name: document[name] for name in _KEYED}))
    except MALFORMED:
        return False


def _runs(db: Db, result: VerifyResult) -> None:
    erased_documents, by_run = set(integrity.erased(db, "documents")), defaultdict(list)
    for revision in evidence.every(db, "revisions"):
        by_run[revision["run_id"]].append(revision)

    @cache
    def is_intact(name: str) -> bool:
        text = revisions.get(db, name)
        return isinstance(text, str) and sha256(text) == name

    for run in evidence.every(db, "runs"):
        place, sealed = f"run {run['name']}", by_run[run["id"]]
        for revision in sealed:
            said = "its list of documents is as sealed", "its list of documents was changed"
            where = f"{place}, revision {revision['number']}"
            result.add(checks.judged("run", where, is_intact(revision["members_sha256"]), *said))
        result.add(*of_run(db, run, sealed, erased_documents))


def of_run(db: Db, run: Record, sealed: list[Record], erased: Collection[int]) -> list[AuditCheck]:
    """A run as it stands, against the last of its sealed revisions."""
    try:
        return list(_of_run(db, run, sealed, erased))
    except MALFORMED:
        return [broken("run", f"run {run['name']}", "its record is malformed")]


def _of_run(
    db: Db, run: Record, sealed: list[Record], erased: Collection[int]
) -> Iterator[AuditCheck]:
    place, finished = f"run {run['name']}", run["status"] not in UNFINISHED

    def where(document_id: int) -> str:
        return f"{place}: {integrity.place_of(db, 'documents', {'id': document_id})}"

    for document_id in integrity.misplaced_members(db, run["id"]):
        yield broken("run", where(document_id), "it is tied to another document, or to none")
    ended = run["revision"] - (not finished)
    if len(sealed) != ended:
        yield broken("run", place, f"it has ended {ended} revisions, but {len(sealed)} are sealed")
        return
    if not finished:
        yield AuditCheck(
            "run", "unchecked", place, "it has not ended, so its revision is not sealed"
        )
        return
    last = sealed[-1]
    summary = orjson.loads(last["summary"])
    stated = (run["name"], run["status"], run["spec_id"])
    if stated != (summary["run"], summary["status"], last["spec_id"]):
        yield broken("run", place, "its name, status or spec is not what its revision sealed")
    if integrity.miscounted_flags(db, run["id"], summary, (last["seal"] or {}).get("seq", 0)):
        yield broken("run", place, "a conflict or a failed check was added to it or removed")
    listed = revisions.parse(revisions.get(db, last["members_sha256"]) or "")
    then = [pair for pair in listed.members if pair[0] not in erased]
    now = revisions.members(db, run["id"])
    if then != now:
        changed = {document_id for document_id, _ in set(then) ^ set(now)}
        for document_id in sorted(changed):
            yield broken("run", where(document_id), "it was added, removed or given another proof")
        if not changed:
            yield broken("run", place, "its documents were reordered or repeated")
    swapped = set(listed.verdicts) ^ set(
        revisions.verdicts(db, run["id"])
    )  # or erased, and so gone
    for case in sorted({each["case"] for each in evidence.having(db, "verdicts", "id", swapped)}):
        yield broken("run", f"{place}: case {case}", "its verdict is not the one that was sealed")


def _readings(ledger: Ledger, db: Db, result: VerifyResult) -> None:
    originals, named, unkept = ledger.originals, set(), 0
    for reading in integrity.readings(db):
        name = str(reading["sha256"])
        place = reading["path"] or f"reading {reading['id']}"
        if (text := checks.text(reading, reading["pages"], place)).status == "broken":
            result.add(text)
        if name and name not in named and (reading["kept"] or originals.has(name)):
            named.add(name)
            # In this order, since a run may be moving it from the one to the other.
            found = file_sha256(originals.incoming / name) or file_sha256(originals.place(name))
            where = f"{place} (originals/{name[:2]}/{name})"
            result.add(checks.original(reading, found, where))
        unkept += bool(name and reading["size"] and name not in named)
    if unkept:
        result.add(
            AuditCheck("original", "unchecked", "originals", f"{unkept:,} files were not kept")
        )
    _strays(ledger, named, result)


def _strays(ledger: Ledger, named: Collection[str], result: VerifyResult) -> None:
    originals = ledger.originals
    others = [
        path
        for path in originals.files()
        if path.name not in named or path != originals.path(path.name)
    ]
    with ledger.reading() as db:  # afresh, since a run may have read more by now
        read_since = documents.were_read(db, {printable(path.name) for path in others})
    for path in others:
        place = printable(str(path.relative_to(ledger.workspace)))
        if path.name in read_since and path == originals.place(path.name):
            continue
        if path.parent == originals.incoming:
            why = "a run is reading this file, or stopped before it had"
            result.add(AuditCheck("original", "unchecked", place, why))
        else:
            result.fault("original", place, "it was added: no reading is of this file")


def _case_folders(ledger: Ledger, result: VerifyResult) -> None:
    # Work unseals its folder before it writes there, so it must wait while this holds the turn.
    with ledger.writing() as db:
        found = folders.hashes(ledger, ledger.workspace / "cases")
        named = {printable(name): hashed for name, hashed in found.items()}
        result.add(*checks.of_case_folders(evidence.every(db, "folder_seals"), named))


def _requests(db: Db, result: VerifyResult) -> None:
    @lru_cache(32)
    def envelope(number: int) -> Record | None:
        return evidence.by_id(db, "envelopes", [number]).get(number)

    for request in integrity.requests(db):
        place = request["custom_id"] or f"request {request['id']}"
        result.add(checks.prompt(request, envelope(request["envelope_id"]), request["text"], place))
        for check in check_pictures(request["text"], partial(pictures.found_hash, db), place):
            result.add(check)


def _decisions(db: Db, result: VerifyResult) -> None:
    for decision in evidence.every(db, "decisions"):
        if decision["kind"] == "finding":
            about = [
                MemberEvidence(each, 0, None) for each in documents_of(db, [decision["subject"]])
            ]
            place = f"case {decision['case']}: the decision on {decision['topic']}"
            said = "it is about a document of the case", "it is about no document"
            result.add(checks.judged("citation", place, about, *said))
            for _, gathered in evidence.of_documents(db, about):
                result.add(*checks.of_decisions(gathered, [decision]))


def _documents(db: Db, result: VerifyResult) -> Iterator[tuple[DocumentEvidence, str | None]]:
    specs = {each["id"]: each["body"] for each in evidence.every(db, "specs")}
    for chunk in chunks(integrity.proofs(db), evidence.AT_ONCE):
        waiting = dict(chunk)
        for member, gathered in evidence.of_documents(db, list(waiting)):
            yield gathered, specs.get(waiting.pop(member))
        for member in waiting:
            result.fault("reference", f"row {member.proof_id} of proofs", "it is of no document")
