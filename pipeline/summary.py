"""The summary that a run gives a program."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries.summary import summarise
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.runs import Run

if TYPE_CHECKING:
    import polars


class Summary(dict[str, Any]):
    """The run summary's JSON. Its keys, but for `findings`, can be read as attributes too."""

    run: str
    revision: int
    status: str
    reason: str | None
    documents: dict[str, int]
    requests: dict[str, int]
    cost: dict[str, Any]
    missing: list[dict[str, Any]]

    def __init__(self, entries: dict[str, Any], workspace: Path) -> None:
        super().__init__(entries)
        vars(self).update({key: value for key, value in entries.items() if key != "findings"})
        self._workspace = workspace

    def findings(self, *, wide: bool = False) -> "polars.DataFrame":
        """The run's findings as they now stand, with values in typed columns."""
        from sourcemark.exports.findings.files import data_frame

        with Ledger(self._workspace, create=False) as ledger, ledger.reading() as db:
            return data_frame(db, runs.find(db, self.run), wide=wide)


def summary_of(ledger: Ledger, db: Db, run: Run) -> Summary:
    return Summary(summarise(db, run), ledger.workspace)
