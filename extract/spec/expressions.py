"""A check, compiled once and evaluated by polars over many rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

import polars as pl

from sourcemark.domain.spec import Check, Spec
from sourcemark.extract.spec.sql_writer import (
    KIND_NAMES,
    PLACES,
    BadExpression,
    Input,
    SqlWriter,
    parse,
)

_DTYPES = {
    "number": pl.Decimal(38, PLACES),
    "date": pl.Date(),
    "text": pl.String(),
    "boolean": pl.Boolean(),
}
_SAMPLES = {"number": Decimal(1), "date": date(2000, 1, 1), "text": "a", "boolean": True}


@dataclass(frozen=True)
class Expression:
    sql: str
    inputs: tuple[Input, ...]
    tests_absence: bool  # it says what to make of a missing input, with IS NULL or coalesce
    hides_absence: bool  # it passes over one, as CASE and greatest do
    equates_dates: bool  # so a month or a year cannot be judged by its first and last days

    def evaluate(self, rows: Sequence[Sequence[Any]]) -> list[bool | None]:
        """The result for each row of inputs; None also where arithmetic fails, as 1 / 0 does."""
        try:
            return self._evaluate(rows)
        except (pl.exceptions.PolarsError, ArithmeticError, RuntimeError):
            if len(rows) == 1:
                return [None]
        half = len(rows) // 2
        return self.evaluate(rows[:half]) + self.evaluate(rows[half:])

    def _evaluate(self, rows: Sequence[Sequence[Any]]) -> list[bool | None]:
        frame = pl.DataFrame(
            pl.Series(f"c{number}", [row[number] for row in rows], _DTYPES[each.kind])
            for number, each in enumerate(self.inputs)
        )
        return frame.sql(f"SELECT {self.sql} AS holds FROM self")["holds"].to_list()


@lru_cache(256)
def compile_check(check: Check, spec: Spec) -> Expression:
    """Raises BadExpression for anything that could not be evaluated as its author meant."""
    writer = SqlWriter(spec)
    try:
        whole = writer.term(parse(check.expression))
    except RecursionError:
        raise BadExpression("is nested too deeply; split it into several checks") from None
    if whole.kind != "boolean":
        raise BadExpression(f"gives {KIND_NAMES[whole.kind]}, not true or false; add a comparison")
    if not any(each.field for each in writer.inputs):
        raise BadExpression("uses no field, so it could not tell one document from another")
    sql, flags = whole.sql, (writer.tests_absence, writer.hides_absence)
    if writer.divisors and any(flags):  # or a division by zero would count as an absence
        zero = " OR ".join(f"{divisor} = 0" for divisor in writer.divisors)
        sql = f"CASE WHEN {zero} THEN NULL ELSE {sql} END"
    made = Expression(sql, tuple(writer.inputs), *flags, writer.equates_dates)
    try:
        made._evaluate([[_SAMPLES[each.kind] for each in made.inputs]])
    except pl.exceptions.PolarsError as error:
        raise BadExpression(f"cannot be evaluated: {str(error).splitlines()[0]}") from None
    return made
