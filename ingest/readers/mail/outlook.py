"""A mail as Outlook keeps it, in properties, restated as MIME."""

import mimetypes
import re
import struct
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, message_from_string
from email.message import EmailMessage
from email.utils import format_datetime
from typing import Any

from sourcemark.ingest.readers.encoding import decode
from sourcemark.ingest.readers.lines import one_line
from sourcemark.ingest.readers.mail.message import POLICY
from sourcemark.ingest.readers.office import rtf

# Property ids, from [MS-OXPROPS].
_CLASS, _SUBJECT, _SENT, _DELIVERED, _HEADERS = 0x001A, 0x0037, 0x0039, 0x0E06, 0x007D
_SENDER_NAME, _SENDER_ADDRESSES, _MESSAGE_ID = 0x0C1A, (0x5D01, 0x0C1F), 0x1035
_RECIPIENT_KIND, _NAME, _ADDRESSES = 0x0C15, 0x3001, (0x39FE, 0x3003)
_DISPLAY_TO, _DISPLAY_CC = 0x0E04, 0x0E03
_BODY, _RTF, _HTML, _INTERNET_CODE_PAGE, _CODE_PAGE = 0x1000, 0x1009, 0x1013, 0x3FDE, 0x3FFD
_DATA, _FILE_NAMES, _MIME_TYPE, _CONTENT_ID = 0x3701, (0x3707, 0x3704, _NAME), 0x370E, 0x3712
_HIDDEN = 0x7FFE
_CODE_PAGES = {0: "", 28592: "iso-8859-2", 28605: "iso-8859-15", 50220: "iso-2022-jp"}
# The code page of a mail's own strings, by the one that it was sent in.
_WINDOWS_PAGES = {
    **{page: f"cp{page}" for page in (874, 932, 936, 949, 950, *range(1250, 1259))},
    **{20866: "cp1251", 21866: "cp1251", 28592: "cp1250", 28594: "cp1257", 28595: "cp1251"},
    **{28596: "cp1256", 28597: "cp1253", 28598: "cp1255", 28599: "cp1254", 50220: "cp932"},
}
ENCLOSED = "__substg1.0_3701000D"
# Where the fixed-size properties start: in the file's own mail, an enclosed one, anything else.
TOP, NESTED, OTHER = 32, 24, 8
FIXED = "__properties_version1.0"

# A storage: its streams and the storages in it, by their names in lower case.
Tree = dict[str, Any]


def as_mime(tree: Tree) -> bytes:
    return _message(_Storage(tree, 0, TOP, "")).as_bytes()


class _Storage:
    """The properties of a mail, a recipient or an attachment."""

    def __init__(self, tree: Tree, depth: int, start: int, charset: str) -> None:
        self._tree, self.depth = tree, depth
        table = self._stream(FIXED)[start:]
        rows = struct.iter_unpack("<HH4xQ", table[: len(table) // 16 * 16])
        self.numbers = {
            key: value if kind == 0x40 else value & (0xFF if kind == 0x0B else 0xFFFFFFFF)
            for kind, key, value in rows
        }
        sent_in = self.numbers.get(_INTERNET_CODE_PAGE, 0)
        self._charset = self.charset(_CODE_PAGE) or _WINDOWS_PAGES.get(sent_in, charset)

    def _stream(self, name: str) -> bytes:
        return bytes(self._tree.get(name.lower(), b""))

    def charset(self, key: int) -> str:
        page = self.numbers.get(key, 0)
        return _CODE_PAGES.get(page, f"cp{page}")

    def binary(self, key: int) -> bytes:
        return self._stream(f"__substg1.0_{key:04X}0102")

    def text(self, *keys: int) -> str:
        """The first of these properties that is set."""
        for key in keys:
            if wide := self._stream(f"__substg1.0_{key:04X}001F"):
                return wide.decode("utf-16-le", "replace").rstrip("\0")
            if narrow := self._stream(f"__substg1.0_{key:04X}001E").rstrip(b"\0"):
                return decode(narrow, self._charset)
        return ""

    def children(self, prefix: str, start: int = OTHER) -> list["_Storage"]:
        return [
            _Storage(entry, self.depth + 1, start, self._charset)
            for name, entry in sorted(self._tree.items())
            if name.startswith(prefix.lower())
        ]


def _message(mail: _Storage) -> EmailMessage:
    message = EmailMessage(POLICY)
    for name, value in _headers(mail).items():
        if value:
            message[name] = one_line(value)
    body, subtype = _body(mail)
    message.set_content(body, subtype=subtype, cte="base64")
    # A fixed boundary, so that an enclosed mail has the same bytes at every reading.
    message.make_mixed(boundary=f"part-{mail.depth}-")
    for attachment in mail.children("__attach_version1.0_"):
        _attach(message, attachment, mail, body)
    return message


def _headers(mail: _Storage) -> dict[str, str]:
    recipients = mail.children("__recip_version1.0_")

    def addressed(kind: int) -> str:
        chosen = (r for r in recipients if r.numbers.get(_RECIPIENT_KIND, 1) & 3 == kind)
        return ", ".join(_address(r.text(_NAME), r.text(*_ADDRESSES)) for r in chosen)

    # The header has the sender's own zone, and so the day on which they sent it.
    date = re.sub(r"\s+", " ", str(message_from_string(mail.text(_HEADERS)).get("Date", "")))
    if not date and (ticks := mail.numbers.get(_SENT) or mail.numbers.get(_DELIVERED)):
        date = format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10**7))
    return {
        "From": _address(mail.text(_SENDER_NAME), mail.text(*_SENDER_ADDRESSES)),
        "To": addressed(1) or mail.text(_DISPLAY_TO),
        "Cc": addressed(2) or mail.text(_DISPLAY_CC),
        "Date": date,
        "Subject": mail.text(_SUBJECT),
        "Message-ID": mail.text(_MESSAGE_ID),
    }


def _address(name: str, address: str) -> str:
    return f"{name} <{address}>" if name and name != address and "@" in address else name or address


def _body(mail: _Storage) -> tuple[str, str]:
    if html := mail.binary(_HTML):
        return decode(html, mail.charset(_INTERNET_CODE_PAGE)), "html"
    if markup := mail.text(_HTML):
        return markup, "html"
    if (text := mail.text(_BODY)).strip() or not (packed := mail.binary(_RTF)):
        return text, "plain"
    from compressed_rtf import decompress

    rich = decompress(packed)
    if markup := rtf.markup_in(rich):
        return markup, "html"
    return rtf.read(rich).pages[0].text, "plain"


def _attach(message: EmailMessage, attachment: _Storage, mail: _Storage, body: str) -> None:
    name = one_line(attachment.text(*_FILE_NAMES))
    data = attachment.binary(_DATA)
    kind = attachment.text(_MIME_TYPE).lower()
    if mail.text(_CLASS).lower().startswith("ipm.note.smime"):
        if kind == "multipart/signed":  # a signed mail is kept whole, as MIME
            message.attach(message_from_bytes(data.lstrip(), policy=POLICY))
        else:
            message.add_attachment(data, maintype="application", subtype="pkcs7-mime")
        return
    for enclosed in attachment.children(ENCLOSED, NESTED):
        if enclosed.numbers or enclosed.text(_SUBJECT):
            message.add_attachment(_message(enclosed), filename=name.removesuffix(".msg"))
            return
    if not re.fullmatch(r"(image|text|application)/[\w.+-]+", kind):
        kind = mimetypes.guess_type(name)[0] or ""
        kind = kind if kind.startswith("image/") else "application/octet-stream"
    identifier = attachment.text(_CONTENT_ID)
    inline = attachment.numbers.get(_HIDDEN) or (identifier and f"cid:{identifier}" in body)
    maintype, subtype = kind.split("/")
    message.add_attachment(
        data,
        maintype=maintype,
        subtype=subtype,
        filename=name or "attachment",
        disposition="inline" if inline else "attachment",
    )
