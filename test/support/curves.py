"""Judges curves by dense samples, apart from the exact checks that the package makes itself."""

import numpy as np

from robotic_arm_ik.trajectory.points import controller_points, interpolate


def sample_times(move, each=40):
    """Inside every piece, however short."""
    shares = (np.arange(each) + 0.5) / each
    starts, durations = move.breakpoints[:-1, None], np.diff(move.breakpoints)[:, None]
    return np.union1d(starts + durations * shares, np.linspace(0, move.duration, 400))


def usage(move, limits):
    """The largest share that the move uses of its velocity, acceleration and jerk limits."""
    t = sample_times(move)
    most = (limits.velocity, limits.acceleration, limits.jerk)
    return np.array([(abs(move(t, order)) / most[order - 1]).max() for order in (1, 2, 3)])


def assert_within(move, limits, slack=2e-6):
    q = move(sample_times(move))
    assert (q >= limits.lower - 1e-9).all() and (q <= limits.upper + 1e-9).all()
    assert usage(move, limits).max() <= 1 + slack


def largest_step(move, order):
    """Of a derivative, across the inner breakpoints."""
    t = move.breakpoints[1:-1]
    return abs(move(t, order) - move(np.nextafter(t, 0), order)).max(initial=0.0)


def assert_continues(new, old, orders):
    """`new` starts in `old`'s state, has no steps in those derivatives, and ends at rest."""
    for order in range(orders):
        size = 1e-6 * max(1.0, abs(new(sample_times(new, 3), order)).max()) * 30**order / 30
        assert abs(new(0.0, order) - old(0.0, order)).max() <= size
        assert largest_step(new, order) <= size
        assert order == 0 or abs(new(new.duration, order)).max() <= size


def as_controlled(move, limits):
    """The curve that a controller makes of our points."""
    return interpolate(controller_points(move, limits))


def random_walk(rng, count, dof, step=0.5):
    return rng.normal(0, step, (count, dof)).cumsum(axis=0)
