"""The models that the server has: their limits, what they take, and how much they think."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from sourcemark.testing.calls import Json
from sourcemark.testing.refusals import EFFORTS, Refusal, output_schema

LONGEST_UNSTREAMED = 21_333
LISTED = ("claude-opus-5-5", "claude-sonnet-5-6", "claude-sonnet-5-5", "claude-haiku-5-5")
_CAPABILITIES = ("batch", "structured_outputs", "image_input", "pdf_input", "thinking")
_CACHE_MINIMUMS = {
    "haiku-4-5|opus-4-[56]": 4096,
    "opus-4-7": 2048,
    "sonnet-4|sonnet-5(?!-[56])|opus-4-8": 1024,
}


@dataclass(frozen=True, kw_only=True)
class Model:
    """`lacks` names capabilities. `thinking` gives the tokens spent before a reply, by effort."""

    context_tokens: int | None = None  # by default, the account's limit
    max_tokens: int = 128_000
    lacks: tuple[str, ...] = ()
    thinking: Mapping[str, int] = field(default_factory=dict)
    default_effort: str = "high"
    lifecycle: str = "active"

    @classmethod
    def named(cls, name: str) -> "Model":
        if re.search("(haiku|sonnet)-4-5", name):
            return cls(max_tokens=64_000, lacks=("effort",))
        return cls(default_effort="medium" if re.search("sonnet-5-6|opus-5", name) else "high")

    def check(self, params: Json) -> None:
        if self.lifecycle == "retired":
            raise Refusal(f"model: {params['model']}", "not_found_error")
        if params["max_tokens"] > self.max_tokens:
            raise Refusal(f"max_tokens: at most {self.max_tokens} for this model")
        if "effort" in self.lacks and "effort" in (params.get("output_config") or {}):
            raise Refusal("This model does not support the effort parameter.")
        if "structured_outputs" in self.lacks and output_schema(params):
            raise Refusal("This model does not support output_config.format.")

    def thinks(self, params: Json) -> int:
        effort = (params.get("output_config") or {}).get("effort") or self.default_effort
        return self.thinking.get(effort, 0)

    def body(self, name: str, context_tokens: int) -> Json:
        able: Json = {each: {"supported": each not in self.lacks} for each in _CAPABILITIES}
        effort = {"supported": "effort" not in self.lacks}
        return {
            "id": name,
            "type": "model",
            "display_name": name,
            "created_at": "1970-01-01T00:00:00Z",
            "lifecycle": self.lifecycle,
            "max_input_tokens": self.context_tokens or context_tokens,
            "max_tokens": self.max_tokens,
            "capabilities": able | {"effort": effort | dict.fromkeys(EFFORTS, effort)},
        }


def cache_minimum(name: str) -> int:
    return next((least for names, least in _CACHE_MINIMUMS.items() if re.search(names, name)), 512)
