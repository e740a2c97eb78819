"""The limits along a path, as constraints on its time law, and the laws that keep them."""

from collections.abc import Callable

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.trajectory.bounds import HEADROOM, HIGH, POSITION, VELOCITY, Bounds
from robotic_arm_ik.trajectory.cells import ENDS, sample_pieces, split_at
from robotic_arm_ik.trajectory.limit_check import piece_time_scales, stays_within
from robotic_arm_ik.trajectory.parameterization.reachability import (
    OFFSET,
    RAMP,
    SPEED,
    STRIP,
    fill_hardest_braking,
    lower_to_fastest,
    lower_to_velocities,
)
from robotic_arm_ik.trajectory.parameterization.smooth_speeds import (
    BEND,
    CONTROLS,
    lower_control_points,
)
from robotic_arm_ik.trajectory.parameterization.time_law import TimeLaw
from robotic_arm_ik.trajectory.torque_check import USABLE, TorqueLimits, torque_time_scales
from robotic_arm_ik.trajectory.trajectory import Trajectory, drop_empty_pieces

_ROUNDS = 6
_EVEN_ENOUGH = 1.002  # a move that needs no more slowing than this gets it all along
_ROUNDING = 1 + 1e-7
_SMOOTH_HEADROOM = 0.99  # on torque; a controller interpolates such a move less exactly


class PathConstraints:
    """The limits at both ends of each cell of a grid along a path q(s).

    Args:
        path: The path. It may be a move, whose own time is then s.
        nodes: The grid. All of the path's breakpoints must be in it.
        bounds: The limits on position and its derivatives.
        torque: The limits on torque, if any.
        is_smooth: Whether the law is to be smooth, and to keep the jerk limit.
    """

    def __init__(
        self,
        path: Trajectory,
        nodes: Array,
        bounds: Bounds,
        torque: TorqueLimits | None = None,
        is_smooth: bool = False,
    ) -> None:
        self.path, self.nodes, self._bounds, self._torque = path, nodes, bounds, torque
        self._shares = np.ones(len(nodes) - 1)
        q, self._slopes, bends, *twists = sample_pieces(split_at(path, nodes), ENDS, 3 + is_smooth)
        self._velocity, acceleration, jerk = _ROUNDING * bounds.aim[HIGH, VELOCITY:]
        groups = [(acceleration, {SPEED: bends, RAMP: self._slopes})]
        self._can_hold = True
        if torque is not None:
            piece_ends = nodes.searchsorted(path.breakpoints[1:]) - 1
            ramp, speed, gravity = _torque_terms(torque, piece_ends, q, self._slopes, bends)
            self._can_hold = bool((abs(gravity) <= HEADROOM * torque.efforts).all())
            aim = _SMOOTH_HEADROOM if is_smooth else HEADROOM
            terms = {SPEED: speed / aim, RAMP: ramp / aim, OFFSET: gravity}
            groups.append((USABLE * torque.efforts, terms))
        self._limits = np.concatenate([limits for limits, _ in groups])  # without jerk
        if is_smooth:  # jerk is this times the speed ds/dt, which is at most 1
            groups.append((jerk, {SPEED: twists[0], RAMP: 3 * bends, BEND: self._slopes / 2}))
        self._all_limits = np.concatenate([limits for limits, _ in groups])
        self._terms = np.zeros((3 + is_smooth, *q.shape[:2], len(self._all_limits)))
        for group, (_, terms) in enumerate(groups):
            for kind, values in terms.items():
                self._terms[kind, ..., group * path.dof : (group + 1) * path.dof] = values

    def fastest(self, ceilings: Array) -> Array:
        """Return the highest squared speeds at the nodes, given the most that each may be."""
        squares = ceilings.copy()
        lower_to_velocities(self._slopes, self._velocity, self._shares, squares)
        lower_to_fastest(*self._for_kernels(), squares)
        return squares

    def smoothed(self, squares: Array, spans: int) -> Array:
        """Return the control points of a B-spline that is near these squared speeds, and fits."""
        places = np.arange(-1, spans + 2) * (self.nodes[-1] / spans)
        points, basis = np.interp(places, self.nodes, squares), np.empty((4, CONTROLS))
        lower_control_points(self.nodes, self._terms, self._all_limits, self._shares, basis, points)
        return points

    def hardest_braking(self) -> TimeLaw | None:
        """Return the law from a speed of 1 to the earliest rest, if the path is long enough."""
        squares = np.ones(len(self.nodes))
        last = fill_hardest_braking(*self._for_kernels(), squares)
        if not last:
            return None
        nodes, squares = self.nodes[: last + 1].copy(), squares[: last + 1]
        nodes[-1] += (nodes[-1] - nodes[-2]) * squares[-1] / (squares[-2] - squares[-1])
        squares[-1] = 0.0
        return TimeLaw.ramped(nodes, squares, self.path.breakpoints)

    def checked_move(
        self, find_law: Callable[[], TimeLaw | None], starts_at_rest: bool = True
    ) -> Trajectory | None:
        """Return the move by a law, once its whole curve keeps the limits, or else None.

        Where it breaks one between two nodes, the constraints are tightened and `find_law` is
        called again. What remains is mended by slowing all of it, if it starts at rest.
        """
        # A running move may start right at a limit. Any other leaves a margin for the controller.
        exact, ranges = self._bounds.exact.copy(), self._bounds.up_to(POSITION).tolerant
        exact[:, VELOCITY:] *= (USABLE if starts_at_rest else _ROUNDING) / HEADROOM
        accepted = Bounds(exact)
        for round_ in range(1, _ROUNDS + 1):
            if not self._can_hold or (law := find_law()) is None:
                return None
            move = law.along(self.path)
            needed = piece_time_scales(move, accepted)
            if self._torque is not None:
                needed = np.maximum(needed, torque_time_scales(move, self._torque))
            worst = needed.max()
            if not worst < np.inf:
                return None
            if worst <= 1 or (starts_at_rest and (worst < _EVEN_ENOUGH or round_ == _ROUNDS)):
                move = drop_empty_pieces(move.breakpoints, move.coefficients, move.times)
                if worst > 1:
                    slow = Trajectory.slowed if self._torque is None else self._torque.slowed
                    move = slow(move, worst * _ROUNDING)
                return move if stays_within(move, ranges) else None
            piece = law.nodes[1:-1].searchsorted(self.nodes[:-1], "right")
            self._shares /= np.where(needed > 1, needed**2 / HEADROOM**round_, 1.0)[piece]
        return None

    def _for_kernels(self) -> tuple[Array, Array, Array, Array, Array]:
        strips = np.empty((2 * len(self._limits), STRIP))
        return self.nodes, self._terms, self._limits, self._shares, strips


def _torque_terms(torque: TorqueLimits, piece_ends: IntArray, *samples: Array) -> list[Array]:
    """The terms (cells, 2, dof). A cell ends as the next begins, unless it ends a piece too."""
    cells = np.arange(len(samples[0]))
    rows = np.column_stack((cells, cells + 1))
    rows[piece_ends, 1] = len(cells) + np.arange(len(piece_ends))
    distinct = (np.concatenate((each[:, 0], each[piece_ends, 1])) for each in samples)
    return [term.take(rows, axis=0) for term in torque.path_terms(*distinct)]
