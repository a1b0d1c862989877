"""A file written to a standard, set out for a person by the paths in `data/standards`."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any

from lxml import etree

from sourcemark.domain.documents import ADDED_UP, CELL, SUMMARY_PAGE, Page, decimal_point
from sourcemark.ingest.readers import ReaderOutput
from sourcemark.ingest.readers.lines import one_line
from sourcemark.ingest.readers.markup import Element, name
from sourcemark.ingest.workers import heartbeat

_DAY = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")
_DECIMAL = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)")


@dataclass(slots=True)
class SummaryPage:
    """An invoice or a statement, with each value in a form that has only one reading."""

    title: str
    facts: dict[str, list[str]]
    rows: list[dict[str, str]]

    def lines(self) -> Iterator[str]:
        yield self.title
        yield from (f"{label}: {value}" for label, each in self.facts.items() for value in each)
        if self.rows:
            headings = [key for key in self.rows[0] if any(row[key] for row in self.rows)]
            yield "\n" + CELL.join(headings)
            yield from (CELL.join(row[key] for key in headings) for row in self.rows)


def summarised(
    standard: str, summaries: Iterable[SummaryPage], source: ReaderOutput
) -> ReaderOutput:
    """The summaries as a first page, and then all that the file states, in its own words."""
    text = "\n\n".join("\n".join(summary.lines()) for summary in summaries)
    pages = [Page(1, text), *(replace(page, number=page.number + 1) for page in source.pages)]
    return replace(source, pages=pages, metadata={"standard": standard, SUMMARY_PAGE: "1"})


def figure(written: str, currency: str = "") -> str:
    """A number whose one mark is decimal, as no locale can misread it. Other text is left alone."""
    if _DECIMAL.fullmatch(written):
        number = Decimal(written.replace(",", "."))
        written = decimal_point(f"{number or abs(number):f}")
    return f"{written} {currency}".strip()


_xpath = cache(etree.XPath)


@dataclass(frozen=True, slots=True)
class Standard:
    """One standard's paths. They start from elements that are `without_namespaces`."""

    name: str
    paths: dict[str, Any]
    types: dict[str, str]

    def find(self, key: str, element: Element) -> Any:
        return _xpath(self.paths[key])(element) if key in self.paths else []

    def summary(self, element: Element, title: str = "") -> SummaryPage:
        tests = self.paths.get("titles", {}).items()
        title = next((each for each, test in tests if _xpath(test)(element)), title)
        currency = "".join(self._values("", self.paths["currency"], element, "")[1][:1])
        facts = dict(
            self._values(label.format(title), paths, element, currency)
            for label, paths in self.paths["facts"].items()
        )
        rows: list[dict[str, str]] = []
        for row in self.find("rows", element):
            columns = self.paths["columns"].items()
            cells = (self._values(label, paths, row, currency) for label, paths in columns)
            rows.append({label: "; ".join(values) for label, values in cells})
            if not len(rows) % 10_000:
                heartbeat()
        return SummaryPage(title, facts | {"Currency": [currency] if currency else []}, rows)

    def _values(
        self, label: str, paths: str | list[str], element: Element, currency: str
    ) -> tuple[str, list[str]]:
        """The label, and the different values at the first of its paths that has any."""
        for path in [paths] if isinstance(paths, str) else paths:
            found: Any = _xpath(path.removeprefix("+"))(element, currency=currency)
            nodes = found if isinstance(found, list) else [found]
            values = [value for node in nodes if (value := self._value(label, node, currency))]
            if path.startswith("+") and len(values) > 1:
                terms = [value.partition(" ")[0] for value in values]
                if not all(map(_DECIMAL.fullmatch, terms)):
                    break
                return label + ADDED_UP, [figure(f"{sum(map(Decimal, terms)):f}", currency)]
            if values:
                return label, list(dict.fromkeys(values))
        return label, []

    def _value(self, label: str, node: Any, currency: str) -> str:
        text = one_line(node if isinstance(node, str) else node.text or "")
        match self.types.get(label) if text else None:
            case "date" if day := _DAY.match(text):
                return "-".join(day.groups())
            case "number":
                return figure(text)
            case "money":
                text = "-" + text.lstrip("-+") if self.find("debit", node) else text
                return figure(text, one_line(node.get("currencyID") or node.get("Ccy") or currency))
        return text


@cache
def standards(family: str) -> dict[str, Standard]:
    source = files("sourcemark.data") / "standards" / f"{family}.toml"
    tables = tomllib.loads(source.read_text("utf-8"))
    types = {label: kind for kind, labels in tables.pop("types").items() for label in labels}
    return {key: Standard(key, paths, types) for key, paths in tables.items()}


def without_namespaces(root: Element) -> Element:
    """The same tree, changed in place, since each version of a standard has other namespaces."""
    for element in root.iter(etree.Element):
        element.tag = name(element)
    etree.cleanup_namespaces(root)
    return root
