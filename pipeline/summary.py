"""The summary that a run gives a program."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, overload

from pydantic import BaseModel
from typing_extensions import TypeVar

from sourcemark.domain.errors import ConfigError
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries.summary import summarise
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline import pydantic_records
from sourcemark.pipeline.pydantic_records import M, RecordGap, Records

if TYPE_CHECKING:
    import polars

SpecModel = TypeVar("SpecModel", bound=BaseModel, default=BaseModel)


class Summary(dict[str, Any], Generic[SpecModel]):
    """The run summary's JSON. Its keys, but for `findings`, can be read as attributes too."""

    run: str
    revision: int
    status: str
    reason: str | None
    documents: dict[str, int]
    requests: dict[str, int]
    cost: dict[str, Any]
    missing: list[dict[str, Any]]

    def __init__(
        self, entries: dict[str, Any], workspace: Path, model: type[SpecModel] | None = None
    ) -> None:
        super().__init__(entries)
        vars(self).update({key: value for key, value in entries.items() if key != "findings"})
        self._workspace, self._model = workspace, model

    def findings(self, *, wide: bool = False) -> "polars.DataFrame":
        """The run's findings as they now stand, with values in typed columns."""
        from sourcemark.exports.findings.files import data_frame

        with Ledger(self._workspace, create=False) as ledger, ledger.reading() as db:
            return data_frame(db, runs.find(db, self.run), wide=wide)

    @overload
    def records(self) -> Records[SpecModel]: ...
    @overload
    def records(self, model: type[M]) -> Records[M]: ...
    def records(self, model: type[BaseModel] | None = None) -> Records[Any]:
        """An instance of the model for each document, as its findings now stand.

        A document that can give none is in the result's `missing`, and a warning is logged.
        """
        if not (model := model or self._model):
            raise ConfigError("this summary knows no Pydantic model; give one: records(Invoice)")
        with Ledger(self._workspace, create=False) as ledger, ledger.reading() as db:
            made = pydantic_records.of_run(db, runs.find(db, self.run), model)
        lost = (each for each in self.missing if "absent" in each)
        made.missing += (RecordGap(each["source"], None, None, each["reason"]) for each in lost)
        if made.missing or made.withheld:
            logging.getLogger("sourcemark").warning(
                "the records are incomplete: see their `missing` (%d) and `withheld` (%d)",
                len(made.missing),
                len(made.withheld),
            )
        return made


def summary_of(ledger: Ledger, db: Db, run: Run) -> Summary:
    return Summary(summarise(db, run), ledger.workspace)
