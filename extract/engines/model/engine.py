"""The engine that asks a model. It makes requests and reads replies; a transport carries them."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial

import orjson

from sourcemark.domain.findings import BY_RULES, Answer
from sourcemark.domain.keys import dumps
from sourcemark.domain.messages import wire
from sourcemark.domain.messages.models import LEAST_ROOM, MOST_ROOM, default_effort, reply_room
from sourcemark.domain.requests import Envelope
from sourcemark.domain.spec import Spec
from sourcemark.extract.engines import Answered, Outcomes, Task, Waiting
from sourcemark.extract.engines.model.document import DocumentWalk
from sourcemark.extract.engines.model.parts import split
from sourcemark.extract.engines.model.prompt import system_prompt
from sourcemark.extract.engines.model.reply import SCHEMA

# A reply that was cut off is asked for again with this much more room, up to what models allow.
_MORE_ROOM = 4


@dataclass(frozen=True, slots=True)
class ModelEngine:
    endpoint: str
    model: str
    fallback_model: str | None
    max_tokens: int | None
    effort: str | None  # the user's; only that is part of a request's subject
    max_request_characters: int
    max_attempts: int

    @property
    def name(self) -> str:
        return self.model

    @property
    def models(self) -> tuple[str, ...]:
        return (self.model, self.fallback_model) if self.fallback_model else (self.model,)

    def key(self, spec: Spec) -> tuple[object, ...]:
        shared = self.envelope(spec).key
        return self.endpoint, shared, self.fallback_model, self.max_request_characters

    def envelope(self, spec: Spec) -> Envelope:
        """What the first requests of all the spec's documents have in common."""
        return _spec_envelope(self, spec.for_engines.asked, self.model, False)

    def answer(self, task: Task, known: Outcomes) -> Answered | Waiting:
        spec = task.spec.asked
        if not spec.leaves:
            return Answered([Answer({}, {}, answered_by=BY_RULES)])
        shared = partial(_spec_envelope, self, spec)
        walk = DocumentWalk(
            task.content,
            spec,
            self.endpoint,
            shared,
            self.effort,
            known,
            self.max_attempts,
            task.fields,
        )
        parts = split(task.content, self.max_request_characters)
        progress = walk.ask(parts, self.model, self.fallback_model)
        if progress.needs:
            return Waiting(progress.needs + walk.unaffordable)
        whole = not (progress.failures or task.fields) and spec is task.spec
        return Answered(
            progress.answers,
            progress.failures,
            walk.attempts,
            findings=walk.prove(progress.answers) if whole else None,
            doubted=[each.custom_id for each in progress.unverified],
            unaffordable=walk.unaffordable,
        )


@lru_cache(16)
def envelope(engine: ModelEngine, system: str, schema: str, model: str, roomy: bool) -> Envelope:
    """The shared parameters for any system prompt, and a reply's schema as JSON."""
    usual = engine.max_tokens or LEAST_ROOM
    room = max(usual, min(usual * _MORE_ROOM, MOST_ROOM)) if roomy else usual
    return wire.envelope(
        system, orjson.loads(schema), model=model, max_tokens=room, effort=engine.effort
    )


@lru_cache(16)
def _spec_envelope(engine: ModelEngine, spec: Spec, model: str, roomy: bool) -> Envelope:
    effort = engine.effort or default_effort(model)
    sized = replace(engine, effort=effort, max_tokens=engine.max_tokens or reply_room(spec, effort))
    return envelope(sized, system_prompt(spec), dumps(SCHEMA), model, roomy)
