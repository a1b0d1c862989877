"""What stands between two words on a PDF page: nothing, a space, or the edge of a cell."""

import math
import re
from itertools import pairwise

from sourcemark.ingest.readers.layout.runs import SPACE, TOUCHING, WIDE_SPACE, TextRun
from sourcemark.ingest.readers.lines import raised
from sourcemark.ingest.readers.pdf import calls

# A typed space is a space up to this many line heights, which justified text can reach.
_STRETCHED_SPACE = 1.5

_NARROW = re.compile("[.,:/il]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")

# A word's start and end in the page's text, then its left, top, right and bottom.
PdfWord = tuple[int, int, float, float, float, float]


def runs_of(
    handle: int, text: str, words: list[PdfWord], walled: set[int], signed: set[int]
) -> list[TextRun]:
    """Words joined, in the order they were drawn, wherever only a space parts them."""
    runs: list[TextRun] = []
    run = TextRun("", math.inf, math.inf, math.inf, math.inf)
    spaced = _letter_spaced(handle, text, words)
    for index, word in enumerate(words):
        start, end, left, top, right, bottom = word
        written, height = "-" * (start in signed) + text[start:end], bottom - top
        gap, rise = (left - run.right) / height, (run.bottom - bottom) / height
        joint = None
        if start in walled:
            pass
        elif rise > 0.2 and written.isdigit() and _is_superscript(word, run):
            joint, written = "", raised(written)
        elif -0.3 < rise < 0.3:
            if start in spaced:
                joint = spaced[start]
            elif TOUCHING < gap < 0.3:
                joint = "" if written.isupper() and _is_tracked(handle, words, index) else " "
            elif gap < _STRETCHED_SPACE:
                fixed = _is_one_letter_apart(handle, text, words[index - 1], word)
                joint = " " if fixed else _joint(handle, text, words, index)
        if joint is None:
            run = TextRun(written, left, top, right, bottom, walled=start in walled)
            runs.append(run)
        else:
            run.text += joint + written
            if right > run.right:
                run.right = right
            elif left < run.left:
                run.left = left
    return _rejoin_justified(runs)


def _is_superscript(word: PdfWord, run: TextRun) -> bool:
    """A footnote's mark or raised cents, which must not become more digits of a number."""
    _, _, left, top, _, bottom = word
    height = run.bottom - run.top
    return bottom - top < 0.9 * height and bottom > run.top and abs(left - run.right) < 0.2 * height


def _is_tracked(handle: int, words: list[PdfWord], index: int) -> bool:
    """Whether the gap before a word is only that between the letters of a spread-out heading."""
    before, word = words[index - 1], words[index]
    if not calls.char_is_generated(handle, before[1]):
        return False
    height = word[5] - word[3]
    for start, end, *_ in (word, before, *words[index + 1 : index + 2]):
        if end - start > 1:
            boxes = calls.char_boxes(handle, range(start, end))
            tracking = max(b[0] - a[2] for a, b in pairwise(boxes))
            return tracking > 0.06 * height and word[2] - before[4] < tracking + 0.09 * height
    return False


def _is_one_letter_apart(handle: int, text: str, before: PdfWord, word: PdfWord) -> bool:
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


def _joint(handle: int, text: str, words: list[PdfWord], index: int) -> str | None:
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
        off_line = abs(bottom - before[5]) > 0.1 * height
        return " " if typed or (numbers and off_line) else ""
    if gap < SPACE:
        return " "
    if typed and _is_stretched_space(handle, words, index):
        return " "
    return " " if gap < WIDE_SPACE and not numbers else None


def _is_stretched_space(handle: int, words: list[PdfWord], index: int) -> bool:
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


def _letter_spaced(handle: int, text: str, words: list[PdfWord]) -> dict[int, str]:
    """For each letter that continues a letter-spaced stretch, by index, what goes before it."""
    joints: dict[int, str] = {}
    letters = [word for word in words if word[1] - word[0] == 1]
    stretches: list[list[PdfWord]] = []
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


def _rejoin_justified(runs: list[TextRun]) -> list[TextRun]:
    """Mend lines of prose that justification spread into single words at equal distances."""
    mended: list[TextRun] = []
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
