"""Checking a bundle or the workspace, with files read and values proved again in workers."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sourcemark.audit.bundle.verify import verify_bundle
from sourcemark.audit.signatures import public_key, spelt
from sourcemark.audit.verify.originals import InstalledReader
from sourcemark.audit.verify.result import VerifyResult
from sourcemark.audit.verify.workspace import verify_workspace
from sourcemark.domain.urls import on_disk
from sourcemark.domain.validation import checked
from sourcemark.ingest.read import VERSION, read_bytes
from sourcemark.ingest.workers import Lost, Workers
from sourcemark.pipeline.context import usable_cores
from sourcemark.pipeline.settings import RunSettings
from sourcemark.pipeline.workspace import open_ledger


def verify_evidence(
    folder: str | None,
    *,
    head: str | None,
    workers: int | None,
    workspace: str | None,
    key: str | None = None,
    reread: bool = True,
) -> dict[str, Any]:
    """The `verify` command's JSON: of the bundle in `folder`, or else of the workspace."""
    result = VerifyResult(head, None if key is None else spelt(public_key(key)))
    with Workers(checked(RunSettings, {"workers": workers}).workers or usable_cores()) as pool:

        def guarded(check: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
            for item, found in pool.map(check, items):
                yield item, None if isinstance(found, Lost) else found

        reader = InstalledReader(VERSION, read_bytes if reread else None, guarded)
        if folder is not None:
            verify_bundle(on_disk(folder), result, reader)
        else:
            with open_ledger(workspace) as ledger:
                verify_workspace(ledger, result, reader)
    return result.to_json()
