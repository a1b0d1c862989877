"""A night: what it runs, and when one is owed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from cronsim import CronSim

from sourcemark.domain.errors import ConfigError
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import nights, runs
from sourcemark.ledger.store.nights import NightCheckpoint
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.operations import run
from sourcemark.pipeline.operations.run import RunRequest
from sourcemark.pipeline.settings import FILE, NightlySettings, load_settings

# A scheduler may start a night a moment before its time.
_EARLY = timedelta(seconds=2)


@dataclass(frozen=True)
class Night:
    ledger: Ledger
    began: datetime

    def request(self, observer: Observer, confirm_removal: Sequence[str] = ()) -> RunRequest:
        """The run that `[nightly]` describes, as the settings and the files now stand."""
        workspace = self.ledger.workspace
        wanted = load_settings(workspace).nightly
        if not (wanted.paths and wanted.spec):
            raise ConfigError(f"a night needs paths and spec under [nightly] in {workspace / FILE}")
        return run.check_request(
            wanted.paths,
            spec=wanted.spec,
            workspace=workspace,
            observer=observer,
            out=wanted.out,
            confirm_removal=confirm_removal,
            **wanted.overrides,
        )

    def take(self, run_id: int) -> bool:
        """Make the run this night's, and say whether it was in flight when the night began."""
        with self.ledger.writing() as db:
            nights.note_run(db, run_id, reported=False)
            return datetime.fromisoformat(runs.get(db, run_id).started_at) < self.began

    def end(self, run_id: int) -> None:
        """Until this is called, the next start of `serve` makes the night up."""
        with self.ledger.writing() as db:
            nights.note_run(db, run_id, reported=True)
            nights.set_checkpoint(db, NightCheckpoint(self.began, ended=True))


@contextmanager
def alone(workspace: Path) -> Iterator[Night]:
    """Begin a night, once no other is running on this ledger."""
    with Ledger(workspace) as ledger, ledger.lock("night"):
        night = Night(ledger, datetime.now(UTC))
        with ledger.writing() as db:
            nights.set_checkpoint(db, NightCheckpoint(night.began, ended=False))
        yield night


def call_off(ledger: Ledger, at: datetime) -> None:
    """A person cancelled a night then, so none is owed until the next falls due."""
    with ledger.writing() as db:
        if (mark := nights.last_checkpoint(db)) is None or mark.at <= at:
            nights.set_checkpoint(db, NightCheckpoint(at, ended=True))


def next_time(wanted: NightlySettings, after: datetime) -> datetime:
    return next(CronSim(wanted.cron, after.astimezone(ZoneInfo(wanted.timezone))))


def owed(ledger: Ledger, wanted: NightlySettings, now: datetime) -> bool:
    """Whether the last night broke off, or any fell due since. The first call starts the clock."""
    if not wanted.paths:
        return False
    with ledger.writing() as db:
        if (mark := nights.last_checkpoint(db)) is None:
            nights.set_checkpoint(db, NightCheckpoint(now, ended=True))
            return False
    return not mark.ended or next_time(wanted, mark.at + _EARLY) <= now
