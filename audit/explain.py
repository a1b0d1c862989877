"""Where a finding, a document or an attempt came from, with each step checked."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import orjson

from sourcemark.audit import checks, learned, orphans
from sourcemark.audit.checks import MALFORMED, AuditCheck
from sourcemark.domain.decisions import as_answered
from sourcemark.domain.keys import sha256
from sourcemark.ledger import chain
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries import evidence, integrity
from sourcemark.ledger.queries.costs import TOKENS, dollars
from sourcemark.ledger.queries.evidence import DocumentEvidence, RequestEvidence
from sourcemark.ledger.queries.trace import Trace, find
from sourcemark.ledger.records import Record
from sourcemark.ledger.store.custody.folders import file_sha256
from sourcemark.ledger.store.files import packets, pictures

# The quote is shown with the lines around it, but with no more than this much on either side.
_CONTEXT_CHARACTERS = 240


def explain(ledger: Ledger, db: Db, name: str, run: str | None = None) -> dict[str, Any]:
    """The `explain` command's JSON, for a finding's id, a `source_id` or a `custom_id`.

    It is taken from `run`, or from the latest run that has it. An unknown name is a ConfigError.
    """
    trace = find(db, name.strip(), run)
    documents = [gathered for _, gathered in evidence.of_documents(db, trace.members)]
    request_ids = set(trace.request_ids).union(*(each["requests"] for each in documents))
    sent = list(evidence.of_requests(db, sorted(request_ids)))
    envelopes = evidence.by_id(db, "envelopes", (each["request"]["envelope_id"] for each in sent))
    spec = evidence.by_id(db, "specs", [trace.run.spec_id]).get(trace.run.spec_id)
    checked = list(dict.fromkeys(_checks(ledger, db, trace, documents, sent, envelopes, spec)))
    finding = trace.findings[0] if trace.kind == "finding" else None
    model = finding and learned.model_of(db, finding)
    if model:
        checked.append(checks.seal("models", model, partial(chain.entry_at, db), model["name"]))
    attempts = [attempt for each in sent for attempt in _attempts(each, envelopes)]
    return {
        "id": name.strip(),
        "kind": trace.kind,
        "verified": all(check.status != "broken" for check in checked),
        "run": trace.run.name,
        "revision": trace.run.revision,
        "current": trace.current,
        "spec": spec and {"name": spec["name"], "version": spec["key"]},
        "documents": [_document(ledger, each) | _cuts(db, each) for each in documents],
        "finding": finding,
        "context": finding and _context(documents[0], finding),
        "normalisation": finding and _normalisation(documents[0], as_answered(finding)),
        "model": finding and model and learned.weighing(model, documents[0], spec, finding),
        "findings": trace.findings,
        "records": [_record(table, record) for table, record in trace.records],
        "attempts": sorted(attempts, key=lambda each: str(each["at"])),
        "requests": [_request(each, envelopes) for each in sent],
        "envelopes": [_envelope(each) for each in envelopes.values()],
        "links": [check._asdict() for check in checked],
    }


def _checks(
    ledger: Ledger,
    db: Db,
    trace: Trace,
    documents: Sequence[DocumentEvidence],
    sent: Sequence[RequestEvidence],
    envelopes: dict[int, Record],
    spec: Record | None,
) -> Iterator[AuditCheck]:
    entries = partial(chain.entry_at, db)
    for gathered in documents:
        if reading := gathered["reading"]:
            found = file_sha256(ledger.originals.path(reading["sha256"]))
            yield checks.original(reading, found, gathered["document"]["path"])
        yield from checks.of_document(gathered, spec["body"] if spec else None, trace.digest)
        yield from checks.seals_of(gathered, entries)
        yield from _decisions(db, trace, gathered)
    for each in sent:
        envelope = envelopes.get(each["request"]["envelope_id"])
        yield from checks.of_request(each, envelope, entries)
        found_hash = partial(pictures.found_hash, db)
        # One check for each way in which the request went, and none if it never did.
        for went in {not own["attempt"]["text_only"] for own in each["attempts"]}:
            place = checks.request_place(each)
            yield from checks.of_pictures(each["message"], found_hash, place, sent=went)
    shared = [("envelopes", each) for each in envelopes.values()]
    for table, record in [*shared, *([("specs", spec)] if spec else []), *trace.records]:
        yield checks.seal(table, record, entries, table)
        yield from orphans.of_record(table, record, partial(integrity.citable, db))


def _decisions(db: Db, trace: Trace, gathered: DocumentEvidence) -> Iterator[AuditCheck]:
    fields, document = {each["field"] for each in trace.findings}, gathered["document"]
    for decision in evidence.having(db, "decisions", "subject", [document["source_id"]]):
        if decision["topic"] in fields:
            yield checks.seal("decisions", decision, partial(chain.entry_at, db), document["path"])
            yield from checks.of_decisions(gathered, [decision])
    if reading := gathered["reading"]:
        subject = packets.subject_of(document["case"], reading["sha256"])
        for decision in evidence.having(db, "decisions", "subject", [subject]):
            yield checks.seal("decisions", decision, partial(chain.entry_at, db), document["path"])


def _record(table: str, record: Record) -> Record:
    shown = {"table": table, "case": record["case"], "purpose": record.get("purpose")}
    return shown | {"body": _parsed(record.get("body"))}


def _document(ledger: Ledger, gathered: DocumentEvidence) -> Record:
    document = gathered["document"]
    reading, proof = gathered["reading"] or {}, gathered["proof"] or {}
    original = ledger.originals.path(reading["sha256"]) if reading.get("kept") else None
    return {
        "document": document["path"],
        "document_id": document["id"],
        **{name: document[name] for name in ("case", "source_id", "location", "url", "published")},
        **{name: reading.get(name) for name in ("sha256", "size", "format", "reader")},
        "read_at": (reading.get("seal") or {}).get("at"),
        "original": original and str(original),
        "state": proof.get("state", "pending"),
        "reason": proof.get("reason"),
    }


def _cuts(db: Db, gathered: DocumentEvidence) -> Record:
    """Why a part starts and ends where it does: the cutter's evidence, and a person's decision."""
    document, reading = gathered["document"], gathered["reading"]
    packet = reading and packets.packet_of(db, document["reading_id"])
    if not reading or not packet:
        return {"cuts": []}
    made, cuts = packets.decided(db, document["case"], reading["sha256"]), []
    for page in (packet.first, packet.last + 1):
        if 1 < page <= packet.cuts.pages:
            by = next((each.shown() for each in reversed(made) if page in each.value), None)
            found = packet.cuts.evidence.get(page, [])
            cuts.append({"before_page": page, "evidence": found, "decision": by})
    return {"cuts": cuts}


def _context(gathered: DocumentEvidence, finding: Record) -> Record | None:
    try:
        [page] = (page for page in checks.pages_of(gathered) if page.number == finding["page"])
        start, end = finding["start"], finding["end"]
        before = page.text[max(start - _CONTEXT_CHARACTERS, 0) : start]
        after = page.text[end : end + _CONTEXT_CHARACTERS]
    except MALFORMED:  # it quotes nothing, or a check says what is wrong
        return None
    return {
        "page": page.number,
        "sheet": page.sheet,
        "before": "\n".join(before.split("\n")[-3:]),
        "quote": page.text[start:end],
        "after": "\n".join(after.split("\n")[:3]),
        "ocr": page.read_by_ocr(start, end),
    }


def _normalisation(gathered: DocumentEvidence, finding: Record) -> Record | None:
    if finding["status"] not in ("found", "ambiguous"):
        return None
    return {
        **{name: finding[name] for name in ("written", "value", "candidates", "basis")},
        "locale": gathered["document"]["locale"],
        "normaliser": gathered["proof"] and gathered["proof"]["normaliser"],
    }


def _attempts(sent: RequestEvidence, envelopes: dict[int, Record]) -> Iterator[Record]:
    request = sent["request"]
    for each in sent["attempts"]:
        attempt = each["attempt"]
        # A batch that was given up can still answer, so the last reply is the one that counts.
        reply = each["replies"][-1] if each["replies"] else {}
        nanousd = reply.get("nanousd")
        yield {
            "custom_id": attempt["custom_id"],
            "request": request["key"],
            "model": envelopes.get(request["envelope_id"], {}).get("model"),
            **{name: attempt[name] for name in ("at", "engine", "software")},
            "sent_with": _parsed(attempt["sent_with"]),
            "run": each["run"],
            "batch": each["batch"],
            "outcome": reply.get("outcome", "pending" if attempt["state"] == "open" else "unsent"),
            "answered_at": reply.get("at"),
            "category": reply.get("category"),
            "reason": reply.get("reason"),
            "cost": {
                "usd": dollars(nanousd) if isinstance(nanousd, int) else None,
                **{name: reply.get(name, 0) for name in TOKENS},
            },
            "reply": _parsed(reply.get("body")),
        }


def _request(sent: RequestEvidence, envelopes: dict[int, Record]) -> Record:
    request = sent["request"]
    return {
        "key": request["key"],
        "endpoint": request["endpoint"],
        "envelope": envelopes.get(request["envelope_id"], {}).get("key"),
        "repair": request["repair"],
        "message": sent["message"],
    }


def _envelope(envelope: Record) -> Record:
    system = system_prompt(envelope)
    parameters = _parsed(envelope["params"])
    if isinstance(parameters, dict):
        parameters.pop("system", None)
    return {
        "key": envelope["key"],
        "model": envelope["model"],
        "system": system,
        "system_sha256": sha256(system),
        "parameters": parameters,
    }


def system_prompt(envelope: Record) -> str:
    try:
        system = orjson.loads(envelope["params"])["system"]
        return system if isinstance(system, str) else "\n\n".join(each["text"] for each in system)
    except MALFORMED:
        return ""


def _parsed(text: str | None) -> Any:
    try:
        return text and orjson.loads(text)
    except MALFORMED:
        return text
