import numpy as np
import pytest
from scipy.interpolate import BPoly
from support.arms import load
from support.curves import as_controlled, assert_within, random_walk, sample_times

from robotic_arm_ik import (
    InputError,
    Limits,
    Planner,
    Trajectory,
    constant_acceleration,
    minimum_snap,
)
from robotic_arm_ik.trajectory.points import Points, controller_points, interpolate

LIMITS = Limits(lower=-1, upper=1, velocity=2, acceleration=5)
ARM = load("industrial_arm")
BRISK = [
    ("minimum_snap", Limits(velocity=3, acceleration=40)),
    ("minimum_snap", Limits(velocity=3, acceleration=40, jerk=40_000)),
    ("constant_acceleration", Limits(velocity=3, acceleration=40)),
]


@pytest.mark.parametrize("orders", [1, 2, 3])
def test_interpolation_is_hermites(orders):
    values = np.random.default_rng(orders).normal(size=(orders, 4, 2))
    times, t = np.array([0, 0.5, 0.6, 2]), np.linspace(0, 2, 77)
    reference = BPoly.from_derivatives(times, values.swapaxes(0, 1))
    assert interpolate(Points(times, *values))(t) == pytest.approx(reference(t))


@pytest.mark.parametrize("limits", [LIMITS, LIMITS.replace(jerk=10)])
@pytest.mark.parametrize("count", [2, 5])
def test_the_controllers_curve_keeps_the_limits_and_the_path(limits, count):
    move = minimum_snap(
        random_walk(np.random.default_rng(count), count, 3, 1).clip(-1, 1), limits=limits
    )
    points, t = controller_points(move, limits), sample_times(move)
    assert points.times[0] == 0 and len(points.times) < 20 * count
    assert not points.velocities[-1].any() and points.accelerations is not None
    assert abs(points.positions).max() <= 1
    assert_within(interpolate(points), limits)
    assert abs(interpolate(points)(t) - move(t)).max() < 1e-6


def test_constant_acceleration_needs_only_its_breakpoints():
    move = constant_acceleration([[-1, 0], [1, 0.3]], limits=LIMITS)
    points = controller_points(move, LIMITS)
    assert points.times == pytest.approx(move.breakpoints) and points.accelerations is None
    assert_within(interpolate(points), LIMITS)


@pytest.mark.parametrize("sliver", [1e-13, 4e-10, 3e-7, 1e-5, 2e-4])
@pytest.mark.parametrize("profile", [minimum_snap, constant_acceleration])
def test_slivers_of_a_splice_do_no_harm(profile, sliver):
    move = profile([[-1, 0], [0.9, 0.5], [0, -1]], limits=LIMITS)
    knot = move.breakpoints[1]
    spliced = move.between(knot - sliver, knot + 0.1).then(move.between(knot + 0.1, move.duration))
    assert (np.diff(np.round(controller_points(spliced, LIMITS).times * 1e9)) > 0).all()
    assert_within(as_controlled(spliced, LIMITS), LIMITS, slack=1e-3)


def assert_is_run_as_planned(move, given_limits, kept_limits):
    run, t = as_controlled(move, given_limits), sample_times(move, 3)
    assert_within(run, kept_limits, slack=1e-3)
    assert abs(run(t) - move(t)).max() < 1e-5
    assert run(run.duration) == pytest.approx(move(move.duration), abs=1e-13)


def assert_stops_near_either_end_are_run_as_planned(planner, move):
    random, shares = np.random.default_rng(0), np.geomspace(1e-4, 0.3, 40)
    for when in move.duration * np.append(shares, 1 - shares):
        stop = planner.unscaled.brake(move.between(when, move.duration))
        whole = move.between(0, when).then(stop)
        lead_in = min(10 ** random.uniform(-8, -2), when)
        sent = whole.between(when - lead_in, whole.duration)
        assert_is_run_as_planned(sent, planner.limits, planner.unscaled.limits)


@pytest.mark.parametrize(("size", "speed_scale"), [(1e-5, 1.0), (0.03, 1.0), (0.03, 0.1)])
@pytest.mark.parametrize(("profile", "limits"), BRISK)
def test_a_stop_from_low_speed_keeps_the_limits(profile, limits, size, speed_scale):
    planner = Planner(ARM, limits=limits, profile=profile, speed_scale=speed_scale)
    move = planner.to_joints(ARM.home + size * np.linspace(1, 0.3, 6), ARM.home).trajectory
    assert_stops_near_either_end_are_run_as_planned(planner, move)


def test_a_stop_on_another_planners_cubic_keeps_the_limits():
    """Unlike our own curves, it accelerates hard right up to its end."""
    cubic = interpolate(Points([0, 0.05], [ARM.home, ARM.home + 0.01], np.zeros((2, 6))))
    assert_stops_near_either_end_are_run_as_planned(Planner(ARM, limits=BRISK[0][1]), cubic)


@pytest.mark.parametrize(("profile", "limits"), BRISK)
def test_tiny_moves_and_their_last_instants_keep_the_limits(profile, limits):
    planner = Planner(ARM, limits=limits, profile=profile)
    for size in np.geomspace(1e-8, 1e-4, 20):
        move = planner.to_joints(ARM.home + size * np.linspace(-1, 1, 6), ARM.home).trajectory
        for start in move.duration * np.array([0, 0.3, 0.49999, 0.7, 0.99]):
            rest = move.between(start, move.duration)
            assert_is_run_as_planned(rest, planner.limits, planner.limits)


def test_a_hold_is_a_point_or_two():
    assert controller_points(Trajectory.hold([0.5]), LIMITS).times.tolist() == [0]
    assert controller_points(Trajectory.hold([0.5], 2), LIMITS).times.tolist() == [0, 2]
    assert as_controlled(Trajectory.hold([0.5]), LIMITS)(1.0) == [0.5]


def test_what_a_controller_cannot_take_is_refused():
    with pytest.raises(InputError, match="end at rest"):
        controller_points(minimum_snap([0, 1], times=[0, 2], end=1), LIMITS)
    with pytest.raises(InputError, match="the limit is 100000"):
        interpolate(Points(np.arange(100_001), np.zeros((100_001, 1))))
    with pytest.raises(InputError, match="the limit is 100000"):
        controller_points(Trajectory(np.arange(100_002), np.zeros((100_001, 1, 1))), LIMITS)
    with pytest.raises(InputError, match="shape"):
        interpolate(Points([0, 1], [[0], [1]], [[0]]))
