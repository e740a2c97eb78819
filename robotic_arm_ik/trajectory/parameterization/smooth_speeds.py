"""Kernels for speeds along a path that are smooth enough to keep a move continuous up to jerk.

The squared speed x is a uniform cubic B-spline of s. The constraints are those of `reachability`,
with one more term, on d²x/ds². Each is linear in four control points. One that is broken is mended
by lowering the highest of the points that add to it. So no point ever falls below the one speed
at which the whole path would fit, and those far from any broken constraint stay as they are.
"""

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.trajectory.parameterization.reachability import OFFSET, RAMP, SPEED

BEND = 3
CONTROLS = 4  # on each span of the spline

_SWEEPS = 400
_TOLERATED = 1.0005


@inlined
def _load_basis(s: float, spacing: float, spans: int, basis: Array) -> int:
    """Fill (3, 4) with the weights of x, s″ and d²x/ds² at s. Return the first control point."""
    span = min(int(s / spacing), spans - 1)
    t = s / spacing - span
    for end in range(2):  # the last two weights are the first two, mirrored
        u, sign = (1.0 - t, -1.0) if end == 0 else (t, 1.0)
        outer, inner, v = 3 * end, 1 + end, 1.0 - u
        basis[0, outer], basis[0, inner] = u**3 / 6, 2 / 3 - v * v + v**3 / 2
        basis[1, outer] = sign * u * u / (4 * spacing)
        basis[1, inner] = sign * v * (1 - 0.75 * v) / spacing
        basis[2, outer], basis[2, inner] = u / spacing**2, (3 * v - 2) / spacing**2
    return span


@inlined
def _weighted(weights: Array, points: Array) -> float:
    total = 0.0
    for k in range(CONTROLS):
        total += weights[k] * points[k]
    return total


@inlined
def _shave(points: Array, weights: Array, excess: float) -> None:
    """Cut the points of positive weight down to one level, so that their sum loses `excess`."""
    level = 0.0
    for _ in range(CONTROLS):
        total = weight = 0.0
        for k in range(CONTROLS):
            if weights[k] > 0.0 and points[k] > level:
                total, weight = total + weights[k] * points[k], weight + weights[k]
        if weight > 0.0:
            level = (total - excess) / weight
    for k in range(CONTROLS):
        if weights[k] > 0.0:
            points[k] = min(points[k], level)


@inlined
def _mend(terms: Array, limits: Array, share: float, basis: Array, points: Array) -> bool:
    """Mend the constraints (4, rows) of one sample. Row 3 of `basis` is working memory."""
    was_broken, weights = False, basis[3]
    for row in range(len(limits)):
        speed, ramp, bend = terms[SPEED, row], terms[RAMP, row], terms[BEND, row]
        for k in range(CONTROLS):
            weights[k] = speed * basis[0, k] + ramp * basis[1, k] + bend * basis[2, k]
        value = _weighted(weights, points)
        sign = 1.0 if value > 0.0 else -1.0
        room = share * (limits[row] - sign * terms[OFFSET, row])
        if abs(value) > _TOLERATED * room:
            for k in range(CONTROLS):
                weights[k] *= sign
            _shave(points, weights, abs(value) - room)
            was_broken = True
    return was_broken


@kernel
def lower_control_points(
    nodes: Array, terms: Array, limits: Array, shares: Array, basis: Array, points: Array
) -> None:
    """Lower the points, in place, in sweeps to and fro until they keep all constraints."""
    spans, samples = len(points) - CONTROLS + 1, 2 * len(shares)
    for sweep in range(_SWEEPS):
        was_broken = False
        for turn in range(samples):
            cell, side = divmod(samples - 1 - turn if sweep % 2 else turn, 2)
            first = _load_basis(nodes[cell + side], nodes[-1] / spans, spans, basis)
            near = points[first : first + CONTROLS]
            was_broken |= _mend(terms[:, cell, side], limits, shares[cell], basis, near)
        if not was_broken:
            return


@kernel
def evaluate_spline(points: Array, length: float, s: Array, basis: Array, values: Array) -> None:
    """Fill (3, n) with x, s″ and d²x/ds² at each s, for a spline from 0 to `length`."""
    spans = len(points) - CONTROLS + 1
    for sample in range(len(s)):
        first = _load_basis(s[sample], length / spans, spans, basis)
        for order in range(3):
            values[order, sample] = 0.0 if order else points[first]
            for k in range(1, CONTROLS):  # differences, so that an even stretch is exactly even
                values[order, sample] += basis[order, k] * (points[first + k] - points[first])
