"""The embedded engine: it points by labels, layout and arithmetic, with no key and no network."""

from dataclasses import dataclass

from sourcemark.domain.spec import Spec
from sourcemark.extract.engines import Answered, Outcomes, Task
from sourcemark.extract.engines.rules.engine import point

# Raise it whenever this package or the label tables can change an answer.
VERSION = "5"

__all__ = ["VERSION", "RulesEngine", "point"]


@dataclass(frozen=True)
class RulesEngine:
    name = "rules"
    models = ()

    def key(self, spec: Spec) -> tuple[object, ...]:
        return self.name, VERSION

    def answer(self, task: Task, known: Outcomes) -> Answered:
        return Answered([point(task.content, task.spec)])
