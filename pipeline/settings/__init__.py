"""`sourcemark.toml`: a workspace's standing settings. A run's options start from its `[run]`."""

import os
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from sourcemark.batches.cost.prices import Prices, Rates
from sourcemark.batches.endpoint import ServiceSettings
from sourcemark.batches.settings import BatchSettings
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.urls import on_disk
from sourcemark.domain.validation import checked
from sourcemark.normalize.context.conventions import check_locale
from sourcemark.pipeline.engines import DEFAULT_ENGINE
from sourcemark.pipeline.settings.flows import NightlySettings, PrefectSettings
from sourcemark.pipeline.settings.investigate import InvestigateSettings
from sourcemark.pipeline.settings.review import ReviewSettings
from sourcemark.pipeline.settings.section import (
    Dollars,
    EngineName,
    FallbackName,
    NonEmptyText,
    SettingsSection,
)

FILE = "sourcemark.toml"
DEFAULT_MODEL = "claude-sonnet-5-5"


class RunSettings(SettingsSection):
    engine: EngineName = DEFAULT_ENGINE
    fallback_engine: FallbackName | None = None
    drift_sample: float = Field(default=0, ge=0, le=1)
    model: NonEmptyText = DEFAULT_MODEL
    fallback_model: NonEmptyText | None = None
    locale: Annotated[str, AfterValidator(check_locale)] | None = None
    case_pattern: str | None = None
    max_attempts: int = Field(default=3, ge=1, le=100)
    max_cost: Dollars | None = None
    poll: float = Field(default=30, ge=0, le=86_400)
    workers: int | None = Field(default=None, ge=1, le=256)
    max_tokens: int | None = Field(default=None, ge=16, le=128_000)
    effort: NonEmptyText | None = None
    # About 80,000 tokens: under the length at which some models' prices rise.
    max_request_characters: int = Field(default=200_000, ge=500)


class Price(SettingsSection):
    """US dollars for a million tokens, sent directly."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class StorageSettings(SettingsSection):
    keep_originals: bool = True
    retention_days: int | None = Field(default=None, ge=1)  # the period is for lawyers to choose


class Settings(SettingsSection):
    run: RunSettings = RunSettings()
    service: ServiceSettings = ServiceSettings()
    batches: BatchSettings = BatchSettings()
    prices: dict[str, Price] = Field(default_factory=dict)
    storage: StorageSettings = StorageSettings()
    nightly: NightlySettings = NightlySettings()
    prefect: PrefectSettings = PrefectSettings()
    investigate: InvestigateSettings = InvestigateSettings()
    review: ReviewSettings = ReviewSettings()

    def price_list(self, *free: str) -> Prices:
        """The `free` models cost nothing, unless they are given a price."""
        own = {model: Rates.of(**dict(price)) for model, price in self.prices.items()}
        return Prices(dict.fromkeys(free, Rates.of(Decimal(0), Decimal(0))) | own)


def workspace_folder(given: str | os.PathLike[str] | None) -> Path:
    return on_disk(given or os.environ.get("SOURCEMARK_WORKSPACE") or ".sourcemark")


def load_settings(workspace: Path) -> Settings:
    path = workspace / FILE
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except (OSError, ValueError) as error:
        raise ConfigError(f"{path} cannot be read as TOML: {error}") from None
    return checked(Settings, entries, str(path))
