"""`sourcemark run` and `rerun` as flow runs, with the same output in the terminal."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any, Literal

from prefect import State, flow
from prefect.logging.handlers import PrefectConsoleHandler

from sourcemark.domain.documents import printable
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.urls import public
from sourcemark.flows import artifacts, recovery, steps
from sourcemark.flows.server.process import check_reachable
from sourcemark.flows.tasks import FlowRunObserver, failure
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.settings import load_settings, workspace_folder
from sourcemark.pipeline.summary import Summary

# Not a closure of the flow's function, since a flow is pickled for Dask's workers.
_work: ContextVar[Callable[[], State[Any]]] = ContextVar("work")


def as_flow_run(command: Literal["run", "rerun"], terminal: Observer, **given: Any) -> Summary:
    """Give the command's summary, or raise what it raised."""
    result: Future[Summary] = Future()
    stages: Callable[..., Summary] = steps.run if command == "run" else steps.rerun

    def work() -> State[Any]:
        try:
            recovery.enlist()
            summary = stages(FlowRunObserver(terminal), **given)
        except Exception as error:
            result.set_exception(error)
            return failure(error)
        result.set_result(summary)
        return artifacts.state_of(summary)

    workspace = workspace_folder(given["workspace"])
    name = load_settings(workspace).prefect.name
    _keep_off_the_terminal()
    check_reachable(workspace)
    _work.set(work)
    shown_flow = flow(name=f"{name}-{command}", persist_result=False)(_command)
    shown = {key: _shown(value) for key, value in given.items() if value is not None}
    try:
        shown_flow(shown, return_state=True)
    except Exception as error:
        fault = f"the Prefect server at PREFECT_API_URL failed ({type(error).__name__})"
        if not result.done():
            raise ConfigError(f"{fault}; unset that variable to run without it") from error
        terminal.warn(f"{fault}, so it may not show how this run ended")
    return result.result(timeout=0)


def _command(options: dict[str, Any]) -> State[Any]:
    """Started from the command line."""
    return _work.get()()


def _shown(value: object) -> object:
    if isinstance(value, tuple):
        return [printable(public(each)) for each in value]
    return value if isinstance(value, int) else printable(public(str(value)))


def _keep_off_the_terminal() -> None:
    """Prefect's log still reaches the server, through another handler."""
    for handler in logging.getLogger().handlers:
        if isinstance(handler, PrefectConsoleHandler):
            handler.setLevel(logging.CRITICAL)
