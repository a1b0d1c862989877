"""What differs between two runs, counted and held compactly enough to page through."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import orjson

from sourcemark.audit import diff
from sourcemark.ledger.database import Db
from sourcemark.ledger.store.runs import Run


@dataclass(frozen=True)
class Comparison:
    counts: Counter[str]  # of what was changed, added and removed, of verdicts, and of each cause
    tagged: dict[str, list[str]]  # the changes as JSON, under each of those words and under ""

    @classmethod
    def of(cls, db: Db, before: Run, after: Run) -> Self:
        tagged: dict[str, list[str]] = {"": []}
        for change in diff.changes(db, before, after):
            packed = orjson.dumps(change).decode()
            what = "verdict" if change["kind"] == "verdict" else change["change"]
            for tag in ("", what, *change["causes"]):
                tagged.setdefault(tag, []).append(packed)
        return cls(Counter({tag: len(own) for tag, own in tagged.items()}), tagged)

    def changes(self, tag: str, wanted: slice) -> list[dict[str, Any]]:
        return [orjson.loads(each) for each in self.tagged.get(tag, [])[wanted]]
