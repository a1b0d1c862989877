"""As much of a page's styles as decides whether text is seen, and on which line."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sourcemark.ingest.readers.markup import Element

_DECLARATION = re.compile(
    r"(?<![\w-])(display|visibility|opacity|font-size|color|white-space|overflow|(?:max-)?height"
    r"|position|left|top|text-indent|flex-direction|(?:margin|padding)(?:-left|-right)?)"
    r"\s*:\s*([^;!]*)(!\s*important)?"
)
_COMPOUND = re.compile(r"(?:[a-zA-Z][\w-]*|\*)?(?:[.#][\w-]+)*")
_ZERO = re.compile(r"0*\.?0+[a-z%]*")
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
    def sets_side_by_side(self) -> bool:
        stacked = self.given.get("flex-direction", "").startswith("column")
        return self.given.get("display") in ("flex", "table-row") and not stacked

    @property
    def is_spaced(self) -> bool:
        return self.given.get("display") == "inline-block" or any(
            name.startswith(("margin", "padding")) and re.search("[1-9]", value)
            for name, value in self.given.items()
        )


class _Rule(NamedTuple):
    rank: tuple[int, ...]  # specificity, then order
    steps: list[tuple[bool, set[str]]]  # (must be a direct child, tag and marks), outermost first
    declarations: list[tuple[str, str, str]]


class Styles:
    """A page's own style sheets. Selectors of tags, classes, ids and descent are understood."""

    def __init__(self, root: Element) -> None:
        self._rules: defaultdict[str, list[_Rule]] = defaultdict(list)
        self._last: tuple[Element, Style] | None = None
        sheets = [s.text or "" for s in root.iter("style") if s.get("media", "").lower() != "print"]
        for order, (selectors, body) in enumerate(_rule_sets("\n".join(sheets))):
            if declarations := _DECLARATION.findall(body.lower()):
                for steps in filter(None, map(_steps, selectors.split(","))):
                    marks = [mark for _, step in steps for mark in step]
                    counts = [sum(mark[0] == sign for mark in marks) for sign in "#."]
                    rule = _Rule((*counts, len(marks), order), steps, declarations)
                    self._rules[min(steps[-1][1], default="*")].append(rule)

    def of(self, element: Element) -> Style:
        if self._last is not None and self._last[0] is element:
            return self._last[1]
        declarations = [("display", "none", "")] if element.get("hidden") is not None else []
        if self._rules:
            rules = [rule for mark in (*_marks(element), "*") for rule in self._rules.get(mark, ())]
            for rule in sorted(rules, key=lambda rule: rule.rank):
                if _matches(element, rule.steps) and element.get("hidden") is None:
                    declarations += rule.declarations
        if inline := element.get("style"):
            declarations += _DECLARATION.findall(inline.lower())
        declarations.sort(key=lambda declaration: bool(declaration[2]))
        style = Style({name: value.strip() for name, value, _ in declarations})
        self._last = element, style
        return style


def _rule_sets(sheet: str) -> Iterator[tuple[str, str]]:
    """The selectors and body of each rule that holds on a desktop's screen."""
    sheet = re.sub(r"(?s)/\*.*?(\*/|$)|<!--|-->", "", sheet)
    opened: list[str] = []
    start = 0
    for brace in re.finditer(r"[{}]", sheet):
        before, start = sheet[start : brace.start()], brace.end()
        if brace[0] == "{":
            opened.append(before.rpartition(";")[2].strip())
        elif opened:
            selectors = opened.pop()
            if len(opened) < 4 and all(map(_holds_on_desktop, opened)):
                yield selectors, before


def _holds_on_desktop(condition: str) -> bool:
    query = r"@media\s+(only\s+)?(screen|all)?\s*(and\s*)?(\(\s*min-width[^)]*\))?"
    return bool(re.fullmatch(query, condition, re.IGNORECASE))


def _steps(selector: str) -> list[tuple[bool, set[str]]]:
    steps, direct = [], False
    for word in selector.replace(">", " > ").split():
        if word != ">":
            if not _COMPOUND.fullmatch(word):
                return []
            marks = re.findall(r"[.#]?[\w-]+", word)
            steps.append((direct, {mark if mark[0] in ".#" else mark.lower() for mark in marks}))
        direct = word == ">"
    return steps


def _marks(element: Element) -> set[str]:
    classes = (f".{name}" for name in element.get("class", "").split())
    return {element.tag, f"#{element.get('id', '')}", *classes}


def _matches(element: Element, steps: list[tuple[bool, set[str]]]) -> bool:
    if not steps[-1][1] <= _marks(element):
        return False
    ancestors = element.iterancestors()
    for (direct, _), (_, wanted) in zip(steps[:0:-1], steps[-2::-1], strict=True):
        for ancestor in ancestors:
            if wanted <= _marks(ancestor):
                break
            if direct:
                return False
        else:
            return False
    return True
