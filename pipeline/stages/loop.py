"""Taking a started run to its end: collect, extract, assess, judge, send, and wait."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from sourcemark.audit.heads import sign_head
from sourcemark.audit.signatures import private_key
from sourcemark.batches.transport import Paused
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.spec import Spec
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries.summary import ALL_LOST, summarise
from sourcemark.ledger.store import runs, verdicts
from sourcemark.ledger.store.files import absences, pictures
from sourcemark.ledger.store.requests import queue
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.context import RunContext
from sourcemark.pipeline.options import RunOptions
from sourcemark.pipeline.stages.assess import assess
from sourcemark.pipeline.stages.extract.jobs import extract
from sourcemark.pipeline.stages.extract.pictures import draw_again
from sourcemark.pipeline.stages.judge.verdicts import judge
from sourcemark.pipeline.stages.read.watch import Watch

if TYPE_CHECKING:
    from sourcemark.batches.dispatcher import Dispatcher

# Waits start here and grow to `poll`, so that a quick batch is not kept waiting for a slow clock.
_FIRST_WAIT = 0.5
_WAIT_GROWTH = 1.5
# A turn looks at every document, but sends only so many direct calls. For each this many documents
# one more sending comes between two turns, or the time would grow with the square of the run.
_DOCUMENTS_A_SENDING = 4000


def turn_lock(intent: str) -> str:
    """Held for each turn at a run, so that two processes can share it."""
    return f"run:{intent}"


def drive(
    context: RunContext,
    run_id: int,
    options: RunOptions,
    *,
    wait: bool = True,
    leave: Callable[[], bool] | None = None,
    watch: Watch | None = None,
) -> None:
    """Go on until the run ends or pauses; or until it must sleep, if not `wait` or if `leave()`."""
    with context.ledger.reading() as db:
        run = runs.get(db, run_id)
        spec = runs.spec_of(db, run)
        done, total = runs.progress(db, run_id)
    context.observer.progress("extract", done, total)
    draw_again(context, run_id, spec)
    pause, sendings = _FIRST_WAIT, 0
    with open_dispatcher(context, run_id, options, wait=wait) as dispatcher:
        while True:
            with context.ledger.lock(turn_lock(run.intent)):
                try:
                    if sendings and dispatcher and dispatcher.send():
                        sendings -= 1
                        continue
                    changed = _turn(context, run_id, spec, options, dispatcher, watch)
                except Paused as reason:
                    _set_status(context, run_id, "paused", str(reason))
                    return
            if changed is None:
                _sign(context)
            if changed is None or not (changed or wait):
                return
            sendings = total // _DOCUMENTS_A_SENDING if changed else 0
            if changed:
                pause = _FIRST_WAIT
            elif leave and leave():
                return
            else:
                time.sleep(min(pause, max(options.poll, 0.01)))
                pause = min(pause * _WAIT_GROWTH, options.poll)


def _sign(context: RunContext) -> None:
    """The run's results stand even if its head cannot be signed; `verify --key` then fails."""
    if path := context.settings.nightly.signing_key:
        try:
            sign_head(context.ledger, private_key(path))
        except (ConfigError, OSError) as error:
            context.observer.warn(f"the head was not signed: {error}")


@contextmanager
def open_dispatcher(
    context: RunContext, run_id: int, options: RunOptions, *, wait: bool
) -> Iterator["Dispatcher | None"]:
    if not options.make_engine().models:
        yield None
        return
    from sourcemark.batches.client import Client  # the SDK takes two seconds to import
    from sourcemark.batches.dispatcher import Dispatcher
    from sourcemark.batches.endpoint_state import EndpointState

    settings = options.transport_settings(context.settings, wait=wait)
    prices, warn = options.price_list(context.settings), context.observer.warn
    with closing(Client(context.settings.service, settings.timeout)) as client:
        yield Dispatcher(EndpointState(context.ledger, run_id, client, settings, prices, warn))


def _turn(
    context: RunContext,
    run_id: int,
    spec: Spec,
    options: RunOptions,
    dispatcher: "Dispatcher | None",
    watch: Watch | None,
) -> bool | None:
    """One bounded piece of work. Says whether anything changed, or None once the run is over."""
    with context.ledger.reading() as db:
        if runs.get(db, run_id).finished:
            return None
    changed = bool(dispatcher and dispatcher.collect())
    changed |= extract(context, run_id, spec, options)
    with context.ledger.reading() as db:
        done, total = runs.progress(db, run_id)
    judged = None
    if done == total:
        if watch and watch.withdraw_changed(context, run_id):
            return True
        with context.ledger.writing() as db:
            if runs.progress(db, run_id) != (done, total):  # a reviewer or an erasure came between
                return True
            run = runs.get(db, run_id)
            if judge(db, run, options, afresh=assess(db, run)):
                changed, judged = True, verdicts.progress(db, run_id)
            # Whatever is still wanted now is about a case: a verdict, or a synthesis sent again.
            if not queue.count_open(db, run_id):
                runs.seal(db, run, _ending(db, run, summarise(db, run)))
                pictures.let_go(db)
                return None
    if judged:
        context.observer.progress("verdicts", *judged)
    if dispatcher:
        changed |= dispatcher.send()
        _set_status(context, run_id, "waiting", dispatcher.state.waiting_for)
    return changed


def _ending(db: Db, run: Run, summary: dict[str, Any]) -> dict[str, Any]:
    status = "partial" if summary["missing"] else "complete"
    reason = "the run was canceled" if run.canceled and summary["missing"] else None
    lacks_files = any("absent" in each for each in summary["missing"])
    listed = absences.listed(db, run.id) if lacks_files else {}
    unlisted = {at for at in run.options["paths"] if at in listed and not listed[at].sha256}
    if lacks_files and all(map(absences.is_stray, listed.keys() - unlisted)):
        reason = ALL_LOST
    return summary | {"status": status, "reason": reason}


def _set_status(context: RunContext, run_id: int, status: str, reason: str | None) -> None:
    with context.ledger.writing() as db:
        run = runs.get(db, run_id)
        if (run.status, run.reason) == (status, reason):
            return
        runs.change(db, run_id, status=status, reason=reason)
    if reason and status == "waiting":
        context.observer.note(reason)
