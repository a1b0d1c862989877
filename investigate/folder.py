"""What an investigation keeps: its log, and files for its agents' states, notes and report."""

from pathlib import Path

import orjson
from pydantic import ValidationError

from sourcemark.audit import investigations
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import Json
from sourcemark.exports.atomic import replacing
from sourcemark.investigate.state import COORDINATOR, AgentState
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import agent_log, erased
from sourcemark.ledger.store.agent_log import Investigation


class InvestigationFolder:
    """Every file is replaced whole, so a kill leaves each as it was or as it was to be."""

    def __init__(self, ledger: Ledger, investigation: Investigation) -> None:
        self.path = investigations.folder(ledger, investigation.case, investigation.name)
        self.ledger, self.investigation = ledger, investigation
        self._agents = self.path / "agents"
        self.states = {each.name: each for each in map(_read, sorted(self._agents.glob("*.json")))}
        self._manifest: Json = {}

    def state(self, name: str, task: str) -> AgentState:
        """The agent's state as it was left, or a new one."""
        if name not in self.states:
            self.states[name] = AgentState(name=name, task=task)
        return self.states[name]

    def log(self, part: agent_log.LogPart, **values: object) -> int:
        """Add a row to the log, in a transaction of its own, and give its id."""
        with self.ledger.writing() as db:
            return agent_log.append(db, part, self.investigation, **values)

    def save(self, state: AgentState) -> None:
        self._write(self._agents / f"{state.name}.json", state.model_dump_json().encode())
        agents = [
            {"name": name, "status": each.status, "task": each.task, "state": f"agents/{name}.json"}
            for name, each in self.states.items()
        ]
        manifest = {
            "investigation": self.investigation.name,
            "case": self.investigation.case,
            "status": self.states[COORDINATOR].status,
            "agents": agents,
        }
        if manifest != self._manifest:
            self.write_json("manifest.json", manifest)
            self._manifest = manifest

    def write_scratchpad(self, text: str) -> None:
        self._write(self.path / investigations.SCRATCHPAD, text.encode())

    def write_json(self, name: str, value: Json) -> None:
        options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        self._write(self.path / name, orjson.dumps(value, option=options))

    def _write(self, path: Path, content: bytes) -> None:
        # An erasure commits before it removes files. So it is seen here, or it removes this one.
        with self.ledger.writing() as db:
            if erased.gone(db, [self.investigation.case]):
                raise erased.Erased("the case was erased during the investigation")
            for folder in reversed(path.relative_to(self.ledger.workspace).parents):
                (self.ledger.workspace / folder).mkdir(mode=0o700, exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(content)


def _read(path: Path) -> AgentState:
    try:
        return AgentState.model_validate_json(path.read_bytes())
    except ValidationError:
        raise ConfigError(
            f"{path} is not an agent's state; restore it, or start again without --resume"
        ) from None
