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
from sourcemark.pipeline.operations.doctor import DoctorCheck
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
        yield from _schema_faults(trial)
        return
    if not trial.local:
        yield _answered("batch", trial.send("batch", _BATCH))
    if not trial.total("cache_read_tokens") and (trial.local or shared_tokens(direct.cost)):
        trial.send("direct", _SECOND)  # a cold batch may miss on every request
    yield next(_schema_faults(trial), DoctorCheck("schema", "ok", "the reply's schema compiled"))
    yield _cache(trial)
    yield _quotes(trial)
    costs = [each.cost["usd"] for each in trial.summaries]
    spent = "an unknown amount" if None in costs else f"${sum(map(Decimal, costs)):.4f}"
    yield DoctorCheck("cost", "ok", f"this trial cost {spent}")


def _reasons(summary: Summary) -> list[str]:
    return [summary.reason] if summary.reason else [each["reason"] for each in summary.missing]


def _answered(name: str, summary: Summary) -> DoctorCheck:
    if summary.status == "waiting":
        detail = f"it had not ended in time, and was canceled. {summary.reason or ''}".strip()
        return DoctorCheck(name, "warning", detail, "A batch may take a day; raise --wait.")
    if summary.status != "paused" and not summary["findings"].get("failed"):
        return DoctorCheck(name, "ok", f"{summary.requests['sent']} sent and answered")
    why = next(iter(_reasons(summary)), "")
    if "--max-cost" in why:  # which this command does not take
        remedy = "Try with a lower effort or max_tokens under [run]."
        return DoctorCheck(name, "failed", f"at its worst it could cost over ${_CAP}", remedy)
    return DoctorCheck(name, "failed", why, "Mend that, and try again.")


def _schema_faults(trial: "_Trial") -> Iterator[DoctorCheck]:
    """A reply alone does not show that it compiled: a gateway may drop it unsaid."""
    reasons = " ".join(why for each in trial.summaries for why in _reasons(each)).lower()
    if "off the schema" in reasons:
        remedy = "Check that any gateway passes output_config on, or try another model."
        yield DoctorCheck("schema", "failed", "a reply was not held to it", remedy)
    elif "schema" in reasons or "grammar" in reasons:
        yield DoctorCheck("schema", "failed", "it was refused", "Try another model.")


def _cache(trial: "_Trial") -> DoctorCheck:
    if read := trial.total("cache_read_tokens"):
        return DoctorCheck("cache", "ok", f"{read:,} tokens were read from the cache")
    detail, column = "the shared prompt was not cached", "No cache"
    if trial.total("cache_write_tokens"):
        detail, column = "it was written, but not read", "Cache misses"
    return DoctorCheck("cache", "warning", detail, f"Go by `estimate`'s {column} column.")


def _quotes(trial: "_Trial") -> DoctorCheck:
    found, unproved = (
        sum(each["findings"].get(status, 0) for each in trial.summaries)
        for status in ("found", "unverified")
    )
    if not (found or unproved):
        detail = "no reply pointed at a value, although the sample states several"
        return DoctorCheck("quotes", "failed", detail, "Try another model or effort.")
    detail = f"{found} values were proved by their quotes"
    if not unproved:
        return DoctorCheck("quotes", "ok", detail)
    detail += f", and {unproved} were not proved or were left out"
    remedy = "A run asks once more for those. If many fail, try another model or effort."
    return DoctorCheck("quotes", "warning" if found else "failed", detail, remedy)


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
