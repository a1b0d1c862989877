"""A mail as a document, whichever format it was saved in."""

import binascii
import mimetypes
import re
from dataclasses import dataclass, field
from email import policy
from email.headerregistry import HeaderRegistry, UnstructuredHeader

from sourcemark.domain.documents import Page
from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.dates import iso_date
from sourcemark.ingest.readers.lines import one_line

# What a mail program shows above the body, and so what can be quoted.
HEADERS = ("From", "To", "Cc", "Date", "Subject")

# Headers are taken as written: parsing addresses and dates is slow, and drops malformed ones.
_HEADER_TYPES = HeaderRegistry()
for _name in ("from", "to", "cc", "date", "message-id"):
    _HEADER_TYPES.map_to_type(_name, UnstructuredHeader)  # type: ignore[arg-type]
POLICY = policy.default.clone(header_factory=_HEADER_TYPES, refold_source="none")

_SIGNATURE_TYPES = ("pkcs7-signature", "pgp-signature", "pgp-keys", "vcard", "applefile")
_SIGNATURE_SUFFIXES = (".p7s", ".vcf", "signature.asc")
_UUENCODED = re.compile(r"^begin [0-7]{3,4} (.+)\n(?=[!-M])((?>(?:[ -`]*\n)*))end *$", re.MULTILINE)


@dataclass
class Mail(ReaderOutput):
    """Gathers a mail's parts."""

    bodies: list[str] = field(default_factory=list)

    def add_text(self, text: str) -> None:
        text = _UUENCODED.sub(self._take_out, text.replace("\r\n", "\n").replace("\r", "\n"))
        if re.search(r"^begin [0-7]{3,4} .+\nM[ -`]{60}", text, re.MULTILINE):
            self.lacks("a uuencoded attachment is damaged or cut short")
        if text.strip():
            self.bodies.append(text.strip("\n"))

    def _take_out(self, found: re.Match[str]) -> str:
        # A line's first character counts its bytes. Some programs write more after them.
        lines = (x[: 1 + ((ord(x[0]) - 32 & 63) * 4 + 2) // 3] for x in found[2].split("\n") if x)
        try:
            self.files.append((found[1].strip(), b"".join(map(binascii.a2b_uu, lines))))
        except binascii.Error:
            self.files.append((found[1].strip(), Unreadable("it is corrupt in its mail")))
        return ""

    def add_file(self, name: str, kind: str, data: bytes, *, inline: bool) -> None:
        name = name or f"attachment{mimetypes.guess_extension(kind) or ''}"
        if kind.endswith(_SIGNATURE_TYPES) or name.lower().endswith(_SIGNATURE_SUFFIXES):
            is_signature = "signature" in kind + name or name.lower().endswith(".p7s")
            fate = "signature was not checked" if is_signature else "card or key was not read"
            self.remark(f'"{name}": the {fate}')
        elif inline and kind.startswith("image/"):
            self.pictures.append((name, data))
        else:
            self.files.append((name, data))

    def finished(self, given: dict[str, str]) -> ReaderOutput:
        """With its page and its metadata, from these headers."""
        headers = {name: one_line(value) for name, value in given.items() if value.strip()}
        shown = "\n".join(f"{name}: {headers[name]}" for name in HEADERS if name in headers)
        self.pages = [Page(1, "\n\n".join(filter(None, [shown, *self.bodies])))]
        self.metadata = {name.lower(): value for name, value in headers.items()}
        self.metadata["date"] = self.metadata["published"] = iso_date(headers.get("Date", ""))
        return self
