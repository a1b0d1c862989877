"""`sourcemark.toml`: a workspace's standing settings. A run's options start from its `[run]`."""

import os
import tomllib
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from sourcemark.batches.cost.prices import Prices, Rates
from sourcemark.batches.endpoint import ServiceSettings
from sourcemark.batches.settings import BatchSettings
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.urls import on_disk
from sourcemark.domain.validation import as_list, checked
from sourcemark.normalize.context.conventions import check_locale
from sourcemark.pipeline.engines import DEFAULT_ENGINE, ENGINES, NO_FALLBACK, sending_engines

FILE = "sourcemark.toml"
DEFAULT_MODEL = "claude-sonnet-5-5"


if TYPE_CHECKING:
    EngineName = str
    SendingEngineName = str
    FallbackName = str
else:
    EngineName, SendingEngineName = Literal[tuple(ENGINES)], Literal[sending_engines()]
    FallbackName = Literal[(*sending_engines(), NO_FALLBACK)]
Dollars = Annotated[Decimal, Field(ge=0, le=10**9)]
NonEmptyText = Annotated[str, Field(min_length=1)]
_Locale = Annotated[str, AfterValidator(check_locale)]


class SettingsSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class RunSettings(SettingsSection):
    engine: EngineName = DEFAULT_ENGINE
    fallback_engine: FallbackName | None = None
    drift_sample: float = Field(default=0, ge=0, le=1)
    model: NonEmptyText = DEFAULT_MODEL
    fallback_model: NonEmptyText | None = None
    locale: _Locale | None = None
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


Format = Literal["jsonl", "csv", "parquet", "xlsx"]


def _cron(expression: str) -> str:
    fields = expression.split()
    try:
        if len(fields) == 5 and next(CronSim(expression, datetime.now(UTC)), None):
            return " ".join(fields)
    except CronSimError:
        pass
    raise ValueError(
        f'"{expression}" is not a schedule; give the minute, hour, day, month and weekday, '
        'as in "0 2 * * *"'
    )


def _timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, OSError, ValueError):
        raise ValueError(f'"{name}" is not a time zone; give one like "Europe/Paris"') from None
    return name


def _scheduler(address: str) -> str:
    parts = urlsplit(address)
    if parts.scheme not in ("tcp", "tls") or not parts.hostname or not parts.port:
        raise ValueError('give the address that the scheduler prints, like "tcp://127.0.0.1:8786"')
    return address


class NightlySettings(SettingsSection):
    # With no paths, there is no schedule.
    paths: Annotated[tuple[NonEmptyText, ...], BeforeValidator(as_list)] = ()
    spec: NonEmptyText | None = None
    engine: EngineName | None = None  # these three take the place of those in `[run]`
    fallback_engine: FallbackName | None = None
    max_cost: Dollars | None = None
    cron: Annotated[str, AfterValidator(_cron)] = "0 2 * * *"
    timezone: Annotated[str, AfterValidator(_timezone)] = "UTC"
    formats: Annotated[tuple[Format, ...], BeforeValidator(as_list)] = ("jsonl",)
    signing_key: NonEmptyText | None = None  # every run that ends signs the head, served or not
    out: NonEmptyText | None = None  # as `--out`, besides the workspace's own exports
    keep_days: int = Field(default=30, ge=0)  # of the files in `exports/`; 0 keeps them all

    @property
    def overrides(self) -> dict[str, Any]:
        return self.model_dump(include={"engine", "fallback_engine", "max_cost"})


class PrefectSettings(SettingsSection):
    # Starts each flow's name, which tells apart the workspaces that share a server.
    name: str = Field(default="sourcemark", pattern=r"^[a-z0-9][a-z0-9-]*$", max_length=60)
    hide_paths: bool = False
    dask_scheduler: Annotated[str, AfterValidator(_scheduler)] | None = None


class ReferenceSettings(SettingsSection):
    path: NonEmptyText  # a CSV or XLSX file
    fields: tuple[NonEmptyText, ...] = ()  # the columns to show; without any, the first eight
    codes: dict[str, dict[str, str]] = Field(default_factory=dict)  # by column, what each means
    locale: _Locale | None = None


class InvestigateSettings(SettingsSection):
    model: NonEmptyText = DEFAULT_MODEL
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


# Holds a token that outlasts a restart. A single sign-on proxy sends it with every request.
TOKEN_VARIABLE = "SOURCEMARK_REVIEW_TOKEN"
EVERYONE = "*"  # as a group: anyone who has signed in

Role = Literal["read", "decide", "operate"]
_HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9-]+$")]
_Groups = Annotated[
    list[Annotated[str, Field(pattern=r"^[^,\s](?:[^,]*[^,\s])?$")]],
    BeforeValidator(as_list),
]


def _origin(address: str) -> str:
    """The address as a browser writes it in `Origin`."""
    parts = urlsplit(address.strip().lower())
    extra = parts.username or parts.path.strip("/") or parts.query or parts.fragment
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or extra:
        raise ValueError("give a scheme and a host with no path, as in https://review.example.com")
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.removesuffix(usual_port)}"


class RoleSettings(SettingsSection):
    # The groups that hold each role. Whoever may decide or operate may also read.
    read: _Groups = []
    decide: _Groups = []
    operate: _Groups = []


class ReviewSettings(SettingsSection):
    # The address at which people open the pages, behind a single sign-on proxy.
    public_url: Annotated[str, AfterValidator(_origin)] | None = None
    # The header in which that proxy names who signed in. Decisions are recorded under that name.
    user_header: _HeaderName | None = None
    # The header in which it lists that person's groups, parted by commas.
    groups_header: _HeaderName | None = None
    # Without this table, everyone who signs in may read, and nobody may change anything.
    roles: RoleSettings | None = None

    @model_validator(mode="after")
    def _together(self) -> Self:
        if bool(self.public_url) != bool(self.user_header):
            raise ValueError("a single sign-on proxy needs both public_url and user_header")
        if (self.roles or self.groups_header) and not self.public_url:
            raise ValueError("roles need a single sign-on proxy: give public_url and user_header")
        named = {group for _, groups in self.roles or () for group in groups} - {EVERYONE}
        if named and not self.groups_header:
            raise ValueError("roles that name a group need groups_header")
        return self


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
