"""The nights in Prefect's queue: those that wait, and those that a person cancelled."""

from contextlib import suppress
from datetime import UTC, datetime
from itertools import takewhile
from uuid import UUID

from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.context import FlowRunContext
from prefect.states import Cancelled

_COVERED = "Another night covers this one."
_SKIPPED = "Skipped"
_RECENT_NIGHTS = 20


def due(client: SyncPrefectClient, deployment_id: UUID, by: datetime) -> list[FlowRun]:
    """The deployment's runs that should have started by then, and have not."""
    wanted = {
        "deployment_id": {"any_": [deployment_id]},
        "state": {"type": {"any_": ["SCHEDULED"]}},
        "expected_start_time": {"before_": by},
    }
    return client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(wanted))


def drop_missed(client: SyncPrefectClient, deployment_id: UUID, by: datetime) -> None:
    """Cancel the schedule's overdue runs, since one night does the work of all before it."""
    while missed := [run for run in due(client, deployment_id, by) if run.auto_scheduled]:
        for run in missed:
            client.set_flow_run_state(
                run.id, Cancelled(name=_SKIPPED, message=_COVERED), force=True
            )


def cancelled_at(client: SyncPrefectClient, run: FlowRun) -> datetime | None:
    """When a person cancelled its last attempt. A runner that stops skips Cancelling."""
    states = sorted(client.read_flow_run_states(run.id), key=lambda each: each.timestamp)
    attempt = list(takewhile(lambda each: not each.is_scheduled(), reversed(states)))
    unstarted = len(attempt) == 1 and attempt[0].is_cancelled() and attempt[0].name != _SKIPPED
    return next((each.timestamp for each in attempt if unstarted or each.is_cancelling()), None)


def last_if_cancelled(
    client: SyncPrefectClient, deployment_id: UUID, by: datetime
) -> datetime | None:
    """If the last night that was due was cancelled, the time up to which none is wanted."""
    wanted = {
        "deployment_id": {"any_": [deployment_id]},
        "state": {"type": {"not_any_": ["SCHEDULED"]}, "name": {"not_any_": [_SKIPPED]}},
        "expected_start_time": {"before_": by},
    }
    nights = client.read_flow_runs(
        flow_run_filter=FlowRunFilter.model_validate(wanted),
        sort=FlowRunSort.EXPECTED_START_TIME_DESC,
        limit=_RECENT_NIGHTS,
    )
    if not (times := [(r.expected_start_time or by, r) for r in nights]):
        return None
    # One that was cancelled ahead of its time counts from that time.
    expected, last = max(times, key=lambda each: max(each[0], each[1].end_time or each[0]))
    cancelled = cancelled_at(client, last)
    return cancelled and max(cancelled, expected)


def drop_covered_nights(began: datetime) -> None:
    if deployment_id := _own_deployment():
        with get_client(sync_client=True) as client:
            drop_missed(client, deployment_id, began)


def next_night_waits() -> bool:
    if deployment_id := _own_deployment():
        # A server that cannot be asked has no next night to start either.
        with suppress(Exception), get_client(sync_client=True) as client:
            waiting = due(client, deployment_id, datetime.now(UTC))
            return any(run.state_name == "AwaitingConcurrencySlot" for run in waiting)
    return False


def _own_deployment() -> UUID | None:
    context = FlowRunContext.get()
    return context.flow_run.deployment_id if context and context.flow_run else None
