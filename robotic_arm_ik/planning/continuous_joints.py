"""Waypoints of continuous joints, which people often record wrapped into one turn."""

import numpy as np

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.model.arm import Arm

_ROUNDING = 1e-3  # rad; a half turn that is written as 3.142 is still a half turn


def unwrap_waypoints(arm: Arm, start: Array, waypoints: Array) -> Array:
    """Shift continuous joints by whole turns, so that each step goes the short way round."""
    steps = np.diff(waypoints, axis=0, prepend=start[None])
    turns = np.round(steps / (2 * np.pi)) * _is_long_way(arm, steps)
    return waypoints - 2 * np.pi * turns.cumsum(axis=0)


def describe_long_way(arm: Arm, start: Array, waypoints: Array) -> str:
    """Describe the first step that goes the long way between values that look wrapped, or ""."""
    steps = np.diff(waypoints, axis=0, prepend=start[None])
    is_within_half_turns = (abs(waypoints) <= np.pi + _ROUNDING).all(axis=0)
    is_within_full_turn = ((waypoints >= 0) & (waypoints < 2 * np.pi - _ROUNDING)).all(axis=0)
    suspects = np.argwhere(_is_long_way(arm, steps) & (is_within_half_turns | is_within_full_turn))
    if len(suspects) == 0:
        return ""
    row, joint = suspects[0]
    end, step = np.degrees((waypoints[row, joint], steps[row, joint]))
    return (
        f"{arm.joint_names[joint]} is continuous and goes the long way round, from "
        f"{round(end - step, 6):.5g}° to {end:.5g}°: short_way=True (--short-way) takes the other"
    )


def _is_long_way(arm: Arm, steps: Array) -> BoolArray:
    is_continuous = [arm.robot.joints[name].kind == "continuous" for name in arm.joint_names]
    return (abs(steps) > np.pi + _ROUNDING) & is_continuous


def other_way_round(arm: Arm, start: Array, goals: Array, limited_too: bool) -> Array:
    """Return the same postures as `goals` (n, dof), with one joint arriving from the other side.

    That joint is a continuous one or, if `limited_too`, any that turns. Limits are not checked.
    """
    kinds = ("continuous", "revolute") if limited_too else ("continuous",)
    repeats = dict.fromkeys(arm.joint_names, True)
    for joint in arm.robot.joints.values():
        if joint.moves and joint.driver in repeats:
            is_geared = joint.kind == "prismatic" or joint.multiplier % 1 != 0
            repeats[joint.driver] &= not is_geared and arm.robot.joints[joint.driver].kind in kinds
    turns = np.where(goals > start, -2 * np.pi, 2 * np.pi)[:, None] * np.eye(arm.dof)
    return (goals[:, None] + turns)[:, list(repeats.values())].reshape(-1, arm.dof)
