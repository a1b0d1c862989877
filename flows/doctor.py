"""`doctor`'s checks of Prefect and Dask, which are imported only if they are in use."""

import os
from collections.abc import Iterator
from pathlib import Path

from sourcemark.domain.errors import ConfigError
from sourcemark.flows.server.process import check_reachable
from sourcemark.pipeline.operations.doctor import DoctorCheck
from sourcemark.pipeline.settings import Settings


def services(workspace: Path, settings: Settings) -> Iterator[DoctorCheck]:
    if os.environ.get("PREFECT_API_URL"):
        yield _prefect(workspace)
    if address := settings.prefect.dask_scheduler:
        yield _dask(address)


def _prefect(workspace: Path) -> DoctorCheck:
    try:
        check_reachable(workspace)
    except ConfigError as error:
        return DoctorCheck("prefect", "failed", str(error), "The address ends in /api.")
    return DoctorCheck("prefect", "ok", "the server at PREFECT_API_URL answers")


def _dask(address: str) -> DoctorCheck:
    try:
        from sourcemark.flows.dask.cluster import open_client

        with open_client(address) as client:
            threads = client.nthreads()
    except ImportError:
        return DoctorCheck("dask", "failed", "it is not installed", "Install sourcemark[dask].")
    except ConfigError as error:
        return DoctorCheck("dask", "failed", str(error), "`dask scheduler` starts one.")
    if not threads:
        detail = f"{address} has no workers, so a run would wait"
        return DoctorCheck("dask", "warning", detail, f"Start some with `dask worker {address}`.")
    return DoctorCheck("dask", "ok", f"workers: {len(threads)}; threads: {sum(threads.values())}")
