"""Plans a sequence of steps through the pipeline's stages.

    steps   request.py, steps.py            each move with its own limits, profile and constraints
    legs    joint_moves.py, tool_moves.py   free paths of the joints, each from the end of the last
    blends  legs.py                         the legs between two stops become one
    times   timing.py, path_limits.py       at the speeds asked for, where the joints allow them
    proof   here                            limits, torque, collisions and constraints

A MoveJ with a stop at both ends is simply the move that `to_joints` or `plan` gives.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple, cast

import numpy as np

from robotic_arm_ik.planning import time_parameterization, validation
from robotic_arm_ik.planning.context import PlanningContext, Start, final_configuration
from robotic_arm_ik.planning.geometric_path import GeometricPath
from robotic_arm_ik.planning.outcome import trajectory_of
from robotic_arm_ik.planning.plan import Plan, Slowdown
from robotic_arm_ik.planning.sequences import notes
from robotic_arm_ik.planning.sequences.joint_moves import straight_legs
from robotic_arm_ik.planning.sequences.legs import Leg, find_obstruction, joined
from robotic_arm_ik.planning.sequences.moves import MoveJ
from robotic_arm_ik.planning.sequences.steps import SMALLEST_RADIUS, Step, StepError, blaming
from robotic_arm_ik.planning.sequences.timing import time_leg
from robotic_arm_ik.planning.sequences.tool_moves import ToolMovePlanner
from robotic_arm_ik.trajectory.bounds import Bounds
from robotic_arm_ik.trajectory.trajectory import Trajectory, concatenate


class _Timed(NamedTuple):
    """A part of the trajectory that ends at rest. Its `times` are 0, and when its steps end."""

    move: Trajectory
    steps: list[Step]


@dataclass(eq=False)
class StepPath(GeometricPath):
    """One line or arc by itself."""

    step: Step

    def plan(self, context: PlanningContext, start: Start) -> Plan:
        return plan_steps(context, [self.step], start)


def plan_steps(context: PlanningContext, steps: list[Step], start: Start) -> Plan:
    """The plan of all the steps. A running move brakes within the limits of `context`."""
    for index, step in enumerate(steps):
        is_blended = step.move.blend >= SMALLEST_RADIUS and step is not steps[-1]
        step.index, step.radius = index, step.move.blend if is_blended else 0.0
    try:
        return _timed(context, steps, list(_paths(context, steps, start)))
    except StepError as error:
        step, refusal = error.step, error.refusal
        message, done = f"{step.name}: {refusal.message}", step.index / len(steps)
        return Plan(refusal.status, message, None, done, refusal.contact, failed_step=step.index)


def _paths(context: PlanningContext, steps: list[Step], start: Start) -> Iterator[Leg | _Timed]:
    """The legs in their order. What never blends comes with its times."""
    tool_moves = ToolMovePlanner(steps)
    index, radius, last = 0, 0.0, None
    while index < len(steps):
        step, count = steps[index], 1
        if isinstance(step.move, MoveJ) and radius == step.radius == 0:
            move = trajectory_of(_alone(step, start))
            yield _Timed(move.with_times([0.0, move.duration]), [step])
            index, start, last = index + 1, final_configuration(move), None
            continue
        if index == 0:
            start = time_parameterization.to_rest_within_limits(context, start)
            if fault := validation.find_obstruction(step.context, start):
                raise StepError(step, fault[0])
            yield _Timed(start, [])
        q = final_configuration(start)
        if isinstance(step.move, MoveJ):
            legs = straight_legs(step, q, _alone(step, q), radius)
        else:
            legs, count = tool_moves.legs(index, q, radius)
        yield from legs
        index += count
        if legs:
            start, last = legs[-1].end, legs[-1].steps[-1]
        if last is not None:  # moves that go nowhere share their corner with the one before
            last.radius = min(each.radius for each in steps[last.index : index])
        radius = 0.0 if last is None else last.radius


def _alone(step: Step, start: Start) -> Plan:
    assert step.plan_alone is not None
    with blaming(step):
        step.context.validator.check_deadline()
        plan = step.plan_alone(start)
    if not plan:
        raise StepError(step, plan)
    step.note = plan.message
    return plan


def _timed(context: PlanningContext, steps: list[Step], parts: list[Leg | _Timed]) -> Plan:
    moves, slowdowns = [], list[Slowdown]()
    ends, clock = np.zeros(len(steps)), 0.0
    for part in _with_blends(parts):
        if isinstance(part, Leg):
            part = _time_and_prove(part, clock, slowdowns)
        for step, time in zip(part.steps, part.move.times[1:]):
            ends[step.index] = clock + time
        moves.append(part.move)
        clock += part.move.duration
    whole, ends = concatenate(moves), np.maximum.accumulate(ends)
    ends[ends == ends[-1]] = whole.duration
    plan = validation.solved_plan(context, whole.with_times([0.0, *ends]))
    message = "; ".join(notes.describe(steps, slowdowns))
    return replace(plan, message=message, step_ends=ends, slowdowns=tuple(slowdowns))


def _with_blends(parts: list[Leg | _Timed]) -> Iterator[Leg | _Timed]:
    for is_leg, group in groupby(parts, key=lambda part: isinstance(part, Leg)):
        run = list(group)
        yield from joined(cast(list[Leg], run)) if is_leg else run


def _time_and_prove(leg: Leg, begin: float, slowdowns: list[Slowdown]) -> _Timed:
    context = leg.steps[0].context
    with blaming(leg.steps[0]):
        context.validator.check_deadline()
        timed = time_leg(leg)
        move = timed.move
        if _only_joints_limit(leg):
            move = time_parameterization.finished(context, move)
        validation.solved_plan(context, move)  # which refuses one that takes over a day
    # Timing has proved each step's own rates. This is for the positions, the torque and the joins.
    widest = context._replace(bounds=_widest_bounds(leg))
    fault, ends = validation.find_broken_limit(widest, move), move.times[1:]
    if fault := fault or find_obstruction(move, leg.steps, ends):
        raise StepError(leg.steps[ends[:-1].searchsorted(fault[1])], fault[0])
    slowdowns += notes.find_slowdowns(leg, timed, begin)
    return _Timed(move, leg.steps)


def _only_joints_limit(leg: Leg) -> bool:
    """Whether the leg has one profile, one set of limits, and none on the tool."""
    settings = {(step.context.profile, step.context.bounds.exact.tobytes()) for step in leg.steps}
    return len(settings) == 1 and not np.isfinite(leg.tool_limits).any()


def _widest_bounds(leg: Leg) -> Bounds:
    lows, highs = np.array([step.context.bounds.exact for step in leg.steps]).swapaxes(0, 1)
    return Bounds(np.array((lows.min(axis=0), highs.max(axis=0))))
