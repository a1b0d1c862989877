"""A run's options: the workspace's settings, then what the user gave, checked before any work."""

import os
from collections.abc import Iterable
from pathlib import Path

from sourcemark.batches.endpoint import configured_endpoint
from sourcemark.batches.settings import TransportSettings
from sourcemark.domain.documents import printable
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.spec import Spec
from sourcemark.ingest.sources.local import compile_case_pattern
from sourcemark.pipeline.settings import FILE, RunSettings, Settings, checked
from sourcemark.pipeline.stages.worker import Plan

PathLike = str | os.PathLike[str]
# `--poll 0` means as fast as is sensible, not a busy loop.
_SHORTEST_POLL = 0.01


class Options(RunSettings):
    """Stored with the run, so that a rerun has them too."""

    paths: tuple[str, ...] = ()  # absolute, and printable
    endpoint: str | None = None
    out: str | None = None  # absolute; a rerun writes it again

    def plan(self, spec: Spec) -> Plan:
        if self.engine == "rules":
            return Plan(spec.to_json())
        return Plan(
            spec.to_json(),
            endpoint=self.endpoint,
            model=self.model,
            fallback_model=self.fallback_model,
            max_tokens=self.max_tokens,
            effort=self.effort,
            max_characters=self.max_request_characters,
            max_attempts=self.max_attempts,
        )

    def terms(self, settings: Settings, *, wait: bool) -> TransportSettings:
        batches = settings.batches
        return TransportSettings(
            poll=max(self.poll, _SHORTEST_POLL),
            max_cost=self.max_cost,
            max_requests=batches.max_requests,
            max_bytes=int(batches.max_megabytes * 1_000_000),
            queue_limit=batches.queue_limit,
            # With nobody waiting to send the rest, the cache would cool before it was used.
            warm_from=batches.warm_from if wait else None,
            delete_collected=batches.delete_collected,
            concurrency=batches.concurrency,
            timeout=batches.timeout,
        )


def absolute(paths: PathLike | Iterable[PathLike]) -> list[str]:
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not given or not all(map(os.fspath, given)):
        raise ConfigError("give the path of at least one file or folder, and no empty one")
    # Not resolved: a link's own name is the one that the user knows.
    return [os.path.abspath(Path(path).expanduser()) for path in given]  # noqa: PTH100


def resolve(settings: Settings, paths: Iterable[str], **given: object) -> Options:
    """`given` holds any of the `[run]` settings; None leaves one as it is."""
    entries = settings.run.model_dump() | {k: v for k, v in given.items() if v is not None}
    entries["paths"] = [printable(path) for path in paths]
    if entries["engine"] != "rules":
        entries["endpoint"] = configured_endpoint()
    elif given.get("model") or given.get("fallback_model"):
        raise ConfigError("the rules engine uses no model; add --engine batch or --engine direct")
    options = checked(Options, entries)
    compile_case_pattern(options.case_pattern)
    check_cap(options, settings)
    return options


def unpriced(options: Options, settings: Settings) -> list[str]:
    models = [] if options.engine == "rules" else [options.model, options.fallback_model]
    prices = settings.price_list()
    return [model for model in models if model and not prices.rates(model, batch=False)]


def check_cap(options: Options, settings: Settings) -> None:
    if options.max_cost is not None and (models := unpriced(options, settings)):
        raise ConfigError(
            f"--max-cost needs the price of {models[0]}, which is not known; "
            f'give its input and output under [prices."{models[0]}"] in {FILE}'
        )
