"""Whether each figure and date in a model's sentence is one that the findings it cites state."""

import re
from collections.abc import Hashable, Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any

from sourcemark.cases import values
from sourcemark.cases.claims.figures import in_prose, without
from sourcemark.domain.spec import Spec
from sourcemark.domain.values import Date, Money, Number, Quantity, Value
from sourcemark.extract.quotes import fold
from sourcemark.ledger.queries.cases import CaseDocument, Fact

_FISCAL_YEAR = re.compile(r"\bFY(?=\d{4}\b)")
# What is left of a figure that the normaliser does not read, such as a reference or "five billion".
_UNREAD = re.compile(
    r"\b(?=[\w/-]{0,64}\d)\w[\w/-]*|\b(?:hundred|thousand|[mb]illion|trillion)s?\b", re.IGNORECASE
)


def unsupported(
    text: str,
    spec: Spec,
    cited: Iterable[tuple[CaseDocument, Fact]],
    *,
    names: Iterable[str] = (),
    policy: str = "",
) -> list[str]:
    """The figures in the text that are no cited finding's, nor the policy's. `names` are ids."""
    known: set[Hashable] = set(_stated_in(policy))
    phrases = set(names)
    for source, fact in cited:
        known.update(_stated(spec, fact))
        phrases.update(_words(spec, fact))
        if source.published:
            known.update(_forms(Date(source.published)))
    # The digits of a name or a reference are no figure, so what is cited whole is set aside.
    rest = without(fold(text), filter(_UNREAD.search, phrases))
    return [
        written
        for written, readings in _figures(rest)
        if not (known.intersection(readings) or written in known)
    ]


def repeated(
    text: str, spec: Spec, cited: Iterable[tuple[CaseDocument, Fact]]
) -> list[tuple[CaseDocument, Fact]]:
    """Those of the findings whose value the text gives."""
    readings = {each for _, own in _figures(text) for each in own}
    folded = fold(text).casefold()
    return [
        (source, fact)
        for source, fact in cited
        if readings.intersection(_stated(spec, fact))
        or any(words.casefold() in folded for words in _words(spec, fact))
    ]


def _stated(spec: Spec, fact: Fact) -> list[Value]:
    kind = spec.leaves[fact.field].type if fact.field in spec.leaves else "table"
    typed = (_typed(kind, each) for each in (fact.value, *fact.candidates) if each)
    return [form for value in typed if value for form in _forms(value)]


def _words(spec: Spec, fact: Fact) -> list[str]:
    worded = fact.field in spec.leaves and spec.leaves[fact.field].type in ("text", "choice")
    return [fold(each) for each in (fact.value, *fact.candidates) if each and worded]


def _typed(kind: str, value: Any) -> Value | None:
    match kind:
        case "date":
            return Date(value)
        case "money":
            return Money(Decimal(value["amount"]), value["currency"])
        case "quantity":
            return Quantity(Decimal(value["magnitude"]), value["unit"])
        case "number":
            return Number(Decimal(value))
    return None


def _forms(value: Value) -> list[Value]:
    """Each way in which a sentence may give the value: as it is, or with less said of it."""
    match value:
        case Date(iso):
            return [
                value,
                *map(Date, values.wider(iso)),
                Number(Decimal(iso.removeprefix("FY")[:4])),
            ]
        case Money(amount, _):
            return [value, Money(amount, None), Number(amount)]
        case Quantity(magnitude, _):
            return [value, Number(magnitude)]
    return [value]


def _figures(text: str) -> Iterator[tuple[str, list[Value]]]:
    """Each figure as written, with all that it could mean."""
    # In a sentence, brackets are no minus sign.
    text, done = _FISCAL_YEAR.sub("FY ", text).replace("(", " | ").replace(")", " | "), 0
    for mention in in_prose(text):
        yield from ((unread, []) for unread in _UNREAD.findall(text[done : mention.start]))
        readings = [mention.value] if mention.value else list(mention.candidates)
        yield text[mention.start : mention.end], readings
        done = mention.end
    yield from ((unread, []) for unread in _UNREAD.findall(text[done:]))


@lru_cache(4)
def _stated_in(policy: str) -> frozenset[Hashable]:
    found = list(_figures(policy))
    forms = (form for _, readings in found for each in readings for form in _forms(each))
    return frozenset([*forms, *(written for written, _ in found)])
