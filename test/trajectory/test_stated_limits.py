"""The rows of docs/limits.md on trajectories and plans, at each limit and just past it."""

import numpy as np
import pytest
from support.arms import load

from robotic_arm_ik import InputError, Limits, Planner, Trajectory, constant_velocity, minimum_snap
from robotic_arm_ik.planning.cartesian import ik_tracking
from robotic_arm_ik.trajectory.points import Points, controller_points, interpolate

pytestmark = pytest.mark.compiled
ARM = load("industrial_arm")
HOME = ARM.home


def standing(count, dof=1):
    return constant_velocity(np.zeros((count, dof)), times=np.arange(count))


def line(count):
    return np.linspace(HOME, HOME + 0.1, count)


ROWS = {  # a call, what it gives, the limit, and the first value past it
    "waypoints": (lambda n: len(standing(n).times), 200_000, 200_001),
    "waypoints of retime": (
        lambda n: len(Planner(ARM).retime(line(n)).trajectory.times),
        200_000,
        200_001,
    ),
    "position": (lambda x: constant_velocity([0, x], times=[0, 1])(1.0)[0], 1e12, 1e12 + 1),
    "rate": (lambda x: minimum_snap([0, 1], times=[0, 1], start=x)(0.0, 1)[0], 1e12, 1e12 + 1),
    "given duration": (lambda t: minimum_snap([0, 1], times=[0, t]).duration, 1e7, 1e7 + 1e-3),
    "chosen duration": (
        lambda t: constant_velocity([0, t], limits=Limits(velocity=1)).duration,
        1e7,
        1e7 + 1e-3,
    ),
    "degree": (lambda n: np.log2(Trajectory([0, 2], np.eye(n + 1)[None, :, n:])(2.0)[0]), 7, 8),
    "points for a controller": (
        lambda n: len(controller_points(standing(n), Limits(velocity=1)).times),
        100_000,
        100_001,
    ),
    "points of a message": (
        lambda n: len(interpolate(Points(np.arange(n), np.zeros((n, 1)))).times),
        100_000,
        100_001,
    ),
    "waypoints of a plan": (
        lambda n: Planner(ARM).through(line(n), HOME, np.arange(1, n + 1)).trajectory.duration,
        10_000,
        10_001,
    ),
    "poses of a plan": (
        lambda n: len(Planner(ARM).along(ARM.fk(line(n)), HOME).trajectory.times) - 1,
        10_000,
        10_001,
    ),
    "duration of a plan": (
        lambda t: Planner(ARM).through([HOME + 0.1], HOME, [t]).trajectory.duration,
        86_400,
        86_400.001,
    ),
}


@pytest.mark.parametrize("row", ROWS)
def test_the_limit_is_taken_and_the_next_value_is_refused(row):
    call, limit, past = ROWS[row]
    assert call(limit) == limit
    with pytest.raises(InputError) as refusal:
        call(past)
    assert f"limit is {limit:g}" in str(refusal.value) or f"0 to {limit}" in str(refusal.value)


def test_waypoints_times_joints():
    assert standing(100_000, 40).dof == 40
    with pytest.raises(InputError, match="4000001 numbers; the limit is 4000000"):
        standing(97_561, 41)


def test_ik_steps_along_a_tool_path(monkeypatch):
    """Tracking 50,000 steps takes long, so the exact edge is tried on a lower limit."""
    far = np.tile(ARM.fk(HOME), (1001, 1, 1))
    far[::2, 0, 3] += 1.0  # 1001 m, in steps of 2 cm at most
    with pytest.raises(InputError, match="limit of 50000"):
        Planner(ARM).along(far, HOME)
    monkeypatch.setattr(ik_tracking, "MAX_SAMPLES", 100)
    assert Planner(ARM).along(ARM.fk(line(101)), HOME).success  # a step to each further pose
    with pytest.raises(InputError, match="limit of 100"):
        Planner(ARM).along(ARM.fk(line(102)), HOME)
