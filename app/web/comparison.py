"""What differs between two runs, counted and held compactly enough to page through."""

from collections import Counter
from typing import Any

import orjson

from sourcemark.audit import diff
from sourcemark.ledger.database import Db
from sourcemark.ledger.store.runs import Run


class Comparison:
    """The changes as JSON, under "", under "verdict" or what happened, and under each cause."""

    def __init__(self, db: Db, before: Run, after: Run) -> None:
        self._tagged: dict[str, list[str]] = {}
        for change in diff.changes(db, before, after):
            packed = orjson.dumps(change).decode()
            what = "verdict" if change["kind"] == "verdict" else change["change"]
            for tag in ("", what, *change["causes"]):
                self._tagged.setdefault(tag, []).append(packed)
        self.counts = Counter({tag: len(own) for tag, own in self._tagged.items()})

    def changes(self, tag: str, wanted: slice) -> list[dict[str, Any]]:
        return [orjson.loads(each) for each in self._tagged.get(tag, [])[wanted]]
