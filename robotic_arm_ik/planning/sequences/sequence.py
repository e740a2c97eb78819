"""Plans a sequence of moves through the pipeline's stages.

    steps   steps.py                        each move with its own limits, profile and constraints
    legs    joint_moves.py, tool_moves.py   free paths of the joints, each from the end of the last
    blends  legs.py                         the legs between two stops become one
    times   timing.py                       at the speeds asked for, where the joints allow them
    proof   here                            limits, torque, collisions and constraints

A MoveJ with a stop at both ends is simply the move that `to_joints` or `plan` gives.
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, cast

import numpy as np

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning import time_parameterization, validation
from robotic_arm_ik.planning.context import PlanningContext, Start, final_configuration
from robotic_arm_ik.planning.outcome import trajectory_of
from robotic_arm_ik.planning.plan import Plan, Slowdown
from robotic_arm_ik.planning.sequences import notes
from robotic_arm_ik.planning.sequences.joint_moves import JointMovePlanner
from robotic_arm_ik.planning.sequences.legs import Leg, find_obstruction, joined
from robotic_arm_ik.planning.sequences.moves import Move, MoveC, MoveJ, MoveL
from robotic_arm_ik.planning.sequences.steps import SMALLEST_RADIUS, Step, StepError, blaming
from robotic_arm_ik.planning.sequences.timing import time_leg
from robotic_arm_ik.planning.sequences.tool_moves import ToolMovePlanner
from robotic_arm_ik.trajectory.inputs import check_count
from robotic_arm_ik.trajectory.trajectory import Trajectory, concatenate

MAX_MOVES = 10_000


class _Timed(NamedTuple):
    """A part of the trajectory that ends at rest. Its last `times` are when its steps end."""

    move: Trajectory
    steps: list[Step]


class SequencePlanner:
    """One call of `Planner.sequence`.

    Args:
        context: The planner's, for this request.
        limits: The planner's, of which `speed_scale` is a factor already.
        profile: The name of the planner's profile.
        speed_scale: The planner's.
        joint_moves: Plans the MoveJs, and holds the solver and the event that cancels.
    """

    def __init__(
        self,
        context: PlanningContext,
        limits: Limits,
        profile: str,
        speed_scale: float,
        joint_moves: JointMovePlanner,
    ) -> None:
        cancel = joint_moves.cancel
        if cancel is not None and not isinstance(cancel, threading.Event):
            raise InputError(f"cancel must be a threading.Event, not {cancel!r:.60}")
        self._context = context._replace(validator=context.validator._replace(cancel=cancel))
        self._limits, self._profile, self._speed_scale = limits, profile, speed_scale
        self._joint_moves, self._arm = joint_moves, joint_moves.solver.arm
        self._contexts: dict[tuple[str | None, float], PlanningContext] = {}

    def plan(self, moves: Sequence[Move], start: Start, names: Sequence[str] | None) -> Plan:
        steps = self._steps(moves, names)
        try:
            return self._timed(steps, list(self._paths(steps, start)))
        except StepError as error:
            step, refusal = error.step, error.refusal
            message, done = f"{step.name}: {refusal.message}", step.index / len(steps)
            return Plan(
                refusal.status, message, None, done, refusal.contact, failed_step=step.index
            )

    def _steps(self, moves: Sequence[Move], names: Sequence[str] | None) -> list[Step]:
        if not isinstance(moves, list | tuple) or not moves:
            raise InputError(f"moves must be a list of at least one move, not {moves!r:.60}")
        check_count(moves, "moves", MAX_MOVES)
        if names is not None and (not isinstance(names, list | tuple) or len(names) != len(moves)):
            raise InputError(f"names must be a list of {len(moves)} texts, not {names!r:.60}")
        steps = []
        for index, move in enumerate(moves):
            name = names[index] if names else f"step {index + 1} ({type(move).__name__})"
            if not isinstance(move, MoveJ | MoveL | MoveC):
                raise InputError(f"{name} must be a MoveJ, MoveL or MoveC, not {move!r:.60}")
            context = self._context_for(move.profile, move.speed_scale)
            if isinstance(move, MoveJ) and move.constraints:
                regions = [constraint.on(self._arm) for constraint in move.constraints]
                state = RobotState(self._arm.robot, {})
                validator = context.validator._replace(constraints=regions, state=state)
                context = context._replace(validator=validator)
            blends = move.blend >= SMALLEST_RADIUS and index + 1 < len(moves)
            steps.append(Step(index, name, move, context, move.blend if blends else 0.0))
        return steps

    def _context_for(self, profile: str | None, speed_scale: float) -> PlanningContext:
        if (key := (profile, speed_scale)) not in self._contexts:
            limits, context = self._limits.scaled(speed_scale), self._context
            own = PlanningContext.create(context.validator, limits, profile or self._profile)
            self._contexts[key] = own._replace(torque=context.torque)
        return self._contexts[key]

    def _paths(self, steps: list[Step], start: Start) -> Iterator[Leg | _Timed]:
        """The legs in their order. What never blends comes with its times."""
        tool_moves = ToolMovePlanner(self._joint_moves.solver, steps)
        index, radius, last = 0, 0.0, None
        while index < len(steps):
            step, count = steps[index], 1
            with blaming(step):
                step.context.validator.check_deadline()
            if isinstance(step.move, MoveJ) and radius == step.radius == 0:
                move = trajectory_of(self._joint_moves.plan(step, start))
                yield _Timed(move.with_times([0.0, move.duration]), [step])
                index, start, last = index + 1, final_configuration(move), None
                continue
            if index == 0:
                start = self._lead_in(step, start)
                yield _Timed(start, [])
            q = final_configuration(start)
            if isinstance(step.move, MoveJ):
                legs = self._joint_moves.legs(step, q, radius)
            else:
                legs, count = tool_moves.legs(index, q, radius)
            yield from legs
            index += count
            if legs:
                start, last = legs[-1].end, legs[-1].steps[-1]
            if last is not None:  # moves that go nowhere share their corner with the one before
                last.radius = min(each.radius for each in steps[last.index : index])
            radius = 0.0 if last is None else last.radius

    def _lead_in(self, step: Step, start: Start) -> Trajectory:
        """To rest within the limits. A move's speed scale must not lengthen the braking."""
        lead_in = time_parameterization.to_rest_within_limits(self._context, start)
        if fault := validation.find_obstruction(step.context, lead_in):
            raise StepError(step, fault[0])
        return lead_in

    def _timed(self, steps: list[Step], parts: list[Leg | _Timed]) -> Plan:
        moves, slowdowns = [], list[Slowdown]()
        ends, clock = np.zeros(len(steps)), 0.0
        for part in self._with_blends(parts):
            if isinstance(part, Leg):
                part = self._time_and_prove(part, clock, slowdowns)
            for step, time in zip(part.steps, part.move.times[1:]):
                ends[step.index] = clock + time
            moves.append(part.move)
            clock += part.move.duration
        ends = np.maximum.accumulate(ends)
        whole = concatenate(moves)
        ends[ends == ends[-1]] = whole.duration
        plan = validation.solved_plan(self._context, whole.with_times([0.0, *ends]))
        remarks = dict.fromkeys(step.context.note for step in steps if step.context.note)
        message = "; ".join([*remarks, *notes.describe(steps, slowdowns)])
        return replace(plan, message=message, step_ends=ends, slowdowns=tuple(slowdowns))

    def _with_blends(self, parts: list[Leg | _Timed]) -> Iterator[Leg | _Timed]:
        for is_leg, group in groupby(parts, key=lambda part: isinstance(part, Leg)):
            run = list(group)
            yield from joined(cast(list[Leg], run), self._arm) if is_leg else run

    def _time_and_prove(self, leg: Leg, begin: float, slowdowns: list[Slowdown]) -> _Timed:
        """The leg's trajectory. A jerk limit holds on all of it if any step's profile keeps one."""
        smoothest = max(leg.steps, key=lambda step: step.context.profile.is_smooth)
        context = self._context_for(smoothest.move.profile, 1.0)
        with blaming(leg.steps[0]):
            context.validator.check_deadline()
            timed = time_leg(leg, context, self._arm, self._speed_scale)
            move, options = timed.move, {(s.move.profile, s.move.speed_scale) for s in leg.steps}
            if len(options) == 1 and not np.isfinite(leg.speeds).any():
                move = time_parameterization.finished(smoothest.context, move)
            validation.solved_plan(context, move)  # which refuses one that takes over a day
        fault, ends = validation.find_broken_limit(context, move), move.times[1:]
        if fault := fault or find_obstruction(move, leg.steps, ends, self._arm):
            raise StepError(leg.steps[ends[:-1].searchsorted(fault[1])], fault[0])
        slowdowns += notes.find_slowdowns(leg, timed, self._arm, begin)
        return _Timed(move, leg.steps)
