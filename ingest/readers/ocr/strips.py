"""Strips: where the pieces of writing lie on a page, and the words in each."""

import math
from collections.abc import Iterator
from itertools import groupby
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from sourcemark.ingest.readers.ocr import networks
from sourcemark.ingest.readers.ocr.cells import Word
from sourcemark.ingest.readers.ocr.networks import HEIGHT, STEP, Pixels

# The detector's time grows with its pixels. It gets the first number, and up to the second if
# the lines are then lower than the third.
_FIRST_PIXELS, _MOST_PIXELS, _LEAST_HEIGHT = 500_000, 3_000_000, 10
# The detector's chance at the edge of a line's core, and at least somewhere within it.
_EDGE, _PEAK = 0.2, 0.5
_MAX_WIDTH = 6000
# The recogniser is slow to name a space, so this chance of one is enough.
_SPACE = 0.15


class Strip(NamedTuple):
    x: float  # of its middle
    y: float
    width: float
    height: float
    angle: float  # of its line, in radians clockwise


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


def read(page: Pixels, strip: Strip, stretch: float = 1.0) -> list[Word]:
    """The strip's words, placed from its middle and along its line."""
    width, height = math.ceil(strip.width + 0.4 * strip.height), math.ceil(strip.height)
    cos, sin = math.cos(strip.angle), math.sin(strip.angle)
    x, y = strip.x - (cos * width - sin * height) / 2, strip.y - (sin * width + cos * height) / 2
    cut = cv2.warpAffine(
        page,
        np.array([[cos, -sin, x], [sin, cos, y]]),
        (width, height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    # A narrowed strip is read sooner, but loses doubled letters and digits.
    steps = min(max(4, round(width / height * stretch * HEIGHT / STEP)), _MAX_WIDTH // STEP)
    cut = _resized(cut, steps * STEP, HEIGHT)
    cv2.normalize(cut, cut, 0, 255, cv2.NORM_MINMAX)
    words, step = [], width / steps
    for text, confidence, first, last in _words(networks.recognise(cut)):
        reach = 0.5 * (last - first) / (len(text) - 1) if len(text) > 1 else 0.2 * height / step
        left, right = ((at + 0.5) * step - width / 2 for at in (first - reach, last + reach))
        words.append(Word(text, confidence, left, -0.36 * height, right, 0.36 * height))
    return words


def _words(chances: Pixels) -> Iterator[tuple[str, float, int, int]]:
    """Each word, the confidence in it, and the steps of its first and last characters."""
    best, alphabet = chances.argmax(axis=1), networks.alphabet()
    best[(best == 0) & (chances[:, -1] > _SPACE)] = len(alphabet) - 1
    # A character is named for one step or several in a row.
    named = [(code, list(at)) for code, at in groupby(range(len(best)), best.item) if code]
    for is_space, group in groupby(named, lambda each: alphabet[each[0]].isspace()):
        if not is_space:
            word = list(group)
            sureness = [float(chances[at, code].max()) for code, at in word]
            text = "".join(alphabet[code] for code, _ in word)
            yield text, 50 * (min(sureness) + median(sureness)), word[0][1][0], word[-1][1][-1]


def _resized(image: Pixels, width: int, height: int) -> Pixels:
    how = cv2.INTER_AREA if height < image.shape[0] else cv2.INTER_CUBIC
    return cv2.resize(image, (width, height), interpolation=how)
