"""Imported by the process that others fork from: one small run, so that each starts warm.

A first run spends over a second on late imports, the migration, SQL and the SDK's models.
"""

import gc
import os
import tempfile
import threading
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

from sourcemark.pipeline.operations import run
from sourcemark.testing import Server
from support import shortcuts
from support.desk import Desk
from support.warm import NoWorkers

gc.set_threshold(50_000)
shortcuts.install(copy=False)  # rival processes must truly race to make the tables
with (
    tempfile.TemporaryDirectory() as folder,
    chdir(folder),
    Server() as server,
    patch.dict(os.environ, server.env),
    patch.object(run, "Workers", NoWorkers),
):
    for name in [name for name in os.environ if name.startswith("SOURCEMARK_")]:
        del os.environ[name]
    desk = Desk(Path(folder))
    desk.bills(1)
    desk.run(engine="batch", out="findings.jsonl")
for thread in set(threading.enumerate()) - {threading.current_thread()}:
    thread.join(5)  # one that held a lock at a fork would hold it for good
tempfile.tempdir = None  # each process has its own environment to find it in
gc.freeze()
