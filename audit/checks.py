"""Each step from a value back to its source, as a check. Pure.

`explain`, and `verify` of a workspace or a bundle, all come here, so they cannot disagree.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

import orjson

from sourcemark.cases.content import content_of
from sourcemark.domain.decisions import BY_HAND, PERSON, Decision
from sourcemark.domain.documents import Page
from sourcemark.domain.findings import Finding
from sourcemark.domain.keys import digest, dumps, sha256
from sourcemark.domain.pictures import pictures_in
from sourcemark.domain.spec import KIND, Spec
from sourcemark.domain.values import to_json
from sourcemark.exports.text import counted
from sourcemark.extract.content import Content
from sourcemark.extract.proof.prove import reread
from sourcemark.extract.proof.version import PROVER
from sourcemark.ledger import chain
from sourcemark.ledger.chain.seals import row_digest, sealed_columns
from sourcemark.ledger.queries.evidence import DocumentEvidence, RequestEvidence
from sourcemark.ledger.records import Reading, Record, StoredFinding, loaded
from sourcemark.ledger.store.jobs import findings_digest

# Only `broken` is a fault. `changed` is a value that another version reads differently.
CheckStatus = Literal["verified", "broken", "changed", "erased", "unchecked"]
# The chain's entry for an event, by its number. None where the whole chain is checked apart.
Entries = Callable[[int], str | None] | None
# What data of another shape than ours raises when it is used.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)

_READING = Reading.__dataclass_fields__.keys() - {"category"}
_spec = lru_cache(32)(Spec.from_json)
_envelope_key = lru_cache(32)(digest)


class AuditCheck(NamedTuple):
    name: str
    status: CheckStatus
    place: str
    detail: str


def judged(name: str, place: str, holds: object, if_so: str, if_not: str) -> AuditCheck:
    return verified(name, place, if_so) if holds else broken(name, place, if_not)


def verified(name: str, place: str, detail: str) -> AuditCheck:
    return AuditCheck(name, "verified", place, detail)


def unchecked(name: str, place: str, why: str) -> AuditCheck:
    return AuditCheck(name, "unchecked", place, why)


def broken(name: str, place: str, detail: str) -> AuditCheck:
    return AuditCheck(name, "broken", place, detail)


def is_sealed(table: str, record: Record, entries: Entries) -> bool:
    """Whether the record is the very one that its event sealed."""
    try:
        seal = record["seal"]
        row = row_digest(seal["salt"], [record[name] for name in sealed_columns(table)])
        return row == seal["digest"] and (not entries or in_chain(table, record, entries))
    except MALFORMED:
        return False


def in_chain(table: str, record: Record, entries: Callable[[int], str | None]) -> bool:
    seal = record["seal"]
    entry = chain.entry(seal["seq"], seal["at"], table, record["id"], seal["digest"])
    return entry == entries(seal["seq"])


def seal(table: str, record: Record, entries: Entries, place: str) -> AuditCheck:
    row = f"row {record.get('id')} of {table}"
    if not isinstance(event := record.get("seal"), dict):
        return broken("seal", place, f"no event seals {row}: it was added, or the event removed")
    sealed = f"what event {event.get('seq')} sealed"
    holds = is_sealed(table, record, entries)
    return judged("seal", place, holds, f"{row} is {sealed}", f"{row} is not {sealed}")


def of_files(listed: Mapping[str, object], found: Mapping[str, object]) -> Iterator[AuditCheck]:
    """Files' hashes as they were listed and as they are, by name."""
    for name in sorted(listed.keys() | found.keys()):
        if name not in found:
            yield broken("file", name, "it was removed")
        elif name not in listed:
            yield broken("file", name, "it was added")
        else:
            same = listed[name] == found[name]
            yield judged("file", name, same, "it is as it was listed", "it was changed")


def of_case_folders(seals: Iterable[Record], found: Mapping[str, object]) -> list[AuditCheck]:
    """The files under `cases/`, against the rows of `folder_seals`."""
    try:
        last = {row["folder"]: row["files"] for row in seals}
        sealed = [orjson.loads(files) for files in last.values() if files is not None]
        listed = {name: hashed for files in sealed for name, hashed in files.items()}
    except MALFORMED:
        return [broken("file", "cases", "a record of its files is malformed")]
    unsealed = tuple(f"{folder}/" for folder, files in last.items() if files is None)
    settled = {name: hashed for name, hashed in found.items() if not name.startswith(unsealed)}
    why = "the work that writes these files is going on, or was interrupted"
    notes = [unchecked("file", folder, why) for folder in unsealed]
    return [*of_files(listed, settled), *notes]


def original(reading: Record, found: str | None, place: str) -> AuditCheck:
    """`found` is what the kept file hashes to, or None if it is not there."""
    if found is None and not reading["kept"]:
        return unchecked("original", place, "the file was not kept")
    fault = "the original file is missing" if found is None else "the original file was changed"
    holds = found == reading["sha256"]
    return judged("original", place, holds, "the kept file is the one that was read", fault)


def text(reading: Record, pages: object, place: str) -> AuditCheck:
    holds = isinstance(pages, str) and sha256(pages) == reading["pages_sha256"]
    fault = "the page text is missing" if pages is None else "the page text was changed"
    return judged("text", place, holds, "the page text is as it was read", fault)


def prompt(request: Record, envelope: Record | None, message: object, place: str) -> AuditCheck:
    """A request is named by the hash of all that was sent, and that name is sealed."""
    if envelope is None or not isinstance(message, str):
        return broken("prompt", place, "what was sent is missing")
    shared = _envelope_key(str(envelope["params"]))
    named = digest(str(request["endpoint"]), shared, message)
    holds = (envelope["key"], request["key"]) == (shared, named)
    fault = "the message or its envelope was changed"
    return judged("prompt", place, holds, "the prompt is the one that was sent", fault)


def of_pictures(
    message: object, found: Callable[[str], str | None], place: str, *, sent: bool = True
) -> Iterator[AuditCheck]:
    """Those that a message names. `found` gives what each hashes to, or None if it is not there."""
    for _, name in pictures_in(str(message))[0]:
        hashed, what = found(name), f"the picture {name[:12]}"
        fate = "is the one that was sent" if sent else "was not sent: the model takes no pictures"
        if hashed is None:
            yield unchecked("picture", "pictures", "a scan's picture was not kept")
        else:
            yield judged("picture", place, hashed == name, f"{what} {fate}", f"{what} was changed")


def request_place(sent: RequestEvidence) -> str:
    names = [str(each["attempt"]["custom_id"]) for each in sent["attempts"]]
    return ", ".join(names) or f"request {sent['request']['id']}"


def of_request(
    sent: RequestEvidence, envelope: Record | None, entries: Entries
) -> Iterator[AuditCheck]:
    place = request_place(sent)
    yield seal("requests", sent["request"], entries, place)
    yield prompt(sent["request"], envelope, sent["message"], place)
    for each in sent["attempts"]:
        attempt = each["attempt"]
        yield seal("attempts", attempt, entries, attempt["custom_id"])
        if attempt["request_id"] != sent["request"]["id"]:
            yield broken("prompt", attempt["custom_id"], "it is an attempt at another request")
        for reply in each["replies"]:
            holds = is_sealed("replies", reply, entries) and reply["attempt_id"] == attempt["id"]
            said = "the reply is the one that was received", "the reply was changed"
            yield judged("reply", attempt["custom_id"], holds, *said)


def pages_of(gathered: DocumentEvidence) -> list[Page]:
    return [Page.from_json(each) for each in orjson.loads(gathered["pages"] or "[]")]


def seals_of(gathered: DocumentEvidence, entries: Entries) -> Iterator[AuditCheck]:
    document = gathered["document"]
    own = {"documents": document, "readings": gathered["reading"], "proofs": gathered["proof"]}
    for table, record in own.items():
        if record is not None:
            yield seal(table, record, entries, document["path"])


def of_document(
    gathered: DocumentEvidence, spec: str | None, only: str | None = None
) -> list[AuditCheck]:
    """The text, and each finding's quote, value and citation; `only` is one finding's digest."""
    place = str(gathered["document"]["path"])
    found: list[AuditCheck] = []
    try:
        found.extend(_of_document(gathered, spec, only, place))
    except MALFORMED:
        found.append(broken("findings", place, "its text or its findings are malformed"))
    return found


def _of_document(
    gathered: DocumentEvidence, spec: str | None, only: str | None, place: str
) -> Iterator[AuditCheck]:
    document, reading, proof = gathered["document"], gathered["reading"], gathered["proof"]
    if reading is None or reading["id"] != document["reading_id"]:
        yield broken("text", place, "its reading is missing")
        return
    yield text(reading, gathered["pages"], place)
    if proof is None or gathered["pages"] is None:
        return
    findings = [StoredFinding(**each) for each in gathered["findings"]]
    holds = findings_digest(findings) == proof["findings_sha256"]
    said = "the findings are as they were proved", "a finding was changed, added or removed"
    yield judged("findings", place, holds, *said)

    stored = Reading(**{name: reading[name] for name in _READING})
    content = content_of(stored, gathered["pages"], document["locale"])
    pages = {page.number: page.text for page in content.pages}
    for finding in findings:
        if only not in (None, finding.digest):
            continue
        row = "" if finding.row is None else f", row {finding.row}"
        where = f"{place}: {finding.field}{row}"
        if finding.custom_id:
            cited = finding.custom_id in gathered["custom_ids"]
            fault = f"it cites {finding.custom_id}, which is no attempt at this document"
            yield judged("citation", where, cited, f"it comes from {finding.custom_id}", fault)
        if finding.quote is not None or (finding.status == "found" and not _is_given(finding)):
            yield (quoted := _quote(pages, finding._asdict(), where))
            # An ambiguous finding gives no value, and its candidates come from places not cited.
            if quoted.status == "verified" and finding.status == "found":
                yield _value(content, spec, findings[0], finding, proof["normaliser"], where)


def _is_given(finding: StoredFinding) -> bool:
    """A kind that a person gave has a sealed decision, and no quote."""
    return (finding.field, finding.answered_by) == (KIND, PERSON)


def of_decisions(gathered: DocumentEvidence, decided: Iterable[Record]) -> Iterator[AuditCheck]:
    """The words that a person chose must be in the text that the person was shown."""
    for decision in decided:
        place = f"{gathered['document']['path']}: the decision on {decision.get('topic')}"
        try:
            made = Decision.from_row(decision)
            if made.action == "enter" and made.stands:  # it names nobody: agents read it too
                yield unchecked("value", place, f"its value was {BY_HAND}, so no quote proves it")
            shown = made.about.get("text_sha256")
            if made.quote and gathered["pages"] and shown == sha256(gathered["pages"]):
                pages = {each["number"]: each["text"] for each in orjson.loads(gathered["pages"])}
                yield _quote(pages, decision, place)
        except MALFORMED:
            yield broken("quote", place, "it is malformed")


def _quote(pages: Mapping[int, str], citing: Record, place: str) -> AuditCheck:
    quote, page, start, end = (citing[name] for name in ("quote", "page", "start", "end"))
    holds = quote and pages.get(page, "")[start:end] == quote
    where = f"on page {page}, from character {start} to {end}"
    return judged("quote", place, holds, f"the quote is {where}", f"the quote is not {where}")


def _value(
    content: Content,
    spec: str | None,
    first: StoredFinding,
    stored: StoredFinding,
    normaliser: str,
    place: str,
) -> AuditCheck:
    if spec is None:
        return unchecked("value", place, "no run uses this proof, so it has no spec")
    if stored.field not in _spec(spec).leaves:
        return broken("value", place, "the run's spec has no such field")
    own = _spec(spec).of(_spec(spec).kind_named(orjson.loads(first.value)))
    finding = loaded(own, stored)
    again = reread(content, own, finding)
    if (again.status, to_json(again.value)) == (stored.status, orjson.loads(stored.value)):
        return verified("value", place, "the quote gives this value again")
    before, after = _reading(finding), _reading(again)
    if normaliser == PROVER:
        return broken("value", place, f"it holds {before}, but its quote gives {after}")
    versions = f"normaliser {normaliser} read {before}, and normaliser {PROVER} reads {after}"
    return AuditCheck("value", "changed", place, versions)


def _reading(finding: Finding) -> str:
    return " or ".join(map(dumps, to_json(finding.readings))) or "no value"


def erasure(record: Record) -> AuditCheck:
    cases, documents = counted(record["cases"], "case"), counted(record["documents"], "document")
    why = "on request" if record["cause"] == "request" else "at the end of retention"
    detail = f"{record['by']} erased {cases} ({documents}) {why}, at {record['at']}"
    return AuditCheck("erasure", "erased", f"erasure {record['id']}", detail)
