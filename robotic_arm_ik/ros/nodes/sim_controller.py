"""The simulated arm's inputs: a joint_trajectory_controller's, and the two streams."""

from collections.abc import Callable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from control_msgs.action import FollowJointTrajectory
from control_msgs.msg import JointTrajectoryControllerState
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.ros.conversions.messages import from_trajectory, seconds, to_duration
from robotic_arm_ik.ros.conversions.templates import MessageTemplate, packed_seconds
from robotic_arm_ik.ros.runtime.actions import Goal, serve_action
from robotic_arm_ik.ros.runtime.node import RELIABLE, ArmNode, controller_topic
from robotic_arm_ik.simulation.arm import SimulatedArm
from robotic_arm_ik.simulation.controller import accept
from robotic_arm_ik.trajectory.points import Points

Result = FollowJointTrajectory.Result

_FEEDBACK_PERIOD = 0.05  # s
_TIME_MARK = -2e9 + 0.123456  # s; it stands for the time from the start in the state's template


class SimController:
    """Offers a controller's topics and action for the simulated arm."""

    def __init__(self, node: ArmNode, sim: SimulatedArm) -> None:
        self.sim = sim
        self._node = node
        self._goal: Goal | None = None
        self._last_feedback = 0.0
        self._shown_arm: Arm | None = None
        self._shown_velocities: Array | None = None  # each step that moves makes a new array
        settings = node.settings
        for message_type, topic, take in (
            (JointTrajectory, "joint_trajectory", self._follow),
            (Float64MultiArray, "commands", self._take_positions),
            (JointState, "joint_commands", lambda m: self.sim.jump(m.name, m.position)),
        ):
            name = controller_topic(settings, topic)
            node.create_subscription(message_type, name, self._logged(topic, take), RELIABLE)
        name = controller_topic(settings, "follow_joint_trajectory")
        serve_action(node, FollowJointTrajectory, name, self._start, self._check)
        name = controller_topic(settings, "controller_state")
        self._state_publisher = node.create_publisher(JointTrajectoryControllerState, name, 10)

    def _logged(self, topic: str, take: Callable[[Any], None]) -> Callable[[Any], None]:
        def callback(message: Any) -> None:
            try:
                take(message)
            except ValueError as error:
                self._node.get_logger().error(f"{topic} rejected: {error}")
            else:
                self._end(Result.INVALID_GOAL, f"replaced by a command on {topic}")

        return callback

    def _follow(self, message: JointTrajectory) -> None:
        self.sim.receive(self._accept(message), seconds(message.header.stamp))

    def _accept(self, message: JointTrajectory) -> Points:
        path, start = from_trajectory(message), seconds(message.header.stamp)
        return accept(path, self.sim.arm.joint_names, self._node.now(), start)

    def _take_positions(self, message: Float64MultiArray) -> None:
        names = self._node.settings.command_joints or self.sim.arm.joint_names
        if self.sim.gripper is not None and len(message.data) == len(names) + 1:
            names = [*names, self.sim.gripper.joint.name]
        self.sim.jump(names, message.data)

    def _check(self, request: Any) -> None:
        self._accepted = self._accept(request.trajectory), seconds(request.trajectory.header.stamp)

    def _start(self, goal: Goal) -> None:
        self._end(Result.INVALID_GOAL, "replaced by a new goal")
        self.sim.receive(*self._accepted)  # `_check` has just been called for this goal
        self._goal = goal
        goal.on_cancel = lambda: self._hold(Result.SUCCESSFUL, "cancelled")

    def _hold(self, code: int, reason: str) -> None:
        self.sim.controller.hold(self.sim.q)
        self._end(code, reason)

    def _end(self, code: int, reason: str, success: bool = False) -> None:
        if self._goal is not None:
            self._goal.finish(Result(error_code=code, error_string=reason), success)
        self._goal = None

    def report(self, now: float) -> None:
        """After each step: publishes the state, and judges the running goal."""
        sim, controller = self.sim, self.sim.controller
        if sim.arm is not self._shown_arm:
            self._shown_arm = sim.arm
            self._template = MessageTemplate(self._build_state, 6 * sim.arm.dof + 1)
        if self._shown_velocities is not sim.q_dot or not sim.is_settled:
            self._fill_state()
        state = self._template.stamped(packed_seconds(now))
        state = state.replace(packed_seconds(_TIME_MARK), packed_seconds(controller.time))
        self._state_publisher.publish(state)
        if self._goal is not None:
            self._check_goal(self._goal, abs(controller.reference() - sim.q))
        if self._goal is not None and abs(now - self._last_feedback) > _FEEDBACK_PERIOD:
            self._last_feedback = now
            self._give_feedback(self._goal, state)

    def _fill_state(self) -> None:
        sim, controller = self.sim, self.sim.controller
        reference = controller.reference()
        errors = reference - sim.q
        rows = reference, controller.reference(1), sim.q, sim.q_dot, errors, controller.command()
        self._template.fill([*np.concatenate(rows).tolist(), sim.flaws.speed_factor])
        self._shown_velocities = sim.q_dot

    def _build_state(self, stamp: Time, numbers: list[float]) -> JointTrajectoryControllerState:
        state = JointTrajectoryControllerState(joint_names=self.sim.arm.joint_names)
        rows = np.reshape(numbers[:-1], (6, -1)).tolist()
        state.header.stamp = stamp
        state.reference.positions, state.reference.velocities = rows[:2]
        state.feedback.positions, state.feedback.velocities = rows[2:4]
        state.error.positions, state.output.positions = rows[4:]
        state.reference.time_from_start = state.feedback.time_from_start = to_duration(_TIME_MARK)
        if hasattr(state, "speed_scaling_factor"):  # not on Humble
            state.speed_scaling_factor = numbers[-1]
        return state

    def _give_feedback(self, goal: Goal, serialized: bytes) -> None:
        state = deserialize_message(serialized, JointTrajectoryControllerState)
        goal.publish_feedback(
            FollowJointTrajectory.Feedback(
                header=state.header,
                joint_names=state.joint_names,
                desired=state.reference,
                actual=state.feedback,
                error=state.error,
            )
        )

    def _check_goal(self, goal: Goal, errors: Array) -> None:
        controller, request = self.sim.controller, goal.request
        if not controller.finished:
            default = self._node.settings.path_tolerance
            if self._exceeds(errors, request.path_tolerance, default):
                self._hold(Result.PATH_TOLERANCE_VIOLATED, "path tolerance violated")
        elif not self._exceeds(errors, request.goal_tolerance, 0.0):
            self._end(Result.SUCCESSFUL, "goal reached", success=True)
        elif 0 < seconds(request.goal_time_tolerance) < controller.overtime:
            self._hold(Result.GOAL_TOLERANCE_VIOLATED, "goal tolerance violated")

    def _exceeds(self, errors: Array, tolerances: list[Any], default: float) -> bool:
        given = {tolerance.name: tolerance.position for tolerance in tolerances}
        names = self.sim.arm.joint_names
        return any(0 < (given.get(name) or default) < error for name, error in zip(names, errors))
