"""Real worker processes, kept between runs: starting one costs more than most tests' work."""

import os
import sys
from collections import defaultdict
from contextlib import AbstractContextManager, ExitStack, contextmanager

from sourcemark.ingest.workers import Workers


class NoWorkers(AbstractContextManager):
    """Does the work in the calling process, for one that lives too briefly to keep workers."""

    def __init__(self, count=1):
        pass

    def __exit__(self, *_):
        pass

    def map(self, function, items):
        return ((item, function(item)) for item in items)


class WarmWorkers(ExitStack):
    def __init__(self):
        super().__init__()
        self._idle = defaultdict(list)

    @contextmanager
    def lend(self, count):
        """Workers that no other run is using, and that find the programs and modules we do."""
        idle = self._idle[count, os.environ.get("PATH"), *sys.path]
        pool = idle.pop() if idle else self.enter_context(Workers(count))
        try:
            yield pool
        finally:
            idle.append(pool)
