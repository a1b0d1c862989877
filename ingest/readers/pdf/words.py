"""A PDF page's characters → runs of text with their places, by the direction they read in."""

import math
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, repeat

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from sourcemark.ingest.readers.layout.runs import SPACE, Rect, TextRun
from sourcemark.ingest.readers.pdf import calls, signs
from sourcemark.ingest.readers.pdf.calls import Four
from sourcemark.ingest.readers.pdf.joints import PdfWord, runs_of

# The key of text that reads in none of the four directions, such as a watermark.
SLANTED = 4
# Stands for a struck-out character until lines are set, so that it leaves no gap behind.
_CROSSED_OUT = "\uffff"
# Text whose line is lower than this, in points, is too small to read.
_MICROSCOPIC = 2.5

_WORD = re.compile(r"[^\s\ufffe]+\ufffe?|\ufffe")
_TWICE = re.compile(r"([^\s\uffff])(?=\1)")
_ODD = re.compile("[\0-\t\v\f\x0e-\x1f\x7f-\x9f\xad\ud800-\udfffﬀ-ﬄ\ufffe\uffff]")
# PDFium marks a hyphen at the end of a line with U+FFFE.
_PLAIN = str.maketrans(
    {"\ufffe": "-", "\xad": "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
    | dict.fromkeys(map(chr, [*range(32), *range(0x7F, 0xA0)]), "\ufffd")
)


@dataclass(slots=True)
class PdfText:
    """Runs by their quarter turns clockwise, each in the frame that `upright` gives."""

    runs: defaultdict[int, list[TextRun]] = field(default_factory=lambda: defaultdict(list))
    hidden: int = 0  # characters left out as microscopic or off the page


def upright(box: Four, turns: int) -> Rect:
    """A left, top, right and bottom in PDF space, in the frame where such text reads upright."""
    left, top, right, bottom = box
    if turns == 1:
        return -top, -right, -bottom, -left
    if turns == 2:
        return -right, bottom, -left, top
    if turns == 3:
        return bottom, left, top, right
    return left, -top, right, -bottom


def characters(text_page: pdfium.PdfTextPage) -> str:
    """The page's text, with one character for each of PDFium's indices."""
    count = raw.FPDFText_CountChars(text_page)
    if count <= 0:
        return ""
    handle = calls.address(text_page.raw)
    text = calls.page_text(handle, count)
    if len(text) == count:
        return text
    codes = map(calls.char_code, repeat(handle), range(count))
    return "".join("\ufffe" if code == 2 else chr(min(code, 0x10FFFF)) for code in codes)


def text_of(
    text_page: pdfium.PdfTextPage,
    text: str,
    crop: Four,
    *,
    walls: Sequence[Four] = (),
    rules: Sequence[Four] = (),
    is_layer: bool = False,
) -> PdfText:
    """The runs of `text`: the page's characters, with blanks for any that are not wanted."""
    handle = calls.address(text_page.raw)
    found = PdfText()
    text = _without_doubles(handle, text)
    for turns, words in _words(handle, text).items():
        left, top, right, bottom = upright(crop, turns)
        least = min(_MICROSCOPIC, (bottom - top) / 300)
        shown = [
            word
            for word in words
            if word[4] > left and word[2] < right and word[5] > top and word[3] < bottom
            if word[5] - word[3] >= least
        ]
        if len(shown) < len(words):
            dropped = (text[word[0] : word[1]] for word in set(words) - set(shown))
            found.hidden += sum(map(str.isalnum, "".join(dropped)))
        if shown and turns == SLANTED:
            found.runs[turns] = _slanted(text, shown)
        elif shown and is_layer:
            from sourcemark.ingest.readers.pdf import ocr_layer

            found.runs[turns] = ocr_layer.runs_of(handle, text, shown)
        elif shown:
            walled = _walled(shown, walls) if walls and not turns else set()
            signed = set() if turns else signs.after_a_stroke(text, shown, rules)
            found.runs[turns] = runs_of(handle, text, shown, walled, signed)
    if _ODD.search(text):
        for runs in found.runs.values():
            runs[:] = filter(_made_plain, runs)
    if 0 in found.runs and not is_layer:
        signs.join_distant(found.runs[0], walls)
    return found


def _without_doubles(handle: int, text: str) -> str:
    """The text without the characters that are drawn again, slightly apart, to look bold."""
    twins = [found.start() for found in _TWICE.finditer(text)]
    boxes = (calls.char_boxes(handle, [at + step for at in twins]) for step in (0, 1))
    again = {
        at + 1
        for at, first, second in zip(twins, *boxes, strict=True)
        if abs(second[0] - first[0]) < min(0.5 * (first[2] - first[0]), 0.2 * (first[1] - first[3]))
        if abs(second[1] - first[1]) < 0.2 * (first[1] - first[3])
        # Letters also overlap in a ligature or where cells collide, but are not drawn one by one.
        if text[at] in "0123456789.," or _is_drawn_alone(handle, at + 1)
        if abs(calls.char_angle(handle, at)) < 0.1
    }
    return crossed_out(text, again)


def crossed_out(text: str, indices: set[int]) -> str:
    if not indices:
        return text
    return "".join(_CROSSED_OUT if at in indices else char for at, char in enumerate(text))


def _is_drawn_alone(handle: int, at: int) -> bool:
    before, own, after = (calls.char_object(handle, at + step) for step in (-1, 0, 1))
    return own not in (before, after)


def _made_plain(run: TextRun) -> bool:
    """Spell the run with ordinary characters, and say whether any are left."""
    if _ODD.search(run.text):
        whole = run.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        run.text = " ".join(whole.replace(_CROSSED_OUT, "").translate(_PLAIN).split())
    return bool(run.text)


def _words(handle: int, text: str) -> dict[int, list[PdfWord]]:
    """Words by direction. Most are placed by their two ends alone, which is the fast part."""
    spans = list(map(re.Match.span, _WORD.finditer(text)))
    firsts = calls.char_boxes(handle, [start for start, _ in spans])
    lasts = calls.char_boxes(handle, [end - 1 for _, end in spans])
    words: defaultdict[int, list[PdfWord]] = defaultdict(list)
    level = words[0]
    for (start, end), first, last in zip(spans, firsts, lasts, strict=True):
        left, top, first_right, bottom = first
        last_left, _, right, last_bottom = last
        height = top - bottom
        # The room that a letter between the two ends may take, which fixed pitch makes wider.
        room = 0.7 * height
        if first_right - left > room < right - last_left:
            room = 1.05 * (right - last_left)
        on_its_line = -0.1 * height < last_bottom - bottom < 0.1 * height
        if on_its_line and left < last_left < first_right + room * (end - start - 1.7):
            level.append((start, end, left, -top, right, -bottom))
            continue
        quarters = calls.char_angle(handle, start) / (math.pi / 2)
        turns = round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else SLANTED
        if end - start == 1:
            words[turns].append((start, end, *upright(first, turns)))
        else:
            words[turns] += _pieces(handle, start, end, turns)
    return words


def _pieces(handle: int, start: int, end: int, turns: int) -> Iterator[PdfWord]:
    """A word looked at letter by letter, and cut where it jumps or leaves its line."""
    boxes = [upright(box, turns) for box in calls.char_boxes(handle, range(start, end))]
    gaps = [max(b[0] - a[2], a[0] - b[2]) for a, b in pairwise(boxes)]
    tracking = min(gaps) if len(gaps) > 1 else 0.0
    cuts = [0]
    for index, (gap, (a, b)) in enumerate(zip(gaps, pairwise(boxes), strict=True), 1):
        height = max(a[3] - a[1], b[3] - b[1])
        off_line = min(abs(b[3] - a[3]), abs(b[1] - a[1]) + 0.1 * height) > 0.1 * height
        if turns != SLANTED and (gap - max(tracking, 0) > SPACE * height or off_line):
            cuts.append(index)
    for low, high in pairwise([*cuts, len(boxes)]):
        lefts, tops, rights, bottoms = zip(*boxes[low:high], strict=True)
        yield start + low, start + high, min(lefts), min(tops), max(rights), max(bottoms)


def _slanted(text: str, words: list[PdfWord]) -> list[TextRun]:
    run, *others = (TextRun(text[word[0] : word[1]], *word[2:]) for word in words)
    for other in others:
        run.extend(" ", other)
    return [run]


def _walled(words: list[PdfWord], walls: Sequence[Four]) -> set[int]:
    """The starts of the words that a table's upright rule parts from what is on their left."""
    xs = [wall[0] for wall in walls]
    walled = set()
    for before, (start, end, left, top, _, bottom) in pairwise(words):
        if (stop := bisect(xs, left)) and xs[stop - 1] > (reach := left - (bottom - top)):
            reach = max(reach, before[4] - 1) if before[4] < left else reach
            in_boxes = end - start == before[1] - before[0] == 1  # a letter in each, on a form
            near = walls[bisect(xs, reach) : stop]
            if not in_boxes and any(wall[1] < -(top + bottom) / 2 < wall[3] for wall in near):
                walled.add(start)
    return walled
