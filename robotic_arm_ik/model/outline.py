"""An arm's rough size and its stick figure, for whatever draws it."""

import math
from collections.abc import Mapping

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.robot import Robot

_SMALLEST = 0.05  # m
_TOOL_LENGTH = 0.5  # m: allowed for what reaches beyond the robot's last joint


def length(arm: Arm) -> float:
    """Return the stick figure's length at home, from the first moving joint to the tool, in m."""
    first = next(index for index, joint in enumerate(arm.joints) if joint.moves)
    corners = stick_figure(arm, arm.default_seed)[first + 1 :]
    return max(float(np.linalg.norm(np.diff(corners, axis=0), axis=1).sum()), _SMALLEST)


def reach(robot: Robot, link: str) -> float:
    """Return a bound on how far a link and its tool can be from the robot's root, in m."""
    joints = robot.joints_to(link)
    travel = sum(max(abs(j.lower), abs(j.upper)) for j in joints if j.kind == "prismatic")
    return sum(math.hypot(*joint.origin[:3, 3]) for joint in joints) + travel + _TOOL_LENGTH


def stick_figure(arm: Arm, q: Array) -> Array:
    """Return the origins of the base, the chain's links and the tool, in the base's frame."""
    poses = arm.tree.link_poses(joints_by_name(arm, q))
    links = [poses[arm.base], *(poses[joint.child] for joint in arm.joints)]
    return np.array([*links, poses[arm.tip] @ arm.tool])[:, :3, 3]


def joints_by_name(
    arm: Arm, q: Array, others: Mapping[str, float] | None = None
) -> dict[str, float]:
    """Return the positions by joint name: `q` for the chain's joints, and `others` for the rest."""
    return {**(others or {}), **dict(zip(arm.joint_names, q.tolist()))}
