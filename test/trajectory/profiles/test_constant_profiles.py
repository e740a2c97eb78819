import math

import numpy as np
import pytest
from support.curves import assert_within, largest_step, random_walk, usage

from robotic_arm_ik import (
    InputError,
    Limits,
    constant_acceleration,
    constant_derivative,
    constant_velocity,
    steps,
)
from robotic_arm_ik.trajectory import LimitError


def test_worked_integer_steps():
    goal = (10, 20, 15)
    assert steps((0, 0, 0), goal, 10)[:, 2].tolist() == [0, 1, 3, 4, 6, 7, 9, 10, 12, 13, 15]
    speeding = steps((0, 0, 0), goal, 4, "constant_acceleration")
    assert speeding.tolist() == [[0, 0, 0], [1, 2, 1], [3, 6, 4], [6, 12, 9], [10, 20, 15]]
    assert steps(20, 5, 4, "constant_acceleration").ravel().tolist() == [20, 19, 16, 11, 5]


def test_integer_steps_neither_overflow_nor_fall_short():
    huge = 2**63 - 1
    path = steps([-huge], [huge], 1000, "constant_acceleration")
    assert path[500, 0] == -huge + 2 * huge * 500 * 501 // (1000 * 1001)
    assert path[-1, 0] == huge
    assert steps(np.uint8([200]), np.uint8([197]), 50)[[0, 16, 17, 50], 0].tolist() == [
        200,
        200,
        199,
        197,
    ]


def test_float_steps_arrive_exactly():
    path = steps([0.1, 1], [0.7, -2], 3, "constant_acceleration")
    assert path[-1].tolist() == [0.7, -2.0]
    assert np.diff(path[:, 0]) == pytest.approx([0.1, 0.2, 0.3])


@pytest.mark.parametrize(
    "arguments",
    [(0, 1, 0), (0, 1, 2.5), (0, 1, 10**9), ([0], [1, 2], 3), (0, np.nan, 3), (0, 1, 3, "snap")],
)
def test_bad_steps_are_refused(arguments):
    with pytest.raises(InputError):
        steps(*arguments)


def test_worked_constant_pop():
    assert constant_derivative([1] * 7, 2.0)(2.0) == pytest.approx([331 / 45])


@pytest.mark.parametrize("order", [3, 4, 5, 6])
def test_the_highest_derivative_is_constant(order):
    state = np.random.default_rng(order).normal(size=(order + 1, 2))
    move = constant_derivative(state, 1.5)
    assert np.array([move(0, k) for k in range(order + 1)]) == pytest.approx(state)
    assert move(1.2, order) == pytest.approx(state[-1])


@pytest.mark.parametrize(("distance", "seconds"), [(0.5, 2 * math.sqrt(0.1)), (0.8, 0.8), (3, 1.9)])
def test_worked_trapezoids(distance, seconds):
    move = constant_acceleration([0, distance], limits=Limits(velocity=2, acceleration=5))
    assert move.duration == pytest.approx(seconds, rel=1e-12)
    assert move(seconds) == pytest.approx([distance])


def test_joints_share_one_time_optimal_line():
    rng = np.random.default_rng(0)
    for _ in range(20):
        limits = Limits(velocity=rng.uniform(0.5, 3, 4), acceleration=rng.uniform(1, 9, 4))
        start, goal = rng.normal(size=(2, 4))
        move = constant_acceleration([start, goal], limits=limits)
        v, a = ((most / abs(goal - start)).min() for most in (limits.velocity, limits.acceleration))
        assert move.duration == pytest.approx(2 / a**0.5 if v * v / a >= 1 else 1 / v + v / a)
        shares = (move(np.linspace(0, move.duration, 30)) - start) / (goal - start)
        assert np.ptp(shares, axis=1).max() < 1e-9
        assert_within(move, limits)


def test_trapezoids_stop_at_each_waypoint_and_take_repeats():
    waypoints = random_walk(np.random.default_rng(1), 5, 3)[[0, 0, 1, 2, 2, 3, 4, 4]]
    move = constant_acceleration(waypoints, limits=Limits(velocity=1, acceleration=5))
    assert move(move.times) == pytest.approx(waypoints)
    assert move(move.times, 1) == pytest.approx(0 * waypoints, abs=1e-9)
    assert largest_step(move, 1) < 1e-9


def test_trapezoids_at_given_times():
    limits = Limits(velocity=2, acceleration=5)
    move = constant_acceleration([0, 3, 3], times=[0, 2, 3], limits=limits)
    assert move([2, 2.5]).ravel() == pytest.approx([3, 3])
    assert usage(move, limits)[:2] == pytest.approx([1, 0.8])
    with pytest.raises(LimitError, match="acceleration of joint 0"):
        constant_acceleration([0, 3], times=[0, 1.8], limits=limits)


def test_constant_acceleration_says_that_it_cannot_honour_jerk():
    with pytest.warns(UserWarning, match="cannot honour the jerk"):
        constant_acceleration([0, 1], limits=Limits(acceleration=1, jerk=1))


def test_constant_velocity():
    waypoints = [[0, 0], [1, 4], [1, 4], [-2, 4]]
    move = constant_velocity(waypoints, limits=Limits(velocity=[1, 2]))
    assert move.times.tolist() == [0, 2, 2, 5]
    assert move([1, 3], 1).tolist() == [[0.5, 2], [-1, 0]]
    assert constant_velocity(waypoints, times=[0, 1, 2, 3])(0.5).tolist() == [0.5, 2]
    with pytest.raises(LimitError, match="velocity of joint 1 reaches 4"):
        constant_velocity(waypoints, times=[0, 1, 2, 3], limits=Limits(velocity=3))


@pytest.mark.parametrize("profile", [constant_acceleration, constant_velocity])
def test_a_profile_needs_something_to_take_its_times_from(profile):
    with pytest.raises(InputError, match="times"):
        profile([0, 1], limits=Limits(lower=-1))
