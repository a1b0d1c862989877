"""`demo`: a run over the sample."""

from typing import Any

import click

from sourcemark.cli import options
from sourcemark.cli.commands.run import run


@click.command()
@click.argument("spec", type=click.Choice(["kyc", "payables"]), default="kyc")
@options.out
@options.everywhere
@click.pass_context
def demo(context: click.Context, /, spec: str, **given: Any) -> None:
    """Run the kyc spec on a few sample clients' files, or payables on an inbox, with no key."""
    from importlib.resources import files

    sample = str(files("sourcemark.data") / ("sample" if spec == "kyc" else "sample-inbox"))
    context.invoke(run, paths=(sample,), spec=spec, engine="rules", fallback_engine="none", **given)
