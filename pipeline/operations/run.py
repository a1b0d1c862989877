"""A run from start to end. The CLI and the flows call these same steps."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from sourcemark.audit.signatures import private_key
from sourcemark.domain.documents import printable
from sourcemark.domain.errors import ConfigError, about
from sourcemark.domain.keys import dumps
from sourcemark.domain.messages.models import cache_minimum
from sourcemark.domain.messages.wire import prefix_tokens
from sourcemark.domain.spec import Spec
from sourcemark.exports.destination import Destination, name_of
from sourcemark.exports.findings.files import check_destination, export_run
from sourcemark.extract.spec.load import SpecSource, files_of, load_spec
from sourcemark.ingest.sources.discover import discover
from sourcemark.ingest.sources.inputs import InputFile
from sourcemark.ingest.workers import Workers
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.queries.summary import ALL_LOST
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.custody import erasure, retention
from sourcemark.ledger.store.files import absences
from sourcemark.ledger.store.requests import queue
from sourcemark.pipeline.context import Observer, RunContext, usable_cores
from sourcemark.pipeline.keys import intent_of, series_of, work_key
from sourcemark.pipeline.learned_model import with_model
from sourcemark.pipeline.local_model import as_served
from sourcemark.pipeline.options import PathLike, RunOptions, absolute, resolve, unpriced
from sourcemark.pipeline.settings import FILE, Settings, load_settings, workspace_folder
from sourcemark.pipeline.stages.loop import drive, turn_lock
from sourcemark.pipeline.stages.read import absence, files, remote
from sourcemark.pipeline.stages.read.watch import Watch
from sourcemark.pipeline.summary import Summary, summary_of


@dataclass(frozen=True)
class RunRequest:
    """What the user asked for, checked, before anything has been written or sent."""

    workspace: Path
    settings: Settings
    spec: Spec
    options: RunOptions
    sources: list[InputFile]
    out: Destination | None
    removed: tuple[str, ...] = ()  # the folders and cases that are gone on purpose

    @property
    def series(self) -> str:
        return series_of(self.options.paths, self.spec.name)


def check_request(
    paths: PathLike | Iterable[PathLike],
    *,
    spec: SpecSource,
    workspace: PathLike | None,
    observer: Observer,
    out: PathLike | None = None,
    confirm_removal: str | Iterable[str] | None = None,
    **given: object,
) -> RunRequest:
    folder = workspace_folder(workspace)
    settings = load_settings(folder)
    with about("spec"):
        loaded = load_spec(spec)
    with about("paths"):
        roots = absolute(paths)
    if settings.nightly.signing_key:
        private_key(settings.nightly.signing_key)
    with about("out"):
        destination = check_destination(out) if out else None
    kept_out = destination and printable(name_of(destination))
    options = options_for(folder, settings, loaded, roots, observer, out=kept_out, **given)
    ours = absolute([folder, *files_of(spec)])
    ours += [name_of(destination).removeprefix("sqlite:///")] if destination else []
    if ours[0] in roots:
        fault = f"{folder} is the workspace, so it cannot be the input too"
        raise ConfigError(fault, option="paths")
    known = cache(lambda: _read_before(folder, options.paths))
    lost: set[str] = set()

    def may_be_lost(root: str) -> bool:
        lost.add(root)
        return printable(root) in known() and len(lost) < len(set(roots))

    with about("paths"):
        sources = discover(
            roots,
            locale=options.locale,
            case_pattern=options.case_pattern,
            leave_out=set(ours),
            warn=observer.warn,
            may_be_lost=may_be_lost,
            read_before=lambda url: _found_before(folder, known()[url]) if url in known() else None,
            kept_sidecars=cache(partial(remote.kept_sidecars, folder)),
        )
        if not sources and not known():
            raise ConfigError(f"there are no files in {', '.join(options.paths)}")
    names = [confirm_removal] if isinstance(confirm_removal, str) else confirm_removal or ()
    removed = tuple(filter(None, (name.strip() for name in names)))
    return RunRequest(folder, settings, loaded, options, sources, destination, removed)


def options_for(
    workspace: Path,
    settings: Settings,
    spec: Spec,
    paths: Iterable[str],
    observer: Observer,
    **given: object,
) -> RunOptions:
    """A run's options, with the model that would answer: a local server's, or a learned one."""
    options = resolve(settings, paths, partial(as_served, workspace, settings), **given)
    return with_model(options, workspace, spec, observer)


def _read_before(workspace: Path, paths: Sequence[str]) -> dict[str, int]:
    """The last run that was given each path. Such a path is no slip of the pen."""
    try:
        with Ledger(workspace, create=False) as ledger, ledger.reading() as db:
            return {path: run for run, own in runs.last_over(db, paths).items() for path in own}
    except ConfigError:
        return {}


def _found_before(workspace: Path, run_id: int) -> set[str]:
    """The locations that the run found or missed."""
    with Ledger(workspace, create=False) as ledger, ledger.reading() as db:
        return {*absences.absent(db, run_id), *absences.listed(db, run_id)}


def check_sending(asked: RunRequest, observer: Observer) -> None:
    """Stop now if nothing could be sent, and warn of what would cost more than it need."""
    if not asked.options.make_engine().models:
        return
    from sourcemark.batches.client import Client

    Client(asked.settings.service, asked.settings.batches.timeout).close()
    warn_of_cost(asked, observer)


def warn_of_cost(asked: RunRequest, observer: Observer) -> None:
    options = asked.options
    if options.local:
        return
    tokens = prefix_tokens(options.model_engine().envelope(asked.spec))
    if tokens < (least := cache_minimum(options.model)):
        observer.warn(
            f"the shared prompt is about {tokens:,} tokens, too short to cache: "
            f"{options.model} caches from {least:,}"
        )
    for model in unpriced(options, asked.settings):
        observer.warn(
            f'the price of {model} is not known; give it under [prices."{model}"] in {FILE}'
        )


@contextmanager
def open_context(asked: RunRequest, observer: Observer) -> Iterator[RunContext]:
    with (
        Ledger(asked.workspace) as ledger,
        Workers(asked.options.workers or usable_cores()) as pool,
    ):
        yield RunContext(ledger, asked.settings, pool, observer)


@contextmanager
def existing_context(workspace: PathLike | None, observer: Observer) -> Iterator[RunContext]:
    """For work on runs that are already there."""
    folder = workspace_folder(workspace)
    settings = load_settings(folder)
    count = settings.run.workers or usable_cores()
    with Ledger(folder, create=False) as ledger, Workers(count) as pool:
        yield RunContext(ledger, settings, pool, observer)


def start_run(context: RunContext, asked: RunRequest, watch: Watch | None = None) -> int:
    """Read the files, and start a run over them or carry on the unfinished one. Gives its id."""
    options, engine = asked.options, asked.options.make_engine()
    work, intent = work_key(engine, asked.spec), intent_of(options, asked.spec)
    with context.ledger.lock(turn_lock(intent)), files.admitted(context, asked.sources) as sources:
        if watch:
            watch.before_reading(sources)
        keys = files.read(context, sources)
        pairs = files.register(context, sources, keys, work)
        with context.ledger.writing() as db:
            expected = absence.Expected(db, options.paths)
            spec_id, stored = runs.add_spec(db, asked.spec), _stored_options(asked, sources)
            if run := runs.unfinished(db, intent):
                run_id = run.id
                again = {"spec_id": spec_id, "options": dumps(stored)}
                runs.change(db, run_id, **again, status="waiting", reason=None)
            else:
                run_id = runs.begin(
                    db, series=asked.series, intent=intent, spec_id=spec_id, options=stored
                )
            runs.set_members(db, run_id, pairs)
            absence.account(db, run_id, expected, asked.removed, context.observer.warn)
            queue.drop_unneeded(db, run_id)
            retention.note_left_out(db, run_id, len(asked.sources) - len(sources))
        if watch:
            watch.after_reading(sources, keys, {document for document, _ in pairs}, work)
    if watch and engine.models:  # before half a file is paid for
        with context.ledger.lock(turn_lock(intent)):
            watch.withdraw_changed(context, run_id)
    return run_id


def _stored_options(asked: RunRequest, admitted: Sequence[InputFile]) -> dict[str, Any]:
    """The options, less whatever would bring an erased case's name back into the ledger."""
    options = asked.options.model_dump(mode="json")
    if len(admitted) == len(asked.sources):
        return options
    barred = {each.case for each in asked.sources} - {each.case for each in admitted}
    theirs = (printable(each.location) for each in asked.sources if each.case in barred)
    others = (printable(each.location) for each in admitted)
    return erasure.blanked(options, erasure.only_of(theirs, others), barred)


def finish_run(context: RunContext, run_id: int, out: Destination | None) -> Summary:
    """The run's summary, with its findings written to `out` if it has ended."""
    with context.ledger.reading() as db:
        run = runs.get(db, run_id)
        summary = summary_of(context.ledger, db, run)
        if out and fit_for_out(summary):
            export_run(db, run, out)
        return summary


def fit_for_out(summary: Summary) -> bool:
    """A run that has not ended, or whose whole input is lost, must not replace good results."""
    return summary.status not in runs.UNFINISHED and summary.reason != ALL_LOST


def execute_run(asked: RunRequest, observer: Observer, *, wait: bool = True) -> Summary:
    check_sending(asked, observer)
    with open_context(asked, observer) as context:
        watch = Watch()
        run_id = start_run(context, asked, watch)
        drive(context, run_id, asked.options, wait=wait, watch=watch)
        return finish_run(context, run_id, asked.out)
