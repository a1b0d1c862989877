"""The names and symbols of units, each with pint's name for it."""

from collections.abc import Iterator
from functools import cache

from sourcemark.normalize.lexicon.folds import fold
from sourcemark.normalize.lexicon.languages import cldr, meanings, spellings, table, words

_SHORTEST_NAME = 3  # where CLDR has no name in a language, it gives the symbol


@cache
def unit_symbols() -> dict[str, str]:
    """Symbols are the same in every language, and their letter case matters."""
    units = table("units")["units"]
    return {s: name for name, (_, symbols) in units.items() for s in symbols.split("|") if s}


@cache
def asked_only() -> frozenset[str]:
    """The symbols and names that are more often something else in running text."""
    return frozenset(table("units")["asked_only"].split("|"))


@cache
def unit_names(language: str) -> list[tuple[str, str]]:
    """A language's names for units, with their prefixes and endings."""
    unwanted = words([language], "units", "not_names")
    known = dict.fromkeys([*meanings([language], "units", "names"), *_in_cldr(language)])
    names = [(name, unit) for name, unit in known if name not in unwanted]
    prefixed = table("units")["prefixed"].split()
    names += [
        (spelling + name, prefix + unit)
        for name, unit in names
        if unit in prefixed
        for prefix, choices in table("units")["prefixes"].items()
        for spelling in spellings(choices)
    ]
    lengths = [(name, unit) for name, unit in names if unit.endswith(("meter", "mile", "foot"))]
    for key, power in (("square", 2), ("cubic", 3)):
        for glued in words([language], "units", key):  # "Quadratmeter"
            names += [(glued + name, f"{unit} ** {power}") for name, unit in lengths]
    endings = words([language], "units", "endings")
    return names + [(name + ending, unit) for name, unit in names for ending in endings]


def _in_cldr(language: str) -> Iterator[tuple[str, str]]:
    from babel.units import format_unit, get_unit_name

    for locale in map(cldr, table(language)["locales"]):
        for unit, (cldr_unit, _) in table("units")["units"].items():
            if cldr_unit:
                singular = format_unit("", cldr_unit, "long", locale=locale).strip()
                for name in (singular, get_unit_name(cldr_unit, "long", locale) or ""):
                    if len(name) >= _SHORTEST_NAME:
                        yield fold(name), unit
