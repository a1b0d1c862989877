import itertools
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from sourcemark.ingest.workers import Lost, Workers, heartbeat
from support import mishaps


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def workers():
    with Workers(2, memory=150_000_000) as pool:
        yield pool


def test_every_item_comes_back_once_with_its_result(workers):
    assert sorted(workers.map(abs, range(-500, 0))) == [(n, -n) for n in range(-500, 0)]


def test_large_items_and_results_pass(workers):
    items = [bytes([n]) * 8_000_000 for n in range(4)]
    assert [item == result for item, result in workers.map(bytes, items)] == [True] * 4


def test_items_are_drawn_only_a_few_ahead(workers):
    counter = itertools.count()
    next(workers.map(abs, counter))
    assert next(counter) < 20


@pytest.mark.parametrize(("mishap", "reason"), [("crash", "crashed"), ("hoard", "memory")])
def test_a_mishap_costs_only_its_item(workers, mishap, reason):
    results = dict(workers.map(mishaps.act, ["a", mishap, "b", "c"]))
    assert reason in results.pop(mishap).reason
    assert results == {"a": "a", "b": "b", "c": "c"}


def test_the_time_limit_counts_from_the_last_sign_of_progress():
    with Workers(2, seconds=1.5) as pool:
        results = dict(pool.map(mishaps.act, ["hang", "plod", "a"]))
    lost = Lost("it made no progress for 1.5 seconds")
    assert results == {"hang": lost, "plod": "plod", "a": "a"}


def test_a_heartbeat_outside_a_worker_does_nothing(capfd):
    heartbeat()
    assert capfd.readouterr() == ("", "")


def test_address_space_that_is_only_reserved_is_not_counted(workers):
    assert dict(workers.map(mishaps.act, ["reserve"])) == {"reserve": "reserve"}


def test_what_a_library_prints_is_dropped(capfd):
    with Workers(1) as pool:
        assert dict(pool.map(mishaps.act, ["chatter"])) == {"chatter": "chatter"}
    assert capfd.readouterr() == ("", "")


def test_an_exception_is_raised_in_the_caller_and_the_workers_carry_on(workers):
    with pytest.raises(KeyError):
        list(workers.map(mishaps.act, ["raise", "a", "b"]))
    assert dict(workers.map(mishaps.act, ["c"])) == {"c": "c"}


def test_a_worker_that_died_while_idle_costs_nothing():
    with Workers(1) as pool:
        [(_, pid)] = pool.map(mishaps.process_id, [0])
        os.kill(pid, signal.SIGKILL)
        assert eventually(lambda: is_gone(pid))
        [(_, successor)] = pool.map(mishaps.process_id, [0])
    assert successor != pid
    assert is_gone(successor)


def test_workers_outlive_the_thread_that_started_them():
    with Workers(1) as pool:
        with ThreadPoolExecutor(1) as thread:
            first = thread.submit(list, pool.map(mishaps.process_id, [0])).result()
        assert list(pool.map(mishaps.process_id, [0])) == first


def test_an_unguarded_script_runs_once_even_in_a_daemonic_process(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import multiprocessing\n"
        "from sourcemark.ingest.workers import Workers\n"
        "multiprocessing.current_process().daemon = True\n"
        "print('started')\n"
        "with Workers(2) as workers:\n"
        "    print(sorted(workers.map(abs, [-1, -2])))\n"
    )
    output = subprocess.check_output([sys.executable, script], text=True, stderr=subprocess.STDOUT)
    assert output == "started\n[(-2, 2), (-1, 1)]\n"


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_stuck_worker_and_its_programs_end_quietly_with_the_parent(tmp_path, ending):
    report = tmp_path / "pids"
    script = (
        "import contextlib, signal, sys\n"
        "from sourcemark.ingest.workers import Workers\n"
        "from support.mishaps import hang_with_a_child\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "with contextlib.suppress(KeyboardInterrupt), Workers(1) as workers:\n"
        "    list(workers.map(hang_with_a_child, sys.argv[1:]))\n"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, report],
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as parent:
        started = eventually(lambda: report.exists() and report.read_text().endswith("\n"))
        os.killpg(parent.pid, ending)
        assert started
        assert parent.communicate()[1] == b""
    assert eventually(lambda: all(is_gone(int(pid)) for pid in report.read_text().split()))
