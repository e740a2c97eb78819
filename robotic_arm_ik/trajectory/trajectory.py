"""The one trajectory type: a polynomial for each joint on each piece of time."""

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_floats, as_number, as_positive
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.trajectory.inputs import MAX_DURATION, check_duration
from robotic_arm_ik.trajectory.polynomial import FALLING, MAX_DEGREE, STATE_ORDERS, evaluate

POP = 6
_MAX_GAP = 1e-6  # between the end of one trajectory and the start of the next


class Trajectory:
    """Joint positions as a piecewise polynomial of time, from 0 to `duration`.

    No method changes a trajectory. Positions are in rad, or in m for a prismatic joint.

    Args:
        breakpoints: (pieces + 1,) increasing times in s, from 0. Piece i runs from
            `breakpoints[i]` to `breakpoints[i + 1]`.
        coefficients: (pieces, degree + 1, dof) ascending powers of the time since the start of
            each piece. The degree is at most 7.
        times: When each waypoint is reached, in s. By default, the breakpoints.

    Raises:
        InputError: If the shapes do not match, or the breakpoints do not increase from 0.

    Example:
        >>> move = Trajectory([0, 2], [[[1.0], [3.0]]])  # q = 1 + 3t
        >>> move(0.5).tolist(), move(0.5, derivative=1).tolist()
        ([2.5], [3.0])
    """

    __slots__ = ("breakpoints", "coefficients", "times")

    def __init__(
        self, breakpoints: ArrayLike, coefficients: ArrayLike, times: ArrayLike | None = None
    ) -> None:
        self.coefficients = as_array(coefficients, "coefficients", (None, None, None))
        count, powers, _ = self.coefficients.shape
        if self.coefficients.size == 0 or powers > MAX_DEGREE + 1:
            raise InputError(
                f"coefficients must hold pieces of degree 0 to {MAX_DEGREE}, as (pieces, "
                f"degree + 1, dof), not shape {self.coefficients.shape}"
            )
        self.breakpoints = as_array(breakpoints, "breakpoints", (count + 1,))
        is_instant = count == 1 and self.duration == 0
        if self.breakpoints[0] != 0 or not (is_instant or (np.diff(self.breakpoints) > 0).all()):
            raise InputError("breakpoints must start at 0 and increase")
        check_duration(self.duration)
        self.times = self.breakpoints if times is None else as_array(times, "times", (None,))

    @staticmethod
    def trusted(
        breakpoints: Array, coefficients: Array, times: Array | None = None
    ) -> "Trajectory":
        """Build a trajectory without checking or copying its arrays.

        Args:
            breakpoints: (pieces + 1,) times in s, as a contiguous float64 array.
            coefficients: (pieces, degree + 1, dof) ascending powers, likewise.
            times: When each waypoint is reached, in s. By default, the breakpoints.

        Returns:
            A trajectory that shares the arrays.
        """
        trajectory = Trajectory.__new__(Trajectory)
        trajectory.breakpoints, trajectory.coefficients = breakpoints, coefficients
        trajectory.times = breakpoints if times is None else times
        return trajectory

    @staticmethod
    def hold(q: ArrayLike, duration: float = 0.0) -> "Trajectory":
        """Build a trajectory that stands still.

        Args:
            q: (dof,) joint values, in rad or m.
            duration: How long it stands, in s.

        Returns:
            A trajectory of one constant piece.

        Raises:
            InputError: If `q` is not finite, or the duration is negative.
        """
        duration = as_number(duration, "duration", 0.0, MAX_DURATION)
        return Trajectory([0.0, duration], as_array(q, "q", (None,))[None, None])

    @property
    def duration(self) -> float:
        """The time from start to end, in s."""
        return float(self.breakpoints[-1])

    @property
    def dof(self) -> int:
        """The number of joints."""
        return int(self.coefficients.shape[2])

    def __call__(self, t: ArrayLike, derivative: int = 0) -> Array:
        """Evaluate the position or one of its derivatives.

        Before 0 and after `duration`, the trajectory stands still at its nearer end.

        Args:
            t: A time in s, or an array of times.
            derivative: 0 for position, 1 for velocity, and so on up to 6 for pop.

        Returns:
            (dof,) for one time, else (*t.shape, dof), in rad or m per second to that power.

        Raises:
            InputError: If a time is NaN, or `derivative` is not a whole number from 0 to 6.
        """
        if not isinstance(derivative, int | np.integer) or not 0 <= derivative <= POP:
            raise InputError(f"derivative must be a whole number, 0 to {POP}, not {derivative!r}")
        times = as_floats(t, "t")
        if np.isnan(times).any():
            raise InputError("t is nan; it must be a time in seconds")
        values = np.empty((1, times.size, self.dof))
        evaluate(self.breakpoints, self.coefficients, times.ravel(), int(derivative), values)
        return values.reshape(*times.shape, self.dof)

    def states(self, times: Array, orders: int = STATE_ORDERS) -> Array:
        """Evaluate several derivatives at once, without checking the input.

        Args:
            times: (n,) times in s, as a contiguous float64 array.
            orders: How many derivatives to give, starting with the position.

        Returns:
            An array of shape (orders, n, dof).
        """
        values = np.empty((orders, len(times), self.dof))
        evaluate(self.breakpoints, self.coefficients, times, 0, values)
        return values

    def state(self, t: float) -> Array:
        """Evaluate position, velocity, acceleration and jerk at one time.

        Args:
            t: The time, in s.

        Returns:
            (4, dof), with one row for each of the four.
        """
        return self.states(np.array([t], dtype=float))[:, 0]

    def between(self, t0: float, t1: float) -> "Trajectory":
        """Cut out a part. Past the end of the trajectory, the part holds the end position.

        Args:
            t0: Where the part starts, in s.
            t1: Where it ends, in s.

        Returns:
            The part, with its clock restarted at 0.

        Raises:
            InputError: Unless 0 ≤ t0 ≤ t1.
        """
        if not 0 <= t0 <= t1 <= MAX_DURATION:
            raise InputError(f"need 0 ≤ t0 ≤ t1 ≤ {MAX_DURATION:g} s, not {t0} and {t1}")
        if t0 >= self.duration or t0 == t1:
            return Trajectory.hold(self(t0), t1 - t0)
        if t1 > self.duration:
            rest = Trajectory.hold(self(t1), t1 - self.duration)
            return self.between(t0, self.duration).then(rest)
        first = self.breakpoints.searchsorted(t0, "right") - 1
        last = self.breakpoints.searchsorted(t1, "left")
        breakpoints = self.breakpoints[first : last + 1] - t0
        breakpoints[0], breakpoints[-1] = 0.0, t1 - t0
        coefficients = self.coefficients[first:last].copy()
        powers = coefficients.shape[1]
        derivatives = self.states(np.array([t0], dtype=float), powers)[:, 0]
        coefficients[0] = derivatives / FALLING.diagonal()[:powers, None]
        passed = self.times[(self.times > t0) & (self.times < t1)] - t0
        return Trajectory.trusted(breakpoints, coefficients, np.hstack((0.0, passed, t1 - t0)))

    def then(self, other: "Trajectory") -> "Trajectory":
        """Append another trajectory.

        Args:
            other: A trajectory that starts within 1e-6 rad or m of where this one ends.

        Returns:
            Both, one after the other. Their velocities are not blended.

        Raises:
            InputError: If they do not meet, or have different numbers of joints.
        """
        if other.dof != self.dof:
            raise InputError(f"cannot join trajectories of {self.dof} and {other.dof} joints")
        gap = abs(self(self.duration) - other.coefficients[0, 0]).max()
        if gap > _MAX_GAP:
            raise InputError(f"the second trajectory starts {gap:.3g} from where the first ends")
        return concatenate([self, other])

    def slowed(self, factor: float) -> "Trajectory":
        """Run the same path at another speed.

        Args:
            factor: What the duration is multiplied by. Below 1, the move gets faster.

        Returns:
            The scaled trajectory.

        Raises:
            InputError: If the factor is not positive, or the result would be too long.
        """
        factor = as_positive(factor, "factor")
        check_duration(self.duration * factor)
        scales = factor ** -np.arange(self.coefficients.shape[1], dtype=float)
        return Trajectory.trusted(
            self.breakpoints * factor, self.coefficients * scales[:, None], self.times * factor
        )

    def reversed(self) -> "Trajectory":
        """Return the same motion, run from its end to its start."""
        durations = np.diff(self.breakpoints)[::-1, None]
        coefficients = self.coefficients[::-1].copy()
        powers = coefficients.shape[1]
        for lowest in range(powers - 1):  # Horner's shift to the piece's other end
            for k in range(powers - 2, lowest - 1, -1):
                coefficients[:, k] += durations * coefficients[:, k + 1]
        coefficients[:, 1::2] *= -1
        end = self.duration
        return Trajectory.trusted(
            end - self.breakpoints[::-1], coefficients, end - self.times[::-1]
        )

    def with_times(self, times: ArrayLike) -> "Trajectory":
        """Mark other times as those of the waypoints. The motion does not change.

        Args:
            times: (n,) times in s.

        Returns:
            The same curve, with these as its `times`.
        """
        return Trajectory.trusted(self.breakpoints, self.coefficients, np.array(times, dtype=float))

    def __repr__(self) -> str:
        pieces = len(self.coefficients)
        return f"<Trajectory: {self.dof} joints, {self.duration:.4g} s, {pieces} pieces>"


def concatenate(parts: list[Trajectory]) -> Trajectory:
    """Join trajectories in order, without checking that they meet."""
    powers = max(part.coefficients.shape[1] for part in parts)
    coefficients = np.zeros((sum(len(part.coefficients) for part in parts), powers, parts[0].dof))
    ends, times = [np.zeros(1)], [parts[0].times[:1]]
    clock, row = 0.0, 0
    for part in parts:
        count, part_powers, _ = part.coefficients.shape
        coefficients[row : row + count, :part_powers] = part.coefficients
        ends.append(clock + part.breakpoints[1:])
        times.append(clock + part.times[1:])
        clock, row = clock + part.duration, row + count
    return drop_empty_pieces(np.concatenate(ends), coefficients, np.concatenate(times))


def drop_empty_pieces(breakpoints: Array, coefficients: Array, times: Array) -> Trajectory:
    """Build a trajectory from those of the pieces that last longer than 0 s."""
    check_duration(breakpoints[-1])
    lasts = breakpoints[1:] > breakpoints[:-1]
    if lasts.all():
        return Trajectory.trusted(breakpoints, coefficients, times)
    if not lasts.any():
        return Trajectory.hold(coefficients[-1, 0]).with_times(times)
    return Trajectory.trusted(np.hstack((0.0, breakpoints[1:][lasts])), coefficients[lasts], times)
