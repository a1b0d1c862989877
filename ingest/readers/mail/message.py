"""A mail as a document, whichever format it was saved in."""

import mimetypes
from dataclasses import dataclass, field

from sourcemark.domain.documents import Page
from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.dates import iso_date
from sourcemark.ingest.readers.lines import one_line

# What a mail program shows above the body, and so what can be quoted.
HEADERS = ("From", "To", "Cc", "Date", "Subject")
ENCRYPTED = "it is encrypted; save a decrypted copy from the mail program"

_SIGNATURE_TYPES = ("pkcs7-signature", "pgp-signature", "pgp-keys", "vcard", "applefile")
_SIGNATURE_SUFFIXES = (".p7s", ".vcf", "signature.asc")


@dataclass
class Mail:
    """Gathers a mail's parts."""

    headers: dict[str, str]
    bodies: list[str] = field(default_factory=list)
    files: list[tuple[str, bytes | Unreadable]] = field(default_factory=list)
    pictures: list[tuple[str, bytes]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    partial: bool = False

    def add_text(self, text: str) -> None:
        if text.strip():
            self.bodies.append(text.replace("\r\n", "\n").replace("\r", "\n").strip("\n"))

    def add_reading(self, reading: ReaderOutput) -> None:
        self.warnings += reading.warnings
        self.pictures += reading.pictures
        self.partial |= reading.partial
        self.add_text("\n".join(page.text for page in reading.pages))

    def add_file(self, name: str, kind: str, data: bytes, *, inline: bool) -> None:
        name = name or f"attachment{mimetypes.guess_extension(kind) or ''}"
        if kind.endswith(_SIGNATURE_TYPES) or name.lower().endswith(_SIGNATURE_SUFFIXES):
            self.warnings.append(f'the signature or contact card "{name}" was not read')
        elif inline and kind.startswith("image/"):
            self.pictures.append((name, data))
        else:
            self.files.append((name, data))

    def lacks(self, warning: str) -> None:
        self.warnings.append(warning)
        self.partial = True

    def reading(self) -> ReaderOutput:
        headers = {name: one_line(value) for name, value in self.headers.items() if value.strip()}
        shown = "\n".join(f"{name}: {headers[name]}" for name in HEADERS if name in headers)
        metadata = {name.lower(): value for name, value in headers.items()}
        metadata["date"] = metadata["published"] = iso_date(headers.get("Date", ""))
        return ReaderOutput(
            (Page(1, "\n\n".join(filter(None, [shown, *self.bodies]))),),
            metadata,
            tuple(dict.fromkeys(self.warnings)),
            partial=self.partial,
            files=self.files,
            pictures=self.pictures,
        )
