"""Word and PowerPoint 97-2003 files, from office-oxide's tree of their content."""

import base64
import io
import math
import re
import struct
from typing import Any

import office_oxide
from olefile import OleFileIO

from sourcemark.domain.documents import Page
from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.dates import iso_date
from sourcemark.ingest.readers.lines import COMMENTS, HIDDEN, STRUCK, raised, table_row, tidy
from sourcemark.ingest.readers.office.figures import HIDDEN_SLIDE, NOTES, EmbeddedFigures

_Node = dict[str, Any]
_WHITE = [255, 255, 255]
_WIDEST_TABLE = 63
# [MS-DOC]'s switches for hidden and for struck-out text, turned on.
_UNSEEN_STYLE = re.compile(rb"(?:[\x3c\x37]\x08|\x53\x2a)[\x01\x81]")


def read(data: bytes) -> ReaderOutput:
    figures = EmbeddedFigures()
    with OleFileIO(io.BytesIO(data)) as file:
        if is_word := file.exists("WordDocument"):
            _check_word(file, figures)
    try:
        tree = office_oxide.Document.from_bytes(data, "doc" if is_word else "ppt").to_ir()
    except office_oxide.OfficeOxideError as error:
        if re.search("encrypt|password", str(error), re.IGNORECASE):
            raise Unreadable(
                "it is encrypted; save a copy without the password", category="permission"
            ) from None
        raise
    given, sections = tree["metadata"], tree["sections"]
    for warning in given.get("warnings", ()):
        # The library's own words might quote the document.
        part = "a table inside a table" if "nested" in warning else "some of it"
        figures.lacks(f"{part} could not be read as it is shown; save it as PDF")
    # The tree does not say what colour a slide is, so its white text may well be seen.
    content = _Content(figures, plain_paper=is_word)
    texts = [content.section(section, number) for number, section in enumerate(sections, 1)]
    texts = ["\n\n".join(texts)] if is_word else texts
    metadata = {key: iso_date(given.get(key) or "") for key in ("created", "modified")}
    return figures.reading(
        [Page(number, tidy(text)) for number, text in enumerate(texts, 1)],
        metadata | {"author": given.get("author") or ""},
    )


def _check_word(file: "OleFileIO[str]", figures: EmbeddedFigures) -> None:
    """Look for what the library passes over: styles that hide text, and embedded objects."""
    head = file.openstream("WordDocument").read(170)
    version, flags, start, size = struct.unpack("<2xH6xH150xII", head)
    if version < 0xC0:
        raise Unreadable("files from before Word 97 are not read; save it as DOCX")
    if flags & 0x100:
        raise Unreadable("it is encrypted; save a copy without the password", category="permission")
    styles = file.openstream("1Table" if flags & 0x200 else "0Table").read()[start : start + size]
    if _UNSEEN_STYLE.search(styles):
        figures.lacks("a style hides or strikes out text, which was read; save it as DOCX")
    if any(path[0] == "ObjectPool" for path in file.listdir()):
        figures.lacks("an embedded object was not read")


class _Content:
    def __init__(self, figures: EmbeddedFigures, *, plain_paper: bool) -> None:
        self._figures, self._plain_paper, self._pictures = figures, plain_paper, 0

    def section(self, section: _Node, number: int) -> str:
        if section.get("hidden"):
            self._figures.remark(HIDDEN_SLIDE.format(number))
            return ""
        if section.get("speaker_notes"):
            self._figures.remark(NOTES)
        headers, footers = (
            dict.fromkeys(self._text(part) for key, part in section.items() if key.endswith(kind))
            for kind in ("header", "footer")
        )
        return "\n\n".join([*headers, self._text({"content": section["elements"]}), *footers])

    def _text(self, node: _Node, *, on_colour: bool = False) -> str:
        kind = node.get("type")
        on_colour |= kind == "text_box" or node.get("background_color", _WHITE) != _WHITE
        match kind:
            case "text":
                return self._run(node, on_colour)
            case "line_break":
                return "\n"
            case "table":  # the tree leaves out a cell's shading
                return "".join(self._row(row["cells"]) + "\n" for row in node["rows"])
            case "list":
                return "".join(
                    f"{number}. " * node.get("ordered", False)
                    + self._text(item)
                    + (self._text(item["nested"] | {"type": kind}) if item.get("nested") else "")
                    for number, item in enumerate(node["items"], node.get("start_number") or 1)
                )
            case "image" if node.get("data"):
                self._pictures += 1
                name = f"picture-{self._pictures}.{node.get('format')}"
                self._figures.add_picture(name, base64.b64decode(node["data"]), math.inf)
            case "endnote" if node.get("marker") == "comment":
                self._figures.remark(COMMENTS)
                return ""
        text = "".join(self._text(child, on_colour=on_colour) for child in node.get("content", ()))
        return text + "\n" * (kind in ("paragraph", "heading"))

    def _row(self, cells: list[_Node]) -> str:
        texts = []
        for cell in cells:
            texts.append(self._text(cell, on_colour=True).strip("\n"))
            texts += [""] * (min(cell.get("col_span", 1), _WIDEST_TABLE) - 1)
        return table_row(texts)

    def _run(self, run: _Node, on_colour: bool) -> str:
        text: str = run["text"].replace("\v", "\n")
        is_white = run.get("color") == _WHITE and not (on_colour or run.get("highlight"))
        if text.strip() and (run.get("strikethrough") or (is_white and self._plain_paper)):
            self._figures.remark(STRUCK if run.get("strikethrough") else HIDDEN)
            return ""
        return raised(text) if run.get("vertical_align") == "superscript" else text
