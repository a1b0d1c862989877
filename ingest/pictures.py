"""A page of a PDF or of an image as a PNG, in the frame that `Box` coordinates refer to."""

import io
import threading
from contextlib import closing
from typing import TYPE_CHECKING

from sourcemark.ingest.readers import Unreadable

if TYPE_CHECKING:
    from PIL import Image

# A picture is never taller than this many times the width asked for.
_MAX_TALLNESS = 8
# PDFium may be used by only one thread at a time, and a web server calls this from many.
_pdfium = threading.Lock()


def page_png(data: bytes, page_number: int, *, width: int = 1400) -> bytes | None:
    """The page, counted from 1. None if the file has no such page or no picture to show."""
    if page_number < 1:
        return None
    page = _of_image(data, page_number, width) or _of_pdf(data, page_number, width)
    if page is None:
        return None
    png = io.BytesIO()
    page.save(png, "PNG", compress_level=3)
    return png.getvalue()


def _scale(size: tuple[float, float], width: int) -> float:
    return min(width / size[0], _MAX_TALLNESS * width / size[1])


def _of_image(data: bytes, number: int, width: int) -> "Image.Image | None":
    from sourcemark.ingest.readers.ocr import image

    try:
        with image.open_picture(data) as picture:
            if number > image.page_count(picture):
                return None
            page = image.as_shown(picture, number, "RGB")
    except Unreadable:
        return None
    scale = _scale(page.size, width)
    return page.resize((max(1, round(page.width * scale)), max(1, round(page.height * scale))))


def _of_pdf(data: bytes, number: int, width: int) -> "Image.Image | None":
    import pypdfium2 as pdfium

    try:
        with _pdfium, closing(pdfium.PdfDocument(data)) as document:
            if number > len(document):
                return None
            document.init_forms()
            page = document[number - 1]
            # The size in pixels is rounded up, so a hair less gives exactly `width`.
            with closing(page.render(scale=_scale(page.get_size(), width) - 1e-9)) as bitmap:
                shown: Image.Image = bitmap.to_pil().copy()
                return shown
    except pdfium.PdfiumError:
        return None
