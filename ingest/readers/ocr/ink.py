"""A level page's ink, which shows what the detector misses: rules, gaps and lone figures."""

from typing import NamedTuple

import cv2
import numpy as np

from sourcemark.ingest.readers.ocr.networks import Pixels
from sourcemark.ingest.readers.ocr.strips import INK, WALL, Strip


class Inked(NamedTuple):
    page: Pixels  # less its upright rules, which would be read as 1
    marks: Pixels  # nothing, `INK` or `WALL`


def survey(page: Pixels, found: list[Strip], line: float) -> Inked:
    """`line` is the usual height of a strip."""
    step = max(1, round(line / 6))
    ground = cv2.resize(cv2.medianBlur(page[::step, ::step].copy(), 11), page.shape[::-1])
    depth = cv2.absdiff(page, ground)
    # Well below the level that best parts ink from paper, so that grey writing counts.
    ink = (depth > 0.6 * cv2.threshold(depth, 0, INK, cv2.THRESH_OTSU)[0]).view(np.uint8)
    uprights = _unbroken(ink, 1, 1.5 * line)
    uprights -= _unbroken(uprights, line / 4, 1)
    for strip in found:
        if strip.height > 1.3 * line and strip.width > strip.height:
            uprights[strip.window] = 0  # a heading's stems are as long as a rule
    walls = cv2.dilate(uprights, np.ones((1, 3), np.uint8)) > 0
    ink[cv2.dilate(_unbroken(ink, 2 * line, 1), np.ones((3, 1), np.uint8)) > 0] = 0
    ink[walls] = WALL
    return Inked(np.where(walls, ground, page), ink)


def missed(marks: Pixels, found: list[Strip], line: float) -> list[Strip]:
    """Marks of a letter's height that no strip holds, on a row with one that is held."""
    rest = (marks == INK).view(np.uint8)
    for strip in found:
        rest[strip._replace(width=strip.width + line / 2).window] = 0
    rest = cv2.morphologyEx(rest, cv2.MORPH_CLOSE, _kernel(line / 3, line / 8))
    boxes = cv2.connectedComponentsWithStats(rest)[2][1:]
    rows = np.array([strip.y for strip in found])
    return [
        Strip(left + width / 2, top + height / 2, width + 0.3 * line, 1.7 * height, 0)
        for left, top, width, height, _ in boxes[np.abs(boxes[:, 3] / line - 0.6) < 0.25].tolist()
        if (abs(rows - top - height / 2) < 0.25 * line).any() and width > 0.12 * height
    ]


def _unbroken(ink: Pixels, across: float, down: float) -> Pixels:
    """The ink that runs on for this far across and down."""
    return cv2.morphologyEx(ink, cv2.MORPH_OPEN, _kernel(across, down))


def _kernel(across: float, down: float) -> Pixels:
    return np.ones((int(down) | 1, int(across) | 1), np.uint8)
