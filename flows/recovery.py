"""Ending the flow runs whose process was killed, which Prefect would leave Running for ever."""

import multiprocessing
import os
import socket
import threading
from collections.abc import Iterator
from typing import Any
from uuid import UUID

import psutil
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext
from prefect.states import Crashed

_PROCESS = "sourcemark.process"
_UNDER_WAY = {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}
_KILLED = "Its process was killed. The ledger has its work, and the same run carries on from there."
# A process's start time is worked out from the clock, which may have been set since.
_CLOCK_SLACK = 60


def enlist() -> None:
    """Make the current flow run one whose death can be told, and end those found dead."""
    context = FlowRunContext.get()
    assert context and context.flow_run
    if context.flow_run.deployment_id and (runner := multiprocessing.parent_process()):
        threading.Thread(target=_die_with, args=(runner,), daemon=True).start()
    process = f"{socket.gethostname()} {os.getpid()} {psutil.Process().create_time():.0f}"
    with get_client(sync_client=True) as client:
        client.update_flow_run_labels(context.flow_run.id, {_PROCESS: process})
        end_dead(client)


def _die_with(runner: multiprocessing.process.BaseProcess) -> None:
    # So the next runner can take it that nothing of its deployments is still running.
    runner.join()
    os._exit(1)


def end_dead(client: SyncPrefectClient) -> None:
    """End the flow runs that were on this machine, in a process that is gone."""
    for run in list(_under_way(client)):
        if (process := run.labels.get(_PROCESS)) and _is_gone(str(process)):
            _crash(client, run)


def end_abandoned(client: SyncPrefectClient, deployment_id: UUID) -> None:
    """Before a runner starts: end what the last one left, and free the slot that it held."""
    for run in list(_under_way(client, deployment_id={"any_": [deployment_id]})):
        _crash(client, run)
    # A slot's lease lives in the server's memory, so after a restart nothing else would free it.
    if limit := client.read_deployment(deployment_id).global_concurrency_limit:
        freed = GlobalConcurrencyLimitUpdate(active_slots=0)
        client.update_global_concurrency_limit(limit.name, freed)


def _under_way(client: SyncPrefectClient, **conditions: Any) -> Iterator[FlowRun]:
    wanted, offset = FlowRunFilter.model_validate({"state": _UNDER_WAY, **conditions}), 0
    while page := client.read_flow_runs(flow_run_filter=wanted, offset=offset):
        yield from page
        offset += len(page)


def _is_gone(label: str) -> bool:
    host, pid, born = label.rsplit(" ", 2)
    if host != socket.gethostname():
        return False
    try:
        process = psutil.Process(int(pid))
        reused = abs(process.create_time() - float(born)) > _CLOCK_SLACK
        return reused or process.status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


def _crash(client: SyncPrefectClient, run: FlowRun) -> None:
    tasks = client.read_task_runs(
        flow_run_filter=FlowRunFilter.model_validate({"id": {"any_": [run.id]}}),
        task_run_filter=TaskRunFilter.model_validate({"state": _UNDER_WAY}),
    )
    for each in tasks:
        client.set_task_run_state(each.id, Crashed(message=_KILLED), force=True)
    client.set_flow_run_state(run.id, Crashed(message=_KILLED), force=True)
