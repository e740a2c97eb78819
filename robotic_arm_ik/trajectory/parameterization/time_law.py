"""A time law s(t), and the move that it makes of a path q(s)."""

import math
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.trajectory.bounds import ACCELERATION, JERK, POSITION, VELOCITY
from robotic_arm_ik.trajectory.cells import CUBIC, split_at
from robotic_arm_ik.trajectory.hermite import fit_piece
from robotic_arm_ik.trajectory.inputs import check_duration, cumulative_sum
from robotic_arm_ik.trajectory.parameterization.smooth_speeds import CONTROLS, evaluate_spline
from robotic_arm_ik.trajectory.polynomial import (
    MAX_DEGREE,
    STATE_ORDERS,
    derivative_at,
    join_joint,
)
from robotic_arm_ik.trajectory.trajectory import Trajectory

# On a shorter piece, rounding would swamp the fitted acceleration or jerk.
_SHORTEST_FIT, _SHORTEST_SMOOTH_FIT = 1e-9, 2e-5
_NO_WIDTH = 1e-9
_GAUSS_POINTS, _GAUSS_WEIGHTS = np.polynomial.legendre.leggauss(8)


class TimeLaw(NamedTuple):
    """How fast a path is run, given at nodes among which are all of the path's breakpoints.

    Attributes:
        nodes: The values (n,) of s.
        squares: (1, n): the squared speed x = (ds/dt)², which is linear between the nodes. For a
            smooth law (3, n): x, s″ and d²x/ds².
        durations: The time (n - 1,) from each node to the next, in s.
    """

    nodes: Array
    squares: Array
    durations: Array

    @classmethod
    def ramped(cls, nodes: Array, squares: Array, breakpoints: Array) -> "TimeLaw":
        """Build the law with a constant s″ between its nodes, for a path with these breakpoints."""
        is_needed = _needed_nodes(nodes, squares[1:] == squares[:-1], breakpoints)
        nodes, squares = nodes[is_needed], squares[is_needed]
        speeds = np.sqrt(squares)
        return cls(nodes, squares[None], 2 * (nodes[1:] - nodes[:-1]) / (speeds[:-1] + speeds[1:]))

    @classmethod
    def smooth(cls, nodes: Array, points: Array, breakpoints: Array) -> "TimeLaw":
        """Build the law whose x is the B-spline of `smooth_speeds`. Its knots must be nodes."""

        def spline(s: Array) -> Array:
            values = np.empty((3, s.size))
            evaluate_spline(points, nodes[-1], s.ravel(), np.empty((4, CONTROLS)), values)
            return values.reshape(3, *s.shape)

        squares = spline(nodes)
        is_flat = (squares[1] == 0) & (squares[2] == 0)
        is_needed = _needed_nodes(nodes, is_flat[1:] & is_flat[:-1], breakpoints)
        kept = nodes[is_needed]
        halves = np.diff(kept) / 2
        slowness = spline(kept[:-1, None] + halves[:, None] * (1 + _GAUSS_POINTS))[0] ** -0.5
        return cls(kept, squares.compress(is_needed, axis=1), halves * (slowness @ _GAUSS_WEIGHTS))

    def along(self, path: Trajectory) -> Trajectory:
        """Return the move, with one piece from each node to the next. Some may take no time.

        The pieces are cubics, which a controller interpolates exactly, unless the law is smooth.
        """
        is_smooth = len(self.squares) > 1
        source = split_at(path, self.nodes).coefficients
        powers = MAX_DEGREE + 1 if is_smooth else max(source.shape[1], CUBIC)
        pieces = np.zeros((len(source), powers, path.dof))
        _fill_pieces(*self, source, np.empty((2, STATE_ORDERS, path.dof)), pieces)
        breakpoints = cumulative_sum(self.durations)
        check_duration(breakpoints[-1])
        return Trajectory.trusted(breakpoints, pieces, self._times_at(path.times, breakpoints))

    def _times_at(self, s: Array, breakpoints: Array) -> Array:
        nodes, squares = self.nodes, self.squares[0]
        before = (nodes.searchsorted(s, "right") - 1).clip(0)
        speeds = np.sqrt(squares[before]) + np.sqrt(np.interp(s, nodes, squares))
        times = breakpoints[before] + 2 * (s - nodes[before]) / speeds.clip(min=1e-300)
        return times.clip(0.0, breakpoints[(before + 1).clip(max=len(nodes) - 1)])


def _needed_nodes(nodes: Array, is_even: BoolArray, breakpoints: Array) -> BoolArray:
    """A node between two cells of even speed adds nothing, unless the path has a break there."""
    is_needed = np.ones(len(nodes), bool)
    is_needed[1:-1] = ~(is_even[1:] & is_even[:-1])
    is_needed[nodes[:-1].searchsorted(breakpoints)] = True
    return is_needed


@inlined
def _load_state(piece: Array, s: float, x: float, ramp: float, bend: float, state: Array) -> None:
    """Fill a state in time, by the chain rule. The position is counted from the piece's start."""
    speed = math.sqrt(x)
    for joint in range(piece.shape[1]):
        v, a = derivative_at(piece, joint, 1, s), derivative_at(piece, joint, 2, s)
        state[POSITION, joint] = s * derivative_at(piece[1:], joint, 0, s)
        state[VELOCITY, joint] = v * speed
        state[ACCELERATION, joint] = a * x + v * ramp
        j = derivative_at(piece, joint, 3, s)
        state[JERK, joint] = speed * (j * x + 3 * a * ramp + v * bend / 2)


@inlined
def _copy_piece(source: Array, speed: float, start: Array, piece: Array) -> None:
    """Run a piece at an even speed, from the exact state at its start."""
    for joint in range(piece.shape[1]):
        scale = 1.0
        for k in range(len(source)):
            piece[k, joint], scale = source[k, joint] * scale, scale * speed
        piece[1, joint], piece[2, joint] = start[VELOCITY, joint], start[ACCELERATION, joint] / 2
        piece[3, joint] = start[JERK, joint] / 6


@kernel
def _fill_pieces(
    nodes: Array, squares: Array, durations: Array, source: Array, ends: Array, pieces: Array
) -> None:
    is_smooth = len(squares) > 1
    for index in range(len(pieces)):
        width, duration = nodes[index + 1] - nodes[index], durations[index]
        rise = squares[0, index + 1] - squares[0, index]
        ramp, bend = rise / (2 * width) if width > _NO_WIDTH else 0.0, 0.0
        is_even = rise == 0.0
        for side in range(2):
            if is_smooth:
                ramp, bend = squares[1, index + side], squares[2, index + side]
                is_even = is_even and ramp == 0.0 and bend == 0.0
            x = squares[0, index + side]
            _load_state(source[index], side * width, x, ramp, bend, ends[side])
        if is_even or duration < (_SHORTEST_SMOOTH_FIT if is_smooth else _SHORTEST_FIT):
            _copy_piece(source[index], width / duration, ends[0], pieces[index])
        elif is_smooth:
            for joint in range(pieces.shape[2]):
                join_joint(ends[0], ends[1], joint, duration, pieces[index])
        else:
            fit_piece(ends[0, :ACCELERATION], ends[1, :ACCELERATION], duration, pieces[index])
        for joint in range(pieces.shape[2]):
            pieces[index, POSITION, joint] = source[index, POSITION, joint]
