"""What a Word document's styles add to its text (clause numbers) and take from it."""

import re
from collections.abc import Iterator

from sourcemark.ingest.readers.markup import Element, attributes

_ROMAN = {
    **{"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40},
    **{"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1},
}
_SWITCHES = ("vanish", "strike", "dstrike")
_LONGEST_ANCESTRY = 20


def value_of(element: Element | None, path: str) -> str | None:
    return None if element is None else attributes(element.find(path)).get("val")


def is_on(switch: Element | None) -> bool:
    return switch is not None and attributes(switch).get("val") not in ("0", "false", "off")


def _by(root: Element | None, tag: str, key: str) -> dict[str | None, Element]:
    found = () if root is None else root.iterfind(f"{{*}}{tag}")
    return {attributes(element).get(key, ""): element for element in found}


class WordStyles:
    def __init__(self, styles: Element | None, numbering: Element | None) -> None:
        self._styles = _by(styles, "style", "styleId")
        self._in_styles = {
            s for s in _SWITCHES if styles is not None and styles.find(f".//{{*}}{s}") is not None
        }
        self._lists = _by(numbering, "num", "numId")
        self._levels = {
            key: _by(definition, "lvl", "ilvl")
            for key, definition in _by(numbering, "abstractNum", "abstractNumId").items()
        }
        self._counters: dict[str | None, dict[int, int]] = {}
        self._begun: set[tuple[str | None, int]] = set()

    def _ancestry(self, style_id: str | None) -> Iterator[Element]:
        for _ in range(_LONGEST_ANCESTRY):
            if (style := self._styles.get(style_id)) is None:
                return
            yield style
            style_id = value_of(style, "{*}basedOn")

    def has(self, run: Element, effect: str) -> bool:
        """Whether one of `_SWITCHES` is on, for the run itself or by its styles."""
        sources = [run]
        if effect in self._in_styles:
            sources += self._ancestry(value_of(run, "{*}rPr/{*}rStyle"))
            paragraph = next(run.iterancestors("{*}p"), None)
            sources += self._ancestry(value_of(paragraph, "{*}pPr/{*}pStyle"))
        switches = (source.find(f"{{*}}rPr/{{*}}{effect}") for source in sources)
        return is_on(next((switch for switch in switches if switch is not None), None))

    def is_white(self, run: Element) -> bool:
        """Whether a run is white, with no shading of its own, its paragraph's or a table's."""
        if (value_of(run, "{*}rPr/{*}color") or "").upper() != "FFFFFF":
            return False
        paragraph = next(run.iterancestors("{*}p"), run)
        sources = [
            paragraph,
            *self._ancestry(value_of(run, "{*}rPr/{*}rStyle")),
            *self._ancestry(value_of(paragraph, "{*}pPr/{*}pStyle")),
        ]
        shades = (shade for source in sources for shade in source.iter("{*}shd", "{*}highlight"))
        cells = run.iterancestors("{*}tc")
        return next(shades, None) is None and not any(map(self._may_be_shaded, cells))

    def _may_be_shaded(self, cell: Element) -> bool:
        table = next(cell.iterancestors("{*}tbl"), cell)
        sources = [
            *cell.iterfind("{*}tcPr"),
            *table.iterfind("{*}tblPr"),
            *cell.iterfind("../{*}tblPrEx"),
            *self._ancestry(value_of(table, "{*}tblPr/{*}tblStyle")),
        ]
        return any(source.find(".//{*}shd") is not None for source in sources)

    def list_label(self, paragraph: Element) -> str:
        """The number or bullet before a paragraph. Call it once for each, in order."""
        if not self._lists:
            return ""
        sources = [paragraph, *self._ancestry(value_of(paragraph, "{*}pPr/{*}pStyle"))]

        def setting(key: str) -> str:
            given = (value_of(source, f"{{*}}pPr/{{*}}numPr/{{*}}{key}") for source in sources)
            return next(filter(None, given), "0")

        list_id, depth = setting("numId"), setting("ilvl")
        instance = self._lists.get(list_id)
        definition = value_of(instance, "{*}abstractNumId")
        levels = self._levels.get(definition, {})
        if (level := levels.get(depth)) is None:
            return ""
        if value_of(level, "{*}numFmt") == "bullet":
            return "• "
        counters = self._counters.setdefault(definition, {})
        self._advance(counters, int(depth), level, list_id)

        def number(place: re.Match[str]) -> str:
            above = levels.get(str(index := int(place[1]) - 1))
            count = counters.get(index, int(value_of(above, "{*}start") or 1))
            legal = is_on(level.find("{*}isLgl"))
            return _written(count, "decimal" if legal else value_of(above, "{*}numFmt") or "")

        label = re.sub(r"%(\d)", number, value_of(level, "{*}lvlText") or "")
        # A tab, as in Word, keeps the label from joining a number that follows it.
        return label and f"{label}\t"

    def _advance(self, counters: dict[int, int], depth: int, level: Element, list_id: str) -> None:
        start = int(value_of(level, "{*}start") or 1)
        counters[depth] = counters.get(depth, start - 1) + 1
        if (list_id, depth) not in self._begun:
            self._begun.add((list_id, depth))
            override = _by(self._lists[list_id], "lvlOverride", "ilvl").get(str(depth))
            counters[depth] = int(value_of(override, "{*}startOverride") or counters[depth])
        for deeper in [other for other in counters if other > depth]:
            del counters[deeper]


def _written(count: int, form: str) -> str:
    if not 0 < count < 4000 or not form.endswith(("Letter", "Roman")):
        return "" if form == "none" else str(count).zfill(2 * (form == "decimalZero"))
    text = ""
    if form.endswith("Letter"):
        text = chr(ord("a") + (count - 1) % 26) * ((count - 1) // 26 + 1)
    else:
        for numeral, worth in _ROMAN.items():
            times, count = divmod(count, worth)
            text += numeral * times
    return text.upper() if form.startswith("upper") else text
