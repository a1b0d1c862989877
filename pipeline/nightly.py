"""A night: what it runs, and when one is owed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from cronsim import CronSim

from sourcemark.ledger import nights, runs
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.nights import Mark
from sourcemark.normalize.errors import ConfigError
from sourcemark.pipeline import running
from sourcemark.pipeline.bench import Observer
from sourcemark.pipeline.running import Order
from sourcemark.pipeline.settings import FILE, load_settings
from sourcemark.pipeline.settings.flows import NightlySettings

# A scheduler may start a night a moment before its time.
_EARLY = timedelta(seconds=2)


@dataclass(frozen=True)
class Night:
    ledger: Ledger
    began: datetime

    def order(self, observer: Observer, confirm_removal: Sequence[str] = ()) -> Order:
        """The run that `[nightly]` describes, as the settings and the files now stand."""
        workspace = self.ledger.workspace
        wanted = load_settings(workspace).nightly
        if not (wanted.paths and wanted.spec):
            raise ConfigError(f"a night needs paths and spec under [nightly] in {workspace / FILE}")
        return running.order(
            wanted.paths,
            spec=wanted.spec,
            workspace=workspace,
            observer=observer,
            engine=wanted.engine,
            max_cost=wanted.max_cost,
            confirm_removal=confirm_removal,
        )

    def joined(self, run_id: int) -> bool:
        """Whether the run was already in flight when this night began."""
        with self.ledger.reading() as db:
            return datetime.fromisoformat(runs.get(db, run_id).started_at) < self.began

    def end(self) -> None:
        """Until this is called, the next start of `serve` makes the night up."""
        with self.ledger.writing() as db:
            nights.set_mark(db, Mark(self.began, ended=True))


@contextmanager
def alone(workspace: Path) -> Iterator[Night]:
    """Begin a night, once no other is running on this ledger."""
    with Ledger(workspace) as ledger, ledger.lock("night"):
        night = Night(ledger, datetime.now(UTC))
        with ledger.writing() as db:
            nights.set_mark(db, Mark(night.began, ended=False))
        yield night


def next_time(wanted: NightlySettings, after: datetime) -> datetime:
    return next(CronSim(wanted.cron, after.astimezone(ZoneInfo(wanted.timezone))))


def owed(ledger: Ledger, wanted: NightlySettings, now: datetime) -> bool:
    """Whether the last night broke off, or any fell due since. The first call starts the clock."""
    if not wanted.paths:
        return False
    with ledger.writing() as db:
        if (mark := nights.last_mark(db)) is None:
            nights.set_mark(db, Mark(now, ended=True))
            return False
    return not mark.ended or next_time(wanted, mark.at + _EARLY) <= now
