"""Show a spreadsheet's number as its format code does, in a form that has only one reading.

No digit that the format rounds away is lost.
Dates come out as ISO 8601, since a spreadsheet orders day and month by the machine it is on.
"""

import operator
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from sourcemark.domain.documents import decimal_point

# The codes that a workbook may use by number alone (ECMA-376, part 1, 18.8.30).
BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 17: "mmm-yy"},
    **dict.fromkeys((5, 6, 42), '"$"#,##0;("$"#,##0)'),
    **dict.fromkeys((7, 8, 44), '"$"#,##0.00;("$"#,##0.00)'),
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((14, 15, 16, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((18, 20, 32, 34), "h:mm"),
    **dict.fromkeys((19, 21, 33, 35, 45, 47), "h:mm:ss"),
    **{22: "yyyy-mm-dd h:mm", 46: "[h]:mm:ss"},
}

LAST_COLUMN = 16_384

_TOKEN = re.compile(r'"[^"]*"?|\[[^\]]*\]|[\\_*].|general|e[+-]|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+\.?\d*)\]")
_COMPARE = {
    **{"<": operator.lt, "<=": operator.le, "=": operator.eq},
    **{">": operator.gt, ">=": operator.ge, "<>": operator.ne},
}
_PLACES = ("0", "#", "?")
_ROUNDING = Context(prec=700, rounding=ROUND_HALF_UP)
_LAST_DAY = 2_958_465  # 9999-12-31
_SCALES = {-3: " thousand", -6: " million", -9: " billion"}


@dataclass(frozen=True, slots=True)
class _Section:
    """One of a code's parts between semicolons."""

    condition: tuple[str, float] | None
    calendar: str  # which of y, m, d, h, s and [ (elapsed time) it shows
    before: str
    after: str
    whole: tuple[str, ...]  # the places before the point, and any text among them
    decimals: str
    grouped: bool
    power: int
    general: bool


def shown(value: float, code: str, *, from_1904: bool = False) -> str:
    sections = _sections(code)
    section = sections[0] if len(sections) == 1 else _choose(sections, value)
    if section.calendar:
        if 0 <= value <= _LAST_DAY:
            return _moment(value, section.calendar, from_1904)
        return decimal_point(_general(value))
    if section.general:
        digits = decimal_point(_general(abs(value) * 10.0**section.power))
    elif section.whole or section.decimals:
        digits = _digits(abs(value), section)
    else:
        return (section.before + section.after).strip()
    scale = scale_word(section.power, section.before + section.after)
    text = (section.before + digits + scale + section.after).strip()
    # Colour alone does not survive as text, so a red number gets its sign.
    signed = section is not sections[0] and re.search(r"[-−(]|\b(CR|DR)\b", text, re.IGNORECASE)
    return f"-{text}" if value < 0 and not signed and digits.strip("0.") else text


def scale_word(power: int, beside: str) -> str:
    """The scale that a format divides by, unless a word beside the figure already says it.

    The whole number would be multiplied again by a heading such as "in thousands".
    """
    is_named = re.search(
        r"(?i)(?<![^\W\d])(k|t|m|b|mn|mm|bn|md|mrd|mio|mln|tsd|mil\w*|thou\w*"
        r"|bil\w*)(?-i:[A-Z]{3})?\b",
        beside,
    )
    return "" if is_named else _SCALES.get(power, "")


def stored(value: float) -> Decimal:
    """The number without the error that sums of binary fractions leave in its last digits."""
    exact = Decimal(_general(value))
    near = _ROUNDING.quantize(exact, Decimal("1e-4"))
    return near if near and abs(exact - near) < max(1e-9, abs(value) * 1e-14) else exact


def _choose(sections: tuple[_Section, ...], value: float) -> _Section:
    if sections[0].condition:
        for section in sections:
            if not section.condition or _COMPARE[section.condition[0]](value, section.condition[1]):
                return section
    elif value < 0:
        return sections[1]
    elif value == 0 and len(sections) > 2:
        # An accountant's dash is a zero, and is written as one.
        return sections[0] if re.search("[-–—]", sections[2].before) else sections[2]
    return sections[0]


def _general(value: float) -> str:
    """The fifteen digits that a spreadsheet keeps, and every digit of a whole number."""
    if value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if "e" in text else text


def _digits(value: float, section: _Section) -> str:
    exact = stored(value if value > 1e-9 else 0.0).scaleb(section.power, _ROUNDING)
    whole, _, decimals = f"{exact:f}".partition(".")
    decimals = decimals.rstrip("0").ljust(section.decimals.rfind("0") + 1, "0")
    if any(token not in _PLACES for token in section.whole):
        whole = _masked(whole, section.whole)
    elif section.grouped and (decimals or len(whole) > 6):  # "1,234" alone has two readings
        whole = f"{int(whole):,}"
    else:
        whole = whole.zfill(section.whole.count("0"))
    return decimal_point(f"{whole}.{decimals}") if decimals else whole


def _masked(digits: str, mask: tuple[str, ...]) -> str:
    """Fill a pattern such as 000-00-0000 from the right."""
    left, filled = list(digits), []
    for token in reversed(mask):
        if token not in _PLACES:
            filled.append(token.removeprefix('"'))
        elif left or token == "0":
            filled.append(left.pop() if left else "0")
    return ("".join(left) + "".join(reversed(filled))).lstrip(" .,")


def _moment(serial: float, calendar: str, from_1904: bool) -> str:
    seconds = round(serial * 86_400)
    if "[" in calendar:
        minutes = f"{seconds // 3600}:{seconds // 60 % 60:02}"
        return f"{minutes}:{seconds % 60:02}" if "s" in calendar else minutes
    # Excel counts a 29 February 1900 that never was.
    start = 1462 if from_1904 else int(serial < 60)
    moment = datetime.fromisoformat("1899-12-30") + timedelta(start, seconds)
    time = moment.time().isoformat("seconds" if "s" in calendar else "minutes")
    timed = "h" in calendar or "s" in calendar
    if timed and "d" not in calendar and "y" not in calendar:
        return time
    if serial < 1 and not from_1904:  # an empty formula under a date format is no date
        return time if serial else "0"
    date = moment.date().isoformat()
    if "y" in calendar and "d" not in calendar:
        return date[:7] if "m" in calendar else date[:4]
    return f"{date} {time}" if timed and seconds % 86_400 else date


@lru_cache(maxsize=1024)
def _sections(code: str) -> tuple[_Section, ...]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:255] or "General"):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    numeric = [part for part in parts[:3] if "@" not in part] or [["General"]]
    return tuple(map(_section, numeric))


def _section(tokens: list[str]) -> _Section:
    bare = [token.lower() for token in tokens]
    conditions = [(m[1], float(m[2])) for token in tokens if (m := _CONDITION.fullmatch(token))]
    places = [i for i, token in enumerate(bare) if token in (*_PLACES, "general")]
    calendar = "".join(token for token in bare if token in ("y", "m", "d", "h", "s"))
    if any(re.fullmatch(r"\[(h+|m+|s+)\]", token) for token in bare):
        calendar += "["
    if places and not re.search("s.*s|h|[dy].*[dy]", calendar):  # 0.0m is millions
        calendar = ""
    if places and "/" in bare:  # a fraction's fixed denominator
        places += [i for i, token in enumerate(bare) if token.isdigit() and i > places[-1]]
    first, last = (places[0], places[-1] + 1) if places else (len(tokens), len(tokens))
    if places and first and tokens[first - 1] == ".":
        first -= 1
    number, rest = tokens[first:last], tokens[last:]
    point = number.index(".") if "." in number else len(number)
    power = 2 * tokens.count("%")
    while rest and rest[0] in (",", "."):  # each comma after the digits divides by a thousand
        power -= 3 * (rest.pop(0) == ",")
    if point < len(number) and point and number[point - 1] == ",":
        power -= 3
    whole = [t if t in _PLACES else '"' + _literal(t) for t in number[:point] if t != ","]
    return _Section(
        condition=conditions[0] if conditions else None,
        calendar=calendar,
        before="".join(map(_literal, tokens[:first])).lstrip(),
        after="".join(map(_literal, rest)),
        whole=tuple(whole),
        decimals="".join(token for token in number[point:] if token in _PLACES),
        grouped="," in number[:point],
        power=power,
        general=any(token in ("general", "e+", "e-", "/") for token in bare[first:last]),
    )


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency, with the locale that it comes from
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":  # a colour, a condition or padding
        return ""
    return token.strip('"') if token[0] == '"' else token[-1]
