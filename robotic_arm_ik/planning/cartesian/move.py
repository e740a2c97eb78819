"""Moves the tool along a path: tracked with IK, timed, and checked."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.ik import IKSolver
from robotic_arm_ik.planning.cartesian.ik_tracking import PathTracker
from robotic_arm_ik.planning.cartesian.tool_path import ToolPath
from robotic_arm_ik.planning.plan import Plan, PlanStatus
from robotic_arm_ik.trajectory.bounds import HEADROOM, Bounds
from robotic_arm_ik.trajectory.parameterization.sampled_path import (
    PathDeviationError,
    parameterize_samples,
    without_progress,
)
from robotic_arm_ik.trajectory.trajectory import Trajectory, concatenate

_BACK_OFF = 1e-3  # how far short of a fault a partial move ends
_RETREATS = 6


@dataclass(frozen=True)
class CartesianMove:
    """One request to move the tool along a path.

    `speed` caps the tool's speed in m/s. `check` validates a trajectory: it returns None, or a
    refusal and the time of the fault.
    """

    solver: IKSolver
    path: ToolPath
    bounds: Bounds
    is_smooth: bool
    speed: float | None
    check: Callable[[Trajectory], tuple[Plan, float] | None]

    def plan(self, start: Array, partial: bool) -> Plan:
        """Plan from rest at `start`. With `partial`, a refusal holds the part that can be done."""
        samples, refusal = PathTracker(self.solver, self.path, self.bounds).track(start)
        trajectory = Trajectory.hold(start).with_times(np.zeros(len(self.path.marks)))
        for retreat in range(_RETREATS):
            if len(samples) < 2:
                break
            outcome = self._timed(samples)
            if isinstance(outcome, Trajectory):
                trajectory = outcome
                break
            refusal = outcome
            end = refusal.fraction * self.path.length - _BACK_OFF * 2**retreat
            samples = _up_to(samples, end)
            if not partial:
                return replace(refusal, fraction=max(end, 0.0) / self.path.length)
        if refusal is None:
            return Plan(PlanStatus.SOLVED, trajectory=trajectory, fraction=1.0)
        done = float(samples[-1, -1]) / self.path.length if trajectory.duration else 0.0
        return replace(refusal, trajectory=trajectory if partial else None, fraction=done)

    def _timed(self, samples: Array) -> Trajectory | Plan:
        """The checked move through the samples, or a refusal whose fraction is at the fault."""
        progress = samples[:, -1]
        stops = np.unique(progress.searchsorted(self.path.stops).clip(max=len(samples) - 1))
        min_step_times = None if self.speed is None else self._min_step_times
        try:
            runs = [
                parameterize_samples(
                    samples[first : last + 1],
                    self._deviation,
                    self.bounds,
                    self.is_smooth,
                    min_step_times,
                )
                for first, last in pairwise(stops)
            ]
        except PathDeviationError as error:
            message = "the joints cannot keep the tool on its path, near a singularity"
            return self._with_place(Plan(PlanStatus.SINGULARITY, message), error.progress)
        curve = concatenate(runs)
        trajectory = without_progress(curve, self.path.marks[self.path.marks <= progress[-1]])
        if fault := self.check(trajectory):
            return self._with_place(fault[0], float(curve(fault[1])[-1]))
        return trajectory

    def _with_place(self, refusal: Plan, progress: float) -> Plan:
        message = f"{refusal.message}, {self.path.place(progress)}"
        return replace(refusal, message=message, fraction=progress / self.path.length)

    def _deviation(self, rows: Array) -> Array:
        return self.path.deviation(self.solver.arm.fk(rows[:, :-1]), rows[:, -1])

    def _min_step_times(self, rows: Array) -> Array:
        steps = np.diff(self.solver.arm.fk(rows[:, :-1])[:, :3, 3], axis=0)
        return np.linalg.norm(steps, axis=1) / (HEADROOM * (self.speed or np.inf))


def _up_to(samples: Array, progress: float) -> Array:
    """The samples before that progress, and one at it."""
    if progress <= 0:
        return samples[:1]
    last = [np.interp(progress, samples[:, -1], column) for column in samples.T]
    return np.vstack((samples[:1], samples[1:][samples[1:, -1] < progress - _BACK_OFF / 10], last))
