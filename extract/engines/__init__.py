"""What an engine is: it points at the words that state a document's fields.

An engine is a frozen dataclass. It is pure and can be pickled, so workers run it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from sourcemark.domain.findings import Answer, Finding, Route
from sourcemark.domain.requests import Failure, Outcome, Request
from sourcemark.domain.spec import Spec
from sourcemark.extract.content import Content

# What came of a document's requests so far: by subject and then request key, oldest first.
Outcomes = Mapping[str, Mapping[str, Outcome]]


@dataclass(frozen=True, slots=True)
class Task:
    """A document, and the spec whose fields are sought in it."""

    content: Content
    spec: Spec
    fields: frozenset[str] = frozenset()  # if any, a model is asked for these alone


@dataclass(frozen=True, slots=True)
class Answered:
    """The engine has done all that it can: an answer or a failure for each part of the document."""

    answers: Sequence[Answer]
    failures: Sequence[tuple[Failure, str | None]] = ()  # each with its custom_id
    attempts: int = 0
    findings: Sequence[Finding] | None = None  # the answers' proof, if the engine has made it
    doubted: Sequence[str | None] = ()  # the custom_ids of answers that did not prove
    unaffordable: Sequence[Request] = ()  # not to be sent, but an earlier reply to one would help
    route: Route | None = None


@dataclass(frozen=True, slots=True)
class Waiting:
    """The engine can go on once these requests have outcomes."""

    requests: Sequence[Request]


class Engine(Protocol):
    @property
    def name(self) -> str:
        """What answers, as a finding's `answered_by` gives it."""

    @property
    def models(self) -> tuple[str, ...]:
        """Those that it may pay for; empty if it sends nothing."""

    def key(self, spec: Spec) -> tuple[object, ...]:
        """All that its answers depend on, beside the task. It must be JSON."""

    def answer(self, task: Task, known: Outcomes) -> Answered | Waiting: ...
