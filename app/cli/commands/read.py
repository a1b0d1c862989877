"""`read`: what Sourcemark sees in one file."""

import sys
from typing import Any

import click

from sourcemark.cli import options
from sourcemark.cli.render.terminal import say, show, show_table
from sourcemark.exports.escape import plain


@click.command()
@click.argument("file")
@options.locale
@options.everywhere
def read(file: str, locale: str | None, workspace: str | None, as_json: bool) -> None:
    """Show a file's metadata, text, dates, amounts and quantities as a run sees them."""
    from sourcemark.pipeline.operations.read import read
    from sourcemark.pipeline.settings import load_settings, workspace_folder

    seen = read(file, locale or load_settings(workspace_folder(workspace)).run.locale)
    show(seen, _show, as_json)
    sys.exit(3 if seen["error"] else 0)


def _show(seen: dict[str, Any], within: str = "") -> None:
    from sourcemark.exports.findings.columns import value_text

    name = within + plain(seen["metadata"]["name"])
    say(name, "bold")
    for key, value in seen["metadata"].items():
        if key != "name" and value:
            say(f"  {key}: {plain(value)}", "dim")
    for warning in seen["warnings"]:
        kind = "Unreadable" if warning == seen["error"] else "Warning"
        say(f"{kind}: {plain(warning)}", "yellow")
    for part in seen["parts"]:
        say(f"  A document on {part['name']}: {plain('; '.join(part['evidence']) or 'the first')}")
    for page in seen["pages"]:
        say(f"\nPage {page['number']}{', read by OCR' if page['ocr'] else ''}", "bold")
        click.echo(plain(page["text"], lines=True))
    if seen["mentions"]:
        say()
        rows = (
            (
                *(each["page"], each["kind"], each["text"]),
                value_text(each["value"])
                or f"ambiguous: {' or '.join(str(value_text(c)) for c in each['candidates'])}",
            )
            for each in seen["mentions"]
        )
        show_table(("Page", "Kind", "Written", "Value"), rows)
    for attachment in seen["attachments"]:
        say()
        _show(attachment, f"{name}/")
