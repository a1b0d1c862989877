"""A URL that a user gave, and the part of it that may be stored or shown."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from sourcemark.domain.errors import ConfigError

# fsspec lets one URL be wrapped in another, as in `zip://::s3://bucket/scans.zip`.
_SCHEME = re.compile(r"(?i)(?:[a-z0-9]+::)*([a-z][a-z0-9]+)(?:[+._-]\w+)*://")
_LINK = re.compile(r"(?i)::(?=[a-z][a-z0-9]+://)")
# Up to the last `@`, since people paste passwords as they are. After the colon may be a port.
_PASSWORD = re.compile(r"(?s)(://[^/:\[]*):(?!\d+(?:[/?]|$))(.*)(?=@)")
_TOKEN = re.compile(r"(?i)(https?://)([^/]*)@")
_SECRET_KEY = re.compile(r"(?i)pass|pwd|secret|token|oauth|odbc_connect")
DATABASES = ("sqlite", "postgresql", "postgres")


def is_url(text: object) -> bool:
    return isinstance(text, str) and bool(_SCHEME.match(text))


def as_path(text: str) -> str:
    """A `file://` URL as the path that it names. Anything else stays as it is."""
    if not (found := re.fullmatch(r"(?is)(?:file|local)://(?:localhost(?=/))?(.+)", text)):
        return text
    if re.match(r"[^/:]*:[^/\\].*@", found[1]):  # and not a drive, as in C:/
        raise ConfigError(f"{Url(text)} names a file on this machine, so it takes no password")
    # fsspec takes a name as it is written, while most programs write a space as %20.
    return found[1] if os.path.lexists(found[1]) else unquote(found[1])


def on_disk(given: str | os.PathLike[str]) -> Path:
    """A place that must be local. As a path, a URL would put its password in a folder's name."""
    if is_url(text := as_path(os.fspath(given))):
        raise ConfigError(f"{Url(text)} is a URL, but only a path on this machine will do here")
    return Path(text).expanduser()


def public(text: str) -> str:
    """A URL without its secrets. Anything else stays as it is."""
    return str(Url(text)) if is_url(text) else text


@dataclass(frozen=True)
class Url:
    """As text it has no password, token or signature. Only a driver gets `whole`."""

    whole: str = field(repr=False)

    def __str__(self) -> str:
        return self._parted()[0]

    @property
    def scheme(self) -> str:
        found = _SCHEME.match(self.whole)
        return found[1].lower() if found else ""

    def check(self) -> None:
        """A driver would take part of such a password for the host's name, and call that host."""
        for link in _LINK.split(self.whole):
            ends = "@" if self.scheme in DATABASES else "[/?#]"
            if (found := _PASSWORD.search(link)) and re.search(ends, found[2]):
                raise ConfigError(
                    f"{self}: it is unclear where the password ends; in a password or after one, "
                    "write @ as %40, / as %2F, ? as %3F and # as %23"
                )

    def without_secrets(self, message: object) -> str:
        """The first line of a driver's message, which may quote the URL or a signed one."""
        text = re.sub(r"\?\w+=\S*", "", str(message).replace(self.whole, str(self)))
        secrets = {form for each in self._parted()[1] for form in (each, unquote(each)) if form}
        for secret in sorted(secrets, key=len, reverse=True):
            text = text.replace(secret, "…")
        return text.strip().partition("\n")[0]

    def _parted(self) -> tuple[str, list[str]]:
        shown: list[str] = []
        secrets: list[str] = []
        for link in _LINK.split(self.whole):
            for pattern in (_PASSWORD, _TOKEN):
                secrets += (found[2] for found in pattern.finditer(link))
                link = pattern.sub(r"\1", link)
            link, _, query = link.partition("?")
            kept = []
            for pair in filter(None, query.split("&")):
                key, _, value = pair.partition("=")
                # A database's other options say which one is meant.
                if self.scheme in DATABASES and not _SECRET_KEY.search(key):
                    kept.append(pair)
                else:
                    secrets.append(value if len(value) > 3 else pair)
            shown.append(f"{link}?{'&'.join(kept)}" if kept else link)
        return "::".join(shown), secrets
