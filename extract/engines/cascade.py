"""The engine that asks a model only what an embedded engine left unsettled."""

from dataclasses import dataclass, replace

from sourcemark.domain.findings import Finding, Route
from sourcemark.domain.keys import digest
from sourcemark.domain.messages.wire import message_tokens
from sourcemark.domain.spec import KIND, Spec
from sourcemark.extract.engines import Answered, Engine, Outcomes, Task, Waiting
from sourcemark.extract.proof.prove import prove
from sourcemark.extract.proof.second_opinion import Opinions

# Raise it whenever other fields would be passed on, or two answers would make another finding.
VERSION = "1"


@dataclass(frozen=True)
class CascadeEngine:
    first: Engine
    fallback: Engine
    drift_sample: float = 0  # the share of settled documents that are sent all the same

    @property
    def name(self) -> str:
        return self.first.name

    @property
    def models(self) -> tuple[str, ...]:
        return self.fallback.models

    def key(self, spec: Spec) -> tuple[object, ...]:
        return VERSION, self.first.key(spec), self.fallback.key(spec), self.drift_sample

    def answer(self, task: Task, known: Outcomes) -> Answered | Waiting:
        content, spec = task.content, task.spec
        first = self.first.answer(task, {})
        assert isinstance(first, Answered)
        ours = list(first.findings or prove(content, spec, first.answers))
        every = {each.whole for each in ours} - ({KIND} if spec.sorts else set())
        every |= {KIND} if spec.asked.sorts else set()
        unsettled = every & {each.whole for each in ours if each.confidence != "established"}
        if not unsettled and not (every and self._sampled(task)):
            return replace(first, findings=ours, route=self._spared(task))
        wanted = unsettled or every
        if spec.asked.sorts:  # the prompt asks for the kind, on which the other fields depend
            wanted = every if KIND in wanted else wanted | {KIND}
        fields = frozenset(() if wanted == every else wanted)
        second = self.fallback.answer(replace(task, fields=fields), known)
        if isinstance(second, Waiting):
            return second
        opinions = Opinions(spec, wanted, self.models)
        findings = opinions.merged(ours, _proved(task, first, second, every - wanted, ours))
        route = Route("sent" if unsettled else "sampled", opinions.differed)
        return replace(second, findings=findings, route=route)

    def _sampled(self, task: Task) -> bool:
        """Seeded by the text, so that every night draws the same documents and pays once."""
        texts = [page.text for page in task.content.pages]
        return self.drift_sample > 0 and int(digest(texts)[:8], 16) < self.drift_sample * 16**8

    def _spared(self, task: Task) -> Route:
        unsent = self.fallback.answer(task, {})
        needs = unsent.requests if isinstance(unsent, Waiting) else ()
        return Route("settled", spared=tuple(message_tokens(n) for n in needs if n.affordable))


def _proved(
    task: Task, first: Answered, second: Answered, settled: set[str], ours: list[Finding]
) -> list[Finding]:
    """The fallback's findings. The settled pointers go with them, so that sums span the two."""
    reason, custom_id = next(((f.reason, name) for f, name in second.failures), (None, None))
    if not second.answers:
        names = dict.fromkeys(each.whole for each in ours)
        return [Finding(name, "failed", reason=reason, custom_id=custom_id) for name in names]
    answers = [*second.answers, *(each.only(settled) for each in first.answers if settled)]
    return prove(task.content, task.spec, answers, failure=reason)
