from itertools import pairwise

import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from support.arms import load
from support.curves import as_controlled, assert_continues, assert_within, random_walk
from support.rig import Rig, states
from support.torques import PinocchioTorques

from robotic_arm_ik import Limits, Planner, Trajectory
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.trajectory import first_violation
from robotic_arm_ik.trajectory.bounds import Bounds
from robotic_arm_ik.trajectory.parameterization.retiming import (
    quickest_along_path,
    slowed_for_torque,
)
from robotic_arm_ik.trajectory.profiles import PROFILES
from robotic_arm_ik.trajectory.profiles.time_optimal import path_through
from robotic_arm_ik.trajectory.spline_path import cubic_spline
from robotic_arm_ik.trajectory.torque_check import TorqueLimits

ARM, PROFILE = load("industrial_arm"), PROFILES["time_optimal"]
BOUNDS = Bounds.of(ARM.limits, ARM.dof)


def waypoints(seed, count=5):
    middle = BOUNDS.exact[:, 0].mean(axis=0)
    return middle + 1.2 * np.sin(random_walk(np.random.default_rng(seed), count, 6))


def toppra_duration(path, knots, torques=None):
    toppra = pytest.importorskip("toppra")

    class Path(toppra.interpolator.AbstractGeometricPath):
        dof, path_interval = ARM.dof, np.array([0, knots[-1]])

        def __call__(self, s, order=0):
            return path(s, order)

    constraints = [
        toppra.constraint.JointVelocityConstraint(ARM.limits.velocity),
        toppra.constraint.JointAccelerationConstraint(ARM.limits.acceleration),
    ]
    if torques:
        efforts = np.outer(ARM.effort_limits, [-1, 1])
        constraints.append(toppra.constraint.JointTorqueConstraint(torques, efforts, np.zeros(6)))
    grid = np.linspace(0, knots[-1], 2001)
    problem = toppra.algorithm.TOPPRA(constraints, Path(), grid, solver_wrapper="seidel")
    speeds = problem.compute_parameterization(0, 0)[1]
    return (2 * np.diff(grid) / (speeds[1:] + speeds[:-1])).sum()


def test_evenly_spaced_points_on_a_line_take_a_trapezoids_time():
    bounds = Bounds.of(Limits(velocity=2, acceleration=5), 1)
    move = PROFILE.from_rest(np.array([[0.0], [1], [2], [3]]), bounds)
    assert move.duration == pytest.approx(1.9, rel=0.004)
    assert move.times[1:3] == pytest.approx([0.7, 1.2], rel=0.004)


def test_a_worked_lift_under_a_force_limit():
    """1 kg is lifted by 1 m with 15 N: it speeds up at 5 m/s² and brakes at 25, in √0.48 s."""
    bounds = Bounds.of(Limits(velocity=100, acceleration=40), 1)
    lift = TorqueLimits(np.array([15.0]), lambda q, v, a: np.array((a, 10 + 0 * q)))
    move = slowed_for_torque(
        PROFILE.from_rest(np.array([[0.0], [1]]), bounds), bounds, lift, False, True
    )
    assert move.duration == pytest.approx(0.48**0.5, rel=0.008)


@pytest.mark.parametrize("payload", [None, 18.0])
@pytest.mark.parametrize("seed", range(2))
def test_it_is_within_a_percent_of_toppra_and_breaks_no_limit(seed, payload):
    points, judge = waypoints(seed), PinocchioTorques(ARM, payload or 0)
    planner = Planner(ARM, profile="time_optimal", check_torque=bool(payload), payload=payload or 0)
    move = planner.through(points[1:], points[0]).trajectory
    path = path_through(points, BOUNDS)
    optimum = toppra_duration(path, path.breakpoints, payload and judge.torques)
    assert move.duration == pytest.approx(optimum, rel=0.01)
    assert move(move.times) == pytest.approx(points, abs=1e-9)
    for curve in (move, as_controlled(move, ARM.limits)):
        assert_within(curve, ARM.limits, slack=0)
        assert not payload or 0.99 < judge.peak(curve, 4) <= 1


@pytest.mark.compiled
def test_a_line_of_the_tool_is_as_quick_as_toppra_makes_it():
    start, end = waypoints(3, 2)
    move = Planner(ARM, profile="time_optimal").along(ARM.fk(end), start).trajectory
    rows = move(np.linspace(0, move.duration, 30))
    knots = np.append(0, np.linalg.norm(np.diff(rows, axis=0), axis=1).cumsum())
    assert move.duration == pytest.approx(toppra_duration(CubicSpline(knots, rows), knots), 0.01)


@pytest.mark.compiled
def test_waypoints_at_the_position_limits_are_passed_without_stopping():
    rng, (lower, upper) = np.random.default_rng(0), BOUNDS.exact[:, 0]
    for _ in range(30):
        points = (1.4 * rng.uniform(lower, upper, (5, 6))).clip(lower, upper)
        move = quickest_along_path(path_through(points, BOUNDS), BOUNDS, None)
        assert first_violation(move, ARM.limits) is None
        assert first_violation(as_controlled(move, ARM.limits), ARM.limits) is None


@pytest.mark.parametrize(
    "offsets",
    [[0, 0, 0], [0, 1, 0], [0, 1, 1, 2], [0, 1e-8, 1], [0, 1e-7, 3e-7, 2e-7], [0, 1, 1 + 1e-8, 0]],
)
def test_odd_waypoints(offsets):
    points = ARM.default_seed + np.outer(offsets, [0.5, 0.1, 0, 0, 0, -0.3])
    move = PROFILE.from_rest(points, BOUNDS)
    assert first_violation(move, ARM.limits) is None
    assert move(move.times) == pytest.approx(points, abs=1e-9)
    assert move.duration <= PROFILE.stop_at_each(points, BOUNDS).duration
    assert_continues(move, Trajectory.hold(points[0]), 2)


@pytest.mark.compiled
def test_a_controller_keeps_the_limits_at_the_lowest_speed():
    planner, points = Planner(ARM, profile="time_optimal", speed_scale=1e-4), waypoints(0)
    controlled = as_controlled(planner.through(points[1:], points[0]).trajectory, planner.limits)
    assert controlled.coefficients.shape[1] == 4  # cubics: a quintic would overshoot at a step
    assert first_violation(controlled, planner.limits) is None


@pytest.mark.parametrize("ends", ["natural", "clamped"])
def test_the_spline_is_scipys(ends):
    knots, points, s = np.array([0, 0.01, 1, 1.5, 4]), waypoints(0), np.linspace(0, 4, 99)
    free = np.array([-np.inf, np.inf]).reshape(2, 1, 1)
    spline = cubic_spline(knots, points, free, ends == "clamped")
    assert spline(s) == pytest.approx(CubicSpline(knots, points, bc_type=ends)(s), abs=1e-10)


def test_overshoot_can_be_forbidden_and_times_can_be_given():
    planner, points = Planner(ARM, profile="time_optimal"), waypoints(1)
    for times in (None, [1, 2, 3, 4]):
        move = planner.through(points[1:], points[0], times, overshoot=False).trajectory
        for ends, span in zip(pairwise(points), pairwise(move.times)):
            q = move(np.linspace(*span, 50))
            assert (q > np.min(ends, 0) - 1e-6).all() and (q < np.max(ends, 0) + 1e-6).all()
    assert move([1, 2, 3, 4]) == pytest.approx(points[1:])


@pytest.mark.compiled
@pytest.mark.parametrize("streams", [False, True], ids=["controller", "stream"])
def test_the_simulated_arm_follows_it_and_stops_on_its_path(streams):
    points, rig = waypoints(0, 8), Rig(ARM, streams, q=ARM.default_seed, profile="time_optimal")
    whole = rig.executor.planner.through(points, ARM.default_seed).trajectory
    outcomes = []
    rig.submit(Request(lambda planner, start: planner.through(points, start), outcomes.append))
    rig.run(whole.duration / 2)
    rig.executor.stop()
    rig.settle()
    assert states(outcomes) == ["accepted", "stopped"] and rig.worst_share_of_limits() < 1.005
    times = np.linspace(0, whole.duration, 20_000)
    gaps = np.linalg.norm(whole(times) - rig.sim.q, axis=1)
    assert gaps.min() < 1e-3 and times[gaps.argmin()] < whole.duration / 2 + 0.5
