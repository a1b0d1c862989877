"""A page's strips → its lines of words, with what the detector missed put right by the ink."""

import cmath
import math
from statistics import median

from sourcemark.ingest.readers.ocr import ink, strips
from sourcemark.ingest.readers.ocr.cells import RULE, SURE, Line, OcrWord, confidence
from sourcemark.ingest.readers.ocr.networks import HEIGHT, Pixels
from sourcemark.ingest.readers.ocr.strips import Strip
from sourcemark.ingest.workers import heartbeat

# The recogniser's time grows with a strip's width. One this many times as long as it is high is
# narrowed to so many pixels a letter. With fewer, doubled letters and digits are read as one.
_LONG, _LETTER = 12, 19
_ASKEW = 0.3  # radians, between a strip and the lines of its page


def read(page: Pixels, found: list[Strip], angle: float) -> tuple[list[Line], list[Strip]]:
    """The lines that run at this angle, in the levelled frame, and the strips that do not."""
    turn, line = cmath.rect(1, angle), median(strip.height for strip in found)
    middles = [complex(strip.x, strip.y) / turn for strip in found]
    top = min(at.imag - strip.height for at, strip in zip(middles, found, strict=True))
    bottom = max(at.imag + strip.height for at, strip in zip(middles, found, strict=True))
    sides = [(complex(x, y) / turn).real for x in (0, page.shape[1]) for y in (0, page.shape[0])]
    left, right = min(sides), max(sides)
    origin, size = complex(left, top), complex(math.ceil(right - left), math.ceil(bottom - top))
    middle = (origin + size / 2) * turn
    whole = Strip(middle.real, middle.imag, size.real, size.imag, angle)
    level = {
        Strip(at.real - left, at.imag - top, strip.width, strip.height, strip.angle - angle): strip
        for at, strip in zip(middles, found, strict=True)
    }
    inked = ink.survey(strips.cut(page, whole, int(size.real), int(size.imag)), [*level], line)
    odd = [strip for strip in level if _is_odd(strip, line)]
    usual = [strip for strip in level if strip not in odd]
    lone = ink.missed(inked.marks, usual, line)
    readings = {strip: _read(inked, strip, usual) for strip in lone}
    readings = {strip: words for strip, words in readings.items() if confidence(words) >= SURE}
    askew = []
    for strip in odd:
        length = max(strip.width, strip.height)
        own = [s for s in lone if abs(s.x - strip.x) < line and abs(s.y - strip.y) < length / 2]
        if sum(s.height for s in own if s in readings) < length / 2:
            readings = {s: words for s, words in readings.items() if s not in own}
            if abs(strip.angle) > _ASKEW:
                askew.append(level[strip])
            else:
                usual.append(strip)
    pitch = 0.0  # the width of a letter, in the narrowest print of the long strips so far
    for strip in sorted(usual, key=lambda strip: strip.height - strip.width):
        long = strip.width > _LONG * strip.height
        readings[strip] = words = _read(inked, strip, usual, pitch * long)
        if long and confidence(words) >= SURE:
            pitch = min(pitch or math.inf, _pitch(words))
    lines = _lines(readings, inked.marks)
    return [[word.moved(left, top) for word in line] for line in lines], askew


def _is_odd(strip: Strip, line: float) -> bool:
    """The detector may take a column of lone figures for one piece, or only part of a figure."""
    narrow = strip.width < 1.3 * strip.height
    return abs(strip.angle) > _ASKEW or (narrow and not 0.8 < strip.height / line < 1.5)


def _pitch(words: list[OcrWord]) -> float:
    return sum(w.right - w.left for w in words) / sum(len(w.text) for w in words)


def _read(inked: ink.Inked, strip: Strip, others: list[Strip], pitch: float = 0) -> list[OcrWord]:
    """A strip's words. Where they are unsure or crowded, it is read again a little wider."""
    heartbeat()
    beside = [s for s in others if abs(s.y - strip.y) < min(s.height, strip.height) / 2]
    # Each bound is halfway between this strip's end and its neighbour's.
    halfway = [
        (s.x - strip.x + math.copysign(1, s.x - strip.x) * (strip.width - s.width) / 2) / 2
        for s in beside
        if abs(s.x - strip.x) > abs(s.width - strip.width) / 2
    ]
    bounds = (
        max((x for x in halfway if x < 0), default=-math.inf),
        min((x for x in halfway if x > 0), default=math.inf),
    )
    scale = HEIGHT / strip.height
    stretch = min(1.0, _LETTER / (pitch * scale)) if pitch else 1.0
    words = strips.read(inked.page, strip, inked.marks, bounds, stretch)
    if stretch < 1 and words and _pitch(words) < 0.9 * pitch:
        words = []
    if words and all(word.confidence >= SURE for word in words):
        return words
    again = strips.read(inked.page, strip, inked.marks, bounds, 1.3 * stretch)
    return max(again, words, key=confidence)


def _lines(readings: dict[Strip, list[OcrWord]], marks: Pixels) -> list[Line]:
    """The strips' words, each strip following the one that points at it."""
    lines: list[Line] = []
    placed = [
        [word.moved(strip.x, strip.y + math.tan(strip.angle) * word.left) for word in words]
        for strip, words in readings.items()
        if words and (confidence(words) >= SURE or strip.width > 1.3 * strip.height)
    ]
    for words in sorted(placed, key=lambda words: words[0].left):
        first = words[0]
        line = min(lines, key=lambda line: _drop(line[-1], first), default=None)
        if line and _drop(line[-1], first) < 0.6:
            row = marks[min(max(0, int(first.top + first.bottom) // 2), len(marks) - 1)]
            walled = strips.WALL in row[max(0, int(line[-1].left)) : int(first.right)]
            line += [first._replace(text=RULE)] * walled + words
        else:
            lines.append(words)
    return lines


def _drop(last: OcrWord, word: OcrWord) -> float:
    """How far a word stands off the line that ends with `last`, in line heights."""
    height = min(word.bottom - word.top, last.bottom - last.top)
    if word.left < last.right - 2 * height:
        return math.inf
    return abs(word.top + word.bottom - last.top - last.bottom) / 2 / height
