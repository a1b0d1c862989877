"""Loading a spec from TOML, and checking it before any work."""

import os
import re
import tomllib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import get_args

from pydantic import BaseModel

from sourcemark.data import built_in_specs
from sourcemark.domain.errors import ConfigError, suggest
from sourcemark.domain.spec import (
    KIND,
    OTHER,
    SUMMABLE,
    Check,
    Choice,
    DocumentKind,
    Field,
    FieldType,
    Requirement,
    Spec,
    Verdict,
)
from sourcemark.domain.urls import on_disk
from sourcemark.domain.validation import checked
from sourcemark.extract.spec import file_schema
from sourcemark.extract.spec.from_model import entries_of
from sourcemark.normalize.units import check_unit

_TYPES = get_args(FieldType)
_ONLY_FOR = {
    "unit": ("quantity",),
    "choices": ("choice",),
    "range": ("date",),
    "columns": ("table",),
    "sum_of": SUMMABLE,
    "prefer": _TYPES,
    "period": _TYPES,
}
# The wide export has a column for each of these, beside one for each field.
_RESERVED = ("document", "case", "source_id")
# No dot, which parts a table from its column, and no leading "-", which subtracts in a sum.
_NAME = re.compile(r"\w(?:[\w -]{0,62}\w)?")
_BAD_NAME = 'needs another name: up to 64 letters, digits, "_", "-" or spaces'
_NO_FIELDS = 'has no fields; add one, as in [fields.total] with type = "money"'
_CREDIT_NOTE = re.compile(r"credit[ _-]?(?:note|memo)s?", re.IGNORECASE)
SpecSource = str | os.PathLike[str] | type[BaseModel]


def load_spec(source: SpecSource) -> Spec:
    """Load a spec by a built-in name, a path or a Pydantic model. A fault raises ConfigError."""
    if isinstance(source, str | os.PathLike):
        path, top = _open(given := os.fspath(source))
    else:
        entries, given = entries_of(source), source.__name__
        path, top = Path(given), checked(file_schema.SpecEntries, entries, f"{given}: the spec")
    subject, policy = f"{given}: the spec", top.policy
    if not (top.fields or top.kinds or top.checks or top.verdict is not None):
        raise ConfigError(f"{subject} {_NO_FIELDS}")
    if not isinstance(top.checks, list):
        raise ConfigError(
            f"{subject} needs double brackets around each check's heading: [[checks]]"
        )
    spec = Spec(
        name=top.name or path.stem,
        fields=_fields(top.fields, given, subject),
        policy=_read(path.parent / policy, f'{given}: the policy "{policy}"') if policy else "",
        checks=tuple(_check(number, table, given) for number, table in enumerate(top.checks, 1)),
        verdict=None if top.verdict is None else _verdict(top.verdict, f"{given}: the verdict"),
        kind=top.kind,
        pictures="" if top.pictures == "scans" else top.pictures or "",
    )
    if top.kinds or not spec.fields:  # with neither, a document's one finding is that it is `other`
        spec = _with_kinds(spec, top.kinds or {}, path, given)
    spec = replace(spec, checks=tuple(_scoped(check, spec) for check in spec.checks))
    if spec.fields and not spec.for_engines.fields:
        raise ConfigError(f"{subject} has ask = false on every field; use --engine rules instead")
    _refuse_repeats((check.id for check in spec.checks), subject, "check")
    for field in spec.of(OTHER).fields:
        _check_references(field, spec, f'{given}: field "{field.name}"')
    for check in spec.checks:
        _check_expression(check, spec, f'{given}: check "{check.id}"')
    if not isinstance(top.requires, list):
        raise ConfigError(f"{subject} needs double brackets around each heading: [[requires]]")
    numbered = enumerate(top.requires, 1)
    requires = (_requirement(each, spec, f"{given}: requirement {n}") for n, each in numbered)
    approved = _approved(top.second_approval, spec, subject)
    return replace(spec, requires=tuple(requires), second_approval=approved)


def _approved(names: list[str], spec: Spec, subject: str) -> tuple[str, ...]:
    """What needs a second approval: these, and the fields that its kinds' own specs name."""
    known = [each.name for field in spec.fields for each in dict.fromkeys((field, *field.leaves))]
    known += (check.id for check in spec.checks)
    for name in names:
        _require(name, known, f'{subject} has "{name}" in second_approval', "no field or check")
    return tuple(sorted({*names, *(each for each in spec.second_approval if each in known)}))


def files_of(name_or_path: SpecSource) -> list[Path]:
    """The spec's file and its policy's, which are no documents even if they lie among them."""
    if not isinstance(name_or_path, str | os.PathLike):
        return [Path(policy)] if (policy := entries_of(name_or_path).get("policy")) else []
    path, top = _open(os.fspath(name_or_path))
    named = (each.get("spec") for each in _kinds_of(top) if isinstance(each, dict))
    inner = [file for name in named if name for file in files_of(_beside(path, name))]
    return [path, *([path.parent / top.policy] if top.policy else []), *inner]


def _kinds_of(top: file_schema.SpecEntries) -> Iterable[object]:
    return top.kinds.values() if isinstance(top.kinds, dict) else ()


def _beside(path: Path, name: str) -> str:
    return name if name.lower() in built_in_specs() else str(path.parent / name)


def _fields(tables: object, file: str, subject: str) -> tuple[Field, ...]:
    if not isinstance(tables := tables or {}, dict):
        raise ConfigError(f"{subject} {_NO_FIELDS}")
    _refuse_repeats(tables, subject, "field")
    return tuple(_field(name, table, file) for name, table in tables.items())


def _with_kinds(spec: Spec, tables: object, path: Path, file: str) -> Spec:
    """The spec's own fields are asked of every document, whatever its kind."""
    if not isinstance(tables, dict):
        raise ConfigError(f"{file}: the spec needs a table for each kind, as in [kinds.invoice]")
    _refuse_repeats(tables, f"{file}: the spec", "kind")
    loaded = [_kind(name, table, spec, path, file) for name, table in tables.items()]
    kinds = [kind for kind, _ in loaded]
    spec = replace(spec, second_approval=tuple(name for _, own in loaded for name in own))
    kinds.append(DocumentKind(OTHER, spec.fields))
    owned = ((kind.name, field) for kind in kinds for field in kind.fields)
    return replace(spec, kinds=tuple(kinds), fields=_merged(owned, file))


def _kind(
    name: str, entries: object, outer: Spec, path: Path, file: str
) -> tuple[DocumentKind, tuple[str, ...]]:
    """The kind, and what its own spec wants a second approval for."""
    subject = f'{file}: kind "{name}"'
    given = checked(file_schema.KindEntries, entries, subject)
    if name.lower() == OTHER:
        raise ConfigError(f"{subject} is what a document of no listed kind is called; remove it")
    if not _NAME.fullmatch(name):
        raise ConfigError(f"{subject} {_BAD_NAME}")
    inner = Spec("", ())
    if given.spec:
        if not os.path.exists(source := _beside(path, given.spec)) and source != given.spec:  # noqa: PTH110
            advice = suggest(given.spec, built_in_specs())
            raise ConfigError(f"{subject}: no such spec as {source}; for a built-in one, {advice}")
        kinds = _kinds_of(_open(source)[1])
        if any(isinstance(each, dict) and each.keys() - {"labels"} for each in kinds):
            problem = f'takes "{given.spec}", which has kinds itself; list them here'
            raise ConfigError(f"{subject} {problem}")
        inner = load_spec(source)
    own = _fields(given.fields, subject, subject)
    fields = {field.name: field for field in (*outer.fields, *inner.fields, *own)}
    if any(each.lower() == KIND for each in fields):
        raise ConfigError(f'{subject} has a field named "{KIND}"; rename it, say to "{KIND}_ref"')
    amounts = [each for each, field in fields.items() if field.type == "money"]
    if "negative" not in given.model_fields_set and _CREDIT_NOTE.fullmatch(name):
        given.negative = [each for each in amounts if each in ("net", "tax", "total")]
    for each in given.negative:
        _require(each, amounts, f'{subject} has "{each}" in negative', "no money field")
        fields[each] = replace(fields[each], negative=True)
    asked = Spec(name, tuple(fields.values()))
    for field in asked.fields:
        _check_references(field, asked, f'{subject}: field "{field.name}"')
    labels = tuple(given.labels)
    kind = DocumentKind(name, asked.fields, given.description, labels, inner.kind, inner.policy)
    return kind, inner.second_approval


def _open(given: str) -> tuple[Path, file_schema.SpecEntries]:
    built_in = built_in_specs()
    path = built_in.get(given.lower()) or on_disk(given)
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise ConfigError(
            f"{given}: no such spec. Give the path of a TOML file or, for a built-in one, "
            + suggest(given, built_in)
        )
    subject = f"{given}: the spec"
    try:
        entries = tomllib.loads(_read(path, subject))
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{subject} is not valid TOML: {error}") from None
    return path, checked(file_schema.SpecEntries, entries, subject)


def _read(path: Path, subject: str) -> str:
    try:
        return path.read_text(encoding="utf-8-sig").rstrip()
    except OSError as error:
        raise ConfigError(f"{subject} cannot be read at {path}: {error.strerror}") from None
    except ValueError:
        raise ConfigError(f"{subject} is not UTF-8 text; save it as UTF-8") from None


def _field(name: str, entries: object, file: str, table: str | None = None) -> Field:
    subject = f'{file}: field "{table}.{name}"' if table else f'{file}: field "{name}"'
    if table:
        checked(file_schema.ColumnEntries, entries, subject)
    given = checked(file_schema.FieldEntries, entries, subject)
    if problem := _fault_of(name, given, column=bool(table)):
        raise ConfigError(f"{subject} {problem}")
    choices = tuple(Choice(choice, tuple(spellings)) for choice, spellings in given.choices)
    words = (word for c in choices for word in {w.casefold() for w in (c.name, *c.spellings)})
    _refuse_repeats(words, subject, "choice or spelling")
    columns = given.columns if isinstance(given.columns, dict) else {}
    _refuse_repeats(columns, subject, "column")
    try:
        unit = check_unit(given.unit) if given.unit else None
    except ValueError:
        advice = "use one such as kg, m or kWh"
        raise ConfigError(f'{subject} has an unknown unit "{given.unit}"; {advice}') from None
    return Field(
        name=name,
        type=str(given.type),
        description=given.description,
        labels=tuple(given.labels),
        rivals=tuple(given.rivals),
        scope=given.scope or "document",
        prefer=given.prefer,
        period=given.period or None,
        unit=unit,
        choices=choices,
        many=given.many and not columns,
        columns=tuple(_field(column, each, file, name) for column, each in columns.items()),
        sum_of=tuple(map(tuple, given.sum_of)),
        range=given.range,
        unasked=not given.ask,
    )


def _fault_of(name: str, given: file_schema.FieldEntries, *, column: bool) -> str | None:
    """What is wrong with a field's name, or with its keys taken together."""
    if not _NAME.fullmatch(name):
        return _BAD_NAME
    if not column and name.lower() in _RESERVED:
        return f'has the name of a column in exports; rename it, say to "{name}_ref"'
    if given.type is None:
        return f"has no type; choose from {', '.join(_TYPES)}, table"
    for key, types in _ONLY_FOR.items():
        if key in given.model_fields_set and given.type not in types:
            return f'has type "{given.type}", but "{key}" is only for {", ".join(types)}'
    if given.type == "choice" and not given.choices:
        return 'has no choices; add some, as in choices = ["active", "closed"]'
    if given.type == "table" and not (given.columns and isinstance(given.columns, dict)):
        return f"has no columns; add one, as in [fields.{name}.columns.amount]"
    both = {label.casefold() for label in given.labels} & {r.casefold() for r in given.rivals}
    return f'has "{min(both)}" in both its labels and its rivals; keep one' if both else None


def _check_references(field: Field, spec: Spec, subject: str) -> None:
    periods = [f.name for f in spec.fields if f is not field and not (f.many or f.columns)]
    if period := field.period:
        what = "not another field with one value"
        _require(period, periods, f'{subject} has period "{period}"', what)
    if field.sum_of and field.many:
        raise ConfigError(f'{subject} has many values, so it cannot have "sum_of"')
    alike = [n for n, leaf in spec.leaves.items() if leaf.type == field.type and n != field.name]
    for term in (term.removeprefix("-") for terms in field.sum_of for term in terms):
        what = f"not another {field.type} field"
        _require(term, alike, f'{subject} has "{term}" in sum_of', what)
        if (term in spec.for_engines.leaves) == field.unasked:
            raise ConfigError(f'{subject} has "{term}" in sum_of, so give both the same "ask"')


def _check(number: int, entries: object, file: str) -> Check:
    name = entries.get("id") if isinstance(entries, dict) else None
    subject = f'{file}: check "{name}"' if name else f"{file}: check {number}"
    given = checked(file_schema.CheckEntries, entries, subject)
    return Check(given.id, given.message, given.expression, given.scope or "document")


def _scoped(check: Check, spec: Spec) -> Check:
    from sourcemark.extract.spec.queries import reads_tables

    return replace(check, scope="case") if reads_tables(check.expression, spec) else check


def _requirement(entries: object, spec: Spec, subject: str) -> Requirement:
    given = checked(file_schema.RequirementEntries, entries, subject)
    kinds = [kind.name for kind in spec.kinds] or [spec.kind]
    named = [("kind", each, kinds) for each in given.kind]
    named += [(key, getattr(given, key), [*spec.leaves]) for key in ("for_each", "match")]
    for key, name, known in named:
        if name and name not in known:
            raise ConfigError(f'{subject} has an unknown {key} "{name}"; {suggest(name, known)}')
    if given.where:
        if _scoped(check := Check("", "", given.where), spec).scope == "case":
            raise ConfigError(f'{subject} has a "where" over tables; name the fields of its kind')
        _check_expression(check, spec, f'{subject}: "where"')
    message = given.message or "A required document is missing"
    own = (tuple(given.kind), given.for_each, given.match, given.where)
    return Requirement(given.id or given.kind[0], message, *own)


def _check_expression(check: Check, spec: Spec, subject: str) -> None:
    # A SQL parser and polars: most specs need neither.
    from sourcemark.extract.spec import expressions, queries, sql_writer

    try:
        if queries.reads_tables(check.expression, spec):
            queries.compile_query(check.expression, spec)
        else:
            expressions.compile_check(check, spec)
    except sql_writer.BadExpression as error:
        raise ConfigError(f"{subject} {error}") from None


def _verdict(entries: object, subject: str) -> Verdict:
    given = checked(file_schema.VerdictEntries, entries, subject)
    if len(given.choices) < 2:
        raise ConfigError(f'{subject} needs at least two choices, as in choices = ["pass", "fail"]')
    _refuse_repeats(given.choices, subject, "choice")
    return Verdict(given.question or Verdict().question, tuple(given.choices))


def _require(name: str, known: list[str], subject: str, what: str) -> None:
    if name not in known:
        advice = suggest(name, known) if known else "add that field"
        raise ConfigError(f"{subject}, which is {what}; {advice}")


def _refuse_repeats(names: Iterable[str], subject: str, what: str) -> None:
    seen = set()
    for name in names:
        if name.casefold() in seen:
            problem = f'has the {what} "{name}" twice, letter case aside; keep one'
            raise ConfigError(f"{subject} {problem}")
        seen.add(name.casefold())


def _merged(owned: Iterable[tuple[str, Field]], file: str) -> tuple[Field, ...]:
    """All kinds' fields. Each is as its first kind has it, with the choices and columns of all."""
    found: dict[str, tuple[str, Field]] = {}
    for kind, field in owned:
        first, known = found.setdefault(field.name, (kind, field))
        if _shape(known) != _shape(field):
            raise ConfigError(
                f'{file}: "{field.name}" is {_shape(known)} in kind "{first}", but {_shape(field)} '
                f'in kind "{kind}"; give both one type, or rename one'
            )
        columns = [*((first, c) for c in known.columns), *((kind, c) for c in field.columns)]
        choices = {choice.name: choice for choice in (*known.choices, *field.choices)}
        whole = replace(known, columns=_merged(columns, file), choices=tuple(choices.values()))
        whole = replace(whole, scope="case") if field.scope == "case" else whole
        whole = replace(whole, negative=False, unasked=known.unasked and field.unasked)
        found[field.name] = first, whole
    return tuple(field for _, field in found.values())


def _shape(field: Field) -> str:
    unit = f" in {field.unit}" if field.unit else ""
    return field.type + unit + " with many values" * field.many
