"""`estimate`: pricing a run before it is sent."""

from typing import Any

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.terminal import say
from sourcemark.pipeline.engines import sending_engines


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.spec
@options.engine
@options.fallback
@options.model
@options.locale
@options.case_pattern
@options.workers
@options.everywhere
def estimate(paths: tuple[str, ...], as_json: bool, engine: str | None, **given: Any) -> None:
    """Count the requests, tokens and cost of what is not in the ledger yet.

    It sends nothing and needs no key. Both batch and direct are priced, whatever --engine says.
    With a fallback engine, only what the first engine leaves unsettled is counted.
    """
    from sourcemark.cli.render import progress
    from sourcemark.pipeline.operations import run
    from sourcemark.pipeline.operations.estimate import estimate
    from sourcemark.pipeline.settings import load_settings, workspace_folder

    standing = load_settings(workspace_folder(given["workspace"])).run.fallback_engine
    if (given["fallback_engine"] or standing) not in sending_engines():
        engine = "batch"
    with progress.TerminalObserver() as shown:
        asked = run.check_request(paths, observer=shown, engine=engine, **given)
        result = estimate(asked, shown)
    terminal.show(result, _show, as_json)


def _show(result: dict[str, Any]) -> None:
    tokens = result["tokens"]
    say(f"Estimate for {result['model']}", "bold")
    say(f"  Documents  {result['documents']:,}")
    say(f"  Requests   {result['requests']:,} still to send")
    if fallback := result.get("fallback"):
        say(f"  Saved      {terminal.saving(fallback)}")
    if result["verdicts"]:
        say(f"  Verdicts   up to {result['verdicts']:,} more requests, which are not priced here")
    if not result["requests"]:
        return
    say(f"  Input      about {tokens['input']:,} tokens, and {tokens['shared']:,} shared by each")
    say(f"  Output     about {tokens['output']:,} tokens, going by {result['output_basis']}")
    say()
    rows = [
        (engine, *map(terminal.usd, costs.values())) for engine, costs in result["cost"].items()
    ]
    terminal.show_table(("Engine", "Cache hits", "No cache", "Cache misses"), rows)
    say()
    say("Thinking and repairs come on top. --max-cost sets a hard cap on a run.", "dim")
