"""Minus signs that a PDF does not set as part of their figure: drawn ones, and distant ones."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise

from sourcemark.ingest.readers.layout.runs import TextRun
from sourcemark.ingest.readers.pdf.calls import Four
from sourcemark.ingest.readers.pdf.joints import PdfWord

# More short strokes than this on a page belong to a chart or to dashed lines.
_MOST_STROKES = 300
# A table's other rows are looked for within this many line heights.
_TABLE_REACH = 25

_CURRENCY = r"(?:[A-Z]{0,2}[$£€¥] ?|[A-Z]{3} )"
_AMOUNT = re.compile(
    rf"{_CURRENCY}\d[\d.,'’]*|\d[\d.,'’ ]*(?:[.,]\d\d\b| ?[$£€¥])|\d+(?:,\d{{3}})+"
)
_FIGURE = re.compile(rf"{_CURRENCY}?\d[\d.,'’ ]*(?:[$£€¥]|[A-Z]{{3}})?")
_MINUS = re.compile(r"[-−–] ?[$£€¥]?")

_Beside = tuple[TextRun | None, TextRun | None]  # what stands before a run on its line, and after


def after_a_stroke(text: str, words: list[PdfWord], rules: Sequence[Four]) -> set[int]:
    """The starts of the amounts that have a short, lone stroke just before them."""
    strokes = [rule for rule in rules if rule[2] - rule[0] < 20]
    signed = set()
    for x0, y0, x1, y1 in strokes if len(strokes) < _MOST_STROKES else ():
        y, length = -(y0 + y1) / 2, x1 - x0
        line = [w for w in words if 0.35 < (y - w[3]) / (w[5] - w[3]) < 0.72]
        for start, _, left, top, _, bottom in line:
            height = bottom - top
            if not (-0.15 < (left - x1) / height < 0.6 and 0.2 < length / height < 1.1):
                continue
            near = (w for w in line if w[2] < left and w[4] > x0 - height)
            is_range = any(w[4] > x0 + 1.5 or text[w[1] - 1].isdigit() for w in near)
            dashed = any(abs(o[1] - y0) < 1 and 0 < x0 - o[0] < 3 * length for o in strokes)
            if _AMOUNT.match(text, start) and not is_range and not dashed:
                signed.add(start)
    return signed


def join_distant(runs: list[TextRun], walls: Sequence[Four]) -> None:
    """Give a figure the minus that an accounting format sets at the far side of its cell."""
    signs = [at for at, run in enumerate(runs) if len(run.text) < 4 and _MINUS.fullmatch(run.text)]
    if len(signs) > _MOST_STROKES:
        return

    @cache  # every dash in a column asks about the same rows
    def beside(at: int) -> _Beside:
        run, middle = runs[at], (runs[at].top + runs[at].bottom) / 2
        line = sorted((o for o in runs if o.top < middle < o.bottom), key=lambda o: o.left)
        before = next((a for a, b in pairwise(line) if b is run), None)
        return before, next((b for a, b in pairwise(line) if a is run), None)

    pairs = [(runs[at], figure) for at in signs for figure in _signed_by(at, runs, beside, walls)]
    for sign, figure in pairs:
        figure.text = "-" + sign.text[1:].strip() + figure.text
        runs.remove(sign)


def _signed_by(
    index: int, runs: list[TextRun], beside: Callable[[int], _Beside], walls: Sequence[Four]
) -> Iterator[TextRun]:
    """The figure after a dash, unless the dash may be a column's nil or a label's separator."""
    sign, (label, figure) = runs[index], beside(index)
    if label is None or figure is None or not _FIGURE.fullmatch(figure.text):
        return
    height, y = sign.bottom - sign.top, -(sign.top + sign.bottom) / 2
    edges = [wall[0] for wall in walls if wall[1] < y < wall[3]]
    if any(sign.right - 1 < x < figure.left for x in edges):
        return
    opens_a_cell = any(max(label.right, sign.left - height) < x < sign.right for x in edges)
    is_boxed = opens_a_cell and any(x > figure.right - 1 for x in edges)
    # What stands before the figure's column in the table's other rows.
    befores = [
        (beside(at)[0], run)
        for at, run in enumerate(runs)
        if run.right > figure.left and run.left < figure.right + height
        if height / 2 < abs(run.top - sign.top) < _TABLE_REACH * height
    ]
    if any(
        before
        and not _MINUS.fullmatch(before.text)
        and before.left > label.right
        and before.right > sign.left - (0 if is_boxed else 4 * height)
        for before, _ in befores
    ):
        return
    has_unsigned = any(
        before
        and before.right < sign.left
        and abs(run.right - figure.right) < 1
        and _FIGURE.fullmatch(run.text)
        for before, run in befores
    )
    if is_boxed or (not label.is_figure and (label.text.endswith(":") or has_unsigned)):
        yield figure
