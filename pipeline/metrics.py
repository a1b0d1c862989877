"""The last night in Prometheus's text format. Only numbers and fixed labels: no name, no path."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries import listings
from sourcemark.ledger.queries.summary import summarise
from sourcemark.ledger.store import decisions, nights
from sourcemark.ledger.store.requests import queue
from sourcemark.ledger.store.runs import Run

_STATUSES = ("complete", "partial", "waiting", "paused")


class NightMetrics(Collector):
    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._queue: tuple[object, int] = None, 0

    def text(self) -> bytes:
        return generate_latest(self)

    def collect(self) -> list[GaugeMetricFamily]:
        with Ledger(self._workspace, create=False) as ledger, ledger.reading() as db:
            return list(self._gauges(db))

    def _gauges(self, db: Db) -> Iterator[GaugeMetricFamily]:
        mark = nights.last_checkpoint(db)
        unfinished = bool(mark and not mark.ended)
        yield _gauge("night_unfinished", "1 if the last night still runs or broke off.", unfinished)
        if ended := nights.last_ended(db):
            run, at = ended
            age = (datetime.now(UTC) - at).total_seconds()
            yield _gauge("night_age_seconds", "Time since a night last gave results.", age)
            yield _gauge("review_queue_length", "Its items for review.", self._waiting(db, run))
        if not (last := nights.last_run(db)):
            return
        summary = listings.sealed_summaries(db, [last]).get(last.id) or summarise(db, last)
        statuses = {each: each == last.status for each in _STATUSES}
        yield _gauges_by("status", "night_status", "1 for the last night's status.", statuses)
        states = {state: n for state, n in summary["documents"].items() if state != "total"}
        yield _gauges_by("state", "night_documents", "The last night's documents.", states)
        unanswered = queue.count_open(db, last.id)
        yield _gauge("request_queue_length", "The last night's unanswered requests.", unanswered)
        if usd := summary["cost"]["usd"]:
            yield _gauge("night_cost_usd", "What the last night's run has cost.", float(usd))

    def _waiting(self, db: Db, run: Run) -> int:
        """Counting reads every finding, so it is done again only after a change."""
        from sourcemark.cases.search import SearchIndex

        basis = run, decisions.mark(db), listings.last_erasure(db)
        if basis != self._queue[0]:
            self._queue = basis, SearchIndex(db, run).waiting()
        return self._queue[1]


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"sourcemark_{name}", meaning, value)


def _gauges_by(label: str, name: str, meaning: str, values: Mapping[str, int]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"sourcemark_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
