"""As much of a page's styles as decides whether text is seen, and on which line."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from typing import Any

import cssselect2
import tinycss2

from sourcemark.ingest.readers.markup import Element, text_of

_PROPERTY = re.compile(
    r"display|visibility|opacity|font-size|color|background.*|white-space|overflow|(max-)?height"
    r"|position|clip|float|left|top|text-indent|text-decoration(-line)?|flex-direction"
    r"|grid-template-columns|(margin|padding)(-left|-right)?|vertical-align"
)
_ON_A_DESKTOP = re.compile(r"(only\s+)?(screen|all)?\s*(and\s*)?(\(\s*min-width[^)]*\))?")
# Selectors that look through all of an element's siblings, and the most for which they are tried.
_AMONG_SIBLINGS, _MOST_SIBLINGS = re.compile(r"~(?!=)|-of-type|:has\("), 300
_WHITE = re.compile(r"white|#fff|#ffffff|rgb\(255,? ?255,? ?255\)")
_ZERO = re.compile(r"0*\.?0+[a-z%]*")
_PINHOLE = re.compile(r"rect\(([01](px)?[ ,]*){4}\)")
_SMALL = re.compile(r"(x+-)?small(er)?|[1-8]\d(\.\d+)?%|0?\.[1-8]\d*em")
# A box that a style adds to an element, and that crosses it halfway down.
_LINE_ACROSS = [
    re.compile(pattern)
    for pattern in (
        r"position:absolute",
        r"(?<![-\w])(top|bottom):(calc\()?([45]\d%|0?\.[4-6]\d*em)",
        r"width:1[0-2]\d%|(?<![-\w])left:[-0].*;right:[-0]|(?<![-\w])right:[-0].*;left:[-0]",
        r"border|background",
    )
]
_STRUCK = [("text-decoration-line", "line-through", False)]
_FAR_OFF = re.compile(r"-\d{4,}.*|-999\D.*")


@dataclass(frozen=True, slots=True)
class Style:
    """The properties set on one element."""

    given: dict[str, str]

    def _is_zero(self, name: str) -> bool:
        return name in self.given and bool(_ZERO.fullmatch(self.given[name]))

    @property
    def is_removed(self) -> bool:
        """Hidden, with everything inside it."""
        if not self.given:
            return False
        get = self.given.get
        flat = self._is_zero("height") or self._is_zero("max-height")
        shifts = ("left", "top", "text-indent") if "position" in self.given else ("text-indent",)
        return (
            get("display") == "none"
            or get("visibility") in ("hidden", "collapse")
            or self._is_zero("opacity")
            or bool(_PINHOLE.fullmatch(get("clip", "")))
            or (flat and get("overflow") == "hidden")
            or any(_FAR_OFF.fullmatch(get(name, "")) for name in shifts)
        )

    def shows_text(self, *, inherited: bool) -> bool:
        """Whether its own text is seen. An element inside it may say otherwise for itself."""
        if self.given.get("color") == "transparent":
            return False
        if "font-size" in self.given:
            return not self._is_zero("font-size")
        return inherited

    def is_block(self, *, by_default: bool) -> bool:
        display = self.given.get("display")
        return by_default if display is None else not display.startswith(("inline", "contents"))

    @property
    def keeps_lines(self) -> bool:
        return self.given.get("white-space", "").startswith("pre")

    @property
    def is_struck(self) -> bool:
        lines = self.given.get("text-decoration-line") or self.given.get("text-decoration", "")
        return "line-through" in lines

    @property
    def is_raised(self) -> bool:
        get = self.given.get
        return bool(re.match(r"super|(text-)?top|0?\.?[1-9]", get("vertical-align", ""))) or (
            get("position") == "relative" and get("top", "").startswith("-")
        )

    @property
    def is_small(self) -> bool:
        return bool(_SMALL.fullmatch(self.given.get("font-size", "")))

    @property
    def holds_boxes(self) -> bool:
        """Whether each element inside it is a box of its own, whatever its tag."""
        return self.given.get("display", "").endswith(("flex", "grid", "table-row"))

    def boxes_across(self, count: int) -> int:
        """How many of the `count` boxes that it holds stand side by side."""
        if not self.given.get("display", "").endswith("grid"):
            return 1 if self.given.get("flex-direction", "").startswith("column") else count
        tracks = self.given.get("grid-template-columns", "")
        if repeated := re.fullmatch(r"repeat\(\s*([1-9]\d?)\s*,.*", tracks):
            return int(repeated[1])
        return len(re.sub(r"\(.*?\)|\[.*?\]", "", tracks).split()) or 1

    @property
    def is_spaced(self) -> bool:
        get = self.given.get
        return (
            get("display", "").startswith("inline-")
            or get("float", "none") != "none"
            or get("position") in ("absolute", "fixed")
            or any(
                name.startswith(("margin", "padding")) and re.search("[1-9]", value)
                for name, value in self.given.items()
            )
        )


_Declaration = tuple[str, str, bool]  # a property, its value, and whether it is important
_UNSTYLED = Style({})


class CssStyles:
    """What a page's own style sheets and attributes set on each element."""

    def __init__(self, root: Element) -> None:
        # With styles kept elsewhere, any element that has a class may be a box or have a colour.
        self.incomplete = bool(root.xpath("//link[@rel='stylesheet'] | //script[@src]"))
        from_sheets = _from_sheets(root)
        parsed = cache(_declarations)  # exported pages repeat a few styles on every cell
        self._styles: dict[Element, Style] = {}
        for element in root.iter("*"):
            declarations = from_sheets.get(element, [])
            if element.get("bgcolor") or element.get("background"):
                declarations.insert(0, ("background", element.get("bgcolor", "url"), False))
            if element.get("hidden") is not None:
                declarations.append(("display", "none", False))
            if inline := element.get("style"):
                declarations += parsed(inline)
            if declarations:
                declarations.sort(key=lambda declaration: declaration[2])
                self._styles[element] = Style({name: value for name, value, _ in declarations})

    def of(self, element: Element) -> Style:
        return self._styles.get(element, _UNSTYLED)

    def is_white_on_white(self, element: Element) -> bool:
        """Whether an element of plain text is white, with nothing that may lie behind it."""
        if len(element) or self.incomplete:
            return False
        return bool(_WHITE.fullmatch(self.of(element).given.get("color", ""))) and not any(
            name == "position" or (name.startswith("background") and not _WHITE.fullmatch(value))
            for each in (element, *element.iterancestors())
            for name, value in self.of(each).given.items()
        )


def _from_sheets(root: Element) -> dict[Element, list[_Declaration]]:
    """Each element's declarations, from the weakest to the strongest."""
    matcher = cssselect2.Matcher()
    classes = {name for element in root.iter("*") for name in element.get("class", "").split()}
    crowded = any(len(element) > _MOST_SIBLINGS for element in root.iter("*"))
    for sheet in root.iter("style"):
        if sheet.get("media", "").lower() != "print":
            for rule in _on_a_desktop(tinycss2.parse_stylesheet(sheet.text or "")):
                selectors = list(_selectors(rule.prelude, classes, crowded))
                declarations = _declarations(rule.content) if selectors else []
                for selector in selectors:
                    if declarations and not selector.pseudo_element:
                        matcher.add_selector(selector, declarations)
                    elif selector.pseudo_element and _draws_a_line(rule.content):
                        matcher.add_selector(selector, _STRUCK)
    if not matcher.order:
        return {}
    return {
        node.etree_element: [
            each
            for *_, added, declarations in matches
            # A heading between two rules is styled in the same way as a crossed-out price.
            if not added
            or re.fullmatch(r"\D{0,8}\d[\d\s.,]*\D{0,5}", text_of(node.etree_element).strip())
            for each in declarations
        ]
        for node in cssselect2.ElementWrapper.from_html_root(root).iter_subtree()
        if (matches := matcher.match(node))
    }


def _selectors(prelude: list[Any], classes: set[str], crowded: bool) -> Iterator[Any]:
    """A rule's selectors, less those that cannot match or would take too long to."""
    for is_comma, group in groupby(prelude, lambda token: token == ","):
        tokens = list(group)
        named = {b.value for a, b in pairwise(tokens) if a == "." and b.type == "ident"}
        if is_comma or not named <= classes:
            continue
        if not (crowded and _AMONG_SIBLINGS.search(tinycss2.serialize(tokens))):
            with suppress(cssselect2.SelectorError):  # a browser skips it too
                yield from cssselect2.compile_selector_list(tokens)


def _draws_a_line(block: list[Any]) -> bool:
    written = re.sub(r"\s", "", tinycss2.serialize(block).lower())
    return all(pattern.search(written) for pattern in _LINE_ACROSS)


def _on_a_desktop(rules: list[Any]) -> Iterator[Any]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.content:
            condition = tinycss2.serialize(rule.prelude).strip().lower()
            kind = rule.lower_at_keyword
            if kind == "layer" or (kind == "media" and _ON_A_DESKTOP.fullmatch(condition)):
                yield from _on_a_desktop(tinycss2.parse_rule_list(rule.content))


def _declarations(block: Any) -> list[_Declaration]:
    return [
        (each.lower_name, tinycss2.serialize(each.value).strip().lower(), each.important)
        for each in tinycss2.parse_blocks_contents(block)
        if each.type == "declaration" and _PROPERTY.fullmatch(each.lower_name)
    ]
