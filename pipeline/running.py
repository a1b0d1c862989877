"""A run from start to end. The CLI and the flows call these same steps."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sourcemark.batches.requests import cache_minimum, prefix_tokens
from sourcemark.extract.spec import Spec, files_of, load_spec
from sourcemark.ingest.discovery import Source, discover, printable
from sourcemark.ingest.workers import Workers
from sourcemark.ledger import erasure, queue, retention, runs
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.encoding import digest, dumps
from sourcemark.normalize.errors import ConfigError
from sourcemark.pipeline import reading
from sourcemark.pipeline.bench import Bench, Observer, usable_cores
from sourcemark.pipeline.driving import drive, turn_lock
from sourcemark.pipeline.options import Options, PathLike, absolute, resolve, unpriced
from sourcemark.pipeline.settings import FILE, Settings, load_settings, workspace_folder
from sourcemark.pipeline.summary import Summary, summary_of
from sourcemark.pipeline.work import envelope
from sourcemark.provenance.export import check_destination, export_run


@dataclass(frozen=True)
class Order:
    """What the user asked for, checked, before anything has been written or sent."""

    workspace: Path
    settings: Settings
    spec: Spec
    options: Options
    sources: list[Source]
    out: Path | None

    @property
    def series(self) -> str:
        return series_of(self.options.paths, self.spec.name)


def series_of(paths: Iterable[str], spec_name: str) -> str:
    """What the runs over the same absolute paths, under a spec of the same name, have in common."""
    return digest(sorted(paths), spec_name)


def order(
    paths: PathLike | Iterable[PathLike],
    *,
    spec: PathLike,
    workspace: PathLike | None,
    observer: Observer,
    out: PathLike | None = None,
    **given: object,
) -> Order:
    folder = workspace_folder(workspace)
    settings, loaded, roots = load_settings(folder), load_spec(spec), absolute(paths)
    options = resolve(settings, roots, **given)
    destination = check_destination(out) if out else None
    ours = absolute([folder, *files_of(spec), *([destination] if destination else [])])
    if ours[0] in roots:
        raise ConfigError(f"{folder} is the workspace, so it cannot be the input too")
    sources = discover(
        roots,
        locale=options.locale,
        case_pattern=options.case_pattern,
        leave_out=set(ours),
        warn=observer.warn,
    )
    if not sources:
        raise ConfigError(f"there are no files in {', '.join(options.paths)}")
    return Order(folder, settings, loaded, options, sources, destination)


def check_sending(asked: Order, observer: Observer) -> None:
    """Stop now if nothing could be sent, and warn of what would cost more than it need."""
    if asked.options.engine == "rules":
        return
    from sourcemark.batches.client import connect

    connect(asked.settings.batches.timeout).close()
    warn_of_cost(asked, observer)


def warn_of_cost(asked: Order, observer: Observer) -> None:
    options = asked.options
    tokens = prefix_tokens(envelope(options.plan(asked.spec), options.model, False))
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
def open_bench(asked: Order, observer: Observer) -> Iterator[Bench]:
    with (
        Ledger(asked.workspace) as ledger,
        Workers(asked.options.workers or usable_cores()) as pool,
    ):
        yield Bench(ledger, asked.settings, pool, observer)


@contextmanager
def existing_bench(workspace: PathLike | None, observer: Observer) -> Iterator[Bench]:
    """For work on runs that are already there."""
    folder = workspace_folder(workspace)
    settings = load_settings(folder)
    count = settings.run.workers or usable_cores()
    with Ledger(folder, create=False) as ledger, Workers(count) as pool:
        yield Bench(ledger, settings, pool, observer)


def enrol(bench: Bench, asked: Order) -> int:
    """Read the files, and start a run over them or carry on the unfinished one. Gives its id."""
    options = asked.options
    plan_key = options.plan(asked.spec).key
    intent = digest(asked.series, plan_key, options.engine, options.locale, options.case_pattern)
    with bench.ledger.lock(turn_lock(intent)), reading.admitted(bench, asked.sources) as sources:
        keys = reading.read(bench, sources)
        pairs = reading.register(bench, sources, keys, plan_key)
        with bench.ledger.writing() as db:
            spec_id, stored = runs.add_spec(db, asked.spec), _stored_options(asked, sources)
            if run := runs.unfinished(db, intent):
                run_id = run.id
                runs.change(
                    db,
                    run_id,
                    spec_id=spec_id,
                    options=dumps(stored),
                    status="waiting",
                    reason=None,
                )
            else:
                run_id = runs.begin(
                    db, series=asked.series, intent=intent, spec_id=spec_id, options=stored
                )
            runs.set_members(db, run_id, pairs)
            queue.drop_unneeded(db, run_id)
            retention.note_left_out(db, run_id, len(asked.sources) - len(sources))
    return run_id


def _stored_options(asked: Order, admitted: Sequence[Source]) -> dict[str, Any]:
    """The options, less whatever would bring an erased case's name back into the ledger."""
    options = asked.options.model_dump(mode="json")
    if len(admitted) == len(asked.sources):
        return options
    barred = {each.case for each in asked.sources} - {each.case for each in admitted}
    theirs = (printable(each.location) for each in asked.sources if each.case in barred)
    others = (printable(each.location) for each in admitted)
    return erasure.blanked(options, erasure.only_of(theirs, others), barred)


def conclude(bench: Bench, run_id: int, out: Path | None) -> Summary:
    """The run's summary, with its findings written to `out` unless it is still waiting."""
    with bench.ledger.reading() as db:
        run = runs.get(db, run_id)
        if out and run.status != "waiting":
            export_run(db, run, out)
        return summary_of(bench.ledger, db, run)


def run(asked: Order, observer: Observer, *, wait: bool = True) -> Summary:
    check_sending(asked, observer)
    with open_bench(asked, observer) as bench:
        run_id = enrol(bench, asked)
        drive(bench, run_id, asked.options, wait=wait)
        return conclude(bench, run_id, asked.out)
