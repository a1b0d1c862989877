"""Parse XML, on its own or inside an Office file, without fetching or expanding anything."""

from collections.abc import Iterator
from functools import partial
from typing import IO, TypeAlias

from lxml import etree

from sourcemark.ingest.readers.dates import iso_date

Element: TypeAlias = etree._Element


def parse(data: bytes, *, encoding: str | None = None, own_entities: bool = False) -> Element:
    """The root element. `own_entities` expands those that the file spells out itself."""
    new_parser = partial(
        etree.XMLParser,
        resolve_entities="internal" if own_entities else False,  # type: ignore[arg-type]
        encoding=encoding,
        no_network=True,
        load_dtd=False,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    parser = new_parser()
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        # Italy's exchange passes invoices with a space or a quotation mark in a namespace's name.
        if {fault.type_name for fault in parser.error_log} != {"WAR_NS_URI"}:
            raise
        return etree.fromstring(data, new_parser(recover=True))


def name(element: Element) -> str:
    """An element's name without its namespace; empty for an entity."""
    tag: object = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def attributes(element: Element | None) -> dict[str, str]:
    """An element's attributes by their names without namespaces."""
    if element is None:
        return {}
    return {str(key).rpartition("}")[2]: str(value) for key, value in element.items()}


def text_of(element: Element) -> str:
    return "".join(map(str, element.itertext()))


def stream(source: IO[bytes], *tags: str) -> Iterator[Element]:
    """Each element with one of these tags, forgotten once the next is asked for."""
    events = etree.iterparse(
        source, tag=tags, resolve_entities=False, no_network=True, remove_comments=True
    )
    for _, element in events:
        yield element
        element.clear()
        while element.getprevious() is not None:
            del element.getparent()[0]


def properties(root: Element) -> dict[str, str]:
    """An office document's own account of itself, in either family's words."""
    given = {name(element): element.text or "" for element in root.iter()}
    return {
        "title": given.get("title", ""),
        "author": given.get("initial-creator") or given.get("creator", ""),
        "created": iso_date(given.get("created") or given.get("creation-date", "")),
        "modified": iso_date(given.get("modified") or given.get("date", "")),
        "language": given.get("language", ""),
    }
