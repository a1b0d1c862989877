"""A page of a PDF or of an image as a picture, in the frame that `Box` coordinates refer to."""

import hashlib
import io
import threading
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from sourcemark.domain.pictures import Picture
from sourcemark.ingest.readers import Unreadable

if TYPE_CHECKING:
    from PIL import Image

_Scale = Callable[[tuple[float, float]], float]  # from a page's size

# A picture is never taller than this many times the width asked for.
_MAX_TALLNESS = 8
# Within the limits of every model, and of a request with any number of pictures. A4 is 134 dpi.
LONGEST_SIDE = 1568
# Twenty of these, as base64, are within the API's 32 MB for a request.
MAX_JPEG_BYTES = 900_000
# PDFium may be used by only one thread at a time, and a web server calls this from many.
_pdfium = threading.Lock()


def page_png(data: bytes, page_number: int, *, width: int = 1400) -> bytes | None:
    """The page, counted from 1. None if the file has no such page or no picture to show."""
    if page_number < 1:
        return None

    def scale(size: tuple[float, float]) -> float:
        return min(width / size[0], _MAX_TALLNESS * width / size[1])

    page = _of_image(data, page_number, scale) or _of_pdf(data, page_number, scale)
    if page is None:
        return None
    png = io.BytesIO()
    page.save(png, "PNG", compress_level=3)
    return png.getvalue()


def page_jpeg(data: bytes, number: int) -> tuple[Picture, bytes] | None:
    """The page as a model is sent it. A small image is not enlarged, since pixels are paid for."""
    page = _of_image(data, number, lambda size: min(LONGEST_SIDE / max(size), 1))
    page = page or _of_pdf(data, number, lambda size: LONGEST_SIDE / max(size))
    if page is None:
        return None
    page.info.clear()  # or a comment in the file would go with it
    for quality in (80, 50, 20, 5):
        page.convert("RGB").save(saved := io.BytesIO(), "JPEG", quality=quality)
        if len(jpeg := saved.getvalue()) <= MAX_JPEG_BYTES:
            break
    return Picture(number, hashlib.sha256(jpeg).hexdigest(), *page.size, len(jpeg)), jpeg


def _of_image(data: bytes, number: int, scale_for: _Scale) -> "Image.Image | None":
    from sourcemark.ingest.readers.ocr import image

    try:
        with image.open_picture(data) as picture:
            if number > image.page_count(picture):
                return None
            page = image.as_shown(picture, number, "RGB")
    except Unreadable:
        return None
    scale = scale_for(page.size)
    return page.resize((max(1, round(page.width * scale)), max(1, round(page.height * scale))))


def _of_pdf(data: bytes, number: int, scale_for: _Scale) -> "Image.Image | None":
    import pypdfium2 as pdfium

    try:
        with _pdfium, closing(pdfium.PdfDocument(data)) as document:
            if number > len(document):
                return None
            document.init_forms()
            page = document[number - 1]
            # The size in pixels is rounded up, so a hair less gives exactly `width`.
            with closing(page.render(scale=scale_for(page.get_size()) - 1e-9)) as bitmap:
                shown: Image.Image = bitmap.to_pil().copy()
                return shown
    except pdfium.PdfiumError:
        return None
