"""Other people's text made inert: on a terminal or page, in Markdown and in a spreadsheet."""

import re
from collections.abc import Sequence

# What could move a cursor, be changed by a parser, or reorder the text around it.
_UNSHOWABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# All that could start emphasis, code, a link, a cell or a formula, or make an address a link.
_MARKDOWN = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=[wW]{3})\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NEGATIVE_VALUE = re.compile(r"-\d+(\.\d+)?( [A-Z]{3})?")


def plain(text: object, *, lines: bool = False) -> str:
    """Text that cannot move the cursor or reorder what is around it; on one line unless `lines`."""
    shown = "" if text is None else str(text)
    return _UNSHOWABLE.sub("\ufffd", shown if lines else " ".join(shown.split()))


def page_text(text: str) -> str:
    """As `plain`, but character for character, so that a selection's offsets still hold."""
    return _UNSHOWABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", plain(text)).translate(_ENTITIES)


def markdown_block(texts: Sequence[str]) -> list[str]:
    """An indented block, in which nothing is read as Markdown."""
    return [*(f"    {' '.join(text.split())}" for text in texts), ""]


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run text that starts like a formula, so it gets a leading quote."""
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_VALUE.fullmatch(text) else text
