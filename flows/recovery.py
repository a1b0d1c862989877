"""Ending the flow runs that were killed or stopped, and starting them again."""

import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import Iterable
from typing import Any
from uuid import UUID

import psutil
from prefect import State, get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext
from prefect.states import Cancelled, Crashed

from sourcemark.flows.schedule import cancelled_at

# One label for each attempt, since Retry keeps the labels of the last, whose process is gone.
_PROCESS = "sourcemark.process.{}"
_INTERRUPTED = "interrupted"  # a tag, which stays until the run has been started again
_UNDER_WAY = {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}
_KILLED = "Its process was killed. The ledger has its work, and the same run carries on from there."
# A process's start time is worked out from the clock, which may have been set since.
_CLOCK_SLACK = 60


def enlist() -> None:
    """Make the current flow run one whose death can be told, and end those found dead."""
    context = FlowRunContext.get()
    assert context and context.flow_run
    if context.flow_run.deployment_id and (runner := multiprocessing.parent_process()):
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # after Ctrl-C, the runner stops it
        threading.Thread(target=_die_with, args=(runner,), daemon=True).start()
    process = f"{socket.gethostname()} {os.getpid()} {psutil.Process().create_time():.0f}"
    with get_client(sync_client=True) as client:
        run = client.read_flow_run(context.flow_run.id)
        client.update_flow_run_labels(run.id, {_PROCESS.format(run.run_count): process})
        end_dead(client)


def _die_with(runner: multiprocessing.process.BaseProcess) -> None:
    # So the next runner can take it that nothing of its deployments is still running.
    runner.join()
    os._exit(1)


def end_dead(client: SyncPrefectClient) -> None:
    """End the flow runs that were on this machine, in a process that is gone."""
    # An attempt is counted once it runs, so until then the count is still the last one's.
    for run in _read(client, state={"type": {"any_": ["RUNNING", "CANCELLING"]}}):
        if (process := run.labels.get(_PROCESS.format(run.run_count))) and _is_gone(str(process)):
            _crash(client, run)


def end_abandoned(client: SyncPrefectClient, deployment_id: UUID) -> None:
    """Before a runner starts: end what the last one left, and free the slot that it held."""
    for run in _read(client, state=_UNDER_WAY, deployment_id={"any_": [deployment_id]}):
        _crash(client, run)
    # A slot's lease lives in the server's memory, so after a restart nothing else would free it.
    if limit := client.read_deployment(deployment_id).global_concurrency_limit:
        freed = GlobalConcurrencyLimitUpdate(active_slots=0)
        client.update_global_concurrency_limit(limit.name, freed)


def note_stop(client: SyncPrefectClient, deployment_ids: Iterable[UUID]) -> None:
    """Before a runner stops: mark what it will cut short, for the next one."""
    for run in _read(client, state=_UNDER_WAY, deployment_id={"any_": list(deployment_ids)}):
        _tag(client, run)


def resume(client: SyncPrefectClient, deployment_id: UUID, *, again: bool) -> int:
    """Settle what a kill or a stop cut short: if `again`, each starts once more. Gives how many."""
    count = 0
    for run in _read(
        client, tags={"all_": [_INTERRUPTED]}, deployment_id={"any_": [deployment_id]}
    ):
        tags = [tag for tag in run.tags if tag != _INTERRUPTED]
        cut_short = run.state and (run.state.is_crashed() or run.state.is_cancelled())
        if again and cut_short and not cancelled_at(client, run):
            began = "resume" in run.parameters and run.start_time  # an investigation
            client.create_flow_run_from_deployment(
                deployment_id,
                parameters=run.parameters | ({"resume": True} if began else {}),
                name=f"{run.name.removesuffix('-resumed')}-resumed",
                tags=tags,
                idempotency_key=f"resumes-{run.state_id}",
            )
            count += 1
        client.update_flow_run(run.id, tags=tags)
    return count


def _tag(client: SyncPrefectClient, run: FlowRun) -> None:
    client.update_flow_run(run.id, tags={*run.tags, _INTERRUPTED})


def _read(client: SyncPrefectClient, **conditions: Any) -> list[FlowRun]:
    wanted, found = FlowRunFilter.model_validate(conditions), list[FlowRun]()
    while page := client.read_flow_runs(flow_run_filter=wanted, offset=len(found)):
        found += page
    return found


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
    cancelled = run.state and run.state.is_cancelling()
    state: State[Any] = Cancelled() if cancelled else Crashed(message=_KILLED)
    if run.deployment_id:
        _tag(client, run)
    tasks = client.read_task_runs(
        flow_run_filter=FlowRunFilter.model_validate({"id": {"any_": [run.id]}}),
        task_run_filter=TaskRunFilter.model_validate({"state": _UNDER_WAY}),
    )
    for each in tasks:
        client.set_task_run_state(each.id, Crashed(message=_KILLED), force=True)
    client.set_flow_run_state(run.id, state, force=True)
