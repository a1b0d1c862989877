"""Hearing that `serve` is asked to stop."""

import sys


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
