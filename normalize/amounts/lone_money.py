"""Read a text that is only a number, its scale and one currency, without the full grammar.

This only saves time. Whatever it reads, the full grammar reads alike, and a test holds it to that.
"""

import re
from decimal import Decimal, localcontext

from sourcemark.domain.values import Money
from sourcemark.normalize.candidates import times_ten_to
from sourcemark.normalize.context.conventions import Conventions
from sourcemark.normalize.lexicon.vocabulary import Lexicon
from sourcemark.normalize.passage import ARITHMETIC

_IN_DIGITS = re.compile(
    r"""(?:([a-z]{0,3}[$₠-₿£¥]|[a-z]{2,3}[ ]\$(?=[ ])|[a-z]{3,}+)[ ]?)?
        ([1-9]\d{0,2}+(?>([., ])\d{3}(?:\3\d{3}){0,4})|[1-9]\d{0,14}+|0)(?:([.,])(\d\d?+))?
        (?:[ ]([a-z]++)[a-z' $€£]*+|[ ]?[$₠-₿£¥])?""",
    re.VERBOSE,
)
_IN_WORDS = re.compile(r"[a-z]++ [a-z' -]++")
# Scale words that languages share, and the languages in which each has only its listed meaning.
_SHARED = {"billion": ("en",), "billions": (), "billon": ("es",), "mil": ("es", "pt")}


def plain_money(folded: str, conventions: Conventions, lexicon: Lexicon) -> Money | None:
    """The value of "$ 4.5 million", "12,50 €" or "sieben Euro", or None for any other form."""
    before, scaled = None, False
    if found := _IN_DIGITS.fullmatch(folded):
        before, whole, group, mark, decimals, word = found.groups()
        if group:
            local = conventions.customs and conventions.customs.group == group
            if group == mark or not (mark or local or group == " "):
                return None
            whole = whole.replace(group, "")
        position, power = found.end(5 if mark else 2), 0
        if word in lexicon.scales.first_words:
            if not (scale := _scales(folded, position, conventions, lexicon)):
                return None
            (power, position), scaled = scale, True
        elif word in lexicon.short_scales.first_words:
            return None
        if scaled:
            amount = Decimal(int(whole + (decimals or "")) * 10 ** (power - len(decimals or "")))
        else:
            amount = Decimal(f"{whole}.{decimals}" if mark else whole)
    elif _IN_WORDS.fullmatch(folded):
        with localcontext(ARITHMETIC):
            if not (spelled := lexicon.number_in_words(folded, 0)):
                return None
        (amount, position), scaled = spelled, True
    else:
        return None
    if before:
        marker = lexicon.currencies.after(before, 0) if position == len(folded) else None
    else:
        start = lexicon.of.skip(folded, position) if scaled else position
        marker = lexicon.currencies.after(folded, start)
    if not marker:
        return None
    currency, _, end = marker
    power = currency.power  # "30 MEUR"
    if found and currency.form == "code" and not (before or scaled or power) and end < len(folded):
        if not (scale := _scales(folded, end, conventions, lexicon)):  # "75 USD million"
            return None
        power, end = scale
    if end != len(before or folded) or power < 0 or (power and scaled):
        return None
    if power:
        with localcontext(ARITHMETIC):
            amount = times_ten_to(amount, power)
    if currency.form == "sign" and (before.isalpha() if before else " " in folded[marker[1] :]):
        return None  # the reference "KR2914", or the stray word of "5 a $"
    return Money(amount, conventions.resolve(currency)[0])


def _scales(
    folded: str, position: int, conventions: Conventions, lexicon: Lexicon
) -> tuple[int, int] | None:
    """The power of ten of "million" or "mil millones" and its end, unless a word is in doubt."""
    power = 0
    while position < len(folded) and (scale := lexicon.scales.after(folded, position)):
        word = folded[scale[1] : scale[2]]
        if scale[0] <= power or word in lexicon.units.first_words:
            return None
        long_scale = word == "billion" and folded.startswith((" de ", " d'"), scale[2])
        if long_scale or (word in _SHARED and conventions.language not in _SHARED[word]):
            return None
        power, position = power + scale[0], scale[2]
    return power, position
