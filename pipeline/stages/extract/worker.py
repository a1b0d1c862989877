"""What a worker does with a job: run the engine and prove its answers. It needs no ledger."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import orjson

from sourcemark.cases.content import content_of
from sourcemark.domain.findings import Finding, blank
from sourcemark.domain.requests import Failure, Request
from sourcemark.domain.spec import Spec
from sourcemark.extract.engines import Answered, Engine, Task, Waiting
from sourcemark.extract.proof import prove
from sourcemark.extract.proof.version import PROVER
from sourcemark.ledger.records import Job, Proof, Reading, State, stored

_spec = lru_cache(8)(Spec.from_json)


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
        return _graded(reading, findings, answered.attempts)
    failure, custom_id = answered.failures[0]
    if answers:
        findings = prove.prove(content, spec, answers, failure=failure.reason)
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
