"""The `[nightly]` and `[prefect]` tables."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BeforeValidator, Field

from sourcemark.domain.validation import as_list
from sourcemark.pipeline.settings.section import (
    Dollars,
    EngineName,
    FallbackName,
    NonEmptyText,
    SettingsSection,
)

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
