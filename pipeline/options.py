"""A run's options: the workspace's settings, then what the user gave, checked before any work."""

import dataclasses
import os
import pkgutil
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from sourcemark.batches.cost.prices import Prices
from sourcemark.batches.endpoint import configured_endpoint
from sourcemark.batches.settings import TransportSettings
from sourcemark.domain.documents import printable
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.urls import as_path, is_url, public
from sourcemark.domain.validation import checked
from sourcemark.extract.engines import Engine
from sourcemark.extract.engines.cascade import CascadeEngine
from sourcemark.extract.engines.model.engine import ModelEngine
from sourcemark.ingest.sources.discover import compile_case_pattern
from sourcemark.pipeline.engines import ENGINES, NO_FALLBACK, sending_engines
from sourcemark.pipeline.settings import FILE, RunSettings, Settings

PathLike = str | os.PathLike[str]
# `--poll 0` means as fast as is sensible, not a busy loop.
_SHORTEST_POLL = 0.01


class RunOptions(RunSettings):
    """Stored with the run, so that a rerun has them too."""

    paths: tuple[str, ...] = ()  # absolute, printable, and with no secret
    endpoint: str | None = None  # set if, and only if, the engine asks a model
    out: str | None = None  # absolute; a rerun writes it again
    learned: str = ""  # the name of the model, if the engine is `learned`
    local: bool = False  # the endpoint is llama.cpp's server

    def make_engine(self) -> Engine:
        """What answers the run's documents."""
        engine: Engine = self._fill(pkgutil.resolve_name(ENGINES[self.engine].path))
        if self.fallback_engine:
            return CascadeEngine(engine, self.model_engine(), self.drift_sample)
        return engine

    def model_engine(self) -> ModelEngine:
        """What makes the run's requests, about documents or cases, if it has an endpoint."""
        assert self.endpoint
        engine: ModelEngine = self._fill(ModelEngine)
        return engine

    def _fill(self, kind: Any) -> Any:
        names = (each.name for each in dataclasses.fields(kind) if hasattr(self, each.name))
        return kind(**{name: getattr(self, name) for name in names})

    @property
    def transport(self) -> str:
        """What the run's requests are queued for; empty if it makes none."""
        return ENGINES[self.fallback_engine or self.engine].transport or ""

    @property
    def batched(self) -> bool:
        return ENGINES[self.fallback_engine or self.engine].batched

    def price_list(self, settings: Settings) -> Prices:
        return settings.price_list(self.model) if self.local else settings.price_list()

    def transport_settings(self, settings: Settings, *, wait: bool) -> TransportSettings:
        # Calls to one machine wait for each other, and share its context.
        given: dict[str, Any] = {"concurrency": 1} if self.local else {}
        given |= settings.batches.model_dump(exclude_unset=True)
        poll = max(self.poll, _SHORTEST_POLL)
        # With nobody waiting to send the rest, the cache would cool before it was used.
        return TransportSettings(**given, poll=poll, max_cost=self.max_cost, warms=wait)


def absolute(paths: PathLike | Iterable[PathLike]) -> list[str]:
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not given or not all(map(os.fspath, given)):
        raise ConfigError("give the path of at least one file or folder, and no empty one")
    roots = [_absolute(as_path(os.fspath(path))) for path in given]
    if len(set(map(public, roots))) < len(set(roots)):
        raise ConfigError("two URLs differ only in a password or after the ?; give one of them")
    return roots


def _absolute(path: str) -> str:
    if is_url(path):
        return re.sub(r"(?<=[^:/])/+(?=\?|$)", "", path, count=1)
    # Not resolved: a link's own name is the one that the user knows.
    return os.path.abspath(Path(path).expanduser())  # noqa: PTH100


def resolve(
    settings: Settings,
    paths: Iterable[str],
    served: Callable[[RunOptions], RunOptions] = lambda same: same,
    /,
    **given: object,
) -> RunOptions:
    """`given` holds any of the `[run]` settings; None leaves one as it is."""
    entries = settings.run.model_dump() | {k: v for k, v in given.items() if v is not None}
    entries["paths"] = [printable(public(path)) for path in paths]
    sends = entries["engine"] in sending_engines()
    if sends and given.get("fallback_engine") in sending_engines():
        raise ConfigError(
            f"--fallback-engine follows rules or learned, and the engine is {entries['engine']}; "
            "give another --engine, or use --fallback-model for a second model"
        )
    if entries["fallback_engine"] == NO_FALLBACK or (sends and not given.get("fallback_engine")):
        entries["fallback_engine"] = None
    if given.get("drift_sample") and not entries["fallback_engine"]:
        raise ConfigError("--drift-sample needs --fallback-engine")
    if sends or entries["fallback_engine"]:
        entries["endpoint"] = configured_endpoint(settings.service)
    options = checked(RunOptions, entries)
    if (given.get("model") or given.get("fallback_model")) and not options.make_engine().models:
        choices = " or ".join(f"--engine {name}" for name in sending_engines())
        raise ConfigError(f"the {options.engine} engine uses no model; add {choices}")
    compile_case_pattern(options.case_pattern)
    options = served(options)
    check_cap(options, settings)
    return options


def unpriced(options: RunOptions, settings: Settings) -> list[str]:
    models, prices = options.make_engine().models, options.price_list(settings)
    return [model for model in models if not prices.rates(model, batch=False)]


def check_cap(options: RunOptions, settings: Settings) -> None:
    if options.max_cost is not None and (models := unpriced(options, settings)):
        raise ConfigError(
            f"--max-cost needs the price of {models[0]}, which is not known; "
            f'give its input and output under [prices."{models[0]}"] in {FILE}'
        )
