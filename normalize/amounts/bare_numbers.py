"""Give a bare number the currency or unit that its table, its key or its document states."""

import re

from sourcemark.domain.values import Mention, Money
from sourcemark.normalize.amounts.quantities import in_sizes
from sourcemark.normalize.amounts.unit_expressions import read_unit, sizes_of
from sourcemark.normalize.candidates import doubted, magnitudes, with_readings
from sourcemark.normalize.context.blocks import GovernedLine
from sourcemark.normalize.context.cells import ValueLabels, surroundings
from sourcemark.normalize.context.scale_headings import scale_in_name
from sourcemark.normalize.lexicon.currencies import Currency
from sourcemark.normalize.lexicon.folds import Index, fold
from sourcemark.normalize.lexicon.languages import in_any_language, table
from sourcemark.normalize.passage import Passage

_TOKEN = re.compile(r"[a-z]+|[^\sa-z0-9]")
_WORD = re.compile(r"[a-z]+")
_BEFORE_UNIT = re.compile(r"[(\[_,]|\b(?:in|en|em)\b|\A| (?=(?:[a-z]{2}[23²³]?|%)[ .:]*\Z)")
_NO_AMOUNT = re.compile(r"(?<![\d.,])(?:['’]?000s?|(?:19|20)\d\d(?= \D|\t))(?![\d.,])")
_FIGURE = re.compile(r"[-(\d].*")
_NAMES_A_PERIOD = ("year", "month", "week", "day", "hour", "second")


def as_money(passage: Passage, mention: Mention) -> Mention:
    """Read a bare number as money."""
    around = surroundings(passage.index, mention.start)
    currency, amounts = _currency_around(passage, mention, around), magnitudes(mention)
    if around.beside(-1) == "(" and around.beside(1) == ")":
        amounts = [-amount for amount in amounts]
    elif around.beside(1).lower() in table("currencies")["sides"].values():
        mention = doubted(mention, "the next cell marks it as a debit or a credit")
    return with_readings(mention, [Money(amount, currency) for amount in amounts])


def _currency_around(passage: Passage, mention: Mention, around: ValueLabels) -> str | None:
    """The currency in its row's currency column, beside it, over it or in its label."""
    headings = around.table.headings if around.table else []
    columns = [at - around.column for at, heading in enumerate(headings) if _has(heading, "keys")]
    # "Original currency" is that of "Original amount", and no column's is that of "Amount (EUR)".
    named = _currencies_in(passage, around.heading) if columns else ()
    foreign = _has(around.heading, "foreign")
    others = [
        at
        for at in columns
        if len(named) == 1 or (_has(headings[around.column + at], "foreign") and not foreign)
    ]
    columns = [at for at in columns if at not in others]
    cells = [around.beside(at) for at in columns if len(columns) == 1]
    sides = ["" if at in others else around.beside(at) for at in (1, -1)]
    for cell in cells + (sides[::-1] if _currencies_lead(passage, around) else sides):
        if currency := _cell_currency(passage, cell):
            return passage.conventions.resolve(currency)[0]
    reach = passage.conventions.reach
    place = reach.place(passage.index, mention.start) if reach else None
    scales = (place.block.scales if place.block else place.loose) if place else ()
    own = filter(None, (scale_in_name(name, whole=True) for name in (around.heading, around.label)))
    if any(scale.guessed for scale in scales) or any(scale.guessed for scale in own):
        return None  # "Rm" is rand, and no ringgit
    units, stated = _in_statement(passage, mention, place)
    for name in (*units, around.heading, around.label):
        if len(found := _currencies_in(passage, name)) == 1:
            # Under "£m", a row or a column called "US dollar" may well be in pounds.
            agrees = found <= stated or not stated or scale_in_name(name, whole=True)
            return found.pop() if agrees else None
    if stated - {None}:
        return stated.pop() if len(stated) == 1 else None
    return None if others else passage.conventions.currency


def _in_statement(
    passage: Passage, mention: Mention, place: GovernedLine | None
) -> tuple[list[str], set[str | None]]:
    """The headers over a figure in a scaled table, and the currencies that the table is in."""
    if not place or not place.block:
        return [], set()
    block, number = place.block, place.line.figure_at(mention.start, mention.end)
    columns, astray = ([], []) if number is None else block.headers(place.line, number)
    # Codes count by their case, which a folded header has lost.
    units = [
        words.upper() for words in columns if len(words) < 4 or scale_in_name(words, whole=True)
    ]
    if not block.sure:
        return units, set()
    stated = _currencies_in(passage, block.scales[0].clause)
    # A header that has lost its columns, as "RMB RMB US$", may give this one any of its currencies.
    if len(lost := _currencies_in(passage, " ".join(astray).upper())) > 1:
        return units, stated | lost
    signs = (cell.sign or _FIGURE.sub("", cell.words) for cell in block.rows[0].cells)
    return units, stated or _currencies_in(passage, " ".join(signs))


def _has(heading: str, words: str) -> bool:
    return not in_any_language("money", words).isdisjoint(_WORD.findall(fold(heading)))


def _currencies_lead(passage: Passage, around: ValueLabels) -> bool:
    """Whether a row is like "$ | 5 | € | 6", by the run of currencies and figures to the left."""
    offset = -1
    while _cell_currency(passage, around.beside(offset)):
        if not any(map(str.isdigit, around.beside(offset - 1))):
            return True
        offset -= 2
    return False


def _cell_currency(passage: Passage, cell: str) -> Currency | None:
    found = passage.lexicon.currencies.after(fold(cell), 0)
    if not found or found[2] < len(cell):
        return None
    return found[0] if not found[0].wordlike or (len(cell) == 3 and cell.isupper()) else None


def _currencies_in(passage: Passage, name: str) -> set[str | None]:
    """The currencies that a heading or label names, but for those of other amounts in it."""
    name = _NO_AMOUNT.sub(" ", name)
    folded, codes, end = fold(name), set(), 0
    for token in _TOKEN.finditer(folded):
        found = token.start() >= end and passage.lexicon.currencies.after(folded, token.start())
        if not found:
            continue
        currency, start, end = found
        priced = (
            folded[end : end + 2].strip()[:1].isdigit() or folded[:start].rstrip()[-1:].isdigit()
        )
        cased = currency.form != "code" or currency.any_case or name[start:end].isupper()
        plain = not currency.wordlike and currency.power >= 0
        if cased and plain and not (priced and currency.form != "code"):
            codes.add(passage.conventions.resolve(currency)[0])
    return codes


def as_quantity(passage: Passage, mention: Mention) -> Mention | None:
    """Read a bare number with the unit in the next cell, its column's heading or its label."""
    around = surroundings(passage.index, mention.start)
    following = around.beside(1) if passage.at(mention.end) == "\t" else ""
    graded = len(following) == 1 and following.isupper()  # a grade or a tax code
    places = [] if graded else [(following, 0)]
    for name in (around.heading, around.label):
        places += [(name, cue.end()) for cue in _BEFORE_UNIT.finditer(name)]
    for name, position in places:
        words = Passage(Index(name), passage.conventions)
        unit = read_unit(words, position, asked=True)
        if not unit or name[unit.end :].strip(" )]:.="):
            continue
        # A whole heading such as "A" or "Year" is no unit, but "kg" and "Days" are.
        period = unit.name in _NAMES_A_PERIOD and not name.endswith("s")
        if position or name is following or not (name.isupper() or period):
            return with_readings(mention, in_sizes(magnitudes(mention), sizes_of(words, unit)))
    return None
