"""The words that the grammar knows, gathered from CLDR and data/languages."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from sourcemark.normalize.lexicon.currencies import (
    Currency,
    currency_names,
    local_sign,
    native_scales,
    short_signs,
)
from sourcemark.normalize.lexicon.folds import Index, as_index_words, fold
from sourcemark.normalize.lexicon.languages import (
    LANGUAGES,
    cldr,
    in_any_language,
    meanings,
    spellings,
    table,
    words,
)
from sourcemark.normalize.lexicon.number_words import (
    NumberWords,
    misspelt_scales,
    next_word,
    number_words,
)
from sourcemark.normalize.lexicon.phrases import Phrases
from sourcemark.normalize.lexicon.unit_names import unit_names, unit_symbols

ROMAN_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")


class Month(NamedTuple):
    number: int
    foreign: bool  # an abbreviation in another language, such as Portuguese "out" in English


def _phrases(languages: Iterable[str], section: str, key: str) -> Phrases[bool]:
    return Phrases((word, True) for word in words(languages, section, key))


class Lexicon:
    """The words of some languages. A word that they share has the first one's meaning."""

    def __init__(
        self, languages: tuple[str, ...], spoken: tuple[str, ...], sign: tuple[str, Currency] | None
    ) -> None:
        self.languages = languages
        self._local_signs = [sign] if sign else []
        # Number words collide too often ("due", "once", "ten") to borrow another language's.
        self.numbers = tuple(map(number_words, spoken))
        self._readers_of = lru_cache(maxsize=4096)(self._find_readers)
        self.scales = Phrases((w, int(n)) for w, n in meanings(languages, "numbers", "scales"))
        self.short_scales = Phrases(_short_scales(languages))
        self.minus = _phrases(languages, "numbers", "minus")
        self.at_least = _phrases(languages, "numbers", "at_least")
        self.to = _phrases(languages, "numbers", "to")
        self.of = _phrases(languages, "numbers", "of")
        self.conjunctions = _phrases(languages, "numbers", "and")
        self.with_ = _phrases(languages, "money", "with")
        self.nations = Phrases(meanings(languages, "money", "nations"))
        self.per = _phrases(languages, "units", "per")
        self.degree = _phrases(languages, "units", "degree")
        self.power_before = self._powers(square=2, cubic=3)
        self.power_after = self._powers(squared=2, cubed=3)
        self.references = frozenset(words(languages, "references", "numbered"))
        self.documents = frozenset(words(languages, "references", "documents"))
        # A date in any of the languages means one thing, whatever the document's language is.
        self.links = _phrases(LANGUAGES, "dates", "links")
        self.at = _phrases(LANGUAGES, "dates", "at")
        self.quarter = _phrases(LANGUAGES, "dates", "quarter")
        self.half = _phrases(LANGUAGES, "dates", "half")
        self.fiscal = _phrases(LANGUAGES, "dates", "fiscal")
        self.week = _phrases(languages, "dates", "week")
        self._suffixes = sorted(in_any_language("dates", "suffixes"), key=len, reverse=True)
        ordinal = "|".join(map(re.escape, self._suffixes))
        self.day = re.compile(rf"(\d\d?)(?!\d)((?:{ordinal})(?![a-z]))?")

    def _powers(self, **powers: int) -> Phrases[int]:
        return Phrases(
            (word, n) for key, n in powers.items() for word in words(self.languages, "units", key)
        )

    @cached_property
    def months(self) -> dict[str, Month]:
        months: dict[str, Month] = {}
        for language in dict.fromkeys(self.languages + LANGUAGES):
            foreign = language not in (self.languages[0], "en")
            for name, number, short in _month_names(language):
                months.setdefault(name, Month(number, foreign and short))
        return months

    @cached_property
    def date_leads(self) -> Phrases[bool]:
        """Weekdays and the small words that may stand before a date."""
        weekdays = [
            name.rstrip(".")
            for language in LANGUAGES
            for locale in map(cldr, table(language)["locales"])
            for width in ("wide", "abbreviated")
            for name in locale.days["format"][width].values()
        ]
        return Phrases((word, True) for word in weekdays + words(LANGUAGES, "dates", "leads"))

    @cached_property
    def units(self) -> Phrases[str]:
        """The names of units, each with pint's name for it."""
        return _units(self.languages)

    @cached_property
    def currencies(self) -> Phrases[Currency]:
        """Every sign and code, the names in these languages, and the locale's own sign."""
        return Phrases(self._local_signs + currency_names(self.languages))

    @cached_property
    def followers(self) -> frozenset[str | None]:
        """The words that can bear on a number which they follow."""
        phrases: list[Phrases[Any]] = [self.scales, self.short_scales, self.currencies, self.units]
        phrases += [self.degree, self.power_before, self.nations, native_scales()]
        phrases += [self.to, self.of, self.conjunctions]
        symbols = [fold(symbol).rstrip("23²³") for symbol in unit_symbols()]
        sides = spellings("|".join(table("currencies")["sides"].values()))
        known = [*symbols, *sides, *misspelt_scales(), *_short_signs()]
        return frozenset(known).union(*(found.first_words for found in phrases))

    @cached_property
    def sequels(self) -> frozenset[str | None]:
        """The words that can come second in a value that starts with a word."""
        numbers = (numbers.vocabulary for numbers in self.numbers)
        fiscal = " ".join(in_any_language("dates", "fiscal")).split()
        return self.followers.union(self.date_words, self.at.first_words, fiscal, *numbers)

    @cached_property
    def leaders(self) -> frozenset[str]:
        """The words that can bear on a number which they precede."""
        grouped = in_any_language("references", "grouped")
        signs = self.currencies.last_words.union(_short_signs())
        return self.references.union(grouped, signs, self.minus.last_words)

    @cached_property
    def connectives(self) -> frozenset[str | None]:
        """The followers that matter only through the word after them: "of", "to", "and"."""
        joining = {*self.of.first_words, *self.to.first_words, *self.conjunctions.first_words}
        return frozenset(word for word in joining if word and len(word) > 1)

    @cached_property
    def period_names(self) -> frozenset[str | None]:
        """Every date in words holds one of these: a month, "quarter" or "week"."""
        periods = (self.quarter, self.half, self.week)
        return frozenset(self.months).union(*(names.first_words for names in periods))

    @cached_property
    def date_words(self) -> frozenset[str | None]:
        """The words that can follow the digits with which a date starts."""
        suffixes = [suffix.strip(" .°").split(" ")[0] for suffix in self._suffixes]
        letters = ["q", "t", "h", "w", "qfy", "hfy", *ROMAN_NUMERALS]
        return self.period_names.union(suffixes, letters, self.links.first_words)

    @cached_property
    def _openers(self) -> frozenset[bytes]:
        months = [name for name, month in self.months.items() if not month.foreign]
        periods = words(self.languages, "dates", "week") + words(self.languages, "dates", "quarter")
        periods += [re.split(r"\W", name)[0] for name in words(self.languages, "dates", "fiscal")]
        numbers = [word for numbers in self.numbers for word in numbers.openers]
        return as_index_words(months + periods + numbers)

    @cached_property
    def _compounds(self) -> re.Pattern[bytes] | None:
        stems = sorted({word for each in self.numbers if each.compounds for word in each.openers})
        return re.compile(f" ((?:{'|'.join(stems)})[a-z]+)".encode()) if stems else None

    def is_compound(self, word: str) -> bool:
        """Whether a word is a number made of several, such as "zweihundert"."""
        return any(numbers.compounds and numbers.knows(word) for numbers in self.numbers)

    def number_in_words(self, folded: str, position: int) -> tuple[Decimal, int] | None:
        """The longest number that any of the languages reads here, with its end."""
        word, longest = next_word(folded, position)[0], None
        for numbers in self._readers_of(word):
            number = numbers.number(folded, position)
            if number and (not longest or number[1] > longest[1]):
                longest = number
        return longest

    def _find_readers(self, word: str) -> list[NumberWords]:
        return [numbers for numbers in self.numbers if numbers.may_start(word)]

    def openings(self, index: Index) -> list[int]:
        """The offsets of the words that may start a value."""
        found = index.words & self._openers
        if self._compounds:
            likely = self._compounds.findall(b" " + b" ".join(index.words))
            found.update(word for word in likely if self.is_compound(word.decode()))
        return index.offsets_of_any(found)


def _short_signs() -> list[str]:
    return [fold(sign).rstrip(".") for sign in short_signs()]


def _short_scales(languages: tuple[str, ...]) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Each abbreviated scale, with every power of ten that its language uses it for."""
    for language in languages:
        keys = ("short_scales", "slang_scales")
        listed = [entry for key in keys for entry in meanings([language], "numbers", key)]
        for word, _ in listed:
            yield word, tuple(int(power) for other, power in listed if other == word)


@cache
def _month_names(language: str) -> list[tuple[str, int, bool]]:
    """Each month's names, with its number and whether the name is an abbreviation."""
    locales = [cldr(name) for name in table(language)["locales"]]
    names = [
        (fold(name).rstrip("."), number, width != "wide")
        for width in ("wide", "abbreviated")
        for locale in locales
        for context in ("format", "stand-alone")
        for number, name in locale.months[context][width].items()
    ]
    return names + [(name, int(n), True) for name, n in meanings([language], "dates", "months")]


@cache
def _units(languages: tuple[str, ...]) -> Phrases[str]:
    return Phrases(entry for language in languages for entry in unit_names(language))


_shared = cache(Lexicon)


@cache
def lexicon_for(language: str | None, locale: str | None, *, every: bool = False) -> Lexicon:
    """A language's words with English beside them, or else every language's."""
    if language not in LANGUAGES:
        return _shared(LANGUAGES, LANGUAGES, local_sign(locale))
    if every:
        languages = tuple(dict.fromkeys((language, *LANGUAGES)))
        return _shared(languages, languages, local_sign(locale))
    return _shared(tuple(dict.fromkeys((language, "en"))), (language,), local_sign(locale))
