"""Canceling a run that has not ended."""

from sourcemark.ledger.store import runs
from sourcemark.ledger.store.requests import queue
from sourcemark.pipeline.context import RunContext
from sourcemark.pipeline.operations.rerun import options_to_send
from sourcemark.pipeline.operations.run import finish_run
from sourcemark.pipeline.stages.loop import drive, turn_lock
from sourcemark.pipeline.summary import Summary


def cancel_run(
    context: RunContext, name: str | None, *, poll: float | None = None, wait: bool = True
) -> Summary:
    """Send nothing more for a run, cancel its batches, and keep what they had answered."""
    with context.ledger.reading() as db:
        run = runs.find(db, name)
    if run.finished:
        context.observer.warn(f"run {run.name} has already ended, so there is nothing to cancel")
        return finish_run(context, run.id, None)
    options = options_to_send(context, run, {"poll": poll})
    with context.ledger.lock(turn_lock(run.intent)), context.ledger.writing() as db:
        runs.change(db, run.id, canceled=True)
        queue.withdraw(db, run.id)
    drive(context, run.id, options, wait=wait)
    return finish_run(context, run.id, None)
