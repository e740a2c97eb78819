"""Kernels for the highest speeds along a path, by reachability analysis (Pham and Pham, 2018).

The unknowns are `squares`, the squared speeds x = (ds/dt)² at the nodes of a grid. Within a cell x
is linear in s, so s″ is constant. Each row of the constraints holds at both ends of each cell:

    |terms[SPEED] · x + terms[RAMP] · s″ + terms[OFFSET]| ≤ limit

`terms` has the shape (3, cells, 2, rows), and `shares` (cells,) is how much a cell may use of the
room that the offset leaves. That room must be positive, so that a low enough speed always fits.

In a cell with x at its start and y at its end, each constraint is a strip between two lines:

    -down ≤ b·y - a·x ≤ up
"""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel

SPEED, RAMP, OFFSET = range(3)
STRIP = 4  # numbers: a, b, up and down

_NEWTON_STEPS = 30
_CONVERGED = 1e-9


@inlined
def _load_strips(
    nodes: Array, terms: Array, limits: Array, shares: Array, cell: int, strips: Array
) -> float:
    """Fill `strips` (2 · rows, 4) for one cell, with no a or b below zero. Return a cap on x and y.

    Where a would be negative, a high start forces a low end. The cap shares that room evenly.
    """
    per_step, rows, cap = 0.5 / (nodes[cell + 1] - nodes[cell]), len(limits), math.inf
    share = shares[cell]
    for side in range(2):
        for row in range(rows):
            speed, ramp = terms[SPEED, cell, side, row], per_step * terms[RAMP, cell, side, row]
            a, b = (ramp - speed, ramp) if side == 0 else (ramp, ramp + speed)
            sign = math.copysign(1.0, b if b else a)
            a, b, offset = sign * a, sign * b, sign * terms[OFFSET, cell, side, row]
            up, down = share * (limits[row] - offset), share * (limits[row] + offset)
            if a < 0.0:
                cap, a, b = min(cap, up / (b - a)), 0.0, 0.0
            strip = strips[side * rows + row]
            strip[0], strip[1], strip[2], strip[3] = a, b, up, down
    return cap


@inlined
def _highest_end(strips: Array, x: float, most: float) -> tuple[float, float]:
    """The highest y up to `most` that x can speed up to, and how it grows with x."""
    y, growth = most, 0.0
    for index in range(len(strips)):
        a, b, up = strips[index, 0], strips[index, 1], strips[index, 2]
        if b * y - a * x > up:
            y, growth = (up + a * x) / b, a / b
    return y, growth


@inlined
def _highest_start(strips: Array, x: float, most_y: float) -> float:
    """The highest start, up to x, from which some end up to `most_y` can be reached.

    The highest end is a concave function of the start, so Newton's method closes in from above.
    """
    y, growth = most_y, 0.0
    for step in range(_NEWTON_STEPS):
        lowered, at_zero = x, y - growth * x
        for index in range(len(strips)):
            a, b, down = strips[index, 0], strips[index, 1], strips[index, 3]
            if (a - b * growth) * lowered > down + b * at_zero > 0.0:
                lowered = (down + b * at_zero) / (a - b * growth)
        if step and lowered >= x * (1.0 - _CONVERGED):
            return lowered
        x = lowered
        y, growth = _highest_end(strips, x, most_y)
        if y == most_y:
            break
    return x


@kernel
def lower_to_fastest(
    nodes: Array, terms: Array, limits: Array, shares: Array, strips: Array, squares: Array
) -> None:
    """Lower `squares`, in place, to the highest values that keep all constraints."""
    cells = len(shares)
    for cell in range(cells - 1, -1, -1):
        cap = _load_strips(nodes, terms, limits, shares, cell, strips)
        squares[cell + 1] = min(squares[cell + 1], cap)
        squares[cell] = _highest_start(strips, min(squares[cell], cap), squares[cell + 1])
    for cell in range(cells):
        _load_strips(nodes, terms, limits, shares, cell, strips)
        squares[cell + 1] = _highest_end(strips, squares[cell], squares[cell + 1])[0]


@kernel
def fill_hardest_braking(
    nodes: Array, terms: Array, limits: Array, shares: Array, strips: Array, squares: Array
) -> int:
    """Fill `squares` on from its first value, as low as the constraints allow, and never rising.

    Return the first node at which it is not above zero, or 0 if there is none.
    """
    for cell in range(len(shares)):
        _load_strips(nodes, terms, limits, shares, cell, strips)
        x, y = squares[cell], -1.0
        for index in range(len(strips)):
            a, b, down = strips[index, 0], strips[index, 1], strips[index, 3]
            if a * x - b * y > down and b > 0.0:
                y = (a * x - down) / b
        squares[cell + 1] = min(x, y)
        if y <= 0.0:
            return cell + 1
    return 0


@kernel
def lower_to_velocities(slopes: Array, limits: Array, shares: Array, squares: Array) -> None:
    """Lower `squares` until no joint is too fast. `slopes` (cells, 2, dof) is dq/ds."""
    for cell in range(len(shares)):
        for side in range(2):
            for joint in range(len(limits)):
                most, slope = shares[cell] * limits[joint] ** 2, slopes[cell, side, joint]
                if squares[cell + side] * slope * slope > most:
                    squares[cell + side] = most / (slope * slope)
