"""`mcp`: serving the workspace to an agent."""

import click

from sourcemark.cli import options


@click.command()
@options.everywhere
def mcp(workspace: str | None, as_json: bool) -> None:
    """Serve the workspace to an agent, read-only, by the Model Context Protocol on stdio."""
    from sourcemark.mcp.server import build
    from sourcemark.pipeline.settings import workspace_folder

    build(workspace_folder(workspace)).run()
