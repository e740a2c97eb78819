"""A gripper joint that we move ourselves, at its velocity limit."""

import math

from robotic_arm_ik.base.errors import InputError, unknown_name
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.joint import Joint

_DEFAULT_TRAVEL_TIME = 1.0  # s from end to end, where the URDF gives no velocity limit


def gripper_joint(arm: Arm, name: str) -> Joint | None:
    """The named joint; without a name, the one joint beyond the arm's last, if there is one."""
    robot = arm.robot
    spare = {n: joint for n, joint in robot.drivers.items() if n not in arm.joint_names}
    if name:
        if name not in spare:
            raise InputError(unknown_name("gripper_joint", name, spare))
        return spare[name]
    last = [joint for joint in arm.joints if joint.moves][-1]
    beyond = [joint for joint in spare.values() if last in robot.joints_to(joint.child)]
    return beyond[0] if len(beyond) == 1 else None


class Gripper:
    def __init__(self, joint: Joint, position: float) -> None:
        self.joint = joint
        self.position = self.goal = position
        self.blocked_at: float | None = None  # where the fingers stopped on an object
        self.travel = min(joint.upper - joint.lower, math.pi)
        self.speed = min(joint.velocity, self.travel / _DEFAULT_TRAVEL_TIME)

    @property
    def moving(self) -> bool:
        return self.position != self.goal

    def explains(self, measured: float) -> bool:
        expected = self.position if self.blocked_at is None else self.blocked_at
        return self.moving or abs(measured - expected) <= 0.1 * self.travel

    def aim(self, goal: float) -> None:
        joint = self.joint
        if not joint.lower <= goal <= joint.upper or not math.isfinite(goal):
            raise InputError(
                f"{joint.name} goes from {joint.lower:g} to {joint.upper:g}, not to {goal:g}"
            )
        self.goal, self.blocked_at = goal, None

    def halt(self) -> None:
        self.goal = self.position

    def step(self, dt: float) -> None:
        reach = self.speed * dt
        self.position = min(max(self.goal, self.position - reach), self.position + reach)
