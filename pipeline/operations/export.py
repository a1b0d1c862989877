"""Writing a run's findings to a file or database of the user's choice."""

from sourcemark.domain.errors import ConfigError
from sourcemark.exports.findings.files import check_destination, export_run
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.workspace import open_ledger


def export(
    name: str | None,
    out: str,
    *,
    wide: bool,
    documents: bool = False,
    sheet: str | None = None,
    since: str | None = None,
    workspace: str | None,
) -> Run:
    """Gives the run: the one of that name, or the latest."""
    if documents and (wide or sheet):
        raise ConfigError("give either --documents or --wide, since each has rows of its own")
    destination = check_destination(out)
    with open_ledger(workspace) as ledger, ledger.reading() as db:
        run = runs.find(db, name)
        before, wide = None if since is None else runs.find(db, since), wide or bool(sheet)
        export_run(
            db, run, destination, wide=wide, by_document=documents, sheet=sheet, since=before
        )
    return run
