"""Checking a whole workspace: the chain, every row against it, and every value against its text."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache, partial
from typing import Any

import orjson

from sourcemark.audit import checks, heads, orphans
from sourcemark.audit.checks import MALFORMED, AuditCheck, broken, unchecked
from sourcemark.audit.heads import SignedHead
from sourcemark.audit.verify.originals import InstalledReader, Rereading
from sourcemark.audit.verify.result import SpecifiedDocument, VerifyResult
from sourcemark.domain.chunks import chunks
from sourcemark.domain.documents import printable
from sourcemark.domain.keys import digest, sha256
from sourcemark.exports.text import counted
from sourcemark.ledger import chain
from sourcemark.ledger.chain import seals
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.originals import Originals
from sourcemark.ledger.queries import evidence, integrity
from sourcemark.ledger.queries.evidence import MemberEvidence
from sourcemark.ledger.queries.findings import documents_of
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import revisions
from sourcemark.ledger.store.custody import folders
from sourcemark.ledger.store.custody.folders import file_sha256
from sourcemark.ledger.store.files import documents, pictures
from sourcemark.ledger.store.runs import UNFINISHED

# A document's key is the hash of these, which is all that vouches for its location.
_KEYED = (
    *("case", "path", "location", "source_id", "copy"),
    *("reading_id", "locale", "url", "published"),
)


def verify_workspace(ledger: Ledger, result: VerifyResult, reader: InstalledReader) -> None:
    rereading = Rereading(reader)
    signed = _signed(ledger, result)  # first, or a night could sign events that are not seen here
    with ledger.delaying_erasure(), ledger.reading() as db:
        _chain(db, result, signed)
        for table in seals.sealed_tables():
            _rows(db, table, result)
        for place, fault in integrity.dangling(db):
            result.fault("reference", place, fault)
        _runs(db, result)
        _readings(ledger, db, result, rereading)
        _requests(db, result)
        result.derive(_documents(db, result), reader.mapper)
        _decisions(db, result)
        ids_of = lru_cache(8)(partial(integrity.citable, db))
        for check in orphans.check(partial(evidence.every, db), ids_of):
            result.add(check)
        _case_folders(ledger, result)
        result.reread(rereading)


def _signed(ledger: Ledger, result: VerifyResult) -> dict[int, list[SignedHead]]:
    """The signed heads, by their number of events."""
    found = defaultdict(list)
    for number, head in enumerate(heads.signed_heads(ledger), 1):
        result.signed(head, f"{heads.FILE}, line {number}", "it is not what was signed")
        if head and result.signer in (None, head.signer):
            found[head.tree.end].append(head)
        elif head:  # the key may have been changed; the given one must still cover every run
            result.add(unchecked("signature", head.place, "another key signed it"))
    if result.signer and not found:
        result.signed(False, heads.FILE, "that key has signed no head of this workspace")
    return found


def _against_signed(db: Db, result: VerifyResult, signed: dict[int, list[SignedHead]]) -> None:
    """What the signed heads say of the chain's two ends."""
    for head in (each for end in signed if end > result.tree.end for each in signed[end]):
        result.signed(False, head.place, "the chain was cut short since it was signed")
    ends = chain.numbers(db, "revisions") if result.signer and signed else []
    if later := [seq for seq in ends if seq > max(signed)]:
        why = f"{counted(len(later), 'run')} ended after the last head that was signed"
        result.signed(False, f"event {later[0]}", why)
    elif ends and (after := result.tree.end - max(signed)) > 0:
        why = f"no signature covers the last {counted(after, 'event')} yet"
        result.add(unchecked("signature", "the chain", why))
    if earlier := [seq for seq in ends if seq <= min(signed)][:-1]:
        why = f"it is the first, so {counted(len(earlier), 'earlier run')} went unsigned until then"
        result.add(unchecked("signature", signed[min(signed)][0].place, why))


def _chain(db: Db, result: VerifyResult, signed: dict[int, list[SignedHead]]) -> None:
    erased, tables = _erased_events(db, result), set(seals.sealed_tables())
    expected, previous = 1, chain.GENESIS
    for event in chain.stream(db):
        place, entry = f"event {event.seq}", _entry(event)
        if event.seq != expected:
            more = f", with all up to {event.seq - 1}" * (event.seq > expected + 1)
            result.fault("chain", f"event {expected}", f"it was removed{more}")
        elif chain.event_hash(str(previous), entry) != event.hash:
            result.fault("chain", place, "its hash does not follow: it was changed or added")
        if event.kind not in tables:
            result.fault("chain", place, "it seals a row of no known table")
        if event.salt is None and event.seq not in erased:
            result.fault("chain", place, "its salt is gone, but no erasure is on record for it")
        elif event.salt is not None and event.seq in erased:
            result.fault("chain", place, "it was erased, but has a salt again")
        result.event(entry, event.hash)
        for head in signed.get(result.tree.end, ()):
            same = head.tree.root() == result.head
            result.signed(same, head.place, "the chain was rebuilt since it was signed")
        expected, previous = event.seq + 1, event.hash
    _against_signed(db, result, signed)


def _entry(event: Any) -> str:
    try:
        return chain.entry_of(event)
    except MALFORMED:
        return ""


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
        why = f"row {number} of {table}, which it seals, was removed"
        result.fault("seal", f"event {seq}", why)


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
        yield unchecked("run", place, "it has not ended, so its revision is not sealed")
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
    swapped = set(listed.verdicts) ^ set(revisions.verdicts(db, run["id"]))  # or erased, so gone
    for case in sorted({each["case"] for each in evidence.having(db, "verdicts", "id", swapped)}):
        yield broken("run", f"{place}: case {case}", "its verdict is not the one that was sealed")


def _readings(ledger: Ledger, db: Db, result: VerifyResult, rereading: Rereading) -> None:
    originals, unkept = Originals(ledger.originals.folder.absolute()), 0
    named: dict[str, str | None] = {}  # each original's path, if it is intact
    incoming = set(originals.waiting())
    for reading in integrity.readings(db):
        name = str(reading["sha256"])
        place = reading["path"] or f"reading {reading['id']}"
        if (text := checks.text(reading, reading["pages"], place)).status == "broken":
            result.add(text)
        if name and name not in named and (reading["kept"] or originals.has(name)):
            # In this order, since a run may be moving it from the one to the other.
            waiting = file_sha256(originals.incoming / name) if name in incoming else None
            found = waiting or file_sha256(path := originals.place(name))
            named[name] = str(path) if found == name and not waiting else None
            where = f"{place} (originals/{name[:2]}/{name})"
            result.add(checks.original(reading, found, where))
        with suppress(*MALFORMED):  # its seal or its text's hash says so
            rereading.add(reading, reading["pages"], reading["path"], named.get(name))
        unkept += bool(name and reading["size"] and name not in named)
    if unkept:
        result.add(unchecked("original", "originals", f"{unkept:,} files were not kept"))
    _strays(ledger, named, result)


def _strays(ledger: Ledger, named: Mapping[str, str | None], result: VerifyResult) -> None:
    originals = ledger.originals
    others = [
        path
        for path in originals.files()
        if str(path) != named.get(path.name)
        and (path.name not in named or path != originals.path(path.name))
    ]
    with ledger.reading() as db:  # afresh, since a run may have read more by now
        read_since = documents.were_read(db, {printable(path.name) for path in others})
    for path in others:
        place = printable(str(path.relative_to(ledger.workspace)))
        if path.name in read_since and path == originals.place(path.name):
            continue
        if path.parent == originals.incoming:
            why = "a run is reading this file, or stopped before it had"
            result.add(unchecked("original", place, why))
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
        result.add(*checks.of_pictures(request["text"], partial(pictures.found_hash, db), place))


def _decisions(db: Db, result: VerifyResult) -> None:
    for decision in evidence.every(db, "decisions"):
        if decision["kind"] == "finding":
            about = [MemberEvidence(n, 0, None) for n in documents_of(db, [decision["subject"]])]
            place = f"case {decision['case']}: the decision on {decision['topic']}"
            said = "it is about a document of the case", "it is about no document"
            result.add(checks.judged("citation", place, about, *said))
            for _, gathered in evidence.of_documents(db, about):
                result.add(*checks.of_decisions(gathered, [decision]))


def _documents(db: Db, result: VerifyResult) -> Iterator[SpecifiedDocument]:
    specs = {each["id"]: each["body"] for each in evidence.every(db, "specs")}
    for chunk in chunks(integrity.proofs(db), evidence.AT_ONCE):
        waiting = dict(chunk)
        for member, gathered in evidence.of_documents(db, list(waiting)):
            yield gathered, specs.get(waiting.pop(member))
        for member in waiting:
            result.fault("reference", f"row {member.proof_id} of proofs", "it is of no document")
