"""Hearing that a server is asked to stop."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def on_stop(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


class Stop:
    """A signal handler that takes note, for the code that waits to act on.

    One that raised could land in a finaliser, where Python discards the exception and goes on.
    """

    asked = False

    def __call__(self, *_: object) -> None:
        self.heed()  # a second signal does not wait
        self.asked = True

    def heed(self) -> None:
        if self.asked:
            sys.exit(0)
