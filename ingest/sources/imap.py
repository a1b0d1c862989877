"""Listing and fetching the mails in one folder of a mailbox, which is left as it was."""

import imaplib
import os
import re
import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.stores import cause_of
from sourcemark.domain.urls import Url
from sourcemark.ingest.sources.inputs import Listing, ListingEntry, RemoteFile

PASSWORD = "SOURCEMARK_IMAP_PASSWORD"
_TIMEOUT = 120  # seconds of silence


class Mailbox:
    at_once = 1

    def __init__(self, url: Url) -> None:
        url.check()
        try:
            parts = urlsplit(url.whole, allow_fragments=False)
            host, port, user = parts.hostname, parts.port, parts.username
        except ValueError:
            host = user = None
        if not (url.scheme == "imaps" and host and user):
            raise ConfigError(f"{url}: a mailbox is given as imaps://user@host/FOLDER")
        self._password = unquote(parts.password or "") or os.environ.get(PASSWORD, "")
        if not self._password:
            raise ConfigError(f"{url}: there is no password; put it in the variable {PASSWORD}")
        self._url, self._address, self._user = url, (host, port or 993), unquote(user)
        self._folder = unquote(parts.path.strip("/")) or "INBOX"
        self._server: imaplib.IMAP4_SSL | None = None
        self._refusal: Exception | None = None
        self._validity = self._count = 0

    def listing(self) -> Listing:
        """Whole, or not at all. A UID names one mail for as long as the UIDVALIDITY lasts."""
        with self._connected() as server:
            lines = _ok(server.uid("FETCH", "1:*", "(UID RFC822.SIZE)")) if self._count else []
            found = (dict(re.findall(rb"(UID|SIZE) (\d+)", line or b"")) for line in lines)
            sizes = {int(each[b"UID"]): int(each[b"SIZE"]) for each in found if len(each) == 2}
            if len(sizes) < self._count:
                raise ConnectionError(f"the listing has {len(sizes)} of {self._count} mails")
        self.close()
        return self._folder.rpartition("/")[2], [
            ListingEntry(f"{self._url}/{name}", name, remote=RemoteFile(self, str(uid), size, name))
            for uid, size in sorted(sizes.items())
            for name in [f"{self._validity}-{uid}.eml"]
        ]

    def fetch(self, name: str, target: Path) -> None:
        with self._connected() as server:
            parts = _ok(server.uid("FETCH", name, "(BODY.PEEK[])"))
            if not (bodies := [part[1] for part in parts if isinstance(part, tuple)]):
                raise FileNotFoundError
        target.write_bytes(bodies[0])

    def close(self) -> None:
        server, self._server = self._server, None
        if server:
            with suppress(OSError, imaplib.IMAP4.error):
                server.logout()

    @contextmanager
    def _connected(self) -> Iterator[imaplib.IMAP4_SSL]:
        try:
            if self._refusal:  # to try again for each mail could lock the account
                raise self._refusal.with_traceback(None)
            try:
                server = self._server or self._open()
            except Exception as error:
                self._refusal = error
                raise
            yield server
        except (OSError, ValueError, imaplib.IMAP4.error) as error:
            self.close()
            kind: type[OSError] = ConnectionError
            if isinstance(error, PermissionError | ssl.SSLCertVerificationError):
                kind = PermissionError
            elif isinstance(error, FileNotFoundError):
                kind = FileNotFoundError
            raise kind(0, cause_of(error, self._url).replace(self._password, "…")) from None

    def _open(self) -> imaplib.IMAP4_SSL:
        # Without a context of its own, imaplib takes any certificate.
        trust = ssl.create_default_context()
        self._server = server = imaplib.IMAP4_SSL(
            *self._address, ssl_context=trust, timeout=_TIMEOUT
        )
        try:
            if "AUTH=PLAIN" in server.capabilities:  # which alone takes any character
                server.authenticate("PLAIN", lambda _: f"\0{self._user}\0{self._password}".encode())
            else:
                server.login(_quoted(self._user), self._password)
        except imaplib.IMAP4.abort:
            raise
        except (imaplib.IMAP4.error, UnicodeError):
            raise PermissionError("the server refused the user's name or the password") from None
        status, counts = server.select(_quoted(_in_utf7(self._folder)), readonly=True)
        if status != "OK":
            raise FileNotFoundError
        validity = int(server.response("UIDVALIDITY")[1][-1] or 0)
        if not validity or self._validity not in (0, validity):
            raise ConnectionError("the server does not keep its mails' numbers (UIDVALIDITY)")
        self._validity, self._count = validity, int(counts[-1] or 0)
        return server


def _ok(reply: tuple[str, list[Any]]) -> list[Any]:
    if reply[0] != "OK":
        raise ConnectionError(f"the server answered {reply[0]}")
    return reply[1]


def _quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", re.sub(r"[\r\n]", "", text)) + '"'


def _in_utf7(name: str) -> str:
    """IMAP's own spelling of a folder's name."""

    def encoded(run: re.Match[str]) -> str:
        return f"&{b64encode(run[0].encode('utf-16-be'), b'+,').decode().rstrip('=')}-"

    return re.sub(r"[^ -~]+", encoded, name.replace("&", "&-"))
