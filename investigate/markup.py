"""Text in a prompt: escaped, tagged, measured and cut to size."""

import re
from collections.abc import Iterable

from sourcemark.extract.quotes import escape

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_ELLIPSIS = "…"


def without_controls(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def data(text: object) -> str:
    """Text that can neither open a tag nor close one."""
    return escape(without_controls(str(text)))


def one_line(text: str) -> str:
    return without_controls(" ".join(text.split()))


def tag(name: str, /, *lines: str, **attributes: object) -> str:
    """`lines` are markup already, and empty ones are left out. Attributes are escaped here."""
    labels = "".join(
        f' {key}="{data(one_line(str(value))).replace(chr(34), "&quot;")}"'
        for key, value in attributes.items()
        if value is not None
    )
    return "\n".join([f"<{name}{labels}>", *filter(None, lines), f"</{name}>"])


def size(text: str) -> int:
    """Bytes of UTF-8. No tokeniser makes more tokens of a text than that."""
    return len(text.encode())


def head(text: str, most: int) -> str:
    """A plain text's start, to a space if one is near, that is `most` bytes once escaped."""
    length = min(len(text), max(most, 0))
    while length and (over := size(data(text[:length])) - most) > 0:
        length = max(0, length - max(1, over // 5))
    if length < len(text):
        space = max(text.rfind(each, length // 2, length) for each in " \t\n")
        length = space + 1 if space > 0 else length
    return text[:length]


def clipped(text: str, most: int) -> str:
    """A plain text as markup of at most that many bytes, which shows where it was cut."""
    start = head(text, most - size(_ELLIPSIS))
    return data(start) + _ELLIPSIS * (len(start) < len(text))


def last_that_fit(lines: Iterable[str], most: int) -> list[str]:
    kept: list[str] = []
    for line in reversed(list(lines)):
        most -= size(line) + 1
        if most < 0:
            break
        kept.append(line)
    return kept[::-1]
