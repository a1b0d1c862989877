"""The three strategies: what each carries from a full conversation into a new one."""

from dataclasses import dataclass

from sourcemark.investigate.budget import ContextBudget
from sourcemark.investigate.context.summary import Summariser
from sourcemark.investigate.limits import Strategy
from sourcemark.investigate.markup import last_that_fit
from sourcemark.investigate.state import AgentState, Turn


@dataclass(frozen=True, slots=True)
class Compacted:
    recent: list[Turn]
    stages: list[str]


def compact(
    state: AgentState,
    budget: ContextBudget,
    strategy: Strategy,
    summariser: Summariser,
    *,
    round: int,
    deadline: float | None,
) -> Compacted:
    """Every strategy keeps the last round, whose results the agent has not read yet."""
    stages: list[str] = []
    if strategy != "window":
        stages += summariser.fold_in([t for t in state.turns if not t.summarised], round, deadline)
    if strategy == "summary" and all(turn.summarised for turn in state.turns):
        recent = state.turns[-1:]
    else:
        # A window has the summary's room too. So does a failed summary's stand-in, if it is free.
        room = budget.recent + (0 if state.summary else budget.summary)
        count = len(last_that_fit((turn.text for turn in state.turns), room))
        recent = state.turns[len(state.turns) - count :]
    stages.append(f"kept {len(recent)} of {len(state.turns)} rounds word for word")
    return Compacted(recent, stages)
