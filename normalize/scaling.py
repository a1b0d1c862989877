"""Apply a heading such as "in thousands" to a value, or say that it may apply."""

import re
from bisect import bisect_right

from sourcemark.normalize.cells import Surroundings, Table, surroundings
from sourcemark.normalize.folding import fold
from sourcemark.normalize.headings import (
    ScaleHeading,
    names_currency,
    scale_headings,
    scale_in_name,
)
from sourcemark.normalize.languages import in_any_language
from sourcemark.normalize.passage import Passage
from sourcemark.normalize.readings import doubted, magnitudes, readings, scaled, with_readings
from sourcemark.normalize.values import Mention, Quantity

_TOKEN = re.compile(r"[a-z]+|[^\sa-z0-9]")
_UNIT_CELL = re.compile(r"[^1-9 ]{1,12}(?: [^1-9 ]{1,9}){0,2}")
_SENTENCE = re.compile(r"(?<![^\W\d])(?:[^\W\d]++,? ){12}")
_ENDS_ROW = re.compile(r"(?>(?:[ ()%$€£-]|[.,]?\d){0,200})(?:\n|\Z)")
_ROW_OF_FIGURES = re.compile(r"\d(?<!19\d\d)(?<!20\d\d)\D{0,5}\n")
_LONGEST_TITLE = 400  # characters between a heading and its table
_LONGEST_TABLE = 4000  # characters, for a table that is laid out with spaces


def under_heading(passage: Passage, mention: Mention) -> Mention:
    """The mention as its own column, its row or the heading over its table scales it."""
    percent = isinstance(mention.value, Quantity) and mention.value.unit == "percent"
    if percent or _has_own_scale(passage, mention):
        return mention
    around = surroundings(passage.index, mention.start)
    headings = scale_headings(passage.index)
    number = bisect_right(headings, mention.start, key=lambda heading: heading.start)
    above = headings[number - 1] if number else None
    if own := _own_scale(mention, around):
        return _scale(mention, own, around)
    if above and _governs(passage, above, mention, around):
        if mention.kind == "money":
            mention = _scale(mention, above, around, inherited=True)
            if not _is_past_gap(passage, above, mention):
                return mention
    elif mention.kind == "quantity":
        return mention
    if words := above.words if above else passage.conventions.scale_heading:
        return doubted(mention, f"the heading {words!r} may scale this value")
    return mention


def _has_own_scale(passage: Passage, mention: Mention) -> bool:
    written, lexicon = passage.folded[mention.start : mention.end], passage.lexicon
    for token in _TOKEN.finditer(written):
        marker = lexicon.currencies.after(written, token.start())
        if (marker and marker[0].power) or lexicon.scales.after(token[0], 0):
            return True
        if mention.kind != "quantity" and lexicon.short_scales.after(token[0], 0):
            return True
    return False


def _own_scale(mention: Mention, around: Surroundings) -> ScaleHeading | None:
    """The scale stated for this value alone: beside it, over its column, or in its label."""
    # A column of units stands after the figure, or after the row's label.
    cells = (around.beside(1), around.beside(1 - around.column) if around.column > 1 else "")
    units = [cell for cell in cells if _UNIT_CELL.fullmatch(cell)]
    # In a sentence, the words before an amount are no label if they hold another.
    label = around.label if around.table or not re.search(r"[1-9]", around.label[-30:]) else ""
    for name in filter(None, (*units, around.heading, label)):
        found = scale_in_name(name, whole=name is not label)
        if found and (mention.kind != "quantity" or not found.has_currency):
            return found
    return None


def _governs(
    passage: Passage, heading: ScaleHeading, mention: Mention, around: Surroundings
) -> bool:
    """Whether the value is in a row of the table that the heading stands over."""
    text = passage.text
    if around.table:
        return _heads_table(text, heading, around.table) and mention.start >= around.table.start
    if mention.start - heading.end > _LONGEST_TABLE or not _ENDS_ROW.match(text, mention.end):
        return False
    between = text[heading.end : mention.start]
    if "\n" not in between or "\t" in between or "\n\n\n" in between:
        return False
    line = text[max(0, heading.start - _LONGEST_TITLE) : heading.start].rpartition("\n")[2]
    rest = between.partition("\n")[0]
    labels_a_row = re.search(r"\d[.,]\d|:\s*\d|\s(?!19|20)\d+\s*\Z", rest) and line.strip()
    return not labels_a_row and not _SENTENCE.search(between)


def _heads_table(text: str, heading: ScaleHeading, table: Table) -> bool:
    if heading.start >= table.start:  # in the header, it covers all unless it has its own column
        row = text[max(table.start, heading.start - _LONGEST_TITLE) : heading.start]
        first = not row.rpartition("\n")[2].rpartition("\t")[0].strip()
        spanning = first and sum(map(bool, table.headings)) == 1
        return heading.start < table.body and (spanning or "\t" not in row.rpartition("\n")[2])
    if table.start - heading.end > _LONGEST_TITLE:
        return False
    between = text[heading.end : table.start]
    return "\t" not in between and between.count("\n") <= 4 and not _SENTENCE.search(between)


def _scale(
    mention: Mention, heading: ScaleHeading, around: Surroundings, *, inherited: bool = False
) -> Mention:
    names = fold(f"{around.label}\t{around.heading}")
    per_share = any(words in names for words in in_any_language("money", "per_share"))
    if not heading.sure or (per_share and (inherited or heading.has_exceptions)):
        return doubted(mention, f"the heading {heading.words!r} may scale this value")
    values = [scaled(value, heading.power) for value in readings(mention)]
    # "Dividend (€)" under "in millions of euros", or 1.25 under "except per share data".
    restated = inherited and heading.has_currency and names_currency(fold(around.label))
    priced = any(n.as_tuple().exponent == -2 and abs(n) < 1000 for n in magnitudes(mention))
    if (restated and around.table) or (heading.has_exceptions and priced):
        note = f"this may be an exception to the heading {heading.words!r}"
        return with_readings(mention, [*values, *readings(mention)], note)
    return with_readings(mention, values, f"scaled by the heading {heading.words!r}")


def _is_past_gap(passage: Passage, heading: ScaleHeading, mention: Mention) -> bool:
    """Whether figures and then a blank line come first, so that this may be another table."""
    between = passage.folded[heading.end : min(mention.start, heading.end + _LONGEST_TABLE)]
    gap = between.rfind("\n\n")
    return gap > 0 and _ROW_OF_FIGURES.search(between, 0, gap + 1) is not None
