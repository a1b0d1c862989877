"""Writing a run's findings as JSON Lines, CSV, Parquet, XLSX or tables, whole or not at all."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from decimal import Context, Decimal, InvalidOperation
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from sourcemark.domain.chunks import chunks
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.urls import DATABASES, Url
from sourcemark.domain.values import decimal_text
from sourcemark.exports.destination import Destination, draft_of, ending_of, file_at
from sourcemark.exports.escape import spreadsheet_text
from sourcemark.exports.findings import database, sheets
from sourcemark.exports.findings.columns import ColumnKind
from sourcemark.exports.findings.sheets import Sheets
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import changes, documents, findings
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.runs import Run

if TYPE_CHECKING:
    import polars as pl

_ROWS_AT_ONCE = 20_000
# Decimal columns have 38 digits, 12 of them after the point. `value` always has the exact figure.
_DIGITS, _PLACES = 38, 12
_SHEET_ROWS = 1_048_576
_NAME_LENGTH = 28  # a sheet's name has 31 characters, and may need a number
# A cell holds this many UTF-16 units, of which a character may take two.
_CELL_UNITS, _PIECE = 32_767, 16_000
_LONG_TEXT = "long text"


def check_destination(out: str | os.PathLike[str]) -> Destination:
    url = Url(os.fspath(out))
    return database.checked(url) if url.scheme in DATABASES else check_file(out)


def check_file(out: str | os.PathLike[str]) -> Destination:
    if (url := Url(os.fspath(out))).scheme in DATABASES:
        raise ConfigError(f"{url} is a database, which takes only a run's results; name a file")
    return file_at(out, _WRITERS)


def export_run(
    db: Db,
    run: Run,
    out: Destination,
    *,
    wide: bool = False,
    by_document: bool = False,
    sheet: str | None = None,
    only: Iterable[Record] | None = None,
    since: Run | None = None,
) -> None:
    """Write the run's findings, or `only` those, in the format that the name's ending says."""
    delta = changes.since(db, since, run) if since else None
    if delta:
        only = findings.of_run(db, run, documents=list(delta.changed.values()))
    named = (e for e in documents.of_run(db, run) if not delta or e["document"] in delta.changed)
    if isinstance(out, Url) and out.scheme in DATABASES:
        if wide or by_document:
            raise ConfigError("a database gets `findings` and `documents`; it takes no other shape")
        left = set(changes.out_of_reach(db, run))
        if delta:
            listed = {each["document"] for each in documents.of_run(db, run, pages=False)}
            left |= listed - delta.changed.keys()
        both = _table(db, run, False, only, apart=False), sheets.of_documents(named)
        database.write(out, both, left)
        return
    if by_document:
        table = sheets.of_documents(named)
    else:
        table = _table(db, run, wide, only, apart=bool(sheet) or ending_of(out) == ".xlsx")
    title = {"run": run.name, "revision": str(run.revision), "status": run.status}
    table = replace(sheets.one_of(table, sheet) if sheet else table, title=title)
    write_file(sheets.with_removed(table, delta.removed) if delta else table, out)


def write_file(table: Sheets, out: Destination) -> None:
    with draft_of(out) as draft:
        _WRITERS[ending_of(out)](table, draft)


def data_frame(db: Db, run: Run, *, wide: bool = False) -> "pl.DataFrame":
    import polars as pl

    return pl.concat(_frames(_table(db, run, wide, None, apart=False)))


def _table(db: Db, run: Run, wide: bool, only: Iterable[Record] | None, *, apart: bool) -> Sheets:
    spec, chosen = runs.spec_of(db, run), findings.of_run(db, run) if only is None else only
    if not wide:
        return sheets.of_findings(spec, chosen)
    return sheets.wide(spec, chosen, documents.of_run(db, run, pages=False), apart=apart)


def _jsonl(table: Sheets, path: Path) -> None:
    # Not through polars, whose columns have one type: a `value` is a string, an object or a flag.
    line = partial(orjson.dumps, default=decimal_text, option=orjson.OPT_APPEND_NEWLINE)
    with path.open("wb") as file:
        file.writelines(map(line, table.records))


def _frames(table: Sheets, *, as_text: bool = False) -> Iterator["pl.DataFrame"]:
    import polars as pl

    types: dict[ColumnKind, Any] = {"text": pl.String, "integer": pl.Int64, "date": pl.Date}
    types |= {"boolean": pl.Boolean, "decimal": pl.Decimal(_DIGITS, _PLACES)}
    fit: dict[ColumnKind, Callable[[Any], Any]] = {"decimal": _fitted}
    if as_text:
        types["decimal"] = pl.String
        fit = {"decimal": lambda number: format(number, "f"), "text": spreadsheet_text}
    (columns,) = table.columns.values()
    schema = {name: types[kind] for name, kind in columns.items()}
    yield pl.DataFrame(schema=schema)
    for rows in chunks(table.rows, _ROWS_AT_ONCE):
        data = {name: [row.get(name) for _, row in rows] for name in schema}
        for name, kind in columns.items():
            if kind in fit:
                data[name] = [None if cell is None else fit[kind](cell) for cell in data[name]]
        yield pl.DataFrame(data, schema=schema)


def _fitted(number: Decimal) -> Decimal | None:
    try:
        fitted = number.quantize(Decimal(1).scaleb(-_PLACES), context=Context(prec=_DIGITS))
    except InvalidOperation:
        return None
    return fitted if fitted or not number else None


def _csv(table: Sheets, path: Path) -> None:
    with path.open("wb") as file:
        for number, frame in enumerate(_frames(table, as_text=True)):
            # Quoted, so that a spreadsheet that splits at semicolons finds no formula after one.
            frame.write_csv(file, include_header=not number, quote_style="non_numeric")


def _parquet(table: Sheets, path: Path) -> None:
    import polars as pl

    pl.concat(_frames(table)).write_parquet(path, metadata=dict(table.title))


def _xlsx(table: Sheets, path: Path) -> None:
    # polars would hold every cell in memory, and stop at one sheet's last row.
    import xlsxwriter

    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".~lock.", suffix="#") as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        with xlsxwriter.Workbook(str(path), options) as book:
            for key, value in table.title.items():
                book.set_custom_property(key, value)
            bold = book.add_format({"bold": True})
            day = book.add_format({"num_format": "yyyy-mm-dd"})
            spare_lines, taken = count(), {_LONG_TEXT, "history"}  # Excel keeps the second

            def new_sheet(name: str) -> Any:
                names = (f"{name[:_NAME_LENGTH]} {n}".removesuffix(" 1") for n in count(1))
                free = next(each for each in names if each.lower() not in taken)
                taken.add(free.lower())
                sheet = book.add_worksheet(free)
                sheet.freeze_panes(1, 0)
                sheet.set_column(0, len(table.columns[name]) - 1, 18)
                for column, heading in enumerate(table.columns[name]):
                    sheet.write_string(0, column, heading, bold)
                return sheet

            places = {name: (new_sheet(name), 1) for name in table.columns}
            for own, row in table.rows:
                sheet, line = places[own] if places[own][1] < _SHEET_ROWS else (new_sheet(own), 1)
                places[own] = sheet, line + 1
                for column, (name, kind) in enumerate(table.columns[own].items()):
                    if (cell := row.get(name)) is not None:
                        if isinstance(cell, str) and len(cell) > _PIECE:
                            cell = _within_a_cell(book, cell, spare_lines)
                        _write_cell(sheet, line, column, cell, kind, day)


def _within_a_cell(book: Any, text: str, lines: Iterator[int]) -> str:
    """The text or, if a cell would cut it, where it was written whole, a piece to a row."""
    if len(text.encode("utf-16-le")) <= 2 * _CELL_UNITS:
        return text
    sheet = book.get_worksheet_by_name(_LONG_TEXT) or book.add_worksheet(_LONG_TEXT)
    places = list(zip(range(0, len(text), _PIECE), lines, strict=False))
    for start, line in places:
        sheet.write_string(line, 0, text[start : start + _PIECE])
    return f"[too long for a cell: see '{_LONG_TEXT}'!A{places[0][1] + 1}:A{places[-1][1] + 1}]"


def _write_cell(sheet: Any, line: int, column: int, cell: Any, kind: ColumnKind, day: Any) -> None:
    # A spreadsheet's dates start in 1900, and its numbers keep 15 digits.
    if kind == "date" and cell.year >= 1900:
        sheet.write_datetime(line, column, cell, day)
    elif kind == "boolean":
        sheet.write_boolean(line, column, cell)
    elif kind == "integer" or (kind == "decimal" and abs(cell) < 10**13):
        sheet.write_number(line, column, float(cell))
    else:
        sheet.write_string(line, column, format(cell, "f") if kind == "decimal" else str(cell))


_WRITERS = {".jsonl": _jsonl, ".csv": _csv, ".parquet": _parquet, ".xlsx": _xlsx}
