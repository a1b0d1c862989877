"""`demo`: a run on the sample."""

from typing import Any

import click

from sourcemark.cli import options
from sourcemark.cli.commands.run import run


@click.command()
@options.out
@options.everywhere
@click.pass_context
def demo(context: click.Context, /, **given: Any) -> None:
    """Run the kyc spec on a few sample clients' files, with no key."""
    from importlib.resources import files

    sample = str(files("sourcemark.data") / "sample")
    context.invoke(run, paths=(sample,), spec="kyc", engine="rules", **given)
