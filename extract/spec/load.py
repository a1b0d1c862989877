"""Loading a spec from TOML, and checking it before any work."""

import os
import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from sourcemark.domain.errors import ConfigError, suggest
from sourcemark.domain.spec import Check, Choice, Field, Spec, Verdict
from sourcemark.extract.proof.fieldtypes import FIELD_TYPES
from sourcemark.extract.spec.section import Section
from sourcemark.normalize.units import check_unit

TYPES = (*FIELD_TYPES, "table")
SCOPES = ("document", "case")
PREFERENCES = ("latest", "earliest")
RANGE_ENDS = ("start", "end")

# The wide export has a column for each of these, beside one for each field.
_RESERVED = ("document", "case", "source_id")
# No dot, which parts a table from its column, and no leading "-", which subtracts in a sum.
_NAME = re.compile(r"\w(?:[\w -]{0,62}\w)?")
_COLUMN_KEYS = ("type", "description", "labels", "rivals", "unit", "choices", "range")
_FIELD_KEYS = (*_COLUMN_KEYS, "many", "scope", "prefer", "period", "sum_of", "columns", "fields")
_TOP_KEYS = ("name", "kind", "policy", "fields", "checks", "verdict")
_CHECK_KEYS = ("id", "message", "expression", "sql", "expr", "scope")


def built_in_specs() -> dict[str, Path]:
    folder = Path(str(files("sourcemark.data"))) / "specs"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def load_spec(name_or_path: str | os.PathLike[str]) -> Spec:
    """Load a built-in spec by name, or any other by path. A fault raises ConfigError."""
    given = os.fspath(name_or_path)
    path, top = _open(given)
    entries = top.entries
    tables = entries.get("fields")
    if not isinstance(tables, dict) or not tables:
        raise top.error('has no fields; add one, as in [fields.total] with type = "money"')
    _refuse_repeats(tables, top, "field")
    policy = top.text("policy")
    spec = Spec(
        name=top.text("name") or path.stem,
        fields=tuple(_field(name, table, given) for name, table in tables.items()),
        policy=_read(path.parent / policy, f'{given}: the policy "{policy}"') if policy else "",
        checks=_checks(top, given),
        verdict=_verdict(entries["verdict"], given) if "verdict" in entries else None,
        kind=top.text("kind") or "",
    )
    for field in spec.fields:
        _check_references(field, spec, f'{given}: field "{field.name}"')
    for check in spec.checks:
        _check_expression(check, spec, f'{given}: check "{check.id}"')
    return spec


def files_of(name_or_path: str | os.PathLike[str]) -> list[Path]:
    """The spec's file and its policy's, which are no documents even if they lie among them."""
    path, top = _open(os.fspath(name_or_path))
    policy = top.text("policy")
    return [path, path.parent / policy] if policy else [path]


def _open(given: str) -> tuple[Path, Section]:
    built_in = built_in_specs()
    path = built_in.get(given.lower(), Path(given))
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
    return path, Section(entries, subject, _TOP_KEYS)


def _read(path: Path, subject: str) -> str:
    try:
        return path.read_text(encoding="utf-8-sig").rstrip()
    except OSError as error:
        raise ConfigError(f"{subject} cannot be read at {path}: {error.strerror}") from None
    except ValueError:
        raise ConfigError(f"{subject} is not UTF-8 text; save it as UTF-8") from None


def _field(name: str, entries: object, file: str, table: str | None = None) -> Field:
    subject = f'{file}: field "{table}.{name}"' if table else f'{file}: field "{name}"'
    section = Section(entries, subject, _COLUMN_KEYS if table else _FIELD_KEYS)
    if not _NAME.fullmatch(name):
        raise section.error('needs another name: up to 64 letters, digits, "_", "-" or spaces')
    if not table and name.lower() in _RESERVED:
        raise section.error(f'has the name of a column in exports; rename it, say to "{name}_ref"')
    kind = section.one_of("type", FIELD_TYPES if table else TYPES)
    if kind is None:
        raise section.error(f"has no type; choose from {', '.join(TYPES)}")

    columns_key = section.spelling("columns", "fields")
    for key, kinds in (
        ("unit", ["quantity"]),
        ("choices", ["choice"]),
        ("range", ["date"]),
        (columns_key, ["table"]),
        ("sum_of", [name for name, known in FIELD_TYPES.items() if known.summable]),
        ("prefer", FIELD_TYPES),
        ("period", FIELD_TYPES),
    ):
        if key in section.entries and kind not in kinds:
            raise section.error(f'has type "{kind}", but "{key}" is only for {", ".join(kinds)}')

    field = Field(
        name=name,
        type=kind,
        description=section.text("description") or "",
        labels=section.words("labels"),
        rivals=section.words("rivals"),
        scope=section.one_of("scope", SCOPES) or "document",
        prefer=section.one_of("prefer", PREFERENCES),
        period=section.text("period"),
        unit=_unit(section),
        choices=_choices(section) if kind == "choice" else (),
        many=section.flag("many") and kind != "table",
        columns=_columns(section, columns_key, file, name) if kind == "table" else (),
        sum_of=_sums(section),
        range=section.one_of("range", RANGE_ENDS),
    )
    both = {label.casefold() for label in field.labels} & {r.casefold() for r in field.rivals}
    if both:
        raise section.error(f'has "{min(both)}" in both its labels and its rivals; keep one')
    return field


def _unit(section: Section) -> str | None:
    unit = section.text("unit")
    if unit is None:
        return None
    try:
        return check_unit(unit)
    except ValueError:
        raise section.error(f'has an unknown unit "{unit}"; use one such as kg, m or kWh') from None


def _choices(section: Section) -> tuple[Choice, ...]:
    given = section.entries.get("choices")
    if not given:
        raise section.error('has no choices; add some, as in choices = ["active", "closed"]')
    if isinstance(given, dict):
        names = section.as_words(list(given), "choices")
        spellings = [section.as_words(words, f"choices.{name}") for name, words in given.items()]
        choices = tuple(map(Choice, names, spellings))
    else:
        choices = tuple(map(Choice, section.words("choices")))
    words = (word for c in choices for word in {w.casefold() for w in (c.name, *c.spellings)})
    _refuse_repeats(words, section, "choice or spelling")
    return choices


def _columns(section: Section, key: str, file: str, table: str) -> tuple[Field, ...]:
    given = section.entries.get(key)
    if not isinstance(given, dict) or not given:
        raise section.error(f"has no columns; add one, as in [fields.{table}.columns.amount]")
    _refuse_repeats(given, section, "column")
    return tuple(_field(name, entries, file, table) for name, entries in given.items())


def _sums(section: Section) -> tuple[tuple[str, ...], ...]:
    given = section.entries.get("sum_of", [])
    if given == []:
        return ()
    several = isinstance(given, list) and all(isinstance(item, list) and item for item in given)
    return tuple(section.as_words(terms, "sum_of") for terms in (given if several else [given]))


def _check_references(field: Field, spec: Spec, subject: str) -> None:
    periods = [f.name for f in spec.fields if f is not field and not (f.many or f.columns)]
    if field.period and field.period not in periods:
        advice = suggest(field.period, periods) if periods else "add that field"
        raise ConfigError(
            f'{subject} has period "{field.period}", which is not another field with one value; '
            + advice
        )
    if field.sum_of and field.many:
        raise ConfigError(f'{subject} has many values, so it cannot have "sum_of"')
    alike = [n for n, leaf in spec.leaves.items() if leaf.type == field.type and n != field.name]
    for term in (term.removeprefix("-") for terms in field.sum_of for term in terms):
        if term not in alike:
            advice = suggest(term, alike) if alike else "add that field"
            raise ConfigError(
                f'{subject} has "{term}" in sum_of, which is not another {field.type} field; '
                + advice
            )


def _checks(top: Section, file: str) -> tuple[Check, ...]:
    given = top.entries.get("checks", [])
    if not isinstance(given, list):
        raise top.error("needs double brackets around each check's heading: [[checks]]")
    checks = []
    for number, entries in enumerate(given, 1):
        name = entries.get("id") if isinstance(entries, dict) else None
        subject = f'{file}: check "{name}"' if name else f"{file}: check {number}"
        section = Section(entries, subject, _CHECK_KEYS)
        checks.append(
            Check(
                id=section.required("id"),
                message=section.required("message"),
                expression=section.required(section.spelling("expression", "sql", "expr")),
                scope=section.one_of("scope", SCOPES) or "document",
            )
        )
    _refuse_repeats((check.id for check in checks), top, "check")
    return tuple(checks)


def _check_expression(check: Check, spec: Spec, subject: str) -> None:
    from sourcemark.extract.spec import (
        expressions,
    )  # a SQL parser and polars: most specs need neither

    try:
        expressions.compile_check(check, spec)
    except expressions.BadExpression as error:
        raise ConfigError(f"{subject} {error}") from None


def _verdict(entries: object, file: str) -> Verdict:
    section = Section(entries, f"{file}: the verdict", ("question", "choices"))
    usual = Verdict()
    choices = section.words("choices") if "choices" in section.entries else usual.choices
    if len(choices) < 2:
        raise section.error('needs at least two choices, as in choices = ["pass", "fail"]')
    _refuse_repeats(choices, section, "choice")
    return Verdict(section.text("question") or usual.question, choices)


def _refuse_repeats(names: Iterable[str], section: Section, what: str) -> None:
    seen = set()
    for name in names:
        if name.casefold() in seen:
            raise section.error(f'has the {what} "{name}" twice, letter case aside; keep one')
        seen.add(name.casefold())
