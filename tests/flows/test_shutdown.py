"""`serve` hears a stop whenever it comes."""

import subprocess
import sys

from support.postgres import free_port
from support.served import listening

STOPPED_IN_A_FINALISER = """
import signal, sys
from sourcemark.cli import main

class Doomed:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

def as_the_server_starts(event, arguments):
    if event == "subprocess.Popen" and "sourcemark.flows.server.process" in arguments[1]:
        Doomed()

sys.addaudithook(as_the_server_starts)
main()
"""


def test_a_stop_while_starting_is_heard_even_in_a_finaliser(desk):
    port = free_port()
    command = [sys.executable, "-c", STOPPED_IN_A_FINALISER, "serve", "--port", str(port)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=90)
    assert (ended.returncode, ended.stdout) == (0, "")
    assert not listening(port)
