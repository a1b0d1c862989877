"""Tell a file's format: by its content first, and by its suffix where content cannot say."""

import base64
import csv
import io
import re
import zipfile

from sourcemark.ingest.readers import Unreadable
from sourcemark.ingest.readers.refusals import encrypted

_SIGNATURES = {
    "pdf": rb"(\xef\xbb\xbf)?\s*%PDF-",
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "bmp": rb"BM....\0\0\0\0",
    "rtf": rb"(\xef\xbb\xbf)?\s*\{\\rtf",
    "zip": rb"PK(\x03\x04|\x05\x06|\x07\x08)",
    "ole": rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "avif": rb"\0...ftyp(avi[fs]|mif1(....){1,6}?avif)",
    "heic": rb"\0...ftyp(hei[cxms]|hev[cx]|m[is]f1)",
    "tar": rb".{257}ustar(\x0000|  \0)",
    "7z": rb"7z\xbc\xaf",
    "rar": rb"Rar!\x1a",
    "gzip": rb"\x1f\x8b\x08",
    "bzip2": rb"BZh\d1AY",
    "xz": rb"\xfd7zXZ",
    "p7m": rb"\x30.{1,5}\x06.\x2a\x86\x48\x86\xf7\x0d\x01(\x07[\x02\x03\x06]|\x09\x10\x01\x17)",
    "tnef": rb"\x78\x9f\x3e\x22",
}
_SIGNATURE = re.compile(
    b"|".join(b"(?P<_%b>%b)" % (name.encode(), form) for name, form in _SIGNATURES.items()),
    re.DOTALL,
)
_BASE64 = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:-----BEGIN [A-Z0-9 ]+-----\s*)?(M[A-Za-z0-9+/]{31})")

# Formats that are known and not read, each with what to do about it.
_REFUSED = {
    "slides": "OpenDocument presentations and drawings are not read; save it as PPTX or PDF",
    "iwork": "Pages, Numbers and Keynote files are not read; export it as PDF",
    "rar": "RAR archives are not read; unpack it first",
    "unknown": "its format is unknown",
}

_BINARY_SUFFIXES = {
    *("pdf", "png", "jpg", "jpeg", "tif", "tiff", "zip", "msg", "rtf"),
    *("doc", "docx", "docm", "odt", "xls", "xlsx", "xlsm", "ods"),
    *("ppt", "pptx", "xlsb", "heic", "avif", "7z", "tar", "tgz", "p7m"),
}
_TEXT_SUFFIXES = {
    **dict.fromkeys(("csv", "tsv", "tab", "psv"), "csv"),
    **dict.fromkeys(("json", "jsonl", "ndjson"), "json"),
    **dict.fromkeys(("html", "htm", "xhtml"), "html"),
    **dict.fromkeys(("md", "markdown"), "markdown"),
    "xml": "xml",
    "eml": "eml",
    "txt": "text",
}

_PROLOGUE = rb"(?:<\?xml[^>]*>\s*)?(?>(?:<!--.*?-->\s*)*)"
_HTML = re.compile(_PROLOGUE + rb"<(!doctype\s+html|html|head|body)[\s>]", re.I | re.S)
_HTML_FRAGMENT = re.compile(_PROLOGUE + rb"<(table|div|p|h[1-6]|meta|style)[\s>]", re.I | re.S)
_HEADERS = re.compile(rb"(?:From .*\n)?(?>(?:(?:[!-9;-~]+:|>From ).*\n(?>(?:[ \t].*\n)*))+)")
_HEADING = rb"[^\d\s,;][^,;\r\n]{0,40}"
_HEADINGS = re.compile(rb"%b([,;])%b(?:\1%b)+\1?[\r\n]" % (_HEADING, _HEADING, _HEADING))
_TABLE_LINES = 20
# What the head of an XML file shows of the standard that it follows.
_STANDARDS = {
    "einvoice": rb"[<:](AccountingSupplierParty|CrossIndustry(Invoice|Document)|FatturaElettronica)"
    rb"|ubl:schema:xsd:(Invoice|CreditNote)-2",
    "camt": rb"[<:]BkToCstmr",
}
_OFX = re.compile(rb"OFXHEADER|" + _PROLOGUE + rb"(<\?OFX|<OFX>)", re.I | re.S)
_MT940 = re.compile(
    rb"(^|\{4:|@@|\r)[ \x01]*:20:.{,300}?[\r\n@]:25P?:|\A(:\d\d[A-Z]?:.*?^)?:61:\d{6}", re.M | re.S
)
_TRANSPORT = re.compile(
    rb"^(mime-version|received|message-id|return-path):|\AFrom \S+ +\w{3} \w{3} +\d+ \d\d:",
    re.I | re.M,
)
_ADDRESSED = re.compile(rb"^(from|to|subject|date|content-type):", re.I | re.M)


def identify(data: bytes, suffix: str) -> str:
    """The format's name. `suffix` is in lower case, without its dot."""
    if match := _SIGNATURE.match(data):
        found = str(match.lastgroup)[1:]
        if found == "zip":
            found = _inside_zip(data, suffix)
        elif found == "ole":
            found = _inside_ole(data)
        if found in _REFUSED:
            raise Unreadable(_REFUSED[found])
        return found
    text = _BASE64.match(data)
    if text and re.match(_SIGNATURES["p7m"], base64.b64decode(text[1]), re.DOTALL):
        return "p7m"
    if b"%PDF-" in data[:1024] and (suffix == "pdf" or b"%%EOF" in data[-32:]):
        return "pdf"
    # Markup is ASCII, so without NULs and a byte-order mark every usual encoding looks alike.
    head = data[:16384].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if _OFX.match(head):
        return "ofx"
    found = _kind_of_text(data, head, suffix)
    if found == "xml":
        return next((name for name, sign in _STANDARDS.items() if re.search(sign, head)), found)
    return "mt940" if found in ("text", "csv") and _MT940.search(head, 0, 1024) else found


def _inside_zip(data: bytes, suffix: str) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = {name.lower().replace("\\", "/") for name in archive.namelist()}
            declared = b""
            if "mimetype" in names and not archive.infolist()[0].flag_bits & 1:
                with archive.open("mimetype") as member:
                    declared = member.read(100)
    except zipfile.BadZipFile:
        kind = suffix.upper() if suffix in _BINARY_SUFFIXES else "ZIP"
        raise Unreadable(f"it is a corrupt or incomplete {kind} file") from None
    if b"opendocument" in declared:
        return "odt" if b".text" in declared else "ods" if b".spread" in declared else "slides"
    if suffix in ("odt", "ods") and "content.xml" in names:
        return suffix
    if "xl/workbook.bin" in names:
        return "xlsb"
    if "xl/workbook.xml" in names:
        return "xlsx"
    if names & {"word/document.xml", "word/document2.xml"}:
        return "docx"
    if "ppt/presentation.xml" in names:
        return "pptx"
    if "index/document.iwa" in names:
        return "iwork"
    if "[content_types].xml" in names:
        return suffix if suffix in ("docx", "xlsx") else "unknown"
    return "zip"


def _inside_ole(data: bytes) -> str:
    import olefile

    with olefile.OleFileIO(io.BytesIO(data)) as storage:
        if storage.exists("EncryptedPackage"):
            raise encrypted()
        for stream, found in (
            ("__properties_version1.0", "msg"),
            ("Workbook", "xls"),
            ("Book", "xls"),
            ("WordDocument", "doc"),
            ("PowerPoint Document", "ppt"),
        ):
            if storage.exists(stream):
                return found
    return "unknown"


def _kind_of_text(data: bytes, head: bytes, suffix: str) -> str:
    named = _TEXT_SUFFIXES.get(suffix)
    if headers := _HEADERS.match(b"\n".join([*head.splitlines(), b""])):
        addressed = _ADDRESSED.search(headers[0])
        if addressed and (suffix in ("eml", "mbox", "mbx") or _TRANSPORT.search(headers[0])):
            return "mbox" if head.startswith(b"From ") and suffix != "eml" else "eml"
    if _HTML.match(head):
        return "html"
    if head.startswith(b"<?xml") and named != "html":
        return "xml"
    if named not in ("xml", "markdown") and _HTML_FRAGMENT.match(head):
        return "html"
    if named != "json" and head.startswith((b"{", b"[")) and _is_json(data):
        return "json"
    if named == "eml":
        raise Unreadable("it is not a mail: it has no headers")
    if named in (None, "text") and _is_table(head):
        return "csv"
    if named:
        return named
    if re.match(rb"<([\w:.-]+)[\s>]", head) and data.rstrip(b"\0 \t\r\n").endswith(b">"):
        return "xml"
    if suffix in _BINARY_SUFFIXES:
        # Exports are often text under a grander name. A scrap of text is a failed download.
        if len(head.strip().splitlines()) < 2 or re.search(rb"[\x01-\x08\x0e-\x19]", head):
            raise Unreadable(f"it is corrupt: its content is not {suffix.upper()}")
        if suffix.startswith(("xls", "ods")):
            return "csv"
    return "text"


def _is_table(head: bytes) -> bool:
    """Whether text opens with three or more headings, and every line has as many cells."""
    if not (headings := _HEADINGS.match(head)):
        return False
    lines = [line for line in head.splitlines()[:_TABLE_LINES] if line.strip()]
    rows = csv.reader((line.decode("latin-1") for line in lines), delimiter=headings[1].decode())
    return len(lines) > 1 and len(set(map(len, rows))) == 1


def _is_json(data: bytes) -> bool:
    from sourcemark.ingest.readers.text import json

    return json.is_json(data)
