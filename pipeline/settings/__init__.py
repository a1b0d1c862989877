"""`sourcemark.toml`: a workspace's standing settings. A run's options start from its `[run]`."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from sourcemark.batches.cost.prices import Prices, Rates
from sourcemark.domain.errors import ConfigError, did_you_mean, nearest
from sourcemark.normalize.context.conventions import check_locale
from sourcemark.pipeline.engines import DEFAULT_ENGINE
from sourcemark.pipeline.settings.flows import NightlySettings, PrefectSettings
from sourcemark.pipeline.settings.investigate import InvestigateSettings
from sourcemark.pipeline.settings.review import ReviewSettings
from sourcemark.pipeline.settings.section import Dollars, EngineName, Name, SettingsSection

FILE = "sourcemark.toml"
DEFAULT_MODEL = "claude-sonnet-5-5"

Model = TypeVar("Model", bound=BaseModel)


class RunSettings(SettingsSection):
    engine: EngineName = DEFAULT_ENGINE
    model: Name = DEFAULT_MODEL
    fallback_model: Name | None = None
    locale: Annotated[str, AfterValidator(check_locale)] | None = None
    case_pattern: str | None = None
    max_attempts: int = Field(default=3, ge=1, le=100)
    max_cost: Dollars | None = None
    poll: float = Field(default=30, ge=0, le=86_400)
    workers: int | None = Field(default=None, ge=1, le=256)
    max_tokens: int = Field(default=4096, ge=16, le=128_000)
    effort: Name | None = None
    # About 80,000 tokens: under the length at which some models' prices rise.
    max_request_characters: int = Field(default=200_000, ge=500)


class BatchSettings(SettingsSection):
    # Far below the API's 100,000 and 256 MB: a create holds its body in memory several times over.
    max_requests: int = Field(default=2000, ge=1, le=100_000)
    max_megabytes: float = Field(default=32, gt=0, le=256)
    queue_limit: int = Field(default=200_000, ge=1)  # the lowest account tier's
    warm_from: int = Field(default=100, ge=2)
    delete_collected: bool = False
    concurrency: int = Field(default=8, ge=1, le=256)
    timeout: float = Field(default=600, gt=0)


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
    batches: BatchSettings = BatchSettings()
    prices: dict[str, Price] = Field(default_factory=dict)
    storage: StorageSettings = StorageSettings()
    nightly: NightlySettings = NightlySettings()
    prefect: PrefectSettings = PrefectSettings()
    investigate: InvestigateSettings = InvestigateSettings()
    review: ReviewSettings = ReviewSettings()

    def price_list(self) -> Prices:
        return Prices({model: Rates.of(**dict(price)) for model, price in self.prices.items()})


def workspace_folder(given: str | os.PathLike[str] | None) -> Path:
    return Path(given or os.environ.get("SOURCEMARK_WORKSPACE") or ".sourcemark").expanduser()


def load_settings(workspace: Path) -> Settings:
    path = workspace / FILE
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except (OSError, ValueError) as error:
        raise ConfigError(f"{path} cannot be read as TOML: {error}") from None
    return checked(Settings, entries, f"{path}: ")


def checked(model: type[Model], entries: Mapping[str, Any], where: str = "") -> Model:
    """Validate, turning the first fault into a message that names the setting."""
    try:
        return model.model_validate(entries)
    except ValidationError as error:
        fault = error.errors()[0]
    name = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        sections: list[type[BaseModel]] = [model, *SettingsSection.__subclasses__()]
        known = {key for each in sections for key in each.model_fields}
        near = nearest(str(fault["loc"][-1]), known)
        owners = [
            key
            for key, each in model.model_fields.items()
            if near and near[0] in getattr(each.annotation, "model_fields", ())
        ]
        hint = did_you_mean([".".join([*owners[:1], each]) for each in near])
        raise ConfigError(f'{where}there is no setting "{name}"{hint}')
    message = fault["msg"].removeprefix("Value error, ")
    raise ConfigError(f"{where}{name}: {message[0].lower()}{message[1:]}")
