"""Scale a value as its headings say. Where they may or may not apply, give both readings."""

import re
from decimal import Decimal

from sourcemark.domain.values import Mention, Money, Number, Quantity
from sourcemark.normalize.amounts.scaling import (
    SIGNED,
    as_written,
    in_powers,
    scale_named,
    subject_around,
)
from sourcemark.normalize.amounts.table_figures import TableFigure
from sourcemark.normalize.candidates import scaled, with_readings
from sourcemark.normalize.context.blocks import Block, GovernedLine
from sourcemark.normalize.context.captions import (
    StatedScale,
    says,
    subject_of,
)
from sourcemark.normalize.context.cells import ValueLabels, surroundings
from sourcemark.normalize.context.rows import PageLine
from sourcemark.normalize.context.scale_lookalikes import lookalike_after
from sourcemark.normalize.lexicon.folds import fold
from sourcemark.normalize.passage import Passage

_TOKEN = re.compile(r"[a-z]+|[^\sa-z0-9]")
_UNIT_CELL = re.compile(r"[^1-9 ]{1,12}(?: [^1-9 ]{1,9}){0,2}")
_PERCENT = re.compile(r"[)\t]{1,8}%(?! ?\w)|\)? ?\)?%|x\b")
_SPACED = re.compile(r"-?\d{1,3}(?: \d{3})+")
_GROUP = re.compile(r"\d{3}(?!\d|[.,]\d{3})")
_SENTENCE = re.compile(r"\.\s|\)\n")
_IN_FULL = re.compile(r"[.,]\d\d(?!\d)|[.,]000|[.,]\d{3}[.,]\d{3}")


def under_heading(passage: Passage, mention: Mention) -> Mention:
    """The mention as its label, its column or the heading over its table scales it."""
    percent = isinstance(mention.value, Quantity) and mention.value.unit == "percent"
    percent = percent or bool(_PERCENT.match(passage.folded, mention.end))
    if percent or _has_own_scale(passage, mention):
        return mention
    around, reach = surroundings(passage.index, mention.start), passage.conventions.reach
    place = reach.place(passage.index, mention.start) if reach else None
    if own := _own_scale(mention, around, place):
        return in_powers(mention, (own.power,) if own.sure else (own.power, 0), own)
    if place and place.block:
        mention = _with_its_parts(passage, mention, place.line, place.block)
        return TableFigure(passage, mention, place, place.block, around).read()
    if column := scale_named(around.heading, mention, whole=True):
        return in_powers(mention, (column.power,) if column.sure else (column.power, 0), column)
    if not place or not place.loose or mention.kind == "quantity":
        return mention
    # Outside a table, a heading may still reach money, and shares if it names them.
    subject, scale = subject_around(passage, mention), place.loose[0]
    if subject == "shares" and scale.shares:
        return in_powers(mention, (scale.shares, 0), scale)
    plain = place.line.kind == "prose" or re.fullmatch(r"\d\d?|\d{4}", as_written(passage, mention))
    if subject or (mention.kind == "number" and plain):
        return mention
    if place.standing and scale.power == reach.of_sentences and _is_plain_sum(passage, mention):
        return in_powers(mention, (scale.power,), scale)
    return in_powers(mention, (*(scale.power for scale in place.loose), 0), scale)


def before_other_scale(passage: Passage, mention: Mention) -> Mention | None:
    """Both readings of "120 Mkr", if a word that looks like its scale was left unread."""
    found = mention.kind != "quantity" and lookalike_after(passage.index, mention.end)
    if not found or _has_own_scale(passage, mention):
        return None
    values = [*(scaled(value, found.power) for value in mention.readings), *mention.readings]
    return with_readings(mention, values, f"{passage.text[found.start : found.end]!r} may scale it")


def _with_its_parts(passage: Passage, mention: Mention, row: PageLine, block: Block) -> Mention:
    """Add the three figures that "330 262 453" may be, where single spaces part the columns."""
    written = passage.text[mention.start : mention.end]
    if row.width > 1 or not _SPACED.fullmatch(written) or mention.kind == "quantity":
        return mention
    alone = row.cells[0].start >= mention.start and row.cells[-1].end <= mention.end
    columns = (c for other in block.rows[:40] for c in other.cells[1:] if not _GROUP.match(c.words))
    if not ((alone or mention.doubt) and any(columns)):
        return mention
    whole, parts = mention.readings[0], map(Decimal, written.split())
    apart = [Money(n, whole.currency) if isinstance(whole, Money) else Number(n) for n in parts]
    return with_readings(
        mention, [*mention.readings, *apart], f"{written!r} may be several figures"
    )


def _is_plain_sum(passage: Passage, mention: Mention) -> bool:
    """Whether nothing suggests that money in a sentence is a price, or is written in full."""
    written = as_written(passage, mention)
    before = _SENTENCE.split(passage.folded[max(0, mention.start - 300) : mention.start])[-1]
    after = _SENTENCE.split(passage.folded[mention.end : mention.end + 120])[0]
    priced = says("priced", f"{before} {after}".replace("\n", " "))
    return bool(SIGNED.search(written)) and not (priced or _IN_FULL.search(written))


def _has_own_scale(passage: Passage, mention: Mention) -> bool:
    written, lexicon = as_written(passage, mention), passage.lexicon
    for token in _TOKEN.finditer(written):
        marker = lexicon.currencies.after(written, token.start())
        if (marker and marker[0].power) or lexicon.scales.after(token[0], 0):
            return True
        if mention.kind != "quantity" and lexicon.short_scales.after(token[0], 0):
            return True
    return False


def _own_scale(
    mention: Mention, around: ValueLabels, place: GovernedLine | None
) -> StatedScale | None:
    """The scale stated for this value's row alone: beside it, or in its label."""
    # A column of units stands after the figure, or after the row's label.
    cells = (around.beside(1), around.beside(1 - around.column) if around.column > 1 else "")
    for cell in filter(_UNIT_CELL.fullmatch, cells):
        if found := scale_named(cell, mention, whole=True):
            return found
    in_row = place and place.line.kind == "row"
    if place and not in_row and place.line.kind != "caption" and not around.table:
        return None
    # In a sentence, the words before an amount are no label if they hold another.
    if not (around.table or in_row) and re.search(r"[1-9]", around.label[-30:]):
        return None
    if in_row and subject_of(fold(around.heading)) in ("ratio", "note"):
        return None
    # "billion" may end the "$8.3" of the line above.
    goes_on = place and place.wrapped[-1:].isdigit() and around.label[:1].islower()
    return None if goes_on else scale_named(around.label, mention, whole=False)
