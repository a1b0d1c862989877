"""The flows that `sourcemark serve` deploys. Their docstrings are the UI's descriptions."""

import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

from prefect import State, flow
from prefect.states import Completed, Failed

from sourcemark.domain.errors import ConfigError
from sourcemark.flows import artifacts, forms, recovery, steps
from sourcemark.flows.artifacts import IncompleteRun as IncompleteRun
from sourcemark.flows.tasks import FlowRunObserver, failure, stage
from sourcemark.pipeline.settings import EngineName, FallbackName


@flow(name="sourcemark-nightly", persist_result=False)
def nightly(confirm_removal: list[str] | None = None) -> State[Any]:
    """Run what `[nightly]` in sourcemark.toml describes. Only what changed is read or sent.

    Args:
        confirm_removal: Folders or cases that were removed on purpose, as `missing` names them.
    """
    night = partial(steps.night, confirm_removal=confirm_removal or ())
    return _conduct(lambda heard: artifacts.state_of(night(heard), waiting="HandedOver"))


@flow(name="sourcemark-run", persist_result=False)
def manual(
    paths: list[str],
    spec: str,
    engine: EngineName | None = None,
    model: str = "",
    fallback_model: str = "",
    locale: str = "",
    case_pattern: str = "",
    max_cost: float | None = None,
    max_attempts: int | None = None,
    poll: float | None = None,
    workers: int | None = None,
    out: str = "",
    no_wait: bool = False,
    fallback_engine: FallbackName | None = None,
    drift_sample: float | None = None,
    confirm_removal: list[str] | None = None,
) -> State[Any]:
    """Read files, extract a spec's fields, and prove each value.

    Args:
        paths: Files or folders on the machine that serves this, absolute or from the folder
            where it was started; or URLs, with no password in them.
        spec: A spec's TOML file, or a built-in name such as invoice, contract or kyc.
        engine: What answers: rules and learned need no key, and batch costs half as much as
            direct. This and the options below take the workspace's setting when None or empty.
        model: The model for batch and direct.
        fallback_model: Takes what the first model fails or leaves unverified.
        locale: How dates and numbers are written, such as fr_FR.
        case_pattern: A regular expression that finds the case in a document's path.
        max_cost: Pause before the run could cost more than this many US dollars.
        max_attempts: Tries for each request.
        poll: The longest wait between looks at a batch, in seconds.
        workers: How many processes read and prove.
        out: A .jsonl, .csv, .parquet or .xlsx file to write, beside the workspace's export; or
            the URL of one, or of a database, with no password in it.
        no_wait: Send, then stop. The same run started again collects the results.
        fallback_engine: Takes the fields that rules or learned leaves not established.
        drift_sample: The share of settled documents that is sent too, such as 0.01.
        confirm_removal: Folders or cases that were removed on purpose, as `missing` names them.
    """
    given = _filled(locals())
    given |= {"paths": [path.strip() for path in paths], "spec": spec.strip(), "workspace": None}
    return _conduct(lambda heard: artifacts.state_with(steps.run(heard, **given)))


@flow(name="sourcemark-rerun", persist_result=False)
def rerun(custom_id: str) -> State[Any]:
    """Send one request again, under its run's settings.

    Args:
        custom_id: One `custom_id`, copied from the table `missing` in a run's Artifacts tab.
    """
    return _conduct(lambda heard: artifacts.state_of(steps.rerun(heard, custom_ids=[custom_id])))


@flow(name="sourcemark-investigate", persist_result=False)
def investigate(
    case: str,
    question: str = "",
    resume: bool = False,
    max_rounds: int | None = None,
    context_budget: int | None = None,
    max_cost: float | None = None,
) -> State[Any]:
    """Investigate a question about one case. The report is in `sourcemark review`, not here.

    Args:
        case: The case, as the exports name it.
        question: What to find out. Prefect stores it in clear.
        resume: Carry on the case's unfinished investigation.
        max_rounds: The most rounds. This and the options below default to the workspace's settings.
        context_budget: The most tokens in the model's context.
        max_cost: Stop with a partial report before it costs more than this many US dollars.
    """
    given = _filled(locals())
    given["case"] = case.strip()

    def work(heard: FlowRunObserver) -> State[Any]:
        from sourcemark.pipeline.operations.investigate import investigate, spent_since

        result = stage("Investigate", investigate, observer=heard, **given)
        title = f"Investigation {result['investigation']}"
        spent = spent_since(case=result["case"], name=result["investigation"], since=heard.began)
        artifacts.show_cost((spent, {}), (result["cost"], {}))
        message = f"{title} is {result['status']} after {result['rounds']} rounds"
        message += (
            f": {forms.reword(result['reason'], forms.current())}" if result["reason"] else "."
        )
        if result["status"] == "complete":
            return Completed(message=message)
        return Failed(name="Partial" if result["status"] == "partial" else None, message=message)

    return _conduct(work)


def _filled(form: dict[str, Any]) -> dict[str, Any]:
    """An empty box means the default. A box takes a stray line end, which nobody means."""
    return {
        name: (value.strip() or None) if isinstance(value, str) else value
        for name, value in form.items()
    }


def _conduct(work: Callable[[FlowRunObserver], State[Any]]) -> State[Any]:
    try:
        recovery.enlist()
        return work(FlowRunObserver())
    except Exception as error:
        if not isinstance(error, ConfigError):
            traceback.print_exception(error)
        return failure(error)
