"""Currency signs, codes and names, and the currencies that each may mean."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from sourcemark.normalize.lexicon.folds import Index, fold
from sourcemark.normalize.lexicon.languages import cldr, meanings, spellings, table
from sourcemark.normalize.lexicon.phrases import Phrases

CurrencyForm = Literal["sign", "code", "name"]

MINOR = -2  # the power of ten of a cent
_SHORT_SIGN = re.compile(r"[a-z]{1,2}\.?|den|din\.|[^\W\d一-鿿]")
_SMALL_WORDS = ("us", "au", "ca", "can")
_OLDEST = 1999  # currencies withdrawn before the euro came are not looked for
_RECENT = 2020  # and the code of one withdrawn before this is more likely to be initials


class Currency(NamedTuple):
    """What a sign, code or name means."""

    members: frozenset[str]
    form: CurrencyForm
    usual: str | None = None  # the meaning when nothing points to another member
    wordlike: bool = False
    any_case: bool = True
    power: int = 0  # of ten, as in TEUR, M$ and cents
    chief: str | None = None  # the member of a family whose notation is the best known


UNKNOWN = Currency(frozenset(), "sign")


def without_stray_word(page: Index, found: tuple[Currency, int, int]) -> tuple[Currency, int, int]:
    """The bare sign of "a $5 fee" and "pay us $5", whose words are no part of "A$" or "US $"."""
    currency, start, end = found
    written = page.text[start:end]
    if "$" not in written or currency.power or len(written.split()) == 1:
        return found
    letters = "".join(filter(str.isalpha, written))
    sign = start + written.index("$")
    # Text that sets every sign apart, as in "us $ 5", gives no such hint.
    apart = page.folded[sign + 1 : sign + 2] == " "
    last = not page.folded[end : end + 2].strip(" .,;)")
    if len(letters) > 1 and letters not in _SMALL_WORDS:
        return found
    if (apart if sign > start else last) and letters not in ("a", "A", "C", "S"):
        return found
    return _meaning("dollar_sign", "sign"), sign, sign + 1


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


def home_locales(code: str) -> list[str]:
    """The locales of the official languages of the country that issues a currency, if one does."""
    from babel.languages import get_official_languages
    from babel.localedata import exists

    territory = code[:2]
    if territory == "EU" or code not in dict(_territories().get(territory, ())):
        return []
    spoken = get_official_languages(territory, de_facto=True)
    names = (f"{language}_{territory}" for language in spoken)
    return [name if exists(name) else name[:-3] for name in names if exists(name[:-3])]


@cache
def codes() -> dict[str, bool]:
    """ISO 4217 codes, and whether each is in use or only lately withdrawn."""
    ends = [(end or 9999, code) for history in _territories().values() for code, end in history]
    return {code: end >= _RECENT for end, code in sorted(ends) if end >= _OLDEST}


@cache
def wordlike() -> frozenset[str]:
    """The codes, signs and names that are also common words or initials."""
    return frozenset(fold(table("currencies")["wordlike"]).split())


@cache
def _meaning(key: str, form: CurrencyForm, is_wordlike: bool = False) -> Currency:
    if family := table("currencies")["families"].get(key):
        members, usual = family["members"].split(), family.get("usual")
        return Currency(frozenset(members), form, usual, is_wordlike, chief=members[0])
    return Currency(frozenset([key]), form, key, is_wordlike)


def _listed(written: str, key: str, form: CurrencyForm) -> tuple[str, Currency]:
    return written, _meaning(key, form, written in wordlike())


@cache
def signs_and_codes() -> list[tuple[str, Currency]]:
    """What is written alike in every language."""
    data = table("currencies")
    found = [
        _listed(sign, key, "sign")
        for key, choices in data["signs"].items()
        for sign in spellings(choices)
    ]
    major, dollars = data["major"].split(), _meaning("dollar_sign", "sign").members
    for code, current in codes().items():
        written = code.lower()
        meaning = _meaning(code, "code", written in wordlike() or not current)
        found.append((written, meaning._replace(any_case=code in major)))
        if code in dollars:
            found += [_listed(sign, code, "sign") for sign in (f"{written}$", f"${written}")]
    for sign, meaning in _in_any_locale("signs", "sign").items():
        if not _SHORT_SIGN.fullmatch(fold(sign)) and sign not in data["misread"].split():
            found.append((fold(sign), meaning))
    return found + list(_with_scales(dict(reversed(found))))


@cache
def _in_any_locale(section: str, form: CurrencyForm) -> dict[str, Currency]:
    """CLDR's signs or native names, as written. One word in Latin letters may be any word."""
    meant: dict[str, list[str]] = {}
    unlisted = table("currencies")["shared"] if form == "sign" else {}
    for code, choices in (*table("cldr_currencies")[section].items(), *unlisted.items()):
        for written in choices.split("|"):
            meant.setdefault(written, []).append(code)
    return {
        written: Currency(
            frozenset(members),
            form,
            members[0] if len(members) == 1 else None,
            wordlike=bool(re.fullmatch(r"[a-z]+\.?", fold(written))),
        )
        for written, all_members in meant.items()
        if (members := [code for code in all_members if codes()[code]] or all_members)
    }


@cache
def native_scales() -> Phrases[dict[str, int]]:
    """Scale words such as "juta" and "万", each with its power of ten beside each currency."""
    powers: dict[str, dict[str, int]] = {}
    for key, choices in table("cldr_currencies")["scales"].items():
        for word in choices.split("|"):
            powers.setdefault(word, {})[key[:3]] = int(key[4:])
    return Phrases(powers.items())


@cache
def short_signs() -> dict[str, Currency]:
    """The signs, such as "Q" and "Kz", that are far more often initials. Their case matters."""
    signs, misread = _in_any_locale("signs", "sign"), table("currencies")["misread"].split()
    return {s: signs[s] for s in signs if _SHORT_SIGN.fullmatch(fold(s)) and s not in misread}


def _with_scales(plain: dict[str, Currency]) -> Iterator[tuple[str, Currency]]:
    """Signs and codes that hold a scale: "k€", "TEUR", "Mio. EUR", "EUR Mio." and "SEKm"."""
    data = table("currencies")
    plain["euro"] = _meaning("EUR", "code")
    for written in [*data["major"].lower().split(), "euro", "€", "$", "£"]:
        for power, choices in data["scales"].items():
            meaning = plain[written]._replace(power=int(power))
            for scale in spellings(choices):
                yield scale + written, meaning
                yield f"{scale} {written}", meaning
                if len(scale) > 2:
                    yield f"{written} {scale}", meaning
                elif scale in "km" and len(written) == 3:
                    yield written + scale, meaning


@cache
def listed_names(languages: tuple[str, ...]) -> list[tuple[str, Currency]]:
    """The names that CLDR lacks, such as a bare "dollar"."""
    shared = table("currencies")["names"]
    names = [(name, key) for key, choices in shared.items() for name in spellings(choices)]
    names += meanings(languages, "money", "names")
    return [_listed(name, key, "name") for name, key in names]


@cache
def _names_in_cldr(language: str) -> list[tuple[str, Currency]]:
    from babel.numbers import get_currency_name

    names: dict[str, str] = {}
    # A name that a new currency took over from an old one means the new one.
    ever = sorted({code for history in _territories().values() for code, _ in history})
    for code in dict.fromkeys([*sorted(codes(), key=lambda code: not codes()[code]), *ever]):
        for locale in map(cldr, table(language)["locales"]):
            for count in (None, 1, 2):
                if (name := get_currency_name(code, count, locale)) != code:
                    names.setdefault(name, code)
    if language == "de":  # "mit kanadischen Dollar"
        names = {name.replace("e ", "en ", 1): code for name, code in names.items()} | names
    return [_listed(fold(name), code, "name") for name, code in names.items()]


@cache
def local_sign(locale: str | None) -> tuple[str, Currency] | None:
    """The sign of a locale's own currency, unless it means that everywhere: Botswana's "P"."""
    code = currency_of(cldr(locale).territory) if locale else None
    if not locale or not code:
        return None
    sign = fold(cldr(locale).currency_symbols.get(code, code))
    known = next((meaning for written, meaning in signs_and_codes() if written == sign), UNKNOWN)
    return None if code in known.members else _listed(sign, code, "sign")


def currency_names(languages: tuple[str, ...]) -> list[tuple[str, Currency]]:
    """Every way to write a currency in these languages."""
    found = signs_and_codes() + listed_names(languages)
    for name, key in meanings(languages, "money", "minor"):
        found.append((name, _meaning(key, "name", name in wordlike())._replace(power=MINOR)))
    for name, key in meanings(languages, "money", "millions"):
        found.append((name, _meaning(key, "name")._replace(power=6)))
    for language in languages:
        found += _names_in_cldr(language)
    return found + list(_in_any_locale("names", "name").items())
