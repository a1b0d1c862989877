"""OFX and QFX. Version 1 is SGML, in which an element that holds a value need not be closed."""

import html
import re

from lxml import etree

from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.bank.statements import read_tree
from sourcemark.ingest.readers.encoding import decode

_DEEPEST = 64  # the standard needs about ten levels
_NAME = r"[A-Za-z][A-Za-z0-9._]*"
_TAG = re.compile(rf"<(/?)({_NAME}) ?/?>(?:\s*<!\[CDATA\[([^\]]*(?:\](?!\]>)[^\]]*)*)\]\]>)?")
_ENTITY = re.compile(r"&#?\w+;")
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(data: bytes) -> ReaderOutput:
    pieces = _TAG.split(_CONTROL.sub(" ", decode(data)))[1:]
    tags = list(
        zip(pieces[::4], map(str.upper, pieces[1::4]), pieces[2::4], pieces[3::4], strict=True)
    )
    closed = {tag for closes, tag, _, _ in tags if closes}
    if "OFX" not in closed:
        raise Unreadable("the OFX file is cut short; download it again")
    path = [etree.Element("file")]
    for closes, tag, quoted, text in tags:
        if (closes or tag == "STMTTRN") and any(each.tag == tag for each in path):
            while path.pop().tag != tag:
                pass
        if not closes:
            element = etree.SubElement(path[-1], tag)
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text.partition("<!--")[0])
            element.text = (quoted or text).strip()
            if not element.text and (tag in closed or tag == "STMTTRN"):
                path.append(element)
        if len(path) > _DEEPEST:
            raise Unreadable("its content is nested too deeply")
    return read_tree("OFX", next(path[0].iter("OFX")))
