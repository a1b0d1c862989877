"""Word and PowerPoint 97-2003 files, from office-oxide's tree of their content."""

import base64
import io
import math
import re
import struct
from collections.abc import Iterator
from typing import Any

import office_oxide
from olefile import OleFileIO

from sourcemark.ingest.readers import COMMENTS, HIDDEN, STRUCK, ReaderOutput, Unreadable
from sourcemark.ingest.readers.dates import iso_date
from sourcemark.ingest.readers.lines import raised, table_row
from sourcemark.ingest.readers.office.output import HIDDEN_SLIDE, NOTES, OBJECT, OfficeOutput
from sourcemark.ingest.readers.refusals import encrypted

_Node = dict[str, Any]
_WHITE = [255, 255, 255]
_WIDEST_TABLE = 63
# [MS-DOC]'s switches for hidden and for struck-out text, turned on.
_UNSEEN_STYLE = re.compile(rb"(?:[\x3c\x37]\x08|\x53\x2a)[\x01\x81]")
# Those for the shading of paragraphs, characters and cells, which the tree leaves out.
_SHADING = re.compile(rb"(?s)(?:\x4d\xc6|\x71\xca|[\x12\x70]\xd6)(.)")


def read(data: bytes) -> ReaderOutput:
    output = OfficeOutput()
    with OleFileIO(io.BytesIO(data)) as file:
        is_word = file.exists("WordDocument")
        plain_paper = is_word and _check_word(file, output)
    try:
        tree = office_oxide.Document.from_bytes(data, "doc" if is_word else "ppt").to_ir()
    except office_oxide.OfficeOxideError as error:
        if re.search("encrypt|password", str(error), re.IGNORECASE):
            raise encrypted() from None
        raise
    given, sections = tree["metadata"], tree["sections"]
    for warning in given.get("warnings", ()):
        # The library's own words might quote the document.
        part = "a table inside a table" if "nested" in warning else "some of it"
        output.lacks(f"{part} could not be read as it is shown; save it as PDF")
    content = _Content(output, plain_paper=plain_paper)
    texts = [content.section(section, number) for number, section in enumerate(sections, 1)]
    for text in ["\n\n".join(texts)] if is_word else texts:
        output.add_page(text)
    metadata = {key: iso_date(given.get(key) or "") for key in ("created", "modified")}
    return output.finished(metadata | {"author": given.get("author") or ""})


def _check_word(file: "OleFileIO[str]", output: OfficeOutput) -> bool:
    """Report what the library passes over. True if nothing can lie behind white text."""
    stream = file.openstream("WordDocument").read()
    version, flags, start, size = struct.unpack_from("<2xH6xH150xII", stream)
    if version < 0xC0:
        raise Unreadable("files from before Word 97 are not read; save it as DOCX")
    if flags & 0x100:
        raise encrypted()
    styles = file.openstream("1Table" if flags & 0x200 else "0Table").read()[start : start + size]
    if _UNSEEN_STYLE.search(styles):
        output.lacks("a style hides or strikes out text, which was read; save it as DOCX")
    if any(path[0] == "ObjectPool" for path in file.listdir()):
        output.lacks(OBJECT)
    has_shapes = any(struct.unpack_from("<I4xI", stream, 478))  # in the body, or in a header
    return not (has_shapes or _is_shaded(stream) or _is_shaded(styles))


def _is_shaded(stream: bytes) -> bool:
    """Whether any shading has a pattern, or a ground that is neither automatic nor white."""
    return any(
        ground not in (0xFF000000, 0xFFFFFFFF, 0xFFFFFF) or pattern not in (0, 0xFFFF)
        for found in _SHADING.finditer(stream)
        if not len(shades := stream[found.end() : found.end() + found[1][0]]) % 10
        for ground, pattern in struct.iter_unpack("<4xIH", shades)
    )


class _Content:
    def __init__(self, output: OfficeOutput, *, plain_paper: bool) -> None:
        self._output, self._plain_paper, self._pictures = output, plain_paper, 0
        self._all_white = False  # as on a dark slide

    def section(self, section: _Node, number: int) -> str:
        if section.get("hidden"):
            self._output.remark(HIDDEN_SLIDE.format(number))
            return ""
        if section.get("speaker_notes"):
            self._output.remark(NOTES)
        self._all_white = all(colour == _WHITE for colour in _colours(section["elements"]))
        headers, footers = (
            dict.fromkeys(self._text(part) for key, part in section.items() if key.endswith(kind))
            for kind in ("header", "footer")
        )
        return "\n\n".join([*headers, self._text({"content": section["elements"]}), *footers])

    def _text(self, node: _Node) -> str:
        kind = node.get("type")
        match kind:
            case "text":
                return self._run(node)
            case "line_break":
                return "\n"
            case "table":
                return "".join(row + "\n" for row in self._rows(node["rows"]))
            case _ if "items" in node:  # a list
                parts = (part for item in node["items"] for part in (item, item.get("nested")))
                return "".join(map(self._text, filter(None, parts)))
            case "image" if node.get("data"):
                self._pictures += 1
                name = f"picture-{self._pictures}.{node.get('format')}"
                self._output.add_picture(name, base64.b64decode(node["data"]), math.inf)
            case "endnote" if node.get("marker") == "comment":
                self._output.remark(COMMENTS)
                return ""
        text = "".join(map(self._text, node.get("content", ())))
        return text + "\n" * (kind in ("paragraph", "heading"))

    def _rows(self, rows: list[_Node]) -> Iterator[str]:
        ends: dict[int, int] = {}  # by column, the first row below its merged cell
        for number, row in enumerate(rows):
            texts: list[str] = []
            for cell in row["cells"]:
                while ends.get(len(texts), 0) > number:
                    texts.append("")
                across = min(cell.get("col_span", 1), _WIDEST_TABLE)
                for text in (self._text(cell).strip("\n"), *[""] * (across - 1)):
                    ends[len(texts)] = number + cell.get("row_span", 1)
                    texts.append(text)
            yield table_row(texts)

    def _run(self, run: _Node) -> str:
        text: str = run["text"].replace("\v", "\n")
        is_white = run.get("color") == _WHITE and not (self._all_white or run.get("highlight"))
        if text.strip() and (run.get("strikethrough") or (is_white and self._plain_paper)):
            self._output.remark(STRUCK if run.get("strikethrough") else HIDDEN)
            return ""
        if is_white and any(map(str.isdigit, text)):  # a white heading on a band does no harm
            self._output.lacks("white figures, which may or may not show, were left out")
            return ""
        return raised(text) if run.get("vertical_align") == "superscript" else text


def _colours(part: object) -> Iterator[object]:
    """The colour of each run of text in a part of the tree."""
    if isinstance(part, dict) and part.get("type") == "text":
        yield part.get("color")
    elif isinstance(part, dict | list):
        for inner in part.values() if isinstance(part, dict) else part:
            yield from _colours(inner)
