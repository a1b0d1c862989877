"""Write data/languages/cldr_currencies.toml: `python tests/support/currency_signs.py`.

Loading every locale takes over a second, which no start-up should pay.
"""

import json
from collections import defaultdict
from pathlib import Path

from babel import Locale, localedata
from babel.numbers import get_currency_name

from sourcemark.normalize.currencies import codes, currency_of
from sourcemark.normalize.languages import LANGUAGES

FILE = Path(__file__).parents[2] / "data" / "languages" / "cldr_currencies.toml"
HEADER = "# From Unicode CLDR through Babel, by tests/support/currency_signs.py. Do not edit.\n"
INVISIBLE = dict.fromkeys([0x200B, 0x200E, 0x200F, 0x061C])


def text():
    """Every locale's signs, and each currency's names in the other languages of its countries."""
    found = {"signs": defaultdict(set), "names": defaultdict(set)}
    for locale in map(Locale.parse, localedata.locale_identifiers()):
        for code, sign in locale.currency_symbols.items():
            if code in codes() and sign not in codes():
                found["signs"][code].add(sign)
        code = currency_of(locale.territory)
        if code and locale.language not in LANGUAGES and is_official(locale):
            names = {get_currency_name(code, count, locale) for count in (None, 1, 2, 5, 100)}
            found["names"][code] |= {name.lower() for name in names - {code} if "(" not in name}
    lines = [HEADER]
    for section, entries in found.items():
        lines.append(f"[{section}]")
        for code, written in sorted(entries.items()):
            if visible := sorted({each.translate(INVISIBLE).strip() for each in written} - {""}):
                lines.append(f"{code} = {json.dumps('|'.join(visible), ensure_ascii=False)}")
    return "\n".join(lines) + "\n"


def is_official(locale):
    from babel.languages import get_official_languages

    spoken = get_official_languages(locale.territory, de_facto=True)
    return locale.language in {name.partition("_")[0] for name in spoken}


if __name__ == "__main__":
    FILE.write_text(text(), encoding="utf-8")
