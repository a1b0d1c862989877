"""Fitting a run's options to a local model's server, by its last reply or else by its own word."""

from contextlib import closing
from pathlib import Path
from typing import Any

from sourcemark.batches.endpoint import may_be_local
from sourcemark.batches.llama import misnamed
from sourcemark.domain.errors import ConfigError
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store.requests import attempts
from sourcemark.pipeline.options import RunOptions
from sourcemark.pipeline.settings import Settings


def as_served(workspace: Path | None, settings: Settings, options: RunOptions) -> RunOptions:
    """On llama.cpp's server: its own model, whatever Claude is set, and parts that fit it."""
    if not (options.endpoint and may_be_local(settings.service)):
        return options
    last = _last_reply(workspace, options.endpoint) if workspace else {}
    if "llama_cpp" not in last:
        if "claude" in str(last.get("model")):
            return options
        last = {}  # another server's reply, or one from llama.cpp's route without a schema
    names: tuple[str, ...] = (last["model"],) if last else ()
    context = last["llama_cpp"]["context"] if last else None
    if not options.batched:
        from sourcemark.batches.client import Client

        with closing(Client(settings.service, settings.batches.timeout, keyless=True)) as client:
            if facts := client.local():
                names, context = facts.local_names, facts.context
    if not names:
        return options
    model = names[0] if misnamed(options.model, names) else options.model
    if len(names) > 1 and options.model not in names:
        raise ConfigError(f"{options.endpoint} has {', '.join(names)}; choose one with --model")
    # A character for each token of context leaves over half of it to the prompt and the reply.
    most = min(options.max_request_characters, max(context, 500)) if context else None
    changes = {"local": True, "model": model, "fallback_model": None}
    return options.model_copy(update=changes | ({"max_request_characters": most} if most else {}))


def _last_reply(workspace: Path, endpoint: str) -> dict[str, Any]:
    try:
        with Ledger(workspace, create=False) as ledger, ledger.reading() as db:
            return attempts.last_reply(db, endpoint)
    except ConfigError:
        return {}
