"""The dialect of llama.cpp's server, whose `/v1/messages` drops the schema unsaid. Pure."""

from sourcemark.batches.models import ModelFacts
from sourcemark.domain.keys import Json

ROUTE = "/v1/chat/completions"
LOADING = "unavailable_error"  # its answer on every route until the model is in memory
_STOPS = {"stop": "end_turn", "length": "max_tokens"}


def facts_of(listing: Json) -> ModelFacts | None:
    """From the answer of `/v1/models`, if it is that server's."""
    served = [each for each in listing["data"] if each.get("owned_by") == "llamacpp"]
    if not served:
        return None
    sees = any("multimodal" in each.get("capabilities", ()) for each in listing.get("models", ()))
    context = (served[0].get("meta") or {}).get("n_ctx")
    return ModelFacts(
        context,
        context,
        frozenset(("batch", "effort") if sees else ("batch", "effort", "image_input")),
        local_names=tuple(each["id"] for each in served),
    )


def misnamed(model: str, names: tuple[str, ...]) -> bool:
    """The server answers to any name, and its answers must not be recorded as Claude's."""
    return model.startswith("claude-") and model not in names


def to_chat(params: Json) -> Json:
    turns = [{"role": "system", "content": params["system"]}] if params.get("system") else []
    return {
        "model": params["model"],
        "max_tokens": params["max_tokens"],
        "temperature": 0,  # its default is for prose, and would make a rerun differ
        "messages": [
            {"role": turn["role"], "content": list(map(_part, _blocks(turn["content"])))}
            for turn in turns + params["messages"]
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "schema": params["output_config"]["format"]["schema"]},
        },
    }


def _blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _part(block: Json) -> Json:
    if block["type"] != "image":
        return {"type": "text", "text": block["text"]}
    url = "data:{media_type};base64,{data}".format(**block["source"])
    return {"type": "image_url", "image_url": {"url": url}}


def to_message(completion: Json, facts: ModelFacts) -> Json:
    [choice], usage = completion["choices"], completion["usage"]
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens", 0)
    return {
        "id": completion["id"],
        "model": completion["model"],
        "content": [{"type": "text", "text": choice["message"]["content"] or ""}],
        "stop_reason": _STOPS.get(choice["finish_reason"], choice["finish_reason"]),
        "usage": {
            "input_tokens": usage["prompt_tokens"] - cached,
            "cache_read_input_tokens": cached,
            "output_tokens": usage["completion_tokens"],
        },
        "llama_cpp": {"build": completion.get("system_fingerprint"), "context": facts.context},
    }
