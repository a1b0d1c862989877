"""The `[investigate]` table."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from sourcemark.normalize.context.conventions import check_locale
from sourcemark.pipeline.settings.section import Dollars, NonEmptyText, SettingsSection


class ReferenceSettings(SettingsSection):
    path: NonEmptyText  # a CSV or XLSX file
    fields: tuple[NonEmptyText, ...] = ()  # the columns to show; without any, the first eight
    codes: dict[str, dict[str, str]] = Field(default_factory=dict)  # by column, what each means
    locale: Annotated[str, AfterValidator(check_locale)] | None = None


class InvestigateSettings(SettingsSection):
    model: NonEmptyText = "claude-sonnet-5-5"
    summary_model: NonEmptyText = "claude-haiku-5-5"  # writes the summaries at a compaction
    effort: NonEmptyText | None = None  # how hard the model thinks; without it, the model's default
    strategy: Literal["window", "summary", "hybrid"] = "hybrid"
    context_budget: int = Field(default=100_000, le=10_000_000)  # tokens of a request and its reply
    max_rounds: int = Field(default=200, ge=1, le=100_000)  # of all agents together
    max_cost: Dollars | None = None
    max_attempts: int = Field(default=5, ge=1, le=100)  # tries of one call to the model
    retry_wait: float = Field(default=1, ge=0, le=300)  # seconds; it doubles with each try
    delegate_rounds: int = Field(default=30, ge=1)  # for one delegated task
    delegate_timeout: float = Field(default=1800, gt=0, le=86_400)  # seconds, for one such task
    tools: tuple[NonEmptyText, ...] = ()  # Python files that define tools
    references: dict[str, ReferenceSettings] = Field(default_factory=dict)  # tables to look up
