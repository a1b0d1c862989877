"""Write data/languages/cldr_currencies.toml: `python tests/support/currency_signs.py`.

Loading every locale takes over a second, which no start-up should pay.
"""

import json
import pickle
import re
from collections import defaultdict
from pathlib import Path

from babel import Locale, localedata
from babel.numbers import get_currency_name

from sourcemark.normalize.lexicon.currencies import codes, currency_of
from sourcemark.normalize.lexicon.languages import LANGUAGES

FILE = Path(__file__).parents[2] / "data" / "languages" / "cldr_currencies.toml"
HEADER = "# From Unicode CLDR through Babel, by tests/support/currency_signs.py. Do not edit.\n"
DOTTED_ARABIC = r"^([ء-ي]\.[ء-ي])\."  # often written without its last point
INVISIBLE = dict.fromkeys([0x200B, 0x200E, 0x200F, 0x061C])


def text():
    """Every locale's signs, and each currency's names and scale words in its own languages."""
    found = {"signs": defaultdict(set), "names": defaultdict(set), "scales": defaultdict(set)}
    for identifier in ["root", *localedata.locale_identifiers()]:
        # Its own signs will do, and merging in its parents' data would take most of the time.
        own = pickle.loads(Path(localedata.resolve_locale_filename(identifier)).read_bytes())
        for code, sign in own["currency_symbols"].items():
            if code in codes() and sign not in codes():
                found["signs"][code] |= {sign, *re.findall(DOTTED_ARABIC, sign)}
        locale = Locale.parse(identifier)
        code = currency_of(locale.territory)
        if code and locale.language not in LANGUAGES and is_official(locale):
            names = {get_currency_name(code, count, locale) for count in (None, 1, 2, 5, 100)}
            found["names"][code] |= {name.lower() for name in names - {code} if "(" not in name}
            for power, word in scale_words(locale) if code not in ("EUR", "USD") else ():
                found["scales"][f"{code}-{power}"].add(word)
    lines = [HEADER]
    for section, entries in found.items():
        lines.append(f"[{section}]")
        for code, written in sorted(entries.items()):
            if visible := sorted({each.translate(INVISIBLE).strip() for each in written} - {""}):
                lines.append(f"{code} = {json.dumps('|'.join(visible), ensure_ascii=False)}")
    return "\n".join(lines) + "\n"


def scale_words(locale):
    for forms in locale.compact_decimal_formats.values():
        for patterns in forms.values():
            for size, pattern in patterns.items():
                word = re.fullmatch(r"0\s?([^\s0]+)", pattern.pattern.replace("'", ""))
                if word and (len(word[1].rstrip(".")) > 1 or word[1] >= "一"):
                    yield len(size) - 1, word[1].lower()


def is_official(locale):
    from babel.languages import get_official_languages

    spoken = get_official_languages(locale.territory, de_facto=True)
    return locale.language in {name.partition("_")[0] for name in spoken}


if __name__ == "__main__":
    FILE.write_text(text(), encoding="utf-8")
