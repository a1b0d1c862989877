"""Opening the ledger of a workspace that a run has made already."""

import os

from sourcemark.ledger.database import Ledger
from sourcemark.pipeline.settings import workspace_folder


def open_ledger(workspace: str | os.PathLike[str] | None) -> Ledger:
    """None is the default workspace. One with no ledger raises ConfigError, and is not created."""
    return Ledger(workspace_folder(workspace), create=False)
