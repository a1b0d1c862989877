"""Writes the command reference from `--help`: `python tests/support/reference.py`."""

from pathlib import Path

import click

from sourcemark.cli import main

PAGE = Path(__file__).parents[2] / "docs/reference/commands.md"


def reference():
    top = click.Context(main, info_name="sourcemark", terminal_width=100, **main.context_settings)
    parts = [
        "# Commands",
        "Look up any command's options here, or add `--help` to it: `sourcemark run --help`.",
        "`python tests/support/reference.py` writes this page from that help.",
        f"```text\n{main.get_help(top)}\n```",
    ]
    for name, command in sorted(main.commands.items()):
        context = click.Context(command, parent=top, info_name=name)
        parts += [f"## {name}", f"```text\n{command.get_help(context)}\n```"]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
