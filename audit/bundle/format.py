"""A bundle's format: the names of its files, and how each is spelt. Pure."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

import orjson

from sourcemark.audit.explain import system_prompt
from sourcemark.domain.decisions import Decision, by_finding
from sourcemark.domain.keys import dumps, sha256
from sourcemark.domain.spec import Spec
from sourcemark.ledger.chain.merkle import Subtree
from sourcemark.ledger.queries import findings
from sourcemark.ledger.queries.evidence import DocumentEvidence
from sourcemark.ledger.records import Record

FORMAT = 2
# In format 1 a decision stood beside the machine's answer, on every copy of its file,
# and the whole chain was there, with its last event's hash as the head.
FORMATS = (1, FORMAT)

MANIFEST = "manifest.json"
SUMS = "SHA256SUMS"
SEAL = "seal.json"
CHAIN = "chain.jsonl"
FINDINGS = "findings.jsonl"
DOCUMENTS = "documents.jsonl"
REQUESTS = "requests.jsonl"
REVISION_LIST = "roster.txt"
ERASED = "erased.jsonl"
SIGNATURE = "manifest.sig"
# The sums are sealed in the chain, so these are written last and cannot be among them.
OUTSIDE_SUMS = (MANIFEST, SUMS, SEAL, CHAIN, SIGNATURE)


def records_name(table: str) -> str:
    return f"records/{table}.jsonl"


def text_name(document: Record) -> str:
    return f"text/{_stem(document)}.txt"


def original_name(document: Record) -> str:
    suffix = PurePosixPath(document["path"]).suffix.lower()
    return f"originals/{_stem(document)}{suffix * bool(re.fullmatch('.[a-z0-9]{1,8}', suffix))}"


def picture_name(sha256: str) -> str:
    return f"pictures/{sha256}.jpg"


def prompt_name(envelope: Record) -> str:
    return f"prompts/{sha256(system_prompt(envelope))}.txt"


def _stem(document: Record) -> str:
    return f"{document['source_id']}-{document['copy']}".removesuffix("-0")


def text_of(gathered: DocumentEvidence) -> bytes:
    """A document's pages, for a person to read."""
    pages = orjson.loads(gathered["pages"] or "[]")
    return "".join(
        f"===== page {each['number']} =====\n{each['text']}\n" for each in pages
    ).encode()


def findings_of(
    gathered: DocumentEvidence, spec: Spec, decided: Sequence[Record], form: int
) -> list[Record]:
    """What `findings.jsonl` must say of a document, given the decisions about its `source_id`."""
    document = [gathered["document"][name] for name in findings.DOCUMENT]
    rows = [[*document, *finding.values()] for finding in gathered["findings"]]
    text = gathered["reading"]["pages_sha256"] if gathered["reading"] else ""
    made = list(map(Decision.from_row, decided))
    if form != 1:
        return list(findings.decided(rows, spec, text, made))
    shaped = [findings.shaped(row, spec.kind, detail=True) for row in rows]
    history = by_finding(spec, findings.by_id(spec, rows), text, made)
    for finding in shaped:
        for name in ("kind", "machine", *findings.DETAIL):
            del finding[name]
        if finding["id"] in history:
            finding["decision"] = history[finding["id"]][-1].shown()
    return shaped


def line(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)


def page(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_INDENT_2)


def event_line(seq: int, entry: str, hashed: str | None = None) -> bytes:
    """Only format 1 has the hash."""
    return line({"seq": seq, "entry": entry} | ({} if hashed is None else {"hash": hashed}))


def subtree_line(seq: int, subtree: Subtree) -> bytes:
    return line({"seq": seq, "events": subtree.events, "subtree": subtree.hash.hex()})


def sums(hashes: Mapping[str, str]) -> bytes:
    """As `sha256sum --check` reads it."""
    return "".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes)).encode()


def manifest(
    record: Record, head: str, hashes: Mapping[str, str], signer: str | None, form: int = FORMAT
) -> bytes:
    about = {name: record[name] for name in ("run", "revision", "status", "case", "at", "software")}
    about |= {"head": head} | ({} if signer is None else {"signer": signer})
    return page({"format": form, **about, "files": dict(sorted(hashes.items()))})


def unfolded(record: Mapping[str, Any]) -> Record:
    """A row for people and `jq`: JSON that a column holds as text is shown as JSON."""
    return {name: _unfolded(value) for name, value in record.items()}


def _unfolded(value: Any) -> Any:
    if not isinstance(value, str) or not value.startswith(("{", "[")):
        return value
    try:
        # Only where writing it again gives the very text that was hashed.
        return orjson.Fragment(value) if dumps(orjson.loads(value)) == value else value
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        return value


def folded(record: Mapping[str, Any]) -> Record:
    """The row as the ledger had it."""
    return {
        name: dumps(value) if name != "seal" and isinstance(value, dict | list) else value
        for name, value in record.items()
    }


def with_rows(entry: Mapping[str, Any], convert: Callable[[Record], Record]) -> Any:
    """A line of `documents.jsonl` or `requests.jsonl`, with each row in it folded or unfolded."""
    changed = dict(entry)
    for name, value in entry.items():
        if name in ("document", "reading", "proof", "request", "attempt") and value is not None:
            changed[name] = convert(value)
        elif name in ("findings", "replies"):
            changed[name] = list(map(convert, value))
        elif name == "attempts":
            changed[name] = [with_rows(each, convert) for each in value]
        elif name == "pages":
            changed |= convert({name: value})
    return changed
