"""PowerPoint presentations: every slide a page, read from the top down."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sourcemark.domain.documents import CELL
from sourcemark.ingest.readers import COMMENTS, HIDDEN, STRUCK, ReaderOutput
from sourcemark.ingest.readers.lines import raised, table_row
from sourcemark.ingest.readers.markup import Element, attributes, name
from sourcemark.ingest.readers.office.ooxml import YES, Package
from sourcemark.ingest.readers.office.output import (
    CHARTS,
    HIDDEN_SLIDE,
    NOTES,
)

_NO = ("0", "false")
_SAME_LINE = 72_000  # two millimetres
_REMARKS = {"comments": COMMENTS, "notesSlide": NOTES, "chart": CHARTS}


class _Place(NamedTuple):
    top: float
    left: float
    bottom: float
    right: float

    def meets(self, other: "_Place") -> bool:
        across = self.left <= other.right and other.left <= self.right
        return across and self.top <= other.bottom and other.top <= self.bottom


def read(data: bytes) -> ReaderOutput:
    return _Presentation(Package(data)).reading()


class _Presentation:
    def __init__(self, package: Package) -> None:
        self._package, self._output = package, package.output
        self._template = cache(package.xml)
        self._main = package.main_part("ppt/presentation.xml")
        self._root = package.xml(self._main)
        size = attributes(self._root.find("{*}sldSz"))
        self._slide = _Place(0, 0, float(size.get("cy", "inf")), float(size.get("cx", "inf")))
        self._colours: dict[str, str] = {}  # those of the slide being read, by their names

    def reading(self) -> ReaderOutput:
        links = self._package.links(self._main)
        for slide in self._root.iterfind("{*}sldIdLst/{*}sldId"):
            [link] = (value for key, value in slide.items() if str(key).endswith("}id"))
            self._output.add_page(self._page(links[str(link)].part))
        return self._package.finished()

    def _page(self, part: str) -> str:
        roots, parts = [self._package.xml(part)], [part]
        if roots[0].get("show") in _NO:
            self._output.remark(HIDDEN_SLIDE.format(self._output.number))
            return ""
        for kind in ("slideLayout", "slideMaster", "theme"):
            parts += self._package.linked(parts[-1], kind)[:1]
        roots += map(self._template, parts[1:])
        shapes = []
        for root in roots[:3]:  # a template's own shapes show; its placeholders do not
            for shape in root.iter("{*}sp", "{*}pic", "{*}graphicFrame"):
                if (root is roots[0] or not _placeholder(shape)) and _is_drawn(shape):
                    shapes.append((_place(shape, roots[1:3]) or self._slide, shape))
            if root.get("showMasterSp") in _NO:
                break
        paper, links = self._paper(roots), self._package.links(part)
        backdrops = [place for place, shape in shapes if _is_filled(shape)]
        text, above = "", None
        for place, shape in sorted(shapes, key=lambda s: (round(s[0].top / _SAME_LINE), s[0].left)):
            if not place.meets(self._slide):
                self._output.remark("what lies beside a slide was left out")
                continue
            is_bare = not any(map(place.meets, backdrops))
            words = "\n".join(self._lines(shape, paper if is_bare else None))
            if shape.getroottree().getroot() is roots[0]:
                for element in shape.iter("{*}blip", "{*}oleObj", "{*}relIds"):
                    words += "".join(f"\n{line}" for line in self._package.follow(element, links))
            if words := words.strip("\n"):  # a label and its value, side by side, are one line
                line = None if "\n" in words else round(place.top / _SAME_LINE)
                text += (CELL if line is not None and line == above else "\n") + words
                above = line
        for link in links.values():
            if link.kind in _REMARKS:
                self._output.remark(_REMARKS[link.kind])
        return text

    def _paper(self, roots: list[Element]) -> str | None:
        """The slide's colour, if it is one plain colour. Learns the theme's colours too."""
        theme = {name(c): self._colour(c) or "" for c in roots[-1].iterfind(".//{*}clrScheme/*")}
        self._colours = theme.copy()
        for root in reversed(roots):
            for mapping in root.iter("{*}clrMap", "{*}overrideClrMapping"):
                self._colours |= {key: theme.get(to, "") for key, to in attributes(mapping).items()}
        for ground in (ground for root in roots for ground in root.iterfind("{*}cSld/{*}bg")):
            plain = (*ground.iterfind("{*}bgPr/{*}solidFill"), *ground.iterfind("*[@idx='1001']"))
            return self._colour(plain[0]) if plain else None
        return "FFFFFF"

    def _colour(self, fill: Element | None) -> str | None:
        if fill is None or len(fill) != 1 or len(fill[0]):  # tinted, or partly transparent
            return None
        value = fill[0].get("lastClr") or fill[0].get("val", "")
        return self._colours.get(value, value.upper()) or None

    def _lines(self, shape: Element, paper: str | None) -> Iterator[str]:
        for row in shape.iter("{*}tr"):
            cells = ("\n".join(self._lines(cell, None)).strip() for cell in row.iterfind("{*}tc"))
            yield table_row(list(cells))
        if shape.get("hMerge") not in YES and shape.get("vMerge") not in YES:
            for paragraph in shape.iterfind("{*}txBody/{*}p"):
                yield "".join(self._run(run, paper) for run in paragraph)

    def _run(self, run: Element, paper: str | None) -> str:
        text = "\n" if name(run) == "br" else run.findtext("{*}t") or ""
        look = attributes(run.find("{*}rPr"))
        is_struck = look.get("strike", "noStrike") != "noStrike"
        is_blank = paper and paper == self._colour(run.find("{*}rPr/{*}solidFill"))
        if text.strip() and (is_struck or is_blank):
            self._output.remark(STRUCK if is_struck else HIDDEN)
            return ""
        return raised(text) if float(look.get("baseline", "0").rstrip("%")) > 0 else text


def _placeholder(shape: Element) -> dict[str, str]:
    found = shape.find("*/{*}nvPr/{*}ph")
    return {} if found is None else {"idx": "0", "type": "body"} | attributes(found)


def _is_drawn(shape: Element) -> bool:
    """Not if it or its group is hidden, nor if it is the copy kept for older programs."""
    return not any(
        name(each) in ("Fallback", "oleObj")
        or attributes(each.find("*/{*}cNvPr")).get("hidden") in YES
        for each in (shape, *shape.iterancestors("{*}grpSp", "{*}Fallback", "{*}oleObj"))
    )


def _is_filled(shape: Element) -> bool:
    """Whether it may paint what lies behind text. A placeholder may inherit a fill."""
    if name(shape) != "sp" or any(name(s).endswith("Fill") for s in shape.iterfind("{*}spPr/*")):
        return shape.find("{*}spPr/{*}noFill") is None
    return bool(_placeholder(shape)) or shape.find("{*}style") is not None


def _place(shape: Element, templates: list[Element]) -> _Place | None:
    """Where it is on the slide. A placeholder may take its place from the layout or the master."""
    frame = shape.find("{*}xfrm" if name(shape) == "graphicFrame" else "{*}spPr/{*}xfrm")
    if frame is None or len(frame) < 2:
        key = "idx" if len(templates) > 1 else "type"
        for model in templates[0].iter("{*}sp") if templates and _placeholder(shape) else ():
            if _placeholder(model).get(key) == _placeholder(shape)[key]:
                return _place(model, templates[1:])
        return None
    x, y, width, height = _numbers(frame, "off", "ext")
    for group in shape.iterancestors("{*}grpSp"):
        for outer in group.iterfind("{*}grpSpPr/{*}xfrm[{*}chExt]"):
            left, top, wide, high = _numbers(outer, "off", "ext")
            x0, y0, own_wide, own_high = _numbers(outer, "chOff", "chExt")
            across, down = wide / (own_wide or 1), high / (own_high or 1)
            x, y = left + (x - x0) * across, top + (y - y0) * down
            width, height = width * across, height * down
    return _Place(y, x, y + height, x + width)


def _numbers(frame: Element, corner: str, size: str) -> list[float]:
    given = attributes(frame.find(f"{{*}}{corner}")) | attributes(frame.find(f"{{*}}{size}"))
    return [float(given.get(key, 0)) for key in ("x", "y", "cx", "cy")]
