"""The list members and table rows that people added, set among a document's stored findings."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import orjson

from sourcemark.domain.decisions import PERSON, Decision, applies, field_named
from sourcemark.domain.findings import Finding
from sourcemark.domain.keys import digest
from sourcemark.domain.spec import Spec
from sourcemark.domain.values import from_json
from sourcemark.ledger.records import StoredFinding, loaded, stored


def cell_digest(row_name: str, column: str) -> str:
    return digest(row_name, column)[:10]


def rows_stating(spec: Spec, machine: Iterable[Finding], cells: Mapping[str, Any]) -> int:
    """How many of the machine's rows have these cells' figures or, with none, their words."""
    given = {name: leaf for name in cells if (leaf := spec.leaves.get(name))}
    telling = {name: leaf for name, leaf in given.items() if leaf.type != "text"} or given
    wanted = {n: _key(from_json(leaf, cells[n])) for n, leaf in telling.items()}
    alike = Counter(
        each.row
        for each in machine
        if each.field in wanted and _key(each.value) == wanted[each.field]
    )
    return sum(count == len(wanted) for count in alike.values())


def _key(value: object) -> object:
    return "".join(filter(str.isalnum, value.casefold())) if isinstance(value, str) else value


def with_added(
    spec: Spec, first_id: str, kept: Sequence[Any], made: Iterable[Decision]
) -> list[StoredFinding]:
    """An added row follows its field's last. Its cells are blank until decisions are applied."""
    every = list(map(StoredFinding._make, kept))
    own = spec.of(spec.kind_named(orjson.loads(every[0].value)))
    made = [each for each in made if applies(own, each) and each.is_of(first_id)]
    decided = {each.topic for each in made if each.about["finding"]["row"] is None}
    additions = {row["name"]: row for each in made if (row := each.about.get("added"))}
    machine = [loaded(spec, each) for each in every] if additions else []
    for row in additions.values():
        field = field_named(own, row["field"])
        places = [n for n, each in enumerate(every) if each.field.partition(".")[0] == row["field"]]
        # Once the machine finds the row too, it must not count twice.
        if not (field and places) or rows_stating(own, machine, row["cells"]) > row["alike"]:
            continue
        number, last = 1 + max(every[n].row or 0 for n in places), every[places[-1]]
        blanks = (Finding(c.name, "not_stated", number, answered_by=PERSON) for c in field.leaves)
        cells = [stored(c)._replace(digest=cell_digest(row["name"], c.field)) for c in blanks]
        says_none = (last.row, last.status) == (None, "not_stated") and last.field not in decided
        every[places[-1] : places[-1] + 1] = cells if says_none else [last, *cells]
    return every
