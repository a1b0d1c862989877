"""The `[review]` table."""

from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from sourcemark.pipeline.settings.section import SettingsSection

# Holds a token that outlasts a restart. A single sign-on proxy sends it with every request.
TOKEN_VARIABLE = "SOURCEMARK_REVIEW_TOKEN"


def _origin(address: str) -> str:
    """The address as a browser writes it in `Origin`."""
    parts = urlsplit(address.strip().lower())
    extra = parts.username or parts.path.strip("/") or parts.query or parts.fragment
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or extra:
        raise ValueError("give a scheme and a host with no path, as in https://review.example.com")
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.removesuffix(usual_port)}"


class ReviewSettings(SettingsSection):
    # The address at which people open the pages, behind a single sign-on proxy.
    public_url: Annotated[str, AfterValidator(_origin)] | None = None
    # The header in which that proxy names who signed in. Decisions are recorded under that name.
    user_header: Annotated[str, Field(pattern=r"^[A-Za-z0-9-]+$")] | None = None

    @model_validator(mode="after")
    def _together(self) -> Self:
        if bool(self.public_url) != bool(self.user_header):
            raise ValueError("a single sign-on proxy needs both public_url and user_header")
        return self
