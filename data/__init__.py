"""Built-in specs, prompts, language tables and the sample."""

from functools import cache
from importlib.resources import files


@cache
def built_in_prompt(name: str) -> str:
    return (files(__name__) / "prompts" / f"{name}.md").read_text("utf-8").strip()
