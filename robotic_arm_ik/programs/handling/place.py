"""Chooses a pose for which every stage of a place works."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_choice
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.lie.groups import inverse
from robotic_arm_ik.lie.poses import angle_between
from robotic_arm_ik.planning.constraints.tool import KeepAxis
from robotic_arm_ik.programs.contact_line import CONTACT_TOLERANCE
from robotic_arm_ik.programs.grasp import Grasp
from robotic_arm_ik.programs.handling import stages
from robotic_arm_ik.programs.handling.pick import with_fingers
from robotic_arm_ik.programs.handling.stages import NoCandidateError, StageError
from robotic_arm_ik.programs.program_plan import Failure
from robotic_arm_ik.programs.rehearsal import Rehearsal
from robotic_arm_ik.programs.scene_edits import Detach
from robotic_arm_ik.programs.steps import Place

STAGES = ("lift", "pose", "lower", "release", "retreat", "carry")  # in the order of their checks


def plan_place(now: Rehearsal, step: Place) -> Rehearsal:
    """Give the rehearsal after the object has been placed.

    Raises:
        NoCandidateError: It tells for each pose why it does not work.
    """
    scene, objects = now.scene, now.scene.objects
    if not objects[as_choice(step.name, "object", objects)].held:
        raise InputError(f"{step.name} is not held; pick it or attach it first")
    grasp = now.grasps.get(step.name, Grasp())
    grasp = with_fingers(now, grasp if step.open is None else replace(grasp, open=step.open))
    tool_in_object = inverse(scene.pose_of(step.name, now.q)) @ scene.arm.fk(now.q)
    try:
        stages.ease_off(now, step, "lift", np.linalg.norm(step.lift) * stages.upward(scene))
    except StageError as error:
        raise NoCandidateError("pose", [error.failure], STAGES) from None
    lenient, reasons = now.fork(), []
    lenient.scene.allow(step.name)
    for link in set(scene.checked_links) - set(now.job.hand.links) - objects[step.name].touch:
        if not scene.allowed.get(frozenset((link, step.name))):
            lenient.scene.allow(link, step.name, False)
    for pose in step.pose.reshape(-1, 4, 4):
        failures: list[Failure] = []
        attempt = partial(_attempt, now, step, grasp, pose)
        for placed in stages.attempts(lenient, [pose @ tool_in_object], "pose", attempt, failures):
            return placed
        reasons.append(stages.furthest(failures, STAGES))
    raise NoCandidateError("pose", reasons, STAGES)


def _attempt(
    now: Rehearsal, step: Place, grasp: Grasp, wanted: Array, pose: Array, q: Array
) -> Rehearsal:
    """Plan the stages at the new place first, since the search for a way there costs the most."""
    scene, up = now.scene, stages.upward(now.scene)
    tool, reached = scene.arm.fk(q), scene.pose_of(step.name, q)
    stages.require_tilt("pose", tool, pose, pose[:3, :3].T @ up)
    if (off := math.dist(reached[:3, 3], wanted[:3, 3])) > CONTACT_TOLERANCE:
        message = f"the arm cannot turn {step.name} so, and it would be {1000 * off:.0f} mm off"
        raise StageError("pose", Status.ORIENTATION_ERROR, message)
    stages.require_shallow(scene, "pose", q, step.name)
    lower = stages.plan_line(now, step, "lower", q, stages.lift_offset(scene, step))

    after = now.fork()
    after.start = q
    stages.open_fingers(after, "release", grasp.open, grasp.effort)
    after.edit(Detach(step.name), "detach")
    distance = grasp.distance if step.retreat is None else step.retreat
    retreat = stages.plan_line(after, step, "retreat", q, -distance * tool[:3, :3] @ grasp.approach)
    stages.take_line(after, step, "retreat", retreat, is_inward=False)

    before, constraints = now.fork(), step.constraints
    if step.upright:
        constraints += (KeepAxis(scene.arm.fk(now.q)[:3, :3].T @ up, up),)
    stages.travel_to(before, step, "carry", lower.far_end, constraints)
    stages.take_line(before, step, "lower", lower, is_inward=True)
    after.actions[:0] = now.actions + before.actions
    if not lower.touching:
        after.notes.append(f"{now.label}: it is let go where it touches nothing")
    if (turn := angle_between(reached, wanted)) > stages.TILT_TOLERANCE:
        after.notes.append(f"{now.label}: it ends turned by {np.degrees(turn):.0f}°")
    return after
