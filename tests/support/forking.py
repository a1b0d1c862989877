"""Real processes, forked from one that has the imports done, so that they start at once."""

import atexit
import multiprocessing.forkserver
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from sourcemark.cli import main
from sourcemark.pipeline.operations import run
from support.warm import NoWorkers

PROCESSES = multiprocessing.get_context("forkserver")
_LOADED = [
    "support.simulation",
    "sqlalchemy.dialects.postgresql",
    "psycopg",
    "support.rehearsal",
]
PROCESSES.set_forkserver_preload(_LOADED)


def load_too(*modules):
    """Only a saving, which is lost if a process was forked before."""
    PROCESSES.set_forkserver_preload([*_LOADED, *modules])
    multiprocessing.forkserver.ensure_running()


def take_over(env, *, workers):
    """In a new process: take the environment of whoever asked for it."""
    if not workers:
        run.Workers = NoWorkers
    os.environ.clear()
    os.environ.update(env)
    if prefect := sys.modules.get("prefect.context"):  # it read its settings as it was imported
        prefect.refresh_global_settings_context()


def _command(words, workers, folder, env, stdout, stderr):
    os.chdir(folder)
    os.dup2(stdout.fileno(), 1)
    os.dup2(stderr.fileno(), 2)
    take_over(env, workers=workers)
    try:
        if words[0] == "-c":
            exec(words[1], {"__name__": "script"})
        else:
            main(words, prog_name="python -m sourcemark")
    finally:
        atexit._run_exitfuncs()  # a forked process skips them, and Prefect's send its last events


class Forked:
    """The command line, or `-c` and a script, in such a process, like a `subprocess.Popen`."""

    def __init__(self, *words, workers=True):
        ours, theirs = zip(*(PROCESSES.Pipe(duplex=False) for _ in range(2)), strict=True)
        arguments = list(map(str, words)), workers, os.path.realpath("."), dict(os.environ), *theirs
        self._process = process = PROCESSES.Process(target=_command, args=arguments)
        process.start()
        self.pid, self.kill, self.terminate = process.pid, process.kill, process.terminate
        self.stdout, self.stderr = (os.fdopen(os.dup(end.fileno())) for end in ours)
        for end in (*ours, *theirs):
            end.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stdout.close()
        self.stderr.close()
        self.wait()

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.returncode is not None, "it never ended"
        return self.returncode

    def communicate(self, timeout=None):
        threads = ThreadPoolExecutor(2)
        reads = [threads.submit(stream.read) for stream in (self.stdout, self.stderr)]
        threads.shutdown(wait=False)
        printed = tuple(read.result(timeout) for read in reads)
        self.wait(timeout)
        return printed
