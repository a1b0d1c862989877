"""Checking a bundle or the workspace, with the values proved again in worker processes."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from sourcemark.audit.bundle.verify import verify_bundle
from sourcemark.audit.verify.workspace import verify_workspace
from sourcemark.domain.validation import checked
from sourcemark.ingest.workers import Lost, Workers
from sourcemark.pipeline.context import usable_cores
from sourcemark.pipeline.settings import RunSettings
from sourcemark.pipeline.workspace import open_ledger


def verify(
    folder: str | None, *, head: str | None, workers: int | None, workspace: str | None
) -> dict[str, Any]:
    """The `verify` command's JSON: of the bundle in `folder`, or else of the workspace."""
    with Workers(checked(RunSettings, {"workers": workers}).workers or usable_cores()) as pool:

        def mapper(check: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
            for item, result in pool.map(check, items):
                yield check(item) if isinstance(result, Lost) else result

        if folder is not None:
            return verify_bundle(Path(folder).expanduser(), head=head, mapper=mapper)
        with open_ledger(workspace) as ledger:
            return verify_workspace(ledger, head=head, mapper=mapper)
