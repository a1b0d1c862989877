"""XML, one `path.to.element: value` a line."""

import base64
import binascii
import re
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from sourcemark.domain.documents import Page
from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.encoding import decode
from sourcemark.ingest.readers.lines import check_characters, one_line
from sourcemark.ingest.readers.markup import Element, attributes, name, parse
from sourcemark.ingest.readers.sheets import xml_workbook

_SCHEMA_HINTS = ("schemaLocation", "noNamespaceSchemaLocation")


def read(data: bytes) -> ReaderOutput:
    declared = re.match(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""", data[:200])
    root = _root(decode(data, declared[1].decode() if declared else "").lstrip().encode())
    if root.tag == xml_workbook.ROOT:
        return xml_workbook.read_root(root)
    files: list[tuple[str, bytes | Unreadable]] = []
    lines, characters = [], 0
    for line in _lines(root, name(root), files):
        check_characters(characters := characters + len(line))
        lines.append(line)
    unexpanded = next(root.iter(etree.Entity), None) is not None
    return ReaderOutput(
        (Page(1, "\n".join(lines)),),
        warnings=("it refers to external entities, which are never fetched",) * unexpanded,
        partial=unexpanded,
        files=files,
    )


def _root(data: bytes) -> Element:
    try:
        root = parse(data, encoding="utf-8")
    except etree.XMLSyntaxError as error:
        fault = error.error_log.last_error.type_name  # type: ignore[attr-defined]
        kind = fault.removeprefix("ERR_").replace("_", " ").lower()
        raise Unreadable(f"it is not valid XML: {kind} at line {error.lineno}") from None
    if next(root.iter(etree.Entity), None) is not None:
        try:
            return parse(data, encoding="utf-8", own_entities=True)
        except etree.XMLSyntaxError:
            pass  # some are external
    return root


def _lines(
    element: Element, path: str, files: list[tuple[str, bytes | Unreadable]]
) -> Iterator[str]:
    given = attributes(element)
    children = [child for child in element if name(child)]
    own = [element.text, *(child.tail for child in element)]
    if any(piece and not piece.isspace() for piece in own):
        if "filename" in given and "mimeCode" in given:  # how e-invoices carry attachments
            files.append((given["filename"], _unpacked(element.text or "")))
        else:
            yield f"{path}: {one_line(_prose(element))}"
    elif not (children or given) and element.getparent() is not None:
        yield f"{path}:"
    for key, value in given.items():
        if key not in _SCHEMA_HINTS and value.strip():
            yield f"{path}.@{key}: {one_line(value)}"
    totals = Counter(map(name, children))
    seen: Counter[str] = Counter()
    for child in children:
        step = name(child)
        index = f"[{seen[step]}]" if totals[step] > 1 else ""
        seen[step] += 1
        yield from _lines(child, f"{path}.{step}{index}", files)


def _prose(element: Element) -> str:
    """An element's text with that of the elements set in it, so that a sentence stays whole."""
    pieces = [element.text or ""]
    for child in element:
        pieces += [_prose(child) if name(child) else "", child.tail or ""]
    return "\n".join(pieces)


def _unpacked(encoded: str) -> bytes | Unreadable:
    try:
        return base64.b64decode(encoded)
    except (binascii.Error, ValueError):
        return Unreadable("it is corrupt: not valid Base64")
