"""Real processes, forked from one that has the imports done, so that they start at once."""

import multiprocessing
import os

from sourcemark.cli import main

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        "support.simulation",
        "sourcemark.batches.exchange",
        "sourcemark.ingest.readers.text",
        "alembic.command",
        "genai_prices",
    ]
)


def _command(words, folder, env, stdout, stderr):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    os.dup2(stdout.fileno(), 1)
    os.dup2(stderr.fileno(), 2)
    main(words)


class Forked:
    """The command line in such a process. What it prints must fit in a pipe."""

    def __init__(self, *words):
        ours, theirs = zip(*(PROCESSES.Pipe(duplex=False) for _ in range(2)), strict=True)
        arguments = list(map(str, words)), os.path.realpath("."), dict(os.environ), *theirs
        self._process = PROCESSES.Process(target=_command, args=arguments)
        self._process.start()
        self.kill = self._process.kill
        self.stdout, self.stderr = (os.fdopen(os.dup(end.fileno())) for end in ours)

    def wait(self):
        """Its exit status."""
        self._process.join()
        return self._process.exitcode
