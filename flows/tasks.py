"""Showing work in Prefect: each stage as a task, with its progress, and no exception stored."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar, cast
from uuid import UUID

from prefect import State, get_run_logger, task
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import Failed

from sourcemark.domain.errors import ConfigError
from sourcemark.flows import forms, redact
from sourcemark.ledger.stamps import now
from sourcemark.pipeline.context import Observer

P = ParamSpec("P")
T = TypeVar("T")

_SECONDS_BETWEEN_UPDATES = 5
_COUNTED = {"read": "files read", "extract": "documents answered", "investigate": "rounds"}


def stage(name: str, step: Callable[P, T], /, *arguments: P.args, **options: P.kwargs) -> T:
    """Do the step as a task. What it takes, gives or raises goes past Prefect, not through it."""
    outcome: Future[T] = Future()

    @task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)
    def shown() -> State[Any] | None:
        try:
            outcome.set_result(step(*arguments, **options))
        except Exception as error:
            outcome.set_exception(error)
            return Failed(message=redact.of_error(error))
        return None

    state = shown(return_state=True)
    if not outcome.done():
        raise ConfigError(f'Prefect did not run the stage "{name}": {state.message}')
    return outcome.result()


def failure(error: Exception) -> State[Any]:
    """The end of a flow run that raised."""
    message = redact.of_error(error)
    get_run_logger().error("%s", message)
    return Failed(message=message)


class ServeLogObserver(Observer):
    """Writes to the output of `serve`, which Prefect does not keep."""

    def warn(self, message: str) -> None:
        print(f"Warning: {message!r}", file=sys.stderr, flush=True)


class FlowRunObserver(Observer):
    """Tells the flow run what it hears, and whoever is at the terminal too."""

    def __init__(self, terminal: Observer | None = None) -> None:
        self.terminal, self.began, self._form = terminal, now(), forms.current()
        self._also = terminal or Observer()
        self._log = get_run_logger()
        self._bars: dict[str, tuple[UUID, int, float]] = {}

    def progress(self, stage: str, done: int, total: int) -> None:
        self._also.progress(stage, done, total)
        bar, shown, at = self._bars.get(stage, (None, None, 0.0))
        recent = bar and time.monotonic() - at < _SECONDS_BETWEEN_UPDATES
        if done == shown or (recent and done < total):
            return
        share = 100 * done / total if total else 100
        description = f"{done:,} of {total:,} {_COUNTED.get(stage, stage)}"
        with suppress(Exception):  # a night must outlast the server that shows it
            if bar:
                update_progress_artifact(bar, share, description)
            else:
                bar = cast(UUID, create_progress_artifact(share, f"progress-{stage}", description))
            self._bars[stage] = bar, done, time.monotonic()

    def note(self, message: str) -> None:
        self._also.note(message)
        self._log.info("Waiting: %s", forms.reword(message, self._form))

    def warn(self, message: str) -> None:
        self._also.warn(message)
        self._log.warning("%s", forms.reword(message, self._form))
