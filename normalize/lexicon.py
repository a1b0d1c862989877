"""The words that the grammar knows, gathered from CLDR and data/languages."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from sourcemark.normalize.folding import Phrases, fold, word_finder
from sourcemark.normalize.languages import LANGUAGES, cldr, meanings, spellings, table, words
from sourcemark.normalize.numberwords import number_words


class Month(NamedTuple):
    number: int
    foreign: bool  # an abbreviation in another language, such as Portuguese "out" in English


class Lexicon:
    """The words of some languages. A word that they share has the first one's meaning."""

    def __init__(self, languages: tuple[str, ...], spoken: tuple[str, ...]) -> None:
        self.languages = languages
        # Number words collide too often ("due", "once", "ten") to borrow another language's.
        self.numbers = tuple(map(number_words, spoken))
        self.scales = Phrases((w, int(n)) for w, n in meanings(languages, "numbers", "scales"))
        self.short_scales = Phrases(
            (word, int(power)) for word, power in meanings(languages, "numbers", "short_scales")
        )
        self.minus = self._phrases("numbers", "minus")
        self.to = self._phrases("numbers", "to")
        self.of = self._phrases("numbers", "of")
        self.conjunctions = self._phrases("numbers", "and")
        self.minor = self._phrases("money", "minor")
        self.with_ = self._phrases("money", "with")
        self.per = self._phrases("units", "per")
        self.degree = self._phrases("units", "degree")
        self.power_before = self._powers(square=2, cubic=3)
        self.power_after = self._powers(squared=2, cubed=3)
        # A date in any of the languages means one thing, whatever the document's language is.
        self.links = Phrases((word, True) for word in words(LANGUAGES, "dates", "links"))
        self.at = Phrases((word, True) for word in words(LANGUAGES, "dates", "at"))
        self.quarter = Phrases((word, True) for word in words(LANGUAGES, "dates", "quarter"))
        self.week = self._phrases("dates", "week")
        suffixes = sorted(set(words(LANGUAGES, "dates", "suffixes")), key=len, reverse=True)
        self.day = re.compile(
            rf"(\d\d?)(?!\d)( ?(?:{'|'.join(map(re.escape, suffixes))})(?![a-z]))?"
        )
        self.references = Phrases(
            (word, True) for name in languages for word in spellings(table(name)["references"])
        )
        self.months = self._months()
        numeric = [numbers.openers for numbers in self.numbers if not numbers.compounds]
        glued = [numbers.openers for numbers in self.numbers if numbers.compounds]
        self.openers = word_finder(
            set().union(*numeric, (w for w, month in self.months.items() if not month.foreign)),
            set().union(*glued),
        )

    def _phrases(self, section: str, key: str) -> Phrases[bool]:
        return Phrases((word, True) for word in words(self.languages, section, key))

    def _powers(self, **powers: int) -> Phrases[int]:
        return Phrases(
            (word, n) for key, n in powers.items() for word in words(self.languages, "units", key)
        )

    def _months(self) -> dict[str, Month]:
        months: dict[str, Month] = {}
        for language in dict.fromkeys(self.languages + LANGUAGES):
            foreign = language not in (self.languages[0], "en")
            names = [(w, int(n), True) for w, n in meanings([language], "dates", "months")]
            for locale in map(cldr, table(language)["locales"]):
                for width in ("wide", "abbreviated"):
                    for context in ("format", "stand-alone"):
                        names[:0] = [
                            (fold(name).rstrip("."), number, width != "wide")
                            for number, name in locale.months[context][width].items()
                        ]
            for name, number, short in sorted(names, key=lambda name: name[2]):
                months.setdefault(name, Month(number, foreign and short))
        return months

    @cached_property
    def date_leads(self) -> Phrases[bool]:
        """Weekdays and the small words that may stand before a date."""
        weekdays = [
            name.rstrip(".")
            for language in LANGUAGES
            for width in ("wide", "abbreviated")
            for name in cldr(language).days["format"][width].values()
        ]
        return Phrases((word, True) for word in weekdays + words(LANGUAGES, "dates", "leads"))

    @cached_property
    def units(self) -> Phrases[str]:
        """The names of units, each with pint's name for it."""
        return Phrases(entry for language in self.languages for entry in _unit_names(language))


def _unit_names(language: str) -> Iterator[tuple[str, str]]:
    from babel.units import format_unit

    names = list(meanings([language], "units", "names"))
    for locale in map(cldr, table(language)["locales"]):
        for unit, (cldr_unit, _) in table("units")["units"].items():
            for count in (1, 2) if cldr_unit else ():
                name = format_unit(count, cldr_unit, "long", locale=locale).lstrip("12").strip()
                if len(name) > 2 or name == "an":
                    names.append((name, unit))
    yield from names
    for name, unit in names:
        for ending in words([language], "units", "endings"):
            yield name + ending, unit
        if language == "de" and " " not in unit:
            yield from ((f"quadrat{name}{n}", f"{unit} ** 2") for n in ("", "n"))
            yield from ((f"kubik{name}{n}", f"{unit} ** 3") for n in ("", "n"))


@cache
def lexicon_for(language: str | None, *, every: bool = False) -> Lexicon:
    """A language's words with English beside them, or else every language's."""
    if language not in LANGUAGES:
        return Lexicon(LANGUAGES, LANGUAGES)
    if every:
        others = tuple(name for name in LANGUAGES if name != language)
        return Lexicon((language, *others), (language, *others))
    return Lexicon(tuple(dict.fromkeys((language, "en"))), (language,))
