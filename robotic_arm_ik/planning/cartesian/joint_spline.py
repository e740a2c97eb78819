"""Turns a blended path of the tool into a smooth path of the joints."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik import IKSolver
from robotic_arm_ik.planning.cartesian.blended_path import BlendedPath
from robotic_arm_ik.planning.cartesian.ik_tracking import PathTracker
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.trajectory.bounds import HIGH, LOW, POSITION, Bounds
from robotic_arm_ik.trajectory.parameterization.quintic_fit import quintics_within
from robotic_arm_ik.trajectory.trajectory import Trajectory

MAX_SAMPLES = 500_000

_LONGEST_JOINT_STEP = 0.2  # a longer one might change the branch, so it is taken in small steps
_BATCH = 512
_ROUNDS = 16
_SPLINE_SHARE = 0.2  # of the tolerance


class TrackingError(Exception):
    """The joints cannot follow the path beyond some progress."""

    def __init__(self, refusal: Plan, progress: float) -> None:
        super().__init__(refusal.message)
        self.refusal, self.progress = refusal, progress


def joint_spline(
    solver: IKSolver, path: BlendedPath, start: Array, bounds: Bounds
) -> tuple[Trajectory, Array]:
    """Return the joints by the distance along the path, and the progress at each breakpoint.

    Raises:
        TrackingError: The path leaves the arm's reach or limits, or crosses a singularity.
    """
    from scipy.interpolate import CubicSpline

    tracker, progress = PathTracker(solver, path, bounds), path.samples()
    for _ in range(_ROUNDS):
        if len(progress) > MAX_SAMPLES:
            raise InputError(
                f"the blended moves take more IK steps than the limit of {MAX_SAMPLES}: split them"
            )
        poses = path.at(progress)
        rows = _track(tracker, np.append(start, 0.0), progress, poses)
        if len(rows) > len(progress):
            progress = rows[:, -1].copy()
            poses = path.at(progress)
        knots = path.distances(progress, poses)
        spline, middles = CubicSpline(knots, rows), (knots[:-1] + knots[1:]) / 2
        states = np.array([rows, spline(knots, 1), spline(knots, 2)])
        curve = quintics_within(knots, states[:, :, :-1], bounds)
        off = path.deviation(solver.arm.fk(curve(middles)), spline(middles)[:, -1])
        too_far = np.flatnonzero(off > _SPLINE_SHARE)
        if len(too_far) == 0:
            return curve, progress
        worst = float(progress[off.argmax()])
        progress = np.union1d(progress, (progress[too_far] + progress[too_far + 1]) / 2)
    message = f"the joints cannot keep the tool on its path near a singularity, {path.place(worst)}"
    raise TrackingError(Plan(Status.SINGULARITY, message), worst)


def _track(tracker: PathTracker, first: Array, progress: Array, poses: Array) -> Array:
    """Rows of joint values and progress: many in one call, and by the tracker where that fails."""
    lower, upper = tracker.bounds.aim[LOW, POSITION], tracker.bounds.aim[HIGH, POSITION]
    parts, done = [first[None]], 1
    while done < len(progress):
        batch = poses[done : done + _BATCH]
        found = tracker.solver.track(batch, parts[-1][-1, :-1], _LONGEST_JOINT_STEP)
        is_good = found.success & ((lower <= found.q) & (found.q <= upper)).all(axis=1)
        if count := int(np.append(is_good, False).argmin()):
            parts.append(np.column_stack((found.q[:count], progress[done : done + count])))
            done += count
        if count < len(batch):
            rows, refusal = tracker.track(parts[-1][-1:], until=progress[done])
            if refusal is not None:
                raise TrackingError(refusal, float(rows[-1, -1]))
            parts.append(rows[1:])
            done += 1
    return np.vstack(parts)
