"""Checks and converts what a planner is given: its parts, its limits, a start and a goal."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_pose, as_poses
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.ik import IKSolver
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.srdf import Srdf
from robotic_arm_ik.planning.context import Start
from robotic_arm_ik.planning.goals.any_pose_goal import AnyPoseGoal
from robotic_arm_ik.planning.goals.goal import Goal
from robotic_arm_ik.planning.goals.joint_goal import JointGoal, named_state
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.trajectory.inputs import check_count
from robotic_arm_ik.trajectory.trajectory import Trajectory

MAX_POSES = 256  # in one goal

_FLOAT = np.dtype(np.float64)


def as_joint_values(value: ArrayLike, name: str, arm: Arm) -> Array:
    """Do as `as_array`, with a shortcut for a plain array: a stream replans at each target."""
    if type(value) is np.ndarray and value.dtype is _FLOAT and value.shape == (arm.dof,):
        values: Array = value.copy()
        if math.isfinite(sum(values.tolist())):
            return values
    return as_array(value, name, (arm.dof,))


def as_start(start: ArrayLike | Trajectory, arm: Arm) -> Start:
    """Check that a start is joint values or a running move of this arm."""
    if not isinstance(start, Trajectory):
        return as_joint_values(start, "start", arm)
    if start.dof != arm.dof:
        raise InputError(f"the trajectory has {start.dof} joints, and the arm {arm.dof}")
    return start


def as_goal_values(goal: ArrayLike, dof: int | None = None) -> Array:
    """Check joint values (dof,), a pose (4, 4), or poses (n, 4, 4)."""
    check_count(goal, "poses", MAX_POSES)
    given = as_array(goal, "goal", (dof,), (4, 4), (None, 4, 4))
    if given.ndim == 1:
        return given
    if len(given) == 0:
        raise InputError("goal must hold at least one pose")
    return as_pose(given, "goal") if given.ndim == 2 else as_poses(given, "goal")


def as_goal(
    goal: ArrayLike | str | Goal,
    arm: Arm,
    start: Array,
    srdf: Srdf | None,
    get_solver: Callable[[], IKSolver],
) -> Goal:
    """Turn what `Planner.plan` takes into a Goal. Only a pose needs the solver to be built."""
    if isinstance(goal, Goal):
        return goal
    if isinstance(goal, str):
        return named_state(goal, srdf, arm, start)
    values = as_goal_values(goal, arm.dof)
    if values.ndim == 1:
        return JointGoal(values)
    if values.ndim == 2:
        return PoseGoal(get_solver(), values)
    return AnyPoseGoal([PoseGoal(get_solver(), pose) for pose in values])


def check_parts(arm: Arm, **parts: object) -> None:
    """Raise an InputError unless this is an arm, and each part that is given is one for it."""
    if not isinstance(arm, Arm):
        raise InputError(f"arm must be an Arm, as from Arm.from_urdf, not {arm!r:.60}")
    for name, part in parts.items():
        if part is not None and not _is_for(part, arm):
            raise InputError(f"the {name} must be one for {arm!r}, not {part!r:.80}")


def _is_for(part: object, arm: Arm) -> bool:
    other = getattr(part, "arm", None)
    return other is arm or (isinstance(other, Arm) and other.joint_names == arm.joint_names)


def merged_limits(arm: Arm, limits: Limits | None) -> Limits:
    if limits is None:
        return arm.limits
    if not isinstance(limits, Limits):
        raise InputError(f"limits must be a Limits, not {limits!r:.60}")
    given, own = limits.for_joints(arm.dof), arm.limits
    rates = {
        name: np.where(np.isfinite(getattr(given, name)), getattr(given, name), getattr(own, name))
        for name in ("velocity", "acceleration", "jerk")
    }
    return Limits(np.maximum(given.lower, own.lower), np.minimum(given.upper, own.upper), **rates)
