"""What every table of `sourcemark.toml` has in common."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Engine = Literal["rules", "batch", "direct"]
Dollars = Annotated[Decimal, Field(ge=0, le=10**9)]
Name = Annotated[str, Field(min_length=1)]


class SettingsSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
