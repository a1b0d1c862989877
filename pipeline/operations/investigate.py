"""An investigation from start to end. The CLI, the Python API and the flow all call this."""

import runpy
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import fields
from decimal import Decimal
from pathlib import Path
from typing import Any

from sourcemark.audit import investigations
from sourcemark.batches.cost.prices import Prices
from sourcemark.batches.endpoint import configured_endpoint
from sourcemark.batches.llama import misnamed
from sourcemark.domain.documents import Document
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import Json
from sourcemark.domain.validation import checked
from sourcemark.ingest.limits import MAX_FILE_BYTES, MIB
from sourcemark.ingest.read import read_bytes
from sourcemark.investigate.folder import InvestigationFolder
from sourcemark.investigate.limits import InvestigationLimits
from sourcemark.investigate.markup import without_controls
from sourcemark.investigate.tools.case import Case
from sourcemark.investigate.tools.references import References, ReferenceTable
from sourcemark.investigate.tools.tool import Tool, tool
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.queries import case_file, costs
from sourcemark.ledger.store import agent_log
from sourcemark.ledger.store.agent_log import Investigation
from sourcemark.ledger.store.custody.folders import sealing
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.local_model import local_model
from sourcemark.pipeline.options import PathLike, absolute
from sourcemark.pipeline.settings import (
    FILE,
    InvestigateSettings,
    Settings,
    load_settings,
    workspace_folder,
)

# A question is in every request. Anything longer is a document, and belongs in the case.
MAX_QUESTION = 10_000
REPORT = "report.json"


def investigate(
    case: str,
    question: str | None = None,
    *,
    workspace: PathLike | None = None,
    observer: Observer | None = None,
    resume: bool = False,
    model: str | None = None,
    strategy: str | None = None,
    max_rounds: int | None = None,
    context_budget: int | None = None,
    max_cost: Decimal | float | str | None = None,
    references: PathLike | Iterable[PathLike] = (),
    tools: Iterable[Any] = (),
) -> Json:
    """Ask a question of a case, or carry on its last investigation, and give the report."""
    case, question = without_controls(case), _question(question, resume=resume)
    folder = workspace_folder(workspace)
    settings = load_settings(folder)
    given = dict(
        model=model,
        strategy=strategy,
        max_rounds=max_rounds,
        context_budget=context_budget,
        max_cost=max_cost,
    )
    with Ledger(folder, create=False) as ledger:
        with ledger.reading() as db:
            run_ids = case_file.latest_runs(db, case)
        earlier = _to_resume(ledger, case, question) if resume else None
        if earlier and _is_complete(ledger, earlier):
            return _outcome(ledger, earlier)
        # Loading the SDK takes seconds, so it waits until there is something to send.
        from sourcemark.batches.client import Client
        from sourcemark.investigate.agent.run import InvestigationRun
        from sourcemark.investigate.agent.setup import AgentSetup

        options = _options(settings, earlier, given, references)
        options, prices = _as_served(folder, settings, options)
        setup = AgentSetup(
            InvestigationLimits(
                **{each.name: getattr(options, each.name) for each in fields(InvestigationLimits)}
            ),
            Case(ledger, case, earlier.runs if earlier else run_ids),
            _references(options),
            [*_tools_in(options.tools), *(t if isinstance(t, Tool) else tool(t) for t in tools)],
        )
        setup.check(earlier.question if earlier else question)
        told = observer or Observer()
        _check_prices(options, prices, told)
        with closing(Client(settings.service, settings.batches.timeout)) as client:
            investigation = earlier or _begin(ledger, case, question, run_ids, options)
            files = investigations.folder(ledger, case, investigation.name)
            with ledger.lock(f"investigate:{investigation.name}"), sealing(ledger, case, files):
                kept = InvestigationFolder(ledger, investigation)
                investigation_run = InvestigationRun(
                    kept,
                    setup,
                    client,
                    prices,
                    lambda rounds: told.progress("investigate", rounds, options.max_rounds),
                )
                (files / REPORT).unlink(missing_ok=True)  # of an earlier stop
                investigation_run.run()
                outcome = _outcome(ledger, investigation)
                kept.write_json(REPORT, outcome)
                return outcome


def spent_since(*, case: str, name: str, since: str) -> Json:
    """The `cost` of the replies that an investigation got from that time on."""
    with Ledger(workspace_folder(None), create=False) as ledger, ledger.reading() as db:
        [number] = (each.id for each in agent_log.newest_first(db, case) if each.name == name)
        return costs.of_investigation(db, number, since)


def _question(question: str | None, *, resume: bool) -> str:
    question = without_controls((question or "").strip().replace("\r\n", "\n"))
    if not (question or resume):
        raise ConfigError("give a question with --question, or carry one on with --resume")
    if len(question) > MAX_QUESTION:
        too_long = f"the question is longer than the limit of {MAX_QUESTION:,} characters"
        raise ConfigError(too_long, option="question")
    return question


def _to_resume(ledger: Ledger, case: str, question: str) -> Investigation:
    with ledger.reading() as db:
        earlier = agent_log.newest_first(db, case)
    for each in earlier:
        if question in ("", each.question):
            return each
    which = " with that question" if earlier else ""
    raise ConfigError(f"this case has no investigation{which} to resume; start without --resume")


def _is_complete(ledger: Ledger, investigation: Investigation) -> bool:
    """Whether nothing is left to do. A kill can come between the report and its file."""
    with ledger.reading() as db:
        report = agent_log.standing_report(db, investigation)
    written = investigations.folder(ledger, investigation.case, investigation.name) / REPORT
    return report is not None and report["status"] == "complete" and written.exists()


def _options(
    settings: Settings,
    earlier: Investigation | None,
    given: Json,
    references: PathLike | Iterable[PathLike],
) -> InvestigateSettings:
    """The workspace's settings or a resumed investigation's own, then what the user gave."""
    entries = earlier.options if earlier else settings.investigate.model_dump(mode="json")
    tables = {
        name: each | {"path": absolute(each["path"])[0]}
        for name, each in entries["references"].items()
    }
    for path in absolute(references) if references else ():
        name = without_controls(Path(path).stem)
        if tables.setdefault(name, {"path": path})["path"] != path:
            raise ConfigError(f'two reference tables are called "{name}"; rename one of the files')
    files = {"references": tables, "tools": [absolute(each)[0] for each in entries["tools"]]}
    chosen = {name: value for name, value in given.items() if value is not None}
    return checked(InvestigateSettings, entries | files | chosen)


def _as_served(
    workspace: Path, settings: Settings, options: InvestigateSettings
) -> tuple[InvestigateSettings, Prices]:
    """On llama.cpp's server, its own model takes the place of each Claude, and is free."""
    local = local_model(workspace, settings, configured_endpoint(settings.service), options.model)
    if local is None:
        return options, settings.price_list()
    second = local.name if misnamed(options.summary_model, ()) else options.summary_model
    served = options.model_copy(update={"model": local.name, "summary_model": second})
    return served, settings.price_list(local.name, second)


def _references(options: InvestigateSettings) -> References:
    return References(
        [
            ReferenceTable(
                name,
                Path(each.path),
                _read_table(Path(each.path)),
                keep=each.fields,
                codes=each.codes,
                locale=each.locale,
            )
            for name, each in options.references.items()
        ]
    )


def _read_table(path: Path) -> Document:
    what = f"the reference table {path}"
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ConfigError(f"{what} is larger than the limit of {MAX_FILE_BYTES // MIB} MiB")
        document = read_bytes(path.read_bytes(), path.name)
    except OSError as error:
        raise ConfigError(f"{what} cannot be opened: {error.strerror}") from None
    hides_rows = any("hidden rows" in warning for warning in document.warnings)
    # A name in the unread part would seem to be absent.
    if document.error or document.partial or hides_rows:
        why = document.error or "; ".join(document.warnings)
        raise ConfigError(f"{what} cannot be read whole: {why}")
    if document.format not in ("csv", "xlsx", "xls", "ods", "text"):
        raise ConfigError(f"{what} is {document.format}; save it as CSV or XLSX")
    return document


def _tools_in(paths: Sequence[str]) -> list[Tool]:
    found: list[Tool] = []
    for path in paths:
        try:
            names = runpy.run_path(path)
        except Exception as error:
            raise ConfigError(f"{path} cannot be run: {type(error).__name__}: {error}") from error
        defined = [each for each in names.values() if isinstance(each, Tool)]
        if not defined:
            raise ConfigError(f"{path} defines no tool; put @tool above each function to offer")
        found += defined
    return found


def _check_prices(options: InvestigateSettings, prices: Prices, observer: Observer) -> None:
    models = [options.model, *([] if options.strategy == "window" else [options.summary_model])]
    for model in dict.fromkeys(models):
        if prices.rates(model, batch=False) is None:
            advice = f'give its input and output under [prices."{model}"] in {FILE}'
            if options.max_cost is not None:
                raise ConfigError(f"--max-cost needs the price of {model}; {advice}")
            observer.warn(f"the price of {model} is not known; {advice}")


def _begin(
    ledger: Ledger, case: str, question: str, run_ids: list[int], options: InvestigateSettings
) -> Investigation:
    with ledger.writing() as db:
        return agent_log.begin(db, case, question, run_ids, options.model_dump(mode="json"))


def _outcome(ledger: Ledger, investigation: Investigation) -> Json:
    """The command's JSON."""
    with ledger.reading() as db:
        loaded = investigations.load(db, investigation.name)
    context = loaded["context"]
    peak = max((each["total"] + each["reserve"] for each in context), default=0)
    heading = ("investigation", "case", "question", "status", "reason", "model", "strategy")
    return {
        **{key: loaded[key] for key in heading},
        **loaded["report"],
        "rounds": loaded["rounds"],
        "compactions": len(loaded["compactions"]),
        "context": {"budget": loaded["budget"], "peak": peak},
        "cost": loaded["cost"],
        "folder": str(investigations.folder(ledger, investigation.case, investigation.name)),
    }
