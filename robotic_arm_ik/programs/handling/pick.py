"""Chooses a grasp for which every stage of a pick works."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_choice
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.geometry.shapes import HalfSpace
from robotic_arm_ik.execution.gripper import Gripper
from robotic_arm_ik.lie.groups import inverse
from robotic_arm_ik.programs.grasp import Grasp
from robotic_arm_ik.programs.handling import stages
from robotic_arm_ik.programs.handling.stages import NoCandidateError, StageError
from robotic_arm_ik.programs.handling.top_grasps import top_grasps
from robotic_arm_ik.programs.program_plan import Failure
from robotic_arm_ik.programs.rehearsal import Rehearsal
from robotic_arm_ik.programs.scene_edits import Attach
from robotic_arm_ik.programs.steps import Pick

# In the order in which they are checked.
STAGES = ("open", "retreat", "grasp", "approach", "grip", "lift", "reach")

_SQUEEZE = 0.03  # of the fingers' stroke, by which `closed` may fall short of the object


def plan_pick(now: Rehearsal, step: Pick) -> Iterator[Rehearsal]:
    """Yield the rehearsal after each way to pick the object, the best first.

    Raises:
        NoCandidateError: After the last of them, if a grasp has failed. It tells why.
    """
    _require_pickable(now, step.name)
    grasps = [with_fingers(now, grasp) for grasp in step.grasps or [Grasp()]]
    reasons = []
    for grasp in grasps:
        failures: list[Failure] = []
        yield from _with_grasp(now, step, grasp, failures)
        reasons += [stages.furthest(failures, STAGES)] if failures else []
    if reasons:
        raise NoCandidateError("grasp", reasons, STAGES)


def with_fingers(now: Rehearsal, grasp: Grasp) -> Grasp:
    """The grasp with the ends of the gripper's travel where it gives no positions."""
    hand = now.job.hand
    if hand.joint is None:
        if hand.drivers:
            raise InputError(
                f"set gripper_joint to one of the hand's joints: {', '.join(hand.drivers)}"
            )
        return grasp
    given = grasp.open, grasp.closed
    ends = [end if value is None else value for value, end in zip(given, hand.ends(now.scene))]
    for value in ends:
        if not np.isfinite(value):
            raise InputError(f"{hand.joint.name} has no limits, so give `open` and `closed`")
        Gripper(hand.joint, value).aim(value)
    return replace(grasp, open=ends[0], closed=ends[1])


def _require_pickable(now: Rehearsal, name: str) -> None:
    objects = now.scene.objects
    item = objects[as_choice(name, "object", objects)]
    if item.held or isinstance(item.shape, HalfSpace):
        raise InputError(f"{name} is already held" if item.held else f"{name} is a half-space")
    if gripped := now.gripped():
        raise InputError(f"the fingers hold {gripped}; place it first")


def _with_grasp(
    now: Rehearsal, step: Pick, grasp: Grasp, failures: list[Failure]
) -> Iterator[Rehearsal]:
    opened = now.fork()
    try:
        stages.open_fingers(opened, "open", grasp.open, grasp.effort)
        back = -grasp.distance * now.scene.arm.fk(now.q)[:3, :3] @ grasp.approach
        stages.ease_off(opened, step, "retreat", back)
    except StageError as error:
        failures.append(error.failure)
        return
    lenient = opened.fork()
    for link in now.job.hand.links:
        lenient.scene.allow(link, step.name)
    attempt = partial(_attempt, opened, step, grasp)
    for poses in _tool_poses(opened, step.name, grasp):
        yield from stages.attempts(lenient, poses, "grasp", attempt, failures)


def _tool_poses(now: Rehearsal, name: str, grasp: Grasp) -> Iterable[list[Array]]:
    scene = now.scene
    pose = scene.pose_of(name, now.q)
    if grasp.pose is not None:
        return [[pose @ grasp.pose]]
    shape, approach = scene.objects[name].shape, np.array(grasp.approach)
    fingertips = None if grasp.closed is None else now.job.hand.fingertips(scene, approach)
    return top_grasps(shape, pose, stages.upward(scene), approach, fingertips, scene.padding)


def _attempt(opened: Rehearsal, step: Pick, grasp: Grasp, pose: Array, q: Array) -> Rehearsal:
    """Plan the stages at the object first, since the search for a way there costs the most."""
    scene, direction = opened.scene, np.array(grasp.approach)
    tool = scene.arm.fk(q)
    stages.require_tilt("grasp", tool, pose, direction)
    stages.require_shallow(scene, "grasp", q, step.name)
    back = -grasp.distance * tool[:3, :3] @ direction
    approach = stages.plan_line(opened, step, "approach", q, back)

    held = opened.fork()
    held.start = q
    _close_fingers(held, step.name, grasp)
    used = replace(grasp, pose=inverse(scene.pose_of(step.name, q)) @ tool)
    held.edit(Attach(step.name, payload=step.payload), "attach", used)
    lift = stages.plan_line(held, step, "lift", q, stages.lift_offset(scene, step))
    stages.take_line(held, step, "lift", lift, is_inward=False)

    before = opened.fork()
    stages.travel_to(before, step, "reach", approach.far_end, step.constraints)
    stages.take_line(before, step, "approach", approach, is_inward=True)
    held.actions[:0] = opened.actions + before.actions
    return held


def _close_fingers(now: Rehearsal, name: str, grasp: Grasp) -> None:
    if grasp.closed is None:
        return
    hand, contact = now.job.hand, now.grip(grasp.closed, grasp.effort, "grip")
    if contact is None and hand.joint and hand.fingers and grasp.open is not None:
        further = grasp.closed + _SQUEEZE * (grasp.closed - grasp.open)
        goal = min(max(further, hand.joint.lower), hand.joint.upper)
        if (contact := hand.travel(now.scene, now.q, goal)[1]) is None:
            raise StageError("grip", Status.EMPTY_GRASP, "the fingers would close on nothing")
    if contact is not None and contact.second != name:
        message = f"{contact.first} would hit {contact.second} as it closes"
        raise StageError("grip", Status.COLLISION, message, contact)
