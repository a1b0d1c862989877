"""What an export holds: its sheets, each with typed columns, and the rows that go on them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain

from sourcemark.domain.errors import ConfigError, suggest
from sourcemark.domain.spec import Field, Spec
from sourcemark.exports.findings import columns
from sourcemark.exports.findings.columns import ColumnKind
from sourcemark.ledger.records import Record

Columns = Mapping[str, ColumnKind]

DOCUMENTS: Columns = {
    **dict.fromkeys(("document", "source_id", "case", "kind", "pages", "duplicate_of"), "text"),
    **dict.fromkeys(("first_page", "last_page"), "integer"),
    **dict.fromkeys(("state", "kind_id", "kind_confidence", "kind_quote"), "text"),
    **{"kind_page": "integer", "kind_reason": "text"},
}
MENTIONS: Columns = {
    **dict.fromkeys(("document", "case"), "text"),
    **dict.fromkeys(("page", "start", "end"), "integer"),
    **dict.fromkeys(("kind", "text", "value", "candidates", "basis", "note"), "text"),
    **{key: columns.LONG[key] for key in ("date", "amount", "currency", "magnitude", "unit")},
}


@dataclass(frozen=True)
class Sheets:
    """One export. `records` and `rows` draw on one stream, so a writer takes just one of them."""

    columns: Mapping[str, Columns]  # by sheet
    rows: Iterable[tuple[str, Record]]  # each with its sheet
    records: Iterable[Record]  # for JSON
    title: Mapping[str, str] = field(default_factory=dict)


def of_findings(spec: Spec, findings: Iterable[Record]) -> Sheets:
    rows = (("findings", row) for row in columns.long_rows(spec, findings))
    return Sheets({"findings": columns.LONG}, rows, findings)


def of_documents(documents: Iterable[Record]) -> Sheets:
    def flat(record: Record) -> Record:
        first, last = record["pages"] or (None, None)
        pages = columns.value_text(record["pages"])
        return record | {"pages": pages, "first_page": first, "last_page": last}

    return Sheets({"documents": DOCUMENTS}, (("documents", flat(e)) for e in documents), documents)


def of_mentions(mentions: Iterable[Record]) -> Sheets:
    return Sheets({"mentions": MENTIONS}, (("mentions", _flat(e)) for e in mentions), mentions)


def _flat(mention: Record) -> Record:
    value, candidates = mention["value"], mention["candidates"]
    row = mention | {"value": columns.value_text(value)}
    row["candidates"] = columns.value_text(candidates or None)
    typed = columns.typed_cells(Field("value", mention["kind"]), value)
    return row | {name: cell for name, cell in typed.items() if name in MENTIONS}


def wide(
    spec: Spec, findings: Iterable[Record], documents: Iterable[Record], *, apart: bool
) -> Sheets:
    """A row for each document. `apart` gives each kind a sheet, and each table one of its rows."""
    about = {(each["document"], each["source_id"]): each for each in documents}

    def marks(finding: Record) -> Record:
        own = about.get((finding["document"], finding["source_id"]), {})
        marked = {"kind": finding["kind"], "duplicate_of": own.get("duplicate_of")}
        return marked | {"document.state": own.get("state")}

    each_document = [spec] if not (apart and spec.kinds) else [spec.of(k.name) for k in spec.kinds]
    sheets = {
        own.kind if own.settled else "findings": columns.wide_columns(own) for own in each_document
    }
    tables = {
        f"{table.name} rows" if table.name in sheets else table.name: table
        for table in spec.fields
        if apart and table.columns
    }
    sheets |= {name: columns.table_columns(table) for name, table in tables.items()}

    def rows() -> Iterator[tuple[str, Record]]:
        for own in columns.by_document(findings):
            kind, marked = own[0]["kind"], marks(own[0])
            sheet = kind if apart and spec.kinds else "findings"
            yield sheet, marked | columns.wide_row(spec.of(kind), own)
            for name, table in tables.items():
                yield from ((name, marked | row) for row in columns.table_rows(table, own))

    def records() -> Iterator[Record]:
        for own in columns.by_document(findings):
            record = columns.wide_record(spec.of(own[0]["kind"]), own)
            yield record | {key: cell for key, cell in marks(own[0]).items() if key not in record}

    return Sheets(sheets, rows(), records())


def with_removed(sheets: Sheets, documents: Iterable[Record]) -> Sheets:
    """A last row for each of the documents, which says that it went and holds nothing else."""
    sheet, own = next(iter(sheets.columns.items()))
    mark = next(name for name in ("document.state", "status", "state") if name in own)
    marked = [document | {mark: "removed"} for document in documents]
    empty = dict.fromkeys(own)
    return replace(
        sheets,
        rows=chain(sheets.rows, ((sheet, row) for row in marked)),
        records=chain(sheets.records, (empty | row for row in marked)),
    )


def one_of(sheets: Sheets, name: str) -> Sheets:
    if name not in sheets.columns:
        raise ConfigError(f'the export has no sheet "{name}"; {suggest(name, sheets.columns)}')
    own = sheets.columns[name]
    rows = ((sheet, row) for sheet, row in sheets.rows if sheet == name)
    return Sheets({name: own}, rows, ({key: row.get(key) for key in own} for _, row in rows))
