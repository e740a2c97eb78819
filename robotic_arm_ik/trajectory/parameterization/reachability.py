"""Kernels for the highest speeds along a path, by reachability analysis (Pham and Pham, 2018).

The unknowns are `squares`, the squared speeds x = (ds/dt)² at the nodes of a grid. Within a cell x
is linear in s, so s″ is constant. Each row of the constraints holds at both ends of each cell:

    |terms[SPEED] · x + terms[RAMP] · s″ + terms[OFFSET]| ≤ limit

`terms` has the shape (3, cells, 2, rows), and `shares` (cells,) is how much a cell may use of the
room that the offset leaves. That room must be positive, so that a low enough speed always fits.

In a cell with x at its start and y at its end, each constraint is a line a·x + b·y ≤ c.
"""

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel

SPEED, RAMP, OFFSET = range(3)

_NEWTON_STEPS = 30
_CONVERGED = 1e-12


@inlined
def _load_lines(
    nodes: Array, terms: Array, limits: Array, shares: Array, cell: int, lines: Array
) -> None:
    """Fill `lines` (4 · rows, 3) with the a, b and c of one cell."""
    per_step, rows = 0.5 / (nodes[cell + 1] - nodes[cell]), len(limits)
    for side in range(2):
        for row in range(rows):
            speed, ramp = terms[SPEED, cell, side, row], per_step * terms[RAMP, cell, side, row]
            a, b = (speed - ramp, ramp) if side == 0 else (-ramp, speed + ramp)
            offset, upper = terms[OFFSET, cell, side, row], 2 * (side * rows + row)
            lines[upper, 0], lines[upper, 1] = a, b
            lines[upper, 2] = shares[cell] * (limits[row] - offset)
            lines[upper + 1, 0], lines[upper + 1, 1] = -a, -b
            lines[upper + 1, 2] = shares[cell] * (limits[row] + offset)


@inlined
def _highest_end(lines: Array, x: float, most: float) -> tuple[float, float]:
    """The highest y up to `most` that x can speed up to, and how it grows with x."""
    y, growth = most, 0.0
    for line in range(len(lines)):
        a, b, c = lines[line, 0], lines[line, 1], lines[line, 2]
        if a * x + b * y > c and b > 0.0 and a <= 0.0:
            y, growth = (c - a * x) / b, -a / b
    return y, growth


@inlined
def _highest_start(lines: Array, x: float, most_y: float) -> float:
    """The highest start, up to x, from which some end up to `most_y` can be reached.

    The highest end is a concave function of the start, so Newton's method closes in from above.
    """
    for _ in range(_NEWTON_STEPS):
        y, growth = _highest_end(lines, x, most_y)
        lowered = x
        for line in range(len(lines)):
            a, b, c = lines[line, 0], lines[line, 1], lines[line, 2]
            if a * x + b * y > c and a > 0.0 and b <= 0.0 and a + b * growth > 0.0:
                lowered = min(lowered, (c - b * (y - growth * x)) / (a + b * growth))
        if lowered >= x * (1.0 - _CONVERGED):
            return lowered
        x = lowered
    return x


@kernel
def lower_to_fastest(
    nodes: Array, terms: Array, limits: Array, shares: Array, lines: Array, squares: Array
) -> None:
    """Lower `squares`, in place, to the highest values that keep all constraints."""
    cells = len(shares)
    for cell in range(cells - 1, -1, -1):
        _load_lines(nodes, terms, limits, shares, cell, lines)
        for line in range(len(lines)):
            a, b, c = lines[line, 0], lines[line, 1], lines[line, 2]
            if a > 0.0 and b > 0.0:  # a high start would force a low end: share the room evenly
                squares[cell] = min(squares[cell], c / (a + b))
                squares[cell + 1] = min(squares[cell + 1], c / (a + b))
        squares[cell] = _highest_start(lines, squares[cell], squares[cell + 1])
    for cell in range(cells):
        _load_lines(nodes, terms, limits, shares, cell, lines)
        squares[cell + 1] = _highest_end(lines, squares[cell], squares[cell + 1])[0]


@kernel
def fill_hardest_braking(
    nodes: Array, terms: Array, limits: Array, shares: Array, lines: Array, squares: Array
) -> int:
    """Fill `squares` on from its first value, as low as the constraints allow, and never rising.

    Return the first node at which it is not above zero, or 0 if there is none.
    """
    for cell in range(len(shares)):
        _load_lines(nodes, terms, limits, shares, cell, lines)
        x, y = squares[cell], -1.0
        for line in range(len(lines)):
            a, b, c = lines[line, 0], lines[line, 1], lines[line, 2]
            if a * x + b * y > c and b < 0.0:
                y = (c - a * x) / b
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
