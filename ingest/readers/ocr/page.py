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
from sourcemark.ingest.readers.ocr import strips
from sourcemark.ingest.readers.ocr.cells import SURE, Line, Word, cells_of, confidence
from sourcemark.ingest.readers.ocr.networks import Pixels
from sourcemark.ingest.readers.ocr.strips import Strip
from sourcemark.ingest.workers import heartbeat

# Confidence, out of 100: below the first a page was not read to any purpose, and below the
# second a strip is probably not writing.
_LEGIBLE, _JUNK = 70, 50
_LEAST_INK = 24  # levels of grey; less is the paper's grain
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
    page = np.array(picture)
    for flow in known:
        for run in flow.runs:
            box = np.array(flow.place(run.left, run.top, run.right, run.bottom)) * (
                picture.size * 2
            )
            left, top, right, bottom = box.round().astype(int)
            if (typed := page[top : bottom + 1, max(0, left - 2) : right + 3]).size:
                typed[:] = np.median(typed)
    if not (found := _find(page)):
        return list(known), True
    angle, found = _upright(page, found)
    frame = _Levelled(cmath.rect(1, angle), *picture.size)
    readings = [(strip, _read(page, strip)) for strip in found]
    words = [word for _, words in readings for word in words]
    legible = len(words) < 5 or confidence(words) >= _LEGIBLE
    kept = [(strip, words) for strip, words in readings if confidence(words) >= _JUNK]
    if not any(word.confidence >= SURE and len(word.text) > 1 for word in words):
        return list(known), legible
    runs, apart = list(cells_of(_lines(kept, angle))), []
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
    weighted = [s.angle for s in long for _ in range(round(s.width / s.height))]
    return median(weighted) if weighted else 0.0


def _upright(page: Pixels, found: list[Strip]) -> tuple[float, list[Strip]]:
    """The angle at which the page reads, and its strips set that way."""
    angle = _direction(found)
    sample = sorted(found, key=lambda s: abs(s.width / s.height - 9))[:_SAMPLE]

    def sureness(angle: float) -> float:
        return confidence([w for s in sample for w in strips.read(page, strips.aligned(s, angle))])

    if (as_it_lies := sureness(angle)) < 97 and sureness(angle + math.pi) > as_it_lies + 3:
        angle += math.pi
    return angle, [strips.aligned(strip, angle) for strip in found]


def _read(page: Pixels, strip: Strip) -> list[Word]:
    """A strip's words. Where they are unsure, it is read again a little wider."""
    heartbeat()
    words = strips.read(page, strip)
    if all(word.confidence >= SURE for word in words) and words:
        return words
    return max(strips.read(page, strip, 1.3), words, key=confidence)


def _lines(readings: list[tuple[Strip, list[Word]]], angle: float) -> Iterator[Line]:
    """The words in the levelled frame, each strip following the one that points at it."""
    lines: list[Line] = []
    placed = []
    for strip, words in readings:
        at, slope = complex(strip.x, strip.y) / cmath.rect(1, angle), math.tan(strip.angle - angle)
        placed.append([word.moved(at.real, at.imag + slope * word.left) for word in words])
    for words in sorted(placed, key=lambda words: words[0].left):
        first = words[0]

        def drop(line: Line, first: Word = first) -> float:
            last = line[-1]
            height = min(first.bottom - first.top, last.bottom - last.top)
            if first.left < last.right - 2 * height:
                return math.inf
            return abs(first.top + first.bottom - last.top - last.bottom) / 2 / height

        if lines and drop(nearest := min(lines, key=drop)) < 0.6:
            nearest += words
        else:
            lines.append(words)
    return iter(lines)
