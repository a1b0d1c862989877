"""What OpenDocument's texts and spreadsheets share: the package, and the text in an element."""

import re

from sourcemark.domain.documents import CELL
from sourcemark.ingest.readers import COMMENTS, HIDDEN, STRUCK
from sourcemark.ingest.readers.lines import raised, table_row
from sourcemark.ingest.readers.markup import Element, attributes, name
from sourcemark.ingest.readers.office.ooxml import Package
from sourcemark.ingest.readers.office.output import OBJECT, centimetres
from sourcemark.ingest.readers.refusals import encrypted

_UNSEEN = {"tracked-changes", "desc", "script", "creator", "date", "binary-data", "date-string"}
_WIDEST_TABLE = 1024
_WHITE = "#ffffff"


class OpenDocument(Package):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        manifest = "META-INF/manifest.xml"
        if self.has(manifest) and self.xml(manifest).find(".//{*}encryption-data") is not None:
            raise encrypted()
        self.notes: list[str] = []  # footnotes, as they are met
        self._looks: dict[str, dict[str, str]] = {}
        self._controls: dict[str, str] = {}
        self._has_backdrop = False  # a shape, a picture or a coloured page may lie behind any text

    def learn_styles(self, root: Element) -> None:
        for style in root.iter("{*}style"):
            given = attributes(style)
            inherited = self._looks.get(given.get("parent-style-name", ""), {})
            own = attributes(style.find("{*}text-properties"))
            own |= attributes(style.find("{*}table-properties"))
            if any(map(_is_coloured, style)):
                own["ground"] = "coloured"
            self._has_backdrop |= (
                given.get("family") == "graphic" and name(root) != "document-styles"
            )
            self._looks[given.get("name", "")] = inherited | own
        self._has_backdrop |= any(
            map(_is_coloured, root.iter("{*}page-layout-properties", "{*}drawing-page-properties"))
        )

    def look(self, element: Element | None) -> dict[str, str]:
        return self._looks.get(attributes(element).get("style-name", "-"), {})

    def _is_white_on_white(self, element: Element) -> bool:
        within = [self.look(each) for each in element.iter()]
        around = [self.look(each) for each in element.iterancestors()]
        return (
            not self._has_backdrop
            and not any("ground" in look for look in (*within, *around))
            and all(look.get("color", _WHITE).lower() == _WHITE for look in within)
        )

    def inside(self, element: Element) -> str:
        paragraphs = element.iterancestors("{*}p", "{*}h")
        if name(element) not in ("p", "h") and next(paragraphs, None) is None:
            return "".join(map(self.text, element))
        pieces = [_collapsed(element.text)]
        for child in element:
            pieces += [self.text(child), _collapsed(child.tail)]
        return "".join(pieces)

    def text(self, element: Element) -> str:
        given, tag = attributes(element), name(element)
        look = self._looks.get(given.get("style-name", "-"), {})
        is_off = "none" in (look.get("display"), given.get("display")) and tag != "sequence"
        if is_off or (look.get("color", "").lower() == _WHITE and self._is_white_on_white(element)):
            self.output.remark(HIDDEN)
            return ""
        if look.get("text-line-through-style", "none") != "none":
            self.output.remark(STRUCK)
            return ""
        match tag:
            case "p" | "h":
                return self.inside(element) + "\n"
            case "span" if re.match("super|[1-9]", look.get("text-position", "")):
                return raised(self.inside(element))
            case "s":
                return " " * min(int(given.get("c", 1)), 100)
            case "tab":
                return CELL
            case "line-break":
                return "\n"
            case "table-row":
                return self._row(element)
            case "note":
                mark = f"[{element.findtext('{*}note-citation')}]"
                body = "".join(map(self.inside, element.iterfind("{*}note-body")))
                self.notes.append(f"{mark} {body.strip()}")
                return mark
            case "annotation":
                self.output.remark(COMMENTS)
            case "text-box" | "custom-shape":
                return "\n" + self.inside(element)
            case "frame":
                return self._frame(element)
            case "forms":
                self._learn_controls(element)
            case "control":
                return self._controls.get(given.get("control", ""), "")
            case _ if tag not in _UNSEEN and not tag.endswith("-source"):
                return self.inside(element)
        return ""

    def _row(self, row: Element) -> str:
        cells: list[str] = []
        for cell in row:
            text = self.inside(cell).strip("\n") if name(cell) == "table-cell" else ""
            repeats = int(attributes(cell).get("number-columns-repeated", 1))
            cells += [text] * min(repeats, max(1, _WIDEST_TABLE - len(cells)))
        return table_row(cells, holds_table=row.find(".//{*}table") is not None) + "\n"

    def _frame(self, frame: Element) -> str:
        if any(name(child).startswith("object") for child in frame):
            self.output.lacks(OBJECT)
        elif (image := frame.find("{*}image")) is not None:
            part, size = attributes(image).get("href", ""), attributes(frame)
            if self.has(part):
                area = centimetres(size.get("width", "")) * centimetres(size.get("height", ""))
                self.output.add_picture(part, self.content(part), area)
        return "".join(map(self.text, frame.iterchildren("{*}text-box", "{*}table")))

    def _learn_controls(self, forms: Element) -> None:
        for control in forms.iter():
            given = attributes(control)
            text = given.get("current-value", "")
            if name(control) in ("checkbox", "radio"):
                state = given.get("current-state"), given.get("current-selected")
                on = "checked" in state or "true" in state
                text = f"{'☒' if on else '☐'} {given.get('label', '')}"
            self._controls[given.get("id", "-")] = text


def _is_coloured(settings: Element) -> bool:
    given = attributes(settings)
    colour = given.get("background-color") or given.get("fill-color", _WHITE)
    has_picture = "href" in attributes(settings.find("{*}background-image"))
    return has_picture or colour.lower() not in (_WHITE, "transparent")


def _collapsed(text: str | None) -> str:
    return re.sub(r"[ \t\r\n]+", " ", text) if text else ""
