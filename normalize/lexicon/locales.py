"""What CLDR says of a locale's dates, numbers and currency."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from sourcemark.domain.errors import ConfigError
from sourcemark.normalize.lexicon.currencies import currency_of
from sourcemark.normalize.lexicon.folds import fold
from sourcemark.normalize.lexicon.languages import cldr

Order = Literal["DMY", "MDY", "YMD"]


@dataclass(frozen=True, slots=True)
class Customs:
    """How a locale writes values."""

    language: str
    territory: str | None
    order: Order | None
    date_pattern: str
    decimal: str
    group: str
    currency: str | None


@lru_cache(maxsize=256)
def check_locale(name: str) -> str:
    """The canonical name of a locale such as fr, fr-FR or fr_fr.UTF-8."""
    from babel import UnknownLocaleError
    from babel.core import parse_locale

    try:
        spelling = name.strip().replace("-", "_")
        locale, territory = cldr(spelling), parse_locale(spelling)[1]
        # Babel quietly puts a likely country in place of one that it does not know.
        if locale.language != "root" and territory in (None, locale.territory):
            return str(locale)
    except (ValueError, UnknownLocaleError):
        pass
    advice = "give a language and a country, such as en_GB or fr_FR"
    raise ConfigError(f"unknown locale {name!r}; {advice}")


@lru_cache(maxsize=256)
def customs_of(name: str) -> Customs:
    """The customs of a locale, given by its canonical name."""
    from babel.numbers import get_decimal_symbol, get_group_symbol

    locale = cldr(name)
    pattern = locale.date_formats["short"].pattern
    first = re.findall("[dMy]", pattern)[0]
    orders: dict[str, Order] = {"d": "DMY", "M": "MDY", "y": "YMD"}
    return Customs(
        locale.language,
        locale.territory,
        None if name == "en" else orders[first],  # English is written both ways
        pattern,
        get_decimal_symbol(locale),
        fold(get_group_symbol(locale)),
        currency_of(locale.territory),
    )
