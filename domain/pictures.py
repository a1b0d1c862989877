"""A page's picture as a model is sent it, and the line that stands for it in a stored message."""

import math
import re
from typing import NamedTuple

# The API counts a token for each square of this many pixels a side.
_PATCH = 28
_LINE = re.compile(r'<picture page="\d+" sha256="([0-9a-f]{64})"/>\n')


class Picture(NamedTuple):
    """A JPEG of `size` bytes."""

    page: int
    sha256: str
    width: int
    height: int
    size: int

    @property
    def tokens(self) -> int:
        return math.ceil(self.width / _PATCH) * math.ceil(self.height / _PATCH)

    @property
    def line(self) -> str:
        """It puts the picture's hash into the request's name, which is sealed."""
        return f'<picture page="{self.page}" sha256="{self.sha256}"/>\n'


def pictures_in(message: str) -> tuple[list[tuple[str, str]], str]:
    """The line and the hash of each picture that a message starts with, and the rest of it."""
    named, at = [], 0
    while line := _LINE.match(message, at):
        named.append((line[0], line[1]))
        at = line.end()
    return named, message[at:]
