"""What every table of `sourcemark.toml` has in common."""

from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from sourcemark.pipeline.engines import ENGINES, NO_FALLBACK, sending_engines

if TYPE_CHECKING:
    EngineName = str
    SendingEngineName = str
    FallbackName = str
else:
    EngineName, SendingEngineName = Literal[tuple(ENGINES)], Literal[sending_engines()]
    FallbackName = Literal[(*sending_engines(), NO_FALLBACK)]
Dollars = Annotated[Decimal, Field(ge=0, le=10**9)]
NonEmptyText = Annotated[str, Field(min_length=1)]


class SettingsSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
