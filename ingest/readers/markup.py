"""Parse XML, on its own or inside an Office file, without fetching or expanding anything."""

from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element


def parse(data: bytes, *, own_entities: bool = False) -> Element:
    """The root element. `own_entities` expands those that the file spells out itself."""
    parser = etree.XMLParser(
        resolve_entities="internal" if own_entities else False,  # type: ignore[arg-type]
        no_network=True,
        load_dtd=False,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    return etree.fromstring(data, parser)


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
