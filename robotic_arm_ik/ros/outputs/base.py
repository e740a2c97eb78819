"""What the outputs share, and the choice of one."""

from importlib import import_module
from typing import Any

import numpy as np
from control_msgs.msg import JointTrajectoryControllerState
from rclpy.callback_groups import CallbackGroup
from trajectory_msgs.msg import JointTrajectory

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.execution.joint_stream import JointStream
from robotic_arm_ik.execution.outputs import TrajectoryOutput
from robotic_arm_ik.ros.conversions.controller_cdr import read_controller_state
from robotic_arm_ik.ros.conversions.messages import to_time, to_trajectory
from robotic_arm_ik.ros.runtime.node import NEWEST, RELIABLE, ArmNode, controller_topic
from robotic_arm_ik.ros.runtime.optional_packages import require_moveit_msgs
from robotic_arm_ik.ros.runtime.parameter import STREAMED_OUTPUTS
from robotic_arm_ik.ros.runtime.parameters import Settings
from robotic_arm_ik.trajectory.points import Points


class ControllerOutput(TrajectoryOutput):
    """Sends trajectories, and hands the controller's reports to the executor."""

    executor: TrajectoryExecutor

    def __init__(
        self, node: ArmNode, feedback: CallbackGroup, settings: Settings | None = None
    ) -> None:
        """`settings` name another controller than the node's own."""
        settings = settings or node.settings
        self._is_attached, self._stamping = False, settings.stamp_trajectories
        # Before ur_controllers 2.13 and 3.3, a scaled controller compares a stamp with a clock of
        # its own, which falls behind for good whenever the slider is down.
        may_lag = "scaled" in settings.controller
        self.takes_stamps = self._stamping == "true" or (self._stamping == "auto" and not may_lag)
        topic = controller_topic(settings, "controller_state")
        node.create_subscription(
            JointTrajectoryControllerState,
            topic,
            self._on_state,
            NEWEST,
            raw=True,
            callback_group=feedback,
        )

    def attach(self, executor: TrajectoryExecutor) -> None:
        self._chain = [name.encode() for name in executor.planner.arm.joint_names]
        self.executor, self._is_attached = executor, True

    def trajectory(self, points: Points, stamp: float) -> JointTrajectory:
        message = to_trajectory(points, self.executor.planner.arm.joint_names)
        message.header.stamp = to_time(stamp)
        return message

    def _on_state(self, message: bytes) -> None:
        if not self._is_attached:
            return
        state = read_controller_state(message)
        if self._stamping == "auto" and state.has_time_from_start:
            self.takes_stamps = True  # only the later releases fill that in

        def on_chain(positions: tuple[float, ...]) -> Array:
            named = dict(zip(state.joint_names, positions))
            return np.array([named.get(name, np.nan) for name in self._chain])

        reference = on_chain(state.reference)
        if state.output == state.reference:
            command: Array | None = reference
        else:
            command = on_chain(state.output) if state.output else None
        self.executor.controller_reported(reference, state.stamp, command)


class StreamOutput(JointStream):
    """Publishes setpoints of the type `message_type` on `topic`, under the controller's name."""

    message_type: Any
    topic: str

    def __init__(self, node: ArmNode, feedback: CallbackGroup) -> None:
        settings = node.settings
        super().__init__(settings.command_joints, settings.gripper_joint)
        self.node, topic = node, controller_topic(settings, self.topic)
        self.publisher = node.create_publisher(self.message_type, topic, RELIABLE)

    def problem(self) -> str:
        return super().problem() or missing_subscriber(self.publisher)


def missing_subscriber(publisher: Any) -> str:
    """Says that nothing listens to the publisher, or gives "" if something does."""
    if publisher.get_subscription_count():
        return ""
    return f"nothing listens on {publisher.topic_name}; is the controller or driver running?"


def make_output(node: ArmNode, feedback: CallbackGroup) -> ControllerOutput | StreamOutput:
    """Makes the output that the parameters name. Call it early, to leave time for discovery."""
    settings = node.settings
    usual = "action" if settings.controller else "trajectory"
    usual = "move_group" if settings.moveit == "beside" else usual
    name = settings.output or usual
    if name == "move_group" and settings.moveit != "beside":
        raise InputError("output:=move_group needs moveit:=beside, to know move_group's scene")
    if name == "move_group":
        require_moveit_msgs()
    kind = "setpoints" if name in STREAMED_OUTPUTS else "trajectories"
    return import_module(f"{__package__}.{kind}.{name}").Output(node, feedback)
