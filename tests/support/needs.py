"""Skips for what a machine may lack: system programs and the public test data."""

import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"


def program(name, *, also_in=()):
    """The program's path. Without it the test skips, or fails where CI has installed it."""
    path = os.pathsep.join([os.environ.get("PATH", ""), *map(str, also_in)])
    if found := shutil.which(name, path=path):
        return found
    stop = pytest.fail if os.environ.get("SOURCEMARK_TEST_NO_SKIP") else pytest.skip
    return stop(f"{name} is not installed")


def chromium():
    """The build without a browser's windows if there is one, since it takes far less CPU."""
    return shutil.which("chromium-headless-shell") or program("chromium")


def shared(relative):
    """A path in the public test data beside the checkout. Without it the test skips."""
    if not (SHARED / relative).exists():
        pytest.skip(f"../shared/{relative} is absent")
    return SHARED / relative


def memory():
    """A folder that is kept in memory, if there is one with room."""
    folder = "/dev/shm"
    if not os.access(folder, os.W_OK) or os.statvfs(folder).f_flag & os.ST_NOEXEC:
        return None
    return folder if shutil.disk_usage(folder).free > 4 << 30 else None
