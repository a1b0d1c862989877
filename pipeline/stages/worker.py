"""What a worker does: read one file, or settle some jobs. It needs no ledger and sends nothing."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import orjson

from sourcemark.cases.content import content_of
from sourcemark.domain import wire
from sourcemark.domain.documents import Document
from sourcemark.domain.findings import Finding, blank
from sourcemark.domain.keys import digest
from sourcemark.domain.requests import Category, Envelope, Failure, Request
from sourcemark.domain.spec import Spec
from sourcemark.extract.content import Content
from sourcemark.extract.engines import rules
from sourcemark.extract.engines.model.parts import split
from sourcemark.extract.engines.model.prompt import reply_schema, system_prompt
from sourcemark.extract.engines.model.repair import PartProgress, RepairLoop
from sourcemark.extract.proof import prove
from sourcemark.extract.proof.version import PROVER
from sourcemark.ingest.read import MAX_FILE_BYTES, read_bytes
from sourcemark.ledger.originals import Originals
from sourcemark.ledger.records import Job, Proof, Reading, State, stored
from sourcemark.pipeline.stages.readings import reading_key, stored_readings

# A reply that was cut off is asked for again with this much more room, up to what models allow.
MORE_ROOM = 4
MOST_ROOM = 64_000


@dataclass(frozen=True, slots=True)
class Plan:
    """How every job of a run is answered. With no endpoint, the rules answer."""

    spec_json: str
    endpoint: str | None = None
    model: str = ""
    fallback_model: str | None = None
    max_tokens: int = 0
    effort: str | None = None
    max_characters: int = 0
    max_attempts: int = 0

    @property
    def spec(self) -> Spec:
        return _spec(self.spec_json)

    @property
    def key(self) -> str:
        """All that a final proof depends on, beside its reading and locale."""
        engine: tuple[object, ...] = ("rules", rules.VERSION)
        if self.endpoint:
            shared = envelope(self, self.model, False).key
            engine = (self.endpoint, shared, self.fallback_model, self.max_characters)
        # Only what is read after the proof is left out, so a new key of the spec counts by itself.
        spec = self.spec
        fields = tuple(replace(each, scope="document", prefer=None) for each in spec.fields)
        read = replace(spec, name=spec.kind, fields=fields, checks=(), verdict=None)
        return digest(read.version, PROVER, engine)


_spec = lru_cache(8)(Spec.from_json)


@lru_cache(16)
def envelope(plan: Plan, model: str, roomy: bool) -> Envelope:
    room = max(plan.max_tokens, min(plan.max_tokens * MORE_ROOM, MOST_ROOM))
    return wire.envelope(
        system_prompt(plan.spec),
        reply_schema(plan.spec),
        model=model,
        max_tokens=room if roomy else plan.max_tokens,
        effort=plan.effort,
    )


def read_file(originals: Originals | None, location: str) -> list[tuple[Reading, str]]:
    """The file's reading and then its attachments', as the ledger stores them."""
    path = Path(location)
    try:
        with path.open("rb") as file:
            data = file.read(min(path.stat().st_size, MAX_FILE_BYTES) + 1)
    except OSError as error:
        return unread(f"it cannot be opened: {error.strerror}")
    document = read_bytes(data, path.name)
    if originals:
        _keep(originals, document, data)
    return stored_readings(document, reading_key(hashlib.sha256(data).hexdigest(), path.suffix))


def unread(reason: str, *, sha256: str = "", retryable: bool = True) -> list[tuple[Reading, str]]:
    """The reading of a file that no reader got through."""
    document = Document(sha256, 0, None, error=reason, retryable=retryable)
    return stored_readings(document, digest("unread", sha256, reason))


def _keep(originals: Originals, document: Document, data: bytes) -> None:
    if data:
        originals.keep(document.sha256, data)
    for attachment in document.attachments:
        _keep(originals, attachment.document, attachment.data)


def settle(plan: Plan, jobs: Sequence[Job]) -> list[Proof | list[Request]]:
    """For each job, its proof or the requests that must be answered first."""
    results: list[Proof | list[Request]] = []
    for job in jobs:
        try:
            results.append(_settle(plan, job))
        except MemoryError:
            raise
        except Exception as error:  # one odd document must not end the night for the rest
            results.append(unproved(plan, f"a fault in Sourcemark ({type(error).__name__})"))
    return results


def unproved(plan: Plan, why: str) -> Proof:
    failure = Failure("transient", f"it could not be proved: {why}", True)
    return _proof(blank(plan.spec, "failed", failure.reason), "failed", failure)


def _settle(plan: Plan, job: Job) -> Proof | list[Request]:
    reading, spec = job.reading, plan.spec
    if reading.error or reading.container:
        failure = _unreadable(reading)
        return _proof(blank(spec, "unreadable", failure.reason), "unreadable", failure)
    content = content_of(reading, job.pages, job.locale)
    if plan.endpoint is None:
        return _judge(reading, prove.prove(content, spec, [rules.point(content, spec)]))
    return _ask(plan, plan.endpoint, job, content)


def _ask(plan: Plan, endpoint: str, job: Job, content: Content) -> Proof | list[Request]:
    spec = plan.spec
    shared = partial(envelope, plan)
    asking = RepairLoop(
        content, spec, endpoint, shared, plan.effort, job.outcomes, plan.max_attempts
    )
    standing = asking.ask(split(content, plan.max_characters), plan.model, plan.fallback_model)
    if standing.needs:
        return standing.needs + asking.unaffordable
    return replace(_concluded(job, asking, standing), unless=tuple(asking.unaffordable))


def _concluded(job: Job, asking: RepairLoop, standing: PartProgress) -> Proof:
    content, spec = asking.content, asking.spec
    if not standing.failures:
        return _judge(job.reading, asking.prove(standing.answers), asking.attempts)
    failure, custom_id = standing.failures[0]
    if standing.answers:
        findings = prove.prove(content, spec, standing.answers, failure=failure.reason)
    else:
        findings = blank(spec, "failed", failure.reason, custom_id)
    custom_ids = [name for _, name in standing.failures] + [
        f.custom_id for f in standing.unverified
    ]
    return _proof(findings, "failed", failure, custom_ids, asking.attempts)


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
    category: Category = "transient" if reading.retryable else "validation"
    if any(word in reason.lower() for word in ("password", "encrypted", "permission denied")):
        category = "permission"
    return Failure(category, reason, reading.retryable)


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
