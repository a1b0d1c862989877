"""The dates, amounts and identifiers in a text or a record, in a form that compares. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any, NotRequired, TypedDict

from sourcemark.domain.findings import Confidence
from sourcemark.domain.values import Mention
from sourcemark.normalize.context.conventions import Conventions, Settled, survey
from sourcemark.normalize.mentions import scan

_WORD = re.compile(r"\w+(?:(?:[-/]|(?<=\d)[.,:](?=\d))\w+)*")
_BRACKETS = str.maketrans("()", "||")  # in prose they mark an aside, not a debit
_DIGIT = re.compile(r"\d")
_AMOUNT = re.compile(r"(-?\d+(?:\.\d+)?)(?: (.+))?")

Ceiling = tuple[Confidence, str]  # the most that a claim on some evidence may be, and why


class WrittenFigure(TypedDict):
    """A value as it is written, and its canonical form; several forms if it is ambiguous."""

    written: str
    values: list[str]
    ceiling: NotRequired[Ceiling]


def canonical(value: Any) -> str:
    """A value in its JSON form as one string: `2026-03-01`, `1250.00 EUR`, `12.5 kilogram`."""
    if isinstance(value, Mapping):
        return " ".join(str(part) for part in value.values() if part is not None)
    return str(value).lower() if isinstance(value, bool) else str(value)


def amount_of(value: str) -> tuple[Decimal, str | None] | None:
    """A canonical value's number, and its currency or unit. None for a date with a month."""
    found = _AMOUNT.fullmatch(value)
    return (Decimal(found[1]), found[2]) if found else None


def figure_of(text: str, mention: Mention) -> WrittenFigure:
    values = [mention.value] if mention.value else mention.candidates
    written = text[mention.start : mention.end]
    figure: WrittenFigure = {"written": written, "values": [canonical(v.to_json()) for v in values]}
    if mention.value is None:
        figure["ceiling"] = ("to_verify", f"{written} is ambiguous")
    elif mention.doubt:
        figure["ceiling"] = ("to_verify", mention.doubt)
    elif mention.basis == "language":
        figure["ceiling"] = ("inferred", f"only the language says how to read {written}")
    return figure


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each value in a record's fields, however nested, with its dotted name."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from leaves(inner, f"{name}.{key}" if name else key)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, name)
    elif value is not None and value != "":
        yield name, value


def of_fields(fields: Mapping[str, Any], conventions: Conventions) -> list[WrittenFigure]:
    """Each field is read beside its name, which can tell an identifier or a Unix time."""
    figures: list[WrittenFigure] = []
    for name, value in leaves(fields):
        if isinstance(value, float):  # its point is a decimal point in every locale
            figures.append({"written": str(value), "values": [f"{Decimal(str(value)):f}"]})
        else:
            line = f"{name}: {canonical(value)}"
            mentions = scan(line, conventions)
            figures += [figure_of(line, each) for each in mentions if each.start > len(name)]
    return figures


def of_record(record: Mapping[str, Any], locale: str | None) -> list[WrittenFigure]:
    """A record from a document brings its figures, since the whole document settles them."""
    if "figures" in record:
        return list(record["figures"])
    text = "\n".join(canonical(value) for _, value in leaves(record["fields"]))
    return of_fields(record["fields"], survey([text], locale))


def in_prose(text: str, currencies: Iterable[str] = ()) -> list[Mention]:
    """The values in what a model wrote. It is asked for a decimal point, so that is assumed.

    A sign such as `$` is taken for one of the `currencies`, if it can be just one.
    """
    text = text.translate(_BRACKETS)
    conventions = survey([text], None)
    unsettled: Settled[Any] = Settled(None, "form", "it has no locale")
    if conventions.decimal.value is None or conventions.decimal.basis == "language":
        conventions = replace(conventions, decimal=Settled(".", "locale", ""))
    named = conventions.named.union(currencies)
    return scan(text, replace(conventions, order=unsettled, named=named))


def of_prose(text: str) -> list[WrittenFigure]:
    return [figure_of(text, mention) for mention in in_prose(text)]


def identifiers(text: str) -> list[list[str]]:
    """The words with a digit in them. Those parted by one space go together: `FR76 3000 6000`."""
    groups: list[list[str]] = []
    last = -2
    for word in _WORD.finditer(text):
        if _DIGIT.search(word[0]):
            if word.start() != last + 1 or text[last] not in " \xa0\u202f":
                groups.append([])
            groups[-1].append(word[0])
            last = word.end()
    return groups


def without(text: str, phrases: Iterable[str], mark: str = " | ") -> str:
    """The text less each whole occurrence of those phrases."""
    present = sorted({each for each in phrases if each and each in text}, key=len, reverse=True)
    if not present:
        return text
    either = "|".join(map(re.escape, present))
    return re.sub(rf"(?<!\w)(?<!\w[-/])(?<!\d[.,:])(?:{either})(?!\w|[-/.,:]\d)", mark, text)


def masked(text: str, keep: Iterable[str], mark: str) -> str:
    """The text with `mark` for each figure, but for those within the phrases to `keep`."""
    phrases = sorted({each for each in keep if each and each in text}, key=len, reverse=True)
    spared = "|".join([*map(re.escape, phrases), r"[Pp]ages? \d{1,4}(?:(?:-|–| to )\d{1,4})?"])
    pieces = re.split(rf"(?<!\w)(?<!\d[-/.,: ])({spared})(?!\w|[-/.,: ]\d)", text)
    return "".join(each if at % 2 else _mask(each, mark) for at, each in enumerate(pieces))


def _mask(text: str, mark: str) -> str:
    for mention in reversed(in_prose(text)):
        text = f"{text[: mention.start]}{mark}{text[mention.end :]}"
    return _WORD.sub(lambda word: mark if _DIGIT.search(word[0]) else word[0], text)
