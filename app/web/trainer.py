"""Training started from a page. It goes on in a thread, since it may take a minute."""

import threading
from dataclasses import dataclass, field
from typing import Any

from sourcemark.batches.endpoint import configured_endpoint
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.spec import Spec
from sourcemark.ledger.database import Ledger
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.settings import Settings


@dataclass
class Training(Observer):
    from_findings: bool
    running: bool = True
    result: dict[str, Any] | None = None  # the JSON of `learn`
    warnings: list[str] = field(default_factory=list)

    def warn(self, message: str) -> None:
        self.warnings.append(message)


class Trainings:
    """The latest for each spec's name."""

    def __init__(self, ledger: Ledger, settings: Settings) -> None:
        self._ledger, self._settings, self._lock = ledger, settings, threading.Lock()
        self.latest: dict[str, Training] = {}

    def start(self, spec: Spec, *, from_findings: bool) -> None:
        """A second click starts nothing more."""
        with self._lock:
            if (earlier := self.latest.get(spec.name)) and earlier.running:
                return
            training = self.latest[spec.name] = Training(from_findings)
        threading.Thread(target=self._train, args=(spec, training), daemon=True).start()

    def clear(self) -> None:
        self.latest.clear()

    def _train(self, spec: Spec, training: Training) -> None:
        from sourcemark.pipeline.learn import sources
        from sourcemark.pipeline.operations.accuracy.learn import learn_from

        try:
            with self._ledger.reading() as db:
                examples = list(sources.of_decisions(db, spec))
                if training.from_findings:
                    endpoint = configured_endpoint(self._settings.service)
                    examples = sources.with_findings(db, spec, examples, endpoint)
            learning = learn_from(self._ledger, spec, examples, training, "unless-doubted")
            training.result = learning.to_json()
        except ConfigError as error:
            training.warn(str(error))
        except Exception as error:
            training.warn(f"it broke off ({type(error).__name__})")
            raise
        finally:
            training.running = False
