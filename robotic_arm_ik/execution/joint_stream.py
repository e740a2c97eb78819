"""Setpoints as a driver takes them: in its own joint order, with the gripper as one more joint."""

import time
from abc import abstractmethod
from collections.abc import Mapping, Sequence

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.execution.gripper import Gripper, gripper_joint
from robotic_arm_ik.execution.outputs import SetpointOutput
from robotic_arm_ik.planning.joint_path import joint_order
from robotic_arm_ik.planning.outcome import RefusalError

_FORGOTTEN_AFTER = 0.5  # s without a setpoint, after which the gripper may have been moved


class JointStream(SetpointOutput):
    executor: TrajectoryExecutor

    def __init__(self, command_joints: Sequence[str], gripper_name: str) -> None:
        """Without `command_joints` the order is the chain, and then the gripper if there is one."""
        self.gripper_name = gripper_name
        self._command_joints = list(command_joints)
        self._gripper: Gripper | None = None  # once it has been commanded
        self._streamed_at = 0.0

    @abstractmethod
    def publish(self, names: list[str], positions: list[float], velocities: list[float]) -> None:
        """Send one setpoint to the driver."""

    def attach(self, executor: TrajectoryExecutor) -> None:
        ours = list(executor.planner.arm.joint_names)
        if self.gripper_name:
            gripper_joint(executor.planner.arm, self.gripper_name)
            ours.append(self.gripper_name)
        self._names = self._command_joints or ours
        joint_order(self._names, ours)
        self._order, self.executor = joint_order(ours, self._names), executor

    def problem(self) -> str:
        if self.gripper_name and not self.executor.joints.has(self.gripper_name):
            return f"no joint state for the gripper, {self.gripper_name}, which is streamed too"
        return ""

    def send_setpoint(self, q: Array, q_dot: Array) -> None:
        positions, velocities = q.tolist(), q_dot.tolist()
        if self.gripper_name:
            positions.append(self._commanded_gripper().position)
            velocities.append(0.0)
        self._streamed_at, order = time.monotonic(), self._order
        self.publish(self._names, [positions[i] for i in order], [velocities[i] for i in order])

    def aim_gripper(self, position: float) -> Gripper:
        """Raises an InputError if the gripper, or the arm that is sent with it, may not move."""
        try:
            if self.executor.latch or not self.executor.is_moving:
                self.executor.resting_command()
        except RefusalError as refusal:
            raise InputError(str(refusal)) from None
        gripper = self._commanded_gripper()
        gripper.aim(position)
        return gripper

    def step_gripper(self, dt: float) -> None:
        """Raises a RefusalError if the arm is at rest and may not be sent its position."""
        self._commanded_gripper().step(dt)
        self.executor.repeat_command()

    def measure_gripper(self) -> float:
        if self.executor.tolerances.open_loop:
            return self._commanded_gripper().position
        return self.executor.joints.positions()[self.gripper_name]

    def _commanded_gripper(self) -> Gripper:
        """Its standing command, unless something else has moved it while we sent nothing."""
        executor, gripper = self.executor, self._gripper
        if gripper is not None and time.monotonic() - self._streamed_at < _FORGOTTEN_AFTER:
            return gripper
        joint = executor.planner.arm.robot.joints[self.gripper_name]
        measured = executor.joints.positions()[joint.name]
        if gripper is None or not (executor.tolerances.open_loop or gripper.explains(measured)):
            gripper = self._gripper = Gripper(joint, min(max(measured, joint.lower), joint.upper))
        return gripper


def assume_start(executor: TrajectoryExecutor, q: Array, known: Mapping[str, float]) -> None:
    """For open loop: the arm is taken to be at q, but for the joints that are `known`."""
    arm = executor.planner.arm
    assumed = {name: joint.rest for name, joint in arm.robot.drivers.items()}
    assumed.update(zip(arm.joint_names, q.tolist()))
    assumed.update(known)
    executor.joints.update(list(assumed), list(assumed.values()), (), 0.0, executor.clock())
