"""Whether an amount is negative, as people and accountants write it."""

import re

from sourcemark.normalize.numerals import Figure
from sourcemark.normalize.passage import Passage
from sourcemark.normalize.values import Mention, Money

_TRAILING_MINUS = re.compile(r"-(?![\w.,(-]| ?[$€£]? ?\d)|-(?=  |\.\s|\.?\Z)| -(?=[\t\n]|\Z)")
_CREDIT = re.compile(r" ?(cr|dr)\b(?!\.? [a-z])\.?")
_CLOSING = re.compile(r" ?\)")
_PROSE = re.compile(r",? {1,2}[a-z]{2}")
_ENDS_CELL = re.compile(r" *(?:[\t\n]|\Z)|  ")


def apply_sign(
    passage: Passage, figure: Figure, kind: str, previous: Mention | None, *, signed: bool = False
) -> None:
    """Widen the figure over the sign around it. `signed` says that it held one, as "$-5" does."""
    negative = signed or _leading(passage, figure, kind, previous)
    measured = kind in ("quantity", "temperature")
    if not measured or passage.at(figure.end - 1) == "%":
        negative = _bracketed(passage, figure, kind, previous, negative=negative) or negative
    if not measured and not negative:
        negative = _trailing(passage, figure, kind)
    if negative:
        figure.values = tuple(-value for value in figure.values)


def _leading(passage: Passage, figure: Figure, kind: str, previous: Mention | None) -> bool:
    start, floor = figure.start, previous.end if previous else 0
    if passage.at(start - 1) == "+" and not passage.at(start - 2).isalnum():
        figure.start -= 1
        return False
    spaced = passage.at(start - 1) == " "
    dash = start - 1 - spaced
    if dash < floor or passage.at(dash) != "-" or passage.text[dash] == "—":
        word = passage.lexicon.minus.before(passage.folded, start, floor) if spaced else None
        # "Price minus 5%" subtracts, so the word counts only where it cannot.
        if (
            word
            and (passage.alone or kind == "temperature")
            and (word[1] == 0 or passage.at(word[1] - 1) == " ")
        ):
            if passage.at(word[1] - 2) != "e" and not passage.behind(word[1]).endswith(
                ("au ", "al ", "lo ", "pelo ")
            ):
                figure.start = word[1]
                return True
        return False
    before = passage.behind(dash)
    if (
        passage.at(dash - 1) in "-/"
        or passage.at(dash - 1).isalnum()
        or (previous and dash == floor)
    ):
        return False
    after_value = previous is not None and passage.folded[floor:dash] == " "
    if spaced and passage.text[dash] != "−":
        if after_value:
            return False  # a range
        opens_cell = before.endswith(("\t", "  ", ": ", ":", "(", "= ")) and bool(before.strip())
        fills_cell = not before.strip() and _ENDS_CELL.match(passage.folded, figure.end)
        if not (passage.alone or opens_cell or fills_cell or kind == "temperature"):
            if (
                before.strip()
                and kind != "quantity"
                and _ENDS_CELL.match(passage.folded, figure.end)
            ):
                figure.doubt = "the dash before it may be a minus sign"
            return False
    elif (
        after_value
        and previous
        and previous.kind == "number"
        and passage.folded[previous.start : floor].isdigit()
    ):
        if passage.folded[figure.start : figure.start + 12].partition(" ")[0].isdigit():
            figure.doubt = "the dash before it may mark a range"
    figure.start = dash
    return True


def _bracketed(
    passage: Passage, figure: Figure, kind: str, previous: Mention | None, *, negative: bool
) -> bool:
    opening = figure.start - 1 - (passage.at(figure.start - 1) == " ")
    if passage.at(opening) != "(" or figure.spelled:
        return False
    if not (closing := _CLOSING.match(passage.folded, figure.end)):
        return False
    if not passage.alone and not negative:
        before = passage.behind(opening)
        in_table = before.endswith(("\t", "  ")) and bool(before.strip())
        ends_cell = _ENDS_CELL.match(passage.folded, closing.end())
        if kind == "quantity" and not (before.endswith("\t") and ends_cell):
            return False  # "VAT (20%)"
        if passage.folded[figure.start : figure.end].isdigit():  # a clause, a year, an area code
            in_row = in_table or before.endswith(": ") or before.rstrip()[-1:].isdigit()
            if not (in_row and (ends_cell or passage.at(closing.end() + 1) in "(0123456789")):
                return False
        if not in_table and _restates(passage, figure, opening, previous):
            return False
        if (
            not in_table
            and _PROSE.match(passage.folded, closing.end())
            and not passage.currencies.after(passage.folded, closing.end())
        ):
            figure.values = (*figure.values, *(-value for value in figure.values))
            figure.note = "brackets in a sentence may or may not mark a negative amount"
            return False
    figure.start, figure.end = opening, closing.end()
    return True


def _restates(passage: Passage, figure: Figure, opening: int, previous: Mention | None) -> bool:
    """Whether brackets repeat the amount before them, in digits or in another currency."""
    if name := passage.currencies.before(
        passage.folded[max(0, opening - 60) : opening].replace("\n", " "), min(opening, 60)
    ):
        if name[0].form == "name":
            return True
    if previous is None or passage.folded[previous.end : opening].strip() not in ("", "only"):
        return False
    if passage.at(previous.start).isalpha() and passage.at(previous.end - 1).isalpha():
        return True
    marks = [
        re.sub(r"[\d\s.,()-]", "", passage.folded[span.start : span.end])
        for span in (previous, figure)
    ]
    return isinstance(previous.value, Money) and bool(marks[1]) and marks[0][:1] != marks[1][:1]


def _trailing(passage: Passage, figure: Figure, kind: str) -> bool:
    if figure.spelled:
        return False
    plain = passage.folded[figure.start : figure.end].isdigit() and not passage.alone
    if (minus := _TRAILING_MINUS.match(passage.folded, figure.end)) and passage.text[
        minus.end() - 1
    ] != "—":
        fills_cell = passage.at(figure.start - 1) == "\t" and passage.at(minus.end()) in "\t\n"
        if (minus[0] == "-" or passage.alone) and (not plain or fills_cell):
            figure.end = minus.end()
            return True
    if (
        not plain
        and (side := _CREDIT.match(passage.folded, figure.end))
        and passage.text[side.start(1)].isupper()
    ):
        figure.end = side.end(1)
        if side[1] == "cr":
            figure.note = "CR marks a credit, read as negative"
            figure.doubt = "a credit is negative on an invoice, but positive on a bank statement"
        return side[1] == "cr"
    return False
