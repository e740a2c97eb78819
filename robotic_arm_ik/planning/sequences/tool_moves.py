"""Plans MoveLs and MoveCs that blend into each other as one leg, with the blends in space."""

import math
from dataclasses import dataclass, field

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.cartesian.blended_path import BlendedPath
from robotic_arm_ik.planning.cartesian.joint_spline import TrackingError, joint_spline
from robotic_arm_ik.planning.cartesian.segments import Segment, arc, arc_about, line
from robotic_arm_ik.planning.direct_moves import describe_orientation_miss
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.sequences.legs import Leg, find_obstruction
from robotic_arm_ik.planning.sequences.moves import MoveAbout, MoveC, ToolMove
from robotic_arm_ik.planning.sequences.steps import (
    SMALLEST_RADIUS,
    Step,
    StepError,
    blaming,
    blend_cause,
)
from robotic_arm_ik.trajectory.corner_blend import fit_reaches
from robotic_arm_ik.trajectory.trajectory import Trajectory


@dataclass
class _Chain:
    """Moves of one tool, up to a stop. Those that go nowhere are left out, but counted."""

    radius_before: float
    end: Array  # the tool's pose
    count: int = 0
    steps: list[Step] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)


class ToolMovePlanner:
    """Plans the tool moves of one sequence."""

    def __init__(self, steps: list[Step]) -> None:
        self._steps = steps
        self._reversed: dict[Step, Plan] = {}  # half turns, with why the first way round failed

    def legs(self, first: int, start: Array, radius_before: float) -> tuple[list[Leg], int]:
        """Return the leg that begins with that step, if it goes anywhere, and its count of steps.

        A blend that cannot be made is shrunk, and a half turn is tried the other way round.
        """
        while True:
            chain = self._chain(first, start, radius_before)
            if not chain.steps:
                return [], chain.count
            if leg := self._attempt(chain, start):
                return [leg], chain.count

    def _chain(self, first: int, start: Array, radius_before: float) -> _Chain:
        solver = self._steps[first].solver
        chain = _Chain(radius_before, solver.arm.fk(start))
        for index in range(first, len(self._steps)):
            step = self._steps[index]
            if not isinstance(move := step.move, ToolMove) or step.solver is not solver:
                break
            chain.count += 1
            with blaming(step):
                step.context.validator.check_deadline()
                segment = _segment(move, chain.end, may_turn=solver.goal != "position")
            if segment is not None:
                chain.segments.append(
                    segment.with_turn_reversed() if step in self._reversed else segment
                )
                chain.steps.append(step)
                chain.end = move.pose
            elif chain.steps:
                chain.steps[-1].radius = min(chain.steps[-1].radius, step.radius)
            else:
                chain.radius_before = min(chain.radius_before, step.radius)
            if step.radius < SMALLEST_RADIUS:
                break
        return chain

    def _attempt(self, chain: _Chain, start: Array) -> Leg | None:
        """The leg, or None if something was changed and is worth another attempt."""
        steps, lengths = chain.steps, np.array([segment.length for segment in chain.segments])
        wanted = np.array([chain.radius_before, *(step.radius for step in steps)])
        reaches = fit_reaches(lengths, wanted)
        solver, limits = steps[0].solver, np.array(list(map(_limits, steps, chain.segments)))
        path = BlendedPath(chain.segments, reaches[1:-1], np.isfinite(limits[:, 0]), solver.goal)
        try:
            with blaming(steps[0]):
                curve, progress = joint_spline(solver, path, start, steps[0].context.bounds)
        except TrackingError as error:
            self._remedy(chain, path, error.refusal, error.progress)
            return None
        ends = np.interp(path.corners[1:], progress, curve.breakpoints)
        if not self._is_free(chain, path, curve, progress, ends):
            return None
        for step, reach in zip(steps[:-1], reaches[1:]):
            step.fit_blend(reach)
        leg = Leg(curve, steps, ends, limits, reaches[0], reaches[-1])
        steps[-1].note = describe_orientation_miss(solver, leg.end, chain.end)
        return leg

    def _is_free(
        self, chain: _Chain, path: BlendedPath, curve: Trajectory, progress: Array, ends: Array
    ) -> bool:
        """Whether nothing is in the way. If blends are, all of them are shrunk in this one pass."""
        rest, begin = curve, 0.0
        while fault := find_obstruction(rest, chain.steps, (ends - begin).clip(min=0.0)):
            at = np.interp([begin + fault[1]], curve.breakpoints, progress)
            (corner,), (is_blended,) = path.blend_at(at)
            if is_blended or rest is curve:
                self._remedy(chain, path, fault[0], at[0])
            end = path.corners[corner] + path.reaches[corner] * (1 + 1e-9)
            if not is_blended or end >= path.length:
                return False
            begin = float(np.interp(end, progress, curve.breakpoints))
            rest = curve.between(begin, curve.duration)
        return rest is curve

    def _remedy(self, chain: _Chain, path: BlendedPath, refusal: Plan, progress: float) -> None:
        """Change what may be the cause of a refusal at that progress, or else raise it."""
        at = np.array([progress])
        (corner,), (is_blended,) = path.blend_at(at)
        (index,) = path.segment_at(at)
        step = chain.steps[index]
        if chain.segments[index].is_half_turn and step not in self._reversed:
            self._reversed[step] = refusal
        elif is_blended:
            chain.steps[corner - 1].shrink_blend(path.reaches[corner], blend_cause(refusal))
        else:
            raise StepError(step, self._reversed.get(step, refusal))


def _segment(move: ToolMove, start: Array, may_turn: bool) -> Segment | None:
    if isinstance(move, MoveC):
        return arc(start, move.via, move.pose, may_turn)
    if isinstance(move, MoveAbout):
        return arc_about(start, move.centre, move.pose, may_turn)
    return line(start, move.pose, may_turn)


def _limits(step: Step, segment: Segment) -> tuple[float, float, float]:
    """The step's row of `Leg.tool_limits`. A turn on the spot has no speed to hold."""
    assert isinstance(step.move, ToolMove)
    held = step.move.speed if segment.travel == segment.length else None
    speed, turn_rate, acceleration = step.tool_limits
    time = max(segment.travel / speed, math.hypot(*segment.rates[0]) / turn_rate)
    if time == 0:
        return held or math.inf, math.inf, math.inf
    return held or math.inf, segment.length / time, acceleration * segment.length / (speed * time)
