"""Checks a trajectory against torque limits.

Torque is no polynomial of time. So the curve is cut into cells on which a parabola through three
samples follows it to about 0.01% of the limit, and the peak of each parabola is what counts.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.trajectory.bounds import HEADROOM, JERK
from robotic_arm_ik.trajectory.cells import even_cuts, piece_sizes, sample_pieces, split_at
from robotic_arm_ik.trajectory.trajectory import Trajectory

# A planned move keeps to this share of each limit. A controller's interpolation gets the rest.
USABLE = 0.999

_SHARES = np.array([0.0, 0.5, 1.0])
_CELL_TRAVEL = 0.08  # rad or m, of any joint
_CELL_RIPPLE = 0.006  # of the move's peak acceleration
_MOST_FOR_RIPPLE = 32
_MOST_CELLS = 500_000


@dataclass(eq=False)
class TorqueLimits:
    """A robot's dynamics and effort limits, as far as timing needs to know them.

    One serves a single request. It remembers the torques of the latest move, since the stage that
    times a move and the one that validates it both ask for them.

    Attributes:
        efforts: The limits (dof,), in N·m or N.
        split: From positions, velocities and accelerations, each contiguous and (n, dof), it gives
            (2, n, dof): the torques that the motion takes, and those that gravity takes.
        units: For messages, the unit of each limit.
    """

    efforts: Array
    split: Callable[[Array, Array, Array], Array]
    units: tuple[str, ...] = ()
    _latest: tuple[Array, Array, Array] | None = field(default=None, init=False, repr=False)

    def allow(self, move: Trajectory) -> bool:
        """Tell whether a move keeps the limits, with the margin that a planned one has."""
        return bool(torque_time_scales(move, self).max() <= 1)

    def path_terms(self, q: Array, slopes: Array, bends: Array) -> tuple[Array, Array, Array]:
        """Return a, b and c of torque = a·s″ + b·s′² + c, from q, dq/ds and d²q/ds² (n, dof)."""
        states = np.zeros((3, 2 * len(q), q.shape[1]))
        states[:, ::2] = q, slopes, bends
        states[::2, 1::2] = q, slopes
        motion, gravity = self.split(*states)
        return motion[1::2], motion[::2], gravity[::2]

    def slowed(self, move: Trajectory, factor: float) -> Trajectory:
        """Return `move.slowed(factor)`, and remember its torques, which follow from the move's."""
        cells, (motion, gravity) = self.along(move)
        slowed = move.slowed(factor)
        self._latest = slowed.coefficients, cells * factor, np.array((motion / factor**2, gravity))
        return slowed

    def along(self, move: Trajectory) -> tuple[Array, Array]:
        """Return the cells' ends, and the torques of motion and of gravity (2, cells, 3, dof)."""
        if self._latest is None or self._latest[0] is not move.coefficients:
            cells = split_at(move, even_cuts(move.breakpoints, cells_for_torque(move)))
            states = sample_pieces(cells, _SHARES, JERK)
            torques = self.split(*states.reshape(JERK, -1, move.dof)).reshape(2, *states.shape[1:])
            self._latest = move.coefficients, cells.breakpoints, torques
        return self._latest[1:]


class Overload(NamedTuple):
    """A joint whose torque is beyond its limit. With `is_static`, gravity alone is too much."""

    joint: int
    time: float
    torque: float
    is_static: bool


def first_overload(move: Trajectory, limits: TorqueLimits) -> Overload | None:
    """Find where the move cannot be held at rest or, failing that, followed.

    That is at one of its ends, if they cannot be held, or else at the first peak beyond a limit.
    """
    cells, torques = limits.along(move)
    for time, gravity in ((0.0, torques[1, 0, 0]), (move.duration, torques[1, -1, -1])):
        joint = (abs(gravity) / limits.efforts).argmax()
        if abs(gravity[joint]) > HEADROOM * limits.efforts[joint]:
            return Overload(int(joint), time, float(gravity[joint]), True)
    for is_static, usable, parts in ((True, HEADROOM, torques[1]), (False, 1.0, torques.sum(0))):
        peaks = np.empty((len(parts), move.dof))
        _fill_peaks(parts, peaks)
        beyond = abs(peaks) > usable * limits.efforts
        if np.count_nonzero(beyond):
            first, joint = np.argwhere(beyond)[0]
            length = np.append(beyond[first:, joint], False).argmin()
            cell = first + abs(peaks[first : first + length, joint]).argmax()
            share = _SHARES[abs(parts[cell, :, joint]).argmax()]
            time = cells[cell] + share * (cells[cell + 1] - cells[cell])
            return Overload(int(joint), float(time), float(peaks[cell, joint]), is_static)
    return None


def torque_time_scales(move: Trajectory, limits: TorqueLimits) -> Array:
    """Return, for each piece, the factor on its duration at which it just keeps the limits.

    It is infinite for a piece on which gravity alone is too much.
    """
    cells, torques = limits.along(move)
    scales = np.empty(len(cells) - 1)
    _fill_scales(torques, limits.efforts, scales)
    return np.maximum.reduceat(scales, cells.searchsorted(move.breakpoints[:-1]))


def cells_for_torque(move: Trajectory) -> Array:
    """Return into how many cells each piece must be cut, so that parabolas follow its torque."""
    sizes = piece_sizes(move)
    for_ripple = np.cbrt(sizes.ripple / (_CELL_RIPPLE * sizes.acceleration.max() + 1e-12))
    for_travel = sizes.speed * sizes.duration / _CELL_TRAVEL
    for_travel /= max(for_travel.sum() / _MOST_CELLS, 1.0)
    return np.maximum(for_travel, for_ripple.clip(max=_MOST_FOR_RIPPLE))


@inlined
def _peak(first: float, middle: float, last: float) -> float:
    """The highest value, between the outer two, of the parabola through three even samples."""
    slope, bend = (last - first) / 2, 2 * middle - first - last
    return middle + slope * slope / (2 * bend) if abs(slope) < bend else max(first, last)


@kernel
def _fill_peaks(torques: Array, peaks: Array) -> None:
    """Fill (cells, dof) with the torque that is furthest from zero."""
    for cell in range(len(peaks)):
        for joint in range(peaks.shape[1]):
            samples = torques[cell, :, joint]
            high = _peak(samples[0], samples[1], samples[2])
            low = _peak(-samples[0], -samples[1], -samples[2])
            peaks[cell, joint] = high if high > low else -low


@kernel
def _fill_scales(torques: Array, efforts: Array, scales: Array) -> None:
    """Slowing by a factor divides the torque of motion by its square, and leaves gravity's."""
    for cell in range(len(scales)):
        square = 0.0
        for joint in range(len(efforts)):
            motion, gravity = torques[0, cell, :, joint], torques[1, cell, :, joint]
            for sign in (1.0, -1.0):
                weights = sign * gravity[0], sign * gravity[1], sign * gravity[2]
                if _peak(weights[0], weights[1], weights[2]) > HEADROOM * efforts[joint]:
                    square = np.inf
                    continue
                most = USABLE * efforts[joint]
                first, last = motion[0] / (most - weights[0]), motion[2] / (most - weights[2])
                middle = motion[1] / (most - weights[1])
                square = max(square, _peak(sign * first, sign * middle, sign * last))
        scales[cell] = np.sqrt(square)
