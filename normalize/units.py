"""Check and convert units with pint, which is loaded on first use."""

import re
from decimal import Context, Decimal, localcontext
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from sourcemark.domain.values import Quantity
from sourcemark.normalize.amounts.unit_expressions import read_unit, sizes_of
from sourcemark.normalize.candidates import times_ten_to
from sourcemark.normalize.context.conventions import survey
from sourcemark.normalize.lexicon.folds import Index
from sourcemark.normalize.passage import ARITHMETIC, Passage

if TYPE_CHECKING:
    from pint import UnitRegistry

# Factors such as 5/9 and 1/12 leave noise in the last digits, which this rounds away.
_RESULT = Context(prec=24)
_SMALLEST = Decimal("1e-24")
_LONGEST_NAME = 100
_TERM = r"[^\W\d]+(?: ?(?:\*\*|\^) ?-?\d)?"
_EXPRESSION = re.compile(rf"{_TERM}(?: ?[*/] ?{_TERM}){{0,5}}")


@cache
def _registry() -> "UnitRegistry[Any]":
    from pint import UnitRegistry

    with localcontext(ARITHMETIC):
        return UnitRegistry(non_int_type=Decimal)


@lru_cache(maxsize=1024)
def check_unit(name: str) -> str:
    """Pint's canonical name for a unit, such as "kilogram" for "kg". Raises ValueError."""
    if canonical := _canonical(name) or _canonical(_as_in_documents(name)):
        return canonical
    raise ValueError(f"unknown unit {name!r}; use a name that pint reads, such as kg, m**2 or kWh")


def _canonical(name: str) -> str | None:
    if not name.strip() or len(name) > _LONGEST_NAME:
        return None
    try:
        with localcontext(ARITHMETIC):
            return str(_registry().parse_units(name))
    except Exception:  # pint's parser lets many kinds of error through
        return None


def _as_in_documents(name: str) -> str:
    """Pint's name for a spelling that it lacks, such as "m2" or "tonnes métriques"."""
    passage = Passage(Index(name), survey([], None), "quantity", alone=True)
    unit = read_unit(passage, 0)
    sizes = sizes_of(passage, unit) if unit and unit.end == len(name) else []
    return sizes[0][1] if len(sizes) == 1 and sizes[0][0] == 1 else ""


def unit_in_full(written: str) -> str | None:
    """Pint's name for a unit, unless pint is only guessing, as with parsecs for "pcs"."""
    if not _EXPRESSION.fullmatch(written) or not (canonical := _canonical(written)):
        return None
    registry = _registry()
    for word in re.findall(r"[^\W\d]+", written):
        name = registry.get_name(word)
        spelled_out = word.replace("tre", "ter") in (name, f"{name}s")
        symbol = word in ("degC", "degF") or (len(word) > 2 and word == registry.get_symbol(name))
        if not (spelled_out or symbol):
            return None
    return canonical


def convert(quantity: Quantity, unit: str) -> Quantity:
    """The quantity in another unit. Raises ValueError if the two measure different things."""
    from pint import PintError

    source, target = check_unit(quantity.unit), check_unit(unit)
    if source == target:
        return Quantity(quantity.magnitude, target)
    registry = _registry()
    with localcontext(ARITHMETIC):
        try:
            if _dimension(source) != _dimension(target):
                raise PintError
            converted = Decimal(registry.Quantity(quantity.magnitude, source).to(target).magnitude)
        except PintError:
            ours, theirs = _dimension(source), _dimension(target)
            raise ValueError(f"{source} measures {ours}, but {target} measures {theirs}") from None
        rounded = _RESULT.plus(converted) if abs(converted) > _SMALLEST else Decimal(0)
        return Quantity(times_ten_to(rounded, 0), target)


@lru_cache(maxsize=1024)
def _dimension(unit: str) -> str:
    registry = _registry()
    if dimensions := registry.get_dimensionality(unit):
        return " * ".join(
            name.strip("[]") + (f" ** {power}" if power != 1 else "")
            for name, power in sorted(dimensions.items())
        )
    # To pint, bytes, angles and percentages are all pure numbers, and convert into each other.
    root = str(registry.get_root_units(unit)[1])
    return {"bit": "information", "radian": "angle"}.get(root, "a ratio")
