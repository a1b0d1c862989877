"""The command line. Each module beside this one holds a few commands, and imports lazily."""

import importlib
import pkgutil
import sys
from typing import Any

import click

from sourcemark.provenance.wording import plain


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        from sourcemark.normalize.errors import ConfigError

        try:
            return super().invoke(ctx)
        except ConfigError as error:
            _stop(str(error), 2)
        except KeyboardInterrupt:
            _stop("interrupted; nothing is lost, and the same command carries on", 130)
        except Exception as error:
            from sourcemark.ledger.database import DatabaseError

            if isinstance(error, DatabaseError):
                _stop(f"the ledger failed: {error.orig}; the same command carries on", 1)
            if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
                _stop(f"{error}; once that is mended, the same command carries on", 1)
            raise


def _stop(message: str, status: int) -> None:
    click.echo(f"sourcemark: {plain(message, lines=True)}", err=True)
    sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sourcemark")
def main() -> None:
    """Turn business documents into typed facts, each tied to the words that state it.

    Try `sourcemark demo` first. Exit status: 0 complete or waiting, 1 paused or a check failed,
    2 bad usage or configuration, 3 partial.
    """


def _add_commands() -> None:
    for module in pkgutil.iter_modules(__path__):
        if module.name.startswith("_"):  # these import much, and hold no command
            continue
        for value in vars(importlib.import_module(f"{__name__}.{module.name}")).values():
            if isinstance(value, click.Command):
                main.add_command(value)


_add_commands()
