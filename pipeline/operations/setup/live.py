"""A first live run: the sample put to the real service, in a workspace that is thrown away."""

import os
import time
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from sourcemark.domain.errors import ConfigError
from sourcemark.extract.spec.load import load_spec
from sourcemark.ingest.sources.discover import discover
from sourcemark.ledger.identity import URL_VARIABLE
from sourcemark.ledger.queries.costs import shared_tokens
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.local_model import as_served
from sourcemark.pipeline.operations import run
from sourcemark.pipeline.operations.cancel import cancel_run
from sourcemark.pipeline.operations.setup.doctor import DoctorCheck
from sourcemark.pipeline.options import resolve, unpriced
from sourcemark.pipeline.settings import Settings
from sourcemark.pipeline.stages.loop import drive
from sourcemark.pipeline.summary import Summary

_DIRECT, _SECOND = ["kestrel/onboarding-form.txt"], ["valmorin/investor-profile.html"]
_BATCH = ["valmorin/analyst-briefing.txt", "harbour-lane/register-entry.json"]
_CAP = Decimal(1)  # on each step, with its requests counted at their worst
_POLL = 5


def live_checks(settings: Settings, seconds: float, observer: Observer) -> list[DoctorCheck]:
    """Waits that long for the batch. No document of the user's is sent."""
    database = os.environ.pop(URL_VARIABLE, None)  # the trial stays out of the user's ledger
    try:
        with TemporaryDirectory(prefix="sourcemark-") as folder:
            return list(_checks(_Trial(Path(folder), settings, seconds, observer)))
    except ConfigError as error:
        return [DoctorCheck("direct", "failed", str(error), "Mend that, and try again.")]
    finally:
        if database:
            os.environ[URL_VARIABLE] = database


def _checks(trial: "_Trial") -> Iterator[DoctorCheck]:
    direct = trial.send("direct", _DIRECT)
    yield _answered("direct", direct)
    if not direct.cost["output_tokens"]:
        if any(word in _why(direct).lower() for word in ("schema", "grammar")):
            yield DoctorCheck("schema", "failed", "it was refused", "Try another model.")
        return
    yield DoctorCheck("schema", "ok", "the reply's schema compiled")
    if not trial.local:
        yield _answered("batch", trial.send("batch", _BATCH))
    if not trial.total("cache_read_tokens") and (trial.local or shared_tokens(direct.cost)):
        trial.send("direct", _SECOND)  # a cold batch may miss on every request
    if read := trial.total("cache_read_tokens"):
        yield DoctorCheck("cache", "ok", f"{read:,} tokens were read from the cache")
    else:
        written = trial.total("cache_write_tokens")
        detail = "it was written, but not read" if written else "the shared prompt was not cached"
        yield DoctorCheck("cache", "warning", detail, "Go by `estimate`'s Cache misses column.")
    found, unproved = (
        sum(each["findings"].get(status, 0) for each in trial.summaries)
        for status in ("found", "unverified")
    )
    detail = f"{found} values were proved by their quotes, and {unproved} were not"
    if found and not unproved:
        yield DoctorCheck("quotes", "ok", detail)
    else:
        remedy = "A run asks once more for those. If many fail, try another model or effort."
        yield DoctorCheck("quotes", "warning" if found else "failed", detail, remedy)
    costs = [each.cost["usd"] for each in trial.summaries]
    spent = "an unknown amount" if None in costs else f"${sum(map(Decimal, costs)):.4f}"
    yield DoctorCheck("cost", "ok", f"this trial cost {spent}")


def _why(summary: Summary) -> str:
    return str(summary.reason or next((each["reason"] for each in summary.missing), ""))


def _answered(name: str, summary: Summary) -> DoctorCheck:
    if summary.status == "waiting":
        detail = f"it had not ended in time, and was canceled. {summary.reason or ''}".strip()
        return DoctorCheck(name, "warning", detail, "A batch may take a day; raise --wait.")
    if summary.status == "paused" or summary["findings"].get("failed"):
        return DoctorCheck(name, "failed", _why(summary), "Mend that, and try again.")
    return DoctorCheck(name, "ok", f"{summary.requests['sent']} sent and answered")


class _Trial:
    def __init__(self, folder: Path, settings: Settings, seconds: float, observer: Observer):
        self._folder, self._settings = folder, settings
        self._seconds, self._observer = seconds, observer
        self.summaries: list[Summary] = []
        self.local = False

    def total(self, tokens: str) -> int:
        return sum(each.cost[tokens] for each in self.summaries)

    def send(self, engine: str, names: list[str]) -> Summary:
        settings, observer = self._settings, self._observer
        paths = [str(files("sourcemark.data") / "sample" / name) for name in names]
        served = partial(as_served, None, settings)
        options = resolve(settings, paths, served, engine=engine, max_attempts=1, workers=1)
        plain = {"fallback_model": None, "locale": None, "poll": min(options.poll, _POLL)}
        cap = None if unpriced(options, settings) else _CAP
        options, self.local = options.model_copy(update=plain | {"max_cost": cap}), options.local
        spec, sources = replace(load_spec("kyc"), verdict=None), discover(paths, warn=observer.warn)
        asked = run.RunRequest(self._folder, settings, spec, options, sources, None)
        run.check_sending(asked, Observer())
        deadline = time.monotonic() + self._seconds
        with run.open_context(asked, observer) as context:
            run_id = run.start_run(context, asked)
            drive(context, run_id, options, leave=lambda: time.monotonic() > deadline)
            self.summaries.append(summary := run.finish_run(context, run_id, None))
            if summary.status == "waiting":
                cancel_run(context, summary.run, wait=False)
        return summary
