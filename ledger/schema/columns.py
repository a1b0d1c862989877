"""What every table is built from.

Wide text lives apart from the rows that change, since updating a wide row costs nearly as much
as writing it. JSON and times (ISO 8601, UTC) are text, so both databases return the same bytes
and the chain can hash them. There are no foreign keys: erasure removes rows that others still
name by number, and a number is never used twice.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import BigInteger, Column, Integer, MetaData, Table, Text
from sqlalchemy.schema import SchemaItem

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "pk": "pk_%(table_name)s",
    }
)

# SQLite numbers rows only when the key's type is exactly INTEGER.
Id = BigInteger().with_variant(Integer, "sqlite")


def column(name: str, kind: Any = Text, **options: Any) -> Column[Any]:
    """A column that may not be null unless it says so."""
    return Column(name, kind, **{"nullable": False, **options})


def numbered(name: str, *items: SchemaItem, sealed: Sequence[str] = ()) -> Table:
    """A table with an `id`. Each row's `sealed` columns are hashed into the chain."""
    key = Column("id", Id, primary_key=True)
    return Table(
        name, metadata, key, *items, sqlite_autoincrement=True, info={"sealed": tuple(sealed)}
    )


def key(name: str, kind: Any = Id, **options: Any) -> Column[Any]:
    """A column of the primary key, whose values the writer gives."""
    return column(name, kind, primary_key=True, autoincrement=False, **options)


def keyed(name: str, *items: SchemaItem, wide: bool = False) -> Table:
    """A table with `key` columns. With several, SQLite needs no row ids, unless rows are `wide`."""
    keys = sum(isinstance(each, Column) and each.primary_key for each in items)
    return Table(name, metadata, *items, sqlite_with_rowid=keys == 1 or wide)
