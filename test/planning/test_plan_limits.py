"""The limits of a plan in docs/limits.md: each holds at its value, and refuses one more."""

import numpy as np
import pytest
from support.arms import load

from robotic_arm_ik import InputError, Planner

pytestmark = pytest.mark.compiled


@pytest.fixture(scope="module")
def arm():
    return load("industrial_arm")


def test_waypoints(arm):
    waypoints = arm.home + np.linspace(1e-4, 0.5, 10_001)[:, None]
    planner = Planner(arm, profile="constant_acceleration")
    assert len(planner.through(waypoints[1:], arm.home).trajectory.times) == 1 + 10_000
    with pytest.raises(InputError, match="the limit is 10000"):
        planner.through(waypoints, arm.home)


def test_poses(arm):
    poses = arm.fk(arm.home + np.linspace(1e-4, 0.5, 10_001)[:, None])
    assert len(Planner(arm).along(poses[1:], arm.home).trajectory.times) == 1 + 10_000
    with pytest.raises(InputError, match="the limit is 10000"):
        Planner(arm).along(poses, arm.home)


def test_duration(arm):
    planner, goal = Planner(arm), [arm.home + 0.1]
    assert planner.through(goal, arm.home, [86_400]).trajectory.duration == 86_400
    with pytest.raises(InputError, match="the limit is 86400 s"):
        planner.through(goal, arm.home, [86_401])
