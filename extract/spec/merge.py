"""The fields of all a spec's kinds as one list, in which a name has one type."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.spec import DocumentKind, Field


def merged(kinds: Sequence[DocumentKind], file: str) -> tuple[Field, ...]:
    """A field is as its first kind has it, with the choices and the columns of them all."""
    return _merged(((kind.name, field) for kind in kinds for field in kind.fields), file)


def _merged(owned: Iterable[tuple[str, Field]], file: str) -> tuple[Field, ...]:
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
        found[field.name] = (
            first,
            replace(whole, negative=False, unasked=known.unasked and field.unasked),
        )
    return tuple(field for _, field in found.values())


def _shape(field: Field) -> str:
    return (
        field.type + (f" in {field.unit}" if field.unit else "") + " with many values" * field.many
    )
