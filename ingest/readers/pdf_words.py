"""A PDF page's characters → runs of text with their places, by the direction they read in."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, repeat

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from sourcemark.ingest.readers import pdf_calls as calls
from sourcemark.ingest.readers.page_runs import SPACE, TOUCHING, WIDE_SPACE, Rect, Run
from sourcemark.ingest.readers.pdf_calls import Four

# The key of text that reads in none of the four directions, such as a watermark.
SLANTED = 4
# Text whose line is lower than this, in points, is too small to read.
_MICROSCOPIC = 2.5
# A typed space is a space up to this many line heights, which justified text can reach.
_STRETCHED_SPACE = 1.5

_WORD = re.compile(r"[^\s\ufffe]+\ufffe?|\ufffe")
_NARROW = re.compile("[.,:/il]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
# PDFium marks a hyphen at the end of a line with U+FFFE.
_PLAIN = str.maketrans(
    {"\ufffe": "-", "\xad": "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
    | dict.fromkeys(map(chr, [*range(32), *range(0x7F, 0xA0)]), "\ufffd")
)

# A word's start and end in the page's text, then its left, top, right and bottom.
_Word = tuple[int, int, float, float, float, float]


@dataclass(slots=True)
class Text:
    """Runs by their quarter turns clockwise, each in the frame that `upright` gives."""

    runs: defaultdict[int, list[Run]] = field(default_factory=lambda: defaultdict(list))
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
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    written = raw.FPDFText_GetText(text_page, 0, count, buffer) - 1
    text = bytes(buffer)[: 2 * written].decode("utf-16-le", "replace")
    if len(text) == count:
        return text
    codes = map(calls.char_code, repeat(calls.address(text_page.raw)), range(count))
    return "".join("\ufffe" if code == 2 else chr(min(code, 0x10FFFF)) for code in codes)


def text_of(text_page: pdfium.PdfTextPage, text: str, crop: Four) -> Text:
    """The runs of `text`: the page's characters, with blanks for any that are not wanted."""
    handle = calls.address(text_page.raw)
    found = Text()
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
        if shown:
            found.runs[turns] = (
                _slanted(text, shown) if turns == SLANTED else _runs(handle, text, shown)
            )
    for runs in found.runs.values():
        for run in runs:
            if not run.text.isascii() or not run.text.isprintable():
                whole = run.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                run.text = whole.translate(_PLAIN)
    return found


def _words(handle: int, text: str) -> dict[int, list[_Word]]:
    """Words by direction. Most are placed by their two ends alone, which is the fast part."""
    spans = [match.span() for match in _WORD.finditer(text)]
    firsts = calls.char_boxes(handle, [start for start, _ in spans])
    lasts = calls.char_boxes(handle, [end - 1 for _, end in spans])
    words: defaultdict[int, list[_Word]] = defaultdict(list)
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


def _pieces(handle: int, start: int, end: int, turns: int) -> Iterator[_Word]:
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


def _slanted(text: str, words: list[_Word]) -> list[Run]:
    run, *others = (Run(text[start:end], *box) for start, end, *box in words)
    for other in others:
        run.extend(" ", other)
    return [run]


def _runs(handle: int, text: str, words: list[_Word]) -> list[Run]:
    """Words joined, in the order they were drawn, wherever only a space parts them."""
    runs: list[Run] = []
    run = Run("", math.inf, math.inf, math.inf, math.inf)
    spaced = _letter_spaced(handle, text, words)
    for index, word in enumerate(words):
        start, end, left, top, right, bottom = word
        height = bottom - top
        gap = (left - run.right) / height
        joint = None
        if -0.3 * height < bottom - run.bottom < 0.3 * height:
            if start in spaced:
                joint = spaced[start]
            elif TOUCHING < gap < 0.3 or _is_one_letter_apart(handle, text, words[index - 1], word):
                joint = " "
            elif gap < _STRETCHED_SPACE:
                joint = _joint(handle, text, words, index)
        if joint is None:
            run = Run(text[start:end], left, top, right, bottom)
            runs.append(run)
        else:
            run.text += joint + text[start:end]
            if right > run.right:
                run.right = right
            elif left < run.left:
                run.left = left
    return _rejoin_justified(runs)


def _is_one_letter_apart(handle: int, text: str, before: _Word, word: _Word) -> bool:
    """Whether two words in a font of fixed pitch have a single space between them."""
    gap = word[2] - before[4]
    pitch = (word[4] - word[2]) / (word[1] - word[0])
    pitch_before = (before[4] - before[2]) / (before[1] - before[0])
    if not (0.9 * gap < pitch < 1.1 * gap and 0.9 * gap < pitch_before < 1.1 * gap):
        return False
    if not (text[before[1] - 1].isdigit() and text[word[0]].isdigit()):
        return True
    # Digits are equally wide in any font, so only a narrow sign nearby can tell.
    if narrow := _NARROW.search(text, max(0, word[0] - 20), word[0] + 40):
        left, _, right, _ = calls.char_boxes(handle, [narrow.start()])[0]
        return 0.9 * gap < right - left < 1.1 * gap
    return False


def _joint(handle: int, text: str, words: list[_Word], index: int) -> str | None:
    """What goes before a word on its line: nothing, a space, or None if it starts a cell."""
    before = words[index - 1]
    start, end, left, top, right, bottom = words[index]
    height = max(bottom - top, before[5] - before[3])
    gap = (left - before[4]) / height
    if gap < -SPACE:
        backwards = _RIGHT_TO_LEFT.search(text, before[0], end)
        return " " if backwards and abs(before[2] - right) < WIDE_SPACE * height else None
    numbers = text[before[1] - 1].isdigit() and text[start].isdigit()
    typed = start > before[1] and not calls.char_is_generated(handle, before[1])
    if gap <= TOUCHING:
        # A footnote's mark or raised cents must not become more digits of the number.
        raised = abs(bottom - before[5]) > 0.1 * height
        return " " if typed or (numbers and raised) else ""
    if gap < SPACE:
        return " "
    if typed and _is_stretched_space(handle, words, index):
        return " "
    return " " if gap < WIDE_SPACE and not numbers else None


def _is_stretched_space(handle: int, words: list[_Word], index: int) -> bool:
    """Whether the typed blank before a word is one space, as wide as the others on its line."""
    before, word = words[index - 1], words[index]
    gap = word[2] - before[4]
    left, top, right, bottom = calls.char_boxes(handle, [before[1]])[0]
    # PDFium gives several spaces as one, so only their width tells. The text may be turned.
    spaces = gap / (min(right - left, top - bottom) or gap)
    if abs(spaces - round(spaces)) < 0.02:
        return round(spaces) == 1
    around = pairwise(words[max(0, index - 2) : index + 2])
    return sum(abs(b[2] - a[4] - gap) < 0.05 * gap for a, b in around) > 1


def _letter_spaced(handle: int, text: str, words: list[_Word]) -> dict[int, str]:
    """For each letter that continues a letter-spaced stretch, by index, what goes before it."""
    joints: dict[int, str] = {}
    letters = [word for word in words if word[1] - word[0] == 1]
    stretches: list[list[_Word]] = []
    for a, b in pairwise(letters):
        if (
            b[0] - a[1] <= 3
            and not text[a[1] : b[0]].strip(" ")
            and 0 < b[2] - a[4] < 2 * (b[5] - b[3])
        ):
            if not stretches or stretches[-1][-1] is not a:
                stretches.append([a])
            stretches[-1].append(b)
    for stretch in stretches:
        gaps = [(b[2] - a[4]) / (b[5] - b[3]) for a, b in pairwise(stretch)]
        tracking = min(gaps)
        spelt = {text[word[0]] for word in stretch}
        is_word = sum(map(str.isalpha, spelt)) > 2
        if len(stretch) > 2 and tracking < (1.0 if is_word else SPACE):
            for word, gap in zip(stretch[1:], gaps, strict=True):
                typed = not calls.char_is_generated(handle, word[0] - 1)
                if is_word or gap < tracking + SPACE:
                    joints[word[0]] = " " if typed or gap > tracking + 0.2 else ""
    return joints


def _rejoin_justified(runs: list[Run]) -> list[Run]:
    """Mend lines of prose that justification spread into single words at equal distances."""
    mended: list[Run] = []
    index = 0
    while index < len(runs):
        first, stop = runs[index], index + 1
        if " " not in first.text and stop + 2 < len(runs):
            gap = runs[stop].left - first.right
            while (
                stop < len(runs)
                and 0 < gap < 3 * (first.bottom - first.top)
                and abs(runs[stop].left - runs[stop - 1].right - gap) < 0.05 * gap
            ):
                stop += 1
            line = runs[index:stop]
            if len(line) > 3 and sum(run.text[0].islower() for run in line) >= len(line) / 2:
                for run in line[1:]:
                    first.extend(" ", run)
            else:
                stop = index + 1
        mended.append(first)
        index = stop
    return mended
