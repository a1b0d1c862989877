"""`cancel`: stopping a run's batches."""

import click

from sourcemark.cli import options


@click.command()
@click.argument("name", required=False, metavar="[RUN]")
@options.poll
@options.no_wait
@options.everywhere
def cancel(
    name: str | None, workspace: str | None, as_json: bool, no_wait: bool, poll: float | None
) -> None:
    """Cancel a run's batches, and keep what was already paid for."""
    from sourcemark.cli.render import progress
    from sourcemark.cli.render.summary import finish
    from sourcemark.pipeline.operations.cancel import cancel_run
    from sourcemark.pipeline.operations.run import existing_context

    with progress.TerminalObserver() as shown, existing_context(workspace, shown) as context:
        summary = cancel_run(context, name, poll=poll, wait=not no_wait)
    finish(summary, workspace, as_json=as_json)
