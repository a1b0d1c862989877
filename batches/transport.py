"""What carries requests to a model, and replies back."""

from typing import Protocol


class Paused(Exception):
    """The run cannot go on until a person acts. The message says why, and what to do."""


class Transport(Protocol):
    """It takes requests from the ledger's queue and stores what comes back, reading neither.

    Each step is bounded, says whether anything changed, and may raise `Paused`.
    """

    def send(self) -> bool: ...

    def collect(self) -> bool: ...
