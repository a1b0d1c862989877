"""Making the ledger that is configured now a workspace's own."""

from sourcemark.ledger.database import Ledger
from sourcemark.pipeline.settings import workspace_folder


def bind(workspace: str | None) -> str:
    """Gives where that ledger is."""
    with Ledger(workspace_folder(workspace), anew=True) as ledger:
        return str(ledger.identity)
