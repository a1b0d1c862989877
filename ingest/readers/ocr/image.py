"""Reads a picture by OCR: one page, or every page of a TIFF."""

import io
import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import cast

from PIL import ExifTags, Image, ImageDraw, ImageOps

from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.layout.page import Flow, compose
from sourcemark.ingest.readers.ocr import ILLEGIBLE
from sourcemark.ingest.readers.page_warnings import PageWarnings
from sourcemark.ingest.readers.refusals import check_pages

# Above an A3 page scanned at 600 dots an inch, and a 108-megapixel photograph.
MAX_PIXELS = 150_000_000
# What is handed to OCR is never larger than an A3 page at 300 dots an inch.
MAX_OCR_PIXELS = 18_000_000

_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP", "AVIF")
_TOO_LARGE = f"the picture is over the limit of {MAX_PIXELS:,} pixels; scan it at 300 dpi"


def read(data: bytes) -> ReaderOutput:
    lost = PageWarnings()
    with open_picture(data) as picture:
        metadata, count = _metadata(picture), page_count(picture)
        check_pages(count)
        pages = []
        for number in range(1, count + 1):
            try:
                flows, legible = recognise(as_shown(picture, number, "L"))
            except Unreadable as failure:
                flows, legible = [], True
                lost.lose(number, failure)
            pages.append(page := replace(compose(number, flows), scanned=True))
            # A lone picture with nothing to read is a photograph, and simply holds no text.
            if not legible and (page.text or count > 1):
                lost.lose(number, Unreadable(ILLEGIBLE))
    return lost.output(pages, metadata)


def recognise(picture: Image.Image, known: Sequence[Flow] = ()) -> tuple[list[Flow], bool]:
    """All the text on a grey page, and whether it was legible. `known` text is not read again."""
    try:
        from sourcemark.ingest.readers.ocr import page  # its libraries are slow to load
    except ImportError as error:
        reason = f"OCR could not start ({error}); install sourcemark again"
        raise Unreadable(reason, retryable=True) from error
    return page.read(picture, known)


def try_out() -> None:
    """Read a sample, and raise `Unreadable` if OCR does not work on this machine."""
    sample = Image.new("L", (160, 64), "white")
    ImageDraw.Draw(sample).text((20, 20), "1250.00", font_size=24)
    if [run.text for flow in recognise(sample)[0] for run in flow.runs] != ["1250.00"]:
        raise Unreadable("OCR misread a sample; install sourcemark again", retryable=True)


def open_picture(data: bytes) -> Image.Image:
    formats = _with_heif() if data[4:8] == b"ftyp" and b"avif" not in data[8:40] else _FORMATS
    try:
        with warnings.catch_warnings(action="ignore"):  # of a size that is checked later
            return Image.open(io.BytesIO(data), formats=formats)
    except Image.DecompressionBombError as error:
        raise Unreadable(_TOO_LARGE) from error
    except OSError as error:
        raise Unreadable("the picture is corrupt; get a new copy") from error


def _with_heif() -> tuple[str, ...]:
    """HEIC's decoder is under the LGPL, so whether to install it is left to the user."""
    try:
        import pi_heif
    except ImportError:
        reason = "HEIC pictures need a decoder: run `pip install pi-heif`, or save it as JPEG"
        raise Unreadable(reason, retryable=True) from None
    pi_heif.register_heif_opener()
    return (*_FORMATS, "HEIF")


def page_count(picture: Image.Image) -> int:
    """Only a TIFF's frames are pages: those of other formats are animations or previews."""
    return getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1


def as_shown(picture: Image.Image, number: int, mode: str) -> Image.Image:
    """A page as a viewer shows it: turned as its EXIF says, on white, and with square pixels."""
    try:
        picture.seek(number - 1)
        if picture.width * picture.height > MAX_PIXELS:
            raise Unreadable(_TOO_LARGE)
        page = ImageOps.exif_transpose(picture)
    except (OSError, EOFError, SyntaxError) as error:
        raise Unreadable("the picture is corrupt or cut short; get a new copy") from error
    if page.mode.startswith(("I", "F")):
        page = page.convert("F")
        brightest = cast("float", page.getextrema()[1])
        page = page.point(lambda level: level * (255 / (brightest or 1)))
    if page.has_transparency_data:
        see_through = page.convert("RGBA")
        page = Image.new(mode, page.size, "white")
        page.paste(see_through.convert(mode), mask=see_through.getchannel("A"))
    page = page.convert(mode)
    # A fax has twice as many dots across as down.
    across, down = map(float, picture.info.get("dpi", (1, 1)))
    stretch = across / down if down and 1.5 < across / down < 2.5 else 1.0
    scale = min(1.0, math.sqrt(MAX_OCR_PIXELS / (page.width * page.height * stretch)))
    size = math.ceil(page.width * scale), math.ceil(page.height * scale * stretch)
    return page.resize(size, Image.Resampling.BICUBIC)


def _metadata(picture: Image.Image) -> dict[str, str]:
    try:
        exif = picture.getexif()
        taken = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
    except (OSError, SyntaxError):
        return {}
    return {
        "author": str(exif.get(ExifTags.Base.Artist, "")).strip("\0 "),
        "created": _iso(taken),
        "modified": _iso(exif.get(ExifTags.Base.DateTime)),
    }


def _iso(written: object) -> str:
    try:
        return datetime.fromisoformat(str(written).replace(":", "-", 2)).isoformat()
    except ValueError:
        return ""
