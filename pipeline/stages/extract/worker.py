"""What a worker does with a job: run the engine and prove its answers. It needs no ledger."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import orjson

from sourcemark.cases.content import content_of
from sourcemark.domain.decisions import PERSON
from sourcemark.domain.findings import Finding, blank
from sourcemark.domain.pictures import Picture
from sourcemark.domain.requests import Failure, Request
from sourcemark.domain.spec import KIND, OTHER, Spec
from sourcemark.extract.engines import Answered, Engine, Task, Waiting
from sourcemark.extract.engines.rules.unasked import with_unasked
from sourcemark.extract.proof import prove
from sourcemark.extract.proof.version import PROVER
from sourcemark.ingest.pictures import page_jpeg
from sourcemark.ingest.read import MAX_FILE_BYTES, files_in
from sourcemark.ingest.workers import heartbeat
from sourcemark.ledger.records import Job, Proof, Reading, State, stored

_spec = lru_cache(8)(Spec.from_json)


def settle(engine: Engine, spec_json: str, jobs: Sequence[Job]) -> list[Proof | list[Request]]:
    """For each job, its proof or the requests that must be answered first."""
    spec = _spec(spec_json)
    results: list[Proof | list[Request]] = []
    for job in jobs:
        try:
            results.append(_as_given(engine, spec, job))
        except MemoryError:
            raise
        except Exception as error:  # one odd document must not end the night for the rest
            results.append(unproved(spec, f"a fault in Sourcemark ({type(error).__name__})"))
    return results


def draw(order: tuple[str, list[tuple[str, int]]]) -> list[tuple[str, Picture, bytes]]:
    """The pictures of a file's pages, or of the files in it. Each is asked for by its hash."""
    path, wanted, drawn = Path(order[0]), set(order[1]), []
    with suppress(Exception), path.open("rb") as source:  # the caller counts what is missing
        for data in files_in(source.read(MAX_FILE_BYTES), path.name):
            file = hashlib.sha256(data).hexdigest()
            for _, number in sorted(own := {each for each in wanted if each[0] == file}):
                heartbeat()
                if picture := page_jpeg(data, number):
                    drawn.append((file, *picture))
            if not (wanted := wanted - own):
                break
    return drawn


def unproved(spec: Spec, why: str) -> Proof:
    failure = Failure("transient", f"it could not be proved: {why}", True)
    return _proof(blank(spec, "failed", failure.reason), "failed", failure)


def _as_given(engine: Engine, spec: Spec, job: Job) -> Proof | list[Request]:
    """A document whose kind a person gave is asked that kind's fields, and nothing of its kind."""
    own = spec.of(kind := orjson.loads(job.kinds or "{}").get(spec.name, ""))
    if own is spec:
        return _settle(engine, spec, job)
    result = _settle(engine, own, job)
    if not isinstance(result, Proof):
        return result
    given = Finding(KIND, "found", None, "established", kind, answered_by=PERSON, basis="")
    if kind == OTHER:
        given = Finding(
            KIND, "not_stated", reason="it is none of the spec's kinds", answered_by=PERSON
        )
    findings, likely = [stored(given), *result.findings], result.probabilities
    return replace(result, findings=findings, probabilities=likely and (None, *likely))


def _settle(engine: Engine, spec: Spec, job: Job) -> Proof | list[Request]:
    reading = job.reading
    content = content_of(reading, job.pages, job.locale)
    if engine.models:
        shown = {page.number for page in content.pages if spec.shows(page)}
        content.pictures = {each.page: each for each in job.pictures if each.page in shown}
    if reading.error and content.pictures:  # a scan with no text: only the model can see anything
        content.partial, content.warnings = True, (reading.error,)
    elif reading.error or reading.container:
        failure = _unreadable(reading)
        return _proof(blank(spec, "unreadable", failure.reason), "unreadable", failure)
    task = Task(content, spec)
    if spec.settled and not spec.fields:
        return _graded(reading, [])
    result = engine.answer(Task(content, spec.for_engines), job.outcomes)
    if isinstance(result, Waiting):
        return list(result.requests)
    return replace(
        _proved(task, reading, result), unless=tuple(result.unaffordable), route=result.route
    )


def _proved(task: Task, reading: Reading, answered: Answered) -> Proof:
    content, spec, answers = task.content, task.spec, answered.answers
    if not answered.failures:
        findings = answered.findings or prove.prove(content, spec, answers)
        findings = with_unasked(content, spec, findings)
        proof = _graded(reading, findings, answered.attempts)
        return replace(proof, probabilities=tuple(each.probability for each in findings))
    failure, custom_id = answered.failures[0]
    if answers or answered.findings:
        findings = answered.findings or prove.prove(content, spec, answers, failure=failure.reason)
        findings = with_unasked(content, spec, findings)
    else:
        findings = blank(spec, "failed", failure.reason, custom_id)
    custom_ids = [*(name for _, name in answered.failures), *answered.doubted]
    return _proof(findings, "failed", failure, custom_ids, answered.attempts)


def _graded(reading: Reading, findings: Sequence[Finding], attempts: int = 0) -> Proof:
    """A document has succeeded when it was read whole and nothing is left unverified."""
    if doubted := [finding for finding in findings if finding.status == "unverified"]:
        fields = ", ".join(dict.fromkeys(finding.field for finding in doubted))
        failure = Failure("validation", f"unverified ({fields}): {doubted[0].reason}", False)
        return _proof(findings, "failed", failure, [each.custom_id for each in doubted], attempts)
    if reading.partial or reading.error:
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
