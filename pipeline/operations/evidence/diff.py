"""Choosing two runs, and what changed between them."""

from collections.abc import Iterator
from contextlib import contextmanager

from sourcemark.audit.diff import Change, changes
from sourcemark.domain.spec import Spec
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.workspace import open_ledger


@contextmanager
def compare_runs(
    before: str | None, after: str | None, workspace: str | None
) -> Iterator[tuple[Run, Run, Iterator[Change], list[Spec]]]:
    """The earlier run, the later one, the changes (read as they are taken) and both specs."""
    with open_ledger(workspace) as ledger, ledger.reading() as db:
        later = runs.find(db, after)
        earlier = runs.find(db, before) if before else runs.before(db, later)
        specs = [runs.spec_of(db, run) for run in (earlier, later)]
        yield earlier, later, changes(db, earlier, later), specs
