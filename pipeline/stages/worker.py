"""What a worker does: read one file, or settle some jobs. It needs no ledger and sends nothing."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import orjson

from sourcemark.cases.content import content_of
from sourcemark.domain.documents import Document
from sourcemark.domain.findings import Finding, blank
from sourcemark.domain.keys import digest
from sourcemark.domain.requests import Category, Failure, Request
from sourcemark.domain.spec import Spec
from sourcemark.extract.engines import Answered, Engine, Task, Waiting
from sourcemark.extract.proof import prove
from sourcemark.extract.proof.version import PROVER
from sourcemark.ingest.read import MAX_FILE_BYTES, read_bytes
from sourcemark.ledger.originals import Originals
from sourcemark.ledger.records import Job, Proof, Reading, State, stored
from sourcemark.pipeline.stages.readings import reading_key, stored_readings

_spec = lru_cache(8)(Spec.from_json)


def read_file(originals: Originals | None, location: str) -> list[tuple[Reading, str]]:
    """The file's reading and then its attachments', as the ledger stores them."""
    path = Path(location)
    try:
        with path.open("rb") as file:
            data = file.read(min(path.stat().st_size, MAX_FILE_BYTES) + 1)
    except OSError as error:
        return unopened(error)
    document = read_bytes(data, path.name)
    if originals:
        _keep(originals, document, data)
    return stored_readings(document, reading_key(hashlib.sha256(data).hexdigest(), path.suffix))


def unread(
    reason: str, *, sha256: str = "", retryable: bool = True, category: Category | None = None
) -> list[tuple[Reading, str]]:
    """The reading of a file that no reader got through."""
    document = Document(sha256, 0, None, error=reason, retryable=retryable, category=category)
    return stored_readings(document, digest("unread", sha256, reason))


def unopened(error: OSError) -> list[tuple[Reading, str]]:
    reason = f"it cannot be opened: {error.strerror}"
    return unread(reason, category="permission" if isinstance(error, PermissionError) else None)


def _keep(originals: Originals, document: Document, data: bytes) -> None:
    if data:
        originals.keep(document.sha256, data)
    for attachment in document.attachments:
        _keep(originals, attachment.document, attachment.data)


def settle(engine: Engine, spec_json: str, jobs: Sequence[Job]) -> list[Proof | list[Request]]:
    """For each job, its proof or the requests that must be answered first."""
    spec = _spec(spec_json)
    results: list[Proof | list[Request]] = []
    for job in jobs:
        try:
            results.append(_settle(engine, spec, job))
        except MemoryError:
            raise
        except Exception as error:  # one odd document must not end the night for the rest
            results.append(unproved(spec, f"a fault in Sourcemark ({type(error).__name__})"))
    return results


def unproved(spec: Spec, why: str) -> Proof:
    failure = Failure("transient", f"it could not be proved: {why}", True)
    return _proof(blank(spec, "failed", failure.reason), "failed", failure)


def _settle(engine: Engine, spec: Spec, job: Job) -> Proof | list[Request]:
    reading = job.reading
    if reading.error or reading.container:
        failure = _unreadable(reading)
        return _proof(blank(spec, "unreadable", failure.reason), "unreadable", failure)
    task = Task(content_of(reading, job.pages, job.locale), spec)
    result = engine.answer(task, job.outcomes)
    if isinstance(result, Waiting):
        return list(result.requests)
    return replace(_proved(task, reading, result), unless=tuple(result.unaffordable))


def _proved(task: Task, reading: Reading, answered: Answered) -> Proof:
    content, spec, answers = task.content, task.spec, answered.answers
    if not answered.failures:
        findings = answered.findings or prove.prove(content, spec, answers)
        return _judge(reading, findings, answered.attempts)
    failure, custom_id = answered.failures[0]
    if answers:
        findings = prove.prove(content, spec, answers, failure=failure.reason)
    else:
        findings = blank(spec, "failed", failure.reason, custom_id)
    custom_ids = [*(name for _, name in answered.failures), *answered.doubted]
    return _proof(findings, "failed", failure, custom_ids, answered.attempts)


def _judge(reading: Reading, findings: Sequence[Finding], attempts: int = 0) -> Proof:
    """A document has succeeded when it was read whole and nothing is left unverified."""
    if doubted := [finding for finding in findings if finding.status == "unverified"]:
        fields = ", ".join(dict.fromkeys(finding.field for finding in doubted))
        failure = Failure("validation", f"unverified ({fields}): {doubted[0].reason}", False)
        return _proof(findings, "failed", failure, [each.custom_id for each in doubted], attempts)
    if reading.partial:
        return _proof(findings, "unreadable", _unreadable(reading), attempts=attempts)
    return Proof([stored(finding) for finding in findings], PROVER, attempts=attempts)


def _unreadable(reading: Reading) -> Failure:
    reason = reading.error or f"it was read in part: {'; '.join(orjson.loads(reading.warnings))}"
    return Failure(reading.category or "validation", reason, reading.retryable)


def _proof(
    findings: Sequence[Finding],
    state: State,
    failure: Failure,
    custom_ids: Sequence[str | None] = (),
    attempts: int = 0,
) -> Proof:
    return Proof(
        [stored(finding) for finding in findings],
        PROVER,
        state,
        failure,
        tuple(dict.fromkeys(filter(None, custom_ids))),
        attempts,
        # What the reader could not do is settled by the reading; a model may yet do better.
        final=state == "unreadable",
    )
