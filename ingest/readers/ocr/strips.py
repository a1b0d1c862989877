"""Strips: where the pieces of writing lie on a page, and the words in each."""

import math
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from sourcemark.ingest.readers.ocr import networks
from sourcemark.ingest.readers.ocr.cells import RULE, SURE, OcrWord
from sourcemark.ingest.readers.ocr.networks import HEIGHT, STEP, Pixels

# The detector's time grows with its pixels. It gets the first number, and up to the second if
# the lines are then lower than the third.
_FIRST_PIXELS, _MOST_PIXELS, _LEAST_HEIGHT = 750_000, 3_000_000, 12
# The detector's chance at the edge of a line's core, and at least somewhere within it.
_EDGE, _PEAK = 0.2, 0.5
_MAX_WIDTH = 6000
# The recogniser is slow to name a space, so this chance of one is enough.
_SPACE = 0.15
# A gap in the ink of this share of a strip's height is a space, whatever the recogniser says.
_GAP = 0.5

INK, WALL = 1, 2
_BLANK = re.compile(b"[^\1]+")


class Strip(NamedTuple):
    x: float  # of its middle
    y: float
    width: float
    height: float
    angle: float  # of its line, in radians clockwise

    @property
    def window(self) -> tuple[slice, slice]:
        """The rows and columns that it takes up, on a page where it is about level."""
        down, across = (self.height + self.width * abs(math.sin(self.angle))) / 2, self.width / 2
        rows = slice(max(0, round(self.y - down)), max(0, round(self.y + down)))
        return rows, slice(max(0, round(self.x - across)), max(0, round(self.x + across)))


class _Letter(NamedTuple):
    text: str
    chance: float
    x: float  # from the strip's middle


def find(page: Pixels, scale: float | None = None) -> list[Strip]:
    area = page.shape[0] * page.shape[1]
    first = scale or min(1.0, math.sqrt(_FIRST_PIXELS / area))
    down, across = (32 * max(1, round(side * first / 32)) for side in page.shape)
    chances = networks.detect(_resized(page, across, down))
    stretch = np.array([page.shape[1] / across, page.shape[0] / down], np.float32)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((chances > _EDGE).astype(np.uint8))
    strips = []
    for label, (left, top, width, height, _) in enumerate(boxes[1:count], 1):
        window = np.s_[top : top + height, left : left + width]
        core = labels[window] == label
        if chances[window][core].max() >= _PEAK and core.sum() > 3:
            points = (np.argwhere(core)[:, ::-1] + (left + 0.5, top + 0.5)) * stretch
            strips.append(_around(points.astype(np.float32), 1 / first))
    if strips and not scale and (low := median(s.height for s in strips) * first) < _LEAST_HEIGHT:
        larger = min(first * 1.4 * _LEAST_HEIGHT / low, math.sqrt(_MOST_PIXELS / area))
        return find(page, larger)
    return strips


def _around(core: Pixels, pixel: float) -> Strip:
    """The detector marks a line shrunk on all sides, by a margin that follows from its shape."""
    (x, y), (width, height), degrees = cv2.minAreaRect(core)
    if width < height:
        width, height, degrees = height, width, degrees + 90
    width, height = width + pixel, height + pixel
    margin = 1.5 * width * height / (width + height)
    angle = math.radians((degrees + 90) % 180 - 90)
    return Strip(x, y, width + margin, height + margin, angle)


def aligned(strip: Strip, angle: float) -> Strip:
    """The strip as one of a page whose lines run at this angle. A short one has none of its own."""
    off = (strip.angle - angle + math.pi / 2) % math.pi - math.pi / 2
    if strip.width > 3 * strip.height:
        return strip._replace(angle=angle + off)
    if abs(off) > math.pi / 4:
        return Strip(strip.x, strip.y, strip.height, strip.width, angle)
    return strip._replace(angle=angle)


def read(
    page: Pixels,
    strip: Strip,
    marks: Pixels | None = None,
    bounds: tuple[float, float] = (-math.inf, math.inf),
    stretch: float = 1.0,
) -> list[OcrWord]:
    """The strip's words, placed from its middle. Letters beyond `bounds` are a neighbour's."""
    width, height = math.ceil(strip.width + 0.4 * strip.height), math.ceil(strip.height)
    steps = min(max(4, round(width / height * stretch * HEIGHT / STEP)), _MAX_WIDTH // STEP)
    image = _resized(cut(page, strip, width, height), steps * STEP, HEIGHT)
    cv2.normalize(image, image, 0, 255, cv2.NORM_MINMAX)
    letters = [x for x in _letters(networks.recognise(image), width) if bounds[0] < x.x < bounds[1]]
    columns = b""
    if marks is not None:
        core = cut(marks, strip, width, math.ceil(0.6 * height), cv2.INTER_NEAREST)
        columns = core.max(axis=0).tobytes()
    return list(_words(letters, columns, width, height))


def cut(image: Pixels, strip: Strip, width: int, height: int, how: int = cv2.INTER_CUBIC) -> Pixels:
    cos, sin = math.cos(strip.angle), math.sin(strip.angle)
    x, y = strip.x - (cos * width - sin * height) / 2, strip.y - (sin * width + cos * height) / 2
    turn, flags = np.array([[cos, -sin, x], [sin, cos, y]]), how | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, turn, (width, height), None, flags, cv2.BORDER_REPLICATE)


def _letters(chances: Pixels, width: int) -> Iterator[_Letter]:
    alphabet, weights = networks.alphabet()
    best = chances.argmax(axis=1)
    rare = weights[best] < 1
    best[rare] = (chances[rare] * weights).argmax(axis=1)
    best[(best == 0) & (chances[:, -1] > _SPACE)] = len(alphabet) - 1
    # A character is named for one step or several in a row.
    for code, group in groupby(range(len(best)), best.item):
        if code:
            at = list(group)
            x = ((median(at) + 0.5) / len(best) - 0.5) * width
            yield _Letter(alphabet[code], float(chances[at, code].max()), x)


def _words(letters: list[_Letter], columns: bytes, width: int, height: int) -> Iterator[OcrWord]:
    """Words end at a space, a gap or a rule. `columns` are the marks along the strip."""
    written = [(at, letter) for at, letter in enumerate(letters) if not letter.text.isspace()]
    if not written:
        return
    top, bottom = -0.36 * height, 0.36 * height

    def word(some: list[_Letter], left: float, right: float) -> OcrWord:
        chances = [letter.chance for letter in some]
        text = "".join(letter.text for letter in some)
        return OcrWord(text, 50 * (min(chances) + median(chances)), left, top, right, bottom)

    some, left = [written[0][1]], written[0][1].x - 0.2 * height
    for (before, last), (at, letter) in pairwise(written):
        start = int(last.x + width / 2)
        between = columns[start : int(letter.x + width / 2)]
        # Where the letters are too pale to count as ink, there is no gap to see.
        gaps = _BLANK.finditer(between if INK in between else b"")
        gap = max(gaps, key=lambda gap: len(gap[0]), default=None)
        # In a typewriter's font, a point has much room on both sides.
        wide = _GAP * height * (1.5 if {last.text, letter.text} & {".", ","} else 1)
        walled = gap is not None and WALL in gap[0]
        if at > before + 1 or walled or (gap and len(gap[0]) > wide):
            ends = [start - width / 2 + x for x in gap.span()] if gap else [(last.x + letter.x) / 2]
            yield word(some, left, ends[0])
            if walled:
                yield OcrWord(RULE, SURE, ends[0], top, ends[-1], bottom)
            some, left = [], ends[-1]
        some.append(letter)
    yield word(some, left, some[-1].x + 0.2 * height)


def _resized(image: Pixels, width: int, height: int) -> Pixels:
    how = cv2.INTER_AREA if height < image.shape[0] else cv2.INTER_CUBIC
    return cv2.resize(image, (width, height), interpolation=how)
