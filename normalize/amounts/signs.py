"""Whether an amount is negative, as people and accountants write it."""

import re
from typing import Literal

from sourcemark.domain.values import Mention, Money
from sourcemark.normalize.amounts.numerals import Figure
from sourcemark.normalize.amounts.scale_words import END_OF_RANGE
from sourcemark.normalize.candidates import magnitudes
from sourcemark.normalize.lexicon.languages import spellings, table
from sourcemark.normalize.lexicon.phrases import word_before
from sourcemark.normalize.passage import Passage

FigureKind = Literal["money", "number", "percentage", "temperature", "measure"]

BOOKKEEPERS_MINUS = ("-/-", "./.")  # Dutch and German

_TRAILING_MINUS = re.compile(r"-(?![\w.,(/-]| ?[$€£]? ?\d)|-(?=  |\.\s|\.?\Z)")
_SPACED_MINUS = re.compile(r" -(?= *(?:[\t\n]|\Z))")
_SIDE = re.compile(r" ?([a-z]{1,6})\b(?!\.? [a-z])")
_CLOSING = {"(": re.compile(r" ?\)|(?=\t%?\))"), "<": re.compile(">")}
_GOES_ON = re.compile(r",? {1,2}[a-z]{2}|[.,;:](?!\d)")
_CLAUSE_ENDS = re.compile(r"[.,;)]| *(?:[\t\n]|\Z)|  ")
_OPENS_LINE = re.compile(r" ?\n *(?:[$€£]|[a-z]{3} )? ?\d")
_IN_CREDIT = re.compile(r" (?:in )?credit(?=\.?(?:[\t\n]|\Z))")
_PROSE = re.compile(r"(?:[a-z]+,? ){6}\Z")
_BAR = re.compile(r"\| *(?:\*\*)?\Z")  # of a table in Markdown
_FIGURES_TO_END = re.compile(r"(?: (?:\$ ?)?(?:\(?\d[\d.,]{0,20}\)?%?|-)){0,20} *(?=\n|\Z)")
_ACCOUNTED = re.compile(r"\(|\d,\d{3}(?!\d)")
_PHONE = re.compile(r" \d{3} ?\d{4}")
_FIGURE = re.compile(r"[\d\s.,()-]")


def take_sign(passage: Passage, figure: Figure, sort: FigureKind, previous: Mention | None) -> None:
    """Widen the figure over the signs around it."""
    before = passage.folded[max(0, figure.start - 2) : figure.start].rstrip(" ")[-1:]
    if not figure.negative and (before in "+-." or passage.alone or sort == "temperature"):
        _take_leading(passage, figure, sort, previous)
    if before and before in "△▲▼" and sort in ("money", "number"):
        figure.may_also_be([-value for value in figure.values], "a triangle may be a minus sign")
    if before in "(<+-" and sort in ("money", "number", "percentage"):
        _take_brackets(passage, figure, sort, previous)
    if sort in ("money", "number") and not figure.negative and not figure.spelled:
        _take_trailing(passage, figure)


def take_inner_sign(passage: Passage, figure: Figure, previous: Mention | None) -> None:
    """Take a sign that parts the digits from what they count: "(1.2) million", "12,50- €"."""
    folded, lexicon, end = passage.folded, passage.lexicon, figure.end + 1
    mark = passage.at(figure.end)
    if figure.spelled or not (mark == "-" or (mark == ")" and passage.at(figure.start - 1) == "(")):
        return
    plain = folded[figure.start : figure.end].isdigit()
    currency = lexicon.currencies.after(folded, end)
    if mark == "-":  # but not the range "10.50-€20", nor "500-euro note"
        if plain or not currency or "\n" in folded[end : currency[1]]:
            return
        spaced = currency[1] == end and passage.at(currency[2]) == " "
        if passage.at(currency[2] + spaced).isdigit():
            return
    else:
        glued = passage.at(end).isalpha() and not plain and lexicon.short_scales.after(folded, end)
        measured = passage.at(end) == "%" or glued or lexicon.scales.after(folded, end)
        if not (measured or (currency and (passage.alone or not plain))):
            return
        if _restates(passage, figure, figure.start - 1, previous):
            return
        figure.start -= 1
        if glued:
            figure.scale(glued[0], end := glued[2])
    figure.end, figure.negative = end, True


def _take_leading(
    passage: Passage, figure: Figure, sort: FigureKind, previous: Mention | None
) -> None:
    start, floor = figure.start, previous.end if previous else 0
    spaced = passage.at(start - 1) == " "
    at = start - 1 - spaced
    sign = passage.at(at) if at >= floor else ""
    if sign == "+" and not spaced and not passage.at(at - 1).isalnum():
        figure.start = at
    elif sign in ("-", ".") and passage.folded.endswith(BOOKKEEPERS_MINUS, floor, at + 1):
        if passage.at(at - 3) != "+":
            figure.start, figure.negative = at - 2, True
    elif sign == "-":
        if _is_minus(passage, figure, sort, at, previous):
            figure.start, figure.negative = at, True
    elif spaced and (passage.alone or sort == "temperature"):
        # "Price minus 5%" subtracts, so the word counts only where it cannot.
        word = passage.lexicon.minus.before(passage.folded, start, floor)
        if word and not passage.lexicon.at_least.before(passage.folded, start):
            figure.start, figure.negative = word[1], True


def _is_minus(
    passage: Passage, figure: Figure, sort: FigureKind, dash: int, previous: Mention | None
) -> bool:
    """Tell a minus sign from a hyphen, a bullet, a pause and the dash of a range."""
    written, joined = passage.text[dash], passage.at(dash - 1)
    if joined.isdigit() or (previous and previous.end == dash):
        figure.doubt = figure.doubt or END_OF_RANGE
        return False
    if joined == "-" and previous and previous.end == dash - 1:
        return written != passage.text[dash - 1] or sort == "temperature"  # "-5--10 °C"
    if (written == "—" and not passage.alone) or joined in "-/":
        return False
    if joined == ":" and written == "-":  # "Total:-" is British and Indian punctuation
        if dash + 1 == figure.start:
            figure.may_also_be([-value for value in figure.values], "':-' may be no minus sign")
        return False
    ends_cell = passage.ends_cell(figure.end)
    if joined.isalpha():  # "Discount-5.00"
        if ends_cell and sort in ("money", "number"):
            figure.doubt = "the dash before it may be a minus sign"
        return False
    if written == "−":
        return True
    after_value = previous is not None and passage.folded[previous.end : dash] == " "
    if sort == "measure" and not passage.alone and not passage.behind(dash).strip(" "):
        figure.doubt = "the dash before it may be a minus sign"  # but is more likely a bullet
        return False
    if dash + 1 == figure.start:
        if after_value and previous and _may_open_range(passage, previous, figure):
            if passage.follows(previous.start, "numbers", "between"):
                figure.doubt = figure.doubt or END_OF_RANGE
                return False
            figure.may_also_be([-value for value in figure.values], "the dash may mark a range")
        return True
    before = _BAR.sub("\t", passage.behind(dash))
    opens_cell = before.endswith(("\t", "  ", ": ", ":", "(", "= ")) and bool(before.strip())
    if after_value:
        return False
    if passage.alone or opens_cell or sort == "temperature":
        return True
    if ends_cell and not before.strip():
        figure.doubt = None if before.endswith("\t") else "the dash before it may be a bullet"
        return True
    if ends_cell and sort in ("money", "number"):
        figure.doubt = "the dash before it may be a minus sign"
    return False


def _may_open_range(passage: Passage, previous: Mention, figure: Figure) -> bool:
    """Whether two numbers rise, and are whole as in "10 € -20 €" or follow "between"."""
    lower, upper = next(iter(magnitudes(previous)), None), figure.values[0]
    if lower is None or not 0 <= lower < upper:
        return False
    announced = passage.follows(previous.start, "numbers", "between")
    return announced or "." not in f"{lower}{upper}"


def _take_brackets(
    passage: Passage, figure: Figure, sort: FigureKind, previous: Mention | None
) -> None:
    opening = figure.start - 1 - (passage.at(figure.start - 1) == " ")
    pattern = _CLOSING.get(passage.at(opening))
    closing = pattern and not figure.spelled and pattern.match(passage.folded, figure.end)
    if not closing:
        return
    if not (passage.alone or figure.negative):
        before = _BAR.sub("\t", passage.behind(opening, 80))
        in_table = before.endswith(("\t", "  ")) and bool(before.strip())
        if not _may_be_negative(passage, figure, sort, before, closing.end()):
            last = _FIGURES_TO_END.match(passage.folded, closing.end())
            if sort == "number" and (last or passage.ends_cell(closing.end())) and before.strip():
                figure.doubt = "its brackets may mark a negative amount"
            return
        if not in_table and _restates(passage, figure, opening, previous):
            return
        goes_on = _GOES_ON.match(passage.folded, closing.end()) or _PROSE.search(before)
        expected = before.endswith(": ") or passage.follows(opening, "numbers", "before_amount")
        if goes_on and not (in_table or expected):
            why = "brackets in a sentence may or may not mark a negative amount"
            figure.may_also_be([-value for value in figure.values], why)
            return
        if previous and previous.kind == "money" and previous.end == opening - 1 and not in_table:
            figure.doubt = "its brackets may be an aside on the amount before"
    figure.start, figure.end, figure.negative = opening, closing.end(), True


def _may_be_negative(
    passage: Passage, figure: Figure, sort: FigureKind, before: str, end: int
) -> bool:
    """Whether brackets hold more than a rate, a clause's number, a year or an area code."""
    if sort == "percentage":  # "VAT (20%)"
        return before.endswith("\t") and passage.ends_cell(end)
    if not passage.folded[figure.start : figure.end].isdigit():
        return True
    in_row = before.endswith(("\t", "  ", ": ")) or before.rstrip(" )")[-1:].isdigit()
    labelled = bool(before.strip()) or before.endswith("\t")
    # Where single spaces part a statement's columns, its other figures show the row.
    rest, short = _FIGURES_TO_END.match(passage.folded, end), figure.end - figure.start < 4
    if rest and short and labelled and (rest[0].strip() or before.endswith(" - ")):
        in_statement = passage.conventions.reach and not _PHONE.fullmatch(rest[0])
        if in_statement or _ACCOUNTED.search(rest[0]):
            return True
    return in_row and labelled and (passage.ends_cell(end) or passage.at(end + 1) in "(0123456789")


def _restates(passage: Passage, figure: Figure, opening: int, previous: Mention | None) -> bool:
    """Whether brackets repeat the amount before them, in digits or in another currency."""
    before = passage.folded[max(0, opening - 60) : opening].replace("\n", " ")
    name = passage.lexicon.currencies.before(before, len(before))
    if name and name[0].form == "name":
        return True
    word = word_before(before, len(before))
    if any(numbers.knows(word) for numbers in passage.lexicon.numbers):
        return True
    if previous is None or opening - previous.end > len(" only  "):
        return False
    if passage.folded[previous.end : opening].strip() not in ("", "only"):
        return False
    if passage.at(previous.end - 1).isalpha() and figure.power:
        return True
    if passage.at(previous.start).isalpha() and passage.at(previous.end - 1).isalpha():
        return True
    theirs, ours = (_FIGURE.sub("", passage.folded[s.start : s.end]) for s in (previous, figure))
    return isinstance(previous.value, Money) and bool(ours) and theirs[:1] != ours[:1]


def _take_trailing(passage: Passage, figure: Figure) -> None:
    folded = passage.folded
    plain = folded[figure.start : figure.end].isdigit() and not passage.alone
    minus = _TRAILING_MINUS.match(folded, figure.end) or _SPACED_MINUS.match(folded, figure.end)
    if minus and passage.text[minus.end() - 1] != "—":
        fills_cell = passage.at(figure.start - 1) == "\t" and passage.at(minus.end()) in "\t\n"
        if not (plain or fills_cell) and _may_wrap(passage, figure, minus.end()):
            figure.may_also_be([-value for value in figure.values], "the dash may mark a range")
        elif passage.alone or fills_cell or (minus[0] == "-" and not plain):
            figure.end, figure.negative = minus.end(), True
        elif not plain:
            figure.doubt = "the dash after it may be a minus sign"
    elif plain:
        return
    elif _IN_CREDIT.match(folded, figure.end) and figure.values[0].as_tuple().exponent:
        figure.may_also_be([-value for value in figure.values], "a credit may be negative")
    elif side := _SIDE.match(folded, figure.end):
        _take_side(passage, figure, side)


def _may_wrap(passage: Passage, figure: Figure, end: int) -> bool:
    """Whether "100 €-" may be a range that goes on in the next line."""
    without_cents = "." not in str(figure.values[0])
    return without_cents and _OPENS_LINE.match(passage.folded, end) is not None


def _take_side(passage: Passage, figure: Figure, side: re.Match[str]) -> None:
    """Take the CR or DR of a statement. Which is negative depends on whose books it is from."""
    sides = table("currencies")["sides"]
    local = spellings(sides.get(passage.conventions.language, ""))
    if not passage.text[side.start(1)].isupper():
        crores = "INR" in passage.conventions.named or passage.conventions.currency == "INR"
        if crores or side[1] in local or not _CLAUSE_ENDS.match(passage.folded, side.end()):
            return
    if side[1] in spellings(sides["credit"]):
        figure.end, figure.negative = side.end(), True
        figure.note = "CR marks a credit, read as negative"
        figure.doubt = "a credit is negative on an invoice, but positive on a bank statement"
    elif side[1] in spellings(sides["debit"]):
        figure.end = side.end()
        figure.doubt = "a debit is positive on an invoice, but negative on a bank statement"
    elif side[1] in local:
        figure.doubt = "the letter after it may mark a debit or a credit"
