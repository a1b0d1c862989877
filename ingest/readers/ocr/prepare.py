"""Prepares a scan for OCR: even paper, level lines, no rules, and letters of a suitable size."""

import math
import re
from dataclasses import dataclass
from itertools import accumulate, pairwise

from PIL import Image, ImageChops, ImageFilter, ImageOps

from sourcemark.ingest.readers.layout.page import fractions
from sourcemark.ingest.readers.layout.runs import Rect

# What is handed to Tesseract is never larger than an A3 page at 300 dots an inch.
MAX_OCR_PIXELS = 18_000_000
_MAX_SIDE = 32_000  # Tesseract refuses more
_MAX_SKEW = 12  # degrees
# Darkness, out of 255: below the first is the paper's grain, and the second is pale writing.
_LEAST_INK = 24
_GREY_INK = 100
_LEAST_LINE = 12  # pixels

_BOX, _SMOOTH = Image.Resampling.BOX, Image.Resampling.BILINEAR


@dataclass(frozen=True, slots=True)
class Prepared:
    """An image for OCR, and the way back from it to the page."""

    image: Image.Image
    angle: float  # by which the page was turned, in degrees anticlockwise
    page_size: tuple[float, float]  # before it was turned, in this image's pixels

    def place(self, left: float, top: float, right: float, bottom: float) -> Rect:
        """A box in the image, as fractions of the page."""
        sin, cos = math.sin(math.radians(self.angle)), math.cos(math.radians(self.angle))
        corners = [
            (x - self.image.width / 2, y - self.image.height / 2)
            for x in (left, right)
            for y in (top, bottom)
        ]
        xs = [0.5 + (x * cos - y * sin) / self.page_size[0] for x, y in corners]
        ys = [0.5 + (x * sin + y * cos) / self.page_size[1] for x, y in corners]
        return fractions(min(xs), min(ys), max(xs), max(ys))

    def from_page(self, left: float, top: float, right: float, bottom: float) -> Rect:
        """The inverse of `place`, for a box of text: its middle moves and its size is kept."""
        sin, cos = math.sin(math.radians(self.angle)), math.cos(math.radians(self.angle))
        width, height = self.page_size
        x, y = (left + right - 1) / 2 * width, (top + bottom - 1) / 2 * height
        x, y = self.image.width / 2 + x * cos + y * sin, self.image.height / 2 - x * sin + y * cos
        across, down = (right - left) * width / 2, (bottom - top) * height / 2
        return x - across, y - down, x + across, y + down


@dataclass(frozen=True, slots=True)
class Levelled:
    """A page's ink, turned so that its lines are level."""

    ink: Image.Image
    angle: float
    page_size: tuple[int, int]
    line_height: int | None

    def prepare(self, *, line: int, blur: float, bold: bool = False) -> Prepared:
        """Black on white, with lines `line` pixels high. Blur joins a till printer's dots."""
        scale = min(
            max(0.3, min(line / (self.line_height or line), 4.0)),
            math.sqrt(MAX_OCR_PIXELS / _area(self.ink)),
            _MAX_SIDE / max(self.ink.size),
        )
        size = max(1, round(self.ink.width * scale)), max(1, round(self.ink.height * scale))
        ink = self.ink.resize(size, Image.Resampling.BICUBIC)
        image = ImageOps.invert(ink.filter(ImageFilter.GaussianBlur(blur)))
        if bold:
            image = image.point(lambda level: max(0, min(255, (level - 90) * 255 // 140)))
        return Prepared(image, self.angle, (self.page_size[0] * scale, self.page_size[1] * scale))


def ink_of(page: Image.Image) -> Image.Image | None:
    """A grey page as light marks on black, without shadows or tints. None if it is blank."""
    small = _reduced(page, 120)
    paper = small.filter(ImageFilter.MaxFilter(5)).filter(ImageFilter.MinFilter(3))
    ink = _with_reversed_text(page, ImageChops.subtract(paper.resize(page.size, _SMOOTH), page))
    return _deepened(ink, 0.01) if sum(ink.histogram()[_LEAST_INK:]) >= 30 else None


def levelled(ink: Image.Image, quarter_turns: int) -> Levelled:
    """The ink turned anticlockwise by so many quarters, and then by what is left of its skew."""
    turned = ink.rotate(90 * quarter_turns, expand=True)
    if skew := _skew(turned):
        turned = turned.rotate(skew, Image.Resampling.BICUBIC, expand=True)
    height = _line_height(_deepened(turned, 0.2))
    if height:
        # A tinted band counts as one tall line, so the height is measured again without it.
        turned = _without_rules(turned, max(height, _LEAST_LINE))
    turned = _evened(_deepened(turned, 0.2), height or _LEAST_LINE)
    return Levelled(turned, 90 * quarter_turns + skew, ink.size, _line_height(turned) or height)


def _area(image: Image.Image) -> int:
    return image.width * image.height


def _reduced(image: Image.Image, side: int) -> Image.Image:
    """The image with about the pixels of a square of that side."""
    return image.reduce(max(1, round(math.sqrt(_area(image)) / side)))


def _level_of_top(image: Image.Image, pixels: float) -> int:
    """The level at or above which so many pixels lie."""
    totals = accumulate(reversed(image.histogram()))
    return 255 - next(index for index, total in enumerate(totals) if total >= pixels)


def _deepened(ink: Image.Image, share: float) -> Image.Image:
    """The ink scaled so that this share of its marks is fully dark."""
    darkest = _level_of_top(ink, share * sum(ink.histogram()[_LEAST_INK:]))
    return ink.point(lambda level: min(255, level * 255 // darkest))


def _evened(ink: Image.Image, line: int) -> Image.Image:
    """Grey writing made as dark as the rest, since Tesseract has one threshold for a page."""
    strokes = ink.reduce(max(1, line // 12))
    for across, down in ((1, 0), (3, 0), (9, 0), (0, 1), (0, 3), (0, 9)):
        strokes = _widened(strokes, across, down)
    gains = strokes.reduce(4).point(lambda level: 64 * 230 // min(max(level, _GREY_INK), 230))
    quarter = ImageChops.multiply(ink, gains.resize(ink.size, _SMOOTH))
    return quarter.point(lambda level: min(255, 4 * level))


def _above(image: Image.Image, least: float) -> Image.Image:
    return image.point(lambda level: 255 * (level > least))


def _spread(mask: Image.Image, across: int, down: int) -> Image.Image:
    wide = _above(mask.filter(ImageFilter.BoxBlur((across, 0))), 0)
    return _above(wide.filter(ImageFilter.BoxBlur((0, down))), 0)


def _shrunk(mask: Image.Image, by: int) -> Image.Image:
    return ImageOps.invert(_spread(ImageOps.invert(mask), by, by))


def _with_reversed_text(page: Image.Image, ink: Image.Image) -> Image.Image:
    """The ink, with light text on a dark band (a heading, or a total) in place of the band."""
    cells = _reduced(page, 500)
    dark = ImageOps.invert(_above(cells, 0.62 * _level_of_top(page, _area(page) / 500)))
    cores = _above(dark.filter(ImageFilter.BoxBlur((14, 3))), 190)
    if cores.getbbox() is None:
        return ink
    bands = ImageChops.darker(_spread(cores, 18, 5), _shrunk(_spread(dark, 3, 3), 3))
    inside = _shrunk(bands, 1).resize(page.size, Image.Resampling.NEAREST)
    ground = cells.filter(ImageFilter.MedianFilter(5)).resize(page.size, _SMOOTH)
    lighter, darker = ImageChops.subtract(page, ground), ImageChops.subtract(ground, page)
    if sum(lighter.histogram(inside)[50:]) <= 2 * sum(darker.histogram(inside)[50:]):
        return ink  # a shadow, or the desk around the paper
    ground = cells.filter(ImageFilter.MinFilter(5)).resize(page.size, _SMOOTH)
    ink.paste(0, mask=_spread(bands, 1, 1).resize(page.size, Image.Resampling.NEAREST))
    ink.paste(ImageChops.subtract(page, ground), mask=inside)
    return ink


def _skew(ink: Image.Image) -> float:
    """The turn, in degrees, that gathers the ink into the sharpest rows."""
    small = _reduced(ink, 600)
    small = small.resize((max(1, small.width // 8), small.height), _BOX)
    width, height = small.size

    def sharpness(angle: float) -> int:
        slope = 8 * math.tan(math.radians(angle))
        shear = (1, 0, 0, slope, 1, -slope * width / 2)
        sheared = small.transform(small.size, Image.Transform.AFFINE, shear)
        return sum((a - b) ** 2 for a, b in pairwise(sheared.resize((1, height), _BOX).tobytes()))

    # Sorted by size, so that a tie goes to the smaller turn.
    rough = max(
        sorted((n / 2 for n in range(-2 * _MAX_SKEW, 2 * _MAX_SKEW + 1)), key=abs), key=sharpness
    )
    best = max(sorted((rough + n / 10 for n in range(-4, 5)), key=abs), key=sharpness)
    return best if abs(best) > 0.15 else 0.0


def _line_height(ink: Image.Image) -> int | None:
    """The usual height of a line's ink, measured in strips so that columns do not blur it."""
    marks = _above(ink, 110)
    uprights = _above(marks.filter(ImageFilter.BoxBlur((0, max(ink.size) // 40))), 250)
    marks = ImageChops.subtract(marks, _spread(uprights, 2, max(ink.size) // 40))
    strips = _above(marks.resize((12, ink.height), _BOX), 6)
    rows = strips.transpose(Image.Transpose.TRANSPOSE).tobytes()
    heights = sorted(len(line) for line in re.findall(rb"\xff{6,}", rows))
    return heights[len(heights) * 6 // 10] if heights else None


def _without_rules(ink: Image.Image, line: int) -> Image.Image:
    """The ink less tinted bands, table rules and frames, which OCR would read as 1, | or _."""
    ink = ImageChops.subtract(ink, _widened(_unbroken(ink, 4 * line, 0), 0, 1))
    uprights = _unbroken(ink, 0, 3 * line)
    # The stems of a large heading are as long as a rule, but thicker.
    uprights = ImageChops.subtract(uprights, _unbroken(uprights, line // 4, 0))
    return ImageChops.subtract(ink, _widened(uprights, 1, 0))


def _unbroken(ink: Image.Image, across: int, down: int) -> Image.Image:
    """The ink that runs on for this far across, or down: a morphological opening."""
    length = across or down
    steps = [min(2**power, length - 2**power) for power in range((length - 1).bit_length())]
    for combine, sign in ((ImageChops.darker, 1), (ImageChops.lighter, -1)):
        for step in steps:
            ink = combine(ink, _shifted(ink, sign * step * bool(across), sign * step * bool(down)))
    return ink


def _widened(ink: Image.Image, across: int, down: int) -> Image.Image:
    sides = ImageChops.lighter(_shifted(ink, across, down), _shifted(ink, -across, -down))
    return ImageChops.lighter(ink, sides)


def _shifted(ink: Image.Image, across: int, down: int) -> Image.Image:
    moved = Image.new("L", ink.size)
    moved.paste(ink, (across, down))
    return moved
