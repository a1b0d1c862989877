"""Which model a local server has, by its last reply or its own word, and options that fit it."""

from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from sourcemark.batches.endpoint import may_be_local
from sourcemark.batches.llama import misnamed
from sourcemark.domain.errors import ConfigError
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store.requests import attempts
from sourcemark.pipeline.options import RunOptions
from sourcemark.pipeline.settings import Settings


class LocalModel(NamedTuple):
    name: str
    context: int | None  # in tokens


def as_served(workspace: Path | None, settings: Settings, options: RunOptions) -> RunOptions:
    """On llama.cpp's server: its own model, whatever Claude is set, and parts that fit it."""
    if not options.endpoint:
        return options
    local = local_model(
        workspace, settings, options.endpoint, options.model, ask=not options.batched
    )
    if local is None:
        return options
    # A character for each token of context leaves over half of it to the prompt and the reply.
    most = min(options.max_request_characters, max(local.context, 500)) if local.context else None
    changes = {"local": True, "model": local.name, "fallback_model": None}
    return options.model_copy(update=changes | ({"max_request_characters": most} if most else {}))


def local_model(
    workspace: Path | None, settings: Settings, endpoint: str, model: str, *, ask: bool = True
) -> LocalModel | None:
    """What answers in place of `model`, if the endpoint is llama.cpp's server."""
    if not may_be_local(settings.service):
        return None
    last = _last_reply(workspace, endpoint) if workspace else {}
    if "llama_cpp" not in last:
        if "claude" in str(last.get("model")):
            return None
        last = {}  # another server's reply, or one from llama.cpp's route without a schema
    names: tuple[str, ...] = (last["model"],) if last else ()
    context = last["llama_cpp"]["context"] if last else None
    if ask:
        from sourcemark.batches.client import Client

        with closing(Client(settings.service, settings.batches.timeout, keyless=True)) as client:
            if facts := client.local():
                names, context = facts.local_names, facts.context
    if not names:
        return None
    if len(names) > 1 and model not in names:
        raise ConfigError(f"{endpoint} has {', '.join(names)}; choose one with --model")
    return LocalModel(names[0] if misnamed(model, names) else model, context)


def _last_reply(workspace: Path, endpoint: str) -> dict[str, Any]:
    try:
        with Ledger(workspace, create=False) as ledger, ledger.reading() as db:
            return attempts.last_reply(db, endpoint)
    except ConfigError:
        return {}
