"""`serve` hears a stop whenever it comes. This file stops the shared one, so it comes last."""

import pytest

from support.forking import Forked
from support.postgres import free_port
from support.served import alive, fill, listening, sendings, until

pytestmark = pytest.mark.xdist_group("prefect")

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
main(["serve", "--port", "{}"])
"""


def test_a_stop_while_starting_is_heard_even_in_a_finaliser(desk):
    port = free_port()
    process = Forked("-c", STOPPED_IN_A_FINALISER.format(port))
    assert (process.communicate(timeout=90)[0], process.returncode) == ("", 0)
    assert not listening(port)


def test_a_stop_marks_what_it_cuts_short_and_leaves_no_process(served):
    fill(served, 33)
    served.model.hold()
    night = served.trigger("nightly")
    until(lambda: sendings(served, 33))
    family = served.family(night)

    assert served.stop() == 0

    until(lambda: not any(map(alive, family)), seconds=30)
    assert served.sql("SELECT tags FROM flow_run WHERE id = ?", night) == [('["interrupted"]',)]
    states = served.sql("SELECT type FROM flow_run_state WHERE flow_run_id = ?", night)
    assert ("CANCELLING",) not in states  # or it would pass for a person's doing
