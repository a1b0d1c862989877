"""No document is lost, no usable answer is paid for twice, and no summary is false."""

import os

import pytest

from support.simulation import Night

pytestmark = pytest.mark.xdist_group("forked")

SCHEDULES = int(os.environ.get("SOURCEMARK_TEST_SCHEDULES", 1))


@pytest.mark.parametrize("schedule", range(SCHEDULES))
def test_a_night_of_faults_and_kills_ends_as_a_calm_one(desk, server, database, schedule):
    Night(desk, server, seed=f"{database} {schedule}").play()
