"""Currency signs, codes and names, and the currencies that each may mean."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from sourcemark.normalize.folding import Phrases, fold
from sourcemark.normalize.languages import LANGUAGES, cldr, meanings, spellings, table

_OLDEST = 1999  # currencies withdrawn before the euro came are not looked for
_RECENT = 2020  # and the code of one withdrawn before this is more likely to be initials


@dataclass(frozen=True, slots=True)
class Currency:
    """What a sign, code or name means."""

    members: frozenset[str]
    form: Literal["sign", "code", "name"]
    usual: str | None = None  # the meaning when nothing points to another member
    wordlike: bool = False
    any_case: bool = True
    power: int = 0  # of ten, as in TEUR and M$


@cache
def _territories() -> dict[str, list[tuple[str, int | None]]]:
    """Each territory's legal tender, with the year in which it was withdrawn."""
    from babel.core import get_global

    return {
        territory: [(code, end and end[0]) for code, _, end, tender in history if tender]
        for territory, history in get_global("territory_currencies").items()
    }


def currency_of(territory: str | None) -> str | None:
    """A territory's one currency, by CLDR's latest word and not by today's date."""
    current = [code for code, end in _territories().get(territory or "", ()) if end is None]
    return current[0] if len(current) == 1 else None


@cache
def codes() -> dict[str, bool]:
    """ISO 4217 codes, and whether each is in use or only lately withdrawn."""
    ends = [(end or 9999, code) for history in _territories().values() for code, end in history]
    return {code: end >= _RECENT for end, code in sorted(ends) if end >= _OLDEST}


def _meaning(key: str, form: Literal["sign", "code", "name"], written: str) -> Currency:
    data = table("currencies")
    wordlike = fold(written) in _wordlike()
    if family := data["families"].get(key):
        return Currency(frozenset(family["members"].split()), form, family.get("usual"), wordlike)
    return Currency(frozenset([key]), form, key, wordlike)


@cache
def _wordlike() -> frozenset[str]:
    return frozenset(fold(table("currencies")["wordlike"]).split())


def _signs() -> Iterator[tuple[str, Currency]]:
    data = table("currencies")
    for key, choices in data["signs"].items():
        for sign in spellings(choices):
            yield sign, _meaning(key, "sign", sign)
    major = data["major"].split()
    dollars = data["families"]["dollar_sign"]["members"].split()
    for code, current in codes().items():
        meaning = _meaning(code, "code", code)
        yield (
            code,
            replace(meaning, any_case=code in major, wordlike=meaning.wordlike or not current),
        )
        if code in dollars:
            for sign in (f"{code}$", f"${code}"):
                yield sign, _meaning(code, "sign", sign)
    for language in LANGUAGES:
        for code, sign in cldr(language).currency_symbols.items():
            if codes().get(code) and not fold(sign).replace(".", "").isalpha():
                yield sign, _meaning(code, "sign", sign)
    for prefix, power in (("k", 3), ("t", 3), ("m", 6)):
        for code in major:
            yield prefix + code, replace(_meaning(code, "code", code), power=power)
        for sign, key in (("€", "EUR"), ("$", "dollar_sign"), ("£", "sterling")):
            yield prefix + sign, replace(_meaning(key, "sign", sign), power=power)


def _names(languages: tuple[str, ...]) -> Iterator[tuple[str, Currency]]:
    from babel.numbers import get_currency_name

    for key, choices in table("currencies")["names"].items():
        for name in spellings(choices):
            yield name, _meaning(key, "name", name)
    for name, key in meanings(languages, "money", "names"):
        yield name, _meaning(key, "name", name)
    # A name that a new currency took over from an old one means the new one.
    newest_first = sorted(codes(), key=lambda code: not codes()[code])
    for language in languages:
        for locale in map(cldr, table(language)["locales"]):
            for code in newest_first:
                for name in {get_currency_name(code, count, locale) for count in (None, 1, 2)}:
                    if name != code:
                        meaning = _meaning(code, "name", name)
                        yield name, meaning
                        if language == "de" and "e " in name:  # "mit kanadischen Dollar"
                            yield name.replace("e ", "en ", 1), meaning


@cache
def currency_phrases(languages: tuple[str, ...], locale: str | None) -> Phrases[Currency]:
    """Every sign and code, the names in these languages, and the locale's own sign."""
    entries = [*_signs(), *_names(languages)]
    if locale and (code := currency_of(cldr(locale).territory)):
        sign = cldr(locale).currency_symbols.get(code, code)
        entries.append((sign, _meaning(code, "sign", sign)))
    return Phrases(entries)
