"""What every request shares: the ledger, and what has been worked out from it."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, Self, TypeVar

import polars as pl

from sourcemark.cases import timeline
from sourcemark.cases.report.build import of_case
from sourcemark.cases.search import SearchIndex
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.reports import CaseReport
from sourcemark.ledger import chain
from sourcemark.ledger.database import DatabaseError, Db, Ledger
from sourcemark.ledger.queries import listings
from sourcemark.ledger.queries.summary import summarise
from sourcemark.ledger.store import decisions, models, runs
from sourcemark.ledger.store.runs import Run
from sourcemark.normalize import find_mentions
from sourcemark.pipeline.settings import Settings
from sourcemark.web.cache import NotReady, ResultCache
from sourcemark.web.comparison import Comparison
from sourcemark.web.guard import Access
from sourcemark.web.pictures import PageRenderer
from sourcemark.web.republisher import Republisher
from sourcemark.web.reruns import Reruns
from sourcemark.web.trainer import Trainings

T = TypeVar("T")

# Up to this many documents, working a result out is quicker than a page that says to wait.
SMALL_RUN = 2000
SMALL_CASE = 100
_SECONDS_BETWEEN_LOOKS = 5
_KEPT = {"index": 3, "summary": 60, "unsure": 3, "comparison": 2, "case": 8}


class Site:
    """Inside its `with` block it keeps the latest run ready, so that nobody waits for that one."""

    def __init__(self, ledger: Ledger, settings: Settings, access: Access) -> None:
        self.ledger, self.settings, self.access = ledger, settings, access
        self.painter, self.reruns = PageRenderer(), Reruns(ledger)
        self.trainings = Trainings(ledger, settings)
        self._republisher = Republisher(ledger)
        self._caches = {name: ResultCache[Any](size) for name, size in _KEPT.items()}
        self._erasures = 0
        self._closed = threading.Event()
        self._keeper = threading.Thread(target=self._keep_ready, daemon=True)

    def __enter__(self) -> Self:
        self._prepare(wait=True)
        # Each loads tables on first use, which no page should wait for.
        find_mentions("EUR 1,250.00 for 3 kg on 1 May 2026")
        self.settings.price_list().rates(self.settings.run.model, batch=True)
        self._keeper.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        self._keeper.join()
        self._republisher.close()
        self.painter.__exit__(*exception)
        for cache in self._caches.values():
            cache.close()

    def decided(self, db: Db, run: Run) -> None:
        """Bring the published exports up to date with a decision just made."""
        self._republisher.start(run.name, wait=listings.size(db, run.id) <= SMALL_RUN)

    def search_index(self, db: Db, run: Run, *, wait: bool = False) -> tuple[SearchIndex, bool]:
        """Here and below: the result, and whether it is up to date. May raise `NotReady`."""
        index, current = self._get("index", db, [run], SearchIndex, wait)
        index.follow(db)
        return index, current

    def summary(self, db: Db, run: Run, *, wait: bool = False) -> tuple[dict[str, Any], bool]:
        return self._get("summary", db, [run], summarise, wait)

    def unsure(self, db: Db, run: Run) -> pl.DataFrame:
        """The `document`, `place` and `probability` of what a learned model is not sure of."""

        def build(own: Db, run: Run) -> pl.DataFrame:
            schema = {"document": pl.Int64, "place": pl.Int64, "probability": pl.Float64}
            return pl.DataFrame(models.unsure(own, run.id), schema, orient="row")

        return self._get("unsure", db, [run], build, False)[0]

    def comparison(self, db: Db, before: Run, after: Run) -> tuple[Comparison, bool]:
        return self._get("comparison", db, [before, after], Comparison, False)

    def report(self, db: Db, run: Run, case: str) -> CaseReport:
        return self._of_case(of_case, db, run, case)

    def timeline(self, db: Db, run: Run, case: str) -> list[timeline.TimelineEvent]:
        return self._of_case(timeline.of_case, db, run, case)

    def _of_case(self, build: Callable[[Db, Run, str], T], db: Db, run: Run, case: str) -> T:
        """Never an older result: it would hide the decision that a person has just made."""

        def built() -> T:
            with self.ledger.reading() as own:
                return build(own, run, case)

        key = (self._erased(db), build, run.id, case, _stamp(db, run), decisions.mark(db, case))
        if listings.case_size(db, case) <= SMALL_CASE:
            return build(db, run, case)
        result: T = self._caches["case"].get(key, True, built, wait=False)[0]
        return result

    def _erased(self, db: Db) -> int:
        """A number that each erasure changes. Nothing from before one is kept."""
        if (erasures := listings.last_erasure(db)) > self._erasures:
            self._erasures = erasures
            for cache in self._caches.values():
                cache.clear()
            self.reruns.clear()
            self.trainings.clear()
        return erasures

    def _get(
        self, what: str, db: Db, of: list[Run], build: Callable[..., T], wait: bool
    ) -> tuple[T, bool]:
        def built() -> T:
            with self.ledger.reading() as own:
                return build(own, *(runs.get(own, run.id) for run in of))

        key = (self._erased(db), *(run.id for run in of))
        small = all(listings.size(db, run.id) <= SMALL_RUN for run in of)
        stamp = tuple(_stamp(db, run) for run in of)
        return self._caches[what].get(key, stamp, built, wait=wait or small)

    def _prepare(self, *, wait: bool) -> None:
        with suppress(ConfigError), self.ledger.reading() as db:  # there may be no run yet
            run = runs.find(db)
            for result in (self.search_index, self.summary):
                with suppress(NotReady):
                    result(db, run, wait=wait)

    def _keep_ready(self) -> None:
        while not self._closed.wait(_SECONDS_BETWEEN_LOOKS):
            with suppress(DatabaseError):  # a page will report it
                self._prepare(wait=False)


def _stamp(db: Db, run: Run) -> Hashable:
    """Differs whenever the run's findings, cost or state do."""
    moving = () if run.finished else (chain.head(db), runs.progress(db, run.id))
    return run.revision, run.status, *moving
