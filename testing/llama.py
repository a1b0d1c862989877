"""The dialect of llama.cpp's server: one model, no batches, and a schema on one route only."""

from sourcemark.testing.account import Account
from sourcemark.testing.calls import Json, Reply, blocks_of
from sourcemark.testing.refusals import Refusal


def listing(name: str, context_tokens: int) -> Json:
    served = {"id": name, "owned_by": "llamacpp", "meta": {"n_ctx": context_tokens}}
    return {"models": [{"name": name, "capabilities": ["completion"]}], "data": [served]}


def complete(account: Account, name: str, chat: Json) -> Json:
    """Answer `/v1/chat/completions`. The call's `params` are in the Messages API's shape."""
    turns = [{"role": m["role"], "content": blocks_of(m["content"])} for m in chat["messages"]]
    if any(block["type"] != "text" for turn in turns for block in turn["content"]):
        raise Refusal("image input is not supported", "server_error", 500)
    params = {
        "model": name,
        "max_tokens": min(chat["max_tokens"], account.limits.context_tokens),
        "system": [b for turn in turns if turn["role"] == "system" for b in turn["content"]],
        "messages": [turn for turn in turns if turn["role"] != "system"],
    }
    if form := chat.get("response_format"):
        schema = form["json_schema"]["schema"]
        params["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    try:
        work = account.answer(params)
    except Refusal as refusal:
        if "too long" not in str(refusal):
            raise
        said = "request exceeds the available context size"
        raise Refusal(said, "exceed_context_size_error", 400) from None
    if not (isinstance(reply := work.outcome, Reply) and work.usage):
        raise Refusal("The test server was asked to fail here.", "server_error", 500)
    finish = "stop" if reply.stop_reason == "end_turn" else "length"
    return {
        "id": f"chatcmpl-{work.name}",
        "model": name,
        "choices": [{"finish_reason": finish, "message": {"content": reply.text}}],
        "usage": {
            "prompt_tokens": work.usage["input_tokens"],
            "completion_tokens": work.usage["output_tokens"],
        },
    }
