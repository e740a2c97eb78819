"""Limited-memory BFGS with a backtracking line search.

SciPy's own takes as long for one step as our cost function does for a hundred waypoints, and
importing it takes longer than any plan.
"""

import math
from collections.abc import Callable

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel

Cost = Callable[[Array], tuple[float, Array]]  # a value and its gradient

_MEMORY = 10
_FIRST_STEP, _LONGEST_STEP = 0.1, 1.5  # in any one coordinate
_BACKTRACKS = 8
_PATIENCE = 3
_ARMIJO = 1e-4


def minimise(cost: Cost, x: Array, steps: int, enough: float) -> Array:
    """Descend from x for at most `steps` steps, or until a few together gain under `enough`."""
    value, gradient = cost(x)
    moves, changes = np.empty((2, _MEMORY, len(x)))
    weights, stored, values = np.empty(_MEMORY), 0, [value]
    for _ in range(steps if value < math.inf else 0):
        direction = -gradient
        _apply_inverse_hessian(moves, changes, stored, weights, direction)
        reach, slope = abs(direction).max(), direction @ gradient
        if not slope < -1e-14:
            break
        length = min(1.0, _LONGEST_STEP / reach) if stored else _FIRST_STEP / reach
        for _ in range(_BACKTRACKS):
            move = length * direction
            new_value, new_gradient = cost(x + move)
            rise = new_value - value - length * slope
            if new_value <= value + _ARMIJO * length * slope:
                break
            length *= max(0.1, -length * slope / (2 * rise))  # the bottom of a fitted parabola
        else:
            break
        change = new_gradient - gradient
        if move @ change > 1e-12:
            moves[stored % _MEMORY], changes[stored % _MEMORY] = move, change
            stored += 1
        x, value, gradient = x + move, new_value, new_gradient
        values.append(value)
        if len(values) > _PATIENCE and values[-1 - _PATIENCE] - value < enough:
            break
    return x


@inlined
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def _apply_inverse_hessian(
    moves: Array, changes: Array, stored: int, weights: Array, vector: Array
) -> None:
    """Apply Nocedal's two-loop recursion to `vector`, in place.

    `moves` and `changes` are ring buffers of the last steps s and gradient changes y, and
    `weights` is space for the recursion's α.
    """
    if stored == 0:
        return
    oldest = max(stored - _MEMORY, 0)
    for age in range(stored - 1, oldest - 1, -1):
        k = age % _MEMORY
        weights[k] = _dot(moves[k], vector) / _dot(moves[k], changes[k])
        for i in range(len(vector)):
            vector[i] -= weights[k] * changes[k, i]
    k = (stored - 1) % _MEMORY
    scale = _dot(moves[k], changes[k]) / _dot(changes[k], changes[k])
    for i in range(len(vector)):
        vector[i] *= scale
    for age in range(oldest, stored):
        k = age % _MEMORY
        weight = weights[k] - _dot(changes[k], vector) / _dot(moves[k], changes[k])
        for i in range(len(vector)):
            vector[i] += weight * moves[k, i]
