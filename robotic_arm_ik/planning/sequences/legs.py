"""The joint paths of steps, and the blends that join them in joint space."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning import validation
from robotic_arm_ik.planning.cartesian.tool_path import describe_position
from robotic_arm_ik.planning.sequences.steps import SMALLEST_RADIUS, Step, blend_cause
from robotic_arm_ik.planning.validation import Fault
from robotic_arm_ik.trajectory.corner_blend import fade_in
from robotic_arm_ik.trajectory.parameterization.quintic_fit import quintics_within
from robotic_arm_ik.trajectory.trajectory import Trajectory, concatenate

_KNOTS = np.linspace(-1.0, 1.0, 9)
_PROBES = np.linspace(0.0, 2.0, 33)
_DETOUR_SHARES = (1.0, 0.7, 0.5, 0.3, 0.15, 0.05, 0.01)


@dataclass(eq=False)
class Leg:
    """A free path of the joints that is continuous in curvature, without times.

    Attributes:
        path: The joints by a distance s, in m, that is about the tool's travel.
        steps: The steps that it makes, or makes a part of.
        ends: The s at which each of them ends.
        tool_limits: For each, the speed that the tool holds, and caps on s′ and s″; or infinity.
        head: How far a blend from the leg before may reach into this one.
        tail: How far back from the end a blend into the next leg may reach.
    """

    path: Trajectory
    steps: list[Step]
    ends: Array
    tool_limits: Array
    head: float = 0.0
    tail: float = 0.0

    @property
    def speeds(self) -> Array:
        return self.tool_limits[:, 0]

    @property
    def end(self) -> Array:
        return self.path(self.path.duration)


def joined(legs: list[Leg]) -> list[Leg]:
    """Blend each leg into the next. Each leg that results goes from one stop to another."""
    groups: list[tuple[list[Leg], list[Trajectory]]] = [([legs[0]], [])]
    for before, after in pairwise(legs):
        if blend := _free_blend(before, after):
            groups[-1][0].append(after)
            groups[-1][1].append(blend)
        else:
            groups.append(([after], []))
    return [_merged(*group) for group in groups]


def find_obstruction(curve: Trajectory, steps: list[Step], ends: Array) -> Fault | None:
    """A collision on the curve, or a broken constraint of the step that ends at each of `ends`.

    The curve need not be timed, so a collision is told by the tool's place.
    """
    context, arm = steps[0].context, steps[0].solver.arm
    if fault := validation.find_collision(context, curve):
        (plan, at), scene = fault, context.validator.scene
        assert plan.contact is not None
        assert scene is not None
        message = (
            f"{plan.contact.first} would hit {plan.contact.second} with the tool "
            f"{describe_position(arm.fk(curve(at)))}{scene.srdf_advice([plan.contact])}"
        )
        return replace(plan, message=message), at
    for step, begin, end in zip(steps, np.append(0.0, ends), ends.clip(max=curve.duration)):
        if step.context.validator.constraints and begin < end:
            part = curve.between(begin, end)
            if fault := validation.find_broken_constraint(step.context, part):
                return fault[0], begin + fault[1]
    return None


def _free_blend(before: Leg, after: Leg) -> Trajectory | None:
    """The widest blend found that is free and keeps the tool within the radius, or None."""
    steps, reach = [before.steps[-1], after.steps[0]], min(before.tail, after.head)
    step, arm = steps[0], steps[0].solver.arm
    if reach < SMALLEST_RADIUS:
        return None
    if step is steps[1]:  # a corner of a detour
        for share in _DETOUR_SHARES:
            blend = _blend(before, after, share * reach)
            if not find_obstruction(blend, [step], blend.breakpoints[-1:]):
                return blend
        return None
    step.fit_blend(reach)
    corner = arm.fk(before.end)[:3, 3]
    while (reach := min(reach, step.radius)) >= SMALLEST_RADIUS:
        blend = _blend(before, after, reach)
        positions = arm.fk(blend(reach * _PROBES))[:, :3, 3]
        furthest = np.linalg.norm(positions - corner, axis=1).max()
        if furthest > step.radius * (1 + 1e-6):
            reach *= 0.99 * step.radius / furthest
        elif fault := find_obstruction(blend, steps, reach * np.array([1.0, 2.0])):
            step.shrink_blend(reach, blend_cause(fault[0]))
        else:
            return blend
    return None


def _blend(before: Leg, after: Leg, reach: float) -> Trajectory:
    offsets = reach * _KNOTS
    ahead, rate, change = fade_in(offsets, reach)
    end = before.path.duration
    first = before.path.states((end + offsets - ahead).clip(0.0, end), 3)
    second = after.path.states(ahead.clip(0.0, after.path.duration), 3)
    rate, change = rate[:, None], change[:, None]
    states = (
        first[0] + second[0] - second[0, 0],
        (1 - rate) * first[1] + rate * second[1],
        (1 - rate) ** 2 * first[2] + rate**2 * second[2] + change * (second[1] - first[1]),
    )
    return quintics_within(offsets + reach, np.array(states), after.steps[0].context.bounds)


def _merged(legs: list[Leg], blends: list[Trajectory]) -> Leg:
    """The legs with these blends between them. A blend is as long as what it replaces."""
    if not blends:
        return legs[0]
    reaches = [0.0, *(blend.duration / 2 for blend in blends), 0.0]
    parts, ends, offset = [], [], 0.0
    for index, leg in enumerate(legs):
        first, last = reaches[index], leg.path.duration - reaches[index + 1]
        if last - first > 1e-12:
            parts.append(leg.path.between(first, last))
        parts += blends[index : index + 1]
        ends.append(offset + leg.ends)
        offset += leg.path.duration
    steps = [step for leg in legs for step in leg.steps]
    tool_limits = np.vstack([leg.tool_limits for leg in legs])
    return Leg(concatenate(parts), steps, np.concatenate(ends), tool_limits)
