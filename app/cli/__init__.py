"""The command line. `commands/` parses arguments, and `render/` shows results."""

import atexit
import gc
import importlib
import io
import os
import pkgutil
import sys
from typing import Any

import click

from sourcemark.cli import commands
from sourcemark.cli.render.terminal import fail

# How `--help` lists the commands.
_SECTIONS = {
    "Try it": ("demo", "read", "normalize"),
    "Extract": ("run", "estimate", "status", "rerun", "cancel", "export"),
    "Work on a case": ("review", "report", "investigate", "mcp"),
    "Get more right": ("eval", "learn"),
    "Give evidence": ("explain", "diff", "audit", "verify"),
    "Erase": ("forget", "hold", "admit"),
    "Operate": ("init", "doctor", "serve", "metrics", "bind"),
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, names in _SECTIONS.items():
            rows = [(n.ljust(width), self.commands[n].get_short_help_str(200)) for n in names]
            with formatter.section(title):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        from sourcemark.domain.errors import ConfigError

        try:
            return super().invoke(ctx)
        except ConfigError as error:
            fail(str(error), 2)
        except KeyboardInterrupt:
            fail("interrupted; nothing is lost, and the same command carries on", 130)
        except Exception as error:
            from sourcemark.ledger.database import DatabaseError

            if isinstance(error, DatabaseError):
                fail(f"the ledger failed: {error.orig}; the same command carries on")
            if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
                fail(f"{error}; once that is mended, the same command carries on")
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sourcemark")
def main() -> None:
    """Turn business documents into typed facts, each tied to the words that state it.

    Try `sourcemark demo` first. Exit status: 0 complete or waiting, 1 paused or a check failed,
    2 bad usage or configuration, 3 partial.
    """
    # Most objects come of imports and stay. Python would go through them often, and again at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        encoding = "utf-8" if os.name == "nt" else None  # a pipe there lacks most letters
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


def _add_commands() -> None:
    for module in pkgutil.walk_packages(commands.__path__, f"{commands.__name__}."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, click.Command):
                main.add_command(value)


_add_commands()
