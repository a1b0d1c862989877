"""A file in a signature's envelope (CMS: .p7m, S/MIME). The signature is not checked."""

import base64
import re

from asn1crypto import cms, core

from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.refusals import encrypted

UNCHECKED = "it is signed, and the signature was not checked"
_MIME = re.compile(rb"(content-[\w-]+|mime-version):", re.IGNORECASE)


def read(data: bytes) -> ReaderOutput:
    inside = content(data)
    name = "content.eml" if _MIME.match(inside) else ""
    return ReaderOutput(warnings={UNCHECKED: None}, members=[(name, inside)])


def content(data: bytes) -> bytes:
    """What was signed, from an envelope in binary or in Base64."""
    if not data.startswith(b"\x30"):
        data = base64.b64decode(re.sub(rb"-----[A-Z0-9 ]+-----", b"", data) + b"==")
    envelope = cms.ContentInfo.load(data)
    if envelope["content_type"].native != "signed_data":
        raise encrypted("save a copy decrypted with the recipient's key")
    signed = envelope["content"]["encap_content_info"]["content"]
    if isinstance(signed, core.Void):
        raise Unreadable("it is only a signature or a certificate, with no document inside")
    if signed.method:  # it came in pieces, which the library would join in quadratic time
        pieces = core.SequenceOf(contents=signed.contents, spec=core.OctetString)
        return b"".join(map(bytes, pieces))
    return bytes(signed)
