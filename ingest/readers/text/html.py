"""HTML as a browser shows it: no scripts, nothing hidden, and a table's row on one line."""

import base64
import re
from contextlib import suppress

from lxml import etree

from sourcemark.domain.documents import CELL, Page
from sourcemark.ingest.readers import HIDDEN, STRUCK, ReaderOutput
from sourcemark.ingest.readers.dates import iso_date
from sourcemark.ingest.readers.encoding import decode
from sourcemark.ingest.readers.lines import one_line, raised, table_row, tidy
from sourcemark.ingest.readers.markup import Element, text_of
from sourcemark.ingest.readers.refusals import check_characters
from sourcemark.ingest.readers.text.css import CssStyles, Style

_NEVER_SHOWN = {
    *("script", "noscript", "style", "template", "title", "datalist", "noembed", "xml", "rp"),
}
_BOXES = {"button", "textarea", "text"}  # the last is a drawing's
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "legend", "li", "main", "nav", "ol", "p", "pre"),
    *("section", "summary", "table", "td", "th", "tr", "ul"),
}
_WIDEST_SPAN = 1000  # as in browsers
_INLINE_PICTURE = re.compile(r"data:image/(\w+);base64,(.*)", re.DOTALL)
_SPACE = re.compile(r"[ \t\n\r\f]+")
# Private marks in the text as it is gathered: a block's edge, a box's edge within a line, what
# may be one, and a space that must not close up.
_EDGE, _SEAM, _MAYBE_SEAM, _KEPT_SPACE = "\x1e", "\x1f", "\x1c", "\x1d"
_MARKS = _SEAM + _MAYBE_SEAM

# The names under which pages declare each fact, the most trusted first.
_DECLARED = {
    "author": ("author", "article:author", "dc.creator"),
    "url": ("og:url",),
    "published": (
        *("article:published_time", "datepublished", "citation_publication_date"),
        *("dcterms.issued", "dc.date.issued", "dc.date", "dcterms.date", "pubdate"),
        *("publishdate", "publish_date", "publication_date", "published", "date"),
    ),
    "modified": ("article:modified_time", "datemodified", "dcterms.modified", "last-modified"),
}


def read(data: bytes) -> ReaderOutput:
    declared = re.search(rb"""(?i)<meta[^>]{,200}charset=["']?([\w-]+)""", data[:4096])
    return read_markup(decode(data, declared[1].decode() if declared else ""))


def read_markup(markup: str, sheets: dict[str, str] | None = None) -> ReaderOutput:
    """`sheets` are the style sheets that were saved with the page, by address."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True
    )
    # Browsers show what follows the closing tags, where mail gateways put their additions.
    markup = re.sub(r"(?i)</(body|html)\s*>|[\x1c-\x1f]", "", markup)
    root = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    if root is None:
        return ReaderOutput()
    for link in root.iterfind(".//link[@href]") if sheets else ():
        address = link.get("href", "").removeprefix("cid:").lstrip("./")
        for saved, sheet in (sheets or {}).items():
            if address and saved.endswith(address):
                link.tag, link.text = "style", re.sub(r"[\0-\x08\x0b-\x1f]", " ", sheet)
    output = ReaderOutput(metadata=_metadata(root))
    gathered = _Rendering(CssStyles(root), output).element(root)
    output.pages = [Page(1, tidy(_finished(gathered).replace(_KEPT_SPACE, " ")))]
    if any(entry.level_name == "FATAL" for entry in parser.error_log):
        output.lacks("its markup could not be followed to the end")
    return output


def _finished(gathered: str) -> str:
    # Figures in neighbouring elements are set apart by styles, and must not run together.
    text = re.sub(rf"(?<=\d){_MAYBE_SEAM}{{2,}}(?=\d)", _SEAM, gathered).replace(_MAYBE_SEAM, "")
    text = re.sub(rf"(?<=\d) *{_SEAM}[ {_SEAM}]*(?=\d)", " | ", text).replace(_SEAM, " ")
    text = re.sub(r" {2,}", " ", text)
    text = re.sub(rf" ?\n? ?{_EDGE}[ {_EDGE}]*", "\n", text)
    return text.replace("\n ", "\n").strip(" \n")


def _side_by_side(pieces: list[str], style: Style) -> str:
    """The boxes of a flex row or a grid as cells, after any text that stands before them."""
    boxes = list(map(_finished, pieces if pieces[0].strip() else pieces[1:]))
    across = style.boxes_across(len(boxes)) or 1
    rows = (boxes[start : start + across] for start in range(0, len(boxes), across))
    return "\n".join(
        CELL.join(box if "\n" not in box else one_line(box) for box in row)
        if _is_table_row(row)
        else "\n".join(filter(None, row))
        for row in rows
    )


def _is_table_row(boxes: list[str]) -> bool:
    """Boxes of several lines are parts of the page, unless they are short and beside a figure."""
    lines = max(box.count("\n") for box in boxes) + 1
    return lines == 1 or (lines <= 3 and bool(re.fullmatch(r"\D{0,4}\d[\d .,]*\D{0,4}", boxes[-1])))


class _Rendering:
    def __init__(self, styles: CssStyles, output: ReaderOutput) -> None:
        self._styles, self._output, self._cells = styles, output, 0

    def element(self, element: Element, *, keep_lines: bool = False, seen: bool = True) -> str:
        tag = element.tag
        if tag in _NEVER_SHOWN or self._is_removed(element):
            return ""
        style = self._styles.of(element)
        seen = style.shows_text(inherited=seen)
        if (control := self._control(element)) is not None:
            return f" {control} " if seen else ""
        if tag == "br":
            return "\n"
        if tag == "table":
            return _EDGE + self._table(element, seen) + _EDGE
        keep_lines = keep_lines or tag == "pre" or style.keeps_lines
        seen = seen and not self._styles.is_white_on_white(element)
        pieces = [self._text(element.text, keep_lines, seen)]
        for child in element:
            inner = self.element(child, keep_lines=keep_lines, seen=seen)
            if self._lengthens_a_number(child, inner, pieces):
                if not pieces[-1]:
                    pieces.pop()
                pieces[-1] = pieces[-1].rstrip(_MARKS) + raised(inner.strip(_MARKS))
            elif inner or not (child.tag in _NEVER_SHOWN or self._is_removed(child)):
                pieces.append(inner)
            if (tail := self._text(child.tail, keep_lines, seen)).strip() or not style.holds_boxes:
                pieces.append(tail)
        text = _side_by_side(pieces, style) if style.holds_boxes else "".join(pieces)
        if tag == "sup":
            return raised(text)
        if style.is_block(by_default=tag in _BLOCKS):
            return _EDGE + text + _EDGE
        # XBRL tags and emphasis fall inside numbers; only boxes stand between them.
        if tag in _BLOCKS or tag in _BOXES or (":" not in tag and style.is_spaced):
            return _SEAM + text + _SEAM
        if self._styles.incomplete and element.get("class"):
            return _MAYBE_SEAM + text + _MAYBE_SEAM
        return text

    def _lengthens_a_number(self, element: Element, text: str, before: list[str]) -> bool:
        """Whether a style sets these digits above the figure before them, as a price's cents."""
        digits = text.strip(_MARKS)
        if not (len(digits) <= 2 and digits.isdigit()):
            return False
        style = self._styles.of(element)
        is_small = len(digits) == 2 and (element.tag == "small" or style.is_small)
        return (is_small or style.is_raised) and "".join(before[-2:]).rstrip(_MARKS)[-1:].isdigit()

    def _is_removed(self, element: Element) -> bool:
        if element.tag in ("html", "body"):  # hidden only until a script has run
            return False
        style = self._styles.of(element)
        struck = element.tag in ("del", "s", "strike") or style.is_struck
        closed = element.tag == "dialog" and element.get("open") is None
        if not (struck or closed or style.is_removed):
            return False
        if text_of(element).strip():
            self._output.remark(STRUCK if struck else HIDDEN)
        return True

    def _text(self, text: str | None, keep_lines: bool, seen: bool) -> str:
        if not text:
            return ""
        if not seen:
            if text.strip():
                self._output.remark(HIDDEN)
            return " "
        text = text.replace("\xad", "").replace("\u200b", "")
        return text.replace(" ", _KEPT_SPACE) if keep_lines else _SPACE.sub(" ", text)

    def _control(self, element: Element) -> str | None:
        """What a form control, a picture or a frame shows; None for any other element."""
        match element.tag:
            case "input":
                kind = element.get("type", "").lower()
                if kind in ("checkbox", "radio"):
                    return "☐" if element.get("checked") is None else "☒"
                return "" if kind in ("hidden", "password") else one_line(element.get("value", ""))
            case "select":
                options = list(element.iter("option"))
                chosen = [option for option in options if option.get("selected") is not None]
                return ", ".join(one_line(text_of(option)) for option in chosen or options[:1])
            case "img":
                if inline := _INLINE_PICTURE.match(element.get("src", "")):
                    name = f"picture-{len(self._output.pictures) + 1}.{inline[1]}"
                    with suppress(ValueError):
                        self._output.pictures.append((name, base64.b64decode(inline[2])))
                return ""
            case "iframe" | "frame" | "object" as tag:
                self._output.remark("it shows other pages in frames, which are never fetched")
                return "" if tag == "iframe" else None
        return None

    def _table(self, table: Element, seen: bool) -> str:
        lines: list[str] = []
        spanning: dict[int, int] = {}  # a column, and the last row that a cell above covers
        number = 0
        for part in self._parts(table):
            if part.tag == "tr":
                shown = self._styles.of(part).shows_text(inherited=seen)
                lines.append(self._row(part, number, spanning, shown))
                number += 1
            else:
                lines.append(_finished(self.element(part, seen=seen)))
            lines.append(self._text(part.tail, False, seen).strip())
        lines.insert(0, self._text(table.text, False, seen).strip())
        return "\n".join(line for line in lines if line.strip())

    def _parts(self, parent: Element) -> list[Element]:
        """A table's rows, and whatever else stands among them."""
        parts: list[Element] = []
        for child in parent:
            if not self._is_removed(child):
                grouping = child.tag not in ("tr", "table") and child.find("tr") is not None
                parts += self._parts(child) if grouping else [child]
        return parts

    def _row(self, row: Element, number: int, spanning: dict[int, int], seen: bool) -> str:
        cells: list[str] = []
        for cell in row:
            if cell.tag in _NEVER_SHOWN or self._is_removed(cell):
                continue
            while spanning.get(len(cells), -1) >= number:
                cells.append("")
            across, down = _span(cell, "colspan"), _span(cell, "rowspan")
            if down > 1:
                covered = range(len(cells), len(cells) + across)
                spanning.update(dict.fromkeys(covered, number + down - 1))
            text = _finished(self.element(cell, seen=seen))
            cells += [text, *[""] * (across - 1)]
        self._cells += len(cells)
        check_characters(self._cells)
        return table_row(cells, holds_table=row.find(".//table") is not None)


def _span(cell: Element, name: str) -> int:
    written = re.match(r"\s*(\d{1,6})", cell.get(name, ""))
    return min(max(int(written[1]), 1), _WIDEST_SPAN) if written else 1


def _metadata(root: Element) -> dict[str, str]:
    declared: dict[str, str] = {}
    for element in root.iter("meta", "time"):
        key = element.get("property") or element.get("name") or element.get("itemprop")
        value = element.get("content") or element.get("datetime")
        if value and (key := key or ("pubdate" if element.get("pubdate") is not None else None)):
            declared.setdefault(key.lower(), value)
    for script in root.iterfind(".//script[@type='application/ld+json']"):
        dates = re.findall(r'"(date(?:Published|Modified))"\s*:\s*"([^"]+)"', script.text or "")
        for key, value in dates:
            declared.setdefault(key.lower(), value)
    metadata = {
        "title": one_line(root.findtext(".//title") or ""),
        "language": root.get("lang", ""),
    }
    for fact, names in _DECLARED.items():
        values = [declared[name] for name in names if name in declared]
        if fact in ("published", "modified"):
            values = list(filter(None, map(iso_date, values)))
        metadata[fact] = values[0] if values else ""
    if (canonical := root.find(".//link[@rel='canonical']")) is not None:
        metadata["url"] = canonical.get("href") or metadata["url"]
    if not re.match(r"(?i)https?://", metadata["url"]):
        del metadata["url"]
    return metadata
