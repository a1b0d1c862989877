"""Word documents as they read with every tracked change accepted."""

from sourcemark.domain.documents import CELL
from sourcemark.ingest.readers import COMMENTS, HIDDEN, STRUCK, ReaderOutput
from sourcemark.ingest.readers.lines import raised, table_row
from sourcemark.ingest.readers.markup import Element, attributes, name
from sourcemark.ingest.readers.office.docx_styles import WordStyles, is_on, value_of
from sourcemark.ingest.readers.office.ooxml import Package, Relationship
from sourcemark.ingest.readers.office.output import TRACKED

_CHARACTERS = {"tab": CELL, "ptab": CELL, "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "sectPr", "tblPr", "trPr", "tcPr", "rt"}
# Check boxes in Wingdings, and the signs in Symbol that bear on a number.
_SYMBOLS = {
    "Wingdings": {0xA8: "☐", 0x6F: "☐", 0x71: "☐", 0xFE: "☒", 0xFD: "☒", 0x78: "☒", 0xFC: "✓"},
    "Wingdings 2": {0xA3: "☐", 0x52: "☒", 0x53: "☒", 0x54: "☒", 0x50: "✓"},
    "Symbol": {0x2D: "-", 0xA0: "€", 0xB0: "°", 0xB1: "±", 0xB4: "×", 0xA3: "≤", 0xB3: "≥"},
}
_WIDEST_TABLE = 63


def read(data: bytes) -> ReaderOutput:
    return _Document(Package(data)).reading()


class _Document:
    def __init__(self, package: Package) -> None:
        self._package, self._output = package, package.output
        self._main = package.main_part("word/document.xml")
        self._styles = WordStyles(self._root("styles"), self._root("numbering"))
        self._links: dict[str, Relationship] = {}  # those of the part being read
        self._notes: dict[tuple[str, str], int] = {}  # the notes referred to, with their marks
        self._floating: list[str] = []  # text boxes, which follow the paragraph that holds them
        self._plain_paper = False  # nothing can lie behind white text

    def _root(self, kind: str) -> Element | None:
        return next(map(self._package.xml, self._package.linked(self._main, kind)), None)

    def reading(self) -> ReaderOutput:
        root = self._package.xml(self._main)
        self._links = self._package.links(self._main)
        headers = map(self._package.xml, self._package.linked(self._main, "header"))
        self._plain_paper = not any(map(_has_backdrop, [root, *headers]))
        body = self._inside(root)
        blocks = [*self._margins(root, "header"), body, *self._note_texts()]
        self._output.add_page("\n\n".join([*blocks, *self._margins(root, "footer")]))
        if next(root.iter("{*}del", "{*}ins", "{*}moveFrom"), None) is not None:
            self._output.remark(TRACKED)
        return self._package.finished()

    def _margins(self, root: Element, kind: str) -> list[str]:
        """The headers or footers that are shown, each once."""
        links, settings = self._package.links(self._main), self._root("settings")
        in_use = {
            "first": any(map(is_on, root.iter("{*}titlePg"))),
            "even": settings is not None and is_on(settings.find("{*}evenAndOddHeaders")),
        }
        texts = []
        for reference in map(attributes, root.iter(f"{{*}}{kind}Reference")):
            if in_use.get(reference.get("type", ""), True) and reference["id"] in links:
                part = links[reference["id"]].part
                self._links = self._package.links(part)
                texts.append(self._inside(self._package.xml(part)))
        return list(dict.fromkeys(texts))

    def _note_texts(self) -> list[str]:
        texts = []
        for kind in ("footnote", "endnote"):
            for part in self._package.linked(self._main, f"{kind}s"):
                self._links = self._package.links(part)
                for note in self._package.xml(part):
                    mark = self._notes.get((kind, attributes(note).get("id", "")))
                    if mark is not None:
                        texts.append(f"[{mark}] {self._inside(note).strip()}")
        return texts

    def _inside(self, element: Element) -> str:
        return "".join(map(self._text, element))

    def _text(self, element: Element) -> str:
        match tag := name(element):
            case "t":
                return element.text or ""
            case "r":
                return self._run(element)
            case "p":
                return self._paragraph(element)
            case "tr":
                return self._row(element)
            case "AlternateContent":  # the same thing drawn twice, for old and new programs
                return self._inside(element[0]) if len(element) else ""
            case "sdt" if is_on(element.find("{*}sdtPr/{*}showingPlcHdr")):
                # "Click here to enter a date" is a prompt, not an answer.
                return "\n" * (element.find(".//{*}p") is not None)
            case "txbxContent":
                self._floating.append(self._inside(element))
            case "commentReference":
                self._output.remark(COMMENTS)
            case "footnoteReference" | "endnoteReference":
                key = tag.removesuffix("Reference"), attributes(element).get("id", "")
                return f"[{self._notes.setdefault(key, len(self._notes) + 1)}]"
            case "f" if element.find("{*}den") is not None:  # an equation's fraction
                return " " + "/".join(map(self._term, element.iterchildren("{*}num", "{*}den")))
            case "sup":  # an equation's exponent
                return raised(self._inside(element))
            case "textpath":  # a watermark
                return element.get("string", "")
            case "ffData":
                return _form_field(element)
            case "sym":
                given = attributes(element)
                code = int(given.get("char", "0"), 16) & 0xFF
                return _SYMBOLS.get(given.get("font", ""), {}).get(code, "\ufffd")
            case "blip" | "imagedata" | "OLEObject" | "altChunk" | "chart" | "relIds":
                self._floating += (f"{s}\n" for s in self._package.follow(element, self._links))
            case _ if tag in _CHARACTERS:
                return _CHARACTERS[tag]
            case _ if tag not in _UNSEEN:
                return self._inside(element)
        return ""

    def _term(self, element: Element) -> str:
        text = self._inside(element).strip()
        return text if text.isalnum() else f"({text})"

    def _run(self, run: Element) -> str:
        if self._styles.has(run, "vanish") or (self._plain_paper and self._styles.is_white(run)):
            if run.find("{*}t") is not None:
                self._output.remark(HIDDEN)
            return ""
        text = self._inside(run)
        if text.strip() and (self._styles.has(run, "strike") or self._styles.has(run, "dstrike")):
            self._output.remark(STRUCK)
            return ""
        is_raised = value_of(run, "{*}rPr/{*}vertAlign") == "superscript" or (
            len(text) <= 2 and text.isdigit() and _is_lifted(run)
        )
        return raised(text) if is_raised else text

    def _paragraph(self, paragraph: Element) -> str:
        outer, self._floating = self._floating, []
        text = self._inside(paragraph)
        boxes, self._floating = self._floating, outer
        if not text and paragraph.find("{*}pPr/{*}rPr/{*}del") is not None:
            return "".join(boxes)
        return self._styles.list_label(paragraph) + text + "\n" + "".join(boxes)

    def _row(self, row: Element) -> str:
        if row.find("{*}trPr/{*}del") is not None:
            return ""
        cells = [""] * _count(row, "{*}trPr/{*}gridBefore", 0)
        for cell in _cells(row):
            cells.append(self._inside(cell).strip("\n"))
            cells += [""] * (_count(cell, "{*}tcPr/{*}gridSpan", 1) - 1)
        return table_row(cells, holds_table=row.find(".//{*}tbl") is not None) + "\n"


def _is_lifted(run: Element) -> bool:
    """Whether a run is set above the figure before it by a distance, as cents or a mark may be."""
    before = next(run.itersiblings("{*}r", preceding=True), None)
    if before is None or not (before.findtext("{*}t") or "")[-1:].isdigit():
        return False
    own, other = (value_of(each, "{*}rPr/{*}position") or "0" for each in (run, before))
    return own.isdigit() and int(own) > 3 and own != other


def _has_backdrop(root: Element) -> bool:
    return next(root.iter("{*}background", "{*}anchor", "{*}pict"), None) is not None


def _cells(parent: Element) -> list[Element]:
    """A row's cells, some of which may be wrapped in content controls."""
    found: list[Element] = []
    for child in parent:
        found += [child] if name(child) == "tc" else _cells(child)
    return found


def _count(element: Element, path: str, default: int) -> int:
    return min(int(value_of(element, path) or default), _WIDEST_TABLE)


def _form_field(field: Element) -> str:
    """The state of an old-style check box or drop-down list, which no run spells out."""
    if (box := field.find("{*}checkBox")) is not None:
        state = box.find("{*}checked")
        return "☒" if is_on(box.find("{*}default") if state is None else state) else "☐"
    entries = field.findall("{*}ddList/{*}listEntry")
    chosen = int(value_of(field, "{*}ddList/{*}result") or 0)
    return attributes(entries[chosen]).get("val", "") if chosen < len(entries) else ""
