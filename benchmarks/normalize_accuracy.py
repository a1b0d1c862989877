"""Score the normaliser and its peers on public labelled dates, money and quantities.

Run `python benchmarks/normalize_accuracy.py [CASES]`; docs/benchmarks.md explains the figures.
"""

import argparse
import json
import re
import tomllib
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import pint

from sourcemark import normalize

HERE = Path(__file__).resolve().parent
CASES = HERE.parents[1] / "shared" / "cases" / "values"
FILES = {"date": "dates", "money": "money", "quantity": "quantities"}
UNITS = pint.UnitRegistry()

Case = dict[str, Any]
# A reader gives a list of values in the labels' format, with None for one it calls ambiguous.
Reader = Callable[[Case], list[Any]]


def ours(case: Case) -> list[Any]:
    kind, text, locale = case["kind"], case["text"], case["locale"]
    if case["mode"] == "parse":
        return [getattr(normalize, f"parse_{kind}")(text, locale).to_json()]
    found = [m for m in normalize.find_mentions(text, locale) if m.kind == kind]
    return [m.value and m.value.to_json() for m in found]


@cache
def _dateparser(language: str | None, region: str | None) -> Any:
    from dateparser.date import DateDataParser

    settings = {"REQUIRE_PARTS": ["year"]}
    return DateDataParser(languages=language and [language], region=region, settings=settings)


def with_dateparser(case: Case) -> list[Any]:
    from dateparser.search import search_dates

    language, _, region = (case["locale"] or "").partition("_")
    parser = _dateparser(language or None, region if region == "GB" else None)
    texts = [case["text"]]
    if case["mode"] == "find":
        settings = {"REQUIRE_PARTS": ["year"]}
        found = search_dates(case["text"], languages=[language or "en"], settings=settings)
        texts = [text for text, _ in found or []]
    dates = [data for data in map(parser.get_date_data, texts) if data.date_obj]
    return [d.date_obj.isoformat()[: {"year": 4, "month": 7}.get(d.period, 10)] for d in dates]


def with_dateutil(case: Case) -> list[Any]:
    from dateutil import parser

    # Parsing under two defaults shows which parts the text gave.
    options = {"dayfirst": case["locale"] != "en_US", "fuzzy": case["mode"] == "find"}
    defaults = (datetime.fromisoformat("1904-01-01"), datetime.fromisoformat("1908-03-03"))
    one, other = (parser.parse(case["text"], default=default, **options) for default in defaults)
    if one.year != other.year:
        return []
    return [one.isoformat()[: 4 if one.month != other.month else 7 if one.day != other.day else 10]]


def with_price_parser(case: Case) -> list[Any]:
    from price_parser import Price

    price = Price.fromstring(case["text"])
    # It gives a sign and not a code, so only its amount is judged.
    return [] if price.amount is None else [{"amount": str(price.amount)}]


def with_pint(case: Case) -> list[Any]:
    quantity = UNITS.Quantity(case["text"])
    return [{"magnitude": str(quantity.magnitude), "unit": str(quantity.units)}]


READERS: dict[str, dict[str, Reader]] = {
    "date": {"sourcemark": ours, "dateparser": with_dateparser, "dateutil": with_dateutil},
    "money": {"sourcemark": ours, "price-parser": with_price_parser},
    "quantity": {"sourcemark": ours, "pint": with_pint},
}


def same(kind: str, given: Any, label: Any) -> bool:
    if kind == "date":
        return bool(given == label)
    if kind == "money":
        currency = label["currency"] in (None, given.get("currency", label["currency"]))
        return Decimal(given["amount"]) == Decimal(label["amount"]) and currency
    try:
        magnitude = UNITS.Quantity(float(given["magnitude"]), given["unit"]).m_as(label["unit"])
    except (pint.PintError, ValueError):
        return False
    return bool(abs(magnitude - float(label["magnitude"])) <= 1e-9 * abs(magnitude))


def is_labelled(kind: str, value: Any) -> bool:
    """In running text, the labels leave out bare years, durations and percentages."""
    if value is None or kind == "money":
        return True
    if kind == "date":
        return not re.fullmatch(r"\d{4}", value)
    ratio = value["unit"] in ("percent", "permille", "ppm", "dimensionless")
    return not ratio and str(UNITS.Unit(value["unit"]).dimensionality) != "[time]"


def judge(case: Case, reader: Reader) -> tuple[str, list[Any]]:
    """ "right" if every value matches, "wrong" if any given is not labelled, else "abstained"."""
    kind, labels = case["kind"], case["expect"]
    try:
        given = reader(case)
    except ValueError:
        given = []
    except Exception:
        if reader is ours:
            raise
        given = []  # a peer's crash counts as an abstention
    if case["mode"] == "parse":
        labels = [] if labels is None else [labels]
    else:
        given = [value for value in given if is_labelled(kind, value)]
    values = [value for value in given if value is not None]
    if any(not any(same(kind, value, label) for label in labels) for value in values):
        return "wrong", given
    matched = len(given) == len(values) == len(labels)
    matched = matched and all(same(kind, *pair) for pair in zip(values, labels, strict=True))
    return "right" if matched else "abstained", given


def cases_of(folder: Path, kind: str) -> Iterator[Case]:
    with (folder / f"{FILES[kind]}.jsonl").open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def is_held_out(case: Case) -> bool:
    """A third of the cases, by a hash of the id, are left out of --misses and scored apart."""
    return zlib.crc32(case["id"].encode()) % 3 == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="?", type=Path, default=CASES)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--misses", action="store_true", help="list those that are not held out")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    disputed = tomllib.loads((HERE / "normalize_disputed.toml").read_text(encoding="utf-8"))
    print("| Kind | Reader | Cases | Count | Right | Wrong | Abstained |\n" + "|---" * 7 + "|")
    for kind, readers in READERS.items():
        cases = list(cases_of(options.cases, kind))
        for name, reader in list(readers.items())[: 1 if options.no_peers else None]:
            verdicts = [(case, *judge(case, reader)) for case in cases]
            parts = {"all": verdicts}
            parts["undisputed"] = [v for v in verdicts if v[0]["id"] not in disputed]
            if reader is ours:
                parts["held out"] = [v for v in verdicts if is_held_out(v[0])]
            for part, rows in parts.items():
                counts = Counter(verdict for _, verdict, _ in rows)
                shares = (f"{counts[v] / len(rows):.1%}" for v in ("right", "wrong", "abstained"))
                print(f"| {kind} | {name} | {part} | {len(rows)} | {' | '.join(shares)} |")
            for case, verdict, given in verdicts if options.misses and reader is ours else ():
                if verdict != "right" and not is_held_out(case):
                    print(" ", verdict, case["id"], repr(case["text"]), given, "≠", case["expect"])


if __name__ == "__main__":
    main()
