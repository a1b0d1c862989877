"""The nights that wait in Prefect's queue."""

from contextlib import suppress
from datetime import UTC, datetime
from uuid import UUID

from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext
from prefect.states import Cancelled

_COVERED = "Another night covers this one."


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
                run.id, Cancelled(name="Skipped", message=_COVERED), force=True
            )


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
