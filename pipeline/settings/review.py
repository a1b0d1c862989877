"""The `[review]` table."""

from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from sourcemark.pipeline.settings.section import SettingsSection

# Holds a token that outlasts a restart. A single sign-on proxy sends it with every request.
TOKEN_VARIABLE = "SOURCEMARK_REVIEW_TOKEN"
EVERYONE = "*"  # as a group: anyone who has signed in

Role = Literal["read", "decide", "operate"]
_HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9-]+$")]
_Groups = Annotated[
    list[Annotated[str, Field(pattern=r"^[^,\s](?:[^,]*[^,\s])?$")]],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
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
    read: _Groups = []  # noqa: RUF012 - pydantic copies it
    decide: _Groups = []  # noqa: RUF012
    operate: _Groups = []  # noqa: RUF012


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
