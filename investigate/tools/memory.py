"""What earlier investigations of a case concluded, and whether their sources have changed."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import orjson

from sourcemark.cases.claims import figures
from sourcemark.domain.findings import weaker
from sourcemark.domain.keys import Json, dumps
from sourcemark.investigate.tools.tool import ToolResult
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.store import agent_log
from sourcemark.ledger.store.agent_log import Investigation
from sourcemark.normalize.lexicon.folds import fold

MAX_ENTRIES = 100


class Memory:
    """`current` holds the id of every source as it is now: documents, tables, the whole case."""

    def __init__(self, ledger: Ledger, case: str, current: Collection[str]) -> None:
        self._ledger, self._case, self._current = ledger, case, current

    def memory(self, words: str = "") -> ToolResult:
        """Conclusions of earlier investigations of this case, newest first: all, or those with
        any of these words. One is stale if a source has changed since; check it again."""
        with self._ledger.reading() as db:
            entries = agent_log.remembered(db, self._case)
        sought = fold(words).split()
        found = [
            each
            for each in entries
            if not sought or any(w in fold(f"{each['text']} {each['question']}") for w in sought)
        ]
        notes = [] if found else ["Nothing of that is remembered."]
        if len(found) > MAX_ENTRIES:
            notes = [f"{len(found)} entries match, and these are the newest; give other words."]
        return ToolResult([self._record(dict(each)) for each in found[:MAX_ENTRIES]], notes)

    def _record(self, entry: Mapping[str, Any]) -> Json:
        sources = orjson.loads(entry["sources"])
        depends = list(dict.fromkeys(name for each in sources for name in each["source_ids"]))
        stale = any(name not in self._current for name in depends)
        ceiling = (weaker(entry["confidence"], "inferred"), "it rests on an earlier investigation")
        return {
            "id": f"memory-{entry['id']}",
            "fields": {"conclusion": entry["text"]},
            "figures": figures.of_prose(entry["text"]),
            "source_ids": depends,
            "ceiling": ("to_verify", "a source has changed since") if stale else ceiling,
            "about": {
                "concluded": entry["at"][:10],
                "confidence": entry["confidence"],
                "stale": "yes" if stale else "no",
                "from": ", ".join(dict.fromkeys(s["document"] or s["tool"] for s in sources))[:200],
                "investigation": entry["name"],
            },
        }


def remember(db: Db, investigation: Investigation, claims: Sequence[Json]) -> None:
    """Keep a report's claims, but for those that only repeat what is remembered."""
    known = {row["text"] for row in agent_log.rows(db, "memories", investigation, "text")}
    for claim in claims:
        if claim["text"] not in known and any(s["tool"] != "memory" for s in claim["sources"]):
            known.add(claim["text"])
            kept = {key: claim[key] for key in ("text", "confidence")}
            agent_log.append(db, "memories", investigation, **kept, sources=dumps(claim["sources"]))
