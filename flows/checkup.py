"""`doctor`'s checks of Prefect and Dask, which are imported only if they are in use."""

import os
from collections.abc import Iterator
from pathlib import Path

from sourcemark.flows.server import check_reachable
from sourcemark.normalize.errors import ConfigError
from sourcemark.pipeline.checkup import Check
from sourcemark.pipeline.settings import Settings


def services(workspace: Path, settings: Settings) -> Iterator[Check]:
    if os.environ.get("PREFECT_API_URL"):
        yield _prefect(workspace)
    if address := settings.prefect.dask_scheduler:
        yield _dask(address)


def _prefect(workspace: Path) -> Check:
    try:
        check_reachable(workspace)
    except ConfigError as error:
        return Check(
            "prefect",
            "failed",
            str(error),
            "The address ends in /api.",
        )
    return Check("prefect", "ok", "the server at PREFECT_API_URL answers")


def _dask(address: str) -> Check:
    try:
        from sourcemark.flows.cluster import open_client

        with open_client(address) as client:
            threads = client.nthreads()
    except ImportError:
        return Check("dask", "failed", "it is not installed", "Install sourcemark[dask].")
    except ConfigError as error:
        return Check("dask", "failed", str(error), "`dask scheduler` starts one.")
    if not threads:
        remedy = f"Start some with `dask worker {address}`."
        return Check("dask", "warning", f"{address} has no workers, so a run would wait", remedy)
    return Check("dask", "ok", f"workers: {len(threads)}; threads: {sum(threads.values())}")
