"""Runs the Tesseract program on an image, and gives its lines of words."""

import io
import os
import shutil
import subprocess
from functools import cache
from itertools import groupby
from typing import NamedTuple

from PIL import Image

from sourcemark.ingest.readers import Unreadable
from sourcemark.ingest.workers import heartbeat

_INSTALL = "`apt-get install tesseract-ocr` or `brew install tesseract`"
_WORD_LEVEL = "5"
_OPTIONS = (
    *("--dpi", "300"),
    *("-c", "tessedit_do_invert=0"),
    *("-c", "tessedit_create_tsv=1"),
)


class Word(NamedTuple):
    text: str
    confidence: float  # from 0 to 100
    left: float
    top: float
    right: float
    bottom: float


Line = list[Word]


def languages() -> frozenset[str]:
    """The languages installed, by Tesseract's names for them."""
    return _languages(program(), os.environ.get("TESSDATA_PREFIX"))


def recognise(image: Image.Image, language: str, *, sparse: bool = False) -> list[Line]:
    """Read the image as one block of lines or, if `sparse`, as scattered pieces of text."""
    # Left to find columns itself, Tesseract drops the short cells of a table.
    options = "-l", language, "--psm", "11" if sparse else "6", *_OPTIONS
    picture = io.BytesIO()
    image.save(picture, "PPM")
    table = _run([program(), "stdin", "stdout", *options], picture.getvalue())
    heartbeat()
    rows = [row.split("\t") for row in table.splitlines()]
    words = [row for row in rows if row[0] == _WORD_LEVEL and row[-1].strip()]
    return [list(map(_word, line)) for _, line in groupby(words, key=lambda row: row[2:5])]


def _word(row: list[str]) -> Word:
    left, top, width, height, confidence = map(float, row[6:11])
    return Word(row[11].strip(), confidence, left, top, left + width, top + height)


def program() -> str:
    if path := shutil.which("tesseract"):
        return path
    raise Unreadable(f"a scan needs OCR; install Tesseract with {_INSTALL}", retryable=True)


@cache
def _languages(path: str, _data_folder: str | None) -> frozenset[str]:
    return frozenset(_run([path, "--list-langs"], b"").splitlines()[1:])


def _run(command: list[str], given: bytes) -> str:
    # Workers already fill the cores, and Tesseract's own threads then slow it many times over.
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(
            command, input=given, capture_output=True, env=environment, check=True
        )
    except (OSError, subprocess.CalledProcessError) as error:
        reason = f"Tesseract failed; install it again, with its English data: {_INSTALL}"
        raise Unreadable(reason, retryable=True) from error
    return done.stdout.decode(errors="replace")
