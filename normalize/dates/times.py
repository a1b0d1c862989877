"""The time of day that goes with a date, and its zone."""

import re
from datetime import datetime

from sourcemark.normalize.lexicon.languages import table
from sourcemark.normalize.passage import Passage

_GAP = re.compile(r"[t:](?=\d)|(?: {1,3}\([a-z]{3}\))?(?:,? {1,4}+(?:- )?|[,_])")
_CLOCK = re.compile(
    r"""[ ]?(?P<hour>\d\d?)
        (?:(?P<mark>[:.]|[ ]?h[ ]?|[ ]heures?[ ]|[ ]uhr[ ])(?P<minute>[0-5]\d)
           (?:(?P=mark)(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d{1,9}))?)?)?(?!\d)
        (?:[ ]?(?P<half>[ap])(?:m|\.[ ]?m\.?)(?![a-z])
          |(?P<sure>[ ]?(?:uhr|uur|o'clock)\b)
          |(?P<hours>[ ]?(?:h|hs|hrs|heures?|horas?)\b))?""",
    re.VERBOSE,
)
_COMPACT_CLOCK = re.compile(r"t([01]\d|2[0-3])([0-5]\d)([0-5]\d)?(?!\d)")
_OFFSET = re.compile(
    r"( ?(?:utc|gmt) ?| ?)([-+])(0\d|1[0-4]|\d(?!\d))(?::?([0-5]\d))?(?![\d:]|[.,]\d)"
)
_ZONE = re.compile(r" ?(?:\(([a-z]{1,4})\)|([a-z]{1,4})\b)")
_REGION = re.compile(
    r" ?\[?((?:Africa|America|Asia|Atlantic|Australia|Europe|Pacific)(?:/[A-Za-z_]{2,30}){1,2})\]?"
)
_COMMENT = re.compile(r" ?\([a-z ]{1,40}\)")  # a mail's "+0100 (CET)"


def read_time(passage: Passage, position: int) -> tuple[str, int] | None:
    """The time that follows a date, as ISO 8601 from its "T", with its end."""
    folded = passage.folded
    if not (gap := _GAP.match(folded, position)):
        return None
    if compact := _COMPACT_CLOCK.match(folded, position):
        zone, end = _zone(passage, compact.end(), sure=True)
        return f"T{':'.join(filter(None, compact.groups()))}{zone}", end
    start = gap.end()
    if not passage.at(start).isdigit():
        start = passage.lexicon.at.skip(folded, start)
    return read_clock(passage, start, announced=start > gap.end() or gap[0] == "t")


def read_clock(passage: Passage, position: int, *, announced: bool) -> tuple[str, int] | None:
    """The time here. Unless a word such as "at" announced it, "8 h" is a duration."""
    clock = _CLOCK.match(passage.folded, position)
    if not clock:
        return None
    marked = clock["half"] or clock["sure"] or (announced and clock["hours"])
    if not marked and clock["mark"] in (None, "."):
        return None  # "12.50" after a date is an amount
    hour = int(clock["hour"])
    if clock["half"] and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    if hour > 23:
        return None
    iso = f"T{hour:02}:{clock['minute'] or '00'}"
    iso += f":{clock['second']}" if clock["second"] else ""
    iso += f".{clock['fraction']}" if clock["fraction"] else ""
    sure = passage.at(position - 1) == "t" and passage.at(position - 2).isdigit()
    zone, end = _zone(passage, clock.end(), sure=sure or bool(clock["second"]))
    return iso + zone, end


def _zone(passage: Passage, position: int, *, sure: bool) -> tuple[str, int]:
    """The zone after a time. Unless `sure`, "-12:00" is taken for the end of a range."""
    offset = _OFFSET.match(passage.folded, position)
    if offset and _is_offset(offset, sure=sure):
        comment = _COMMENT.match(passage.folded, offset.end())
        return f"{offset[2]}{int(offset[3]):02}:{offset[4] or '00'}", (comment or offset).end()
    name = _ZONE.match(passage.folded, position)
    if not name or not passage.text[position : name.end()].isupper():
        return "", position
    customs, letters = passage.conventions.customs, name[1] or name[2]
    zones = table("time_zones")
    minutes = zones.get(f"{letters}_{customs and customs.territory}", zones.get(letters))
    if minutes is None:
        return "", position
    hours, rest = divmod(abs(minutes), 60)
    return f"{'-' if minutes < 0 else '+'}{hours:02}:{rest:02}", name.end()


def in_region(passage: Passage, moment: str, position: int) -> tuple[str, int]:
    """A local time with the offset that a zone such as "Europe/Paris" had then, and its end."""
    if not (region := _REGION.match(passage.text, position)):
        return moment, position
    from dateutil import tz

    stated, zone = datetime.fromisoformat(moment), tz.gettz(region[1])
    if zone is None or stated.tzinfo:
        return moment, region.end() if zone else position
    local = stated.replace(tzinfo=zone)
    if tz.datetime_ambiguous(local) or not tz.datetime_exists(local):
        return moment, position  # the clocks changed in that hour
    return moment + local.isoformat(timespec="seconds")[len("2026-03-12T10:00:00") :], region.end()


def _is_offset(offset: re.Match[str], *, sure: bool) -> bool:
    if offset[1].strip():
        return True
    if len(offset[3]) == 1:
        return False
    if offset[4] is None:
        return sure and not offset[1]
    return sure or offset[2] == "+" or (bool(offset[1]) and ":" not in offset[0])
