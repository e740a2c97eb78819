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
    """Joint positions as a function of time, from 0 to `duration`.

    Piece i runs from `breakpoints[i]` to `breakpoints[i + 1]`, and `coefficients[i]` holds its
    (degree + 1, dof) ascending powers of the time since its start. `times` says when each
    waypoint is reached. No method changes a trajectory.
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
        """A trajectory on contiguous float64 arrays that need no checking or copying."""
        trajectory = Trajectory.__new__(Trajectory)
        trajectory.breakpoints, trajectory.coefficients = breakpoints, coefficients
        trajectory.times = breakpoints if times is None else times
        return trajectory

    @staticmethod
    def hold(q: ArrayLike, duration: float = 0.0) -> "Trajectory":
        """Standing still at q."""
        duration = as_number(duration, "duration", 0.0, MAX_DURATION)
        return Trajectory([0.0, duration], as_array(q, "q", (None,))[None, None])

    @property
    def duration(self) -> float:
        return float(self.breakpoints[-1])

    @property
    def dof(self) -> int:
        return int(self.coefficients.shape[2])

    def __call__(self, t: ArrayLike, derivative: int = 0) -> Array:
        """Position, or a derivative up to pop (6), as (dof,) or as (*t.shape, dof).

        Outside its time the trajectory stands still at its nearer end.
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
        """The derivatives below `orders` at trusted times, as (orders, times, dof)."""
        values = np.empty((orders, len(times), self.dof))
        evaluate(self.breakpoints, self.coefficients, times, 0, values)
        return values

    def state(self, t: float) -> Array:
        """Position, velocity, acceleration and jerk at time t, as (4, dof)."""
        return self.states(np.array([t], dtype=float))[:, 0]

    def between(self, t0: float, t1: float) -> "Trajectory":
        """That part, with its clock restarted at 0. Past the end, it holds the end position."""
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
        """This trajectory followed by another, which starts where this one ends."""
        if other.dof != self.dof:
            raise InputError(f"cannot join trajectories of {self.dof} and {other.dof} joints")
        gap = abs(self(self.duration) - other.coefficients[0, 0]).max()
        if gap > _MAX_GAP:
            raise InputError(f"the second trajectory starts {gap:.3g} from where the first ends")
        return concatenate([self, other])

    def slowed(self, factor: float) -> "Trajectory":
        """The same path in `factor` times the time."""
        factor = as_positive(factor, "factor")
        check_duration(self.duration * factor)
        scales = factor ** -np.arange(self.coefficients.shape[1], dtype=float)
        return Trajectory.trusted(
            self.breakpoints * factor, self.coefficients * scales[:, None], self.times * factor
        )

    def reversed(self) -> "Trajectory":
        """The same motion, run from its end to its start."""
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
        """The same curve, with other times marked as those of its waypoints."""
        return Trajectory.trusted(self.breakpoints, self.coefficients, np.array(times, dtype=float))

    def __repr__(self) -> str:
        pieces = len(self.coefficients)
        return f"<Trajectory: {self.dof} joints, {self.duration:.4g} s, {pieces} pieces>"


def concatenate(parts: list[Trajectory]) -> Trajectory:
    """Trajectories that are known to meet, one after the other."""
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
    """A trajectory of those pieces that take any time."""
    check_duration(breakpoints[-1])
    lasts = breakpoints[1:] > breakpoints[:-1]
    if lasts.all():
        return Trajectory.trusted(breakpoints, coefficients, times)
    if not lasts.any():
        return Trajectory.hold(coefficients[-1, 0]).with_times(times)
    return Trajectory.trusted(np.hstack((0.0, breakpoints[1:][lasts])), coefficients[lasts], times)
