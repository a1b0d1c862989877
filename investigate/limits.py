"""The settings that govern an investigation."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

Strategy = Literal["window", "summary", "hybrid"]


@dataclass(frozen=True, slots=True, kw_only=True)
class InvestigationLimits:
    model: str
    summary_model: str
    effort: str | None
    strategy: Strategy
    context_budget: int
    max_rounds: int  # of all agents together
    max_cost: Decimal | None
    max_attempts: int  # of one call to the model
    retry_wait: float  # the first wait before a retry; each later one is twice the last
    delegate_rounds: int
    delegate_timeout: float
