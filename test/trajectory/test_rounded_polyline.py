import numpy as np
import pytest

from robotic_arm_ik import Limits
from robotic_arm_ik.trajectory import first_violation
from robotic_arm_ik.trajectory.bounds import Bounds
from robotic_arm_ik.trajectory.parameterization.rounded_polyline import parameterize_rounded


def distances_from_lines(points, rows):
    moves, offsets = np.diff(points, axis=0), rows[:, None] - points[:-1]
    shares = ((offsets * moves).sum(axis=2) / (moves * moves).sum(axis=1)).clip(0, 1)
    return np.linalg.norm(offsets - shares[..., None] * moves, axis=2).min(axis=1)


def test_a_straight_line_takes_little_longer_than_its_trapezoid():
    bounds = Bounds.of(Limits(velocity=2, acceleration=10), 2)
    move = parameterize_rounded(np.array([[0.0, 0], [4, 1]]), np.empty(0), 0.02, bounds, True)
    assert 4 / 2 + 2 / 10 < move.duration < 1.04 * (4 / 2 + 2 / 10)


@pytest.mark.parametrize("seed", range(30))
def test_random_paths_keep_their_limits_and_their_blends(seed):
    random = np.random.default_rng(seed)
    size, count, dof = 10 ** random.uniform(-3, 1), random.integers(2, 7), random.integers(1, 5)
    points = random.uniform(-size, size, (count, dof))
    blends = size * random.choice([0, 0.01, 0.2], count - 2)
    rates = 10 ** random.uniform(-0.5, 0.5, (3, dof)) * [[1], [5], [random.choice([50, np.inf])]]
    limits = Limits(points.min(axis=0), points.max(axis=0), *rates)
    move = parameterize_rounded(points, blends, 0.002, Bounds.of(limits, dof), True)

    assert first_violation(move, limits) is None
    assert np.allclose(move([0, move.duration]), points[[0, -1]], rtol=0, atol=1e-12)
    assert abs(move.states(np.array([0, move.duration]))[1:]).max() < 1e-6
    rows = move(np.linspace(0, move.duration, 500))
    assert distances_from_lines(points, rows).max() < blends.max(initial=0) / 2 + 0.004
    assert len(move.times) == count and (np.diff(move.times) > 0).all()
