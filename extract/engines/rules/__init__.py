"""The embedded engine: it points by labels, layout and arithmetic, with no key and no network."""

from dataclasses import dataclass

from sourcemark.domain.findings import BY_RULES
from sourcemark.domain.spec import Spec
from sourcemark.extract.engines import Answered, Outcomes, Task
from sourcemark.extract.engines.rules.engine import point
from sourcemark.extract.kinds.titles import shown_kind

# Raise it whenever this package or the label tables can change an answer.
VERSION = "9"


@dataclass(frozen=True)
class RulesEngine:
    name = BY_RULES
    models = ()

    def key(self, spec: Spec) -> tuple[object, ...]:
        return self.name, VERSION

    def answer(self, task: Task, known: Outcomes) -> Answered:
        content, spec = task.content, task.spec.asked
        if spec.sorts:
            shown = shown_kind(content, spec.kinds)
            spec = spec.of(spec.kind_named(shown and shown.sort.kind))
        return Answered([point(content, spec)])
