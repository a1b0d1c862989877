"""Where a finding, a document or an attempt came from."""

from typing import Any

from sourcemark.audit.explain import explain
from sourcemark.pipeline.workspace import open_ledger


def explain_id(name: str, run: str | None, workspace: str | None) -> dict[str, Any]:
    """The `explain` command's JSON."""
    with open_ledger(workspace) as ledger, ledger.reading() as db:
        return explain(ledger, db, name, run)
