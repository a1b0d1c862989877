"""Scale words and their abbreviations ("million", "bn"), and the range that shares one."""

import re
from decimal import Decimal

from sourcemark.normalize.amounts.numerals import MOST_DIGITS, Figure, read_number
from sourcemark.normalize.amounts.unit_expressions import read_unit
from sourcemark.normalize.candidates import times_ten_to
from sourcemark.normalize.lexicon.number_words import misspelt_scales
from sourcemark.normalize.passage import Passage

ScaleWord = tuple[tuple[int, ...], int]  # the powers of ten that a word may mean, and its end

_HYPHENATED = re.compile(r" ?([a-z]{2,9})- ?\n? {0,40}([a-z]{2,9})(?![a-z])")
_NEXT_WORD = re.compile(r"[ -]?([a-z]{5,12})(?![a-z])")
_TWO_DECIMALS = re.compile(r"\d[.,]\d\d")
_CAPITAL_WORD = re.compile(r" [A-Z][a-z]")
_OR_MORE = re.compile(r"\+|-plus|-odd")
_CLAUSE_ENDS = re.compile(r"[.,;)]?(?:\Z|[\t\n])|[.,;)] ")
_FRENCH_OF = (" d'", " de ")
_SHORT, _LONG = 9, 12
END_OF_RANGE = "it is one end of a range"

_DASH = re.compile(r" ?- ?")


def add_scale_words(passage: Passage, figure: Figure, *, priced: bool) -> None:
    """Take in the scale words that follow: "million", "mil millones", "millions 500 mille"."""
    before = figure.power
    more = _OR_MORE.match(passage.folded, figure.end)
    if more and scale_word(passage, figure, more.end()):  # "$5+ million"
        figure.end, figure.doubt = more.end(), "it is only a lower bound"
    half = None if figure.spelled else _added_fraction(passage, figure.end)
    if half and scale_word(passage, figure, half[1]):  # "2 and a half million"
        figure.add(*half)
    while (scale := scale_word(passage, figure, figure.end)) and scale[0][0] > figure.power:
        figure.scale(*scale)
    if figure.power == before or figure.spelled:
        return
    if half := _added_fraction(passage, figure.end):  # "2 millions et demi"
        figure.add(times_ten_to(half[0], figure.power), half[1])
    else:
        _add_remainder(passage, figure, priced)


def _added_fraction(passage: Passage, position: int) -> tuple[Decimal, int] | None:
    if not passage.lexicon.conjunctions.after(passage.folded, position):
        return None
    parts = (words.added_fraction(passage.folded, position) for words in passage.lexicon.numbers)
    return next(filter(None, parts), None)


def scale_word(passage: Passage, figure: Figure, position: int) -> ScaleWord | None:
    """The scale word that comes next, even if a hyphen breaks it."""
    folded, lexicon = passage.folded, passage.lexicon
    if broken := _HYPHENATED.match(folded, position):
        word = broken[1] + broken[2]
        if found := lexicon.scales.after(word, 0):
            return _powers(passage, figure, word, found[0], broken.end()), broken.end()
    if not (found := lexicon.scales.after(folded, position)):
        return _misspelt(passage, figure, position)
    power, start, end = found
    if "\n" in folded[position:start] and not passage.text[start].islower():
        return None
    unit = lexicon.units.after(folded, position)
    if unit and unit[2] >= end and not folded.startswith(_FRENCH_OF, end):
        return None  # "3 miles", but "3 miles de euros"
    return _powers(passage, figure, folded[start:end], power, end), end


def _misspelt(passage: Passage, figure: Figure, position: int) -> ScaleWord | None:
    """A scale word with a slip in it, without which "$5 millon" would be five dollars."""
    word = _NEXT_WORD.match(passage.folded, position)
    if not word or not (powers := misspelt_scales().get(word[1])):
        return None
    figure.doubt = f"{word[1]!r} is taken for a misspelt scale"
    return powers, word.end()


def _powers(passage: Passage, figure: Figure, word: str, power: int, end: int) -> tuple[int, ...]:
    """A word's meanings, where languages that share it disagree and the text may be in either."""
    folded, language = passage.folded, passage.conventions.language
    if word in ("billion", "billions"):
        written = folded[figure.start : figure.end]
        if folded.startswith(_FRENCH_OF, end):
            return (_LONG,)
        # French and German would make it plural, and would write no point.
        english = "." in written or (word == "billion" and figure.values[0] >= 2)
        continental = language is None and re.fullmatch(r"\d+,\d\d?", written)
        if (power == _LONG and english) or continental:
            return (_SHORT, _LONG)
    if word == "billon" and language != "es" and passage.text[end - 2] not in "óÓ":
        return (_SHORT, _LONG)  # Spanish, or English with a letter missing
    if word == "mil" and not passage.lexicon.scales.after(folded, end):
        if language == "en":
            return (6,)
        if language is None and passage.behind(figure.start, 3).strip() in ("$", "£"):
            return (3, 6)
    return (power,)


def _add_remainder(passage: Passage, figure: Figure, priced: bool) -> None:
    """Add the rest of "1 million 200 000 euros", "2 milhões e 500 mil" or "2 mil quinientos"."""
    folded, position = passage.folded, figure.end
    english = passage.conventions.language == "en"
    if not english:
        position = passage.lexicon.conjunctions.skip(folded, position)
    if passage.at(position) != " " or not passage.at(position + 1).isalnum():
        return
    size = 10**figure.power
    if not figure.is_whole or figure.values[0] >= 10**MOST_DIGITS or figure.values[0] % size:
        return
    rest = read_number(passage, position + 1)
    if rest is None or len(rest.values) > 1:
        return
    if scale := scale_word(passage, rest, rest.end):
        rest.scale(*scale)
    if rest.values[0] >= size or (rest.spelled and rest.values[0] < 10):
        return
    whole, thousands = figure.values, figure.power == 3
    linked = rest.spelled or position > figure.end
    if rest.power or passage.lexicon.currencies.after(folded, rest.end):
        figure.add(rest.values[0], rest.end)
    elif rest.values[0] >= 100 and (linked or (thousands and not english)):
        measured = read_unit(passage, rest.end)
        if priced and measured:
            return
        figure.add(rest.values[0], rest.end)
        if not (thousands and (measured or _CLAUSE_ENDS.match(folded, rest.end))):
            figure.may_also_be(whole, "the number after the scale may or may not be part of it")


def short_scale(passage: Passage, figure: Figure) -> ScaleWord | None:
    """The abbreviation, such as "bn" or "Mio.", that may scale a figure."""
    folded, position = passage.folded, figure.end
    found = passage.lexicon.short_scales.after(folded, position)
    if not found or figure.power or figure.spelled:
        return None
    powers, start, end = found
    gap = folded[position:start]
    if gap not in ("", " ") or passage.at(end).isdigit() or passage.at(end) in "²³&'":
        return None
    if end - start == 1:
        return (powers, end) if _is_scale_letter(passage, figure, start) else None
    if passage.at(end) == "." and (passage.alone or _names_what_is_counted(passage, end + 1)):
        end += 1
    return powers, end


def _names_what_is_counted(passage: Passage, position: int) -> bool:
    """Whether the point of "Mio." is its own, as a currency, a unit or a small letter follows."""
    following, lexicon = passage.text[position : position + 2].strip(), passage.lexicon
    return following.islower() or passage.opens(position, lexicon.currencies, lexicon.units)


def _is_scale_letter(passage: Passage, figure: Figure, at: int) -> bool:
    """Tell the scale in "$5M" from a receipt's tax code, a weight and an initial."""
    folded, letter, spaced = passage.folded, passage.text[at], at > figure.end
    if passage.at(at + 1) in "-." and passage.at(at + 2).isalpha():
        return False
    if spaced and passage.at(at + 1) == "/" and passage.text[at + 2 : at + 3].isupper():
        return False  # "M/CTE" and "M/N" name the national currency
    priced = _TWO_DECIMALS.fullmatch(folded, max(0, figure.end - 4), figure.end)
    if letter in "tT":
        return letter == "T" and not spaced and not priced and passage.at(at + 1) not in "€e"
    if passage.lexicon.currencies.after(folded, at + 1):
        return True
    if letter.isupper() and spaced:
        if priced and not passage.alone:
            return False
        if letter == "B" or _CAPITAL_WORD.match(passage.text, at + 1):
            figure.doubt = f"{letter!r} may not be a scale"
    return True


def mark_lower_end(passage: Passage, figure: Figure, *, measured: bool = False) -> None:
    """In "$10 to 20 million", the first amount is probably millions too."""
    folded, currencies = passage.folded, passage.lexicon.currencies
    dash = _DASH.match(folded, figure.end)
    position = dash.end() if dash else passage.lexicon.to.skip(folded, figure.end)
    if position == figure.end:
        return
    position = currencies.skip(folded, position)
    upper = read_number(passage, position + (passage.at(position) == " "))
    if upper is None or upper.spelled != figure.spelled:
        return
    if dash and dash[0] == "-":
        figure.doubt = figure.doubt or END_OF_RANGE
    if measured or figure.power or figure.values[0] >= 1000:
        return
    marker = currencies.after(folded, upper.end)
    scale = scale_word(passage, upper, upper.end) or short_scale(passage, upper)
    power = upper.power or (scale and scale[0][0]) or (marker and marker[0].power) or 0
    if power > 0 and figure.values[0] < times_ten_to(upper.values[0], -upper.power):
        figure.values = (times_ten_to(figure.values[0], power), *figure.values)
        figure.note = "the scale at the end of the range may apply to this amount too"
