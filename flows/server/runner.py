"""Registering a workspace's deployments, mending what a stop left, and running them."""

import asyncio
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect import Flow, get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.client.schemas.responses import DeploymentResponse
from prefect.exceptions import ObjectNotFound
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType

from sourcemark.domain.errors import ConfigError
from sourcemark.flows import deployed, recovery, schedule
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.stamps import software
from sourcemark.pipeline.operations.night import call_off, next_time, owed
from sourcemark.pipeline.settings import Settings
from sourcemark.pipeline.shutdown import Stop

_DEPLOYMENTS: dict[str, Flow[..., Any]] = {
    "nightly": deployed.nightly,
    "manual": deployed.manual,
    "rerun": deployed.rerun,
    "investigate": deployed.investigate,
}


def run(
    workspace: Path, settings: Settings, ready: Callable[[dict[str, Any]], None], stop: Stop
) -> None:
    """Serve until asked to stop. `ready` hears what is served, once it is."""
    # Not paused on shutdown: only a person pauses a deployment, and a restart respects it.
    runner = Runner(pause_on_shutdown=False)
    with get_client(sync_client=True) as client:
        ids = {name: _register(runner, client, name, workspace, settings) for name in _DEPLOYMENTS}
        recovery.end_dead(client)
        for deployment_id in ids.values():
            recovery.end_abandoned(client, deployment_id)
        # The ledger says whether a night is owed, and one does the work of all.
        resumed = sum(recovery.resume(client, ids[name], again=name != "nightly") for name in ids)
        night = client.read_deployment(ids["nightly"])
        scheduled = not night.paused and any(each.active for each in night.schedules)
        catching_up = catch_up(client, night.id, workspace, settings, scheduled=scheduled)
    next_night = next_time(settings.nightly, datetime.now(UTC)) if scheduled else None
    stop.heed()
    ready(
        {
            "ui": get_current_settings().ui_url,
            "api": get_current_settings().api.url,
            "deployments": {name: str(number) for name, number in ids.items()},
            "next_night": next_night and next_night.isoformat(),
            "catching_up": catching_up,
            "resumed": resumed,
        }
    )
    asyncio.run(_run_until(stop, runner, ids.values()))


def check_name_is_free(workspace: Path, settings: Settings) -> None:
    """Refuse to take over another workspace's deployments, which would end its nights."""
    name = f"{deployed.nightly.name.replace('sourcemark', settings.prefect.name)}/nightly"
    with get_client(sync_client=True) as client:
        before = _existing(client, name)
    owner = re.search(r"Workspace: `(.*)`\. Paths", (before and before.description) or "")
    if owner and owner[1] != str(workspace):
        raise ConfigError(
            f"the deployment {name} belongs to the workspace {owner[1]}; give this one its own "
            "`name` under [prefect] or, if it was moved from there, delete that deployment"
        )


async def _run_until(stop: Stop, runner: Runner, deployment_ids: Iterable[UUID]) -> None:
    # As it starts, the runner makes this the handler of SIGTERM.
    runner.handle_sigterm = stop  # type: ignore[method-assign]
    running = asyncio.create_task(runner.start())
    while not running.done():
        if stop.asked and runner.started:
            with suppress(Exception), get_client(sync_client=True) as client:  # stop regardless
                recovery.note_stop(client, deployment_ids)
            await runner.astop()
        await asyncio.wait([running], timeout=0.2)
    await running


def _register(
    runner: Runner, client: SyncPrefectClient, name: str, workspace: Path, settings: Settings
) -> UUID:
    flow = _DEPLOYMENTS[name]
    flow = flow.with_options(name=flow.name.replace("sourcemark", settings.prefect.name))
    before = _existing(client, f"{flow.name}/{name}")
    options: dict[str, Any] = {}
    if name == "nightly":
        wanted = settings.nightly
        when = Cron(wanted.cron, timezone=wanted.timezone, slug="nightly")
        options["schedules"] = [when] if wanted.paths else []
        options["concurrency_limit"] = ConcurrencyLimitConfig(
            limit=1, collision_strategy=ConcurrencyLimitStrategy.ENQUEUE
        )
    purpose = (flow.description or "").partition("\n")[0]
    deployment_id = runner.add_flow(
        flow,
        name,
        description=f"{purpose}\n\nWorkspace: `{workspace}`. Paths start from `{Path.cwd()}`.",
        version=software(),
        paused=bool(before and before.paused),
        entrypoint_type=EntrypointType.MODULE_PATH,
        **options,
    )
    assert isinstance(deployment_id, UUID)
    return deployment_id


def _existing(client: SyncPrefectClient, name: str) -> DeploymentResponse | None:
    try:
        return client.read_deployment_by_name(name)
    except ObjectNotFound:
        return None


def catch_up(
    client: SyncPrefectClient, night: UUID, workspace: Path, settings: Settings, *, scheduled: bool
) -> bool:
    """Put one night in the place of all that were missed or broke off."""
    now = datetime.now(UTC)
    schedule.drop_missed(client, night, now)
    cancelled = schedule.last_if_cancelled(client, night, now)
    with Ledger(workspace) as ledger:
        if cancelled:
            call_off(ledger, cancelled)
        missed = scheduled and owed(ledger, settings.nightly, now)
    if missed and not schedule.due(client, night, now):
        client.create_flow_run_from_deployment(night, name="catch-up")
    return missed
