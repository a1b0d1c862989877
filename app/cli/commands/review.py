"""`review`: serving the review pages."""

import sys

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.terminal import say


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="The port on 127.0.0.1; 0 takes any free one. [default: 8620, if it is free]",
)
@options.everywhere
def review(port: int | None, workspace: str | None, as_json: bool) -> None:
    """Serve pages that show each value in its source, and settle what the machine could not."""
    from sourcemark.pipeline.settings import workspace_folder
    from sourcemark.pipeline.shutdown import Stop, on_stop
    from sourcemark.web import server

    with (
        on_stop(stop := Stop()),
        server.opened(workspace_folder(workspace), port) as pages,
        on_stop(pages.server.handle_exit),
    ):
        stop.heed()
        if as_json:
            terminal.show_json({"url": pages.address, "port": pages.listener.getsockname()[1]})
        else:
            say(f"The review pages are at {pages.address}")
            say("Ctrl-C stops them.", "dim")
        sys.stdout.flush()
        pages.run()
