"""Runs rerun or resumed from a page. Each goes on in a thread, since a batch may take hours."""

import threading
from dataclasses import dataclass, field

from sourcemark.domain.errors import ConfigError, MissingKey
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import runs
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.operations.rerun import carry_on, send_again
from sourcemark.pipeline.operations.run import existing_context

# Time enough to load the SDK and learn that there is no key. After it the page reports instead.
_SECONDS_TO_START = 8


@dataclass
class Rerun(Observer):
    custom_id: str
    run: str
    source: str  # empty, if the whole run is resumed
    reopened: bool = False  # the run has only to go on, and `custom_id` is a name for this work
    max_cost: str | None = None
    state: str = "sending"  # then "answered", "missing" or "stopped"
    message: str = ""
    standing: object = None  # of the run when this ended; the message is true only of that
    started: threading.Event = field(default_factory=threading.Event)

    def progress(self, stage: str, done: int, total: int) -> None:
        if not (self.reopened and self.source):  # whoever changed a kind waits to see its fields
            self.started.set()


class Reruns:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._lock = threading.Lock()
        self._every: dict[str, Rerun] = {}

    def of_run(self, name: str) -> list[Rerun]:
        """Those under way, and those since whose end nothing has happened to the run."""
        standing = self._standing(name)
        with self._lock:
            own = [each for each in self._every.values() if each.run == name]
        return [each for each in own if each.standing in (None, standing)]

    def _standing(self, name: str) -> object:
        with self._ledger.reading() as db:
            run = runs.find(db, name)
            return run.revision, run.status, runs.last_of_series(db, run).id

    def start(self, rerun: Rerun, engine: str | None = None) -> None:
        """Return once the request is queued or refused. A second click sends nothing more."""
        with self._lock:
            earlier = self._every.get(rerun.custom_id)
            if earlier and earlier.state == "sending":
                return
            self._every[rerun.custom_id] = rerun
        # If the server stops first, the ledger holds the batch for the next command to collect.
        threading.Thread(target=self._send, args=(rerun, engine), daemon=True).start()
        rerun.started.wait(_SECONDS_TO_START)

    def clear(self) -> None:
        with self._lock:
            self._every.clear()

    def _send(self, rerun: Rerun, engine: str | None) -> None:
        try:
            with existing_context(self._ledger.workspace, rerun) as context:
                if rerun.reopened:
                    summary = carry_on(context, rerun.run, max_cost=rerun.max_cost)
                else:
                    summary = send_again(context, [rerun.custom_id], engine=engine)
        except ConfigError as error:
            rerun.state, rerun.message = "stopped", _for_an_analyst(error)
        except Exception as error:
            rerun.state, rerun.message = "stopped", f"It broke off ({type(error).__name__})."
            raise
        else:
            still = [each for each in summary.missing if each["source"] == rerun.source]
            if summary.status == "paused":
                rerun.state, rerun.message = "stopped", "The run paused before it was done."
            elif still:
                rerun.state, rerun.message = "missing", f"It failed again: {still[0]['reason']}."
            else:
                rerun.state, rerun.message = "answered", f"The answer is in run {summary.run}."
        finally:
            rerun.standing = self._standing(rerun.run)
            rerun.started.set()


def _for_an_analyst(error: ConfigError) -> str:
    if isinstance(error, MissingKey):
        return (
            "Nothing was sent, because these pages have no API key. Ask whoever runs them to set "
            f"{error.variable} and start `sourcemark review` again."
        )
    return f"Nothing was sent: {error}."
