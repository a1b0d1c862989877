"""Times of day after a date, and dates that computers write as one number."""

import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from sourcemark.normalize.passage import Passage

_GAP = re.compile(r"t(?=\d)|(?: {1,3}\([a-z]{3}\))?(?:,? {1,4}(?:- )?|[,_])")
_CLOCK = re.compile(
    r" ?(?P<hour>\d\d?)(?:(?P<mark>[:.]| ?h ?)(?P<minute>[0-5]\d)"
    r"(?:(?P=mark)(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d{1,9}))?)?)?(?!\d)"
    r"(?: ?(?P<half>[ap])(?:m|\. ?m\.?)(?![a-z])|(?P<word> ?(?:uhr|uur)\b))?"
)
_COMPACT_CLOCK = re.compile(r"t([01]\d|2[0-3])([0-5]\d)([0-5]\d)(?!\d)")
_OFFSET = re.compile(
    r"( ?(?:utc|gmt) ?| ?)([-+])(0\d|1[0-4]|\d(?!\d))(?::?([0-5]\d))?(?![\d:]|[.,]\d)"
)
_ZONE = re.compile(r" ?\(?([a-z]{1,4})\b\)?")
# Minutes east of Greenwich. CST, IST and BST each name several zones, so they are left out.
_ZONES = {
    **dict.fromkeys(["z", "ut", "utc", "gmt", "wet"], 0),
    **dict.fromkeys(["cet", "mez", "west"], 60),
    **dict.fromkeys(["cest", "mesz", "eet"], 120),
    **{"eest": 180, "sgt": 480, "hkt": 480, "myt": 480, "jst": 540, "aest": 600, "aedt": 660},
    **{"edt": -240, "est": -300, "cdt": -300, "mdt": -360, "mst": -420, "pdt": -420, "pst": -480},
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SERIAL_EPOCH = date(1899, 12, 30)
_SERIALS = range(10_000, 73_051)  # 1927 to 2099
_SECONDS = range(10**8, 4_102_444_800)  # 1973 to 2099


def read_time(passage: Passage, position: int) -> tuple[str, int] | None:
    """The time that follows a date, as ISO 8601 from its "T", with its end."""
    folded = passage.folded
    if compact := _COMPACT_CLOCK.match(folded, position):
        zone, end = _zone(passage, compact.end(), sure=True)
        return f"T{':'.join(compact.groups())}{zone}", end
    if not (gap := _GAP.match(folded, position)):
        return None
    start = gap.end()
    if not passage.at(start).isdigit():
        start = passage.lexicon.at.skip(folded, start)
    clock = _CLOCK.match(folded, start)
    if not clock or not (clock["half"] or clock["word"] or clock["mark"] not in (None, ".")):
        return None  # "12.50" after a date is an amount
    hour = int(clock["hour"])
    if clock["half"] and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    if hour > 23:
        return None
    iso = f"T{hour:02}:{clock['minute'] or '00'}"
    iso += f":{clock['second']}" if clock["second"] else ""
    iso += f".{clock['fraction']}" if clock["fraction"] else ""
    zone, end = _zone(passage, clock.end(), sure=gap[0] == "t" or bool(clock["second"]))
    return iso + zone, end


def _zone(passage: Passage, position: int, *, sure: bool) -> tuple[str, int]:
    """The zone after a time. Unless `sure`, "-12:00" is taken for the end of a range."""
    offset = _OFFSET.match(passage.folded, position)
    if offset and (offset[1].strip() or (len(offset[3]) == 2 and _is_offset(offset, sure=sure))):
        end = offset.end()
        if (name := _ZONE.match(passage.folded, end)) and "(" in name[0] and ")" in name[0]:
            end = name.end()  # a mail's "+0100 (CET)"
        return f"{offset[2]}{int(offset[3]):02}:{offset[4] or '00'}", end
    name = _ZONE.match(passage.folded, position)
    if name and name[1] in _ZONES and passage.text[name.start(1)].isupper():
        minutes = _ZONES[name[1]]
        end = name.end() if "(" in name[0] else name.end(1)
        return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}", end
    return "", position


def _is_offset(offset: re.Match[str], *, sure: bool) -> bool:
    if offset[4] is None:
        return sure and not offset[1]
    return sure or offset[2] == "+" or (bool(offset[1]) and ":" not in offset[0])


def from_unix(written: str) -> str | None:
    """The moment that Unix seconds or milliseconds name."""
    if not re.fullmatch(r"[1-9]\d{8,12}(?:\.\d{1,6})?", written):
        return None
    for per_second in (1, 1000):
        if int(Decimal(written)) // per_second in _SECONDS:
            moment = _EPOCH + timedelta(microseconds=int(Decimal(written) * 10**6 / per_second))
            whole_milliseconds = moment.microsecond and not moment.microsecond % 1000
            return moment.isoformat(timespec="milliseconds" if whole_milliseconds else "auto")
    return None


def from_serial(written: str) -> str | None:
    """The day, or moment, that a spreadsheet's serial number names in the 1900 system."""
    serial = re.fullmatch(r"(\d{5})(?:[.,](\d{1,15}))?", written)
    if not serial or int(serial[1]) not in _SERIALS:
        return None
    day = (_SERIAL_EPOCH + timedelta(days=int(serial[1]))).isoformat()
    seconds = min(round(Decimal(f"0.{serial[2] or 0}") * 86_400), 86_399)
    return (
        f"{day}T{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}" if seconds else day
    )
