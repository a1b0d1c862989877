"""The figures in a sentence or a record, and how surely evidence holds a sentence's. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, NotRequired, TypedDict

from sourcemark.domain.findings import CONFIDENCES, Confidence
from sourcemark.domain.spec import Field
from sourcemark.domain.values import Date, Mention, Money, Value, canonical
from sourcemark.normalize.compare import compare
from sourcemark.normalize.context.conventions import Convention, Conventions, survey
from sourcemark.normalize.mentions import scan

_WORD = re.compile(r"\w+(?:(?:[-/]|(?<=\d)[.,:](?=\d))\w+)*")
_BRACKETS = str.maketrans("()", "||")  # in prose they mark an aside, not a debit
_DIGIT = re.compile(r"\d")
_AMOUNT = re.compile(r"(-?\d+(?:\.\d+)?)(?: (.+))?")
_SCALE = re.compile(r"\b(?:hundred|thousand|[mb]illion|trillion)s?\b", re.IGNORECASE)
_UNSETTLED = "that currency"  # of a sign such as `$`, when it is none of the evidence's currencies
_FIGURE = Field("figure", "number")

Ceiling = tuple[Confidence, str]  # the most that a claim on some evidence may be, and why
SURE: Ceiling = ("established", "")


class WrittenFigure(TypedDict):
    """A value as it is written, and its canonical form; several forms if it is ambiguous."""

    written: str
    values: list[str]
    ceiling: NotRequired[Ceiling]


def value_of(form: str) -> Date | Money:
    """A canonical form as a value. Any number or year is an amount, with its unit for currency."""
    found = _AMOUNT.fullmatch(form)
    return Money(Decimal(found[1]), found[2]) if found else Date(form)


def figure_of(text: str, mention: Mention) -> WrittenFigure:
    written = text[mention.start : mention.end]
    figure: WrittenFigure = {"written": written, "values": [*map(canonical, mention.readings)]}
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
    unsettled: Convention[Any] = Convention(None, "form", "it has no locale")
    if conventions.decimal.value is None or conventions.decimal.basis == "language":
        conventions = replace(conventions, decimal=Convention(".", "locale", ""))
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


def has_figure(text: str) -> bool:
    return bool(_DIGIT.search(text) or _SCALE.search(text))


def of_value(value: Value, written: str = "") -> WrittenFigure:
    """A proved value as evidence. Money with no currency may be given with any sign."""
    unsettled = isinstance(value, Money) and value.currency is None
    signed = [f"{canonical(value)} {_UNSETTLED}"] if unsettled else []
    return {"written": written, "values": [canonical(value), *signed]}


class KnownFigures:
    """The figures that a sentence may give: the one check for reports and investigations.

    With `any_reading`, an ambiguous figure such as 03/04/2026 holds if one of its readings does.
    """

    def __init__(self, *, any_reading: bool = False) -> None:
        self._any_reading = any_reading
        self._values: list[tuple[Date | Money, Ceiling, str]] = []  # each with its record's text
        self._written: set[str] = set()
        self._currencies: set[str] = set()

    def add(
        self, figures: Sequence[WrittenFigure], text: str = "", labels: Iterable[str] = ()
    ) -> None:
        """Take in one record: its figures, the text that they stand in, and its fields' names."""
        labelled = " ".join([text, *map(str.upper, labels)])
        for figure in figures:
            ceiling = figure.get("ceiling", SURE)
            self._values += [(value_of(form), ceiling, labelled) for form in figure["values"]]
            self._currencies.update(f[-3:] for f in figure["values"] if re.search(" [A-Z]{3}$", f))
        written = [figure["written"] for figure in figures]
        # Wherever a value of several words stands, its last word is no figure by itself.
        for phrase in sorted((w for w in set(written) if len(w.split()) > 1), key=len)[::-1]:
            text = text.replace(phrase, " | ")
        for words in identifiers(without(text, written)):
            written += ["".join(words), *words]
        self._written.update(map(_squeezed, [*written, *_SCALE.findall(text)]))

    def check(self, text: str) -> Iterator[tuple[str, Ceiling | None]]:
        """Each figure of the text as written, and how surely it is held. None if it is not."""
        done = 0
        for mention in in_prose(text, () if self._any_reading else self._currencies):
            yield from self._unread(text[done : mention.start])
            yield text[mention.start : mention.end], self.ceiling(text, mention)
            done = mention.end
        yield from self._unread(text[done:])

    def ceiling(self, text: str, mention: Mention) -> Ceiling | None:
        """The surest way in which a figure of the text is held: as written, or by its value."""
        if self._has(text[mention.start : mention.end]):
            return SURE
        readings = figure_of(text, mention)["values"]
        if isinstance(mention.value, Money) and mention.value.currency is None:
            readings = [f"{readings[0]} {_UNSETTLED}"]
            readings += [  # each of the known currencies that the sign can stand for
                canonical(each.value)
                for currency in (self._currencies if self._any_reading else ())
                for each in in_prose(text[mention.start : mention.end], [currency])
                if isinstance(each.value, Money) and each.value.currency
            ]
        matches = (
            max(ceiling, match, key=_weakness)
            for reading in map(value_of, readings)
            if self._any_reading or len(readings) == 1
            for value, ceiling, record in self._values
            if (match := _held(reading, value, record))
        )
        return min(matches, key=_weakness, default=None)

    def _unread(self, text: str) -> Iterator[tuple[str, Ceiling | None]]:
        """What the normaliser does not read, such as a reference or "five billion"."""
        for words in identifiers(text):
            held = self._has("".join(words)) or all(map(self._has, words))
            yield " ".join(words), SURE if held else None
        for word in _SCALE.findall(text):
            yield word, SURE if self._has(word) else ("to_verify", f'"{word}" was not checked')

    def _has(self, written: str) -> bool:
        return _squeezed(written) in self._written


def _weakness(ceiling: Ceiling) -> int:
    return CONFIDENCES.index(ceiling[0])


def _squeezed(text: str) -> str:
    return "".join(text.split()).casefold()


def _held(claimed: Date | Money, held: Date | Money, record: str) -> Ceiling | None:
    if isinstance(held, Date):  # a date may be given less precisely than the record has it
        is_its_year = canonical(claimed) == held.iso.removeprefix("FY")[:4]
        return SURE if is_its_year or compare(_FIGURE, held, claimed) != "different" else None
    if isinstance(claimed, Date):
        return None
    sizes = (Money(each.amount.copy_abs(), each.currency) for each in (claimed, held))
    if compare(_FIGURE, *sizes) == "different":
        return None
    stated, unit = canonical(held), claimed.currency
    if claimed.amount != held.amount:
        return "to_verify", f"the record has {stated}, with the other sign"
    if held.currency or not unit:
        return SURE
    if re.search(rf"(?<![A-Z]){re.escape(unit)}(?![A-Z])", record):
        return "inferred", f"the record names {unit}, but not beside {stated}"
    return "to_verify", f"the record does not say that {stated} is in {unit}"
