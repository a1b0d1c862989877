"""The column that `eval` and `learn` share."""

from typing import Any

ESTABLISHED = "Established: right"


def established(scored: dict[str, Any]) -> str:
    sure = scored["established"]
    return f"{sure['right']:,} of {sure['right'] + sure['wrong']:,}"
