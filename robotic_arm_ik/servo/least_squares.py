"""Least squares under linear inequalities, by the dual method of Goldfarb and Idnani.

It minimises (x − wish)ᵀ H (x − wish) subject to rows · x ≤ bounds. With H = L Lᵀ and
y = Lᵀ (x − wish), that is the point of a polyhedron nearest the origin. The search starts at the
wish, and takes in one violated row after another, so a wish that is allowed costs almost nothing.
"""

import math
from typing import Annotated

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.model.forward_kinematics import MAX_CHAIN_JOINTS
from robotic_arm_ik.servo.state import MAX_GAPS, Joints

MAX_ROWS = MAX_GAPS + 2 * MAX_CHAIN_JOINTS + 2

_TOLERANCE = 1e-10
_DEPENDENT = 1e-14  # squared sine of the angle below which a row lies in the active rows' span
_MOST_CHANGES = 200

Square = Annotated[Array, MAX_CHAIN_JOINTS + 1, MAX_CHAIN_JOINTS + 1]


class LeastSquares:
    unknowns: int
    count: int  # of rows
    metric: Square  # the lower triangle of H, which `factorize` replaces with L
    rows: Annotated[Array, MAX_ROWS, MAX_CHAIN_JOINTS]
    bounds: Annotated[Array, MAX_ROWS]
    wish: Joints
    x: Joints
    actives: int
    active: Annotated[IntArray, MAX_CHAIN_JOINTS + 1]  # the rows that bind
    multipliers: Annotated[Array, MAX_CHAIN_JOINTS + 1]
    basis: Square  # Q and R of the active rows in y; the last place is for the row coming in
    triangle: Square
    shifts: Joints
    y: Joints


@subroutine
def factorize(problem: LeastSquares) -> None:
    """Replace H with its Cholesky factor."""
    factor = problem.metric
    for i in range(problem.unknowns):
        for j in range(i + 1):
            rest = factor[i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            factor[i, j] = math.sqrt(rest) if i == j else rest / factor[j, j]


@inlined
def _excess(problem: LeastSquares, row: int) -> float:
    total = -problem.bounds[row]
    for i in range(problem.unknowns):
        total += problem.rows[row, i] * problem.x[i]
    return total


@subroutine
def _orthogonalize(problem: LeastSquares, place: int) -> float:
    """Extend Q and R by an active row. Return its length across the earlier rows, or 0."""
    size, factor, normal = problem.unknowns, problem.metric, problem.basis[place]
    whole = 0.0
    for i in range(size):
        rest = problem.rows[problem.active[place], i]
        for k in range(i):
            rest -= factor[i, k] * normal[k]
        normal[i] = rest / factor[i, i]
        whole += normal[i] * normal[i]
    for earlier in range(place):
        along = 0.0
        for i in range(size):
            along += problem.basis[earlier, i] * normal[i]
        for i in range(size):
            normal[i] -= along * problem.basis[earlier, i]
        problem.triangle[earlier, place] = along
    across = 0.0
    for i in range(size):
        across += normal[i] * normal[i]
    if place == size or across <= _DEPENDENT * whole:
        return 0.0
    length = problem.triangle[place, place] = math.sqrt(across)
    for i in range(size):
        normal[i] /= length
    return length


@inlined
def _first_to_release(problem: LeastSquares) -> tuple[int, float]:
    """Return the active row whose multiplier reaches 0 first as the new one grows, and when."""
    last, place, step = problem.actives, -1, math.inf
    for i in range(last - 1, -1, -1):
        rest = problem.triangle[i, last]
        for k in range(i + 1, last):
            rest -= problem.triangle[i, k] * problem.shifts[k]
        shift = problem.shifts[i] = rest / problem.triangle[i, i]
        if shift > 0.0 and problem.multipliers[i] < step * shift:
            place, step = i, problem.multipliers[i] / shift
    return place, step


@inlined
def _update_x(problem: LeastSquares) -> None:
    for i in range(problem.unknowns - 1, -1, -1):
        rest = problem.y[i]
        for k in range(i + 1, problem.unknowns):
            rest -= problem.metric[k, i] * (problem.x[k] - problem.wish[k])
        problem.x[i] = problem.wish[i] + rest / problem.metric[i, i]


@subroutine
def solve(problem: LeastSquares) -> bool:
    """Find `x` and the rows that bind, after `factorize`. Return whether the rows can be met."""
    for i in range(problem.unknowns):
        problem.x[i], problem.y[i] = problem.wish[i], 0.0
    problem.actives, is_entering = 0, False
    for _ in range(_MOST_CHANGES):
        last = problem.actives
        if not is_entering:
            worst = _TOLERANCE
            for row in range(problem.count):
                excess = _excess(problem, row)
                if excess > worst:
                    worst, problem.active[last] = excess, row
            if worst == _TOLERANCE:
                return True
            problem.multipliers[last] = 0.0
        length = _orthogonalize(problem, last)
        released, partial = _first_to_release(problem)
        full = _excess(problem, problem.active[last]) / length**2 if length else math.inf
        step, is_entering = min(partial, full), partial < full
        if step == math.inf:
            return False
        for i in range(last):
            problem.multipliers[i] -= step * problem.shifts[i]
        problem.multipliers[last] += step
        for i in range(problem.unknowns):
            problem.y[i] -= step * length * problem.basis[last, i]
        _update_x(problem)
        problem.actives += -1 if is_entering else 1
        if is_entering:
            for i in range(released, last):
                problem.active[i] = problem.active[i + 1]
                problem.multipliers[i] = problem.multipliers[i + 1]
                _orthogonalize(problem, i)
    return False
