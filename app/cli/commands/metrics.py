"""`metrics`: the last night, in Prometheus's format."""

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal


@click.command()
@options.everywhere
def metrics(workspace: str | None, as_json: bool) -> None:
    """Print the last night's Prometheus metrics, as `serve` gives them at /metrics."""
    from sourcemark.pipeline.metrics import NightMetrics
    from sourcemark.pipeline.settings import workspace_folder

    night = NightMetrics(workspace_folder(workspace))
    if as_json:
        samples = (each for family in night.collect() for each in family.samples)
        terminal.show_json([{"name": s.name, **s.labels, "value": s.value} for s in samples])
    else:
        click.echo(night.text(), nl=False)
