"""Recording what a person decides."""

from sourcemark.pipeline.operations.decide.submitted import DecisionInput
from sourcemark.pipeline.operations.decide.values import decide_finding

__all__ = ["DecisionInput", "decide_finding"]
