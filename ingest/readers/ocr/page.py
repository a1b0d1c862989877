"""Reads the text in a picture of a page, whichever way it lies."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np
from PIL import Image

from sourcemark.ingest.readers.layout.page import Flow, fractions
from sourcemark.ingest.readers.layout.runs import Rect, TextRun
from sourcemark.ingest.readers.ocr import rows, strips
from sourcemark.ingest.readers.ocr.cells import SURE, cells_of, confidence
from sourcemark.ingest.readers.ocr.networks import Pixels
from sourcemark.ingest.readers.ocr.strips import Strip

# Confidence, out of 100: below the first a page was not read to any purpose, and below the second
# a line is probably not writing.
_LEGIBLE, _JUNK = 70, 50
_LEAST_INK = 24  # levels of grey; less is the paper's grain
_MAX_SIDE = 23_000  # OpenCV turns no picture whose diagonal is longer than 32,767 pixels
_SAMPLE = 4  # strips that are enough to tell which way up a page is


@dataclass(frozen=True, slots=True)
class _Levelled:
    """The frame in which a page's lines are level. Points are complex, so `turn` multiplies."""

    turn: complex
    width: int
    height: int

    def place(self, left: float, top: float, right: float, bottom: float) -> Rect:
        """A box in this frame, as fractions of the page."""
        corners = [complex(x, y) * self.turn for x in (left, right) for y in (top, bottom)]
        xs, ys = [c.real / self.width for c in corners], [c.imag / self.height for c in corners]
        return fractions(min(xs), min(ys), max(xs), max(ys))

    def from_page(self, left: float, top: float, right: float, bottom: float) -> Rect:
        """The inverse of `place`, for a box of text: its middle moves and its size is kept."""
        at = complex((left + right) * self.width, (top + bottom) * self.height) / 2 / self.turn
        across, down = (right - left) * self.width / 2, (bottom - top) * self.height / 2
        return at.real - across, at.imag - down, at.real + across, at.imag + down


def read(picture: Image.Image, known: Sequence[Flow]) -> tuple[list[Flow], bool]:
    picture = picture.reduce(math.ceil(max(picture.size) / _MAX_SIDE))
    page = np.array(picture)
    for flow in known:
        for run in flow.runs:
            place = flow.place(run.left, run.top, run.right, run.bottom)
            left, top, right, bottom = (np.array(place) * (picture.size * 2)).round().astype(int)
            if (typed := page[top : bottom + 1, max(0, left - 2) : right + 3]).size:
                typed[:] = np.median(typed)
    if not (found := _find(page)):
        return list(known), True
    angle = _upright(page, found)
    frame = _Levelled(cmath.rect(1, angle), *picture.size)
    lines, askew = rows.read(page, [strips.aligned(strip, angle) for strip in found], angle)
    words = [word for line in lines for word in line]
    legible = len(words) < 5 or confidence(words) >= _LEGIBLE
    if not any(word.confidence >= SURE and len(word.text) > 1 for word in words):
        return list(known), legible
    runs = list(cells_of(line for line in lines if confidence(line) >= _JUNK))
    apart = list(_stamps(page, askew))
    for flow in known:
        if flow.upright and math.cos(angle) > 0.7:
            for run in flow.runs:
                place = flow.place(run.left, run.top, run.right, run.bottom)
                runs.append(TextRun(run.text, *frame.from_page(*place), run.ocr))
        else:
            apart.append(flow)
    return [Flow(runs, frame.place, upright=abs(angle) < 0.01), *apart], legible


def _find(page: Pixels) -> list[Strip]:
    """The strips within the part of the page that has ink."""
    edges = cv2.morphologyEx(page[::2, ::2], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    x, y, width, height = (2 * n for n in cv2.boundingRect((edges > _LEAST_INK).view(np.uint8)))
    if min(width, height) < 8:
        return []
    left, top = max(0, x - 32), max(0, y - 32)
    inked = page[top : y + height + 32, left : x + width + 32]
    found = strips.find(cv2.normalize(inked, np.empty_like(inked), 0, 255, cv2.NORM_MINMAX))
    return [strip._replace(x=strip.x + left, y=strip.y + top) for strip in found]


def _direction(found: list[Strip]) -> float:
    """The angle at which most of the writing runs, one way or the other."""
    rough = cmath.phase(sum(cmath.rect(s.width - s.height, 2 * s.angle) for s in found)) / 2
    long = [strips.aligned(strip, rough) for strip in found if strip.width > 3 * strip.height]
    along = [strip for strip in long if abs(strip.angle - rough) < math.pi / 4]
    weighted = [s.angle for s in along for _ in range(round(s.width / s.height))]
    square = round(rough / (math.pi / 2)) * math.pi / 2 * (len(found) > 2)
    return median(weighted) if weighted else square


def _upright(page: Pixels, found: list[Strip]) -> float:
    """The angle at which the page reads."""
    angle = _direction(found)
    sample = sorted(found, key=lambda s: abs(s.width / s.height - 9))[:_SAMPLE]

    def sureness(angle: float) -> float:
        return confidence([w for s in sample for w in strips.read(page, strips.aligned(s, angle))])

    if (as_it_lies := sureness(angle)) < 97 and sureness(angle + math.pi) > as_it_lies + 3:
        return angle + math.pi
    return angle


def _stamps(page: Pixels, askew: list[Strip]) -> Iterator[Flow]:
    """Writing that runs another way than the page's, as a stamp or up a margin."""
    for strip in askew:
        ways = (strip._replace(angle=strip.angle + half) for half in (0, math.pi))
        way, words = max(((s, strips.read(page, s)) for s in ways), key=lambda w: confidence(w[1]))
        if confidence(words) >= SURE:
            frame = _Levelled(cmath.rect(1, way.angle), page.shape[1], page.shape[0])
            at = complex(way.x, way.y) / frame.turn
            runs = cells_of([[word.moved(at.real, at.imag) for word in words]])
            yield Flow(list(runs), frame.place, upright=False)
