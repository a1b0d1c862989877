"""Built-in specs, prompts, language tables and the sample."""

from functools import cache
from importlib.resources import files
from pathlib import Path


def built_in_specs() -> dict[str, Path]:
    folder = Path(str(files(__name__))) / "specs"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


@cache
def built_in_prompt(name: str) -> str:
    return (files(__name__) / "prompts" / f"{name}.md").read_text("utf-8").strip()
