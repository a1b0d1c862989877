"""A check's SQL, parsed and typed, then written again for polars.

Only what is listed here is written again, so a check can reach nothing but its fields. The types
are checked here because polars would quietly compare a date with a number, or a number with text.
"""

import logging
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any, Literal, NamedTuple

import sqlglot
from sqlglot import exp

from sourcemark.domain.errors import suggest
from sourcemark.domain.spec import Field, Spec

TermKind = Literal["number", "date", "text", "boolean", "period"]

# Far above any rule that a person can review, and well under the parser's depth.
MAX_CHARACTERS = 10_000
PLACES = 12
TODAY = "today"

_DECIMAL = f"DECIMAL(38, {PLACES})"
_KINDS: dict[str, TermKind] = {
    **dict.fromkeys(("money", "quantity", "number"), "number"),
    **dict.fromkeys(("text", "choice"), "text"),
    "date": "date",
    "boolean": "boolean",
}
KIND_NAMES = {"number": "a number", "date": "a date", "text": "text", "boolean": "true or false"}
KIND_NAMES["period"] = "months or years"
_COMPARISONS: dict[type, str] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}
_AGGREGATES: dict[type, str] = {
    exp.Sum: "sum",
    exp.Avg: "avg",
    exp.Min: "min",
    exp.Max: "max",
    exp.Count: "count",
}
_DAYS = "CAST({} AS INT)"
# For each operator or function: its operands' kinds, then the result's kind and SQL.
_FORMS: dict[type, dict[tuple[TermKind, ...], tuple[TermKind, str]]] = {
    exp.And: {("boolean", "boolean"): ("boolean", "{} AND {}")},
    exp.Or: {("boolean", "boolean"): ("boolean", "{} OR {}")},
    exp.Not: {("boolean",): ("boolean", "NOT {}")},
    exp.Add: {
        ("number", "number"): ("number", "{} + {}"),
        ("date", "number"): ("date", f"CAST({_DAYS} + {_DAYS} AS DATE)"),
        ("date", "period"): ("date", "{} + {}"),
    },
    exp.Sub: {
        ("number", "number"): ("number", "{} - {}"),
        ("date", "date"): ("number", f"CAST({_DAYS} - {_DAYS} AS {_DECIMAL})"),
        ("date", "number"): ("date", f"CAST({_DAYS} - {_DAYS} AS DATE)"),
        ("date", "period"): ("date", "{} - {}"),
    },
    exp.Mul: {("number", "number"): ("number", f"CAST({{}} * {{}} AS {_DECIMAL})")},
    exp.Div: {("number", "number"): ("number", f"CAST({{}} AS {_DECIMAL}) / {{}}")},
    exp.Mod: {("number", "number"): ("number", "{} % {}")},
    exp.Neg: {("number",): ("number", "- {}")},
    exp.Abs: {("number",): ("number", "ABS({})")},
    exp.Floor: {("number",): ("number", "FLOOR({})")},
    exp.Ceil: {("number",): ("number", "CEIL({})")},
    exp.Round: {
        ("number",): ("number", "ROUND({})"),
        ("number", "number"): ("number", "ROUND({}, {})"),
    },
    exp.Year: {("date",): ("number", "EXTRACT(YEAR FROM {})")},
    exp.Month: {("date",): ("number", "EXTRACT(MONTH FROM {})")},
    exp.Day: {("date",): ("number", "EXTRACT(DAY FROM {})")},
    exp.Length: {("text",): ("number", "LENGTH({})")},
    exp.Lower: {("text",): ("text", "LOWER({})")},
    exp.Upper: {("text",): ("text", "UPPER({})")},
    exp.Trim: {("text",): ("text", "TRIM({})")},
    exp.Left: {("text", "number"): ("text", "LEFT({}, {})")},
    exp.Right: {("text", "number"): ("text", "RIGHT({}, {})")},
    exp.DPipe: {("text", "text"): ("text", "{} || {}")},
    exp.Like: {("text", "text"): ("boolean", "{} LIKE {}")},
    exp.ILike: {("text", "text"): ("boolean", "{} ILIKE {}")},
    exp.RegexpLike: {("text", "text"): ("boolean", "{} ~ {}")},
    exp.StartsWith: {("text", "text"): ("boolean", "STARTS_WITH({}, {})")},
}
_ALIKE: dict[type, str] = {exp.Coalesce: "COALESCE", exp.Greatest: "GREATEST", exp.Least: "LEAST"}
_DATE_PARTS = {"YEAR": exp.Year, "MONTH": exp.Month, "DAY": exp.Day}

logging.getLogger("sqlglot").setLevel(logging.ERROR)  # its warnings repeat our own errors


class BadExpression(ValueError):
    """The message completes a sentence whose subject is the check."""


class Input(NamedTuple):
    """One column of the frame that a check is evaluated over."""

    field: str  # a leaf's name, or "" for the run's date
    kind: TermKind
    currency: bool = False  # the amount's currency, not the amount
    aggregate: str | None = None  # sum, avg, min, max, count or distinct


def parse(text: str) -> Any:
    if len(text) > MAX_CHARACTERS:
        raise BadExpression(f"is longer than {MAX_CHARACTERS:,} characters; split it")
    try:
        return sqlglot.parse_one(text, read="postgres")
    except sqlglot.ParseError as error:
        near = f' near "{error.errors[0]["highlight"]}"' if error.errors else ""
        raise BadExpression(f"is not valid SQL{near}") from None
    except sqlglot.TokenError:
        raise BadExpression("is not valid SQL: a quote or a comment is left open") from None


class _Term(NamedTuple):
    sql: str
    kind: TermKind
    literal: str | None = None  # the text of a quoted constant
    choices: tuple[str, ...] = ()  # what a choice field can hold


class SqlWriter:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._names = {name.casefold(): leaf for name, leaf in spec.leaves.items()}
        self.inputs: list[Input] = []
        self.divisors: list[str] = []
        self.tests_absence = self.hides_absence = self.equates_dates = False

    def term(self, node: Any) -> _Term:
        match node:
            case exp.Paren():
                return self.term(node.this)
            case exp.Column():
                return self._column(node)
            case exp.CurrentDate() | exp.CurrentTimestamp():
                return self._input(Input("", "date"))
            case exp.Literal() | exp.Boolean():
                return _constant(node)
            case exp.Cast() if node.to.is_type("date") and node.this.is_string:
                return _date(node.this.name)
            case exp.Interval():
                return _interval(node)
            case exp.Extract() if node.name.upper() in _DATE_PARTS:
                return self._formed(_DATE_PARTS[node.name.upper()](this=node.expression))
            case exp.Case() | exp.If():
                return self._case(node)
            case exp.Is() | exp.In() | exp.Between():
                return _negated(self._predicate(node), node)
            case _ if type(node) in _COMPARISONS:
                return self._compare(node, _COMPARISONS[type(node)], node.this, node.expression)
            case _ if type(node) in _AGGREGATES:
                return self._aggregate(node)
            case _ if type(node) in _ALIKE:
                self.tests_absence |= isinstance(node, exp.Coalesce)
                self.hides_absence |= not isinstance(node, exp.Coalesce)
                terms = self._alike(node, [node.this, *node.expressions])
                listed = ", ".join(each.sql for each in terms)
                return _Term(f"{_ALIKE[type(node)]}({listed})", terms[0].kind)
            case _ if type(node) in _FORMS:
                return _negated(self._formed(node), node)
        raise _unsupported(node)

    def _formed(self, node: Any) -> _Term:
        operands = (node.args.get(name) for name in node.arg_types)
        terms = [self.term(each) for each in operands if isinstance(each, exp.Expr)]
        form = _FORMS[type(node)].get(tuple(each.kind for each in terms))
        if form is None:
            given = " and ".join(KIND_NAMES[each.kind] for each in terms)
            raise BadExpression(f"has {_shown(node)}, which cannot be done with {given}")
        kind, template = form
        sql = [each.sql for each in terms]
        if isinstance(node, exp.Div | exp.Mod):
            self.divisors.append(sql[1])
            sql[1] = f"NULLIF({sql[1]}, 0)"
        return _Term(f"({template.format(*sql)})", kind)

    def _predicate(self, node: Any) -> _Term:
        if isinstance(node, exp.Between) and not node.args.get("symmetric"):
            low = self._compare(node, ">=", node.this, node.args["low"])
            high = self._compare(node, "<=", node.this, node.args["high"])
            self.equates_dates |= self.term(node.this).kind == "date"
            return _Term(f"({low.sql} AND {high.sql})", "boolean")
        if isinstance(node, exp.In) and node.expressions:
            tests = (self._compare(node, "=", node.this, each).sql for each in node.expressions)
            return _Term(f"({' OR '.join(tests)})", "boolean")
        if isinstance(node, exp.Is) and isinstance(node.expression, exp.Boolean):
            return self._compare(node, "=", node.this, node.expression)
        if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
            self.tests_absence = True
            return _Term(f"({self.term(node.this).sql} IS NULL)", "boolean")
        raise _unsupported(node)

    def _compare(self, node: Any, operator: str, *operands: Any) -> _Term:
        left, right = self._alike(node, operands)
        for field, constant in ((left, right), (right, left)):
            if field.choices and constant.literal not in (None, *field.choices):
                advice = suggest(constant.literal or "", field.choices)
                raise BadExpression(f"has {constant.sql}, which is not a choice; {advice}")
        self.equates_dates |= left.kind == "date" and operator in ("=", "<>")
        return _Term(f"({left.sql} {operator} {right.sql})", "boolean")

    def _alike(self, node: Any, operands: Sequence[Any]) -> list[_Term]:
        terms = [self.term(each) for each in operands]
        if any(each.kind == "date" for each in terms):
            terms = [each if each.literal is None else _date(each.literal) for each in terms]
        kinds = list(dict.fromkeys(each.kind for each in terms))
        if len(kinds) > 1 or kinds == ["period"]:
            mixed = " with ".join(KIND_NAMES[kind] for kind in kinds)
            hint = "; write a date as '2026-03-12', or take its year with year(…)"
            raise BadExpression(
                f"has {_shown(node)}, which mixes {mixed}{hint if 'date' in kinds else ''}"
            )
        return terms

    def _case(self, node: Any) -> _Term:
        self.hides_absence = True
        branches = node.args["ifs"] if isinstance(node, exp.Case) else [node]
        otherwise = node.args.get("default") or node.args.get("false")
        if otherwise is None:
            raise BadExpression(f"has {_shown(node)}, which needs an ELSE")
        subject = node.this if isinstance(node, exp.Case) else None
        tests = [
            self._compare(node, "=", subject, each.this) if subject else self.term(each.this)
            for each in branches
        ]
        if any(each.kind != "boolean" for each in tests):
            raise BadExpression(f"has {_shown(node)}, whose WHEN is not true or false")
        *results, last = self._alike(node, [*(each.args["true"] for each in branches), otherwise])
        whens = (f"WHEN {a.sql} THEN {b.sql}" for a, b in zip(tests, results, strict=True))
        return _Term(f"(CASE {' '.join(whens)} ELSE {last.sql} END)", last.kind)

    def _aggregate(self, node: Any) -> _Term:
        how, inner = _AGGREGATES[type(node)], node.this
        if how == "count" and isinstance(inner, exp.Distinct) and len(inner.expressions) == 1:
            how, inner = "distinct", inner.expressions[0]
        if not isinstance(inner, exp.Column) or node.expressions:
            raise BadExpression(f"has {_shown(node)}, but {node.key}(…) takes one field's name")
        field, currency = self._field(inner)
        kind = "text" if currency else _KINDS[field.type]
        counts = how in ("count", "distinct")
        if not (counts or kind == "number" or (kind == "date" and how in ("min", "max"))):
            raise BadExpression(f"has {_shown(node)}, which cannot be done with {KIND_NAMES[kind]}")
        return self._input(Input(field.name, "number" if counts else kind, currency, how))

    def _column(self, node: exp.Column) -> _Term:
        if _dotted(node).casefold() == TODAY and TODAY not in self._names:
            return self._input(Input("", "date"))
        field, currency = self._field(node)
        if field.many or "." in field.name:
            raise BadExpression(
                f'uses "{field.name}", which has many values; put it in count(…), sum(…), min(…) '
                "or max(…)"
            )
        term = self._input(Input(field.name, "text" if currency else _KINDS[field.type], currency))
        return term._replace(choices=tuple(choice.name for choice in field.choices))

    def _field(self, node: exp.Column) -> tuple[Field, bool]:
        """The field that a column names, and whether it asks for that field's currency."""
        name = _dotted(node)
        field = self._names.get(name.casefold())
        if field and field.type == "quantity" and not field.unit:
            raise BadExpression(f'uses "{name}", whose values may be in any unit; give it a unit')
        if field:
            return field, False
        field = self._names.get(name.casefold().removesuffix(".currency"))
        if field and field.type == "money":
            return field, True
        advice = suggest(name, [*self._spec.leaves, TODAY])
        if node.this.args.get("quoted"):
            advice = f"text goes in single quotes, as in '{name}'; for a field, {advice}"
        raise BadExpression(f'uses "{name}", which is not a field; {advice}')

    def _input(self, wanted: Input) -> _Term:
        if wanted not in self.inputs:
            self.inputs.append(wanted)
        return _Term(f"c{self.inputs.index(wanted)}", wanted.kind)


def _constant(node: Any) -> _Term:
    if isinstance(node, exp.Boolean):
        return _Term("TRUE" if node.this else "FALSE", "boolean")
    if node.is_string:
        return _Term("'{}'".format(node.name.replace("'", "''")), "text", literal=node.name)
    try:
        number = Decimal(node.name)
    except ArithmeticError:
        raise _unsupported(node) from None
    if abs(number.adjusted()) > 25:
        raise BadExpression(f"has {node.name}, which is too large or too small to be exact")
    return _Term(format(number, "f"), "number")  # with an exponent, polars would read a float


def _date(text: str) -> _Term:
    try:
        return _Term(f"DATE '{date.fromisoformat(text)}'", "date")
    except ValueError:
        raise BadExpression(f"has '{text}' for a date; write one as '2026-03-12'") from None


def _interval(node: Any) -> _Term:
    count, unit = node.name, node.text("unit").upper().removesuffix("S")
    if count.isascii() and count.isdigit() and len(count) < 6:
        if days := {"DAY": 1, "WEEK": 7}.get(unit):
            return _Term(str(int(count) * days), "number")
        if months := {"MONTH": 1, "YEAR": 12}.get(unit):
            return _Term(f"INTERVAL '{int(count) * months} months'", "period")
    raise BadExpression(
        f"has {_shown(node)}; give one whole number of days, weeks, months or years"
    )


def _negated(term: _Term, node: Any) -> _Term:
    return _Term(f"(NOT {term.sql})", "boolean") if node.args.get("negate") else term


def _dotted(node: exp.Column) -> str:
    return ".".join(part.name for part in node.parts)


def _shown(node: Any) -> str:
    return f"`{node.sql('postgres')[:80]}`"


def _unsupported(node: Any) -> BadExpression:
    if isinstance(node, exp.Alias):
        return BadExpression(
            f'is not valid SQL near "{node.alias}"; a name with a space goes in double quotes'
        )
    return BadExpression(
        f"has {_shown(node)}, which a check cannot use; it is one expression over the fields"
    )
