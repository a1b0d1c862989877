"""The Python API. Keywords are the command line's options; None takes the workspace's setting."""

import logging
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

from sourcemark.domain.errors import ConfigError as ConfigError
from sourcemark.domain.values import Date as Date
from sourcemark.domain.values import Money as Money
from sourcemark.domain.values import Quantity as Quantity
from sourcemark.exports.findings.files import check_destination
from sourcemark.extract.spec.from_model import Hints as Hints
from sourcemark.ledger.store import runs
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.operations.rerun import send_again
from sourcemark.pipeline.operations.run import check_request, execute_run, existing_context
from sourcemark.pipeline.options import PathLike
from sourcemark.pipeline.pydantic_records import CitedValue as CitedValue
from sourcemark.pipeline.pydantic_records import RecordEvidence as RecordEvidence
from sourcemark.pipeline.pydantic_records import RecordGap as RecordGap
from sourcemark.pipeline.pydantic_records import Records as Records
from sourcemark.pipeline.pydantic_records import evidence as evidence
from sourcemark.pipeline.summary import SpecModel, summary_of
from sourcemark.pipeline.summary import Summary as Summary
from sourcemark.pipeline.workspace import open_ledger

_log = logging.getLogger("sourcemark")


class _Logged(Observer):
    def note(self, message: str) -> None:
        _log.info("%s", message)

    def warn(self, message: str) -> None:
        _log.warning("%s", message)


def run(
    paths: PathLike | Iterable[PathLike],
    spec: PathLike | type[SpecModel],
    *,
    workspace: PathLike | None = None,
    engine: str | None = None,
    fallback_engine: str | None = None,
    drift_sample: float | None = None,
    model: str | None = None,
    fallback_model: str | None = None,
    locale: str | None = None,
    case_pattern: str | None = None,
    out: PathLike | None = None,
    poll: float | None = None,
    max_attempts: int | None = None,
    max_cost: Decimal | float | str | None = None,
    no_wait: bool = False,
    workers: int | None = None,
    confirm_removal: str | Iterable[str] = (),
) -> Summary[SpecModel]:
    """Read the files, extract the spec's fields and prove them, or carry on where that stopped.

    A bad document or a pause is in the summary. A bad spec, path or option raises `ConfigError`.
    """
    given = {name: value for name, value in locals().items() if name != "no_wait"}
    asked = check_request(observer=_Logged(), **given)
    summary = execute_run(asked, _Logged(), wait=not no_wait)
    return Summary(summary, asked.workspace.absolute(), spec if isinstance(spec, type) else None)


def rerun(
    custom_ids: str | Iterable[str] = (),
    *,
    failed: bool = False,
    run: str | None = None,
    workspace: PathLike | None = None,
    engine: str | None = None,
    out: PathLike | None = None,
    poll: float | None = None,
    max_cost: Decimal | float | str | None = None,
    no_wait: bool = False,
) -> Summary:
    """Send those attempts' requests again, or all that `failed` in `run` (the latest)."""
    with existing_context(workspace, _Logged()) as context:
        return send_again(
            context,
            [custom_ids] if isinstance(custom_ids, str) else list(custom_ids),
            failed=failed,
            run=run,
            engine=engine,
            poll=poll,
            max_cost=max_cost,
            out=check_destination(out) if out else None,
            wait=not no_wait,
        )


def status(run: str | None = None, *, workspace: PathLike | None = None) -> Summary:
    """The summary of that run, or of the latest."""
    with open_ledger(workspace) as ledger, ledger.reading() as db:
        return summary_of(ledger, db, runs.find(db, run))


def run_investigation(
    case: str,
    question: str | None = None,
    *,
    workspace: PathLike | None = None,
    resume: bool = False,
    model: str | None = None,
    strategy: str | None = None,
    max_rounds: int | None = None,
    context_budget: int | None = None,
    max_cost: Decimal | float | str | None = None,
    references: PathLike | Iterable[PathLike] = (),
    tools: Iterable[Callable[..., object]] = (),
) -> dict[str, Any]:
    """Have Claude answer a question about one case, and give the `investigate` command's JSON.

    `tools` are functions of your own for it to call; see `sourcemark.investigate.tool`.
    """
    given = dict(locals())
    from sourcemark.pipeline.operations.investigate import investigate

    return investigate(observer=_Logged(), **given)
