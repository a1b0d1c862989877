"""Writing to a terminal: documents' text stays text, and JSON stands alone on standard output."""

import shlex
import sys
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from sourcemark.exports.escape import plain
from sourcemark.exports.text import counted

if TYPE_CHECKING:
    from rich.console import Console

T = TypeVar("T")

EXIT_STATUS = {"complete": 0, "waiting": 0, "paused": 1, "partial": 3}
STATUS_STYLES = {
    "complete": "bold green",
    "waiting": "bold",
    "paused": "bold red",
    "partial": "bold yellow",
}
# Output that goes to a file or a pipe has no width of its own.
_PIPED_WIDTH = 140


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


def say_unlisted(total: int, listed: int) -> None:
    """After a table that was cut short."""
    if total > listed:
        say(f"… and {total - listed:,} more, which --json lists", "dim")


def show(result: T, as_text: Callable[[T], None], as_json: bool) -> None:
    """A command's result, as --json asks."""
    (show_json if as_json else as_text)(result)


def show_json(value: object) -> None:
    import orjson

    sys.stdout.flush()
    sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_INDENT_2) + b"\n")
    sys.stdout.buffer.flush()


def command(*words: str, workspace: str | None) -> str:
    """A command for the user to paste."""
    return shlex.join(["sourcemark", *words, *(["--workspace", workspace] if workspace else [])])


def usd(amount: str | None, unknown: str = "unknown") -> str:
    return unknown if amount is None else f"${Decimal(amount):,.4f}"


def fail(message: str, status: int = 1) -> NoReturn:
    """End a command. By default it was well formed, but a check or a refusal stopped it."""
    print(f"sourcemark: {plain(message, lines=True)}", file=sys.stderr)
    sys.exit(status)


def saving(fallback: dict[str, Any]) -> str:
    saved = fallback["saved_usd"]
    settled = f"{counted(fallback['settled'], 'document')} settled without a request"
    return settled if saved in (None, "0.00") else f"{settled}, saving about {usd(saved)}"
