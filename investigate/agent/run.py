"""An investigation from its start, or from where it stopped, to its report."""

import time
from collections.abc import Callable

from sourcemark.batches.client import Client
from sourcemark.batches.cost.prices import Prices
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import Json, dumps
from sourcemark.investigate.agent import report
from sourcemark.investigate.agent.delegation import Delegator
from sourcemark.investigate.agent.loop import Agent, AgentRole, AgentServices
from sourcemark.investigate.agent.report import Reporter
from sourcemark.investigate.agent.setup import AgentSetup
from sourcemark.investigate.folder import InvestigationFolder
from sourcemark.investigate.model_client import ModelClient
from sourcemark.investigate.state import COORDINATOR, AgentState, Notes
from sourcemark.investigate.tools.hook import ToolHook
from sourcemark.investigate.tools.memory import Memory, remember
from sourcemark.investigate.tools.scratchpad import Scratchpad, as_markdown
from sourcemark.ledger.store import agent_log


class InvestigationRun:
    def __init__(
        self,
        folder: InvestigationFolder,
        setup: AgentSetup,
        client: Client,
        prices: Prices,
        progress: Callable[[int], None],
    ) -> None:
        self._folder, self._setup, self._progress = folder, setup, progress
        self._investigation = investigation = folder.investigation
        self._hook = ToolHook(folder, setup.limits.retry_wait)
        self._client = ModelClient(folder, client, setup.limits, prices)
        if self._client.rounds and COORDINATOR not in self._folder.states:
            raise ConfigError(
                f"the state of {investigation.name} is missing from {self._folder.path}; "
                "restore it, or start again without --resume"
            )
        self._state = self._folder.state(COORDINATOR, investigation.question)
        self._written: Notes | None = None  # as the scratchpad's file has them
        self._services = AgentServices(
            setup.limits, self._client, self._hook, folder, setup.about, self._after_round
        )

    def run(self) -> None:
        """Work until the coordinator stops, and store the report that stands then."""
        setup, case = self._setup, self._setup.case
        tables = (each.source_id for each in setup.references.tables.values())
        memory = Memory(self._folder.ledger, case.name, {case.source_id, *case.by_source, *tables})
        delegator = Delegator(self._folder, self._hook.logged, self._run_reader)
        Agent(self._services, self._state, self._role(self._state, memory, delegator)).run()
        self._write_scratchpad()
        self._finish()

    def _role(self, state: AgentState, *owners: object) -> AgentRole:
        reader, logged = state.name != COORDINATOR, self._hook.logged
        params, budget = self._setup.request(state.task, reader=reader)
        own = (self._hook, Scratchpad(state, budget, logged), Reporter(state, logged, state.task))
        tools, limits = self._setup.tools([*own, *owners], reader=reader), self._setup.limits
        if not reader:
            return AgentRole(params, tools, budget, limits.max_rounds)
        rounds = state.rounds + limits.delegate_rounds
        deadline = time.monotonic() + limits.delegate_timeout
        return AgentRole(params, tools, budget, rounds, spare_rounds=1, deadline=deadline)

    def _run_reader(self, state: AgentState) -> None:
        Agent(self._services, state, self._role(state)).run()

    def _after_round(self) -> None:
        if self._state.notes != self._written:
            self._write_scratchpad()
        self._progress(self._client.rounds)

    def _write_scratchpad(self) -> None:
        self._written = self._state.notes.model_copy(deep=True)
        rounds = (self._client.rounds, self._setup.limits.max_rounds)
        self._folder.write_scratchpad(as_markdown(self._state, self._investigation.case, *rounds))

    def _finish(self) -> None:
        state, body = self._state, self._report()
        row = {
            "status": state.status,
            "reason": state.fault["message"] if state.fault else None,
            "body": dumps(body),
        }
        with self._folder.ledger.writing() as db:
            last = agent_log.standing_report(db, self._investigation)
            if last is None or any(last[key] != value for key, value in row.items()):
                calls = agent_log.count(db, "model_calls", self._investigation)
                agent_log.append(
                    db, "investigation_reports", self._investigation, model_calls=calls, **row
                )
            remember(db, self._investigation, state.draft["claims"] if state.draft else ())

    def _report(self) -> Json:
        case, states = self._setup.case, list(self._folder.states.values())
        readers = [each for each in states if each.name != COORDINATOR]
        body = report.standing(self._state, self._hook.logged, readers)
        gaps = [*body["gaps"], *case.unread(), *(fault for each in states for fault in each.faults)]
        gaps += [
            f'The task "{each.task}" was not finished: {each.fault["message"]}'
            for each in readers
            if each.fault
        ]
        touched = {path for each in states for path in each.touched}
        untouched = [each.path for each in case.documents if each.path not in touched]
        return body | {
            "gaps": list(dict.fromkeys(gaps)),
            "coverage": {"documents": len(case.documents), "untouched": untouched},
        }
