"""Work that goes wrong in each way a reader can, for the workers to run."""

import ctypes
import mmap
import os
import subprocess
import sys
import time
from pathlib import Path

from sourcemark.ingest.workers import heartbeat


def act(what):
    match what:
        case "hang":
            ctypes.PyDLL(None).sleep(120)  # in C code, which keeps the interpreter's lock
        case "crash":
            ctypes.string_at(0)
        case "hoard":
            held = b"x" * 300_000_000
            time.sleep(60)
            return len(held)
        case "reserve":
            with mmap.mmap(-1, 2_000_000_000):
                time.sleep(0.3)
        case "plod":
            for _ in range(8):
                time.sleep(0.3)
                heartbeat()
        case "chatter":
            os.write(1, b"noise")
            os.write(2, b"noise")
        case "raise":
            raise KeyError(what)
    return what


def hang_with_a_child(report):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
    Path(report).write_text(f"{os.getpid()} {child.pid}\n")
    act("hang")


def read_or_crash(originals, location):
    from sourcemark.pipeline.stages.read.worker import read_file

    return act("crash") if location.endswith("0001.txt") else read_file(originals, location)


def process_id(_):
    return os.getpid()
