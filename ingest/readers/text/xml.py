"""XML, one `path.to.element: value` a line."""

import base64
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple
from xml.sax.saxutils import unescape

from lxml import etree

from sourcemark.domain.documents import Page
from sourcemark.ingest.readers import InnerFile, ReaderOutput, Unreadable
from sourcemark.ingest.readers.encoding import decode
from sourcemark.ingest.readers.lines import joined_lines, one_line
from sourcemark.ingest.readers.markup import Element, attributes, name, parse
from sourcemark.ingest.readers.sheets import xml_workbook

_SCHEMA_HINTS = ("schemaLocation", "noNamespaceSchemaLocation")
# With this many children, an element this near the root is taken for a list of records.
_MANY, _DEEPEST_LIST = 32, 8
_PARTING = "\x7f"
# A leaf's text, or an attribute's value, that `one_line` would leave as it is.
_PLAIN = r'([^\s"<][^"<\t\n\x85\u2028\u2029]*+)(?<!\s)'
_VALUE = re.compile(rf'(?<=>){_PLAIN}(?=</)|(?<=="){_PLAIN}(?=")')
# A shape of record gets its form on being seen this often, and so many forms are tried in turn.
_OFTEN, _MOST_FORMS = 8, 64

_Files = list[InnerFile]


class _Form(NamedTuple):
    """What the records of one shape have in common."""

    match: Callable[[str], re.Match[str] | None]
    lines: str  # with gaps for the path and the values
    groups: tuple[int, ...]  # of the match, in the order of the gaps


def read(data: bytes) -> ReaderOutput:
    return read_root(root_of(data))


def read_root(root: Element) -> ReaderOutput:
    if root.tag == xml_workbook.ROOT:
        return xml_workbook.read_root(root)
    output = ReaderOutput()
    output.pages = [Page(1, joined_lines(_lines(root, name(root), output.files)))]
    if _has_entities(root):
        output.lacks("it refers to external entities, which are never fetched")
    return output


def root_of(data: bytes) -> Element:
    declared = re.match(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""", data[:200])
    data = decode(data, declared[1].decode() if declared else "").lstrip().encode()
    try:
        root = parse(data, encoding="utf-8")
    except etree.XMLSyntaxError as error:
        fault = error.error_log.last_error.type_name  # type: ignore[attr-defined]
        kind = fault.removeprefix("ERR_").replace("_", " ").lower()
        raise Unreadable(f"it is not valid XML: {kind} at line {error.lineno}") from None
    if _has_entities(root):
        with suppress(etree.XMLSyntaxError):  # some are external
            return parse(data, encoding="utf-8", own_entities=True)
    return root


def _has_entities(root: Element) -> bool:
    declares = root.getroottree().docinfo.doctype  # type: ignore[attr-defined]
    return bool(declares) and next(root.iter(etree.Entity), None) is not None


def _lines(element: Element, path: str, files: _Files) -> Iterator[str]:
    given = attributes(element)
    nodes = list(element)
    tags = [node.tag for node in nodes]
    named = {tag: name(node) for tag, node in dict(zip(tags, nodes, strict=True)).items()}
    steps = [named[tag] for tag in tags]
    if _has_text(element, nodes):
        if "filename" in given and "mimeCode" in given:  # how e-invoices carry attachments
            files.append((given["filename"], unpacked(element.text or "")))
        else:
            yield f"{path}: {one_line(_prose(element))}"
    elif not (any(steps) or given) and element.getparent() is not None:
        yield f"{path}:"
    for key, value in given.items():
        if key not in _SCHEMA_HINTS and value.strip():
            yield f"{path}.@{key}: {one_line(value)}"
    if not nodes:
        return
    numbers = {step: count() for step, total in Counter(steps).items() if total > 1}
    paths = (
        f"{path}.{step}[{next(numbers[step])}]" if step in numbers else f"{path}.{step}"
        for step in steps
    )
    if len(nodes) >= _MANY and path.count(".") < _DEEPEST_LIST and all(steps):
        yield from _records(element, nodes, paths, files)
    else:
        for node, step, inner in zip(nodes, steps, paths, strict=True):
            yield from _lines(node, inner, files) if step else ()


def _has_text(element: Element, nodes: list[Element]) -> bool:
    return bool("".join([element.text or "", *[node.tail or "" for node in nodes]]).strip())


def _records(
    parent: Element, nodes: list[Element], paths: Iterator[str], files: _Files
) -> Iterator[str]:
    """What `_lines` gives for each child, but sooner: records of one shape fill in one form."""
    parent.text = _PARTING
    for node in nodes:
        node.tail = _PARTING
    written = etree.tostring(parent, encoding=str, with_tail=False)
    opening, *records, closing = written.split(_PARTING)
    if len(records) != len(nodes):  # the text has that character too
        records = ["&#"] * len(nodes)
    forms: list[_Form] = []
    seen: Counter[str] = Counter()
    for node, path, record in zip(nodes, paths, records, strict=True):
        for match, lines, groups in () if "&#" in record else forms:
            if found := match(record):
                values: Any = found.group(*groups)
                text = lines.replace(_PARTING, path) % values
                yield unescape(text, {"&quot;": '"'}) if "&" in record else text
                break
        else:
            yield from _lines(node, path, files)
            if len(forms) < _MOST_FORMS:
                seen[shape := _VALUE.sub(_PARTING, record)] += 1
                forms += _form(opening, shape, closing) if seen[shape] == _OFTEN else ()


def _form(opening: str, shape: str, closing: str) -> list[_Form]:
    """Read a record with a mark in place of each value, unless values could change its lines."""
    if re.search("[~&]|mimeCode", shape):
        return []
    first, *rest = shape.split(_PARTING)
    marked = first + "".join(f"~{group}~{after}" for group, after in enumerate(rest, 1))
    try:
        [record] = parse((opening + marked + closing).encode())
    except etree.XMLSyntaxError:
        return []
    pieces = "\n".join(_lines(record, _PARTING, [])).replace("%", "%%").split("~")
    if len(pieces) < 2 or any(len(each) and _has_text(each, list(each)) for each in record.iter()):
        return []
    pattern = re.compile(_PLAIN.join(map(re.escape, [first, *rest])))
    return [_Form(pattern.fullmatch, "%s".join(pieces[::2]), tuple(map(int, pieces[1::2])))]


def _prose(element: Element) -> str:
    """An element's text with that of the elements set in it, so that a sentence stays whole."""
    pieces = [element.text or ""]
    for child in element:
        pieces += [_prose(child) if name(child) else "", child.tail or ""]
    return "\n".join(pieces)


def unpacked(encoded: str) -> bytes | Unreadable:
    try:
        return base64.b64decode(encoded)
    except ValueError:
        return Unreadable("it is corrupt: not valid Base64")
