"""Settle a document's language, day order, decimal mark and currency."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from sourcemark.domain.values import Basis
from sourcemark.normalize.context.evidence import (
    FigureEvidence,
    currencies_named,
    is_keyed,
    language_of,
    presented_in,
)
from sourcemark.normalize.context.scale_reach import Reach
from sourcemark.normalize.lexicon.currencies import Currency
from sourcemark.normalize.lexicon.folds import index_of
from sourcemark.normalize.lexicon.languages import LANGUAGES, table
from sourcemark.normalize.lexicon.locales import Customs, Order, check_locale, customs_of
from sourcemark.normalize.lexicon.vocabulary import lexicon_for

__all__ = ["Conventions", "check_locale", "survey"]

T = TypeVar("T")

_AGREEMENT = 0.8  # with this share of bare decimals for the locale, the rest are clause numbers


class Convention(NamedTuple, Generic[T]):
    """A convention and what settled it, or None and why nothing does."""

    value: T | None
    basis: Basis
    why: str


@dataclass(frozen=True, slots=True)
class Conventions:
    """How one document writes its values."""

    locale: str | None
    customs: Customs | None  # the locale's
    language: str | None
    order: Convention[Order]
    decimal: Convention[str]
    shows_decimal: bool  # its own numbers show a decimal mark, or both
    currency: str | None  # the one currency that the document names
    named: frozenset[str]  # every currency that it names
    groups: frozenset[str]  # the marks with which it is seen to group thousands
    keyed: bool  # a rendering of JSON or XML, one `path: value` a line
    reach: Reach  # its headings such as "in thousands", and what each governs

    def resolve(self, currency: Currency) -> tuple[str | None, Basis]:
        """The currency that a sign or name means here, if just one."""
        if len(currency.members) == 1:
            return currency.usual, "form"
        return _resolve(currency, self.named, self.customs)


def survey(pages: Sequence[str], locale: str | None) -> Conventions:
    """Read a document once for the evidence that settles its ambiguous values."""
    locale = None if locale is None else check_locale(locale)
    customs = customs_of(locale) if locale else None
    indexes = [index_of(page) for page in pages]
    language = language_of(indexes, needed=4 if customs else 2)
    language = language or (customs.language if customs else None)
    figures = FigureEvidence()
    written: set[tuple[Currency, bool]] = set()
    for page in indexes:
        figures.add(page)
        phrases = lexicon_for(language, locale).currencies
        written.update(currencies_named(page, phrases, customs.currency if customs else None))
    # A bill in "$" of Mexico may well give the day's rate for USD.
    own = (found.members for found, rated in written if not rated)
    named = frozenset().union(*(members for members in own if len(members) == 1))
    reach = Reach(indexes)
    if reach:  # a report names many dollars and pesos, and says which its "$" is
        dollars = frozenset(table("currencies")["families"]["dollar_sign"]["members"].split())
        if named & dollars - {"USD"}:
            phrases = lexicon_for(language, locale).currencies
            named -= dollars - {code for page in indexes for code in presented_in(page, phrases)}
    meant = {_resolve(found, named, customs)[0] for found, _ in written}
    currency = meant.pop() if len(meant) == 1 else None
    # A locale knows better than its language alone how its country writes.
    differs = language in LANGUAGES and not (customs and customs.language == language)
    spoken = customs_of(language) if language and differs else None
    return Conventions(
        locale,
        customs,
        language,
        _day_order(figures, locale, spoken),
        _decimal_mark(figures, locale, spoken if _has_one_mark(spoken, named) else None),
        bool(figures.sure_marks or figures.likely_marks),
        currency,
        named,
        frozenset(figures.groups),
        any(map(is_keyed, indexes)),
        reach,
    )


def _has_one_mark(spoken: Customs | None, named: frozenset[str]) -> bool:
    """Whether a language tells the decimal mark, given the currencies that place the document."""
    if spoken is None:
        return False
    data = table(spoken.language)
    if "marks_only_with" in data:
        return named == {data["marks_only_with"]}
    return data.get("marks_not_with") not in named


def _day_order(
    figures: FigureEvidence, locale: str | None, spoken: Customs | None
) -> Convention[Order]:
    given = customs_of(locale).order if locale else None
    if given == "YMD" and len(figures.orders) == 1:
        given = None  # such a locale says nothing of a date that ends with its year
    return _settle("day order", figures.orders, locale, given, spoken.order if spoken else None)


def _decimal_mark(
    figures: FigureEvidence, locale: str | None, spoken: Customs | None
) -> Convention[str]:
    given = customs_of(locale).decimal if locale else None
    usual = spoken.decimal if spoken else None
    seen, likely = figures.sure_marks, figures.likely_marks
    if not seen and likely:
        if given and likely[given] >= _AGREEMENT * likely.total():
            seen = {given}
        else:  # bare decimals are too weak to overrule the language
            seen = {*likely, usual} if usual else set(likely)
    return _settle("decimal mark", seen, locale, given, usual)


def _settle(
    what: str, seen: set[T], locale: str | None, given: T | None, spoken: T | None
) -> Convention[T]:
    """Weigh the document's own values, the given locale and the document's language."""
    if given is not None:
        if seen - {given}:
            return Convention(None, "form", f"the document contradicts the {what} of {locale}")
        why = f"{what} from the locale {locale}"
        if not seen and spoken not in (None, given):
            why += ", though the document's language usually has another"
        return Convention(given, "locale", why)
    if len(seen) > 1:
        return Convention(None, "form", f"the document uses more than one {what}")
    if seen:
        return Convention(next(iter(seen)), "document", f"{what} from the document's other values")
    if spoken is not None:
        return Convention(spoken, "language", f"{what} from the document's language")
    return Convention(None, "form", f"nothing settles the {what}; give a locale")


def _resolve(
    currency: Currency, named: frozenset[str], customs: Customs | None
) -> tuple[str | None, Basis]:
    in_document = currency.members & named
    local = currency.members & {customs.currency} if customs else frozenset()
    if len(in_document | local) == 1:
        return next(iter(in_document | local)), "document" if in_document else "locale"
    return None if in_document else currency.usual, "form"
