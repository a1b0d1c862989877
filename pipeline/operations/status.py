"""What the command line and the review pages show beside a run's summary."""

from collections.abc import Sequence
from itertools import islice

from sourcemark.cases.review import UNSETTLED
from sourcemark.domain.cases import CaseFinding
from sourcemark.domain.flags import CheckResult, Conflict
from sourcemark.domain.keys import Json
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import cases, listings
from sourcemark.ledger.store import erased, flags, runs, verdicts
from sourcemark.ledger.store.files import absences
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.summary import Summary
from sourcemark.pipeline.workspace import open_ledger

STATED = ("found", "ambiguous", "unverified")


def first_findings(summary: Summary, workspace: str | None, most: int) -> list[CaseFinding]:
    """Those that state something. As in an export, a kind is one only if there is no other."""
    with open_ledger(workspace) as ledger, ledger.reading() as db:
        run = runs.find(db, summary.run)
        start = 1 if runs.spec_of(db, run).sorts else 0
        every = (f for e in cases.of_documents(db, run) for f in e.findings[start:] or e.findings)
        return list(islice((each for each in every if each.current.status in STATED), most))


def first_flags(
    summary: Summary, workspace: str | None, most: int
) -> tuple[list[Conflict], list[CheckResult], list[Json]]:
    """Unsettled conflicts, checks that did not pass, and verdicts. None while any is to come."""
    if summary.documents["pending"] or not summary.keys() & {"conflicts", "checks", "verdicts"}:
        return [], [], []
    with open_ledger(workspace) as ledger, ledger.reading() as db:
        run = runs.find(db, summary.run)
        conflicts = flags.listed(db, run, Conflict, outcomes=UNSETTLED, limit=most)
        checks = flags.listed(db, run, CheckResult, limit=most)
        return conflicts, checks, verdicts.listed(db, run, limit=most)


def overtaken_by(db: Db, run: Run) -> Run | None:
    """The later run over the same paths, if this one's work has passed to one."""
    latest = runs.last_of_series(db, run)
    return latest if latest.id != run.id and not run.finished and run.revision == 1 else None


def ended_by(summary: Summary, workspace: str | None) -> Run | None:
    """No command carries on an unfinished run once a later one over the same input has ended."""
    if summary.status not in runs.UNFINISHED or summary.revision > 1:  # a rerun does carry on
        return None
    with open_ledger(workspace) as ledger, ledger.reading() as db:
        last = runs.last_of_series(db, runs.find(db, summary.run))
    return last if last.finished else None


def sealed_summaries(db: Db, of: Sequence[Run]) -> dict[int, Json]:
    """The summaries with which runs ended, less those that an erasure has made untrue."""
    changed = erased.changed_runs(db)
    return listings.sealed_summaries(db, [run for run in of if run.name not in changed])


def with_lacking(db: Db, run_id: int, summary: Json) -> Json:
    """`lacking` counts each sort of thing that makes a run partial."""
    lacking = {name: summary["documents"][name] for name in ("failed", "unreadable")}
    lacking["gone"] = len(absences.absent(db, run_id))
    lacking["without a verdict"] = summary.get("verdicts", {}).get("failed", 0)
    return summary | {"lacking": lacking}
