"""`init`: making a starter workspace."""

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.terminal import say


@click.command()
@options.everywhere
def init(workspace: str | None, as_json: bool) -> None:
    """Write a commented sourcemark.toml and a starter spec. No file is overwritten."""
    from sourcemark.domain.documents import printable
    from sourcemark.pipeline.operations.init import INBOX, SPEC, start
    from sourcemark.pipeline.settings import workspace_folder

    folder = workspace_folder(workspace)
    files = {printable(str(path)): new for path, new in start(folder).items()}
    if as_json:
        written = [path for path, new in files.items() if new]
        kept, place = [path for path in files if path not in written], str(folder.absolute())
        terminal.show_json({"workspace": printable(place), "written": written, "kept": kept})
        return
    for path, new in files.items():
        say(f"Wrote {path}" if new else f"Kept {path}, which was already there")
    say(f"\nPut each client's documents in a folder under {INBOX}/, and edit the spec.")
    for purpose, words in {
        "Try it": ("run", INBOX, "--spec", str(folder / SPEC)),
        "Check the set-up": ("doctor",),
        "Run it every night": ("serve",),
    }.items():
        say(f"{purpose}: {terminal.command(*words, workspace=workspace)}")
