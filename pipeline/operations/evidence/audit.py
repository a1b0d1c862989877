"""Writing the auditor's bundle, with its pages drawn in a process that may be killed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sourcemark.audit.bundle.write import write_bundle
from sourcemark.audit.signatures import private_key
from sourcemark.domain.urls import on_disk
from sourcemark.ingest.pictures import page_jpeg
from sourcemark.ingest.workers import Lost, Workers
from sourcemark.pipeline.operations.custody.forget import user
from sourcemark.pipeline.workspace import open_ledger


def make_bundle(
    out: str,
    *,
    run: str | None,
    case: str | None,
    sign: str | None,
    heads: Sequence[str],
    workspace: str | None,
) -> dict[str, Any]:
    """The `audit` command's JSON."""
    key = None if sign is None else private_key(sign)
    with open_ledger(workspace) as ledger, Workers(1) as pool:

        def draw(original: Path, page: int) -> bytes | None:
            [(_, jpeg)] = pool.map(_draw, [(original, page)])
            return None if isinstance(jpeg, Lost) else jpeg

        folder = on_disk(out)
        return write_bundle(
            ledger, folder, run=run, case=case, by=user(), key=key, heads=heads, draw=draw
        )


def _draw(wanted: tuple[Path, int]) -> bytes | None:
    try:
        drawn = page_jpeg(wanted[0].read_bytes(), wanted[1])
    except Exception:  # whatever a decoder makes of a bad file, the page's text is shown instead
        return None
    return drawn[1] if drawn else None
