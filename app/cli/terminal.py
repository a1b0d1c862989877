"""Writing to a terminal: documents' text stays text, and JSON stands alone on standard output."""

import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Output that goes to a file or a pipe has no width of its own.
_PIPED_WIDTH = 140


def plain(text: object, *, lines: bool = False) -> str:
    """Text that cannot move the cursor or reorder what is around it; on one line unless `lines`."""
    shown = "" if text is None else str(text)
    return _CONTROL.sub("\ufffd", shown if lines else " ".join(shown.split()))


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPED_WIDTH
    return Console(stderr=stderr, width=width, markup=False, highlight=False, emoji=False)


def say(text: str = "", style: str | None = None) -> None:
    console().print(plain(text, lines=True), style=style, soft_wrap=True)


def show_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], *, whole: Sequence[str] = ()
) -> None:
    """Columns named in `whole` are never wrapped, so that they can be copied."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        table.add_column(heading, no_wrap=heading in whole, overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    console().print(table)


def show_json(value: object) -> None:
    import orjson

    sys.stdout.flush()
    sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_INDENT_2) + b"\n")
    sys.stdout.buffer.flush()


def command(*words: str, workspace: str | None) -> str:
    """A command for the user to paste."""
    return shlex.join(["sourcemark", *words, *(["--workspace", workspace] if workspace else [])])


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def fail(message: str) -> NoReturn:
    """End a command that was well formed, but that a check or a refusal stopped."""
    print(f"sourcemark: {plain(message)}", file=sys.stderr)
    sys.exit(1)
