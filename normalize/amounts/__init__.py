"""The grammar of money, quantities and bare numbers: a figure, and what stands around it."""

import re

from sourcemark.domain.values import Mention, Number
from sourcemark.normalize.amounts.currency_markers import CHAINED, marker_before
from sourcemark.normalize.amounts.money import as_priced, read_money, runs_on
from sourcemark.normalize.amounts.numerals import Figure, read_number
from sourcemark.normalize.amounts.quantities import read_quantity
from sourcemark.normalize.amounts.scale_words import add_scale_words, mark_lower_end, short_scale
from sourcemark.normalize.amounts.signs import take_inner_sign, take_sign
from sourcemark.normalize.passage import Passage

# The end of a cell or a clause, or else the next word.
_AFTER = re.compile(r"\t|[.,;]?\Z|[.,;][ \n]| *+\n[\n\t\d]|[ \n]{1,40}+([a-z]++)(?![-$€£])")
_NO_CENTS = re.compile(r"[.,:]-{1,2}(?!\d)|[/,][-=](?!\w)")
_PRICE = re.compile(r"\d[.,]\d\d")


def read_amount(passage: Passage, position: int, previous: Mention | None) -> Mention | None:
    """The money, quantity or number whose figure starts at a position."""
    figure = read_number(passage, position)
    if figure is None:
        return None
    floor = previous.end if previous else 0
    prefix = marker_before(passage, figure, floor)
    if prefix is None and _is_glued_on(passage, position, floor):
        return None
    if _is_complete(passage, figure.end) and not (prefix and prefix.currency.power):
        if prefix:
            return as_priced(passage, figure, [prefix], previous)
        return _bare(passage, figure, previous)
    if figure.spelled and _is_tail(passage, position, previous):
        return None
    if not figure.spelled and (dash := _NO_CENTS.match(passage.folded, figure.end)):
        figure.end = dash.end()
    if prefix is None:
        take_inner_sign(passage, figure, previous)
    elif prefix.inner == "(" and passage.at(figure.end) == ")":  # "$(1.2) million"
        figure.end += 1
        prefix = prefix._replace(inner="-")
    add_scale_words(passage, figure, priced=prefix is not None)
    if prefix:
        return read_money(passage, figure, prefix, previous)
    if passage.wanted == "quantity" and (quantity := read_quantity(passage, figure, previous)):
        return quantity  # asked for one, "5 ft" is no forint
    if money := read_money(passage, figure, None, previous):
        return money
    glued = passage.alone or passage.at(figure.end) != " "
    if passage.wanted == "money" and glued and short_scale(passage, figure):
        return _number(passage, figure, previous)  # asked for money, "1.2m" is no length
    return read_quantity(passage, figure, previous) or _number(passage, figure, previous)


def _is_complete(passage: Passage, end: int) -> bool:
    """Whether nothing that follows can bear on a figure, as is true of most."""
    lexicon, after = passage.lexicon, _AFTER.match(passage.folded, end)
    if after and after[1] in lexicon.connectives:  # "Section 5 of this Agreement"
        after = _AFTER.match(passage.folded, after.end())
        return bool(
            after and after[1] not in lexicon.sequels and not lexicon.is_compound(after[1] or "")
        )
    return bool(after and after[1] not in lexicon.followers)


def _is_tail(passage: Passage, position: int, previous: Mention | None) -> bool:
    """Whether number words go on from earlier ones that no value has taken."""
    floor = previous.end if previous and previous.kind != "number" else 0
    return any(words.is_tail(passage.folded, position, floor) for words in passage.lexicon.numbers)


def _is_glued_on(passage: Passage, position: int, floor: int) -> bool:
    """Whether letters run into the digits, as in "A123" and "INV-10" but not "2x3"."""
    before = passage.at(position - 1)
    if before in "-/" and passage.at(position - 2).isalpha() and floor < position - 1:
        priced = _PRICE.search(passage.folded, position, position + 12)
        return passage.text[position - 2].isupper() or before == "/" or not priced
    if before == "x":
        measured = passage.behind(position - 1, 3).strip("cm")[-1:].isdigit()
        return passage.at(position - 2).isalpha() and not measured
    return before.isalpha() or before in "_#^"


def _number(passage: Passage, figure: Figure, previous: Mention | None) -> Mention | None:
    scale = short_scale(passage, figure)
    if scale and not passage.follows_reference(figure.start):
        plain = figure.values
        spaced_letter = scale[1] - figure.end == 2 and passage.at(figure.end) == " "
        figure.scale(*scale)
        if spaced_letter and not passage.alone:
            figure.may_also_be(plain, "the letter after it may or may not be a scale")
    digits = passage.folded[figure.start : figure.end]
    times = passage.at(figure.end) == "x" and not passage.at(figure.end + 1).isalpha()
    if not times and runs_on(passage, figure.end, digits):
        return None
    if digits.isdigit() and CHAINED.match(passage.folded, figure.end):
        return None
    mark_lower_end(passage, figure)
    return _bare(passage, figure, previous)


def _bare(passage: Passage, figure: Figure, previous: Mention | None) -> Mention | None:
    if figure.spelled and not passage.wanted:
        return None
    take_sign(passage, figure, "number", previous)
    return figure.mention("number", [Number(value) for value in figure.signed_values()])
