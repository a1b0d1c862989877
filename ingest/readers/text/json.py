"""JSON and JSON Lines, one `path.to.key: value` a line."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal

from sourcemark.domain.documents import Page, decimal_point
from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.encoding import decode
from sourcemark.ingest.readers.lines import joined_lines, one_line

_GAP = re.compile(r"[\s\x1e]*")
_LONGEST_EXPONENT = 40


def read(data: bytes) -> ReaderOutput:
    records, warnings = _records(decode(data))
    text = joined_lines(_lines(records[0] if len(records) == 1 else records, ""))
    return ReaderOutput([Page(1, text)], warnings=dict.fromkeys(warnings), partial=bool(warnings))


def is_json(data: bytes) -> bool:
    try:
        return not _records(decode(data))[1]
    except Unreadable:
        return False


def _number(written: str) -> str:
    """A number's own digits: a float would round them."""
    exponent = written.lower().partition("e")[2]
    if exponent and len(exponent) < 5 and abs(int(exponent)) <= _LONGEST_EXPONENT:
        written = f"{Decimal(written):f}"
    return decimal_point(written)


# An object becomes a tuple of pairs, which keeps both values of a repeated key.
_DECODER = json.JSONDecoder(
    parse_float=_number, parse_int=str, parse_constant=str, object_pairs_hook=tuple, strict=False
)


def _records(text: str) -> tuple[list[object], tuple[str, ...]]:
    try:
        return list(_values(text)), ()
    except json.JSONDecodeError as error:
        fault = f"{error.msg.removesuffix(' at').lower()} at line {error.lineno}"
    # In JSON Lines a bad line costs only itself. Records there start in the first column.
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    records, bad = [], []
    for number, line in lines:
        try:
            records.append(_DECODER.decode(line if line.startswith(("{", "[")) else ""))
        except json.JSONDecodeError:
            bad.append(number)
    if len(records) < len(bad):
        raise Unreadable(f"it is not valid JSON: {fault}")
    more = f" and {len(bad) - 1:,} more" if len(bad) > 1 else ""
    return records, (f"line {bad[0]}{more} could not be read as JSON",)


def _values(text: str) -> Iterator[object]:
    position = 0
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        value, position = _DECODER.raw_decode(text, gap.end())
        yield value


def _lines(value: object, path: str) -> Iterator[str]:
    if path and value in ((), []):  # an empty list of sanctions is an answer
        yield f"{path}: {'{}' if value == () else '[]'}"
    elif isinstance(value, tuple):
        for key, member in value:
            yield from _lines(member, f"{path}.{one_line(key)}" if path else one_line(key))
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _lines(member, f"{path}[{index}]")
    else:
        written = one_line(value) if isinstance(value, str) else json.dumps(value)
        yield f"{path}: {written}".rstrip() if path else written
