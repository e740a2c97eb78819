"""Decides from an arm's geometry alone which closed form solves it."""

from dataclasses import dataclass

import numpy as np

from robotic_arm_ik.base.arrays import IntArray
from robotic_arm_ik.base.jit.records import RecordArray, new_record
from robotic_arm_ik.ik.analytic.geometry import EXACT, GENERAL, Geometry
from robotic_arm_ik.ik.analytic.recognition import families
from robotic_arm_ik.ik.analytic.recognition.axes import Axes
from robotic_arm_ik.ik.analytic.recognition.families import FamilyMatch
from robotic_arm_ik.ik.branches import Branches
from robotic_arm_ik.ik.common.problem import MAX_ANALYTIC_JOINTS, POSE
from robotic_arm_ik.ik.problem_setup import goal_jacobians
from robotic_arm_ik.lie.frames import packed
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.kinematic_tree import LinkKinematics


@dataclass(frozen=True)
class ArmStructure:
    description: str
    branches: Branches
    geometry: RecordArray | None = None


def recognise(arm: Arm) -> ArmStructure:
    kinematics = LinkKinematics.of_chain(arm.chain)
    found = _fit_small_arm(arm) if arm.dof < 6 else _fit_full_arm(arm)
    if isinstance(found, str):
        return ArmStructure(f"no closed form: {found}", Branches(kinematics))
    axes, fit = found
    if arm.dof >= 6:
        fit.fields.setdefault("solved_joints", axes.first + np.arange(6))
    joints = np.arange(arm.dof)
    held = joints < axes.first
    if fit.family == GENERAL:
        held = ~np.isin(joints, fit.fields["solved_joints"])
    redundant = arm.dof > 6
    deviation = fit.deviation if fit.deviation > EXACT else 0.0
    slack = 0.05 if fit.family == GENERAL else 1e-4 + 1000 * deviation
    geometry = new_record(
        Geometry,
        **{"axes": axes.directions, **fit.fields},
        family=fit.family,
        first=axes.first,
        held=held,
        redundant=redundant,
        deviation=deviation,
        slack=min(slack, 0.1) if redundant else slack,
        tool_inverse=packed(np.linalg.inv(axes.frames[-1])),
    )
    words = [fit.description]
    if held.any():
        words.append(f"with {', '.join(np.array(arm.joint_names)[held])} held at the seed")
    if deviation:
        words.append(f"nearly ideal (off by {deviation:.1g})")
    return ArmStructure(", ".join(words), Branches(kinematics, tuple(fit.tests)), geometry)


def _fit_small_arm(arm: Arm) -> tuple[Axes, FamilyMatch] | str:
    axes = Axes(arm, 0)
    fit = families.small_arm(axes) if _independent(arm, np.arange(arm.dof)) else None
    if fit is None:
        return "it has under six joints, and is no planar, yaw-and-planar, SCARA or palletizing arm"
    return axes, fit


def _fit_full_arm(arm: Arm) -> tuple[Axes, FamilyMatch] | str:
    if arm.dof > MAX_ANALYTIC_JOINTS:
        return f"it has more than {MAX_ANALYTIC_JOINTS} joints"
    if not np.array_equal(Axes(arm, 0).coupling, np.eye(arm.dof)):
        return "it has six or more joints, and mimic joints as well"
    six, seven = Axes(arm, arm.dof - 6), Axes(arm, max(arm.dof - 7, 0))
    if six.slides.any():
        return "one of its last six joints is prismatic"
    has_seven = arm.dof > 6 and not seven.slides.any()
    options = [(six, families.spherical_wrist(six)), (six, families.three_parallel(six))]
    options.append((six, families.general(six)))
    if has_seven:
        # Six joints that look like an arm of their own stand on a torso. Others are part of a 7R.
        on_a_torso = six.parallel(1, 2)
        options.insert(len(options) if on_a_torso else 0, (seven, families.general_seven(seven)))
        options.insert(0, (seven, families.swivel(seven)))
    for axes, fit in options:
        every_joint = np.arange(axes.first, arm.dof)
        if fit and _independent(arm, fit.fields.get("solved_joints", every_joint)):
            return axes, fit
    return "its last joints cannot move the tool in six independent ways"


def _independent(arm: Arm, joints: IntArray) -> bool:
    singular_values = np.linalg.svd(goal_jacobians(arm, POSE)[:, joints], compute_uv=False)
    return bool(singular_values[:, -1].max() > 1e-4)
