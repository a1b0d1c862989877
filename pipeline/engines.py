"""The table of engines. The command line, the settings and the forms take their names from it.

To add an engine, write a class that fits `extract.engines.Engine` and give it a row. Its fields
are filled from the run's options of the same names; `learned_model.py` fills any from the ledger.
"""

from typing import Literal, NamedTuple


class EngineRow(NamedTuple):
    path: str  # "module:Class", imported on first use so that `--help` starts quickly
    transport: Literal["batch", "direct"] | None = None  # what carries its requests, if it has any

    @property
    def batched(self) -> bool:
        """Whether its requests wait in batches, at half the price."""
        return self.transport == "batch"


_MODEL = "sourcemark.extract.engines.model.engine:ModelEngine"

ENGINES = {
    "rules": EngineRow("sourcemark.extract.engines.rules:RulesEngine"),
    "learned": EngineRow("sourcemark.extract.engines.learned:LearnedEngine"),
    "batch": EngineRow(_MODEL, "batch"),
    "direct": EngineRow(_MODEL, "direct"),
}
DEFAULT_ENGINE = "rules"
URGENT_ENGINE = "direct"  # asks a model for someone who is waiting
NO_FALLBACK = "none"  # turns off a fallback engine that the settings name


def sending_engines() -> tuple[str, ...]:
    """The names of those that ask a model."""
    return tuple(name for name, row in ENGINES.items() if row.transport)
