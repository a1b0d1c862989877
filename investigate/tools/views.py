"""What the model sees of a raw result: values normalised, fields chosen, size capped. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sourcemark.cases.claims import figures
from sourcemark.cases.claims.figures import WrittenFigure
from sourcemark.domain.keys import Json
from sourcemark.domain.values import canonical
from sourcemark.investigate.markup import clipped, data, head, size, tag

# How many fields a record shows when its tool does not say which matter.
DEFAULT_FIELDS = 8
# Room for the tags, and for the words on what was cut.
_FRAME = 420


@dataclass(frozen=True, slots=True)
class ResultView:
    call_id: str
    text: str
    records: list[Json]  # those that it shows, whole or in part


def view(raw: Json, most: int, *, call_id: str, tool: str) -> ResultView:
    """At most `most` bytes, given that this is more than the frame takes."""
    room = most - _FRAME
    said = "\n".join([*_error(raw["error"]), *raw["notes"]])
    lines = [clipped(said, room // 2 if raw["records"] else room)]
    room -= size(lines[0])
    part = raw["part"] or {"call_id": call_id, "skip": 0, "total": len(raw["records"])}
    again = f'recall(call_id="{part["call_id"]}"'
    shown: list[Json] = []
    left_out: set[str] = set()
    cuts = []
    for record in raw["records"]:
        body, omitted = _body(record, raw, whole="start" in part)
        body = body[(start := part.get("start", 0)) :]
        labels = {"id": record["id"], **{key: record.get(key) for key in ("document", "page")}}
        labels |= record.get("about", {})
        spare = room - size(tag("record", **labels)) - 2
        piece = head(body, spare)
        if spare < 0 or (len(piece) < len(body) and (shown or not piece)):
            break
        lines.append(tag("record", data(piece), **labels))
        room -= size(lines[-1]) + 1
        shown.append(record)
        left_out.update(omitted)
        if len(piece) < len(body):
            rest = f'record_id="{data(record["id"])}", start={start + len(piece)})'
            cuts.append(f"That record goes on: {again}, {rest}.")
            break
    if (done := part["skip"] + len(shown)) < part["total"]:
        left = part["total"] - done
        cuts.append(f"Records left out: {left}. See them with {again}, skip={done}).")
    if left_out:
        cuts.append(f"Fields left out: {len(left_out)}. See all with {again}, record_id=…).")
    if cuts:
        lines.append(tag("cut", *cuts))
    return ResultView(call_id, tag("result", *lines, call_id=call_id, tool=tool), shown)


def _error(error: Json | None) -> list[str]:
    if error is None:
        return []
    tries = f", after {error['attempts']} attempts" if error["attempts"] > 1 else ""
    return [
        f"Error ({error['category']}{tries}): {error['message']}",
        *(f"Alternative: {each}" for each in error["alternatives"]),
    ]


def _body(record: Json, raw: Json, *, whole: bool) -> tuple[str, list[str]]:
    """A record's fields as lines, and the names of those left out."""
    leaves = list(figures.leaves(record["fields"]))
    names = list(dict.fromkeys(name for name, _ in leaves))
    kept = set(names if whole else _chosen(names, [*raw["keep"], *record.get("keep", ())], raw))
    by_writing: dict[str, list[WrittenFigure]] = {}
    for figure in figures.of_record(record, raw["locale"]):
        by_writing.setdefault(figure["written"], []).append(figure)
    lines, prose = [], []
    for name, value in leaves:
        if name not in kept:
            continue
        text = canonical(value)
        if meaning := _meaning(text, name, raw["codes"]):
            text = f"{meaning} (code {text})"
        elif text in by_writing:
            text = _reading(by_writing[text])
        else:
            prose.append(text)
        lines.append(f"{name}: {text}")
    within = "\n".join(prose)
    readings = [
        f"{written} = {reading}"
        for written, each in by_writing.items()
        if written in within and set((reading := _reading(each)).split()) != set(written.split())
    ]
    if readings:
        lines.append(f"values: {'; '.join(readings)}")
    return "\n".join(lines), [name for name in names if name not in kept]


def _chosen(names: list[str], keep: Sequence[str], raw: Json) -> list[str]:
    wanted = {each.casefold() for each in [*keep, *(() if raw["keep"] else raw["codes"])]}
    asked = [n for n in names if wanted & {n.casefold(), n.casefold().partition(".")[0]}]
    if raw["keep"] and asked:
        return asked
    return list(dict.fromkeys([*asked, *names]))[: max(DEFAULT_FIELDS, len(asked))]


def _meaning(code: str, name: str, codes: Mapping[str, Mapping[str, str]]) -> str | None:
    for field, meanings in codes.items():
        if field.casefold() == name.casefold():
            return {key.casefold(): each for key, each in meanings.items()}.get(code.casefold())
    return None


def _reading(alike: list[WrittenFigure]) -> str:
    """The canonical form of one way of writing a value."""
    written = alike[0]["written"]
    values = list(dict.fromkeys(value for figure in alike for value in figure["values"]))
    if len(values) != 1:
        return f"ambiguous: {' or '.join(values) or written}"
    # Digits alone may be a number in a register, whose leading zeros and spaces belong to it.
    return written if written.replace(" ", "").lstrip("0") == values[0] else values[0]
