"""Reads the small pictures on a typed page: a pasted receipt or total, but not a logo."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache

import pypdfium2 as pdfium
from PIL import Image, ImageFilter, ImageOps, ImageStat

from sourcemark.ingest.readers.layout.page import Flow, fractions
from sourcemark.ingest.readers.layout.runs import Rect
from sourcemark.ingest.readers.ocr import image
from sourcemark.ingest.readers.pdf.paint import without

# In points: no line of writing fits in less.
_LEAST_WIDTH, _LEAST_HEIGHT = 20, 6
# Pixels to a point, for a glance and for OCR.
_GLANCE_SCALE, _OCR_SCALE = 2, 4
# Logos stand above or below these shares of the page's height.
_HEAD, _FOOT = 0.2, 0.9
# Strokes across a line, at about two a letter: the fewest in any writing, and the most in a logo.
_LEAST_STROKES, _LOGO_STROKES = 5, 25
# Words without a figure that say nothing. At the head or foot, they are a firm's name and motto.
_IN_BODY, _AT_EDGE = 4, 12
# In pixels of a glance. No stem of 24-point bold type holds a square that reaches this far.
_SOLID_RADIUS = 5


def read(page: pdfium.PdfPage, places: list[Rect], *, typed_on: bool) -> Iterator[Flow | None]:
    """The text of each picture that says more than a logo, or None for one that is illegible."""
    width, height = page.get_size()
    for place in _joined(places, 1 / height):
        left, top, right, bottom = place
        if (right - left) * width < _LEAST_WIDTH or (bottom - top) * height < _LEAST_HEIGHT:
            continue
        crop = left * width, (1 - bottom) * height, (1 - right) * width, top * height
        most = (image.MAX_OCR_PIXELS / (width * height)) ** 0.5
        at_edge = not _HEAD < (top + bottom) / 2 < _FOOT
        words = _AT_EDGE if at_edge else _IN_BODY
        with without(page, pdfium.raw.FPDF_PAGEOBJ_TEXT) if typed_on else nullcontext():
            glance = ImageOps.autocontrast(_rendered(page, crop, min(_GLANCE_SCALE, most)))
            strokes = _strokes(glance)
            if strokes < _LEAST_STROKES or (
                at_edge and strokes <= _LOGO_STROKES and _has_solid_shape(glance)
            ):
                continue
            picture = _rendered(page, crop, min(_OCR_SCALE, most))
        flows, legible = _recognised(picture.size, picture.tobytes())
        text = " ".join(run.text for flow in flows for run in flow.runs)
        if not legible:
            yield None
        elif sum(len(word) > 1 for word in text.split()) > words or any(map(str.isdigit, text)):
            yield _on_page(flows[0], place)


def _joined(places: list[Rect], slack: float) -> list[Rect]:
    """Some programs cut a picture into bands, which are put together again."""
    joined: list[Rect] = []
    for box in sorted(places, key=lambda box: box[1]):
        touched = [o for o in joined if box[1] < o[3] + slack and o[0] < box[2] and box[0] < o[2]]
        for other in touched:
            joined.remove(other)
            box = (*map(min, box[:2], other[:2]), *map(max, box[2:], other[2:]))  # type: ignore[assignment]
        joined.append(box)
    return joined


def _rendered(page: pdfium.PdfPage, crop: Rect, scale: float) -> Image.Image:
    bitmap = page.render(scale=scale, crop=crop, grayscale=True, draw_annots=False)
    picture: Image.Image = bitmap.to_pil()
    return picture.convert("L")


def _strokes(picture: Image.Image) -> int:
    """The most strokes that one row or column of pixels crosses."""
    ink = picture.point(lambda level: level < 160)
    return max(
        levels.count(b"\0\1", start, start + view.width)
        for view in (ink, ink.transpose(Image.Transpose.TRANSPOSE))
        for levels in [view.tobytes()]
        for start in range(0, len(levels), view.width)
    )


def _has_solid_shape(picture: Image.Image) -> bool:
    """Whether any mark is thicker than type, as an emblem or a logo's heavy lettering is."""
    ground = ImageStat.Stat(picture).median[0]
    marks = picture.point(lambda level: 255 * (abs(level - ground) > 100))
    return marks.filter(ImageFilter.BoxBlur(_SOLID_RADIUS)).histogram()[255] > 0


@lru_cache(maxsize=16)  # a letterhead comes again on every page
def _recognised(size: tuple[int, int], levels: bytes) -> tuple[list[Flow], bool]:
    return image.recognise(Image.frombytes("L", size, levels))


def _on_page(flow: Flow, place: Rect) -> Flow:
    x, y, width, height = place[0], place[1], place[2] - place[0], place[3] - place[1]

    def placed(*box: float) -> Rect:
        left, top, right, bottom = flow.place(*box)
        return fractions(x + left * width, y + top * height, x + right * width, y + bottom * height)

    # Copies, since laying out a page changes its runs.
    return Flow([replace(run) for run in flow.runs], placed, flow.upright)
