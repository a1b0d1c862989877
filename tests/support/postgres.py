"""A real PostgreSQL server on loopback, started for the tests and stopped after them."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

from support.needs import memory, program


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def server():
    """Gives a function that makes a database, empty or a copy, and returns its URL."""
    import psycopg

    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    programs = Path(program("initdb", also_in=debian)).resolve().parent
    folder, port = Path(tempfile.mkdtemp(prefix="postgres-", dir=memory())), free_port()
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    if user:
        shutil.chown(folder, user)

    def call(name, *arguments):
        command = [programs / name, "-D", folder / "data", *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    def new_database(copy_of="template1"):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{address}/postgres", autocommit=True) as connection:
            template = copy_of.rpartition("/")[2]
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
        return f"{address}/{name}"

    address = f"postgresql://postgres@127.0.0.1:{port}"
    call("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
    flags = f"-p {port} -h 127.0.0.1 -k {folder} -F -c full_page_writes=off -c jit=off"
    flags += " -c autovacuum=off -c wal_level=minimal -c max_wal_senders=0"
    call("pg_ctl", "-l", folder / "log", "-o", flags, "-w", "start")
    try:
        yield new_database
    finally:
        call("pg_ctl", "-m", "immediate", "stop")
        shutil.rmtree(folder)
