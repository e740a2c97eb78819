"""The step's solver against Lawson and Hanson's method, which works by SciPy's NNLS."""

import numpy as np
import pytest
from scipy.optimize import nnls

from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.base.jit.records import new_record
from robotic_arm_ik.servo.least_squares import LeastSquares, factorize, solve


def ours(metric, wish, rows, bounds):
    sizes = {"unknowns": len(wish), "count": len(rows)}
    problem = new_record(LeastSquares, metric=metric, wish=wish, rows=rows, bounds=bounds, **sizes)
    return problem["x"][0, : len(wish)] if run(problem) else None


@kernel
def run(problems):
    factorize(problems[0])
    return solve(problems[0])


def theirs(metric, wish, rows, bounds):
    to_x = np.linalg.inv(np.linalg.cholesky(metric).T)
    matrix = np.vstack([-(rows @ to_x).T, rows @ wish - bounds])
    last = np.eye(len(matrix))[-1]
    residual = matrix @ nnls(matrix, last, maxiter=10_000)[0] - last
    return None if np.linalg.norm(residual) < 1e-7 else wish - to_x @ residual[:-1] / residual[-1]


@pytest.mark.parametrize("unknowns", [1, 3, 6, 7])
def test_it_agrees_on_the_answer_and_on_whether_there_is_one(unknowns):
    random, solvable = np.random.default_rng(unknowns), []
    for _ in range(150):
        jacobian = random.normal(size=(6, unknowns))
        rows = random.normal(size=(random.integers(1, 30), unknowns))
        bounds = random.uniform(-0.3, 1.0, len(rows))
        # A row that comes twice, and one that is the sum of two others, as flat contacts give.
        rows, bounds = (np.concatenate([a, a[:1], a[:1] + a[-1:]]) for a in (rows, bounds))
        metric = jacobian.T @ jacobian + 0.005 * np.eye(unknowns)
        problem = metric, random.normal(size=unknowns), rows, bounds
        expected, found = theirs(*problem), ours(*problem)
        solvable.append(expected is not None)
        assert found is None if expected is None else found == pytest.approx(expected, abs=1e-6)
    assert 20 < sum(solvable) < 145
