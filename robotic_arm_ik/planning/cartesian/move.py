"""Moves the tool along a path: tracked with IK, timed, and checked."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik import IKSolver
from robotic_arm_ik.planning.cartesian.ik_tracking import PathTracker
from robotic_arm_ik.planning.cartesian.tool_path import ToolPath
from robotic_arm_ik.planning.plan import Plan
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
        move, (samples, refusal) = self, self._track(np.append(start, 0.0)[None])
        # A half turn before a fault is tried the other way round, and kept if that gets further.
        reach = self._reach(samples, refusal) if len(self.path.half_turns) else np.inf
        for turn, next_turn in pairwise([*self.path.half_turns, np.inf]):
            if turn <= reach < next_turn:
                other = replace(move, path=move.path.with_turn_reversed(turn))
                tracked = other._track(samples[samples[:, -1] <= turn])
                if (other_reach := other._reach(*tracked)) > reach + _BACK_OFF:
                    move, (samples, refusal), reach = other, tracked, other_reach
        return move._finish(samples, refusal, partial)

    def _track(self, begun: Array) -> tuple[Array, Plan | None]:
        return PathTracker(self.solver, self.path, self.bounds).track(begun)

    def _reach(self, samples: Array, refusal: Plan | None) -> float:
        """Return the progress at which IK fails, or else at the first fault; infinite if none."""
        outcome = self._timed(samples) if refusal is None else refusal
        return outcome.fraction * self.path.length if isinstance(outcome, Plan) else np.inf

    def _finish(self, samples: Array, refusal: Plan | None, partial: bool) -> Plan:
        """Time the samples. After a fault, a partial move retreats from it and is timed again."""
        trajectory = Trajectory.hold(samples[0, :-1]).with_times(np.zeros(len(self.path.marks)))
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
            return Plan(Status.SOLVED, trajectory=trajectory, fraction=1.0)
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
            return self._with_place(Plan(Status.SINGULARITY, message), error.progress)
        curve = concatenate(runs)
        trajectory = without_progress(curve, self.path.marks[self.path.marks <= progress[-1]])
        if fault := self.check(trajectory):
            return self._with_place(fault[0], float(curve(fault[1])[-1]))
        return trajectory

    def _with_place(self, refusal: Plan, progress: float) -> Plan:
        cause, separator, advice = refusal.message.partition("; ")
        message = f"{cause}, {self.path.place(progress)}{separator}{advice}"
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
