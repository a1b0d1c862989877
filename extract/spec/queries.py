"""A check over one table for each kind, written again for an SQLite that can only read them."""

import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

import sqlglot
from dateutil.relativedelta import relativedelta
from sqlglot import exp

from sourcemark.domain.errors import suggest
from sourcemark.domain.spec import DocumentKind, Field, Spec
from sourcemark.extract.spec.sql_writer import MAX_CHARACTERS, TODAY, BadExpression

CURRENCY = "_currency"
_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_READ)
_OPERATORS = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_LONGEST_TEXT = 1_000_000


class KindTable(NamedTuple):
    kind: str  # empty for the table of every document
    listed: Field | None  # the table or list whose rows it holds
    columns: dict[str, Field | None]  # None for one that is no finding's


@dataclass(frozen=True)
class TableQuery:
    sql: str  # gives the rows that fail
    traced: tuple[str, ...]  # each row ends in the rowids of these tables
    used: dict[str, list[str]]  # the columns that it reads, by table
    literals: tuple[str, ...]
    nullable: frozenset[str]  # the columns that it tests for absence
    conditional: bool  # it is true or false, and each row starts with that result
    monotonic: bool  # a row that fails would fail whatever else were known


@lru_cache(16)
def tables_of(spec: Spec) -> dict[str, KindTable]:
    own: dict[str, Field | None] = dict.fromkeys(("document", "source_id", "kind"))
    tables = {"documents": KindTable("", None, own)}
    for kind in spec.kinds or [DocumentKind(spec.kind, spec.fields)]:
        single = _columns((f.name, f) for f in kind.fields if not (f.many or f.columns))
        tables[kind.name.lower()] = KindTable(kind.name, None, own | single)
        for field in (each for each in kind.fields if each.many or each.columns):
            cells = _columns((leaf.name.rpartition(".")[2], leaf) for leaf in field.leaves)
            table = KindTable(kind.name, field, own | {"row": None} | cells)
            tables[f"{kind.name}_{field.name}".lower()] = table
    return tables


def _columns(fields: Iterable[tuple[str, Field]]) -> dict[str, Field | None]:
    endings = {"money": ("", CURRENCY)}
    return {name.lower() + end: f for name, f in fields for end in endings.get(f.type, [""])}


@lru_cache(256)
def reads_tables(expression: str, spec: Spec) -> bool:
    """Whether it has a SELECT, or names a field by its kind."""
    try:
        tree = sqlglot.parse_one(expression[: MAX_CHARACTERS + 1], read="duckdb")
    except (sqlglot.errors.SqlglotError, RecursionError):
        return expression.lstrip("( \n").upper().startswith(("SELECT ", "WITH "))
    kinds = {each.name.lower() for each in spec.kinds} - {each.name.lower() for each in spec.fields}
    named = any(column.table.lower() in kinds for column in tree.find_all(exp.Column))
    return named or any(each.args.get("from_") for each in tree.find_all(exp.Select))


@lru_cache(256)
def compile_query(expression: str, spec: Spec) -> TableQuery:
    """Raises BadExpression for anything but one query of the spec's tables."""
    tables, used = tables_of(spec), dict[str, list[str]]()
    if len(expression) > MAX_CHARACTERS:
        raise BadExpression(f"is longer than {MAX_CHARACTERS:,} characters; split it")
    try:
        tree, *more = filter(None, sqlglot.parse(expression, read="duckdb"))
        if more or not isinstance(tree, exp.Query | exp.Condition):
            raise BadExpression("must be one SELECT, or one condition")
        if called := next((e for e in tree.find_all(exp.Table) if not e.name), None):
            raise BadExpression(f"cannot use {called.sql()}; its tables are {', '.join(tables)}")
        absences = (each.this for each in tree.find_all(exp.Is, exp.Coalesce))
        nullable = {each.name.lower() for each in absences if isinstance(each, exp.Column)}
        query, conditional = _as_query(tree)
        loose = (exp.AggFunc, exp.Is, exp.Coalesce, exp.Case, exp.Limit, exp.SetOperation)
        outer = any(join.side or join.kind == "ANTI" for join in query.find_all(exp.Join))
        monotonic = not (outer or query.find(*loose) or len([*query.find_all(exp.Select)]) > 1)
        traced = _trace(query, tables)
        sql = _exact(query).sql("sqlite", unsupported_level=sqlglot.ErrorLevel.RAISE)
        with closing(connect({name: own.columns for name, own in tables.items()}, {}, used)) as db:
            db.execute(f"EXPLAIN {sql}", {TODAY: ""})
    except (sqlglot.errors.SqlglotError, sqlite3.Error, RecursionError) as error:
        problem, _, name = str(error).splitlines()[0].partition(": ")
        known = {"no such table": [*tables]}
        known["no such column"] = [*{c: 0 for own in tables.values() for c in own.columns}]
        advice = f"; {suggest(name.rpartition('.')[2], known[problem])}" if problem in known else ""
        raise BadExpression(f"cannot be evaluated: {str(error).splitlines()[0]}{advice}") from None
    if not used or not used.keys() <= tables.keys():
        raise BadExpression(f"must read only the spec's tables: {', '.join(tables)}")
    # SQLite does not say that it reads the columns of USING.
    joins = [*query.find_all(exp.Join)]
    if any(each.method == "NATURAL" for each in joins):
        raise BadExpression("cannot use NATURAL JOIN; name the key with ON or USING")
    keys = [key.name.lower() for each in joins for key in each.args.get("using") or ()]
    used = {
        name: [c for c in tables[name].columns if c in own + keys] for name, own in used.items()
    }
    literals = tuple(each.name for each in query.find_all(exp.Literal) if each.is_string)
    return TableQuery(sql, traced, used, literals, frozenset(nullable), conditional, monotonic)


def _as_query(tree: Any) -> tuple[Any, bool]:
    """A condition becomes a SELECT of it, from the tables that it names outside any other."""
    tree = tree.unnest()
    if isinstance(tree, exp.Query):
        first = tree.selects[0].unalias().unnest()
        tests = isinstance(first, exp.Predicate | exp.Connector | exp.Not)
        return tree, tests and len(tree.selects) == 1
    query = exp.select(tree)
    for total in [each for each in query.find_all(exp.AggFunc) if each.parent_select is query]:
        if (column := total.find(exp.Column)) and column.table:
            total.replace(exp.select(total.copy()).from_(exp.table_(column.table)).subquery())
    named = (each.table for each in query.find_all(exp.Column) if each.parent_select is query)
    for place, name in enumerate(dict.fromkeys(filter(None, named))):
        (query.join if place else query.from_)(exp.table_(name), copy=False)
    return query, True


def _trace(query: Any, tables: Mapping[str, KindTable]) -> tuple[str, ...]:
    """Add the rowids of the outermost tables to the result, so that a failure can cite them."""
    if not isinstance(query, exp.Select) or query.args.get("distinct"):
        return ()
    names = tables.keys() - {each.alias.lower() for each in query.ctes}
    sources = (one.this for one in (query.args.get("from_"), *query.args.get("joins", ())) if one)
    own = [one for one in sources if isinstance(one, exp.Table) and one.name.lower() in names]
    sums = (each for each in query.find_all(exp.AggFunc) if not each.find_ancestor(exp.Window))
    grouped = query.args.get("group") or any(each.parent_select is query for each in sums)
    for each in own:
        rowid = exp.column("rowid", each.alias_or_name, quoted=True)
        query.select(exp.GroupConcat(this=rowid) if grouped else rowid, copy=False)
    return tuple(each.name.lower() for each in own)


def _exact(query: Any) -> Any:
    """SQLite's own arithmetic is binary, and knows no dates."""
    for node in reversed([*query.walk()]):
        if sign := _OPERATORS.get(type(node)):
            operands = [exp.Literal.string(sign), node.this, node.expression]
            node.replace(exp.Anonymous(this="reckon", expressions=operands))
        elif isinstance(node, exp.Interval):
            unit = node.text("unit").lower().rstrip("s")
            node.replace(exp.Literal.string(f"{node.this.name} {unit}s"))
        elif isinstance(node, exp.CurrentDate) or (
            isinstance(node, exp.Column) and node.sql().lower() == TODAY
        ):
            node.replace(exp.Placeholder(this=TODAY))
    return query


def _reckon(sign: str, one: Any, other: Any) -> Any:
    if one is None or other is None:
        return None
    if not isinstance(one, str):
        first, second = Decimal(repr(one)), Decimal(repr(other))
        if sign in "+-":
            return float(first + second if sign == "+" else first - second)
        return float(first * second if sign == "*" else first / second)
    day, way = date.fromisoformat(one), {"+": 1, "-": -1}[sign]
    if not isinstance(other, str):
        return str(day + timedelta(other * way))
    count, _, unit = other.partition(" ")
    if not unit:
        return (day - date.fromisoformat(other)).days
    period: dict[str, Any] = {unit: int(count) * way}
    return str(day + relativedelta(**period))


class _ExactSum:
    total: Any = None

    def step(self, value: Any) -> None:
        if value is not None:
            self.total = (self.total or 0) + Decimal(repr(value))

    def finalize(self) -> Any:
        return self.total if self.total is None else float(self.total)

    value = finalize

    def inverse(self, value: Any) -> None:
        self.step(value and -value)


def connect(
    columns: Mapping[str, Iterable[str]],
    rows: Mapping[str, list[list[Any]]],
    read: dict[str, list[str]],
) -> sqlite3.Connection:
    """A database in memory of these rows, which can then only be read. `read` is told what is."""
    db = sqlite3.connect(":memory:")
    db.execute("PRAGMA temp_store = MEMORY")
    for name, own in columns.items():
        table, listed = _quoted(name), [*map(_quoted, own)] or ["document"]
        db.execute(f"CREATE TABLE {table} ({', '.join(listed)})")
        if filled := rows.get(name):
            marks = ", ".join("?" * len(listed))
            db.executemany(f"INSERT INTO {table} VALUES ({marks})", (r or [None] for r in filled))
        for each in listed if filled and len(filled) > 20 else ():  # a sub-query builds none itself
            db.execute(f"CREATE INDEX {_quoted(name + each)} ON {table} ({each})")
    db.execute("ANALYZE")
    db.create_function("reckon", 3, _reckon, deterministic=True)
    db.create_window_function("sum", 1, _ExactSum)
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_TEXT)

    def authorise(action: int, table: str | None, column: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ and table:
            read.setdefault(table.lower(), []).append(column or "")
        allowed = action in _ALLOWED and column != "load_extension"
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    db.set_authorizer(authorise)
    return db


def _quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("sqlite")
