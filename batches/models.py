"""What an endpoint says of a model, and a request's parameters fitted to that. Pure."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

import orjson

from sourcemark.domain.keys import Json, dumps
from sourcemark.domain.requests import Envelope

CacheLifetime = Literal["5m", "1h"]
# Plain English, the sparsest text: a prompt too long at this rate is too long for certain.
_MOST_CHARACTERS_PER_TOKEN = 5


@dataclass(frozen=True, slots=True)
class ModelFacts:
    """Whatever the endpoint does not say is taken to be possible, and found out by asking."""

    context: int | None = None
    max_tokens: int | None = None
    lacks: frozenset[str] = frozenset()  # capabilities, and levels of effort
    lifecycle: str | None = field(default=None, compare=False)
    local_names: tuple[str, ...] = ()  # set if, and only if, llama.cpp's server answers

    @classmethod
    def of(cls, model: Json) -> "ModelFacts":
        """From the answer of `/v1/models/{id}`."""
        able = model.get("capabilities") or {}
        return cls(
            int(model.get("max_input_tokens") or 0) or None,
            int(model.get("max_tokens") or 0) or None,
            frozenset(
                name
                for name, each in (able | (able.get("effort") or {})).items()
                if isinstance(each, dict) and each.get("supported") is False
            ),
            model.get("lifecycle"),
        )

    def unfit(self, *, batch: bool) -> str | None:
        """Why no request can be sent, if none can."""
        if self.lifecycle == "retired":
            return "is retired; choose another with --model"
        if "structured_outputs" in self.lacks:
            return "cannot be held to a schema; choose another with --model"
        return "takes no batches; use --engine direct" if batch and "batch" in self.lacks else None

    @property
    def most_characters(self) -> int | None:
        return self.context and self.context * _MOST_CHARACTERS_PER_TOKEN


@lru_cache(16)
def fitted(
    envelope: Envelope, facts: ModelFacts, lifetime: CacheLifetime, geo: str | None
) -> tuple[Envelope, str]:
    """The envelope as it is sent, and as JSON what was chosen for it, which the attempt records.

    It keeps its key, so none of this can cost a second payment.
    """
    params = orjson.loads(envelope.params)
    params["max_tokens"] = min(envelope.max_tokens, facts.max_tokens or envelope.max_tokens)
    params["system"][-1]["cache_control"]["ttl"] = lifetime
    if facts.lacks & {"effort", params["output_config"].get("effort")}:
        params["output_config"].pop("effort", None)
    chosen = {"max_tokens": params["max_tokens"], "effort": params["output_config"].get("effort")}
    sent = replace(envelope, params=dumps(params | ({"inference_geo": geo} if geo else {})))
    return sent, dumps(chosen | {"cache_lifetime": lifetime, "inference_geo": geo})
